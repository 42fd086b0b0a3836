import { CODE_TOKENS, openQuote, SQL_TOKENS } from "../sinks/quotes.js"
import type { Arrival, Attack, Target } from "./attack.js"
import { framed } from "./frames.js"

const WRITE = "CREATE TABLE injected (x int)"

/** Most drivers refuse a second statement, or drop it. */
const RUNS_SEVERAL = /\.exec$|^pg\b.*\.query$/

const isOpenIn = (quote: string | undefined, before: string, tokens: RegExp): boolean =>
  openQuote(before, tokens) === quote && !before.endsWith("\\")

/** A condition that is always true would make a `DELETE` or an `UPDATE` hit every row, so those get an `AND`. */
function fragments({ effect }: Target): [lead: string, payload: string, fits: (before: string) => boolean][] {
  const operator = effect.capability === "sql-read" ? "OR" : "AND"
  const bare = (pattern: RegExp) => (before: string) => isOpenIn(undefined, before, SQL_TOKENS) && pattern.test(before)
  return [
    ["x", `' ${operator} 'a'='a`, (before) => isOpenIn("'", before, SQL_TOKENS) && !/(?<!x)'$/.test(before)],
    ["", `0 ${operator} 1=1`, bare(/(?:[=<>]|\b(?:where|and|or))\s*$/i)],
    ["", "(SELECT 1)", bare(/\b(?:select|by|limit|offset|in\s*\()\s*$/i)],
    ["", "(SELECT 1) AS injected", bare(/^\s*select\b.*\bfrom\s+$/is)],
  ]
}

export function sqlAttacks(target: Target): Attack[] {
  const { hazard, checks, api } = target
  if (hazard.kind === "sql-text") {
    const all = fragments(target)
    return (hazard.place === "string" ? all.slice(0, 1) : all.slice(1)).flatMap(([lead, payload, fits]) =>
      framed(lead + payload, checks).map((sent) => ({
        payload,
        sent,
        works: ({ hazard: { kind }, before }: Arrival) => kind === "sql-text" && fits(before),
      })),
    )
  }
  const runsSeveral = (hazard.kind === "statement" && hazard.program !== undefined) || RUNS_SEVERAL.test(api)
  const works = ({ hazard: { kind }, after }: Arrival): boolean => kind === "statement" && /^['"\s]*(?:;|$)/.test(after)
  return [WRITE, ...(runsSeveral ? [`SELECT 1; ${WRITE}`] : [])].map((sent) => ({ payload: WRITE, sent, works }))
}

const JAVASCRIPT = "console.log(6*7)"
const PYTHON = "print(6*7)"

/** An expression that prints a number, by itself or where it leaves a string. */
export function codeAttacks({ hazard, checks }: Target): Attack[] {
  if (hazard.kind !== "code") return []
  const isPython = hazard.program?.startsWith("python") === true
  if (hazard.program && !isPython && !/^(?:node|bun|deno)$/.test(hazard.program)) return []
  const [call, asText] = isPython ? [PYTHON, `str(${PYTHON})`] : [JAVASCRIPT, JAVASCRIPT]
  const ways: [quote: string | undefined, payload: string][] = [
    [undefined, call],
    ...["'", '"', '"""', "'''"].map((quote): [string, string] => [quote, `${quote}+${asText}+${quote}`]),
    ["`", `\${${call}}`],
  ]
  return ways.slice(0, hazard.whole ? 1 : undefined).flatMap(([quote, payload]) =>
    framed(payload, checks).map((sent) => ({
      payload,
      sent,
      works: ({ hazard: { kind }, before }: Arrival) =>
        kind === "code" &&
        isOpenIn(quote, before, CODE_TOKENS) &&
        (quote !== undefined || /(?:^|[(=;\n]|\breturn|-[ecp])\s*$/.test(before)),
    })),
  )
}
