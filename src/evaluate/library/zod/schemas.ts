import { mayConvert, type Schema } from "../../../facts/schema.js"
import { flatMap } from "../../../util/quick.js"
import type { Site } from "../../domain/code.js"
import { optionsOf, UNDEFINED, type Value } from "../../domain/values.js"
import { WIDENS_AT } from "../../limits.js"
import type { Machine } from "../../machine.js"
import { entriesOf } from "../../runtime/iteration.js"
import { isOpen } from "../../runtime/properties.js"
import { converting } from "./conversions.js"

// Turns schemas into values and back.

export const schemaValue = (schema: Schema): Value => ({ kind: "schema", schema })

const sizes = new WeakMap<Schema, number>()

function sizeOf(schema: Schema): number {
  const { fields, members = [] } = schema
  const size =
    sizes.get(schema) ?? [...(fields?.values() ?? []), ...members].reduce((sum, part) => sum + sizeOf(part), 1)
  sizes.set(schema, size)
  return size
}

/** The schema that a value is. One that may be of several types, as in `known ? z.enum(names) : z.string()`, is their union. */
export function schemaIn(value: Value | undefined, like: Pick<Schema, "library" | "span">): Schema {
  const [found, ...others] = flatMap(optionsOf(value ?? UNDEFINED), (option) =>
    option.value.kind === "schema" ? option.value.schema : [],
  )
  if (found && others.some(({ type }) => type !== found.type) && others.length < WIDENS_AT.watchedAlternatives) {
    const { library, span, description, optional } = found
    const either = { type: "union", library, span, description, optional, checks: [], members: [found, ...others] }
    if (sizeOf(either) <= WIDENS_AT.schemaSize) return either
  }
  return found && sizeOf(found) <= WIDENS_AT.schemaSize
    ? converting(found, others.some(mayConvert))
    : { type: "any", library: like.library, span: like.span, checks: [], partial: true }
}

export function fieldsOf(machine: Machine, shape: Value, like: Schema, site: Site): Pick<Schema, "fields" | "partial"> {
  if (shape.kind === "schema") return { fields: shape.schema.fields, partial: shape.schema.partial }
  const entries = flatMap(entriesOf(machine, shape, site), ({ key, value }) =>
    key.kind === "literal" ? [[String(key.value), schemaIn(value, like)] as const] : [],
  )
  return { fields: new Map(entries), partial: shape.kind === "object" ? isOpen(shape) : shape !== UNDEFINED }
}
