import { ALL_CHARS, charsOf, LOWER_CASE, NO_CHARS, UPPER_CASE, type CharSet } from "../evaluate/charset.js"
import type { ModelPart, Part, Text } from "../evaluate/text.js"
import type { Sink } from "../facts/tool.js"
import { flatMap } from "../util/quick.js"
import { remember } from "../util/remember.js"

export const LETTERS: CharSet = LOWER_CASE | UPPER_CASE

/** Stands for text that is not constant in an `outline`. */
export const HOLE = "\uFFFC"

const BACKSLASH = charsOf("\\")

export const literal = (text: string): Part => ({ kind: "literal", text })

export const isModel = (part: Part): part is ModelPart => part.kind === "model"

const isLiteral = (part: Part): boolean => part.kind === "literal"

/** The text with a `HOLE` for each part that is not constant. */
export function outline(text: Text): string {
  let joined = ""
  for (const part of text) joined += part.kind === "literal" ? part.text : HOLE
  return joined
}

/** The text as `Effect.path` shows it: `os.tmpdir()/*.json`. */
export const sketch = (text: Text): string => text.map(sketchOfPart).join("")

function sketchOfPart(part: Part): string {
  if (part.kind === "model") return (part.limits.contained ? part.base : undefined) ?? "*"
  return part.kind === "literal" ? part.text : (part.api ?? "?")
}

/** The words as `Effect.written` shows them: `git log -- *`. Where the model picks from a list, each choice has a line. */
export function commandLinesOf(words: readonly Text[]): string[] {
  const lineWith = (chosen?: Part, choice?: string): string => {
    const textOf = (part: Part): string =>
      part.kind === "literal" ? part.text : isModel(part) ? ((part === chosen ? choice : undefined) ?? "*") : "?"
    return words.map((word) => word.map(textOf).join("")).join(" ")
  }
  const choicesOf = (part: Part): readonly string[] =>
    (isModel(part) ? (part.limits.oneOf ?? part.declared.oneOf) : undefined) ?? []
  const lines = flatMap(words, (word) => flatMap(word, (part) => choicesOf(part).map((text) => lineWith(part, text))))
  return lines.length > 0 ? lines : [lineWith()]
}

export const constantOf = (text: Text): string | undefined => (text.every(isLiteral) ? outline(text) : undefined)

export const leadOf = ([first]: Text): string => (first?.kind === "literal" ? first.text : "")

/** Leaves out the first characters of the leading literal. */
export function dropLead(text: Text, count: number): Text {
  const rest = leadOf(text).slice(count)
  return rest ? [literal(rest), ...text.slice(1)] : text.slice(1)
}

/** Adds a part and keeps neighbouring literals merged. */
export function append(text: Part[], part: Part): void {
  const last = text.at(-1)
  if (part.kind === "literal" && last?.kind === "literal") text[text.length - 1] = literal(last.text + part.text)
  else text.push(part)
}

export function joinWords(words: readonly Text[]): Text {
  const line: Part[] = []
  for (const [index, word] of words.entries()) {
    if (index > 0) append(line, literal(" "))
    for (const part of word) append(line, part)
  }
  return line
}

/** Whether the model writes this text itself, as opposed to picking a constant or a number. */
export const isWritten = ({ limits }: ModelPart): boolean =>
  limits.oneOf === undefined && !limits.chosen && limits.type !== "number" && limits.type !== "boolean"

/** Whether the model writes this text, with no sanitizer for the sink since. */
export const isFree = (part: ModelPart, sink: Sink): boolean => isWritten(part) && !part.limits.safeFor?.includes(sink)

/** A part that the model writes freely, with the outline of what stands on each side. */
export interface Slot {
  readonly part: ModelPart
  readonly before: string
  readonly after: string
}

export function slotsOf(text: Text, sink: Sink): Slot[] {
  return flatMap(text, (part, index) =>
    isModel(part) && isFree(part, sink)
      ? [{ part, before: outline(text.slice(0, index)), after: outline(text.slice(index + 1)) }]
      : [],
  )
}

const toSet = (chars: string | CharSet): CharSet => (typeof chars === "string" ? charsOf(chars) : chars)

export const canHold = ({ limits }: ModelPart, chars: string | CharSet): boolean =>
  ((limits.alphabet ?? ALL_CHARS) & toSet(chars)) !== NO_CHARS

export const canStartWith = (part: ModelPart, chars: string | CharSet): boolean =>
  canHold(part, (part.limits.first ?? ALL_CHARS) & toSet(chars))

/** Whether one of the characters can occur with no backslash that takes effect before it. */
export function canHoldUnescaped(part: ModelPart, chars: string): boolean {
  const { backslashed = NO_CHARS, doubled = NO_CHARS } = part.limits
  const escaped = backslashed | (doubled & BACKSLASH)
  const cancelsEscapes = canHold(part, BACKSLASH & ~escaped)
  return canHold(part, charsOf(chars) & ~(cancelsEscapes ? NO_CHARS : escaped))
}

export const canHoldUndoubled = (part: ModelPart, chars: string): boolean =>
  canHold(part, charsOf(chars) & ~(part.limits.doubled ?? NO_CHARS))

const cells = new Map<string, readonly string[]>()

/** The items of a table cell, which are written with spaces between them. */
export const itemsOf = (list = ""): readonly string[] => remember(cells, list, () => list.split(/\s+/).filter(Boolean))
