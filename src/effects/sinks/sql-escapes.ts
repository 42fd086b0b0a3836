import type { Check, ModelPart } from "../../evaluate/text.js"
import type { Span } from "../../facts/source.js"
import type { FailedGuard } from "../../facts/tool.js"

/** How a database quotes. MySQL and Snowflake let a backslash escape a quote; MySQL and SQLite put names in backticks. */
export type Dialect = "standard" | "sqlite" | "mysql" | "snowflake"

export const takesBackslashes = (dialect: Dialect | undefined): boolean =>
  dialect === "mysql" || dialect === "snowflake"

/** The ways in which libraries quote a value, and the dialects in which each holds. */
const ESCAPES = {
  "MySQL string": ["mysql", "snowflake"],
  "MySQL name": ["mysql", "sqlite"],
  "Postgres string": ["standard", "sqlite", "mysql", "snowflake"],
  "Postgres name": ["standard", "sqlite", "snowflake"],
} satisfies Record<string, Dialect[]>

export type Escape = keyof typeof ESCAPES

/** The record that an escape function leaves on the text, so that the sink can tell whether it fits. */
export const escapeCheck = (escape: Escape, span: Span): Check => ({
  kind: "replace",
  operand: escape,
  span,
  matched: true,
})

/** Why the library's quoting of this text does not hold where it stands, if it does not. */
export function unfitEscape(part: ModelPart, isQuoted: boolean, dialect: Dialect | undefined): FailedGuard | undefined {
  const check = part.limits.checks?.findLast(({ operand = "" }) => Object.hasOwn(ESCAPES, operand))
  if (!check) return undefined
  const { span, operand } = check
  const name = "The escape function"
  if (isQuoted)
    return { span, name, flaw: "adds quotes of its own, which end the quotes that the statement puts around it" }
  const fitting: readonly Dialect[] = ESCAPES[operand as Escape]
  return !dialect || fitting.includes(dialect)
    ? undefined
    : { span, name, flaw: `writes a ${operand}, which this database reads in another way` }
}
