import { ts } from "ts-morph"
import { methodOf, usesOf } from "../code/syntax.js"
import { receiverOf } from "../flow/calls.js"
import type { Patch } from "../flow/patch.js"

/** How a driver takes the values of a statement. */
export interface Driver {
  /** `$1`, `$2` and so on, as opposed to `?`. */
  readonly numbered?: boolean
  /** The list of values that each run of the statement is given now. Undefined where that cannot be seen. */
  slotsOf(sink: ts.CallExpression, patch: Patch): Slot[] | undefined
}

/** The values that one call binds. */
export interface Slot {
  readonly present: readonly ts.Expression[]
  /** Gives the call these values in place of the present ones. */
  write(values: readonly string[]): void
}

const RUNS = /^(?:all|get|run|values|iterate|each)$/

const isNamed = (value: ts.Expression): boolean => ts.isObjectLiteralExpression(value)

/** As further arguments of a call, from `start` on and before any callback. */
function asArguments(call: ts.CallExpression, start: number, patch: Patch): Slot | undefined {
  const [first, second] = call.arguments.slice(start)
  if (first && !second && ts.isArrayLiteralExpression(first)) return asList(first, patch)
  const present = call.arguments.slice(start).filter((each) => !ts.isFunctionLike(each))
  const script = patch.slice.scriptOf(call)
  const previous = call.arguments[start - 1]
  const write = (values: readonly string[]): void => {
    const from = present[0]?.getStart() ?? (previous ? call.end - 1 : call.arguments.pos)
    if (present.length === 0 && previous) patch.add(script.insert(previous.end, `, ${values.join(", ")}`))
    else patch.add(script.replace(from, present.at(-1)?.end ?? from, values.join(", ")))
  }
  return present.some(isNamed) ? undefined : { present, write }
}

const asList = (list: ts.ArrayLiteralExpression, patch: Patch): Slot => ({
  present: list.elements,
  write: (values) => patch.replace(list, listOf(values)),
})

const listOf = (values: readonly string[]): string =>
  values.length === 1 && /^\.\.\.\w+$/.test(values.join()) ? values.join().slice(3) : `[${values.join(", ")}]`

/** `query(sql, [a, b])` */
function inArray(sink: ts.CallExpression, patch: Patch): Slot[] | undefined {
  const [statement, second] = sink.arguments
  if (second && ts.isArrayLiteralExpression(second)) return [asList(second, patch)]
  if (!statement || (second && !ts.isFunctionLike(second))) return undefined
  const script = patch.slice.scriptOf(sink)
  return [{ present: [], write: (values) => patch.add(script.insert(statement.end, `, ${listOf(values)}`)) }]
}

/** `all(sql, a, b)` */
function afterStatement(sink: ts.CallExpression, patch: Patch): Slot[] | undefined {
  const slot = asArguments(sink, 1, patch)
  return slot && [slot]
}

/** `prepare(sql).all(a, b)`, also where a variable holds the prepared statement. */
function whenRun(sink: ts.CallExpression, patch: Patch): Slot[] | undefined {
  const uses = ts.isVariableDeclaration(sink.parent) ? usesOf(sink.parent) : [sink]
  const slots = uses
    .filter((use) => methodOf(use.parent.parent) !== "finalize")
    .map((use) => {
      const call = use.parent.parent
      return receiverOf(call, RUNS) === use ? asArguments(call as ts.CallExpression, 0, patch) : undefined
    })
  return slots.length > 0 && slots.every((slot) => slot !== undefined) ? slots : undefined
}

/** `exec(sql)` takes no values, so it becomes `prepare(sql).run(a, b)`. */
function insteadOfExec(sink: ts.CallExpression, patch: Patch): Slot[] | undefined {
  const callee = sink.expression
  if (!ts.isPropertyAccessExpression(callee) || sink.arguments.length > 1) return undefined
  const write = (values: readonly string[]): void => {
    patch.replace(callee.name, "prepare")
    patch.add(patch.slice.scriptOf(sink).insert(sink.end, `.run(${values.join(", ")})`))
  }
  return [{ present: [], write }]
}

/** `execute({ sql, args: [a, b] })` */
function inObject({ arguments: [statement, more] }: ts.CallExpression, patch: Patch): Slot[] | undefined {
  if (!statement || more) return undefined
  const script = patch.slice.scriptOf(statement)
  const write = (values: readonly string[]): void =>
    void patch.add(
      script.insert(statement.getStart(), "{ sql: "),
      script.insert(statement.end, `, args: ${listOf(values)} }`),
    )
  return [{ present: [], write }]
}

/** By the analysis's name for the API. The first row that matches counts. */
const DRIVERS: readonly (readonly [api: RegExp, driver: Driver])[] = [
  [/^(?:bun:sqlite|better-sqlite3|libsql|sqlite\.DatabaseSync)\b.*\.(?:query|prepare)$/, { slotsOf: whenRun }],
  [/^bun:sqlite\b.*\.(?:run|exec)$/, { slotsOf: inArray }],
  [/^(?:better-sqlite3|libsql|sqlite\.DatabaseSync)\b.*\.exec$/, { slotsOf: insteadOfExec }],
  [/^sqlite3?\b.*\.(?:run|all|get|each)$/, { slotsOf: inArray }],
  [/^duckdb(?:-async)?\b.*\.(?:run|all|each)$/, { slotsOf: afterStatement }],
  [/^@libsql\/client\b.*\.execute$/, { slotsOf: inObject }],
  [/^(?:mysql2?|mariadb|@planetscale\/database)\b.*\.(?:query|execute)$/, { slotsOf: inArray }],
  [/^knex\b.*(?:\.raw|Raw)$/, { slotsOf: inArray }],
  [
    /^(?:pg|pg-pool|@neondatabase\/serverless|@vercel\/postgres|@electric-sql\/pglite)\b.*\.query$/,
    { numbered: true, slotsOf: inArray },
  ],
  [/^pg-promise\b/, { numbered: true, slotsOf: inArray }],
  [/^(?:postgres|bun)\b.*unsafe$/, { numbered: true, slotsOf: inArray }],
]

export const driverOf = (api: string): Driver | undefined => DRIVERS.find(([name]) => name.test(api))?.[1]
