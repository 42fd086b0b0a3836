import type { View } from "../../evaluate/view.js"
import type { FailedGuard, Flow } from "../../facts/tool.js"
import { isModel, literal, outline, sketch } from "../parts.js"
import type { Memory, Reader, Scan } from "../scan.js"
import { usePath } from "../sinks/path.js"
import { READ_ONLY_SETTING, runSql, type Database } from "../sinks/sql.js"
import type { Dialect } from "../sinks/sql-escapes.js"
import { isApi, objectsIn, row, valueOrProperties, type ApiRow } from "./row.js"

const STATEMENT =
  /^\s*(?:select\s[^]*\bfrom\b|insert\s+(?:or\s+\w+\s+)?into\s|update\s+\S+\s+set\s|delete\s+from\s|(?:create|drop|alter)\s+table\s)/i
const COMPARISON = /^[\s(]*[\w."`]+\s*(?:[=<>]|!=|\s(?:i?like|in)\s)/i
const READ_ONLY_MODE = /OPEN_READONLY\b|[?&]mode=ro\b|^READ_ONLY$/
const NO_EXTERNAL_ACCESS = /^\s*set\s+(?:global\s+)?enable_external_access\s*(?:=|to)\s*'?false\b/i
const DIALECTS: readonly (readonly [RegExp, Dialect])[] = [
  [/^(?:mysql2?|mariadb)(?::|$)/, "mysql"],
  [/^(?:(?:better-)?sqlite3?(?::|$)|file:|:memory:)/, "sqlite"],
  [/^(?:pg|postgres(?:ql)?|mssql)(?::|$)/, "standard"],
]
const NAMES_A_STATEMENT = /(?:^|[._])(?:sql|statement)/i

const statementsOf = (view: View | undefined): View[] =>
  (view?.options() ?? [])
    .flatMap((option) => (option.kind === "array" ? option.lists().flat() : [option]))
    .flatMap((item) => valueOrProperties(item, "sql", "text", "query", "sqlText", "QueryString", "Sql", "statement"))
    .filter(({ kind }) => kind === "string" || kind === "model" || kind === "unknown")

/** `option` is the driver's own spelling: node:sqlite ignores `readonly`, better-sqlite3 `readOnly`, and libsql both. */
function opensReadOnly(setting: View, option: string): boolean {
  if (setting.kind !== "object") return setting.texts().some((text) => READ_ONLY_MODE.test(sketch(text)))
  const flag = /^\{ (\w+): true/.exec(option)?.[1]
  const modes = ["mode", "access_mode"].map((key) => setting.get(key)).filter(({ kind }) => kind !== "object")
  return (
    (flag !== undefined && setting.get(flag).constant() === true) || modes.some((mode) => opensReadOnly(mode, option))
  )
}

/** A client for several databases names its own in an option or in the scheme of its address. */
function dialectIn(scan: Scan, settings: readonly View[]): Dialect | undefined {
  const names = settings
    .flatMap((setting) => valueOrProperties(setting, "client", "dialect", "adapter", "type", "url"))
    .filter(({ kind }) => kind === "string")
    .flatMap((view) => scan.texts(view))
  return DIALECTS.find(([pattern]) => names.some((name) => pattern.test(outline(name))))?.[1]
}

/** Postgres takes a default for its sessions in the connection's options. A statement can change it. */
function noteSessionDefault(scan: Scan, settings: readonly View[]): void {
  for (const setting of settings.flatMap(objectsIn)) {
    const asks = scan.texts(setting.get("options")).some((text) => READ_ONLY_SETTING.test(outline(text)))
    if (asks) scan.memory.readOnlyStatement = setting.span
  }
}

export const statement =
  (driver: Database = {}): Reader =>
  (scan) => {
    const { template, earlierArguments, arguments: values } = scan.call
    const settings = earlierArguments.flat()
    const option = driver.readOnlyOption
    const opensSo =
      option !== undefined && settings.some((setting) => setting.options().every((each) => opensReadOnly(each, option)))
    const reachesFiles = opensSo && driver === DUCKDB ? externalAccess(scan, settings) : undefined
    const database = { dialect: dialectIn(scan, settings), ...driver, readOnly: opensSo && !reachesFiles, reachesFiles }
    noteSessionDefault(scan, settings)
    // A tag binds the values that it is given.
    const texts = template
      ? [[literal(template.join("?"))]]
      : statementsOf(values[0]).flatMap((view) => scan.texts(view))
    for (const text of texts) runSql(scan, text, database)
    if (texts.some((text) => NO_EXTERNAL_ACCESS.test(outline(text)))) scan.memory.closedExternalAccess = true
  }

/** DuckDB's read-only mode covers the database alone. */
function externalAccess({ memory, call }: Scan, settings: readonly View[]): FailedGuard | undefined {
  const options = settings.flatMap(objectsIn)
  if (memory.closedExternalAccess) return undefined
  if (options.some((each) => String(each.get("enable_external_access").constant()) === "false")) return undefined
  const flaw = "covers the database alone, so `COPY … TO` still overwrites any file"
  return { span: options[0]?.span ?? call.span, name: "The read-only mode", flaw }
}

const notesPieces: Reader = ({ call, memory }) => {
  const raw = call.arguments.flatMap((view) => view.options()).filter((view) => isApi(view, /\.(?:raw|unsafe)\(\)$/))
  const parts = raw.flatMap((view) => view.api()?.earlierArguments.at(-1)?.[0]?.modelParts() ?? [])
  for (const { argument } of parts) memory.sqlPieces.add(argument)
}

/** `raw(text)` and `unsafe(text)` make a statement or a piece of one. Only what is done with the result tells which. */
export const asPieceIfUsedAsOne = (flow: Flow, { sqlPieces }: Memory): Flow =>
  flow.hazard.kind === "statement" && sqlPieces.has(flow.argument)
    ? { ...flow, hazard: { kind: "sql-text", place: "other" } }
    : flow

const tag: Reader = (scan) => {
  if (!scan.call.template) return
  notesPieces(scan)
  statement()(scan)
}

export const opensFile: Reader = (scan) => {
  for (const text of valueOrProperties(scan.call.arguments[0], "filename").flatMap((view) => scan.texts(view))) {
    if (text.some(isModel)) usePath(scan, text, { access: "read" })
  }
}

/** For receivers that are not in the table: the text itself has to show that it is SQL. */
const evidentSql =
  (shape: RegExp, database: Database = {}): Reader =>
  (scan) => {
    if (scan.call.template) return
    if (database.clause) notesPieces(scan)
    for (const text of statementsOf(scan.call.arguments[0]).flatMap((view) => scan.texts(view))) {
      const [first] = text
      const named = !database.clause && first && isModel(first) && NAMES_A_STATEMENT.test(first.argument)
      if (named || shape.test(outline(text))) runSql(scan, text, database)
    }
  }

const SQLITE: Database = { dialect: "sqlite", readOnlyOption: "{ readonly: true }" }
const NODE_SQLITE: Database = { dialect: "sqlite", readOnlyOption: "{ readOnly: true }" }
const SQLITE3: Database = { dialect: "sqlite", readOnlyOption: "sqlite3.OPEN_READONLY" }
const LIBSQL: Database = { dialect: "sqlite", readOnlyOption: '"file:…?mode=ro"' }
const DUCKDB: Database = {
  dialect: "standard",
  readOnlyOption: '{ access_mode: "READ_ONLY", enable_external_access: "false" }',
}

const speaking = (dialect: Dialect): Reader => statement({ dialect })

/** Bun's `SQL` also speaks to SQLite, where it can be read-only. */
const unsafe: Reader = (scan) =>
  statement(dialectIn(scan, scan.call.earlierArguments[0] ?? []) === "sqlite" ? SQLITE : {})(scan)

const CLAUSE = statement({ clause: true })

export const EMBEDDED_DRIVERS = "bun:sqlite better-sqlite3 sqlite sqlite3 libsql duckdb sql.js"
export const PREPARED_CALLS = "*.prepare().* *.query().*"

export const databaseApis = (): ApiRow[] => [
  row(
    "bun:sqlite better-sqlite3 sqlite sqlite3 libsql",
    ". Database Database.open DatabaseSync open *.Database",
    opensFile,
  ),
  // A prepared statement's own run, get and all take parameters.
  row(EMBEDDED_DRIVERS, PREPARED_CALLS, () => undefined),
  row("bun:sqlite better-sqlite3", "*.query *.prepare", statement({ ...SQLITE, singleStatement: true })),
  row("bun:sqlite better-sqlite3", "*.run *.exec", statement(SQLITE)),
  row("libsql", "*.prepare", statement({ ...LIBSQL, singleStatement: true })),
  row("libsql", "*.exec", statement(LIBSQL)),
  row("better-sqlite3 libsql", "*.pragma", CLAUSE),
  // The name of node:sqlite is that of the wrapper around sqlite3.
  row("sqlite", "DatabaseSync().prepare", statement({ ...NODE_SQLITE, singleStatement: true })),
  row("sqlite", "DatabaseSync().exec", statement(NODE_SQLITE)),
  row("sqlite sqlite3", "*.prepare *.run *.exec *.all *.get *.each", statement(SQLITE3)),
  row("sql.js", "*.prepare *.run *.exec *.each", speaking("sqlite")),
  row("duckdb duckdb-async", "*.prepare *.run *.exec *.all *.each *.stream", statement(DUCKDB)),
  row(
    "@duckdb/node-api",
    "*.run *.prepare *.runAndRead *.runAndReadAll *.runAndReadUntil *.stream *.streamAndRead *.streamAndReadAll *.start *.extractStatements",
    statement(DUCKDB),
  ),
  row("@libsql/client", "*.execute *.executeMultiple *.batch", speaking("sqlite")),
  row("postgres @neondatabase/serverless", "*unsafe", speaking("standard")),
  row("bun", "*unsafe", unsafe),
  row("bun", "sql sql.* SQL() SQL().* postgres", tag),
  row("postgres", "() ().* *(#0)", tag),
  row("@neondatabase/serverless", "neon()", speaking("standard")),
  row(
    "pg pg-pool @neondatabase/serverless @vercel/postgres @electric-sql/pglite mssql",
    "*.query *.exec *.batch",
    speaking("standard"),
  ),
  row("pg-promise", "*.query *.any *.one *.none *.many *.oneOrNone *.manyOrNone *.result", speaking("standard")),
  row("mysql mysql2 mariadb", "*.prepare().*", () => undefined),
  row("mysql mysql2 mariadb @planetscale/database", "*.query *.execute *.prepare", speaking("mysql")),
  row("@clickhouse/client", "*.query *.command *.exec", speaking("mysql")),
  row("oracledb", "*.execute", speaking("standard")),
  row("@aws-sdk/client-athena", "StartQueryExecutionCommand *.startQueryExecution", speaking("standard")),
  row(
    "@aws-sdk/client-rds-data",
    "ExecuteStatementCommand BatchExecuteStatementCommand *.executeStatement",
    statement(),
  ),
  row("@aws-sdk/client-redshift-data", "ExecuteStatementCommand *.executeStatement", speaking("snowflake")),
  row("@aws-sdk/client-timestream-query", "QueryCommand", speaking("standard")),
  row("aws-sdk", "*.startQueryExecution *.executeStatement", statement()),
  row("@google-cloud/bigquery", "*.query *.createQueryJob *.createQueryStream", speaking("mysql")),
  row("@google-cloud/spanner", "*.run *.runStream *.runUpdate", speaking("mysql")),
  row("@databricks/sql", "*.executeStatement", speaking("mysql")),
  row("snowflake-sdk", "*.execute", speaking("snowflake")),
  row("trino-client presto-client cassandra-driver", "*.query *.execute", speaking("standard")),
  row("tedious", "Request", speaking("standard")),
  row("sequelize typeorm", "*.query", statement()),
  row("sequelize", "literal *.literal", CLAUSE),
  row("drizzle-orm kysely knex", "*.raw", statement()),
  row("drizzle-orm kysely", "sql", notesPieces),
  row("drizzle-orm kysely knex", "*.select *.orderBy *.groupBy *.from", notesPieces),
  row("drizzle-orm", "*.execute drizzle().run drizzle().all drizzle().get", statement()),
  row("@prisma/client", "*.raw", CLAUSE),
  row("*", "*.$queryRawUnsafe *.$executeRawUnsafe", statement()),
  row("*", "*.$queryRaw *.$executeRaw", tag),
  row("*", "*.whereRaw *.orWhereRaw *.andWhereRaw *.havingRaw *.orderByRaw *.groupByRaw *.joinRaw *.fromRaw", CLAUSE),
  row("@lancedb/lancedb vectordb", "*.where *.filter *.delete", CLAUSE),
  row("*", "*.where *.andWhere *.orWhere *.having", evidentSql(COMPARISON, { clause: true })),
  row("?", "*.query *.execute *.exec *.prepare *.run *.all *.raw *.unsafe", evidentSql(STATEMENT)),
  row("*", "*.query *.execute *.prepare", evidentSql(STATEMENT)),
]
