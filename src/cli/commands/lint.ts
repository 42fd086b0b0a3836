import type { Level } from "../../../rules/rule.js"
import { LEVELS } from "../../config/levels.js"
import { lint } from "../../engine/lint.js"
import type { LintResult } from "../../engine/result.js"
import type { ForcedLevels } from "../../engine/run-rules.js"
import { formatJson } from "../../report/json.js"
import type { ProjectFlags } from "../options.js"
import { print, warn, type ExitCode } from "../terminal.js"
import { noteWorkload } from "../workload.js"

export interface LintFlags extends ProjectFlags {
  readonly format: "text" | "json" | "sarif" | "github"
  readonly output?: string
  readonly sarif?: string
  readonly failOn: Level | "never"
  readonly rule?: ForcedLevels
  readonly inlineConfig: boolean
  readonly baseline?: string
  readonly updateBaseline?: boolean
  readonly allowEmpty?: boolean
}

export function runLint(paths: readonly string[], flags: LintFlags): ExitCode {
  const result = lint({ ...flags, paths, rules: flags.rule })
  noteWorkload(result.projects.reduce((sum, { tools }) => sum + tools.length, 0))
  print(formatJson(result))
  for (const { project, message } of result.failures) warn(`error: ${project}: ${message}`)
  return exitCodeOf(result, flags.failOn)
}

function exitCodeOf({ findings, failures }: LintResult, failOn: LintFlags["failOn"]): ExitCode {
  if (failures.length > 0) return 2
  const failing = failOn === "never" ? [] : LEVELS.slice(0, LEVELS.indexOf(failOn) + 1)
  return findings.some(({ severity }) => failing.includes(severity)) ? 1 : 0
}
