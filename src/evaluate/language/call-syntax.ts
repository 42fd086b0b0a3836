import { ts } from "ts-morph"
import type { Scope } from "../domain/scope.js"
import { type Call, literal, stringOf, type Value } from "../domain/values.js"
import { globalApi } from "../library/api-names.js"
import { callApi } from "../library/apis.js"
import { callMethod } from "../library/methods.js"
import { resolved } from "../library/promises.js"
import type { Machine } from "../machine.js"
import { unwrap } from "../syntax.js"
import { call, callAt } from "./calls.js"
import { callSuper, superMethod } from "./classes.js"
import { accessedKey, evaluate, mayEndChain, siteOf, unlessNullish } from "./expressions.js"
import { itemList } from "./literals.js"
import { getComputed } from "./members.js"
import { readVariable } from "./variables.js"

const K = ts.SyntaxKind

type CallNode = ts.CallExpression | ts.TaggedTemplateExpression

/** Evaluates the arguments. */
function callMade(machine: Machine, node: CallNode, scope: Scope, isAwaited: boolean): Call {
  const site = siteOf(node, scope)
  if (node.kind === K.CallExpression) return callAt(site, itemList(machine, node.arguments, scope), { isAwaited })
  const { template } = node
  const spans = ts.isTemplateExpression(template) ? template.templateSpans : []
  const strings = ts.isTemplateExpression(template) ? [template.head, ...spans.map((span) => span.literal)] : [template]
  const values = spans.map((span) => evaluate(machine, span.expression, scope))
  return callAt(site, values, { template: strings.map((piece) => piece.rawText ?? piece.text) })
}

/** The method that is called, if it is one. */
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
  if (!method) return call(machine, target, callMade(machine, node, scope, isAwaited))
  const key = accessedKey(machine, method, scope)
  const name = stringOf(key)
  if (name !== undefined) return callMethod(machine, target, name, callMade(machine, node, scope, isAwaited))
  const callee = getComputed(machine, target, key, siteOf(method, scope))
  return call(machine, callee, callMade(machine, node, scope, isAwaited), target)
}

export function importAt(machine: Machine, importCall: Call, form: "require" | "dynamic"): Value {
  return machine.forEachOption(importCall.args[0] ?? literal(""), (option) => {
    const specifier = stringOf(option)
    if (specifier !== undefined) return machine.importModule(specifier, importCall, form)
    return callApi(machine, globalApi(form === "dynamic" ? "import" : "require"), importCall)
  })
}

/** Evaluates what is called, and then its arguments, so that a skipped optional call evaluates none. */
export function callExpression(machine: Machine, node: CallNode, scope: Scope, isAwaited = false): Value {
  const callee = unwrap(node.kind === K.CallExpression ? node.expression : node.tag)
  const method = methodIn(callee)
  const first = method?.expression ?? callee
  if (first.kind === K.SuperKeyword) {
    if (!method) return callSuper(machine, callMade(machine, node, scope, isAwaited), scope)
    const inherited = superMethod(machine, accessedKey(machine, method, scope), siteOf(method, scope), scope)
    return call(machine, inherited, callMade(machine, node, scope, isAwaited), readVariable(machine, "this", scope))
  }
  if (first.kind === K.ImportKeyword)
    return resolved(importAt(machine, callMade(machine, node, scope, isAwaited), "dynamic"))
  const target = evaluate(machine, first, scope)
  return mayEndChain(method ?? node, target)
    ? unlessNullish(machine, target, (present) => callOn(machine, node, method, present, scope, isAwaited))
    : callOn(machine, node, method, target, scope, isAwaited)
}

export function newExpression(machine: Machine, node: ts.NewExpression, scope: Scope): Value {
  const callee = evaluate(machine, node.expression, scope)
  return call(
    machine,
    callee,
    callAt(siteOf(node, scope), itemList(machine, node.arguments ?? [], scope), { isNew: true }),
  )
}
