import { writeSync } from "node:fs"
import { defuseCommands, printable } from "../report/escape.js"
import { causeOf, UsageError } from "../workspace/errors.js"
import { relativePath } from "../workspace/paths.js"

/** 0 passed, 1 findings at or above `--fail-on`, 2 could not run. */
export type ExitCode = 0 | 1 | 2

const STDOUT = 1
export const STDERR = 2

/** Writes to standard output. A reader that has gone away is no error; a full disk is. */
export function print(text: string): void {
  try {
    writeAll(STDOUT, text)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EPIPE") return
    throw new UsageError(`Cannot write to standard output: ${causeOf(error)}.`)
  }
}

/** Writes lines to standard error, where users' text in them can do no harm. */
export function warn(...lines: readonly string[]): void {
  printStatus(defuseCommands(`${lines.map(printable).join("\n")}\n`))
}

/** What to call a file in a message. */
export function nameOf(file: string): string {
  return relativePath(process.cwd(), file)
}

/** Writes to standard error as it is. */
export function printStatus(text: string): void {
  try {
    writeAll(STDERR, text)
  } catch {
    // There is nowhere left to say so, and the exit code still tells.
  }
}

export function isTerminal(descriptor: typeof STDOUT | typeof STDERR): boolean {
  return (require("node:tty") as typeof import("node:tty")).isatty(descriptor)
}

export function wantsColour(): boolean {
  return !process.env.NO_COLOR && process.env.TERM !== "dumb" && isTerminal(STDOUT)
}

/** The columns that standard output has. Undefined for a file or a pipe, where lines are not wrapped. */
export function screenWidth(): number | undefined {
  return (isTerminal(STDOUT) && process.stdout.columns) || undefined
}

/** Synchronous, so that a failure is seen before the exit code is chosen. */
function writeAll(descriptor: typeof STDOUT | typeof STDERR, text: string): void {
  // Only the stream speaks Unicode and colour to a Windows console.
  if (process.platform === "win32" && isTerminal(descriptor)) {
    process[descriptor === STDOUT ? "stdout" : "stderr"].write(text)
    return
  }
  const bytes = Buffer.from(text)
  for (let written = 0; written < bytes.length;) {
    try {
      written += writeSync(descriptor, bytes, written)
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5) // The pipe is full: let its reader catch up.
    }
  }
}
