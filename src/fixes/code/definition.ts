import { ts } from "ts-morph"
import { unwrap } from "../../evaluate/syntax.js"
import type { Span } from "../../facts/source.js"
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
  return script.nodes.flatMap((node) => asDefinition(node, script) ?? [])
}

function asDefinition(object: ts.Node, script: Script): Definition | undefined {
  if (!ts.isObjectLiteralExpression(object)) return undefined
  const argsMember = memberOf(object, "args")
  const args = argsMember && valueOf(argsMember)
  const execute = args && executeOf(object)
  return argsMember && args && execute && { script, object, argsMember, args, execute }
}

export function definitionOf({ schemaSpan, executeSpan }: Tool, script: Script): Definition | undefined {
  return script
    .around(schemaSpan)
    .flatMap((node) => asDefinition(node, script) ?? [])
    .findLast(
      ({ argsMember, execute }) =>
        script.holds(argsMember, schemaSpan) && ("reference" in execute || script.holds(execute.parent, executeSpan)),
    )
}

export function definitionAround(node: ts.Node, script: Script): Definition | undefined {
  const object = ts.findAncestor(node, (each) => asDefinition(each, script) !== undefined)
  return object && asDefinition(object, script)
}

const toolsByFile = new WeakMap<readonly Tool[], Map<string | undefined, Tool[]>>()
const toolsByObject = new WeakMap<readonly Tool[], Map<ts.Node, Tool[]>>()

/** Files each tool under the keys of its schema and of its `execute`. */
function indexed<Key>(tools: readonly Tool[], keysAt: (span?: Span) => Key[]): Map<Key, Tool[]> {
  const groups = new Map<Key, Tool[]>()
  for (const tool of tools)
    for (const key of new Set([tool.schemaSpan, tool.executeSpan].flatMap(keysAt)))
      remember(groups, key, () => []).push(tool)
  return groups
}

/** The tools that an edit of this one's definition would change too, as when a factory makes several. */
export function toolsSharing(tool: Tool, { script, object }: Definition, tools: readonly Tool[]): Tool[] {
  const inFile = remember(toolsByFile, tools, () => indexed(tools, (span) => [span?.file])).get(script.file) ?? []
  const objectsAt = (span?: Span): ts.Node[] => script.around(span).filter(ts.isObjectLiteralExpression)
  const sharing = remember(toolsByObject, inFile, () => indexed(inFile, objectsAt)).get(object) ?? []
  return sharing.filter((other) => other !== tool)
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
