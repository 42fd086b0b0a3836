import type { Finding, LintResult, Location, Step } from "../engine/result.js"
import { problemOf } from "../engine/wording.js"
import { defuseCommands, printable } from "./escape.js"
import { exampleText } from "./example.js"
import { codeFrame } from "./frame.js"
import { itemsOf, namesIn, proseOf, type Item } from "./items.js"
import { nextCommand, type Invocation } from "./next-step.js"
import { LEVEL_STYLES, paletteOf, type Palette } from "./palette.js"
import { summaryLines, versionsSuffix } from "./summary.js"
import { upgradeLines } from "./upgrade.js"
import { wrap } from "./width.js"

export interface TextOptions {
  readonly colour: boolean
  /** The terminal's columns. Without them no line is wrapped. */
  readonly width?: number
  /** With it, the report ends with the command to run next. */
  readonly invocation?: Invocation
}

const INDENT = "  "
const LABEL_WIDTH = 7
const WIDEST = 120
const NARROWEST = 40

/** The report for a person: the most dangerous item first, then a summary and the next command. */
export function* formatText(result: LintResult, { colour, width, invocation }: TextOptions): Iterable<string> {
  const palette = paletteOf(colour)
  const room = width && Math.max(NARROWEST, Math.min(width, WIDEST)) - INDENT.length
  const items = itemsOf(result.findings)
  for (const item of items) {
    const lines = body(item, result, palette, room).map((line) => (INDENT + line).trimEnd())
    yield block([heading(item.lead, palette) + versionsSuffix(item.lead, result), ...lines, ""])
  }
  for (const { root, upgrade } of result.projects) {
    if (upgrade) yield block([...upgradeLines(root, upgrade, palette), ""])
  }
  const next = invocation && nextCommand(result, items[0], invocation)
  yield block([...summaryLines(result, palette), ...(next ? [`Next: ${palette.bold(printable(next))}`] : [])])
}

const block = (lines: readonly string[]): string => defuseCommands(`${lines.join("\n")}\n`)

const placeOf = ({ file, line, column }: Location): string => `${file}:${line}:${column}`

function heading(finding: Finding, palette: Palette): string {
  const { severity, rule } = finding
  const level = palette.bold(palette[LEVEL_STYLES[severity]](severity))
  return `${palette.underline(palette.bold(printable(placeOf(finding))))}  ${level}  ${palette.bold(rule)}`
}

function body({ lead, cleared, repeats }: Item, result: LintResult, palette: Palette, room?: number): string[] {
  const step = (at: Step): string => `${at.file === lead.file ? `${at.line}:${at.column}` : placeOf(at)}  ${at.message}`
  const listed = (other: Finding): string =>
    [placeOf(other), ...differences(other, lead)].join("  ") + versionsSuffix(other, result)
  const labelled = (label: string, texts: readonly string[]): string[] =>
    texts
      .flatMap((text) => wrap(printable(text), room && room - LABEL_WIDTH))
      .map((line, index) => (index === 0 ? palette.cyan(label.padEnd(LABEL_WIDTH)) : " ".repeat(LABEL_WIDTH)) + line)
  const again = repeats.flatMap(([first, ...others]) => [
    listed(first),
    ...(first.advice === lead.advice ? [] : [INDENT + first.advice]),
    ...others.map(listed),
  ])
  const list = (label: string, intro: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? labelled(label, [intro, ...lines]) : []
  return [
    ...wrap(printable(problemOf(lead)), room),
    ...codeFrame(lead, palette).map((line) => INDENT + line),
    ...labelled("Trace:", (lead.trace ?? []).map(step)),
    // A line break would change the text for whoever copies it.
    ...(lead.example ? [palette.cyan("Try:".padEnd(LABEL_WIDTH)) + exampleText(lead.example)] : []),
    ...labelled("See:", lead.related.map(step)),
    ...labelled("Fix:", lead.advice ? [lead.advice] : []),
    ...list("Also:", `That edit clears ${cleared.length} more:`, cleared.map(listed)),
    ...list("Again:", `The same fix, made in other places, clears ${repeats.flat().length} more:`, again),
  ]
}

/** What sets a finding apart from the one above its list. Where only names differ in their messages, those are enough. */
function differences(other: Finding, lead: Finding): string[] {
  const kind = other.rule === lead.rule && other.severity === lead.severity ? [] : [other.severity, other.rule]
  const [own, shown] = [problemOf(other), problemOf(lead)]
  if (proseOf(own) !== proseOf(shown)) return [...kind, own]
  const known = namesIn(shown)
  const names = new Set(namesIn(own).filter((name, index) => name !== known[index]))
  // One call in a helper can be a finding of each tool that uses it.
  const tools =
    names.size === 0 && String(other.tools) !== String(lead.tools) ? other.tools.map((id) => `in \`${id}\``) : []
  return [...kind, [...names, ...tools].join(", ")].filter(Boolean)
}
