import { resolve } from "node:path"
import type { Level } from "../../../rules/rule.js"
import { LEVELS } from "../../config/choices.js"
import { strayConfigs } from "../../config/load.js"
import { lint } from "../../engine/lint.js"
import type { LintResult } from "../../engine/result.js"
import type { ForcedLevels } from "../../engine/run-rules.js"
import { formatGithub } from "../../report/github.js"
import { formatHtml } from "../../report/html/index.js"
import { formatJson } from "../../report/json.js"
import type { Invocation } from "../../report/next-step.js"
import { formatSarif } from "../../report/sarif.js"
import { formatText } from "../../report/text.js"
import { gitRootOf } from "../../workspace/discovery.js"
import { UsageError } from "../../workspace/errors.js"
import { isInside } from "../../workspace/paths.js"
import { deliverSignals } from "../../workspace/signals.js"
import { writeAtomically } from "../../workspace/write.js"
import { invocationOf } from "../invocation.js"
import type { ProjectFlags } from "../options.js"
import { withProgress } from "../progress.js"
import { nameOf, print, screenWidth, wantsColour, warn, type ExitCode } from "../terminal.js"
import { noteWorkload } from "../workload.js"
import { runFixes, type FixFlags } from "./fix.js"

/** Each gives its report in pieces, so that a large one is never held as one string. */
const FORMATS = { text: formatText, json: formatJson, sarif: formatSarif, github: formatGithub, html: formatHtml }

export interface LintFlags extends ProjectFlags, FixFlags {
  readonly format: keyof typeof FORMATS
  readonly output?: string
  readonly sarif?: string
  readonly failOn: Level | "never"
  readonly rule?: ForcedLevels
  readonly inlineConfig: boolean
  readonly baseline?: string
  readonly updateBaseline?: boolean
  readonly base?: string
  readonly staged?: boolean
  readonly allowEmpty?: boolean
}

export async function runLint(paths: readonly string[], flags: LintFlags): Promise<ExitCode> {
  if (flags.output && flags.sarif && resolve(flags.output) === resolve(flags.sarif)) {
    throw new UsageError("--output and --sarif name the same file, so one report would replace the other.")
  }
  for (const file of flags.config === undefined ? strayConfigs(process.cwd()) : []) {
    warn(`warning: ${nameOf(file)} is not read. Put the config in .opencode-lintrc.json, beside the .opencode folder.`)
  }
  const options = { ...flags, paths, rules: flags.rule }
  const wereFixesSaved = await runFixes(options, flags)
  const result = withProgress((listeners) => lint({ ...options, ...listeners, dossiers: flags.format === "html" }))
  noteWorkload(result.projects.reduce((sum, { tools }) => sum + tools.length, 0))
  if (flags.updateBaseline) await deliverSignals()
  report(result, flags, invocationOf(paths, flags))
  for (const { project, message } of result.failures) warn(`error: ${project}: ${message}`)
  if (flags.updateBaseline && result.failures.length > 0) warn("error: The baseline was left as it is.")
  return wereFixesSaved ? exitCodeOf(result, flags.failOn) : 2
}

function report(result: LintResult, { format, output, sarif, diff }: LintFlags, invocation: Invocation): void {
  const cwd = process.cwd()
  const onScreen = output === undefined
  const pieces = FORMATS[format](result, {
    cwd,
    colour: onScreen && wantsColour(),
    width: onScreen ? screenWidth() : undefined,
    invocation,
  })
  if (!onScreen) writeReport(output, pieces)
  else if (!diff) for (const piece of pieces) print(piece)
  if (sarif !== undefined) writeReport(sarif, formatSarif(result, { cwd }))
}

/** The checkout may have put a link where the report goes, to have a file elsewhere overwritten. */
function writeReport(name: string, pieces: Iterable<string>): void {
  const bytes = Buffer.concat(Array.from(pieces, (piece) => Buffer.from(piece)))
  const file = resolve(name)
  const checkout = gitRootOf(process.cwd())
  writeAtomically(file, bytes, { name, confinedTo: checkout && isInside(checkout, file) ? checkout : undefined })
}

function exitCodeOf({ findings, failures }: LintResult, failOn: LintFlags["failOn"]): ExitCode {
  if (failures.length > 0) return 2
  const failing = failOn === "never" ? [] : LEVELS.slice(0, LEVELS.indexOf(failOn) + 1)
  return findings.some(({ severity }) => failing.includes(severity)) ? 1 : 0
}
