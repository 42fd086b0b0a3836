import type { View } from "../../evaluate/view.js"
import type { Schema, SchemaCheck } from "../../facts/schema.js"
import type { Span } from "../../facts/source.js"
import { constantsOf, descriptionOf } from "./json-schema.js"
import { itemsOf, nodeAllowance, valueSpan } from "./values.js"

const MODULE = /^effect(?:\.Schema|\/Schema(?:\.Schema)?)(?=\.)/

const PRIMITIVES = new Map([
  ["String", "string"],
  ["NonEmptyString", "string"],
  ["Trimmed", "string"],
  ["Trim", "string"],
  ["Number", "number"],
  ["Finite", "number"],
  ["Int", "number"],
  ["NumberFromString", "number"],
  ["FiniteFromString", "number"],
  ["Boolean", "boolean"],
  ["Null", "null"],
  ["Any", "any"],
  ["Unknown", "any"],
])

/** Filters by the name of the zod check that does the same. */
const FILTERS = new Map([
  ["isPattern", "regex"],
  ["isMinLength", "min"],
  ["isMaxLength", "max"],
  ["isGreaterThan", "gt"],
  ["isGreaterThanOrEqualTo", "min"],
  ["isLessThan", "lt"],
  ["isLessThanOrEqualTo", "max"],
  ["isInt", "int"],
  ["isUUID", "uuid"],
  ["isULID", "ulid"],
  ["isStartsWith", "startsWith"],
  ["isEndsWith", "endsWith"],
  ["isIncludes", "includes"],
])

const WRAPPERS = new Set(["optional", "optionalKey", "NullOr", "UndefinedOr", "NullishOr", "mutable"])

/** One link of a chain such as `Schema.String.check(…).annotate(…)`. */
interface Step {
  readonly name: string
  readonly args: readonly View[]
}

function stepsOf(value: View): Step[] {
  const api = value.api()
  if (!api || !MODULE.test(api.name)) return []
  let calls = 0
  return [...api.name.replace(MODULE, "").matchAll(/\.(\w+)((?:\(\))*)/g)].map(([, name = "", parentheses = ""]) => {
    calls += parentheses.length / 2
    return { name, args: parentheses ? (api.earlierArguments[calls - 1] ?? []) : [] }
  })
}

export const isEffectSchema = (value: View): boolean => stepsOf(value).length > 0

export function readEffectSchema(value: View, span: Span, hasRoom = nodeAllowance()): Schema {
  const [first, ...rest] = stepsOf(value)
  const base: Schema = { type: "any", library: "effect", span, checks: [] }
  return first && hasRoom() ? rest.reduce(refine, construct(base, first, hasRoom)) : { ...base, partial: true }
}

function construct(base: Schema, { name, args }: Step, hasRoom: () => boolean): Schema {
  const [argument] = args
  const read = (value: View): Schema => readEffectSchema(value, base.span, hasRoom)
  const type = PRIMITIVES.get(name)
  if (type) return { ...base, type }
  if (!argument) return { ...base, partial: true }
  if (WRAPPERS.has(name)) return { ...read(argument), optional: name !== "mutable" }
  switch (name) {
    case "Struct": {
      const field = (key: string): [string, Schema] => [
        key,
        readEffectSchema(argument.get(key), valueSpan(argument, key, base.span), hasRoom),
      ]
      const partial = argument.kind !== "object" || argument.isOpen()
      return { ...base, type: "object", fields: new Map(argument.keys().map(field)), partial, closed: true }
    }
    case "Literal":
      return { ...base, type: "enum", values: constantsOf(args) }
    case "Literals":
      return { ...base, type: "enum", values: constantsOf(itemsOf(argument)) }
    case "Enum":
      return { ...base, type: "enum", values: constantsOf(argument.keys().map((key) => argument.get(key))) }
    case "toStandardSchemaV1":
    case "toStandardJSONSchemaV1":
      return read(argument)
    case "Array":
    case "NonEmptyArray":
      return { ...base, type: "array", members: [read(argument)] }
    case "Record":
      return { ...base, type: "record", members: args.slice(1).map(read) }
    case "Union":
    case "Tuple":
      return { ...base, type: name.toLowerCase(), members: itemsOf(argument).map(read) }
    default:
      return { ...base, partial: true }
  }
}

function refine(schema: Schema, { name, args }: Step): Schema {
  if (name === "pipe") return args.reduce(pipeThrough, schema)
  if (name === "check") return args.reduce(addFilter, schema)
  if (name === "annotate" || name === "annotateKey") return annotate(schema, args[0])
  if (name.startsWith("withDecodingDefault")) return { ...schema, optional: true, hasDefault: true }
  return WRAPPERS.has(name) ? { ...schema, optional: name !== "mutable" } : { ...schema, partial: true }
}

function pipeThrough(schema: Schema, operator: View): Schema {
  const [step] = stepsOf(operator)
  return step ? refine(schema, step) : { ...schema, partial: true }
}

function annotate(schema: Schema, annotations: View | undefined): Schema {
  const description = annotations && descriptionOf(annotations, schema.span)
  return description ? { ...schema, description } : schema
}

function addFilter(schema: Schema, filter: View): Schema {
  const [step] = stepsOf(filter)
  const check: SchemaCheck = {
    name: FILTERS.get(step?.name ?? "") ?? "refine",
    span: schema.span,
    argument: step?.args[0] && filterArgument(step.name, step.args[0]),
  }
  return annotate({ ...schema, checks: [...schema.checks, check] }, step?.args.at(-1))
}

function filterArgument(filter: string, value: View): SchemaCheck["argument"] {
  if (filter !== "isPattern") {
    const constant = value.constant()
    return typeof constant === "string" || typeof constant === "number" ? constant : undefined
  }
  const [[part] = [], ...others] = value.texts()
  const literal = part?.kind === "literal" && others.length === 0 ? /^\/(.*)\/(\w*)$/s.exec(part.text) : null
  return literal ? { pattern: literal[1] ?? "", flags: literal[2] ?? "" } : undefined
}
