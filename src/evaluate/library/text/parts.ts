import { concat, partsOf } from "../../domain/concat.js"
import { isFinite, type Knowledge } from "../../domain/knowledge.js"
import { derive, textDerivation } from "../../domain/model.js"
import { anyOf, mapOptions, modelsInText } from "../../domain/union.js"
import { type Derivation, literal, type Model, SOME_STRING, type Value } from "../../domain/values.js"

export const deriveText = (model: Model, derivation: Derivation): Model => derive(model, textDerivation(derivation))

/** The limits that survive any change which adds no character. */
export const charLimits = ({ alphabet, safeFor }: Knowledge): Knowledge => ({ alphabet, safeFor })

const ABOUT_THE_WHOLE = new Set(["type", "oneOf", "chosen", "checks", "absent", "truthy", "defined", "isNot"])

/** The limits that survive a change which leaves the text's start and its structure alone. */
export function structureLimits(known: Knowledge): Knowledge {
  const kept: Record<string, unknown> = {}
  for (const key in known) if (!ABOUT_THE_WHOLE.has(key)) kept[key] = known[key as keyof Knowledge]
  return kept
}

/** What a test of a trimmed or re-cased copy says of the original. */
export const fromCopy = (known: Knowledge): Knowledge => (isFinite(known) ? { chosen: true } : structureLimits(known))

/** Changes a string piece by piece. */
export function mapParts(
  text: Value,
  onConstant: (text: string) => Value | string,
  onModel: (model: Model) => Value,
): Value {
  return mapOptions(text, (option) => {
    const pieces = partsOf(option).map((part) => {
      if (typeof part === "string") return onConstant(part)
      if (part.kind === "union") return mapParts(part, onConstant, onModel)
      return part.kind === "model" ? onModel(part) : part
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
  const models = modelsInText(text).map((model) => deriveText(model, derivation))
  return models.length ? anyOf(models) : SOME_STRING
}
