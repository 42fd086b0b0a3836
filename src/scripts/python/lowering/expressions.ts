import { ts } from "ts-morph"
import { piecesOfString } from "../syntax/strings.js"
import { childAt, childOf, elementsOf, expressionIn, inside, itemsIn, splitAt, type Syntax } from "../syntax/tree.js"
import { call, spread } from "./calls.js"
import { comprehension } from "./comprehensions.js"
import { comparison, condition } from "./conditions.js"
import { functionValue } from "./definitions.js"
import type { Names } from "./names.js"
import { at, choice, constant, list, nothing, operate, statement, thunk, withValue } from "./nodes.js"
import { boundsIn, keyIn } from "./targets.js"

type Handler = (node: Syntax, names: Names) => ts.Expression

const items = (nodes: readonly Syntax[], names: Names): ts.Expression[] =>
  nodes.map((node) => (node.type === "Starred" ? spread(childAt(node, 1), names) : names.value(node)))

const tuple: Handler = (node, names) => operate("tuple", node, ...items(elementsOf(node) ?? [], names))

/** The operands of `format` are pairs of a value and the way to write it, such as `!r` or `:d`. */
const string: Handler = (node, names) => {
  const pieces = piecesOfString(node)
  if (pieces.every((piece) => typeof piece === "string")) return constant(pieces.join(""))
  const operands = pieces.flatMap((piece) => {
    if (typeof piece === "string") return piece ? [piece, ""] : []
    const tokens = inside(piece).filter(({ type }) => !/^Format(?:SelfDoc|Conversion|Spec)$/.test(type))
    const isSelfDocumenting = childOf(piece, "FormatSelfDoc") !== undefined
    const conversion = childOf(piece, "FormatConversion")?.text ?? (isSelfDocumenting ? "!r" : "")
    return [names.value(expressionIn(tokens)), conversion + (childOf(piece, "FormatSpec")?.text ?? "")]
  })
  return operate("format", node, ...operands)
}

const member: Handler = (node, names) => {
  const [holder, last] = [names.value(childAt(node, 0)), childAt(node, -1)]
  if (last.type !== "Subscript") return operate("attribute", node, holder, last.text)
  const bounds = boundsIn(last, names)
  return bounds ? operate("slice", node, holder, ...bounds) : operate("item", node, holder, keyIn(last, names))
}

const unary: Handler = (node, names) => {
  if (node.text === "not") return condition(node, names)
  const operand = names.value(childAt(node, 0))
  return node.text === "await" ? operate("await", node, operand) : operate("unary", node, node.text, operand)
}

const binary: Handler = (node, names) => {
  const { text } = node
  const [left, right] = [names.value(childAt(node, 0)), names.value(childAt(node, 1))]
  return text === "and" || text === "or"
    ? operate(text, node, left, thunk([], right))
    : operate("binary", node, text, left, right)
}

/** The operands of `dict` are pairs of a key and a value. The key of `**other` is undefined. */
const dictionary: Handler = (node, names) => {
  const entries = splitAt(inside(node), ",").flatMap(([key, ...rest]) => [
    key && key.type !== "**" ? names.value(key) : nothing(),
    names.value(rest.at(-1) as Syntax),
  ])
  return operate("dict", node, ...entries)
}

export const yielded: Handler = (node, names) => {
  const { factory } = ts
  const [, ...rest] = node.children
  names.owner.yields = true
  if (rest[0]?.type !== "from")
    return factory.createYieldExpression(undefined, rest.length ? names.value(expressionIn(rest)) : constant(null))
  return yieldEach(operate("iterate", node, names.value(childAt(node, -1))))
}

const yieldEach = (source: ts.Expression): ts.Expression =>
  ts.factory.createYieldExpression(ts.factory.createToken(ts.SyntaxKind.AsteriskToken), source)

/** A generator expression reads its variables only when it is used, as the body of a generator function does. */
const generator: Handler = (node, names) => {
  if (names.owner.kind === "class") return comprehension(inside(node), names)
  const body = (own: Names): ts.Statement[] => {
    own.yields = true
    return [statement(yieldEach(comprehension(inside(node), own)))]
  }
  return operate("call", node, functionValue(node, "generator", names, body))
}

const HANDLERS: Record<string, Handler> = {
  VariableName: (node, names) => names.read(node),
  Number: ({ text }) => constant(Number(text.replace(/_|j$/gi, "")) || 0),
  Boolean: ({ text }) => constant(text === "True"),
  None: () => constant(null),
  String: string,
  FormatString: string,
  ContinuedString: string,
  ParenthesizedExpression: (node, names) => names.value(childAt(node, -2)),
  TupleExpression: tuple,
  BareTuple: tuple,
  ArrayExpression: (node, names) => list(items(elementsOf(node) ?? [], names)),
  SetExpression: (node, names) => operate("set", node, ...items(itemsIn(inside(node)), names)),
  DictionaryExpression: dictionary,
  ComprehensionExpression: generator,
  ArrayComprehensionExpression: (node, names) => comprehension(inside(node), names),
  SetComprehensionExpression: (node, names) =>
    operate("set", node, ts.factory.createSpreadElement(comprehension(inside(node), names))),
  DictionaryComprehensionExpression: (node, names) =>
    operate("dict", node, nothing(), comprehension(inside(node), names)),
  MemberExpression: member,
  CallExpression: call,
  Unary: unary,
  Binary: binary,
  Comparison: comparison,
  ConditionalExpression: (node, names) =>
    choice(condition(childAt(node, 2), names), names.value(childAt(node, 0)), names.value(childAt(node, 4))),
  NamedExpression: (node, names) =>
    withValue(node, names.value(childAt(node, 2)), (value) => names.owner.write(childAt(node, 0), value())),
  LambdaExpression: (node, names) =>
    functionValue(node, "lambda", names, (own) => [ts.factory.createReturnStatement(own.value(childAt(node, -1)))]),
  YieldExpression: yielded,
}

/** What is left is `...`, and a slice among several indexes. Neither holds any text. */
export function expression(node: Syntax, names: Names): ts.Expression {
  const lowered = HANDLERS[node.type]?.(node, names) ?? nothing()
  return lowered.pos < 0 ? at(node, lowered) : lowered
}
