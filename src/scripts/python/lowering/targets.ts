import { ts } from "ts-morph"
import { childAt, childOf, elementsOf, expressionIn, inside, type Syntax } from "../syntax/tree.js"
import type { Names } from "./names.js"
import { constant, inTurn, nothing, operate, withValue } from "./nodes.js"

/** The start, the end and the step of `[a:b:c]`. Undefined for a subscript that is no slice. */
export function boundsIn(subscript: Syntax, names: Names): ts.Expression[] | undefined {
  const [slice, other] = inside(subscript)
  if (slice?.type !== "Slice" || other) return undefined
  const bounds = [nothing(), nothing(), nothing()]
  let index = 0
  for (const child of slice.children) {
    if (child.type === ":") index++
    else bounds[index] = names.value(child)
  }
  return bounds
}

export const keyIn = (subscript: Syntax, names: Names): ts.Expression => names.value(expressionIn(inside(subscript)))

export const elementAt = (items: ts.Expression, index: number): ts.Expression =>
  ts.factory.createElementAccessExpression(items, index)

/** Gives a list of exactly so many items. The one at `rest`, if any, is a list of all that the others leave. */
export const unpacked = (place: Syntax, value: ts.Expression, count: number, rest: number): ts.Expression =>
  operate("unpack", place, value, constant(count), rest < 0 ? nothing() : constant(rest))

/** Assigns to a name, an attribute, an item, or a pattern of those. */
export function assignTo(target: Syntax, value: ts.Expression, names: Names): ts.Expression {
  if (target.type === "VariableName") return names.write(target, value)
  if (target.type === "Starred") return assignTo(childAt(target, 1), value, names)
  if (target.type === "ParenthesizedExpression") return assignTo(childAt(target, -2), value, names)
  const elements = elementsOf(target)
  if (elements) {
    const rest = elements.findIndex(({ type }) => type === "Starred")
    return withValue(target, unpacked(target, value, elements.length, rest), (items) =>
      inTurn(elements.map((element, index) => assignTo(element, elementAt(items(), index), names))),
    )
  }
  if (target.type !== "MemberExpression") return value
  // Python evaluates the value before the object that takes it.
  return withValue(target, value, (held) => {
    const [holder, subscript] = [names.value(childAt(target, 0)), childOf(target, "Subscript")]
    if (!subscript) return operate("setAttribute", target, holder, childAt(target, -1).text, held())
    return boundsIn(subscript, names)
      ? operate("setSlice", target, holder, held())
      : operate("setItem", target, holder, keyIn(subscript, names), held())
  })
}

export function deleted(target: Syntax, names: Names): ts.Expression {
  const subscript = target.type === "MemberExpression" ? childOf(target, "Subscript") : undefined
  if (!subscript) return inTurn(elementsOf(target)?.map((element) => deleted(element, names)) ?? [])
  return operate("deleteItem", target, names.value(childAt(target, 0)), keyIn(subscript, names))
}
