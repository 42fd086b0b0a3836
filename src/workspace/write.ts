import { appendFileSync, existsSync, mkdirSync, realpathSync, statSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import { causeOf, UsageError } from "./errors.js"
import { ancestry, isInside } from "./paths.js"
import { holdSignals } from "./signals.js"

/** Even where it is redirected to a file, that file is not ours to replace. */
const OWN_STREAM = /^\/dev\/(stdout|stderr|fd\/\d+)$/

interface WriteOptions {
  /** What to call the file in an error. */
  readonly name: string
  /** No link may lead out of this folder. */
  readonly confinedTo?: string
  /** By default that of the file which is replaced. */
  readonly mode?: number
}

/** Writes a whole file or leaves it as it was. Missing folders are made. */
export function writeAtomically(
  file: string,
  content: string | Buffer,
  { name, confinedTo, mode }: WriteOptions,
): void {
  try {
    const nearest = ancestry(file).find(existsSync) ?? file
    if (confinedTo && !isInside(realpathSync.native(confinedTo), realpathSync.native(nearest))) {
      throw new Error("a link leads out of the repository")
    }
    mkdirSync(dirname(file), { recursive: true })
    // A device or a pipe must be written to, not replaced.
    if (OWN_STREAM.test(file) || (nearest === file && !statSync(file).isFile())) appendFileSync(file, content)
    else replaceFile(file, content, mode)
  } catch (error) {
    throw new UsageError(`Cannot write ${name}: ${causeOf(error)}.`)
  }
}

/** Fills a temporary file and renames it into place, keeping the old file's mode and owner. */
export function replaceFile(file: string, content: string | Buffer, mode?: number): void {
  const { sync } = require("write-file-atomic") as typeof import("write-file-atomic")
  const release = holdSignals()
  try {
    // Given the content itself, the library would not notice a disk that takes only a part of it.
    sync(file, "", { mode, tmpfileCreated: (temporary) => writeFileSync(temporary, content) })
  } finally {
    void release()
  }
}
