import { ts } from "ts-morph"
import type { InlineFunction } from "./definition.js"
import { exportedName } from "./imports.js"
import { directivesOf } from "./prologue.js"
import type { Script } from "./script.js"
import { methodOf } from "./syntax.js"

/** Where `execute` has its arguments: in its parameter, or in what a first statement parses from it. */
export interface ArgumentBinding {
  readonly name: ts.BindingName
  /** The statement that parses them. New code goes after it, to see the checked values. */
  readonly parse?: ts.Statement
}

export function argumentBinding({ parameters, body }: InlineFunction): ArgumentBinding | undefined {
  const name = parameters[0]?.name
  if (!name) return undefined
  const first = ts.isBlock(body) ? body.statements[directivesOf(body).length] : undefined
  if (first && ts.isExpressionStatement(first) && ts.isBinaryExpression(first.expression)) {
    const { left, right } = first.expression
    if (left.getText() === name.getText() && parses(right, name)) return { name, parse: first }
  }
  const variable = first && ts.isVariableStatement(first) ? first.declarationList.declarations[0] : undefined
  return variable?.initializer && parses(variable.initializer, name) ? { name: variable.name, parse: first } : { name }
}

function parses(expression: ts.Expression, name: ts.BindingName): boolean {
  const call = ts.isAwaitExpression(expression) ? expression.expression : expression
  const isParse = ts.isCallExpression(call) && ["parse", "parseAsync"].includes(methodOf(call) ?? "")
  return isParse && call.arguments[0]?.getText() === name.getText()
}

/** The expression that reads `key` of the object that is bound to `name`; undefined when a pattern leaves it out. */
export function readKey(script: Script, name: ts.BindingName | string, key: string): string | undefined {
  if (typeof name === "string") {
    return /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u.test(key) ? `${name}.${key}` : `${name}[${script.quote(key)}]`
  }
  if (ts.isIdentifier(name)) return readKey(script, name.text, key)
  if (!ts.isObjectBindingPattern(name)) return undefined
  const element = name.elements.find((each) => each.dotDotDotToken || exportedName(each) === key)
  if (!element || !ts.isIdentifier(element.name)) return undefined
  return element.dotDotDotToken ? readKey(script, element.name, key) : element.name.text
}

/** `config` for `config.memory`, and `files` for `files[]`. */
export function topLevelKey(argument: string): string {
  return argument.replace(/[.[].*/s, "")
}
