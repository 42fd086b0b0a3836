import { ts } from "ts-morph"
import { around, expressionIn, type Syntax } from "../syntax/tree.js"
import { condition } from "./conditions.js"
import { type Names, variableNamed } from "./names.js"
import { at, choice, list, name, operate, thunk } from "./nodes.js"
import { assignTo } from "./targets.js"

const ITEM = "$item"

const startsClause = ({ type }: Syntax): boolean => type === "for" || type === "if" || type === "async"

/** The list of what the clauses give for `element`. */
function clauses(nodes: readonly Syntax[], names: Names, element: (names: Names) => ts.Expression): ts.Expression {
  const [keyword, ...rest] = nodes
  if (!keyword) return list([element(names)])
  if (keyword.type === "async") return clauses(rest, names, element)
  const end = rest.findIndex(startsClause)
  const [own, later] = end < 0 ? [rest, []] : [rest.slice(0, end), rest.slice(end)]
  if (keyword.type === "if")
    return choice(condition(expressionIn(own), names), clauses(later, names, element), list([]))

  const middle = own.findIndex(({ type }) => type === "in")
  const source = names.value(expressionIn(own.slice(middle + 1)))
  const inner = names.inner("comprehension")
  const binding = assignTo(expressionIn(own.slice(0, middle)), name(ITEM), inner)
  const body = ts.factory.createComma(binding, clauses(later, inner, element))
  return operate("comprehend", around("", nodes), source, thunk([ITEM, ...[...inner.bound].map(variableNamed)], body))
}

/** `element for … if …` as a list. The element of a dictionary, `key: value`, is a pair. */
export function comprehension(nodes: readonly Syntax[], names: Names): ts.Expression {
  const start = nodes.findIndex(startsClause)
  const parts = nodes.slice(0, start).filter(({ type }) => type !== ":" && type !== "*" && type !== "**")
  return clauses(nodes.slice(start), names, (inner) => {
    const values = parts.map((part) => inner.value(part))
    return values.length === 1 && values[0] ? values[0] : at(around("", parts), list(values))
  })
}
