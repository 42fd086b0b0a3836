import { ts } from "ts-morph"
import { keyOf, valueOf } from "../code/syntax.js"
import type { Fix } from "../fix.js"
import { quotedBy, spotsIn } from "../flow/command.js"
import { withoutEscapes } from "../flow/escapes.js"
import type { Patch } from "../flow/patch.js"
import { bindValues } from "./bind.js"
import { driverOf } from "./drivers.js"
import { holesIn, type Hole } from "./holes.js"

/** Where a backslash is an ordinary character, so that doubling each quote is enough. */
const DOUBLES_QUOTES = /sqlite|libsql|duckdb|lancedb|vectordb|postgres|psql|^pg\b|pglite|neondatabase|mssql/
/** A value with such a name is a piece of SQL on purpose, and more than a name. */
const CLAUSE = /(?:where|filter|clause|condition|columns|fields|expression|sql|query)s?$/i

/** Binds the model's values as parameters. A name cannot be bound and is tested; without a driver, a value is escaped. */
export function mendSql(sink: ts.CallLikeExpression, newPatch: () => Patch): Fix | undefined {
  const patch = newPatch()
  const { slice } = patch
  const { hazard, call, argument } = slice.flow
  const program = "program" in hazard ? hazard.program : undefined
  const holes = statementsGivenTo(sink, program, patch).flatMap((statement) => holesIn(statement, slice))
  const [names, values] = [holes.filter(({ role }) => role === "name"), holes.filter(({ role }) => role !== "name")]
  const isClause =
    CLAUSE.test(argument) ||
    /\b(?:ASC|DESC)\b.*\w (?:ASC|DESC)\b|\w (?:DESC|ASC)["'`]/.test(patch.schema?.description?.text ?? "")
  if (values.some(({ role }) => role === "unknown") || (names.length > 0 && isClause)) return undefined

  const driver = program || names.length > 0 ? undefined : driverOf(call.api)
  const claim = `statement at ${call.span.file}:${call.span.start}`
  const bound = driver && ts.isCallExpression(sink) && bindValues(sink, values, driver, patch)
  if (bound) return patch.finish("Bind the value as a parameter", claim)

  const second = newPatch()
  const canEscape = DOUBLES_QUOTES.test(program ?? call.api)
  if (!holes.every((hole) => sanitize(hole, canEscape, second))) return undefined
  return second.finish(values.length > 0 ? "Escape the value for SQL" : "Refuse a value that is more than a name")
}

function statementsGivenTo(
  sink: ts.CallLikeExpression,
  program: string | undefined,
  { slice }: Patch,
): ts.Expression[] {
  if (program) return (spotsIn(sink, slice) ?? []).map(({ value }) => quotedBy(value, slice) ?? value)
  const [first] = ts.isCallExpression(sink) ? sink.arguments : []
  if (!first || !ts.isObjectLiteralExpression(first)) return first ? [first] : []
  return first.properties.flatMap(
    (member) => (/^(?:sql|text|query)$/.test(keyOf(member) ?? "") && valueOf(member)) || [],
  )
}

function sanitize({ role, value }: Hole, canEscape: boolean, patch: Patch): boolean {
  if (role === "name") return patch.replace(value, `${patch.helper("sqlName", value)}(${value.getText()})`)
  const isNumber = role === "count" || (role === "value" && /^(?:number|int)/.test(patch.schema?.type ?? ""))
  if (isNumber) return patch.replace(value, `Number(${value.getText()})`)
  if (role === "value") return patch.replace(value, `${patch.helper("sqlName", value)}(${value.getText()})`)
  const code = role === "string" && canEscape ? withoutEscapes(value, patch) : undefined
  return code !== undefined && patch.replace(value, `${patch.helper("sqlEscape", value)}(${code})`)
}
