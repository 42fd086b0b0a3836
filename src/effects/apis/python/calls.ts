import type { ApiCall } from "../../../evaluate/evaluator.js"
import type { View } from "../../../evaluate/view.js"
import { KEYWORDS_MARK, PYTHON } from "../../../scripts/python/api-names.js"
import type { Reader, Scan } from "../../scan.js"
import { type ApiRow, row } from "../row.js"

/** Turns the names of Python's modules into those that a table's row takes. */
export const inPython = (modules: string): string => modules.replace(/\S+/g, `${PYTHON}$&`)

export const pythonRow = (modules: string, members: string, read: Reader): ApiRow =>
  row(inPython(modules), members, read)

const isKeywords = (view: View): boolean => view.kind === "object" && view.get(KEYWORDS_MARK).constant() === true

export const keywordsIn = (values: readonly View[]): View[] => values.slice(-1).filter(isKeywords)

export const positionalIn = (values: readonly View[]): readonly View[] =>
  keywordsIn(values).length ? values.slice(0, -1) : values

/** An argument by its position, or by one of its names, which are written with spaces between them. */
export function argumentIn(values: readonly View[], index: number, names = ""): View | undefined {
  const byName = (keywords: View): View[] => names.split(" ").map((name) => keywords.get(name))
  return (
    positionalIn(values)[index] ??
    keywordsIn(values)
      .flatMap(byName)
      .find(({ kind }) => kind !== "undefined")
  )
}

/** Has a reader that was written for JavaScript see a call with other arguments. */
function readWith(scan: Scan, values: readonly View[], read: Reader): void {
  const call = Object.create(scan.call, { arguments: { value: values } }) as ApiCall
  read(Object.create(scan, { call: { value: call } }) as Scan)
}

/** Gives a reader one argument as its first, and the keywords as its options. */
export const onArgument =
  (index: number, names: string, read: Reader): Reader =>
  (scan) => {
    const values = scan.call.arguments
    const first = argumentIn(values, index, names)
    if (first) readWith(scan, [first, ...positionalIn(values).slice(index + 1), ...keywordsIn(values)], read)
  }

/** A stored row or a service's answer is not model text, whatever was asked for. */
export const PYTHON_SERVICES = inPython(
  `sqlite3 aiosqlite psycopg psycopg2 asyncpg pymysql mysql MySQLdb pyodbc duckdb sqlalchemy sqlmodel peewee pymongo
  redis chromadb qdrant_client lancedb elasticsearch openai anthropic ollama litellm boto3 github gitlab slack_sdk
  notion_client supabase tavily ccxt yfinance playwright selenium requests httpx aiohttp`,
)
