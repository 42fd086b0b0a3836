import { ts } from "ts-morph"
import { childAt, type Syntax } from "../syntax/tree.js"
import type { Names } from "./names.js"
import { every, operate } from "./nodes.js"

/** `a < b < c` is `a < b and b < c`. */
export function comparison(node: Syntax, names: Names): ts.Expression {
  const tests: ts.Expression[] = []
  for (let index = 1; index < node.children.length; index += 2) {
    const [left, right] = [childAt(node, index - 1), childAt(node, index + 1)]
    const place = { ...node, from: left.from, to: right.to }
    tests.push(operate("compare", place, childAt(node, index).text, names.value(left), names.value(right)))
  }
  return every(tests)
}

/** An expression of which only the truth is used. */
export function condition(node: Syntax, names: Names): ts.Expression {
  const { factory } = ts
  const { type, text } = node
  if (type === "Comparison") return comparison(node, names)
  if (type === "ParenthesizedExpression") return condition(childAt(node, -2), names)
  if (type === "Unary" && text === "not") return factory.createLogicalNot(condition(childAt(node, 0), names))
  if (type !== "Binary" || (text !== "and" && text !== "or")) return operate("truth", node, names.value(node))
  const [left, right] = [condition(childAt(node, 0), names), condition(childAt(node, 1), names)]
  return text === "and" ? factory.createLogicalAnd(left, right) : factory.createLogicalOr(left, right)
}
