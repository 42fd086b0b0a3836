import { concat, partsOf } from "../../domain/concat.js"
import { ABSENT, ALWAYS, type Constraints, isFinite } from "../../domain/constraints.js"
import type { Derivation } from "../../domain/derivation.js"
import { derive, textDerivation } from "../../domain/taint.js"
import { taintsInText } from "../../domain/text-taints.js"
import { anyOf, mapOptions, union } from "../../domain/union.js"
import { literal, SOME_STRING, type Taint, type Value } from "../../domain/values.js"

export const deriveText = (taint: Taint, derivation: Derivation): Taint => derive(taint, textDerivation(derivation))

/** The limits that survive any change which adds no character. */
export const charLimits = ({ alphabet, safeFor }: Constraints): Constraints => ({ alphabet, safeFor })

const ABOUT_THE_WHOLE = new Set([
  "type",
  "oneOf",
  "chosen",
  "checks",
  "absent",
  "truthy",
  "defined",
  "isNot",
  "unlessType",
  "sample",
])

/** The limits that survive a change which leaves the text's start and its structure alone. */
export function structureLimits(known: Constraints): Constraints {
  const kept: Record<string, unknown> = {}
  for (const key in known) if (!ABOUT_THE_WHOLE.has(key)) kept[key] = known[key as keyof Constraints]
  return kept
}

/** What a test of a trimmed or re-cased copy says of the original. */
export const fromCopy = (known: Constraints): Constraints =>
  isFinite(known) ? { chosen: true } : structureLimits(known)

/** Changes a string piece by piece. */
export function mapParts(
  text: Value,
  onConstant: (text: string) => Value | string,
  onTaint: (taint: Taint) => Value,
): Value {
  return mapOptions(text, (option) => {
    const pieces = partsOf(option).map((part) => {
      if (typeof part === "string") return onConstant(part)
      if (part.kind === "union") return mapParts(part, onConstant, onTaint)
      return part.kind === "taint" ? onTaint(part) : part
    })
    const [only] = pieces
    return pieces.length === 1 && only !== undefined
      ? typeof only === "string"
        ? literal(only)
        : only
      : concat(...pieces)
  })
}

/** Some stretch of a string: any of the model text in it, or else text that is not the model's. */
export function somePart(text: Value, derivation: Derivation): Value {
  const taints = taintsInText(text).map((taint) => deriveText(taint, derivation))
  return taints.length ? anyOf(taints) : SOME_STRING
}

/** A part that may not be there, such as an optional group. Where it is not, it has no text that a test could miss. */
export function orNothing(part: Value, nothing: Value): Value {
  const whenAbsent = taintsInText(part).map(({ origin }) => ({ fact: origin.fact, known: ABSENT }))
  if (!whenAbsent.length) return anyOf([part, nothing])
  return union([
    { value: part, condition: ALWAYS },
    { value: nothing, condition: whenAbsent },
  ])
}
