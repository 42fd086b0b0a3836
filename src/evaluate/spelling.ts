import { ts } from "ts-morph"

function lastName(node: ts.Expression): string | undefined {
  if (ts.isIdentifier(node)) return node.text
  if (ts.isPropertyAccessExpression(node)) return node.name.text
  if (ts.isCallExpression(node) || ts.isNewExpression(node)) return lastName(node.expression)?.concat("()")
  const isWrapper = ts.isNonNullExpression(node) || ts.isParenthesizedExpression(node) || ts.isAwaitExpression(node)
  return isWrapper ? lastName(node.expression) : undefined
}

/** The method that a call names, with what it is called on: `db.all`, or `query().all`. */
export function methodSpelling(call: ts.Node): string | undefined {
  if (!ts.isCallExpression(call) || !ts.isPropertyAccessExpression(call.expression)) return undefined
  return lastName(call.expression.expression)?.concat(".", call.expression.name.text)
}
