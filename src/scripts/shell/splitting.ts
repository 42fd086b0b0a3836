import { concat, partsOf } from "../../evaluate/domain/concat.js"
import { admitsAny, isFinite } from "../../evaluate/domain/constraints.js"
import { segment } from "../../evaluate/domain/items.js"
import { textShapes } from "../../evaluate/domain/shapes.js"
import {
  type Item,
  literal,
  optionsOf,
  stringOf,
  type Taint,
  type TextPart,
  type Value,
} from "../../evaluate/domain/values.js"
import { piecesOf } from "../../evaluate/library/text/split.js"
import type { Shell } from "./shell.js"
import { asText, escaped, regex } from "./texts.js"

// Word splitting: an expansion that stands without quotes is cut at the characters of `IFS`.

/** Where one field ends and the next begins. */
const BREAK = "break"

/** The stuff that a word's fields are made of. Neighbouring values belong to one field. */
export type Piece = Item | typeof BREAK

export const BLANKS = " \t\n"

export function separatorsOf(shell: Shell): string {
  const value = shell.variables.get("IFS")
  const constants = optionsOf(value).map(({ value: each }) =>
    each.kind === "literal" && each.value === undefined ? BLANKS : stringOf(asText(each)),
  )
  return constants.map((constant) => constant ?? BLANKS).join("")
}

const canSplit = ({ known }: Taint, separators: string): boolean =>
  !isFinite(known) && admitsAny(known.alphabet, separators)

function mayBeSplit(part: TextPart, separators: string): boolean {
  if (typeof part === "string") return [...separators].some((char) => part.includes(char))
  if (part.kind === "union")
    return part.options.some(({ value }) => partsOf(value).some((each) => mayBeSplit(each, separators)))
  return part.kind === "taint" && canSplit(part, separators)
}

/** Each item of a list is a field of its own. */
export const separated = (items: readonly Item[]): Piece[] =>
  items.flatMap((item, index) => (index ? [BREAK, item] : [item]))

/** Text that is neither constant nor the model's counts as one word, as a script that works expects it to be. */
export function split(shell: Shell, text: Value, separators = separatorsOf(shell)): Piece[] {
  const mayVanish = optionsOf(text).some(({ value }) => stringOf(value) === "")
  if (!mayVanish && !partsOf(text).some((part) => mayBeSplit(part, separators))) return [text]
  const separator = regex(`[${escaped(separators)}]`)
  const splitShape = (shape: readonly TextPart[]): Piece[] =>
    shape.flatMap((part): Piece[] => {
      if (typeof part !== "string")
        return part.kind === "taint" && canSplit(part, separators)
          ? separated(piecesOf(shell.machine, part, separator))
          : [part]
      const words = separators ? part.split(new RegExp(separator.pattern)) : [part]
      // Blanks in a row count as one separator, and each of the others ends a field.
      const keepsEmpty = (index: number): boolean => !/\s/.test(separators) && index > 0 && index < words.length - 1
      return words.flatMap((word, index): Piece[] => [
        ...(index ? [BREAK as Piece] : []),
        ...(word || keepsEmpty(index) ? [literal(word)] : []),
      ])
    })
  const ways = optionsOf(text).flatMap(({ value, condition }) =>
    textShapes(value).map((shape) => ({ pieces: splitShape(shape), condition })),
  )
  if (ways.length === 1 && ways[0]) return ways[0].pieces
  return [segment(ways.map(({ pieces, condition }) => ({ value: fieldsOf(pieces), condition })))]
}

/** Joins the last field of one list to the first of the next. */
function glued(left: readonly Item[], right: readonly Item[]): readonly Item[] {
  const [last, first] = [left.at(-1), right[0]]
  if (!last || !first) return [...left, ...right]
  const around = (middle: Item): Item[] => [...left.slice(0, -1), middle, ...right.slice(1)]
  if (last.kind === "segment")
    return around(segment(last.options.map(({ value, condition }) => ({ value: glued(value, [first]), condition }))))
  if (first.kind === "segment")
    return around(segment(first.options.map(({ value, condition }) => ({ value: glued([last], value), condition }))))
  return around(concat(last, first))
}

export function fieldsOf(pieces: readonly Piece[]): Item[] {
  const fields: Item[] = []
  let current: readonly Item[] = []
  for (const piece of [...pieces, BREAK] as const) {
    if (piece === BREAK) fields.push(...current)
    current = piece === BREAK ? [] : glued(current, [piece])
  }
  return fields
}
