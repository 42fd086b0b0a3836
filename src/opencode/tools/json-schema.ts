import type { View } from "../../evaluate/view.js"
import type { Schema, SchemaCheck, SchemaDescription } from "../../facts/schema.js"
import type { Span } from "../../facts/source.js"
import { has, isNothing, itemsOf, nodeAllowance, textOf, valueSpan } from "./values.js"

/** Deeper than any real schema, and an end to objects that contain themselves. */
const DEEPEST = 12

/** Keywords by the name of the zod check that does the same. OpenCode never checks `format`. */
const BOUNDS = {
  minLength: "min",
  maxLength: "max",
  minItems: "min",
  maxItems: "max",
  minimum: "min",
  maximum: "max",
  exclusiveMinimum: "gt",
  exclusiveMaximum: "lt",
}

const SCHEMA_MAPS = ["properties", "$defs", "definitions"]
const SCHEMA_LISTS = ["allOf", "anyOf", "oneOf", "prefixItems", "items"]
const SCHEMA_VALUES = ["items", "additionalProperties", "propertyNames"]

export function readJsonSchema(node: View, span: Span, root = node, depth = 0, hasRoom = nodeAllowance()): Schema {
  const base = { library: "json-schema", span, checks: [] } as const
  if (node.kind !== "object" || depth > DEEPEST || !hasRoom())
    return { ...base, type: "any", partial: node.kind !== "boolean" }
  const read = (child: View, at: Span): Schema => readJsonSchema(child, at, root, depth + 1, hasRoom)
  const description = descriptionOf(node, span)
  if (has(node, "$ref")) {
    const target = read(resolveReference(root, node.get("$ref")), span)
    return { ...target, description: description ?? target.description }
  }
  const common = { ...base, description, hasDefault: has(node, "default"), partial: node.isOpen() }
  if (has(node, "const")) return { ...common, type: "enum", values: constantsOf([node.get("const")]) }
  if (has(node, "enum")) return { ...common, type: "enum", values: constantsOf(itemsOf(node.get("enum"))) }

  const choices = ["anyOf", "oneOf"].flatMap((key) => itemsOf(node.get(key)).map((member) => read(member, span)))
  const typed = typesOf(node).map((type): Schema => ({ ...common, ...shapeOf(node, type, span, read) }))
  // A value must fit every keyword, so the narrowest one may stand for all.
  const [part] = itemsOf(node.get("allOf")).map((member) => read(member, span))
  if (part && (typed.length === 0 || part.type === "enum"))
    return { ...part, description: description ?? part.description }
  const areConstants = choices.length > 0 && choices.every(({ type }) => type === "enum")
  const members = typed.length === 0 || areConstants ? choices : typed
  if (members.length === 0) return { ...common, type: "any" }
  return members === typed && typed.length === 1 ? (typed[0] as Schema) : { ...common, type: "union", members }
}

function typesOf(node: View): string[] {
  const type = node.get("type")
  const names = (type.kind === "array" ? itemsOf(type) : [type]).flatMap((name) => textOf(name) ?? [])
  return names.length === 0 && has(node, "properties") ? ["object"] : names
}

type Read = (child: View, span: Span) => Schema

function shapeOf(node: View, type: string, span: Span, read: Read): Pick<Schema, "type"> & Partial<Schema> {
  const checks = checksOf(node, span)
  if (type === "integer") return { type: "number", checks: [{ name: "int", span }, ...checks] }
  if (type === "array" && has(node, "items"))
    return { type, checks, members: [read(node.get("items"), valueSpan(node, "items", span))] }
  if (type !== "object") return { type, checks }
  const properties = node.get("properties")
  const required = itemsOf(node.get("required")).map(textOf)
  const field = (name: string): [string, Schema] => [
    name,
    {
      ...read(properties.get(name), valueSpan(properties, name, span)),
      ...(required.includes(name) ? { hasDefault: false } : { optional: true }),
    },
  ]
  const partial = properties.kind === "object" ? properties.isOpen() : !isNothing(properties)
  const closed = node.get("additionalProperties").constant() === false
  return { type, fields: new Map(properties.keys().map(field)), partial, closed }
}

function checksOf(node: View, fallback: Span): SchemaCheck[] {
  const checks = Object.entries(BOUNDS).flatMap(([keyword, name]): SchemaCheck[] => {
    const argument = node.get(keyword).constant()
    return typeof argument === "number" ? [{ name, argument, span: valueSpan(node, keyword, fallback) }] : []
  })
  const pattern = textOf(node.get("pattern"))
  if (pattern === undefined) return checks
  return [...checks, { name: "regex", argument: { pattern, flags: "" }, span: valueSpan(node, "pattern", fallback) }]
}

export function descriptionOf(annotations: View, fallback: Span): SchemaDescription | undefined {
  if (!has(annotations, "description")) return undefined
  return { text: textOf(annotations.get("description")), span: valueSpan(annotations, "description", fallback) }
}

/** Absent when any of them is computed. */
export function constantsOf(views: readonly View[]): Schema["values"] {
  const values = views.map((view) => view.constant())
  return values.length > 0 && values.every((value) => value !== undefined) ? values : undefined
}

function resolveReference(root: View, reference: View): View {
  const [start, ...keys] = textOf(reference)?.split("/") ?? []
  return start === "#" && keys.length > 0 ? keys.reduce((node, key) => node.get(key), root) : reference
}

/** The schema in `z.toJSONSchema(schema)`. */
export function convertedZod(value: View): Schema | undefined {
  const api = value.api()
  return api?.name.endsWith(".toJSONSchema()") ? api.earlierArguments.at(-1)?.[0]?.schema() : undefined
}

/** A schema and those inside it. An argument that is merely named like a keyword is not mistaken for one. */
export function* subschemas(node: View, depth = 0, hasRoom = nodeAllowance()): Iterable<View> {
  if (node.kind !== "object" || depth > DEEPEST || !hasRoom()) return
  yield node
  const present = (keys: readonly string[]): View[] => keys.filter((key) => has(node, key)).map((key) => node.get(key))
  const children = [
    ...present(SCHEMA_MAPS).flatMap((map) => map.keys().map((name) => map.get(name))),
    ...present(SCHEMA_LISTS).flatMap(itemsOf),
    ...present(SCHEMA_VALUES),
  ]
  for (const child of children) yield* subschemas(child, depth + 1, hasRoom)
}

/** Whether a zod value stands where JSON Schema is expected. */
export function holdsZod(node: View, depth = 0, hasRoom = nodeAllowance()): boolean {
  if (node.kind === "schema") return true
  return (
    node.kind === "object" &&
    depth < 4 &&
    node.keys().some((key) => hasRoom() && holdsZod(node.get(key), depth + 1, hasRoom))
  )
}
