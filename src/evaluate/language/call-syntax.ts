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
import { chained, evaluate, siteOf } from "./expressions.js"
import { itemList } from "./literals.js"
import { getComputed } from "./members.js"
import { readVariable } from "./variables.js"

const K = ts.SyntaxKind

/** Evaluates what is called, and then its arguments, so that a skipped optional call evaluates none. */
function callOf(machine: Machine, node: ts.Node, wrapped: ts.Expression, scope: Scope, makeCall: () => Call): Value {
  const callee = unwrap(wrapped)
  if (!ts.isPropertyAccessExpression(callee) && !ts.isElementAccessExpression(callee))
    return chained(machine, node, evaluate(machine, callee, scope), (target) => call(machine, target, makeCall()))
  const key = (): Value =>
    ts.isPropertyAccessExpression(callee)
      ? literal(callee.name.text)
      : evaluate(machine, callee.argumentExpression, scope)
  if (callee.expression.kind === K.SuperKeyword)
    return call(
      machine,
      superMethod(machine, key(), siteOf(callee, scope), scope),
      makeCall(),
      readVariable(machine, "this", scope),
    )
  return chained(machine, callee, evaluate(machine, callee.expression, scope), (receiver) => {
    const name = key()
    const constant = stringOf(name)
    if (constant !== undefined) return callMethod(machine, receiver, constant, makeCall())
    return call(machine, getComputed(machine, receiver, name, siteOf(callee, scope)), makeCall(), receiver)
  })
}

export function importAt(machine: Machine, importCall: Call, form: "require" | "dynamic"): Value {
  return machine.forEachOption(importCall.args[0] ?? literal(""), (option) => {
    const specifier = stringOf(option)
    if (specifier !== undefined) return machine.importModule(specifier, importCall, form)
    return callApi(machine, globalApi(form === "dynamic" ? "import" : "require"), importCall)
  })
}

export function callExpression(machine: Machine, node: ts.CallExpression, scope: Scope, isAwaited: boolean): Value {
  const makeCall = (): Call => callAt(siteOf(node, scope), itemList(machine, node.arguments, scope), { isAwaited })
  if (node.expression.kind === K.ImportKeyword) return resolved(importAt(machine, makeCall(), "dynamic"))
  if (node.expression.kind === K.SuperKeyword) return callSuper(machine, makeCall(), scope)
  return callOf(machine, node, node.expression, scope, makeCall)
}

export function newExpression(machine: Machine, node: ts.NewExpression, scope: Scope): Value {
  const callee = evaluate(machine, node.expression, scope)
  return call(
    machine,
    callee,
    callAt(siteOf(node, scope), itemList(machine, node.arguments ?? [], scope), { isNew: true }),
  )
}

export function taggedTemplate(machine: Machine, node: ts.TaggedTemplateExpression, scope: Scope): Value {
  const { template } = node
  const spans = ts.isTemplateExpression(template) ? template.templateSpans : []
  const strings = ts.isTemplateExpression(template) ? [template.head, ...spans.map((span) => span.literal)] : [template]
  return callOf(machine, node, node.tag, scope, () => {
    const values = spans.map((span) => evaluate(machine, span.expression, scope))
    return callAt(siteOf(node, scope), values, { template: strings.map((piece) => piece.rawText ?? piece.text) })
  })
}
