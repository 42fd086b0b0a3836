import { amended } from "../../../util/quick.js"
import { ALL_CHARS, type CharSet, charsOf } from "../../charset.js"
import { textOf } from "../../domain/concat.js"
import { ALWAYS, type Constraints, isFinite, NOTHING } from "../../domain/constraints.js"
import { repeated, segment } from "../../domain/items.js"
import { type FlatPart, textShapes } from "../../domain/shapes.js"
import { spend } from "../../domain/steps.js"
import { taintsInText } from "../../domain/text-taints.js"
import { type Item, type Segment, sizeOf, SOME_STRING, stringOf, type Taint, type Value } from "../../domain/values.js"
import { WIDENS_AT } from "../../limits.js"
import type { Machine } from "../../machine.js"
import { runnable } from "../patterns/run.js"
import { patternOf } from "../patterns/syntax.js"
import { certainWords } from "../patterns/words.js"
import { deriveText } from "./parts.js"

/** The single characters at which a separator is sure to split. */
function separatingChars(separator: Value): CharSet {
  const pattern = separator.kind === "regex" ? patternOf(separator) : undefined
  const words = pattern ? certainWords(pattern.root, pattern.flags) : [stringOf(separator) ?? ""]
  return charsOf(words.filter((word) => word.length === 1).join(""))
}

/** Stands for all the pieces at once, so what holds of it says something of the whole. */
function everyPiece(taint: Taint, separator: Value): Taint {
  const chars = separatingChars(separator)
  const name = separator.kind === "regex" ? separator.pattern : stringOf(separator)
  const isPathSeparator = (chars & charsOf("/")) !== 0n
  const down = ({ alphabet = ALL_CHARS, noParentSegment, contained, safeFor }: Constraints): Constraints => ({
    alphabet: alphabet & ~chars,
    noParentSegment: noParentSegment ?? (taint.origin.derivation?.normalized ? contained : undefined),
    safeFor,
  })
  const up = (piece: Constraints): Constraints => {
    if (name === undefined) return NOTHING
    if (isFinite(piece)) return { chosen: true }
    const cannotBeParent = piece.noParentSegment ?? piece.noLeadingParent ?? piece.isNot?.includes("..")
    return {
      alphabet: piece.alphabet && piece.alphabet | chars | (separator.kind === "regex" ? 0n : charsOf(name)),
      first: piece.first && piece.first | chars,
      ...(isPathSeparator && cannotBeParent && { noParentSegment: true }),
    }
  }
  return deriveText(taint, { key: `split ${name ?? "(unknown)"}`, on: "part", many: true, down, up })
}

/** A normalized path has `..` first or not at all. */
export function firstPiece(pieces: Taint): Taint {
  const isOfPath = pieces.parent?.origin.derivation?.normalized && pieces.origin.derivation?.key === "split /"
  const up = ({ isNot, oneOf }: Constraints): Constraints =>
    isOfPath && (isNot?.includes("..") === true || oneOf?.includes("..") === false)
      ? { noParentSegment: true }
      : NOTHING
  return deriveText(pieces, {
    key: "first",
    on: "first-word",
    down: (known) => amended(known, { checks: undefined }),
    up,
  })
}

export function isOneCharacter(value: Value | undefined): boolean {
  const key = value?.kind === "taint" ? value.origin.derivation?.key : undefined
  const isOneOfThem = key === "first" || key?.startsWith(".#")
  return isOneOfThem && value?.kind === "taint" ? isOneCharacter(value.parent) : key === "split "
}

/** At least one `element`. */
export const several = (element: Value): Segment => ({
  kind: "segment",
  options: [{ value: [element], condition: ALWAYS }],
  size: 2,
})

function splitShape(machine: Machine, shape: readonly FlatPart[], separator: Value): Item[] {
  const items: Item[] = []
  let current: FlatPart[] = []
  let later: Item[] = []
  const endPiece = (): void => {
    items.push(textOf(current), ...later)
    current = []
    later = []
  }
  for (const part of shape) {
    if (typeof part !== "string") {
      const pieces = part.kind === "taint" ? everyPiece(part, separator) : SOME_STRING
      current.push(pieces.kind === "taint" ? firstPiece(pieces) : pieces)
      later.push(pieces.kind === "taint" ? several(pieces) : repeated(pieces))
      continue
    }
    const real = separator.kind === "regex" ? runnable(machine, separator, part) : stringOf(separator)
    const pieces = real === undefined ? [] : part.split(real, WIDENS_AT.pieces + 1)
    if (real === undefined || pieces.length > WIDENS_AT.pieces) later.push(repeated(SOME_STRING))
    if (real === undefined) current.push(SOME_STRING)
    spend(pieces.length)
    pieces.forEach((piece: string | undefined, index) => {
      if (index) endPiece()
      current.push(piece ?? "")
    })
  }
  endPiece()
  return items
}

/** What `text.split(separator)` holds. */
export function piecesOf(machine: Machine, text: Value, separator: Value): readonly Item[] {
  // A text with that many parts is a document, not a command line.
  if (sizeOf(text) > WIDENS_AT.splitSize)
    return [SOME_STRING, ...taintsInText(text).map((taint) => everyPiece(taint, separator))].map(repeated)
  const lists = textShapes(text).map((shape) => splitShape(machine, shape, separator))
  return lists.length === 1 && lists[0] ? lists[0] : [segment(lists.map((value) => ({ value, condition: ALWAYS })))]
}
