import type { Schema } from "../../facts/schema.js"
import type { Defect } from "../../facts/tool.js"
import type { ToolLoader } from "./loader.js"

/** Zod types that JSON Schema cannot express, and what to write in their place. */
const STAND_INS = new Map([
  ["date", "`iso.datetime()`, and make the `Date` in `execute`"],
  ["bigint", "`string()`, and make the `BigInt` in `execute`"],
  ["map", "`record(key, value)`"],
  ["set", "`array(item)`"],
  ["undefined", "`.optional()` on the other type"],
  ["void", "`.optional()` on the other type"],
  ["nan", "`number()`"],
  ["symbol", "`string()`"],
  ["function", "a type that JSON has"],
  ["custom", "a type that JSON has, with `.refine()`"],
  ["instanceof", "a type that JSON has, with `.refine()`"],
])

/** Whether a value comes from zod 3: by its import path, or by the range in a manifest up to a last folder. */
export function isZod3(
  loader: ToolLoader,
  { library, span }: Schema,
  lastFolderOf?: (file: string) => string | undefined,
): boolean {
  if (library !== "zod") return library === "zod/v3"
  const range = loader.manifests.rangeOf("zod", span.file, lastFolderOf?.(span.file))
  if (!/^[\s^~=v]*3(?:\.[^|]*)?$/.test(range ?? "")) return false
  return !loader.evaluator.load(span.file).imports.some(({ specifier }) => specifier.startsWith("zod/v4"))
}

function* within(schema: Schema, path: string): Iterable<[string, Schema]> {
  yield [path, schema]
  for (const [name, field] of schema.fields ?? []) yield* within(field, path ? `${path}.${name}` : name)
  for (const member of schema.members ?? []) yield* within(member, path)
}

/** The checks that `toJSONSchema` writes as plain bounds. The others become a `pattern`, or are lost. */
const BOUNDS = /^(?:min|max|length|nonempty|int|[gl]te?|(?:non)?(?:positive|negative))$/

export const hasOnlyBounds = (schema: Schema): boolean =>
  [...within(schema, "")].every(([, { checks }]) => checks.every(({ name }) => BOUNDS.test(name)))

/** The parts of a zod schema that make its conversion to JSON Schema throw. */
export function* inexpressibleParts(schema: Schema, consequence: string): Iterable<Defect> {
  for (const [path, { type, span, members, library }] of within(schema, "")) {
    // Later releases of zod accept `record` with one argument again.
    const lacksKey = type === "record" && members?.length === 1 && library === "tool.schema"
    const standIn = lacksKey ? "`record(key, value)`, with a schema for the keys too" : STAND_INS.get(type)
    if (standIn === undefined) continue
    const what = lacksKey ? "a `record` with one argument" : `the type \`${type}\``
    const message = `The argument \`${path}\` uses ${what}, which has no JSON Schema; ${consequence}.`
    yield { kind: `type ${path} ${type}`, span, message, advice: `Use ${standIn}.` }
  }
}
