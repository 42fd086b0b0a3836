import type { LintResult } from "../engine/result.js"
import type { Item } from "./items.js"

/** How the linter was started, as words of a command line. */
export interface Invocation {
  readonly program: readonly string[]
  /** The paths and the flags that chose what was linted, and how. */
  readonly scope: readonly string[]
}

const PLAIN_WORD = /^[\p{L}\p{N}_@+=:,./-]+$/u

const quoted = (word: string): string => (PLAIN_WORD.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)

/** The command that does the most for the findings that are left. None where there is nothing to do. */
export function nextCommand(result: LintResult, first: Item | undefined, run: Invocation): string | undefined {
  const line = (...words: readonly string[]): string => [...run.program, ...words].map(quoted).join(" ")
  const { safe, unsafe } = result.fixable
  if (!first) {
    return result.baselines.some(({ stale }) => stale.length > 0) ? line(...run.scope, "--update-baseline") : undefined
  }
  if (safe > 0) return line(...run.scope, "--fix")
  return unsafe > 0 ? line(...run.scope, "--fix", "--unsafe-fixes") : line("explain", first.lead.rule)
}
