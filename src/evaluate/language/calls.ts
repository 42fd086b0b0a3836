import { ts } from "ts-morph"
import { budget } from "../domain/steps.js"
import { flatItems, itemAt, itemsFrom } from "../domain/items.js"
import type { Scope } from "../domain/scope.js"
import { mapOptions, refresh } from "../domain/union.js"
import {
  type Call,
  type Closure,
  type Item,
  literal,
  type Site,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import { isUnknownApi, unknownApi } from "../library/api-names.js"
import { callApi } from "../library/apis.js"
import { awaitValue, deferred, resolved } from "../library/promises.js"
import type { Frame, Machine, ReturnListener } from "../machine.js"
import { hasModifier } from "../syntax.js"
import { activeCalls, isWorthFollowing, keepResult, memoKey } from "./call-budget.js"
import { construct } from "./classes.js"
import { evaluate, siteOf } from "./expressions.js"
import { withoutNullish } from "./members.js"
import { uncounted } from "./operators.js"
import { noteFollowed, resultOfSkipped } from "./skipped-calls.js"
import { executeBlock } from "./statements.js"
import { taintThrough } from "./to-text.js"
import { traced } from "./traces.js"
import { apiOfType, bind, withDefault } from "./variables.js"

export function call(machine: Machine, callee: Value, made: Call, self?: Value): Value {
  if (machine.state.isDead()) return UNDEFINED
  if (callee.kind !== "union") return callTarget(machine, callee, made, self)
  return machine.forEachOption(withoutNullish(callee), (target) => callTarget(machine, target, made, self))
}

function callTarget(machine: Machine, target: Value, made: Call, self: Value | undefined): Value {
  if (target.kind === "native") return target.run(made)
  if (target.kind === "api") return callApi(machine, target, made)
  if (target.kind === "unknown") return callApi(machine, unknownApi(target), made)
  if (target.kind !== "function") return taintThrough([target, ...made.items], "call") ?? UNKNOWN
  if (target.asApi) return callApi(machine, target.asApi, made)
  return made.isNew ? construct(machine, target, made) : callClosure(machine, target, made, { self })
}

export function callAt(
  { source, node }: Site,
  items: readonly Item[],
  { template, isNew, isAwaited }: Pick<Call, "template" | "isNew" | "isAwaited"> = {},
): Call {
  return { source, node, items, args: flatItems(items), template, isNew, isAwaited }
}

/** Calls a callback on behalf of the call at `site`. */
export function invoke(machine: Machine, callee: Value, items: readonly Item[], site: Site, self?: Value): Value {
  return call(machine, callee, callAt(site, items), self)
}

function nameOf({ node }: Closure, made: Call): string {
  const callee = ts.isCallExpression(made.node) ? made.node.expression : undefined
  const name = node.name ?? (callee && ts.isIdentifier(callee) ? callee : undefined)
  return name && ts.isIdentifier(name) ? ` of \`${name.text}\`` : ""
}

export function bindParameters(
  machine: Machine,
  closure: Closure,
  node: ts.SignatureDeclaration,
  made: Call,
  scope: Scope,
): void {
  const items = made.template ? [templateStrings(machine, made.template), ...made.items] : made.items
  const [first] = node.parameters
  const hasThis = first !== undefined && ts.isIdentifier(first.name) && first.name.text === "this"
  const parameters = hasThis ? node.parameters.slice(1) : node.parameters
  const isRecursive = activeCalls(machine, closure) > 1
  parameters.forEach((parameter, index) => {
    const { name, type, dotDotDotToken, initializer } = parameter
    let value = dotDotDotToken ? machine.array(itemsFrom(items, index)) : refresh(itemAt(items, index))
    value = withDefault(machine, isRecursive ? uncounted(value) : value, initializer, scope)
    if (type)
      value = mapOptions(value, (option) => (isUnknownApi(option) ? (apiOfType(type, scope) ?? option) : option))
    if (ts.isIdentifier(name))
      value = traced(value, siteOf(name, scope), () => `It is passed as \`${name.text}\`${nameOf(closure, made)}`)
    bind(machine, name, value, scope, { kind: "let" })
  })
}

function templateStrings(machine: Machine, strings: readonly string[]): Value {
  return machine.array(strings.map(literal))
}

export interface CallSettings {
  readonly self?: Value
  readonly onReturn?: ReturnListener
  /** Runs once the parameters are bound, as a constructor's field initializers do. */
  readonly prepare?: (scope: Scope) => void
}

/** Hands a result to the caller. An async function's `return` awaits it. */
export function returnFrom(machine: Machine, frame: Frame, value: Value, site: Site): void {
  const result = frame.isAsync ? awaitValue(machine, value) : value
  if (machine.state.isDead()) return
  frame.onReturn?.(result, site, frame.isAsync ?? false)
  // Nothing runs after an async `execute`, so its paths are not joined.
  if (frame.onReturn && frame.isAsync) machine.state.dead = true
  else machine.state.jump(frame.returnTo, result)
}

function runBody(
  machine: Machine,
  closure: Closure,
  node: ts.FunctionLikeDeclaration,
  made: Call,
  settings: CallSettings,
): Value {
  const { state, task } = machine
  const scope = closure.scope.child(true)
  if (!ts.isArrowFunction(node)) {
    scope.declare("this", { cell: state.cell(settings.self ?? UNKNOWN) })
    scope.declare("arguments", { read: () => machine.array(made.items) })
  }
  const yielded = node.asteriskToken && machine.array([])
  const isAsync = hasModifier(node, ts.SyntaxKind.AsyncKeyword)
  const frame: Frame = {
    closure,
    caller: made,
    returnTo: state.open(),
    targets: [],
    isAsync,
    yielded,
    onReturn: settings.onReturn,
  }
  const before = { steps: budget.left, events: task.events }
  task.frames.push(frame)
  bindParameters(machine, closure, node, made, scope)
  settings.prepare?.(scope)
  if (node.body && !ts.isBlock(node.body))
    returnFrom(machine, frame, evaluate(machine, node.body, scope), siteOf(node.body, scope))
  else {
    executeBlock(machine, node.body?.statements ?? [], scope)
    returnFrom(machine, frame, UNDEFINED, siteOf(node, scope))
  }
  task.frames.pop()
  const result = state.close(frame.returnTo)
  const most = task.costs.get(node)
  const steps = Math.max(before.steps - budget.left, most?.steps ?? 0)
  task.costs.set(node, { steps, isEventful: task.events > before.events || Boolean(most?.isEventful) })
  const condition = yielded?.items.value.length ? yielded : result
  noteFollowed(machine, closure, made, condition)
  return condition
}

export function callClosure(machine: Machine, closure: Closure, made: Call, settings: CallSettings): Value {
  const { node } = closure
  if (ts.isClassLike(node)) return UNKNOWN
  const isAsync = hasModifier(node, ts.SyntaxKind.AsyncKeyword) && !node.asteriskToken
  const key = memoKey(machine, closure, made, settings.self)
  const kept = key === undefined ? undefined : machine.task.results.get(key)
  if (kept) return kept
  if (!node.body || !isWorthFollowing(machine, closure, made, settings.self)) {
    const result = resultOfSkipped(machine, closure, made)
    return isAsync ? resolved(result) : result
  }
  const run = (): Value => runBody(machine, closure, node, made, settings)
  const result = !isAsync ? run() : made.isAwaited ? resolved(run()) : deferred(machine, run)
  if (key !== undefined) keepResult(machine, key, result)
  return result
}
