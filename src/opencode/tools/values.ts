import { distance } from "fastest-levenshtein"
import type { View, ViewKind } from "../../evaluate/view.js"
import type { Span } from "../../facts/source.js"
import type { ToolDescription } from "../../facts/tool.js"
import { flat, flatMap } from "../../util/quick.js"

/** What other SDKs call the arguments and the function of a tool. */
const ARGUMENT_KEYS = ["args", "parameters", "params", "schema", "inputSchema", "input_schema", "input", "arguments"]
const FUNCTION_KEYS = ["execute", "run", "handler", "invoke", "call", "exec", "func", "fn"]

export const has = (object: View, key: string): boolean => object.keys().includes(key)

export const optionsOfKind = (value: View, kind: ViewKind): View[] =>
  value.options().filter((option) => option.kind === kind)

/** The analysis cannot tell what it is. */
export const isOpaque = (value: View): boolean =>
  value.options().some(({ kind }) => kind === "unknown" || kind === "api" || kind === "model")

export const mayBe = (value: View, kind: ViewKind): boolean => isOpaque(value) || optionsOfKind(value, kind).length > 0

export const isNothing = (value: View): boolean =>
  value.options().every(({ kind }) => kind === "undefined" || kind === "null")

export function textOf(value: View): string | undefined {
  const constant = value.constant()
  return typeof constant === "string" ? constant : undefined
}

export const keySpan = (object: View, key: string, fallback: Span): Span => object.placeOf(key)?.key ?? fallback

export const valueSpan = (object: View, key: string, fallback: Span): Span => object.placeOf(key)?.value ?? fallback

/** The items of every shape that an array can have. */
export const itemsOf = (value: View): View[] => flat(value.lists())

/** The properties of an object, or the items of an array, as `Object.entries` gives them. */
export const entriesOf = (value: View): [key: string, value: View][] =>
  value.kind === "array"
    ? itemsOf(value).map((item, index) => [String(index), item])
    : value.keys().map((key) => [key, value.get(key)])

/** A function, or the one that `Effect.fn` wraps. */
export function functionsOf(value: View): View[] {
  const api = value.api()
  const wrapped = api && /^effect[./]Effect\.fn/.test(api.name) ? flat(api.earlierArguments) : [value]
  return flatMap(wrapped, (view) => optionsOfKind(view, "function"))
}

export const argumentsKeyOf = (object: View): string | undefined => ARGUMENT_KEYS.find((key) => has(object, key))

export const functionKeyOf = (object: View): string | undefined =>
  [...FUNCTION_KEYS, ...object.keys().filter((key) => distance(key, "execute") <= 2)].find(
    (key) => optionsOfKind(object.get(key), "function").length > 0,
  )

/** Whether its author thought of it as a tool, whatever OpenCode makes of it. */
export function isMeantAsTool(value: View): boolean {
  if (value.kind !== "object") return false
  const signs = Number(has(value, "description")) + Number(argumentsKeyOf(value) !== undefined)
  return has(value, "execute") ? signs >= 1 : signs === 2 && (functionKeyOf(value) !== undefined || takesZod(value))
}

const takesZod = (object: View): boolean => entriesOf(object.get("args")).some(([, field]) => field.kind === "schema")

/** Whether two tool objects come from one place in the code, with one description. */
export function isMadeAlike(a: View, b: View): boolean {
  const signature = (tool: View): string => JSON.stringify([tool.span, textOf(tool.get("description"))])
  return signature(a) === signature(b)
}

export const describeTool = (definition: View, fallback: Span): ToolDescription =>
  describeText(definition.get("description"), valueSpan(definition, "description", fallback))

export function describeText(value: View, span: Span): ToolDescription {
  if (!mayBe(value, "string")) return { known: true, fragments: [], span }
  const text = textOf(value)
  const fragments = value
    .texts()
    .flatMap((parts) => flatMap(parts, (part) => (part.kind === "literal" ? part.text : [])))
  return { text, known: text !== undefined, fragments: [...new Set(fragments)], span }
}

const MOST_SCHEMA_NODES = 2000

/** Says yes once for each node of a schema that may still be read. Shared or recursive parts make a tree exponential. */
export function nodeAllowance(): () => boolean {
  let left = MOST_SCHEMA_NODES
  return () => left-- > 0
}
