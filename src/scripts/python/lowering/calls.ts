import { ts } from "ts-morph"
import { around, childAt, inside, splitAt, type Syntax } from "../syntax/tree.js"
import { comprehension } from "./comprehensions.js"
import { type Names, variableNamed } from "./names.js"
import { constant, name, operate } from "./nodes.js"

export const spread = (node: Syntax, names: Names): ts.Expression =>
  ts.factory.createSpreadElement(operate("iterate", node, names.value(node)))

/** The positional arguments, and then one object with the keyword arguments if there are any. */
export function argumentsIn(list: Syntax | undefined, names: Names): ts.Expression[] {
  if (!list) return []
  // A generator that is made for one call is used up by it, so it can be a list.
  if (list.children.some(({ type }) => type === "for")) return [comprehension(inside(list), names)]
  const positional: ts.Expression[] = []
  const keywords: ts.Expression[] = []
  for (const run of splitAt(inside(list), ",")) {
    const [first, second] = run as [Syntax, Syntax | undefined]
    const last = run.at(-1) as Syntax
    if (first.type === "*") positional.push(spread(last, names))
    else if (first.type === "**") keywords.push(ts.factory.createVoidZero(), names.value(last))
    else if (second?.text === "=") keywords.push(constant(first.text), names.value(last))
    else positional.push(names.value(second ? around("NamedExpression", run) : first))
  }
  return keywords.length ? [...positional, operate("keywords", list, ...keywords)] : positional
}

/** `super()` and `locals()` look at the code around them. */
function contextual(node: Syntax, names: Names): ts.Expression | undefined {
  const [callee, list] = [childAt(node, 0), childAt(node, 1)]
  const { owner, enclosingClass } = names
  if (callee.type !== "VariableName" || inside(list).length) return undefined
  if (callee.text === "super" && enclosingClass && owner.receiver)
    return operate("super", node, name(enclosingClass), name(variableNamed(owner.receiver)))
  if ((callee.text !== "locals" && callee.text !== "vars") || owner.kind !== "function") return undefined
  return operate("dict", node, ...[...owner.bound].flatMap((text) => [text, name(variableNamed(text))]))
}

export function call(node: Syntax, names: Names): ts.Expression {
  const callee = childAt(node, 0)
  const method = callee.type === "MemberExpression" ? childAt(callee, -1) : undefined
  const head =
    method?.type === "PropertyName" ? [names.value(childAt(callee, 0)), constant(method.text)] : [names.value(callee)]
  const operation = head.length > 1 ? "callMethod" : "call"
  return contextual(node, names) ?? operate(operation, node, ...head, ...argumentsIn(childAt(node, 1), names))
}
