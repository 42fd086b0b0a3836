import { groupsOf } from "../../policy/groups.js"
import { unsafe, type Edit, type Fix } from "../fix.js"
import type { Sheet } from "../sheet.js"
import { containersIn, entryAt, type Container, type Entry } from "./entries.js"

const GAP = /(?:\s|\/\/.*|#.*|\/\*[^]*?\*\/)*/y
const COMMENT_TO_LINE_END = /^\s*(\/\/.*|#.*|\/\*.*\*\/\s*)?$/

/** Where the key is there already, a person has to choose between the two values. */
export function renameKey(sheet: Sheet, offset: number, to: string): Fix | undefined {
  const found = entryAt(sheet, offset)
  if (!found?.entry.key) return undefined
  const { entry, container } = found
  const isValue = entry.start !== offset
  if (!isValue && container.entries.some(({ key }) => key?.text === to)) return undefined
  const quote = /^["']?/.exec(sheet.text.charAt(offset))?.[0] || (/^\w[\w-]*\*?$/.test(to) ? "" : '"')
  const text = quote === '"' ? JSON.stringify(to) : quote + to + quote
  return unsafe(
    `Rename the key to \`${to}\``,
    [sheet.replace(offset, isValue ? entry.end : found.entry.key.end, text)],
    {
      claim: `${to} in ${sheet.file}:${container.start}`,
      mends: { file: sheet.file, start: entry.start, end: entry.end },
    },
  )
}

/** Not the last entry of a YAML block, which would become null, nor one with a comment inside it. */
export function removeKey(sheet: Sheet, offset: number): Fix | undefined {
  const found = ruleAt(sheet, offset)
  if (!found || (!found.container.bracketed && found.container.entries.length === 1)) return undefined
  const unquoted = sheet.text.slice(found.entry.start, found.entry.end).replace(/"(?:[^"\\]|\\.)*"/g, "")
  const edits = /\/[/*]|#/.test(unquoted) ? undefined : removal(sheet, found.container, found.entry)
  // Each removal counts on the commas and the entries around it.
  return unsafe("Remove the key", edits, { claim: `entries of ${sheet.file}:${found.container.start}` })
}

/** In a list of rules, the key is a value inside its rule. Such a rule is taken only from a list in brackets. */
function ruleAt(sheet: Sheet, offset: number): ReturnType<typeof entryAt> {
  const found = entryAt(sheet, offset)
  if (!found || found.entry.start === offset) return found
  const item = entryAt(sheet, found.container.start)
  return item?.container.bracketed && !item.entry.key ? item : undefined
}

/** Removes the rules that start at the offsets. A YAML block that loses all its entries goes too, as it would be null. */
export function removeEntries(sheet: Sheet, offsets: readonly number[]): Edit[] | undefined {
  const found = offsets.map((offset) => entryAt(sheet, offset))
  if (!found.every((one) => one !== undefined)) return undefined
  const groups = groupsOf(found, ({ container }) => container)
  const emptied = groups.find(
    (group) => !group[0].container.bracketed && group[0].container.entries.length === group.length,
  )
  if (!emptied) return groups.flatMap((group) => removal(sheet, group[0].container, ...group.map(({ entry }) => entry)))
  const { start } = emptied[0].container
  const holder = containersIn(sheet)
    .flatMap(({ entries }) => entries)
    .find((entry) => entry.key && entry.valueStart === start)
  const others = found.filter((one) => !emptied.includes(one)).map(({ entry }) => entry.start)
  return holder && removeEntries(sheet, [...others, holder.start])
}

/** Comments stay. */
function removal(sheet: Sheet, container: Container, ...entries: readonly Entry[]): Edit[] {
  const last = container.entries.at(-1)
  const lastKept = container.entries.findLast((entry) => !entries.includes(entry))
  // Where the old last entry had no comma after it, the new one must not have one either.
  const losesLast = last !== undefined && last !== lastKept && commaAfter(sheet, last) === undefined
  const spare = losesLast && lastKept ? commaAfter(sheet, lastKept) : undefined
  const stretches = [
    ...entries.flatMap((entry) => stretchesOf(sheet, entry)),
    ...(spare === undefined ? [] : [[spare, spare + 1] as const]),
  ]
  // Two neighbours on one line can both claim the blank between them.
  let reached = 0
  return stretches
    .toSorted(([a], [b]) => a - b)
    .map(([from, to]) => sheet.remove(Math.max(from, reached), (reached = to)))
}

/** The text of an entry with its comma, and with its lines if it is alone on them. */
function stretchesOf(sheet: Sheet, entry: Entry): (readonly [from: number, to: number])[] {
  const comma = commaAfter(sheet, entry)
  const end = comma === entry.end ? comma + 1 : entry.end
  const apart = comma === undefined || comma === entry.end ? [] : [[comma, comma + 1] as const]
  if (!leadsLine(sheet, entry)) {
    return [
      comma === undefined ? [sheet.skipBlanksBack(entry.start), end] : [entry.start, sheet.skipBlanks(end)],
      ...apart,
    ]
  }
  const isAlone = sheet.skipBlanks(end) === sheet.lineEnd(end)
  const lineStart = sheet.lineStart(entry.start)
  return [
    isAlone ? [lineStart, sheet.nextLineStart(end)] : [sheet.skipBlanks(lineStart), sheet.skipBlanks(end)],
    ...apart,
  ]
}

function commaAfter(sheet: Sheet, entry: Entry): number | undefined {
  GAP.lastIndex = entry.end
  GAP.exec(sheet.text)
  return sheet.text[GAP.lastIndex] === "," ? GAP.lastIndex : undefined
}

/** A list mixes the rules of all tools, and there the entry moves no further than it must: broader ones stay before it. */
export function moveFirst(sheet: Sheet, offset: number, cancelled: number): Fix | undefined {
  const found = entryAt(sheet, offset)
  if (!found) return undefined
  const { entry, container } = found
  const first = container.entries.find(({ end }) => entry.key !== undefined || cancelled < end)
  if (!first || first.start >= entry.start) return undefined
  const mends = { file: sheet.file, start: first.start, end: entry.start }
  return unsafe("Move the catch-all rule first", moveBefore(sheet, container, entry, first), { mends })
}

function moveBefore(sheet: Sheet, container: Container, entry: Entry, first: Entry): Edit[] | undefined {
  if (hasOwnLines(sheet, entry) && leadsLine(sheet, first)) return moveLines(sheet, container, entry, first)
  if (!container.bracketed) return undefined
  const gap = sheet.startsLine(first.start) ? sheet.newline + sheet.indentAt(first.start) : " "
  const text = sheet.text.slice(entry.start, entry.end)
  return [sheet.insert(first.start, `${text},${gap}`), ...removal(sheet, container, entry)]
}

/** Nothing but the dash of a YAML list comes before it. */
export function leadsLine(sheet: Sheet, { start }: Entry): boolean {
  return /^\s*(-\s+)?$/.test(sheet.text.slice(sheet.lineStart(start), start))
}

function hasOwnLines(sheet: Sheet, entry: Entry): boolean {
  const comma = commaAfter(sheet, entry)
  const rest = sheet.text.slice(comma === entry.end ? comma + 1 : entry.end, sheet.lineEnd(entry.end))
  return leadsLine(sheet, entry) && (comma ?? entry.end) === entry.end && COMMENT_TO_LINE_END.test(rest)
}

/** The comments above the entry and beside it go with it, and those above the first entry stay with that. */
function moveLines(sheet: Sheet, container: Container, entry: Entry, first: Entry): Edit[] {
  const previous = entryBefore(container, entry)
  const previousComma = previous && container.bracketed ? commaAfter(sheet, previous) : undefined
  const start = withCommentsAbove(sheet, container, entry)
  const end = sheet.nextLineStart(entry.end)
  const needsComma = previousComma !== undefined && commaAfter(sheet, entry) === undefined
  const lines = sheet.text.slice(start, entry.end) + (needsComma ? "," : "") + sheet.text.slice(entry.end, end)
  const top = withCommentsAbove(sheet, container, first)
  const edits = [sheet.insert(top, lines), sheet.remove(start, end)]
  return needsComma ? [...edits, sheet.remove(previousComma, previousComma + 1)] : edits
}

function entryBefore({ entries }: Container, entry: Entry): Entry | undefined {
  return entries[entries.indexOf(entry) - 1]
}

/** Where the whole-line comments that stand right above the entry start. */
export function withCommentsAbove(sheet: Sheet, container: Container, entry: Entry): number {
  const limit = entryBefore(container, entry)?.end ?? (container.bracketed ? container.start : 0)
  let start = sheet.lineStart(entry.start)
  while (start > 0) {
    const opening = sheet.text.slice(0, start).trimEnd().endsWith("*/")
      ? sheet.text.lastIndexOf("/*", start)
      : start - 1
    const above = sheet.lineStart(opening)
    if (above <= limit || !/^[ \t]*(\/\/|#|\/\*)/.test(sheet.text.slice(above, start))) break
    start = above
  }
  return start
}

/** Adds entries, written without indentation, at the end of an object. */
export function append(sheet: Sheet, container: Container, lines: string): Edit[] {
  const last = container.entries.at(-1)
  const close = container.end - 1
  const outer = sheet.indentAt(container.start)
  if (!last) {
    const ending = sheet.startsLine(close) ? "" : sheet.newline + outer
    return [sheet.insert(container.start + 1, sheet.indented(lines, outer + sheet.indentUnit) + ending)]
  }
  if (!hasOwnLines(sheet, last)) return [sheet.insert(last.end, `, ${lines.replace(/\n\s*/g, " ")}`)]
  const hasComma = commaAfter(sheet, last) !== undefined
  const added = sheet.insert(
    sheet.lineEnd(last.end),
    sheet.indented(lines, sheet.indentAt(last.start)) + (hasComma ? "," : ""),
  )
  return hasComma ? [added] : [sheet.insert(last.end, ","), added]
}
