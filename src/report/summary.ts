import { LEVELS } from "../config/choices.js"
import type { BaselineSummary, Finding, LintResult, ProjectSummary, ToolSummary } from "../engine/result.js"
import { nounOf, type PartKind } from "../facts/surfaces.js"
import { printable } from "./escape.js"
import { LEVEL_STYLES, type Palette } from "./palette.js"
import { shortList } from "./table.js"

export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`

const versionNames = (majors: readonly number[]): string =>
  `OpenCode ${majors.map((major) => `${major}.x`).join(" and ")}`

/** Names the versions that a finding holds on, where more than one was checked. */
export function versionsSuffix({ opencode, project }: Finding, { projects }: LintResult): string {
  const isCompared = projects.some((each) => each.opencode.length > 1 && each.root === project)
  return isCompared ? ` (on ${versionNames(opencode)})` : ""
}

/** The closing lines of a report: what was found, what was left out, and how much was covered. */
export function summaryLines(result: LintResult, palette: Palette): string[] {
  return [
    ...result.baselines.flatMap(staleLines).map(printable),
    palette.bold(totals(result, palette)),
    printable(coverage(result)),
    ...handoffLines(result),
    ...unreadLines(result).map(printable),
    ...fixable(result),
  ]
}

export function totals({ findings, suppressed, baselines, failures }: LintResult, palette: Palette): string {
  const levels = LEVELS.flatMap((level) => {
    const { length } = findings.filter(({ severity }) => severity === level)
    return length > 0 ? [palette[LEVEL_STYLES[level]](count(length, level))] : []
  })
  const accepted = baselines.reduce((sum, baseline) => sum + baseline.accepted, 0)
  const hidden = [suppressed > 0 && `${suppressed} suppressed`, accepted > 0 && `${accepted} in the baseline`]
  const aside = hidden.some(Boolean) ? ` (${hidden.filter(Boolean).join(", ")})` : ""
  const none = failures.length > 0 ? "No findings before the linter crashed" : palette.green("No findings")
  return `${levels.join(", ") || none}${aside}.`
}

const COUNTED: readonly PartKind[] = ["hook", "command", "skill", "instructions", "mcp", "formatter", "lsp"]
const MOST_UNREAD = 5

const unreadLines = ({ unread, unreadServers }: LintResult): string[] => [
  ...(unread.length > 0
    ? [`Not read, as OpenCode does not load them from there: ${shortList(unread, MOST_UNREAD)}.`]
    : []),
  ...(unreadServers ? [`MCP servers whose tools were not read: ${shortList(unreadServers, MOST_UNREAD)}.`] : []),
]

/** A tool that several projects inherit counts once. */
function distinctTools(projects: readonly ProjectSummary[]): ToolSummary[] {
  const all = projects.flatMap((project) => project.tools)
  return [...new Map(all.map((tool) => [`${tool.id}\0${tool.file}`, tool])).values()]
}

function handoffLines({ projects }: LintResult): string[] {
  const { length } = distinctTools(projects).flatMap(({ handoffs }) => handoffs)
  return length > 0
    ? [`${count(length, "handoff")} of model text to code that was not read: see \`opencode-lint tools\`.`]
    : []
}

export function coverage({ projects, complete, checked: parts }: LintResult): string {
  if (projects.length === 0) return "There are no OpenCode files to check."
  const tools = distinctTools(projects)
  const partial = tools.filter((tool) => tool.partial).length
  const others = COUNTED.flatMap((kind) => (parts[kind] ? count(parts[kind], nounOf(kind)) : []))
  const aside = others.length > 0 ? ` (${partial} partly analysed)` : `, ${partial} partly analysed,`
  const counts = [`${count(tools.length, "tool")}${partial > 0 ? aside : ""}`, ...others]
  const checked = others.length > 0 ? `${counts.slice(0, -1).join(", ")} and ${counts.at(-1)}` : counts.join("")
  const lost = complete || partial > 0 ? "" : " Some parts could not be analysed."
  return `Checked ${checked} in ${count(projects.length, "project")}, ${versionsAssumed(projects)}.${lost}`
}

function versionsAssumed(projects: readonly ProjectSummary[]): string {
  const names = projects.map(({ opencode }) => versionNames(opencode))
  const distinct = [...new Set(names)].sort()
  if (distinct.length > 1) {
    return distinct.map((name) => `${names.filter((other) => other === name).length} as ${name}`).join(" and ")
  }
  const [reason, ...others] = new Set(projects.map(({ opencodeReason }) => opencodeReason))
  return `as ${distinct.join("")}${reason && others.length === 0 ? ` because ${reason}` : ""}`
}

function fixable({ fixable: { safe, unsafe } }: LintResult): string[] {
  if (unsafe === 0) return safe > 0 ? [`${safe} can be fixed with --fix.`] : []
  const lead = safe > 0 ? `${safe} can be fixed with --fix, ${unsafe} more` : `${unsafe} can be fixed`
  return [`${lead} with --fix --unsafe-fixes.`]
}

function staleLines({ file, stale }: BaselineSummary): string[] {
  if (stale.length === 0) return []
  return [
    `The baseline ${file} has stale entries, whose findings are gone. Drop them with --update-baseline:`,
    ...stale.map((entry) => `  ${entry.file}  ${entry.rule}${entry.count > 1 ? ` (${entry.count})` : ""}`),
    "",
  ]
}
