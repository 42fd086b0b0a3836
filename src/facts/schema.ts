import type { Span } from "./source.js"

/** One constraint or transformation, named as zod names it: `min`, `regex`, `startsWith`, `uuid`, `trim`, `refine`. */
export interface SchemaCheck {
  readonly name: string
  readonly span: Span
  readonly argument?: string | number | { readonly pattern: string; readonly flags: string }
}

/** An argument's declared shape, whether it was written in zod, JSON Schema or Effect Schema. */
export interface Schema {
  /** As zod names it: `string`, `number`, `boolean`, `enum`, `array`, `object`, `record`, `union`, `date`, `any`. */
  readonly type: string
  /** `tool.schema` is the zod that `@opencode-ai/plugin` pins; `zod` is the project's own. */
  readonly library: "tool.schema" | "zod" | "zod/v3" | "json-schema" | "effect"
  readonly span: Span
  readonly checks: readonly SchemaCheck[]
  /** The constants of an enum or a literal; absent when they are computed. */
  readonly values?: readonly (string | number | boolean | null)[]
  readonly fields?: ReadonlyMap<string, Schema>
  /** An object from which a check removes the keys that it does not name, or that it refuses for them. */
  readonly closed?: boolean
  /** Some fields, or a wrapper around this schema, could not be evaluated. */
  readonly partial?: boolean
  /** Parsing may give back another value than the valid one that was sent, as `trim` and `coerce` do. */
  readonly converts?: boolean
  /** The element of an array, the value of a record, the members of a union or a tuple. */
  readonly members?: readonly Schema[]
  readonly optional?: boolean
  readonly hasDefault?: boolean
  /** A test of the missing value comes out as a test of the default would. */
  readonly defaultIsFalsy?: boolean
  readonly description?: SchemaDescription
}

export interface SchemaDescription {
  /** Absent when it is computed. */
  readonly text?: string
  /** From the dot of `.describe(…)` to its closing parenthesis. */
  readonly span: Span
  /** The first check added after it, which makes zod 4.1 forget the description. */
  readonly followedBy?: SchemaCheck
}

/** Whether the schema or one inside it changes a valid value, or is not known well enough to rule that out. */
export function mayConvert({ converts, partial, fields, members = [] }: Schema): boolean {
  return Boolean(converts) || Boolean(partial) || [...(fields?.values() ?? []), ...members].some(mayConvert)
}
