// Asks the linter about one program.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { createContext, runInContext } from "node:vm"

const TIMEOUT_MS = 20_000
const watchdog = createContext()

/** Each program is a project of its own, since tools of one project share `globalThis` and `process.env`. */
export function lintProgram(lint, files) {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "opencode-lint-")))
  try {
    mkdirSync(join(cwd, ".git"))
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true })
      writeFileSync(join(cwd, path), text)
    }
    // Only a script's timeout can interrupt synchronous code, such as a fixpoint that is never reached.
    watchdog.run = () => lint({ cwd, opencode: 1 })
    return runInContext("run()", watchdog, { timeout: TIMEOUT_MS })
  } catch (error) {
    return { findings: [], failures: [{ message: error.stack }] }
  } finally {
    rmSync(cwd, { recursive: true })
  }
}

const isGap = ({ rule }) => rule === "unanalyzed"
const isFlow = ({ rule, sink }) => sink !== undefined || rule === "unvalidated-args"

/** A program has only one call that reaches a shell, so a finding about a shell is about that call. */
const isInjection = ({ rule, sink }) => rule === "shell-injection" || (rule === "weak-guard" && sink === "shell")

export function verdictOnFlaw({ findings, failures }) {
  if (failures.length > 0) return "crashed"
  if (findings.some(isInjection)) return "found"
  return findings.some(isGap) ? "gap" : "silent"
}

export function verdictOnTwin({ findings, failures }) {
  if (failures.length > 0) return "crashed"
  return findings.some((finding) => isFlow(finding) || isGap(finding)) ? "flagged" : "clean"
}
