import type { View } from "../../../evaluate/view.js"
import type { Schema } from "../../../facts/schema.js"
import type { Span } from "../../../facts/source.js"
import type { Defect } from "../../../facts/tool.js"
import { isEffectSchema, readEffectSchema } from "../../tools/effect-schema.js"
import { convertedZod, holdsZod, readJsonSchema, subschemas } from "../../tools/json-schema.js"
import type { Definition } from "../../tools/loader.js"
import { argumentsKeyOf, has, isNothing, isOpaque, keySpan, textOf } from "../../tools/values.js"
import { hasOnlyBounds } from "../../tools/zod.js"

/** OpenCode cannot compile a JSON Schema that has one of these anywhere, and then checks nothing at all. */
const UNCOMPILED_KEYWORDS = [
  "pattern",
  "patternProperties",
  "not",
  "if",
  "contains",
  "dependentRequired",
  "dependentSchemas",
  "unevaluatedItems",
  "unevaluatedProperties",
  "$dynamicRef",
]

const OBJECT_KEYWORDS = ["type", "properties", "$ref", "anyOf", "oneOf", "allOf", "additionalProperties", "$schema"]

type Input = Pick<Definition, "schema" | "schemaEnforced" | "schemaSpan" | "schemaDefect">

export function readInput(definition: View, fallback: Span): Input {
  const input = definition.get("input")
  const schemaSpan = definition.placeOf("input")?.value
  const span = schemaSpan ?? fallback
  if (isNothing(input)) return withoutInput(definition, span)
  const schema = input.schema() ?? (isEffectSchema(input) ? readEffectSchema(input, span) : undefined)
  if (schema) return { schema, schemaSpan, schemaEnforced: true, schemaDefect: notAnObject(schema.type, span) }
  const converted = convertedZod(input)
  if (converted) return { schema: converted, schemaSpan, schemaEnforced: hasOnlyBounds(converted) }
  // A function is a schema too, as an Effect `Schema.Class` or in ArkType.
  if (isOpaque(input) || input.kind === "union" || input.kind === "function")
    return { schemaSpan, schemaEnforced: false }

  const schemaDefect = notJsonSchema(input, span)
  if (schemaDefect) return { schema: meantBy(input, span), schemaSpan, schemaEnforced: false, schemaDefect }
  const json = readJsonSchema(input, span)
  const schemaEnforced = ![...subschemas(input)].some((node) => UNCOMPILED_KEYWORDS.some((key) => has(node, key)))
  return { schema: json, schemaSpan, schemaEnforced, schemaDefect: notAnObject(json.type, span) }
}

/** The schema that a bare map of zod fields was meant to be. */
function meantBy(input: View, span: Span): Schema | undefined {
  const fields = new Map<string, Schema>()
  for (const key of input.keys()) {
    const field = input.get(key).schema()
    if (field) fields.set(key, field)
  }
  return fields.size > 0 ? { type: "object", library: "zod", span, checks: [], fields } : undefined
}

function withoutInput(definition: View, span: Span): Input {
  const key = argumentsKeyOf(definition)
  if (key === undefined || key === "input")
    return { schema: { type: "object", library: "json-schema", span, checks: [] }, schemaEnforced: false }
  const schemaDefect: Defect = {
    kind: "misnamed",
    span: keySpan(definition, key, span),
    message: `OpenCode 2 reads \`input\`, not \`${key}\`, so the model is told of no arguments and nothing checks them.`,
    advice: `Rename \`${key}\` to \`input\`, and make it one schema, as in \`z.object({ … })\`.`,
  }
  return { schemaEnforced: false, schemaDefect }
}

function notJsonSchema(input: View, span: Span): Defect | undefined {
  const isBareMap = input.keys().length > 0 && !input.isOpen() && !OBJECT_KEYWORDS.some((key) => isKeyword(input, key))
  if (input.kind === "object" && !isBareMap && !holdsZod(input)) return undefined
  return {
    kind: "not-a-schema",
    span,
    message: "`input` is not one schema, so the model is sent nonsense as the arguments and nothing checks them.",
    advice: "Wrap the fields in an object schema, such as `z.object({ … })`.",
  }
}

/** In a bare map, `type` can be the name of an argument. */
const isKeyword = (input: View, key: string): boolean =>
  key === "type" ? textOf(input.get(key)) !== undefined : has(input, key)

function notAnObject(type: string, span: Span): Defect | undefined {
  if (!["string", "number", "boolean", "enum", "array"].includes(type)) return undefined
  return {
    kind: "not-an-object",
    span,
    message: `\`input\` describes a value of type \`${type}\`, but a model always calls a tool with an object.`,
    advice: "Make it a field of an object schema.",
  }
}
