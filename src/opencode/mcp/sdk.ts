import type { ApiCall, HostModel } from "../../evaluate/evaluator.js"
import type { View } from "../../evaluate/view.js"
import type { Span } from "../../facts/source.js"
import { isOpaque, itemsOf, mayBe, textOf, valueSpan } from "../tools/values.js"

/** What an SDK hands to a handler after the arguments: a signal, a logger, the session. */
const CONTEXT = "mcp:context"

/** What the evaluator has to know of a process that serves MCP. */
export const SERVER_HOST: HostModel = {
  entry: { method: "execute", context: CONTEXT },
  zodCopies: [],
  sdk: [],
  isWholeProgram: true,
  returnsArgument: () => false,
  typeOf: (name) => (name === CONTEXT ? "object" : undefined),
  isData: (name) => name.startsWith(CONTEXT),
  isIdle: () => false,
}

/** A tool as the server describes it to the model. */
export interface Declaration {
  readonly name: View
  readonly description?: View
  readonly input?: View
  /** The call that registers it, or its entry in the list of tools. */
  readonly span: Span
  readonly descriptionSpan: Span
  readonly inputSpan: Span
}

export type Registration = { readonly handler: View } & (
  | { readonly kind: "tool"; readonly declaration: Declaration }
  /** The two handlers of a low-level server: one lists all its tools, and the other takes every call. */
  | { readonly kind: "list" | "call" }
)

/** Reads `{ name, description, inputSchema }`, where the SDKs differ in the last key. */
export function declaredBy(object: View, fallback: Span, inputKey = "inputSchema"): Declaration {
  const span = object.span ?? fallback
  return {
    name: object.get("name"),
    description: object.get("description"),
    input: object.get(inputKey),
    span,
    descriptionSpan: valueSpan(object, "description", span),
    inputSpan: valueSpan(object, inputKey, span),
  }
}

const isAnnotations = (value: View): boolean =>
  value.kind === "object" &&
  value.keys().length > 0 &&
  value.keys().every((key) => ["string", "boolean"].includes(value.get(key).kind))

/** `tool(name, description?, shape?, annotations?, handler)` */
function readTool([name, ...rest]: readonly View[], span: Span): Registration[] {
  const handler = rest.pop()
  if (!name || !handler || !mayBe(name, "string")) return []
  const [first] = rest
  const isDescribed = first && (rest.length > 1 ? mayBe(first, "string") : first.texts().length > 0 && isText(first))
  const description = isDescribed ? rest.shift() : undefined
  const input = rest.find((value) => !isAnnotations(value))
  const declaration = { name, description, input, span, descriptionSpan: span, inputSpan: input?.span ?? span }
  return [{ kind: "tool", declaration, handler }]
}

const isText = (value: View): boolean => value.options().some(({ kind }) => kind === "string")

/** `registerTool(name, { description, inputSchema }, handler)` */
function readRegisterTool([name, config, handler]: readonly View[], span: Span): Registration[] {
  if (!name || !config || !handler) return []
  return [{ kind: "tool", declaration: { ...declaredBy(config, span), name }, handler }]
}

/** FastMCP's `addTool({ name, description, parameters, execute })` */
const readAddTool = (definition: View | undefined, span: Span): Registration[] =>
  (definition?.options() ?? []).map((option) => ({
    kind: "tool",
    declaration: declaredBy(option, span, "parameters"),
    handler: option.get("execute"),
  }))

/** The SDK names a request by its schema or, from version 2, by its method. Some servers write that schema out. */
function readRequestHandler(given: readonly View[]): Registration[] {
  const [request, handler] = [given[0], given.at(-1)]
  if (!request || !handler) return []
  const method = request.schema()?.fields?.get("method")?.values?.[0]
  const name = String(request.api()?.name ?? method ?? textOf(request))
  if (/CallToolRequestSchema$|^tools\/call$/.test(name)) return [{ kind: "call", handler }]
  return /ListToolsRequestSchema$|^tools\/list$/.test(name) ? [{ kind: "list", handler }] : []
}

/** The methods that give a server its tools. */
export const READERS = new Map<string, (given: readonly View[], span: Span) => Registration[]>([
  ["tool", readTool],
  ["registerTool", readRegisterTool],
  ["registerAppTool", (given, span) => readRegisterTool(given.slice(1), span)],
  ["addTool", ([definition], span) => readAddTool(definition, span)],
  [
    "addTools",
    ([list], span) =>
      (list ? [...itemsOf(list), ...list.options().filter(isOpaque)] : []).flatMap((item) => readAddTool(item, span)),
  ],
  ["setRequestHandler", readRequestHandler],
])

const SDK = /^@modelcontextprotocol\/|^(?:fastmcp|litemcp)\b/

export const isSdkCall = ({ module }: ApiCall): boolean => SDK.test(module)

/** `?` is a receiver that is not known, such as a parameter of a function whose caller was not found. */
const readerOf = ({ module, name }: ApiCall): ReturnType<typeof READERS.get> =>
  module === "?" || /mcp|modelcontextprotocol/i.test(module)
    ? READERS.get(name.slice(name.lastIndexOf(".") + 1))
    : undefined

/** Whether a call is one that gives a server tools, whether or not its arguments are understood. */
export const isRegistering = (call: ApiCall): boolean => readerOf(call) !== undefined

export const registrationsIn = (call: ApiCall): Registration[] => readerOf(call)?.(call.arguments, call.span) ?? []
