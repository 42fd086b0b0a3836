import { around, childAt, type Syntax } from "./tree.js"

// Lezer's grammar is made for highlighting, and lets `not` and `await` take all that follows them: it reads
// `not a or b` as `not (a or b)`. So each run of operators is laid out flat and grouped again by Python's rules.

const LEVELS = ["or", "and", "not", "comparison", "|", "^", "&", "<< >>", "+ -", "* @ / // %", "sign", "**", "await"]

const levelOf = (name: string): number => LEVELS.findIndex((names) => names.split(" ").includes(name))

const COMPARISON = levelOf("comparison")
const isComparison = (operator: string): boolean => /^(?:[<>]=?|[=!]=|<>|is|is not|in|not in)$/.test(operator)
const infixLevel = (operator: string): number => (isComparison(operator) ? COMPARISON : levelOf(operator))

export const isOperation = (type: string): boolean =>
  type === "BinaryExpression" || type === "UnaryExpression" || type === "AwaitExpression"

function flattened(root: Syntax): Syntax[] {
  const tokens: Syntax[] = []
  const pending = [root]
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (!isOperation(node.type)) tokens.push(node)
    else if (node.type !== "BinaryExpression") pending.push(childAt(node, -1), { ...childAt(node, 0), type: "Prefix" })
    else {
      const words = node.children.slice(1, -1)
      pending.push(childAt(node, -1), around("Infix", words, words.map(({ text }) => text).join(" ")), childAt(node, 0))
    }
  }
  return tokens
}

/** Gives `Unary` and `Binary` nodes, and for `a < b < c` a `Comparison` whose children include the operators. */
export function regrouped(root: Syntax): Syntax {
  const tokens = flattened(root)
  let next = 0

  function operand(): Syntax {
    const token = tokens[next++] as Syntax
    if (token.type !== "Prefix") return token
    const level = levelOf(token.text === "not" || token.text === "await" ? token.text : "sign")
    return { ...around("Unary", [operation(level)], token.text), from: token.from }
  }

  function operation(least: number): Syntax {
    let left = operand()
    let isChain = false
    for (let operator = tokens[next]; operator && infixLevel(operator.text) >= least; operator = tokens[next]) {
      next++
      const level = infixLevel(operator.text)
      const right = operation(operator.text === "**" ? level : level + 1)
      left =
        level === COMPARISON
          ? around("Comparison", [...(isChain ? left.children : [left]), operator, right])
          : around("Binary", [left, right], operator.text)
      isChain = level === COMPARISON
    }
    return left
  }

  return operation(0)
}
