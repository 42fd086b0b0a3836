import type { ArgumentCondition } from "../../evaluate/replay/request.js"
import { textMatching } from "../../evaluate/replay/words.js"
import type { Schema } from "../../facts/schema.js"
import type { Json, JsonObject } from "../../facts/tool.js"
import { framed } from "./frames.js"

/** The text of an argument that is needed and plays no other part. */
export const FILLER = "example"

const ITEMS = "[]"
const FORMATS: Record<string, string | undefined> = {
  url: "https://example.com/",
  email: "someone@example.com",
  uuid: "00000000-0000-0000-0000-000000000000",
}

/** What is declared and what is known of one value inside the arguments. */
export interface Place {
  readonly schema?: Schema
  readonly condition?: ArgumentCondition
}

/** `config.files[]` is `config`, `files` and `[]`. */
export const stepsOf = (argument: string): string[] => argument.match(/\[\]|[^.[]+/g) ?? []

export const inside = ({ schema, condition }: Place, step: string): Place => ({
  schema: step === ITEMS ? schema?.members?.at(-1) : schema?.fields?.get(step),
  condition: (condition?.members.get("(json)") ?? condition)?.members.get(step),
})

const argumentOf = (schema: Schema | undefined, ...names: string[]): unknown =>
  schema?.checks.find(({ name }) => names.includes(name))?.argument

function textsFor({ schema, condition }: Place): string[] {
  const { pattern, flags } = (argumentOf(schema, "regex") ?? {}) as { pattern?: string; flags?: string }
  const declared = pattern
    ? textMatching(pattern, flags)
    : schema?.checks.map(({ name }) => FORMATS[name]).find(Boolean)
  const least = Math.min(Number(argumentOf(schema, "min", "length") ?? 0), 100)
  const checks = condition?.limits.checks ?? []
  const matching = checks.flatMap(({ kind, matched, operand = "" }) =>
    kind === "pattern" && matched ? (textMatching(operand) ?? []) : [],
  )
  const plain = framed(
    FILLER.padEnd(least, "x"),
    checks.filter(({ kind }) => kind !== "pattern"),
  )
  return [...(condition?.constants ?? []), ...(declared ? [declared] : []), ...matching, ...plain]
}

/** The values to try for an argument that carries no payload, the likeliest first. */
function valuesFor(place: Place, depth: number): Json[] {
  const { schema, condition } = place
  const { oneOf, type } = condition?.limits ?? {}
  if (oneOf?.length) return oneOf.slice(0, 1)
  if (schema?.values) return schema.values.filter((value) => !condition?.excluded.includes(String(value)))
  if (schema?.type === "union") return valuesFor({ condition, schema: schema.members?.[0] }, depth)
  switch (schema?.type ?? type) {
    case "boolean":
      return condition?.presence === "absent" ? [false] : [true, false]
    case "number": {
      const declared = [argumentOf(schema, "min", "gte"), argumentOf(schema, "max", "lte")]
      const [least, most] = declared.map((bound) => (typeof bound === "number" ? bound : undefined))
      return condition?.presence === "absent" ? [0] : [Math.max(least ?? 1, 1), 2, 10, most ?? 1000, 0]
    }
    case "array":
      return depth > DEEPEST ? [[]] : [valuesFor(inside(place, ITEMS), depth + 1).slice(0, 1), []]
    case "object":
    case "record":
      return [depth > DEEPEST ? {} : Object.fromEntries(neededIn(place, depth + 1))]
    default:
      return condition?.presence === "absent" ? [""] : [...textsFor(place), FORMATS.url ?? ""]
  }
}

const DEEPEST = 4

const namesIn = ({ schema, condition }: Place): string[] => [
  ...new Set(
    [...(schema?.fields?.keys() ?? []), ...(condition?.members.keys() ?? [])].filter((name) => /^[^[(#]/.test(name)),
  ),
]

/** Whether the schema requires a value, or the path does. */
function isNeeded({ schema, condition }: Place): boolean {
  if (schema && !schema.optional && !schema.hasDefault) return true
  const { presence, limits, constants = [] } = condition ?? {}
  return presence === "present" || (presence !== "absent" && (constants.length > 0 || limits?.chosen === true))
}

const neededIn = (holder: Place, depth: number): [string, Json][] =>
  namesIn(holder).flatMap((name): [string, Json][] => {
    const place = inside(holder, name)
    const [value] = isNeeded(place) ? valuesFor(place, depth) : []
    return value === undefined ? [] : [[name, value]]
  })

/** A value for `place` that has `sent` at the end of the steps, and all else that is needed. */
export function holding(place: Place, [step, ...rest]: readonly string[], sent: Json): Json {
  if (step === undefined) return sent
  const inner = holding(inside(place, step), rest, sent)
  const list = place.schema?.type === "record" ? { [FILLER]: inner } : [inner]
  const value = step === ITEMS ? list : { ...Object.fromEntries(neededIn(place, 0)), [step]: inner }
  return place.condition?.members.has("(json)") ? JSON.stringify(value) : value
}

/** Other values for one argument at a time, for where the path condition does not say enough, as with `count > 3`. */
export function alternativesIn(root: Place, except: string | undefined): JsonObject[] {
  const read = namesIn(root).filter((name) => name !== except && root.condition?.members.has(name))
  const lists = read.map((name): JsonObject[] => {
    const place = inside(root, name)
    const isSettled = place.condition?.presence === "absent"
    return (isSettled ? [] : valuesFor(place, 0)).slice(isNeeded(place) ? 1 : 0).map((value) => ({ [name]: value }))
  })
  const longest = Math.max(0, ...lists.map(({ length }) => length))
  return Array.from({ length: longest }, (_, index) => lists.flatMap((list) => list.slice(index, index + 1))).flat()
}
