import { ts } from "ts-morph"
import type { Edit } from "../fix.js"
import type { InlineFunction, NamedFunction } from "./definition.js"
import { unusedName, type Script } from "./script.js"
import { constantValue, declarationOf } from "./syntax.js"

/** Writes one statement, without its semicolon, for a line at `indent`. */
export type Statement = (indent: string) => string

/** Without a semicolon, a statement that starts like this would continue the one before it. */
const CONTINUATION = /^[([`+\-/<]/

/** Makes `statement` the first thing that the function does, or the first after the statement `after`. */
export function prepend(script: Script, target: InlineFunction, statement: Statement, after?: ts.Statement): Edit[] {
  const { body } = target
  const outer = script.indentAt(target.getStart())
  if (!ts.isBlock(body)) return [toBlock(script, target as ts.ArrowFunction, statement)]

  const previous = after ?? directivesOf(body).at(-1)
  const anchor = previous?.end ?? body.getStart() + 1
  const next = body.statements.find((candidate) => candidate.pos >= anchor)
  const start = next?.getStart() ?? body.end - 1
  const indent = next && script.startsLine(start) ? script.indentAt(start) : outer + script.indentUnit
  const end = CONTINUATION.test(script.text.charAt(start)) ? ";" : script.semicolon
  const line = script.newline + indent + statement(indent) + end
  if (!script.onOneLine(anchor, start)) return [script.insert(script.pastComments(anchor), line)]

  const opening = script.replace(anchor, script.skipBlanks(anchor), line + script.newline + indent)
  const brace = body.end - 1
  if (!next || script.startsLine(brace)) return [opening]
  return [opening, script.replace(script.skipBlanksBack(brace), brace, script.newline + outer)]
}

/**
 * Turns `=> value` into a block that starts with `statement` and returns the value. Comments after the arrow stay above
 * the `return`. A value that is given in place of the old one is a definition, which a blank line sets apart.
 */
export function toBlock(script: Script, arrow: ts.ArrowFunction, statement: Statement, value?: Statement): Edit {
  const { body, equalsGreaterThanToken: token } = arrow
  const outer = script.indentAt(arrow.getStart())
  const indent = outer + script.indentUnit
  const comments = script.text.slice(token.end, body.getStart()).trim()
  const lines = [
    statement(indent) + script.semicolon + (value ? script.newline : ""),
    comments,
    `return ${value?.(indent) ?? script.moved(body, indent)}${script.semicolon}`,
  ]
  const block = lines.flatMap((line) => (line ? [script.newline + indent + line] : [])).join("")
  return script.replace(token.end, body.end, ` {${block}${script.newline}${outer}}`)
}

/**
 * Puts a function of its own in front of an `execute` that is given by name, since other code may call that one too.
 * `write` gets the names of the new function's parameters.
 */
export function wrap(
  script: Script,
  { member, reference }: NamedFunction,
  write: (args: string, context: string) => Statement,
): Edit {
  const args = unusedName(reference, ["args", "input"])
  const context = unusedName(reference, ["context", "ctx"])
  const outer = script.indentAt(member.getStart())
  const indent = outer + script.indentUnit
  const passed = [args, context].slice(0, parameterCount(reference)).join(", ")
  const lines = [write(args, context)(indent), `return ${reference.getText()}(${passed})`]
  const body = lines.map((line) => script.newline + indent + line + script.semicolon).join("")
  const parameters = body.includes(context) ? `${args}, ${context}` : args
  return script.replaceNode(member, `execute: async (${parameters}) => {${body}${script.newline}${outer}}`)
}

/** TypeScript refuses a call with more arguments than the function declares. Undefined where that is not known. */
function parameterCount(reference: ts.Expression): number | undefined {
  if (!ts.isIdentifier(reference)) return undefined
  const callee = constantValue(reference) ?? declarationOf(reference.text, reference)
  if (!callee || !ts.isFunctionLike(callee)) return undefined
  return callee.parameters.some((parameter) => parameter.dotDotDotToken) ? undefined : callee.parameters.length
}

export function directivesOf(body: ts.Block): ts.Statement[] {
  const count = body.statements.findIndex(
    (statement) => !ts.isExpressionStatement(statement) || !ts.isStringLiteral(statement.expression),
  )
  return body.statements.slice(0, count < 0 ? undefined : count)
}
