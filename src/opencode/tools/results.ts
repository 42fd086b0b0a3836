import type { ToolRun } from "../../evaluate/evaluator.js"
import type { View, ViewKind } from "../../evaluate/view.js"
import type { Span } from "../../facts/source.js"
import type { Defect } from "../../facts/tool.js"
import { isNothing, mayBe, valueSpan } from "./values.js"

const KIND_NAMES: Partial<Record<ViewKind, string>> = {
  undefined: "nothing",
  null: "`null`",
  boolean: "a boolean",
  number: "a number",
  string: "a string",
  array: "an array",
  function: "a function",
}

/** Library results that are often returned in place of their text. */
const OBJECT_APIS: readonly (readonly [RegExp, string])[] = [
  [/^(?:bun|opencode:input)\.\$\(\)(?:\.(?:quiet|nothrow|cwd|env)\(\))*$/, "a shell result, not its text"],
  [/^fetch\(\)$/, "a `Response`, not its text"],
]

/** What is wrong with one value that `execute` returns, if anything. */
export type ResultJudge = (value: View) => Omit<Defect, "span"> | undefined

/** An argument that is returned as it came is taken to be what its schema says. */
export function kindOf(value: View): ViewKind {
  const part = value.kind === "model" ? value.texts()[0]?.[0] : undefined
  const type = part?.kind === "model" && !part.loose ? part.declared.type : undefined
  return type && type !== "object" ? type : value.kind
}

/** For messages: what a value is, when it is certainly not a plain object. */
export function nameOfKind(value: View): string | undefined {
  const api = value.api()?.name
  return api === undefined ? KIND_NAMES[kindOf(value)] : OBJECT_APIS.find(([pattern]) => pattern.test(api))?.[1]
}

export function rejectedResults({ returns }: ToolRun, judge: ResultJudge): Defect[] {
  return returns.flatMap(({ value, span }) => {
    // A value that only might be missing is nearly always a lookup that the code knows will succeed.
    const options = value.options().filter((option) => isNothing(value) || !isNothing(option))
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
