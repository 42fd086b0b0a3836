import { ts } from "ts-morph"
import { unwrap } from "../../evaluate/syntax.js"
import type { Tool } from "../../facts/tool.js"
import { remember } from "../../util/remember.js"
import type { Script } from "./script.js"
import { memberOf, valueOf } from "./syntax.js"

export type InlineFunction = (ts.MethodDeclaration | ts.FunctionExpression | ts.ArrowFunction) & {
  readonly body: ts.ConciseBody
}

/** `execute` given by name: `execute: run`, `execute: service.run`, or the shorthand. */
export interface NamedFunction {
  readonly member: ts.ObjectLiteralElementLike
  readonly reference: ts.Expression
}

/** The object literal that defines a tool. */
export interface Definition {
  readonly script: Script
  readonly object: ts.ObjectLiteralExpression
  readonly argsMember: ts.ObjectLiteralElementLike
  readonly args: ts.Expression
  readonly execute: InlineFunction | NamedFunction
}

/** Every object in the file that spells out both `args` and an `execute` that can be edited. */
export function definitionsIn(script: Script): Definition[] {
  return script.nodes.filter(ts.isObjectLiteralExpression).flatMap((object) => {
    const argsMember = memberOf(object, "args")
    const args = argsMember && valueOf(argsMember)
    const execute = executeOf(object)
    return argsMember && args && execute ? [{ script, object, argsMember, args, execute }] : []
  })
}

export function definitionOf(tool: Tool, script: Script): Definition | undefined {
  const { schemaSpan, executeSpan } = tool
  return definitionsIn(script).findLast(
    ({ argsMember, execute }) =>
      script.holds(argsMember, schemaSpan) && ("reference" in execute || script.holds(execute.parent, executeSpan)),
  )
}

const toolsByFile = new WeakMap<readonly Tool[], Map<string | undefined, Tool[]>>()

function byFile(tools: readonly Tool[]): Map<string | undefined, Tool[]> {
  const groups = new Map<string | undefined, Tool[]>()
  for (const tool of tools)
    for (const file of new Set([tool.schemaSpan?.file, tool.executeSpan?.file]))
      remember(groups, file, () => []).push(tool)
  return groups
}

/** The tools that an edit of this one's definition would change too, as when a factory makes several. */
export function toolsSharing(tool: Tool, definition: Definition, tools: readonly Tool[]): Tool[] {
  const { script, object } = definition
  return (remember(toolsByFile, tools, () => byFile(tools)).get(script.file) ?? []).filter(
    (other) => other !== tool && (script.holds(object, other.schemaSpan) || script.holds(object, other.executeSpan)),
  )
}

function executeOf(object: ts.ObjectLiteralExpression): Definition["execute"] | undefined {
  const member = memberOf(object, "execute")
  if (!member) return undefined
  const value = valueOf(member)
  const node = value ? unwrap(value) : member
  if (ts.isIdentifier(node) || ts.isPropertyAccessExpression(node)) return { member, reference: node }
  const isFunction = ts.isMethodDeclaration(node) || ts.isFunctionExpression(node) || ts.isArrowFunction(node)
  if (!isFunction || !node.body || node.asteriskToken) return undefined
  const hasPlainParameters = node.parameters.every(
    (parameter) => !parameter.dotDotDotToken && parameter.name.getText() !== "this",
  )
  return hasPlainParameters ? (node as InlineFunction) : undefined
}
