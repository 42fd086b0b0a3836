import type { View } from "../../evaluate/view.js"
import type { Schema } from "../../facts/schema.js"
import type { Span } from "../../facts/source.js"
import { readJsonSchema } from "../tools/json-schema.js"
import { isNothing, optionsOfKind, valueSpan } from "../tools/values.js"

const objectOf = (span: Span, fields: Schema["fields"], partial: boolean): Schema => ({
  type: "object",
  library: "zod",
  span,
  checks: [],
  fields,
  partial,
  closed: true,
})

/** The schema that an SDK checks a call against: one of zod's, or a map of them. Undefined if it is not known. */
export function enforcedSchema(input: View | undefined, span: Span): Schema | undefined {
  if (!input || isNothing(input)) return objectOf(span, new Map(), false)
  if (input.kind !== "object") return input.schema()
  const field = (name: string): Schema =>
    input.get(name).schema() ?? {
      type: "any",
      library: "zod",
      span: valueSpan(input, name, span),
      checks: [],
      optional: true,
      partial: true,
    }
  return objectOf(span, new Map(input.keys().map((name) => [name, field(name)])), input.isOpen())
}

/** The schema that a low-level server lists: JSON Schema, or a zod schema that a library has converted to that. */
export function advertisedSchema(input: View | undefined, span: Span): Schema | undefined {
  if (!input) return undefined
  const converted = input.api()?.earlierArguments.at(-1)?.[0]?.schema() ?? input.schema()
  if (converted) return converted
  const [object] = optionsOfKind(input, "object")
  return object && readJsonSchema(object, span)
}
