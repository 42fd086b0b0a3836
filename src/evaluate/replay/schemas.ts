import type { Schema, SchemaCheck } from "../../facts/schema.js"
import type { Primitive } from "../view.js"

type Test = (value: string | number, argument: never) => boolean

const sizeOf = (value: string | number): number => (typeof value === "string" ? value.length : value)

const matching =
  (pattern: RegExp): Test =>
  (value) =>
    pattern.test(String(value))

const TESTS: Record<string, Test | undefined> = {
  min: (value, least: number) => sizeOf(value) >= least,
  gte: (value, least: number) => sizeOf(value) >= least,
  gt: (value, bound: number) => sizeOf(value) > bound,
  max: (value, most: number) => sizeOf(value) <= most,
  lte: (value, most: number) => sizeOf(value) <= most,
  lt: (value, bound: number) => sizeOf(value) < bound,
  length: (value, length: number) => sizeOf(value) === length,
  nonempty: (value) => value !== "",
  positive: (value) => sizeOf(value) > 0,
  nonnegative: (value) => sizeOf(value) >= 0,
  int: (value) => Number.isInteger(value),
  finite: (value) => Number.isFinite(value),
  startsWith: (value, text: string) => String(value).startsWith(text),
  endsWith: (value, text: string) => String(value).endsWith(text),
  includes: (value, text: string) => String(value).includes(text),
  url: (value) => URL.canParse(String(value)),
  email: matching(/^\w+@\w+\.[a-z]{2,}$/),
  uuid: matching(/^0{8}-0{4}-0{4}-0{4}-0{12}$/),
  // The evaluator does not apply these changes, so only a value that they leave alone is sure.
  trim: (value) => String(value).trim() === value,
  toLowerCase: (value) => String(value).toLowerCase() === value,
}

/** The evaluator follows the code of these itself. */
const FOLLOWED = new Set(["refine", "superRefine", "transform", "overwrite", "pipe", "coerce"])

const PRIMITIVES = new Set(["string", "number", "boolean"])

export type Matcher = (regex: Extract<SchemaCheck["argument"], object>, text: string) => boolean

/** Whether a primitive is sure to pass a schema's own type and checks. */
export function passes({ type, values, checks }: Schema, value: Primitive, matches: Matcher): boolean {
  if (type === "enum") return value !== undefined && values?.includes(value) === true
  if (type === "any" || type === "unknown" || type === "union") return true
  if (!PRIMITIVES.has(type) || typeof value !== type) return false
  return checks.every(({ name, argument }) => {
    if (FOLLOWED.has(name)) return true
    if (typeof argument === "object") return matches(argument, String(value))
    return TESTS[name]?.(value as string | number, argument as never) === true
  })
}

/** The same for a list of this length. Its items are checked one by one. */
export const passesAsList = ({ checks }: Schema, length: number): boolean =>
  checks.every(
    ({ name, argument }) => FOLLOWED.has(name) || TESTS[name]?.(".".repeat(length), argument as never) === true,
  )
