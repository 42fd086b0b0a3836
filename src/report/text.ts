import type { Finding, LintResult, Step } from "../engine/result.js"
import { problemOf } from "../engine/wording.js"
import { defuseCommands, printable } from "./escape.js"
import { codeFrame } from "./frame.js"
import { LEVEL_STYLES, paletteOf, type Palette } from "./palette.js"
import { summaryLines, versionsSuffix } from "./summary.js"
import { upgradeLines } from "./upgrade.js"
import { wrap } from "./width.js"

export interface TextOptions {
  readonly colour: boolean
  /** The terminal's columns. Without them no line is wrapped. */
  readonly width?: number
}

const INDENT = "  "
const LABEL_WIDTH = 7
const WIDEST = 120
const NARROWEST = 40

/** The report for a person: findings by file, then a summary. */
export function* formatText(result: LintResult, { colour, width }: TextOptions): Iterable<string> {
  const palette = paletteOf(colour)
  const room = width && Math.max(NARROWEST, Math.min(width, WIDEST)) - INDENT.length
  for (const [index, finding] of result.findings.entries()) {
    const isFirstInFile = result.findings[index - 1]?.file !== finding.file
    if (isFirstInFile) yield block([palette.underline(palette.bold(printable(finding.file)))])
    const lines = [heading(finding, palette) + versionsSuffix(finding, result), ...body(finding, palette, room), ""]
    yield block(lines.map((line) => (INDENT + line).trimEnd()))
  }
  for (const { root, upgrade } of result.projects) {
    if (upgrade) yield block([...upgradeLines(root, upgrade, palette), ""])
  }
  yield block(summaryLines(result, palette))
}

const block = (lines: readonly string[]): string => defuseCommands(`${lines.join("\n")}\n`)

function heading({ line, column, severity, rule }: Finding, palette: Palette): string {
  const level = palette.bold(palette[LEVEL_STYLES[severity]](severity))
  return `${line}:${column}  ${level}  ${palette.bold(rule)}`
}

function body(finding: Finding, palette: Palette, room: number | undefined): string[] {
  const place = (step: Step): string =>
    `${step.file === finding.file ? "" : `${step.file}:`}${step.line}:${step.column}  ${step.message}`
  const labelled = (label: string, texts: readonly string[]): string[] =>
    texts
      .flatMap((text) => wrap(printable(text), room && room - LABEL_WIDTH))
      .map((line, index) => (index === 0 ? palette.cyan(label.padEnd(LABEL_WIDTH)) : " ".repeat(LABEL_WIDTH)) + line)
  return [
    ...wrap(printable(problemOf(finding)), room),
    ...codeFrame(finding, palette).map((line) => INDENT + line),
    ...labelled("Trace:", (finding.trace ?? []).map(place)),
    ...labelled("See:", finding.related.map(place)),
    ...labelled("Fix:", finding.advice ? [finding.advice] : []),
  ]
}
