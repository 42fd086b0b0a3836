import { flatMap } from "../../util/quick.js"
import { WIDENS_AT } from "../limits.js"
import { spend } from "./steps.js"
import { byQuote, fewTaints, joinTaints, taintsInText } from "./text-taints.js"
import { isTooLarge, union } from "./union.js"
import {
  literal,
  type Option,
  sizeOf,
  SOME_STRING,
  stringOf,
  type TextPart,
  type TextValue,
  textValue,
  type Value,
} from "./values.js"

/** The parts of a value that is already a string. */
export function partsOf(value: Value): readonly TextPart[] {
  if (value.kind === "text") return value.parts
  if (value.kind === "literal") return value.value === "" ? [] : [String(value.value)]
  return value.kind === "taint" || value.kind === "union" || value.kind === "unknown" ? [value] : [SOME_STRING]
}

/** Whether a space comes before all the model text in some parts. In a command line, it is then not the program. */
function followsSpace(parts: readonly TextPart[]): boolean {
  const first = parts.find((part) => (typeof part === "string" ? part.includes(" ") : taintsInText(part).length > 0))
  if (typeof first !== "object") return true
  return first.kind === "union" && first.options.every(({ value }) => followsSpace(partsOf(value)))
}

/** The constant at one end of a text, without the quote that belongs to the model text beside it. */
function constantAt(end: "start" | "end", parts: readonly TextPart[]): string[] {
  const constant = end === "start" ? parts[0] : parts.at(-1)
  if (typeof constant !== "string") return []
  const beside = end === "start" ? parts.slice(0, 3) : parts.slice(-3)
  const [quote] = typeof beside[1] === "object" && beside[1].kind === "taint" ? byQuote(beside).keys() : []
  return [!quote ? constant : end === "start" ? constant.slice(0, -1) : constant.slice(1)]
}

/** Keeps the constant ends and the model text with its quotes, with unknown text between. */
export function widenedText(text: TextValue): Value {
  const quoted = [...byQuote(text.parts)].flatMap(([quote, taints]) =>
    fewTaints(taints).map((taint) => [quote, taint, quote, SOME_STRING]),
  )
  const start = constantAt("start", text.parts)
  const space = quoted.length > 0 && followsSpace(text.parts.slice(start.length)) ? [" ", SOME_STRING] : []
  const parts = [...start, SOME_STRING, ...space, ...quoted.flat(), ...constantAt("end", text.parts)]
  return textValue(
    parts.filter((part) => part !== ""),
    quoted.length + 2,
  )
}

export function textOf(pieces: readonly TextPart[]): Value {
  const parts: TextPart[] = []
  let size = 0
  for (const piece of pieces) {
    const last = parts.at(-1)
    if (piece === "" || (piece === SOME_STRING && last === SOME_STRING)) continue
    if (typeof piece !== "string" || typeof last !== "string") {
      parts.push(piece)
      size += sizeOf(piece)
    } else if (last.length + piece.length <= WIDENS_AT.literalLength) parts[parts.length - 1] = last + piece
    else parts[parts.length - 1] = SOME_STRING
  }
  const [only = ""] = parts
  if (parts.length < 2) return typeof only === "string" ? literal(only) : only
  const text = textValue(parts, size)
  return isTooLarge(text) ? widenedText(text) : text
}

/** Joins values that are already strings. */
export function concat(...values: readonly (Value | string)[]): Value {
  const text = textOf(flatMap(values, (value) => (typeof value === "string" ? value : partsOf(value))))
  const [first, second] = values
  // `path + sep` is still a normalized path, and is how a careful prefix test is written.
  const addsSeparator =
    values.length === 2 && (second === "/" || (typeof second === "object" && stringOf(second) === "/"))
  return addsSeparator && typeof first === "object" && isNormalized(first) ? asNormalized(text) : text
}

export function isNormalized(value: Value): boolean {
  if (value.kind === "union") return value.options.some((option) => isNormalized(option.value))
  return Boolean(
    value.kind === "text" ? value.normalized : value.kind === "taint" && value.origin.derivation?.normalized,
  )
}

export const asNormalized = (value: Value): Value =>
  value.kind === "text" ? textValue(value.parts, value.size, true) : value

function sharedPart(a: TextPart, b: TextPart): TextPart | undefined {
  if (a === b) return a
  if (typeof a === "string" || typeof b === "string") return undefined
  if (a.kind === "taint") return b.kind === "taint" && a.origin === b.origin ? joinTaints(a, b) : undefined
  if (a.kind !== "union" || b.kind !== "union") return undefined
  return (a.original ?? a) === (b.original ?? b) ? (a.original ?? a) : undefined
}

/** What `longer` adds to `start`, whose parts are weakened in place to hold for both. */
function suffixAfter(start: TextPart[], longer: readonly TextPart[]): TextPart[] | undefined {
  for (const [index, part] of start.entries()) {
    const other = longer[index]
    if (other === undefined) return undefined
    if (index === start.length - 1 && typeof part === "string" && typeof other === "string" && other.startsWith(part))
      return [other.slice(part.length), ...longer.slice(index + 1)]
    const shared = sharedPart(part, other)
    if (shared === undefined) return undefined
    start[index] = shared
  }
  return longer.slice(start.length)
}

/**
 * Joins the values that a variable has after several paths. Where each path only appended to `before`, the result is
 * `before` and a choice of suffixes, so a command built by 200 `if`s has 200 parts and not 2^200 alternatives.
 */
export function joinAppended(before: Value, options: readonly Option[]): Value {
  const isString = before.kind === "text" || before.kind === "union" || Boolean(stringOf(before))
  if (!isString || !options.some(({ value }) => value.kind === "text")) return union(options)
  const start = [...partsOf(before)]
  const suffixes: Option[] = []
  for (const { value, condition } of options) {
    const suffix = suffixAfter(start, partsOf(value))
    if (!suffix) return union(options)
    suffixes.push({ value: textOf(suffix), condition })
  }
  return textOf([...start, ...partsOf(union(suffixes))])
}

const CHARACTERS_PER_STEP = 16

/** Pays for reading or copying the constants in a string. */
export function spendOnText(parts: readonly TextPart[]): void {
  for (const part of parts) {
    if (typeof part === "string") spend(part.length / CHARACTERS_PER_STEP)
    else if (part.kind === "union") for (const { value } of part.options) spendOnText(partsOf(value))
  }
}
