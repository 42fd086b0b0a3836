import type { View } from "../../../evaluate/view.js"
import type { FixIntent } from "../../../facts/fix.js"
import { mayConvert, type Schema } from "../../../facts/schema.js"
import type { Span } from "../../../facts/source.js"
import type { Defect } from "../../../facts/tool.js"
import { convertedZod, holdsZod, readJsonSchema } from "../../tools/json-schema.js"
import { isNothing, isOpaque, optionsOfKind, textOf, valueSpan } from "../../tools/values.js"

const OTHER_SCHEMA_LIBRARIES = new Set(["valibot", "arktype", "yup", "joi", "superstruct", "effect"])
const UNCALLED_BUILDER =
  /^(?:String|Number|Boolean|Array|Object|(?:zod(?:\.z)?|@opencode-ai\/plugin\.tool\.schema)\.\w+)$/
const A_FIELD = '`name: tool.schema.string().describe("…")`'
const USE_TOOL_SCHEMA = `Build every argument with \`tool.schema\`, as in ${A_FIELD}.`

export interface Arguments {
  readonly schema?: Schema
  readonly defect?: Defect
}

/** One entry of `args`. OpenCode converts the map only if all are zod 4, and otherwise sends its objects as they are. */
interface Field {
  readonly name: string
  readonly span: Span
  readonly form: "zod" | "zod 3" | "fragment" | "foreign" | "no schema" | "unknown"
  readonly schema: Schema
}

export function readArguments(args: View, span: Span, isZod3: (schema: Schema) => boolean): Arguments {
  const defect = (kind: string, message: string, advice: string): Defect => ({ kind, span, message, advice })
  const objectOf = (fields: readonly Field[], partial: boolean): Schema => ({
    type: "object",
    library: fields[0]?.schema.library ?? "tool.schema",
    span,
    checks: [],
    fields: new Map(fields.map(({ name, schema }) => [name, schema])),
    partial,
  })
  if (isNothing(args)) return { schema: objectOf([], false) }

  const whole = args.schema()
  if (whole) {
    const message = "`args` is one schema, not a map of them, so the model is sent zod's internals as the arguments."
    const advice = "Give `args` the fields themselves: drop the `object(…)` around them."
    return { schema: whole.fields && whole, defect: defect("wrapped", message, advice) }
  }
  const [map] = optionsOfKind(args, "object")
  const json = map && isWholeJsonSchema(map) ? readJsonSchema(map, span) : convertedZod(args)
  if (json) {
    const message = "`args` is a whole JSON Schema, so the model is told that `properties` is the tool's argument."
    const advice = map ? "Give `args` the value of `properties` alone." : "Give `args` the zod schema's `.shape`."
    return {
      schema: json,
      defect: defect("whole-json-schema", message, advice),
    }
  }
  if (!map) {
    if (isOpaque(args)) return {}
    const message = "`args` is not a map from names to schemas, so the model is not told the tool's arguments."
    return { defect: defect("not-a-map", message, `Make \`args\` an object of fields such as ${A_FIELD}.`) }
  }
  const fields = map.keys().map((name) => readField(name, map.get(name), valueSpan(map, name, span), isZod3))
  const partial = map.isOpen() || fields.some(({ form }) => form === "unknown")
  return { schema: orConverting(objectOf(fields, partial), args), defect: fieldDefect(fields) }
}

const isWholeJsonSchema = (map: View): boolean =>
  textOf(map.get("type")) === "object" && map.get("properties").kind === "object"

function readField(name: string, value: View, span: Span, isZod3: (schema: Schema) => boolean): Field {
  const zod = value.schema() ?? optionsOfKind(value, "schema")[0]?.schema()
  if (zod) return { name, span, form: isZod3(zod) ? "zod 3" : "zod", schema: orConverting(zod, value) }
  return { name, span, form: formOf(value), schema: readJsonSchema(value, span) }
}

/** The first alternative of `a ? b : c` stands for them all, and must not hide that another changes values. */
function orConverting(first: Schema, value: View): Schema {
  const keepsValues = (option: View): boolean => {
    const schema = option.schema()
    return schema !== undefined && !mayConvert(schema)
  }
  return value.kind !== "union" || value.options().every(keepsValues) ? first : { ...first, converts: true }
}

function formOf(value: View): Field["form"] {
  const api = value.api()
  if (api && OTHER_SCHEMA_LIBRARIES.has(api.module)) return "foreign"
  if (api && UNCALLED_BUILDER.test(api.name)) return "no schema"
  if (isOpaque(value) || value.kind === "union") return "unknown"
  if (value.kind !== "object") return value.kind === "boolean" ? "fragment" : "no schema"
  // A bundle carries its own copy of zod, whose values are objects like any other.
  if (value.isOpen() || value.keys().includes("_zod")) return "unknown"
  return holdsZod(value) ? "foreign" : "fragment"
}

function fieldDefect(fields: readonly Field[]): Defect | undefined {
  const first = (form: Field["form"]): Field | undefined => fields.find((field) => field.form === form)
  const culprit = first("zod 3") ?? first("foreign") ?? first("no schema") ?? (first("zod") && first("fragment"))
  if (!culprit) return undefined
  const { name, form, span } = culprit
  const internals = "the model is sent the schemas' internals in place of the arguments' types"
  const problems: Partial<Record<Field["form"], string>> = {
    "zod 3": `comes from zod 3, which OpenCode cannot convert, so ${internals}`,
    foreign: `is neither zod 4 nor plain JSON Schema, so ${internals}`,
    fragment: `is JSON Schema while others are zod, so ${internals}`,
    "no schema": `is not a schema, so ${first("zod") ? internals : "OpenCode does not tell the model of it"}`,
  }
  return { kind: form, span, message: `The argument \`${name}\` ${problems[form]}.`, advice: USE_TOOL_SCHEMA }
}

/** What it takes to turn another key, such as `parameters`, into a working `args`. */
export function renameToArgs(definition: View, key: string): Pick<Defect, "advice" | "fix"> {
  const value = definition.get(key)
  const rename = `Rename \`${key}\` to \`args\``
  const place = definition.placeOf(key)
  const unwrap = (from: "zod" | "json-schema"): FixIntent | undefined =>
    place && { kind: "fields-to-args", key: place.key, from }
  if (value.kind === "schema") {
    const fix = value.schema()?.fields && value.schema()?.library !== "zod/v3" ? unwrap("zod") : undefined
    return { advice: `${rename}, and give it the schema's \`.shape\`.`, fix }
  }
  if (isWholeJsonSchema(value)) {
    return { advice: `${rename}, and give it the value of \`properties\` alone.`, fix: unwrap("json-schema") }
  }
  const isZodMap = value.kind === "object" && value.keys().every((name) => value.get(name).kind === "schema")
  if (!place || !isZodMap) return { advice: `${rename}, and give it fields such as ${A_FIELD}.` }
  const fix: FixIntent = { kind: "rename-key", key: place.key, to: "args" }
  return { advice: `${rename}.`, fix }
}
