import { ts } from "ts-morph"
import type { Syntax } from "../syntax/tree.js"

// Python is lowered to a small part of JavaScript's syntax, which the evaluator already follows: variables, functions,
// branches, loops, `try` and `yield`. All else, from `+` to a method call, becomes a call of an operation that
// gives it Python's meaning. Each node keeps the place of the Python code that it was made from.

/** The operations, which runtime/operations.ts implements. */
export type Operation =
  | "let"
  | "named"
  | "truth"
  | "and"
  | "or"
  | "unary"
  | "binary"
  | "update"
  | "compare"
  | "format"
  | "tuple"
  | "set"
  | "dict"
  | "keywords"
  | "comprehend"
  | "iterate"
  | "unpack"
  | "attribute"
  | "setAttribute"
  | "item"
  | "slice"
  | "setItem"
  | "setSlice"
  | "deleteItem"
  | "call"
  | "callMethod"
  | "await"
  | "define"
  | "parameter"
  | "receiver"
  | "decorate"
  | "newClass"
  | "field"
  | "finishClass"
  | "super"
  | "raise"
  | "catches"
  | "enter"
  | "swallows"
  | "exit"
  | "import"
  | "importFrom"
  | "importAll"
  | "hasShape"

/** No Python name starts with `$`. */
export const variableOf = (operation: Operation): string => `$${operation}`

export function at<Node extends ts.Node>({ from, to }: Pick<Syntax, "from" | "to">, node: Node): Node {
  return Object.assign(node, { pos: from, end: to })
}

/** Gives each node that has no place of its own that of its parent. */
export function placed<Node extends ts.Node>(root: Node): Node {
  const pending: ts.Node[] = [root]
  for (let node = pending.pop(); node; node = pending.pop()) {
    const { pos, end } = node
    ts.forEachChild(node, (child) => void pending.push(child.pos < 0 ? at({ from: pos, to: end }, child) : child))
  }
  return root
}

export const name = (text: string): ts.Identifier => ts.factory.createIdentifier(text)

export const nothing = (): ts.Expression => ts.factory.createVoidZero()

export function constant(value: string | number | boolean | null): ts.Expression {
  const { factory } = ts
  if (typeof value === "string") return factory.createStringLiteral(value)
  if (typeof value === "number") return factory.createNumericLiteral(value)
  return value === null ? factory.createNull() : value ? factory.createTrue() : factory.createFalse()
}

/** A string among the operands stands for a constant. */
export function operate(operation: Operation, place: Syntax, ...operands: (ts.Expression | string)[]): ts.Expression {
  const values = operands.map((operand) => (typeof operand === "string" ? constant(operand) : operand))
  return at(place, ts.factory.createCallExpression(name(variableOf(operation)), undefined, values))
}

export const parameterNamed = (identifier: ts.Identifier): ts.ParameterDeclaration =>
  ts.factory.createParameterDeclaration(undefined, undefined, identifier)

/** Code that an operation evaluates when and as often as it needs to, in place and with no call. */
export function thunk(parameters: readonly string[], body: ts.Expression): ts.Expression {
  const declared = parameters.map((text) => parameterNamed(name(text)))
  return ts.factory.createArrowFunction(undefined, undefined, declared, undefined, undefined, body)
}

/** Evaluates `value` once, for a body that uses it several times. */
export function withValue(
  place: Syntax,
  value: ts.Expression,
  body: (value: () => ts.Expression) => ts.Expression,
): ts.Expression {
  const held = `$value${place.from}-${place.to}`
  return operate(
    "let",
    place,
    value,
    thunk(
      [held],
      body(() => name(held)),
    ),
  )
}

export const list = (items: readonly ts.Expression[]): ts.Expression => ts.factory.createArrayLiteralExpression(items)

/** Evaluates each in turn, and gives the last. */
export const inTurn = (steps: readonly ts.Expression[]): ts.Expression =>
  steps.length ? steps.reduce((before, step) => ts.factory.createComma(before, step)) : nothing()

export const every = (tests: readonly ts.Expression[]): ts.Expression =>
  tests.length ? tests.reduce((before, test) => ts.factory.createLogicalAnd(before, test)) : constant(true)

export const choice = (test: ts.Expression, passed: ts.Expression, failed: ts.Expression): ts.Expression =>
  ts.factory.createConditionalExpression(test, undefined, passed, undefined, failed)

export const statement = (expression: ts.Expression): ts.Statement => ts.factory.createExpressionStatement(expression)

export const block = (statements: readonly ts.Statement[]): ts.Block => ts.factory.createBlock(statements)

/** Declares variables in the block around it, which start as undefined. */
export function declared(names: Iterable<string>): ts.Statement {
  const { factory } = ts
  const declarations = Array.from(names, (text) => factory.createVariableDeclaration(text))
  return factory.createVariableStatement(
    undefined,
    factory.createVariableDeclarationList(declarations, ts.NodeFlags.Let),
  )
}

export const assigned = (variable: string, value: ts.Expression): ts.Expression =>
  ts.factory.createAssignment(name(variable), value)
