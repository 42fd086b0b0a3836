import { ts } from "ts-morph"
import type { AskIntent } from "../../facts/fix.js"
import type { Schema } from "../../facts/schema.js"
import type { Tool } from "../../facts/tool.js"
import type { Edit } from "../fix.js"
import { argumentBinding, readKey, topLevelKey } from "./arguments.js"
import { definitionOf, toolsSharing, type Definition, type InlineFunction } from "./definition.js"
import { prepend, wrap, type Statement } from "./prologue.js"
import { unusedName, type Script } from "./script.js"
import { isAsync, namesDeclaredBy, withWrappers } from "./syntax.js"
import { PLUGIN_PACKAGE } from "./zod.js"

const LINE_WIDTH = 120
const STRUCTURED = new Set(["object", "array", "record", "tuple"])

/** Awaits `context.ask` before `execute` does anything else with its arguments. */
export function addAsk(intent: AskIntent, script: Script, tools: readonly Tool[]): Edit[] | undefined {
  const { tool } = intent
  const definition = definitionOf(tool, script)
  // The key is written into the code, so it would be wrong for a second tool.
  if (!definition || toolsSharing(tool, definition, tools).length > 0 || tool.behaviour.asks.length > 0)
    return undefined
  const { execute } = definition
  if ("reference" in execute) {
    const write = (args: string, context: string): Statement =>
      askStatement(script, `${context}.ask`, intent.key, patternsFor(intent, script, args) ?? [])
    return [wrap(script, execute, write)]
  }

  const binding = argumentBinding(execute)
  const patterns = patternsFor(intent, script, binding?.name)
  const context = contextOf(definition, execute)
  if (!patterns || !context) return undefined
  return [
    ...(isAsync(execute) ? [] : [script.insert(execute.getStart(), "async ")]),
    ...context.edits,
    ...prepend(script, execute, askStatement(script, context.ask, intent.key, patterns), binding?.parse),
  ]
}

function patternsFor({ tool, shows }: AskIntent, script: Script, args?: ts.BindingName | string): string[] | undefined {
  const patterns = [...new Set(shows.map(topLevelKey))].map((key) => {
    const value = args && readKey(script, args, key)
    const isNested = shows.some((argument) => argument !== key && topLevelKey(argument) === key)
    return value && asPattern(script, value, tool.schema?.fields?.get(key), isNested)
  })
  if (!patterns.every((pattern) => pattern !== undefined)) return undefined
  return patterns.length > 0 ? patterns : [script.quote("*")]
}

/** OpenCode cannot show a pattern that is not a string. */
function asPattern(script: Script, value: string, schema: Schema | undefined, isNested: boolean): string {
  const isStructured = isNested || STRUCTURED.has(schema?.type ?? "")
  const present = schema?.optional && !schema.hasDefault ? `${value} ?? ${script.quote("")}` : value
  return isStructured ? `JSON.stringify(${present})` : `String(${present})`
}

function askStatement(script: Script, ask: string, key: string, patterns: readonly string[]): Statement {
  const fields = [
    `permission: ${script.quote(key)}`,
    `patterns: [${patterns.join(", ")}]`,
    "always: []",
    "metadata: {}",
  ]
  return (indent) => {
    const line = `await ${ask}({ ${fields.join(", ")} })`
    if (indent.length + line.length <= LINE_WIDTH) return line
    const lines = fields.map((field) => `${script.newline}${indent}${script.indentUnit}${field},`)
    return `await ${ask}({${lines.join("")}${script.newline}${indent}})`
  }
}

/** How to call `ask` in `execute`, and the edits to its parameters that this takes. */
function contextOf(definition: Definition, execute: InlineFunction): { ask: string; edits: Edit[] } | undefined {
  const { script } = definition
  const name = execute.parameters[1]?.name
  if (!name) {
    const context = unusedName(execute, ["context", "ctx", "toolContext"])
    return { ask: `${context}.ask`, edits: [addParameter(definition, execute, context)] }
  }
  if (ts.isIdentifier(name)) {
    const isRedeclared = namesDeclaredBy(execute.body).some((other) => other.text === name.text)
    return isRedeclared ? undefined : { ask: `${name.text}.ask`, edits: [] }
  }
  const bound = readKey(script, name, "ask")
  if (bound) return { ask: bound, edits: [] }
  const last = ts.isObjectBindingPattern(name) ? name.elements.at(-1) : undefined
  const ask = unusedName(execute, ["ask", "askUser"])
  return last && { ask, edits: [script.insert(last.end, ask === "ask" ? ", ask" : `, ask: ${ask}`)] }
}

export function addParameter({ script, object }: Definition, execute: InlineFunction, name: string): Edit {
  // Inside a call such as `tool(…)`, the parameter gets its type from the callee.
  const needsType = /\.[cm]?ts$/.test(script.file) && !ts.isCallExpression(withWrappers(object).parent)
  const parameter = needsType ? `${name}: import(${script.quote(PLUGIN_PACKAGE)}).ToolContext` : name
  const [first] = execute.parameters
  if (!first) return script.insert(execute.parameters.pos, `_args${needsType ? ": unknown" : ""}, ${parameter}`)
  const hasParentheses = script.text[execute.parameters.pos - 1] === "(" && execute.parameters.pos > execute.getStart()
  if (!hasParentheses) return script.replaceNode(first, `(${first.getText()}, ${parameter})`)
  return script.insert(first.end, `,${script.gapLike(first.getStart())}${parameter}`)
}
