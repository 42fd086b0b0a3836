import type { ToolRun } from "../../evaluate/evaluator.js"
import type { View, ViewKind } from "../../evaluate/view.js"
import type { Span } from "../../facts/source.js"
import type { Defect } from "../../facts/tool.js"
import { flatMap } from "../../util/quick.js"
import { has, isNothing, mayBe, valueSpan } from "./values.js"

export const A_STRING = "a string"

const KIND_NAMES: Partial<Record<ViewKind, string>> = {
  undefined: "nothing",
  null: "`null`",
  boolean: "a boolean",
  number: "a number",
  string: A_STRING,
  array: "an array",
  function: "a function",
}

const SHELL_RESULT = String.raw`^(?:bun|opencode:input)\.\$\(\)(?:\.(?:quiet|nothrow|cwd|env)\(\))*`
const BUFFER_OR_TEXT = /^(?:child_process\.exec(?:File)?Sync|fs(?:[./]promises)?\.readFile(?:Sync)?)\(\)$/

const hasEncoding = (options: View): boolean => options.kind === "string" || has(options, "encoding")

const hasNoEncoding = (options: View): boolean =>
  options.kind === "array" || (options.kind === "object" && !options.isOpen() && !hasEncoding(options))

/** What common library calls give. `given` tests the arguments after the first. */
const API_RESULTS: readonly { api: RegExp; is: string; given?: (options: readonly View[]) => boolean }[] = [
  { api: /\.(?:text|toString|toISOString|toLocale\w*String)\(\)$/, is: A_STRING },
  { api: BUFFER_OR_TEXT, is: A_STRING, given: (options) => options.some(hasEncoding) },
  { api: BUFFER_OR_TEXT, is: "a `Buffer`, not its text", given: (options) => options.every(hasNoEncoding) },
  { api: new RegExp(String.raw`${SHELL_RESULT}\.std(?:out|err)$|^Buffer\.\w+\(\)$`), is: "a `Buffer`, not its text" },
  { api: new RegExp(`${SHELL_RESULT}$`), is: "a shell result, not its text" },
  {
    api: /^(?:child_process\.(?:exec|execFile|spawn|spawnSync)|bun\.spawn(?:Sync)?)\(\)$/,
    is: "a process, not its output",
  },
  { api: /^fetch\(\)$/, is: "a `Response`, not its text" },
  { api: /^fs(?:[./]promises)?\.readdir(?:Sync)?\(\)$|sqlite.*\.(?:query|prepare)\(\)\.all\(\)$/, is: "an array" },
  { api: /\.(?:length|exitCode)$|^fetch\(\)\.status$|^(?:bun\.write|Date\(\)\.get\w+|Math\.\w+)\(\)$/, is: "a number" },
  { api: /^(?:fs\.existsSync|bun\.file\(\)\.exists)\(\)$|^fetch\(\)\.ok$/, is: "a boolean" },
  { api: /^(?:console\.\w+|fs(?:[./]promises)?\.(?:writeFile|appendFile|rm|unlink)(?:Sync)?)\(\)$/, is: "nothing" },
]

/** What is wrong with one value that `execute` returns, if anything. */
export type ResultJudge = (value: View) => Omit<Defect, "span"> | undefined

/** For messages: what a value is, when it is certainly not a plain object. */
export function nameOfKind(value: View): string | undefined {
  const api = value.api()
  if (!api) return KIND_NAMES[value.kind]
  const options = api.earlierArguments.at(-1)?.slice(1) ?? []
  return API_RESULTS.find((row) => row.api.test(api.name) && (row.given?.(options) ?? true))?.is
}

export function rejectedResults({ returns }: ToolRun, judge: ResultJudge): Defect[] {
  return flatMap(returns, ({ value, span }) => {
    // A value that only might be missing is nearly always a lookup that the code knows will succeed.
    const all = value.options()
    const options = all.every(isNothing) ? all : all.filter((option) => !isNothing(option))
    const defect = options.map(judge).find((found) => found !== undefined)
    return defect ? [{ ...defect, span }] : []
  })
}

export function missingPromise({ returns }: ToolRun): Defect[] {
  const direct = returns.find(({ promise }) => promise === "no")
  if (!direct) return []
  const message = "`execute` returns no promise here, so OpenCode fails the call after the tool has done its work."
  return [{ kind: "no-promise", span: direct.span, message, advice: "Declare `execute` as `async`." }]
}

export function notCallable(definition: View, fallback: Span): Defect[] {
  if (mayBe(definition.get("execute"), "function")) return []
  const message = "The tool has no `execute` function, so every call fails."
  const advice = "Put the tool's code in `async execute(args, context)`."
  return [{ kind: "no-function", span: valueSpan(definition, "execute", fallback), message, advice }]
}
