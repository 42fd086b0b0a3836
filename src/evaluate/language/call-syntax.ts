import { ts } from "ts-morph"
import { taintsIn } from "../domain/heap.js"
import { flatItems } from "../domain/items.js"
import { everyOption } from "../domain/outcomes.js"
import { hasTaint } from "../domain/text-taints.js"
import { type Call, isCallable, type Scope, UNKNOWN, type Value } from "../domain/values.js"
import { importAt } from "../library/globals.js"
import { callMethod } from "../library/methods.js"
import { callUnknownMethod } from "../library/unknown-calls.js"
import { callAt, type Machine } from "../machine.js"
import { getComputed } from "../runtime/members.js"
import { isNumeric } from "../runtime/operators.js"
import { resolved } from "../runtime/settling.js"
import { siteOf, unwrap } from "../syntax.js"
import { accessedKey, mayEndChain, orSkipped, unlessNullish } from "./chains.js"
import { callSuper } from "./classes.js"
import { itemList } from "./literals.js"
import { callSuperMethod } from "./super.js"

const K = ts.SyntaxKind

type CallNode = ts.CallExpression | ts.TaggedTemplateExpression

/** Evaluates the arguments. */
function callMade(machine: Machine, node: CallNode, scope: Scope, isAwaited: boolean): Call {
  const site = siteOf(node, scope)
  if (node.kind === K.CallExpression) return callAt(site, itemList(machine, node.arguments, scope), { isAwaited })
  const { template } = node
  const spans = ts.isTemplateExpression(template) ? template.templateSpans : []
  const strings = ts.isTemplateExpression(template) ? [template.head, ...spans.map((span) => span.literal)] : [template]
  const values = spans.map((span) => machine.evaluate(span.expression, scope))
  return callAt(site, values, { template: strings.map((piece) => piece.rawText ?? piece.text), isAwaited })
}

/** The `object.name` in a call, if the call is one of a method. */
function methodIn(callee: ts.Expression): ts.AccessExpression | undefined {
  const { kind } = callee
  return kind === K.PropertyAccessExpression || kind === K.ElementAccessExpression
    ? (callee as ts.AccessExpression)
    : undefined
}

function callOn(
  machine: Machine,
  node: CallNode,
  method: ts.AccessExpression | undefined,
  target: Value,
  scope: Scope,
  isAwaited: boolean,
): Value {
  if (!method) return machine.call(target, callMade(machine, node, scope, isAwaited))
  const key = accessedKey(machine, method, scope)
  const made = callMade(machine, node, scope, isAwaited)
  const isOptional = node.kind === K.CallExpression && node.questionDotToken !== undefined
  return machine.forEachOption(everyOption(key, ({ kind }) => kind === "literal") ? key : UNKNOWN, (option) => {
    const name = option.kind === "literal" ? String(option.value) : undefined
    if (name !== undefined) return callMethod(machine, target, name, made, isOptional)
    const callee = getComputed(machine, target, key, siteOf(method, scope))
    if (hasTaint(target)) return callUnknownMethod(machine, target, "?", made)
    // A name that is not known may be that of a built-in method, such as `push`.
    const isList =
      target.kind === "array" && !everyOption(key, isNumeric) && !flatItems(target.items.value).some(isCallable)
    return isList && taintsIn(made.items).length
      ? callUnknownMethod(machine, target, "?", made)
      : machine.call(callee, made, target)
  })
}

/** Evaluates what is called, and then its arguments, so that a skipped optional call evaluates none. */
export function callExpression(machine: Machine, node: CallNode, scope: Scope, isAwaited = false): Value {
  const callee = unwrap(node.kind === K.CallExpression ? node.expression : node.tag)
  const method = methodIn(callee)
  const first = method?.expression ?? callee
  if (first.kind === K.SuperKeyword) {
    if (!method) return callSuper(machine, callMade(machine, node, scope, isAwaited), scope)
    const key = accessedKey(machine, method, scope)
    return callSuperMethod(machine, key, callMade(machine, node, scope, isAwaited), scope)
  }
  if (first.kind === K.ImportKeyword)
    return resolved(machine, importAt(machine, callMade(machine, node, scope, isAwaited), "dynamic"))
  const target = machine.evaluate(first, scope)
  return mayEndChain(method ?? node, target)
    ? unlessNullish(machine, target, (present) => callOn(machine, node, method, present, scope, isAwaited))
    : orSkipped(node, target, callOn(machine, node, method, target, scope, isAwaited))
}

export function newExpression(machine: Machine, node: ts.NewExpression, scope: Scope): Value {
  const callee = machine.evaluate(node.expression, scope)
  return machine.call(
    callee,
    callAt(siteOf(node, scope), itemList(machine, node.arguments ?? [], scope), { isNew: true }),
  )
}
