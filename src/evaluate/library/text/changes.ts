import { amended } from "../../../util/quick.js"
import { ALL_CHARS, charsOf, OTHER_CHARS, SPACES, withBothCases } from "../../charset.js"
import { concat, partsOf, textOf } from "../../domain/concat.js"
import { type Constraints, NOTHING, oneOf } from "../../domain/constraints.js"
import type { Derivation } from "../../domain/derivation.js"
import { mapTaints } from "../../domain/refresh.js"
import { outlineOfShape, textShapes } from "../../domain/shapes.js"
import { anotherLike } from "../../domain/taint.js"
import { hasTaint } from "../../domain/text-taints.js"
import { anyOf, mapOptions } from "../../domain/union.js"
import {
  constantOf,
  identityOf,
  literal,
  SOME_NUMBER,
  SOME_STRING,
  stringOf,
  type Taint,
  taintValue,
  type TextValue,
  UNDEFINED,
  type Value,
} from "../../domain/values.js"
import { charLimits, deriveText, fromCopy, mapParts, somePart, structureLimits } from "./parts.js"
import { startsWith } from "./tests.js"

/** A change that keeps a normalized path normalized. */
function changed(text: Value, onConstant: (text: string) => string, derivation: Derivation): Value {
  const onTaint = (taint: Taint): Taint => {
    const down = (parent: Constraints): Constraints =>
      parent.oneOf ? oneOf(parent.oneOf.map(onConstant)) : derivation.down(parent)
    return deriveText(taint, amended(derivation, { down, normalized: taint.origin.derivation?.normalized }))
  }
  return mapOptions(text, (option) => {
    const result = mapParts(option, onConstant, onTaint)
    return result.kind === "text" && option.kind === "text"
      ? amended(result, { normalized: option.normalized })
      : result
  })
}

const LINE_BREAK = charsOf("\n")

const TRIMMED_END: Derivation = { key: "trimEnd", down: structureLimits, up: fromCopy }

const TRIMMED: Derivation = {
  key: "trim",
  down: (known) =>
    amended(structureLimits(known), {
      alphabet: known.breaksOnlyAtEdges ? (known.alphabet ?? ALL_CHARS) & ~LINE_BREAK : known.alphabet,
      // A space can hide a dash from a test that comes before the trimming.
      first: (known.first ?? ALL_CHARS) & (known.alphabet ?? ALL_CHARS) & SPACES ? undefined : known.first,
    }),
  // The text itself may still start with a line break, after which a shell takes the rest for a command.
  up: (known) => {
    const limits = fromCopy(known)
    const { alphabet = ALL_CHARS } = limits
    return alphabet & LINE_BREAK
      ? limits
      : amended(limits, { alphabet: alphabet | LINE_BREAK, breaksOnlyAtEdges: true })
  },
}

export function trimmed(text: Value, sides: "trim" | "trimStart" | "trimEnd"): Value {
  return mapOptions(text, (option) => {
    if (option.kind !== "text")
      return changed(option, (constant) => constant[sides](), sides === "trimEnd" ? TRIMMED_END : TRIMMED)
    const parts = option.parts.map((part, index) => {
      if (typeof part !== "string") return part
      const start = index === 0 && sides !== "trimEnd" ? part.trimStart() : part
      return index === option.parts.length - 1 && sides !== "trimStart" ? start.trimEnd() : start
    })
    const result = textOf(parts)
    const isBlank =
      result.kind === "text" &&
      result.parts.every((part) => (typeof part === "string" ? !part.trim() : !hasTaint(part)))
    return isBlank ? SOME_STRING : result
  })
}

function inBothCases(known: Constraints): Constraints {
  const { alphabet, first } = known
  return amended(known, { alphabet: alphabet && withBothCases(alphabet), first: first && withBothCases(first) })
}

export function recased(text: Value, how: "toLowerCase" | "toUpperCase"): Value {
  const derivation: Derivation = {
    key: how,
    down: (known) => inBothCases(structureLimits(known)),
    up: (known) => inBothCases(fromCopy(known)),
  }
  return changed(text, (constant) => constant[how](), derivation)
}

/** What a test of a text's first characters says of the text. */
function fromStart(known: Constraints): Constraints {
  const banned = known.isNot?.filter((text) => text.length === 1).join("")
  const first = known.first ?? known.alphabet ?? (banned ? ALL_CHARS & ~charsOf(banned) : undefined)
  return first === undefined ? NOTHING : { first }
}

const laterPart = (key: string): Derivation => ({
  key,
  on: "part",
  down: (known) => amended(structureLimits(known), { first: undefined, fixedHost: undefined, hosts: undefined }),
})

/** `path.slice(0, folder.length) === folder` contains the path as `startsWith` does, if the folder ends in a slash. */
function comparedAsPrefix(end: Value | undefined): Derivation["compare"] {
  const isAsLong = (other: Value): boolean =>
    end?.kind === "unknown"
      ? end.lengthOf !== undefined && isSameText(end.lengthOf, other)
      : stringOf(other)?.length === constantOf(end) && Number(constantOf(end)) > 1
  return (whole, other, site) =>
    isAsLong(other) && textShapes(other).every((shape) => outlineOfShape(shape).endsWith("/"))
      ? startsWith(whole, other, site)
      : undefined
}

const isSameText = (a: Value, b: Value): boolean =>
  identityOf(a) === identityOf(b) ||
  (a.kind === "text" &&
    b.kind === "text" &&
    a.parts.length === b.parts.length &&
    a.parts.every((part, index) => part === b.parts[index]))

/** The first characters of a string that has several parts. Its tainted parts may be cut short or left out. */
function startOfText(text: TextValue, end: number, derivation: Derivation): Value {
  const [lead] = text.parts
  if (typeof lead === "string" && end >= 0 && end <= lead.length) return literal(lead.slice(0, end))
  const last = text.parts.at(-1)
  if (typeof last === "string" && end < 0 && -end <= last.length)
    return textOf([...text.parts.slice(0, -1), last.slice(0, end)])
  // The constants after the first may be cut off too, so the whole is only one of the things that it can be.
  return anyOf([
    mapTaints(text, (taint) => deriveText(taint, amended(derivation, { up: undefined, compare: undefined }))),
    concat(typeof lead === "string" ? lead : "", SOME_STRING),
  ])
}

export function sliced(text: Value, args: readonly Value[], how: "slice" | "substring", key: string): Value {
  const [start = 0, end] = args.map((bound) => (bound.kind === "literal" ? Number(bound.value ?? Infinity) : NaN))
  return mapOptions(text, (option) => {
    const constant = stringOf(option)
    if (constant !== undefined)
      return Number.isNaN(start) || Number.isNaN(end) ? SOME_STRING : literal(constant[how](start, end))
    if (start === 0) {
      const up = end === 1 ? fromStart : undefined
      const derivation: Derivation = {
        key: `slice 0 ${end || key}`,
        on: "first-word",
        down: structureLimits,
        up,
        compare: comparedAsPrefix(args[1]),
      }
      if (option.kind === "taint") return deriveText(option, derivation)
      return option.kind === "text" && end !== undefined ? startOfText(option, end, derivation) : option
    }
    const [lead, ...rest] = partsOf(option)
    if (typeof lead === "string" && start > 0 && start <= lead.length) {
      const after = textOf([lead.slice(start), ...rest])
      return end === undefined
        ? after
        : sliced(
            after,
            [literal(0), end < 0 || Number.isNaN(end) ? SOME_NUMBER : literal(Math.max(end - start, 0))],
            "slice",
            key,
          )
    }
    return somePart(option, laterPart(`slice ${Number.isNaN(start + (end ?? 0)) ? key : `${start} ${end ?? ""}`}`))
  })
}

export function characterAt(text: Value, index: Value): Value {
  const at = constantOf(index)
  return typeof at === "number" && at >= 0
    ? sliced(text, [index, literal(at + 1)], "slice", "")
    : // A test of the character at one index that is not known says nothing of the one at another.
      mapTaints(somePart(text, laterPart("character")), (taint) =>
        index.kind === "unknown" && index.position ? taint : anotherLike(taint),
      )
}

/** A change such as `padStart` or `repeat`, which brings in no character that matters. */
export const reshaped = (text: Value, key: string): Value =>
  mapParts(
    text,
    () => SOME_STRING,
    (taint) => deriveText(taint, { key, down: key === "repeat" ? charLimits : structureLimits, up: fromCopy }),
  )

/** `normalize("NFKC")` turns a full-width `；` into `;`, so a check holds only if it admitted nothing but ASCII. */
export function compatibilityForm(text: Value): Value {
  const down = (known: Constraints): Constraints =>
    (known.alphabet ?? ALL_CHARS) & OTHER_CHARS ? NOTHING : structureLimits(known)
  return mapParts(
    text,
    (constant) => constant.normalize("NFKC"),
    (taint) => deriveText(taint, { key: "NFKC", down }),
  )
}

/** `text[index]` is undefined past the end. A tainted character stays one value, so that a test of it still counts. */
export const orPastTheEnd = (character: Value): Value =>
  mapOptions(character, (option) => {
    if (option.kind !== "taint") return stringOf(option) ? option : anyOf([option, UNDEFINED])
    return taintValue(
      option.origin,
      amended(option.known, { defined: undefined }),
      option.seen,
      option.parent,
      option.step,
    )
  })
