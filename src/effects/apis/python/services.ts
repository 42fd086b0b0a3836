import { literal, outline } from "../../parts.js"
import type { Reader } from "../../scan.js"
import { evaluate, importModule } from "../../sinks/code.js"
import type { Database } from "../../sinks/sql.js"
import { connect, request } from "../../sinks/url.js"
import { opensFile, statement } from "../databases.js"
import { client } from "../http-clients.js"
import { fetches } from "../network.js"
import { isPrivileged } from "../privilege.js"
import type { ApiRow } from "../row.js"
import { argumentIn, onArgument, pythonRow } from "./calls.js"

// Python's databases, HTTP clients, and ways to run code.

const runs = (driver: Database = {}): Reader =>
  onArgument(0, "sql query statement operation text sql_script", statement(driver))

const SQLITE: Database = { dialect: "sqlite", readOnlyOption: '"file:…?mode=ro", uri=True' }
const STATEMENTS = "*.execute *.executemany"

/** A password in the address is the code's own, so only a part that the model writes is of interest. */
const connects: Reader = (scan) => {
  for (const text of scan.texts(argumentIn(scan.call.arguments, 0, "dsn conninfo url"))) connect(scan, text, "database")
  for (const text of scan.texts(argumentIn(scan.call.arguments, Infinity, "host"))) connect(scan, text, "server")
}

export const databaseApis = (): ApiRow[] => [
  pythonRow("sqlite3 aiosqlite duckdb", "connect", onArgument(0, "database", opensFile)),
  pythonRow("sqlite3 aiosqlite", `${STATEMENTS} *.execute_fetchall`, runs({ ...SQLITE, singleStatement: true })),
  pythonRow("sqlite3 aiosqlite", "*.executescript", runs(SQLITE)),
  pythonRow("psycopg psycopg2 asyncpg pymysql mysql MySQLdb sqlalchemy", "connect *.connect create_engine", connects),
  pythonRow(
    "psycopg psycopg2 psycopg_pool pyodbc pymssql oracledb cx_Oracle trino",
    STATEMENTS,
    runs({ dialect: "standard" }),
  ),
  pythonRow("psycopg psycopg2", "sql.SQL", runs({ clause: true })),
  pythonRow("asyncpg", `${STATEMENTS} *.fetch *.fetchrow *.fetchval *.prepare`, runs({ dialect: "standard" })),
  pythonRow("pymysql mysql MySQLdb mariadb aiomysql", STATEMENTS, runs({ dialect: "mysql" })),
  pythonRow("duckdb", `${STATEMENTS} *.sql *.query`, runs({ dialect: "standard" })),
  pythonRow("snowflake", STATEMENTS, runs({ dialect: "snowflake" })),
  pythonRow("google clickhouse_connect", "cloud.bigquery.*.query *().query *().command", runs({ dialect: "mysql" })),
  pythonRow("sqlalchemy sqlmodel", "text sql.text *.exec_driver_sql", runs()),
  pythonRow("sqlalchemy sqlmodel", "literal_column", runs({ clause: true })),
  // Such a call takes a statement that is already built, in which the values are bound.
  pythonRow("sqlalchemy sqlmodel", "*.execute *.exec *.where *.having", () => undefined),
  pythonRow("django peewee", "*.raw *.execute *.execute_sql", runs()),
  pythonRow("pandas polars", "read_sql read_sql_query read_database", runs()),
  pythonRow("pyspark", "*.sql", runs()),
]

const VERBS = "get post put patch delete head options"

/** The verbs of a package, and of each of its clients. */
const verbsOf = (clients: string, verbs = VERBS): string =>
  ["", ...clients.split(" ").map((name) => `${name}().`)]
    .map((prefix) => verbs.replace(/\S+/g, `${prefix}$&`))
    .join(" ")

const withBase = client({ base_url: "yields" })

/** `request("POST", url)`. */
const withMethod: Reader = (scan) => {
  const methods = scan.texts(argumentIn(scan.call.arguments, 0, "method"))
  if (methods.every((text) => /^(?:get|head)$/i.test(outline(text)))) return onArgument(1, "url", withBase)(scan)
  if (scan.call.earlierArguments.flat().some((view) => view.keys().includes("base_url")))
    return onArgument(1, "url", withBase)(scan)
  for (const address of scan.texts(argumentIn(scan.call.arguments, 1, "url")))
    request(scan, address, { privileged: true })
}

/** A request of urllib that has a body changes data. */
const opensUrl: Reader = (scan) => {
  const values = scan.call.arguments
  const [address, body] = [argumentIn(values, 0, "url"), argumentIn(values, 1, "data")]
  if (address?.api()?.name.endsWith(".Request()")) return void scan.act("network", [])
  const privileged = (body !== undefined && body.kind !== "null") || isPrivileged(scan)
  for (const text of scan.texts(address)) request(scan, text, { privileged })
}

const connectsToHost: Reader = (scan) => {
  for (const option of argumentIn(scan.call.arguments, 0, "host address")?.options() ?? []) {
    const hosts = option.kind === "array" ? option.lists().flatMap((items) => items.slice(0, 1)) : [option]
    for (const host of hosts.flatMap((view) => scan.texts(view))) request(scan, [literal("tcp://"), ...host])
  }
}

const fetchesUrl = onArgument(0, "url", fetches)

export const networkApis = (): ApiRow[] => [
  pythonRow("requests niquests", verbsOf("Session session sessions.Session"), fetchesUrl),
  pythonRow("httpx aiohttp", verbsOf("Client AsyncClient ClientSession"), onArgument(0, "url", withBase)),
  pythonRow(
    "requests niquests httpx aiohttp urllib3",
    verbsOf("Session session Client AsyncClient ClientSession PoolManager", "request stream Request"),
    withMethod,
  ),
  pythonRow("urllib", "request.urlopen request.Request request.urlretrieve request.build_opener().open", opensUrl),
  pythonRow("http", "client.HTTPConnection client.HTTPSConnection", connectsToHost),
  pythonRow(
    "socket smtplib ftplib",
    "create_connection socket().connect socket().connect_ex SMTP SMTP_SSL FTP",
    connectsToHost,
  ),
  pythonRow("webbrowser", "open open_new open_new_tab", fetchesUrl),
  pythonRow("websockets websocket", "connect create_connection", fetchesUrl),
  pythonRow("feedparser trafilatura", "parse fetch_url", fetchesUrl),
  pythonRow("playwright", "*.goto", fetchesUrl),
  pythonRow("selenium", "webdriver.*().get", fetchesUrl),
  pythonRow("git", "Repo.clone_from", fetchesUrl),
]

const runsCode =
  (inBrowser?: boolean): Reader =>
  (scan) => {
    for (const text of scan.texts(argumentIn(scan.call.arguments, 0, "source expression script data")))
      evaluate(scan, text, undefined, inBrowser)
  }

const imports =
  (index: number): Reader =>
  (scan) => {
    for (const text of scan.texts(argumentIn(scan.call.arguments, index, "name location path_name")))
      importModule(scan, text)
  }

/** PyYAML builds any object unless it is given one of its safe loaders. */
const loadsYaml: Reader = (scan) => {
  const loader = argumentIn(scan.call.arguments, 1, "Loader")?.api()?.name ?? ""
  if (/\.C?(?:Unsafe)?Loader$/.test(loader)) runsCode()(scan)
}

export const codeApis = (): ApiRow[] => [
  pythonRow("builtins", "eval exec", runsCode()),
  pythonRow("pickle dill cloudpickle marshal jsonpickle", "loads decode", runsCode()),
  pythonRow("yaml", "unsafe_load", runsCode()),
  pythonRow("yaml", "load", loadsYaml),
  pythonRow("code timeit cProfile", "*.runsource *.runcode *.push timeit run", runsCode()),
  pythonRow("jinja2 mako", "Template template.Template Environment().from_string", runsCode()),
  pythonRow("sympy", "sympify parse_expr *.parse_expr", runsCode()),
  pythonRow("playwright selenium", "*.evaluate *.evaluate_handle *.wait_for_function *.execute_script", runsCode(true)),
  pythonRow("importlib builtins runpy", "import_module __import__ run_path run_module", imports(0)),
  pythonRow("importlib", "util.spec_from_file_location machinery.SourceFileLoader", imports(1)),
]
