// Learns the truth about a flaw and its twin by running them with the real python3.
import { execFileSync } from "node:child_process"
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { SCRIPT } from "./render.js"

const ATTACK = "a; touch MARK"
const HARMLESS = "hello"

function runAll(runs) {
  const input = JSON.stringify(runs)
  const output = execFileSync("python3", ["-B", "-S", join(import.meta.dirname, "record.py")], {
    input,
    timeout: 60_000,
  })
  return String(output).trim().split("\n").map(JSON.parse)
}

/** Throws unless the attack gets through the flaw, and the twin stops the attack but lets harmless text through. */
export function prove(flaw, twin, { source }) {
  const folder = mkdtempSync(join(tmpdir(), "opencode-lint-"))
  try {
    for (const [kind, files] of Object.entries({ flaw, twin }))
      for (const [path, text] of Object.entries(files)) {
        mkdirSync(dirname(join(folder, kind, path)), { recursive: true })
        writeFileSync(join(folder, kind, path), text)
      }
    const run = (kind, text) => ({ script: join(folder, kind, SCRIPT), ...source.launch(text) })
    const [attacked, used, defended] = runAll([run("flaw", ATTACK), run("twin", HARMLESS), run("twin", ATTACK)])
    requireArrival(attacked, /; touch MARK/i, "flaw")
    requireArrival(used, /hello/i, "twin")
    const leak = defended.commands.find((command) => /[;&|`$\n]/.test(command))
    if (leak) throw new Error(`The twin is not safe: it ran ${JSON.stringify(leak)}.`)
  } finally {
    rmSync(folder, { recursive: true })
  }
}

function requireArrival({ commands, error }, pattern, kind) {
  if (error) throw new Error(`The ${kind} raised ${error}`)
  if (!commands.some((command) => pattern.test(command)))
    throw new Error(`The text did not reach the sink of the ${kind}, which got ${JSON.stringify(commands)}.`)
}
