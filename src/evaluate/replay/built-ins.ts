import { posix } from "node:path"
import querystring from "node:querystring"
import { fileURLToPath, pathToFileURL } from "node:url"
import { ts } from "ts-morph"

// The built-ins that a replay computes for real. Each gets only plain data and vetted regexes, never the project's code,
// and touches nothing outside the process.

export type Pure = (...operands: never[]) => unknown

const membersOf = (prefix: string, holder: object, names: string): [string, Pure][] =>
  names.split(" ").map((name) => [prefix + name, (Reflect.get(holder, name) as Pure).bind(holder)])

const hrefOf = (address: string, base?: string): string => new URL(address, base).href

/** By the evaluator's name for the API. */
export const FUNCTIONS = new Map<string, Pure>([
  ...membersOf("path.", posix, "join normalize basename dirname extname parse isAbsolute"),
  ...membersOf("", globalThis, "encodeURIComponent encodeURI decodeURIComponent decodeURI escape unescape atob btoa"),
  ...membersOf("", globalThis, "Number parseInt parseFloat isNaN isFinite"),
  ...membersOf("Number.", Number, "parseInt parseFloat isNaN isFinite isInteger isSafeInteger"),
  ...membersOf("Math.", Math, "min max floor ceil round trunc abs"),
  ...membersOf("String.", String, "fromCharCode fromCodePoint"),
  ...membersOf("JSON.", JSON, "parse stringify"),
  ...membersOf("URL.", URL, "canParse"),
  ...membersOf("querystring.", querystring, "parse stringify"),
  ["URLSearchParams", (source?: string) => String(new URLSearchParams(source))],
  ["URL", hrefOf],
  ["url.URL", hrefOf],
  ["url.fileURLToPath", (href: string) => fileURLToPath(href, { windows: false })],
])

/** These give the text of the object that the real ones make. */
export const GIVES_OBJECT = new Map<string, "URL" | "URLSearchParams">([
  ["URL", "URL"],
  ["url.URL", "URL"],
  ["url.pathToFileURL", "URL"],
  ["URLSearchParams", "URLSearchParams"],
])

export const TAKES_DATA = new Set(["JSON.stringify", "querystring.stringify", "URLSearchParams"])

/** The text of search parameters is a query, or the whole URL that they belong to. A method that changes it gives the new one. */
export const PARAMETER_METHODS = new Map(
  (["get", "has", "set", "append"] as const).map((name): [string, Pure] => [
    name,
    (text: string, key: string, value: string) => {
      const url = /^\w+:\/\//.test(text) ? new URL(text) : undefined
      const parameters = url?.searchParams ?? new URLSearchParams(text)
      if (name === "get" || name === "has") return parameters[name](key)
      parameters[name](key, value)
      return String(url ?? parameters)
    },
  ]),
)

/** The functions that need a working folder. */
export function inFolder(name: string, folder: string): Pure | undefined {
  const resolve = (...paths: string[]): string => posix.resolve(folder, ...paths)
  if (name === "path.relative") return (from: string, to: string) => posix.relative(resolve(from), resolve(to))
  if (name === "url.pathToFileURL") return (path: string) => pathToFileURL(resolve(path), { windows: false }).href
  return name === "path.resolve" ? resolve : undefined
}

/** The methods of strings and regexes that code branches on. */
export const TESTS = new Set("startsWith endsWith includes indexOf lastIndexOf search match test exec".split(" "))

/** These can make a very long string from a short one. */
export const GROWS = new Set(["repeat", "padStart", "padEnd"])

const K = ts.SyntaxKind

export const OPERATORS: Partial<Record<ts.SyntaxKind, (a: number, b: number) => unknown>> = {
  [K.EqualsEqualsEqualsToken]: (a, b) => a === b,
  [K.ExclamationEqualsEqualsToken]: (a, b) => a !== b,
  /* eslint-disable eqeqeq -- These stand for the project's own loose comparisons. */
  [K.EqualsEqualsToken]: (a, b) => a == b,
  [K.ExclamationEqualsToken]: (a, b) => a != b,
  /* eslint-enable eqeqeq */
  [K.LessThanToken]: (a, b) => a < b,
  [K.LessThanEqualsToken]: (a, b) => a <= b,
  [K.GreaterThanToken]: (a, b) => a > b,
  [K.GreaterThanEqualsToken]: (a, b) => a >= b,
  [K.PercentToken]: (a, b) => a % b,
}
