import type { Edit } from "../fix.js"
import type { Sheet } from "../sheet.js"
import { containerAt, entryNamed, type Container, type Entry } from "./entries.js"
import { append, leadsLine, withCommentsAbove } from "./rearrange.js"

/** An object whose keys keep their order, even those that are numbers. */
export type Tree = Map<string, Value>
export type Value = string | Content

/** The entries of an object, or the items of a list. */
export type Content = Tree | Tree[]

/** Words that YAML reads as text when they stand bare. */
const BARE = /^(?!(?:true|false|null|yes|no|on|off)$)[a-z][\w-]*$/i

const yamlText = (text: string): string => (BARE.test(text) ? text : JSON.stringify(text))

const indent = (lines: string, unit: string): string => `\n${lines}`.replaceAll("\n", `\n${unit}`)

const oneLine = (lines: string): string => lines.replace(/\n\s*/g, " ")

export function asJson(value: Value, unit: string): string {
  if (typeof value === "string") return JSON.stringify(value)
  const lines = indent(jsonLines(value, unit), unit)
  return Array.isArray(value) ? `[${lines}\n]` : `{${lines}\n}`
}

function jsonLines(content: Content, unit: string): string {
  const lines = Array.isArray(content)
    ? content.map((item) => oneLine(asJson(item, unit)))
    : Array.from(content, ([name, value]) => `${JSON.stringify(name)}: ${asJson(value, unit)}`)
  return lines.join(",\n")
}

function yamlLines(content: Content, unit: string): string {
  const valueOf = (value: Value): string =>
    typeof value === "string" ? ` ${yamlText(value)}` : indent(yamlLines(value, unit), unit)
  const lines = Array.isArray(content)
    ? content.map((item) => `- ${yamlLines(item, unit).replaceAll("\n", "\n  ")}`)
    : Array.from(content, ([name, value]) => `${yamlText(name)}:${valueOf(value)}`)
  return lines.join("\n")
}

/** JSON is good YAML too, so it serves for all that stands in brackets. */
function linesFor(sheet: Sheet, { bracketed }: Container, content: Content): string {
  if (bracketed) return jsonLines(content, sheet.indentUnit)
  const unit = /^(?=\S).*:\r?\n( +)\S/m.exec(sheet.text)?.[1] ?? "  "
  return yamlLines(content, unit)
}

export function insertLast(sheet: Sheet, container: Container, content: Content): Edit[] {
  const lines = linesFor(sheet, container, content)
  const last = container.entries.at(-1)
  if (container.bracketed || !last) return append(sheet, container, lines)
  return [sheet.insert(sheet.lineEnd(last.end), sheet.indented(lines, sheet.indentAt(last.start)))]
}

/** The comments above the entry stay with it. */
export function insertBefore(sheet: Sheet, container: Container, entry: Entry, content: Content): Edit[] {
  const lines = linesFor(sheet, container, content) + (container.bracketed ? "," : "")
  if (!leadsLine(sheet, entry)) return [sheet.insert(entry.start, `${oneLine(lines)} `)]
  const text = sheet.indented(lines, sheet.indentAt(entry.start)).slice(sheet.newline.length) + sheet.newline
  return [sheet.insert(withCommentsAbove(sheet, container, entry), text)]
}

/** Puts other text between the quotes of a key or a value, and adds quotes where YAML now needs them. */
export function rewriteText(sheet: Sheet, start: number, end: number, text: string): Edit {
  const quote = sheet.text.charAt(start)
  if (quote === "'") return sheet.replace(start, end, `'${text.replaceAll("'", "''")}'`)
  return sheet.replace(start, end, quote === '"' ? JSON.stringify(text) : yamlText(text))
}

/** The action that is the entry's value. None where an alias or a variable stands for it. */
export const actionIn = (sheet: Sheet, { valueStart, end }: Entry): string | undefined =>
  /^(["']?)(allow|ask|deny)\1$/.exec(sheet.text.slice(valueStart, end))?.[2]

/** Turns a plain action into the map that says the same, `{ "*": action }`, with more entries after that. */
export function expand(sheet: Sheet, container: Container, entry: Entry, more: Tree): Edit[] | undefined {
  const action = actionIn(sheet, entry)
  if (action === undefined || more.has("*")) return undefined
  const tree: Tree = new Map([["*", action], ...more])
  const margin = sheet.indentAt(entry.start)
  if (container.bracketed) {
    const json = asJson(tree, sheet.indentUnit)
    const text = sheet.startsLine(entry.start) ? json.replaceAll("\n", sheet.newline + margin) : oneLine(json)
    return [sheet.replace(entry.valueStart, entry.end, text)]
  }
  if (!sheet.onOneLine(entry.start, entry.end)) return undefined
  const block = linesFor(sheet, container, new Map([["key", tree]])).replace(/^.*\n/, "")
  return [
    sheet.remove(sheet.skipBlanksBack(entry.valueStart), entry.end),
    sheet.insert(sheet.lineEnd(entry.end), sheet.indented(block, margin)),
  ]
}

/** Adds what is missing at the end of each object and list. Undefined where something else is in the way. */
export function mergeInto(sheet: Sheet, container: Container, content: Content): Edit[] | undefined {
  if (container.isList !== Array.isArray(content)) return undefined
  if (Array.isArray(content)) return insertLast(sheet, container, content)
  const edits: Edit[] = []
  const missing: Tree = new Map()
  for (const [name, value] of content) {
    const entry = entryNamed(container, name)
    const merged = entry && mergeValue(sheet, container, entry, value)
    if (entry && !merged) return undefined
    if (merged) edits.push(...merged)
    else missing.set(name, value)
  }
  return missing.size > 0 ? [...edits, ...insertLast(sheet, container, missing)] : edits
}

function mergeValue(sheet: Sheet, container: Container, entry: Entry, value: Value): Edit[] | undefined {
  if (typeof value === "string") return undefined
  const inner = containerAt(sheet, entry.valueStart)
  if (inner) return mergeInto(sheet, inner, value)
  return Array.isArray(value) ? undefined : expand(sheet, container, entry, value)
}
