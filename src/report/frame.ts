import type { Finding } from "../engine/result.js"
import { printable } from "./escape.js"
import { LEVEL_STYLES, type Palette } from "./palette.js"
import { widthOf } from "./width.js"

const shown = (code: string): string => printable(code.replaceAll("\t", "  "))

/** A finding's source lines. Its stretch of the first is underlined. */
export function codeFrame(
  { excerpt, line, column, endLine, endColumn, severity }: Finding,
  palette: Palette,
): string[] {
  if (!excerpt) return []
  const [first = "", ...others] = excerpt.lines
  const indent = Math.min(...excerpt.lines.filter((text) => text.trim()).map((text) => text.search(/[^ \t]/)))
  const start = column - excerpt.column
  const cut = Math.min(indent, start)
  const ellipsis = excerpt.column > 1 ? "..." : ""
  const before = ellipsis + shown(first.slice(cut, start))
  const marked = shown(first.slice(start, endLine === line ? endColumn - excerpt.column : undefined).trimEnd())

  const digits = String(line + others.length).length
  const row = (label: number | "", text: string): string =>
    `${palette.dim(`${String(label).padStart(digits)} │`)} ${text}`.trimEnd()
  const underline = palette[LEVEL_STYLES[severity]]("^".repeat(Math.max(1, widthOf(marked))))
  return [
    row(line, ellipsis + shown(first.slice(cut))),
    row("", " ".repeat(widthOf(before)) + underline),
    ...others.map((text, index) => row(line + index + 1, shown(text.slice(cut)))),
  ]
}
