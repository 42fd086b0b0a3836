import { amended } from "../../../util/quick.js"
import { ALL_CHARS, charsOf, SPACES, withBothCases, WORD_CHARS } from "../../charset.js"
import { partsOf, textOf } from "../../domain/concat.js"
import { isFinite, type Constraints, NOTHING, oneOf } from "../../domain/constraints.js"
import { mapOptions } from "../../domain/union.js"
import {
  constantOf,
  type Derivation,
  literal,
  type Taint,
  SOME_STRING,
  stringOf,
  type Value,
} from "../../domain/values.js"
import { charLimits, deriveText, fromCopy, mapParts, somePart, structureLimits } from "./parts.js"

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

const TRIMMED: Derivation = {
  key: "trim",
  // A space can hide a dash from a test that comes before the trimming.
  down: (known) =>
    amended(structureLimits(known), {
      first: (known.first ?? ALL_CHARS) & (known.alphabet ?? ALL_CHARS) & SPACES ? undefined : known.first,
    }),
  up: fromCopy,
}

export function trimmed(text: Value, sides: "trim" | "trimStart" | "trimEnd"): Value {
  return mapOptions(text, (option) => {
    if (option.kind !== "text") return changed(option, (constant) => constant[sides](), TRIMMED)
    const parts = option.parts.map((part, index) => {
      if (typeof part !== "string") return part
      const start = index === 0 && sides !== "trimEnd" ? part.trimStart() : part
      return index === option.parts.length - 1 && sides !== "trimStart" ? start.trimEnd() : start
    })
    return textOf(parts)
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

export function sliced(text: Value, args: readonly Value[], how: "slice" | "substring", key: string): Value {
  const [start = 0, end] = args.map((bound) => (bound.kind === "literal" ? Number(bound.value ?? Infinity) : NaN))
  return mapOptions(text, (option) => {
    const constant = stringOf(option)
    if (constant !== undefined)
      return Number.isNaN(start) || Number.isNaN(end) ? SOME_STRING : literal(constant[how](start, end))
    if (start === 0) {
      const up = end === 1 ? fromStart : undefined
      return option.kind === "taint"
        ? deriveText(option, { key: `slice 0 ${end || key}`, on: "first-word", down: structureLimits, up })
        : option
    }
    const [lead, ...rest] = partsOf(option)
    if (typeof lead === "string" && start > 0 && start <= lead.length) return textOf([lead.slice(start), ...rest])
    return somePart(option, laterPart(`slice ${Number.isNaN(start + (end ?? 0)) ? key : `${start} ${end ?? ""}`}`))
  })
}

export function characterAt(text: Value, index: Value): Value {
  const at = constantOf(index)
  return typeof at === "number" && at >= 0
    ? sliced(text, [index, literal(at + 1)], "slice", "")
    : somePart(text, laterPart("character"))
}

const UNRESERVED = "-.!~*'()"

/** Percent-encoding that leaves letters, digits and `kept` as they are. */
export function encoded(text: Value, kept = UNRESERVED): Value {
  const plain = WORD_CHARS | charsOf(kept)
  const narrowed = (set = ALL_CHARS): bigint => (set & ~plain ? (set & plain) | charsOf("%") : set)
  const down = (known: Constraints): Constraints =>
    amended(structureLimits(known), {
      alphabet: narrowed(known.alphabet) | ((known.alphabet ?? ALL_CHARS) & ~plain ? charsOf("0123456789ABCDEF") : 0n),
      first: narrowed(known.first ?? known.alphabet),
    })
  const onConstant = (constant: string): string =>
    constant.replace(/\W/g, (char) => (kept.includes(char) ? char : "%20"))
  return mapParts(text, onConstant, (taint) => deriveText(taint, { key: `encode ${kept}`, down }))
}

/** Decoding brings back whatever an earlier test ruled out, unless the test ruled out the escapes too. */
export function decoded(text: Value, marker?: string): Value {
  const down = (known: Constraints): Constraints =>
    marker && !isFinite(known) && known.alphabet !== undefined && !(known.alphabet & charsOf(marker))
      ? structureLimits(known)
      : NOTHING
  return mapParts(
    text,
    (constant) => (marker ? constant : SOME_STRING),
    (taint) => deriveText(taint, { key: `decode ${marker ?? ""}`, down }),
  )
}

/** A change such as `padStart`, `repeat` or `normalize`, which brings in no character that matters. */
export const reshaped = (text: Value, key: string): Value =>
  mapParts(
    text,
    () => SOME_STRING,
    (taint) => deriveText(taint, { key, down: key === "repeat" ? charLimits : structureLimits, up: fromCopy }),
  )
