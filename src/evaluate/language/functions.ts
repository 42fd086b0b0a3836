import { ts } from "ts-morph"
import { amended } from "../../util/quick.js"
import type { Site } from "../domain/code.js"
import { taintsIn, taintThrough } from "../domain/heap.js"
import { itemAt, itemsAfter, thinnedOut } from "../domain/items.js"
import { everyOption } from "../domain/outcomes.js"
import { refresh } from "../domain/refresh.js"
import { budget } from "../domain/steps.js"
import { mapOptions } from "../domain/union.js"
import {
  type ArrayValue,
  type Call,
  type Closure,
  literal,
  type Scope,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import { STOPS_AT, WIDENS_AT } from "../limits.js"
import type { Machine } from "../machine.js"
import { isUnknownApi } from "../runtime/api-names.js"
import { deferred, unwrapped } from "../runtime/awaiting.js"
import { leaveStatements } from "../runtime/exceptions.js"
import { isOpen } from "../runtime/properties.js"
import { resolved } from "../runtime/settling.js"
import { push } from "../runtime/stores.js"
import { traced } from "../runtime/traces.js"
import { hasModifier, siteOf, usesArguments } from "../syntax.js"
import type { Frame, ReturnListener } from "../task.js"
import { executeBody } from "./blocks.js"
import { unlessCostly } from "./costly-calls.js"
import { repeatedFrame, solveRecursion } from "./recursion.js"
import { unlessSkipped } from "./skipping.js"
import { summarized } from "./summaries.js"
import { apiOfType, bind, declareFinal, withDefault } from "./variables.js"
import { startGenerator } from "./yielding.js"

const isAsyncFunction = ({ node, yieldAwaits }: Closure): boolean =>
  yieldAwaits === true || hasModifier(node, ts.SyntaxKind.AsyncKeyword)

function nameOf({ node }: Closure, made: Call): string {
  const callee = ts.isCallExpression(made.node) ? made.node.expression : undefined
  const name = node.name ?? (callee && ts.isIdentifier(callee) ? callee : undefined)
  return name && ts.isIdentifier(name) ? ` of \`${name.text}\`` : ""
}

/** The first argument of a template's tag. Its strings are raw, and so is the list that it has as `raw`. */
function templateStrings(machine: Machine, strings: readonly string[]): Value {
  const raw = machine.array(strings.map(literal))
  return amended(machine.array(strings.map(literal)), { named: machine.object(undefined, { raw }) })
}

function bindParameters(
  machine: Machine,
  closure: Closure,
  node: ts.SignatureDeclaration,
  made: Call,
  scope: Scope,
): void {
  const items = made.template ? [templateStrings(machine, made.template), ...made.items] : made.items
  if (!ts.isArrowFunction(node) && usesArguments(node, scope.source))
    declareFinal(machine, scope, "arguments", machine.array(items))
  const [first] = node.parameters
  const hasThis = first !== undefined && ts.isIdentifier(first.name) && first.name.text === "this"
  const parameters = hasThis ? node.parameters.slice(1) : node.parameters
  parameters.forEach((parameter, index) => {
    const { name, type, dotDotDotToken, initializer } = parameter
    let value = dotDotDotToken ? machine.array(itemsAfter(items, index)) : refresh(itemAt(items, index))
    value = withDefault(machine, value, initializer, scope)
    const isBare = (option: Value): boolean => isUnknownApi(option) && !taintsIn([option]).length
    if (type)
      value = mapOptions(value, (option) => (isBare(option) ? (apiOfType(machine, type, scope) ?? option) : option))
    if (ts.isIdentifier(name))
      value = traced(value, siteOf(name, scope), () => `It is passed as \`${name.text}\`${nameOf(closure, made)}`)
    bind(machine, name, value, scope, { kind: "let" })
  })
}

export interface CallSettings {
  readonly self?: Value
  readonly onReturn?: ReturnListener
  /** Runs once the parameters are bound, as a constructor's field initializers do. */
  readonly prepare?: (scope: Scope) => void
}

/** Hands a result to the caller. An async function's `return` awaits it. */
export function returnFrom(machine: Machine, frame: Frame, value: Value, site: Site): void {
  const { state } = machine
  const result = frame.isAsync ? unwrapped(machine, value) : value
  const current = refresh(result)
  leaveStatements(machine)
  if (state.isDead()) return
  frame.onReturn?.(current, site, frame.isAsync)
  // Nothing runs after an async entry point, so its paths are not joined.
  if (frame.onReturn && frame.isAsync) state.dead = true
  else state.jump(frame.returnTo, current)
}

/** Evaluates what a function returns. An async function awaits it at once. */
export const evaluateResult = (machine: Machine, { isAsync }: Frame, node: ts.Expression, scope: Scope): Value =>
  isAsync ? machine.semantics.evaluateAwaited(machine, node, scope) : machine.evaluate(node, scope)

function runBody(
  machine: Machine,
  closure: Closure,
  made: Call,
  { self, onReturn, prepare }: CallSettings,
  generator: ArrayValue | undefined,
  recur?: Frame["recur"],
): Value {
  const { state, task } = machine
  const isAsync = isAsyncFunction(closure)
  const start = (mayBeGivenUp: boolean): Frame => ({
    closure,
    caller: made,
    self,
    returnTo: state.open(),
    isAsync,
    generator,
    onReturn,
    recur,
    startedWith: budget.left,
    mayBeGivenUp,
    mayBeSkipped: mayBeGivenUp,
  })
  // Outside a run, a call with known arguments may be building the definitions that the host is looking for.
  const isKnown = (value: Value): boolean =>
    everyOption(
      value,
      (option) => (option.kind !== "api" || option.host !== undefined) && !(option.kind === "object" && isOpen(option)),
    )
  const spent = task.startedWith - budget.left
  const mayBuild =
    task.kind !== "run" &&
    (task.kind === "load" || machine.host.isWholeProgram || spent < WIDENS_AT.stepsOfExactSetup) &&
    made.args.every(isKnown)
  if (mayBuild || (generator ?? onReturn ?? prepare ?? recur) || made.isNew)
    return runFrame(machine, start(false), prepare)
  const frame = start(true)
  return unlessCostly(machine, frame, () => runFrame(machine, frame)) ?? runFrame(machine, start(false))
}

function runFrame(machine: Machine, frame: Frame, prepare?: CallSettings["prepare"]): Value {
  const { state, task } = machine
  const { closure, caller: made, self } = frame
  const node = closure.node as ts.FunctionLikeDeclaration
  const { targets } = task
  const scope = machine.scope(closure.scope)
  if (!ts.isArrowFunction(node)) declareFinal(machine, scope, "this", self ?? UNKNOWN)
  task.frames.push(frame)
  task.targets = []
  bindParameters(machine, closure, node, made, scope)
  prepare?.(scope)
  if (node.body && !ts.isBlock(node.body))
    returnFrom(machine, frame, evaluateResult(machine, frame, node.body, scope), siteOf(node.body, scope))
  else {
    executeBody(machine, node.body?.statements ?? [], scope)
    returnFrom(machine, frame, UNDEFINED, siteOf(node, scope))
  }
  task.targets = targets
  task.frames.pop()
  return state.close(frame.returnTo)
}

function analyse(
  machine: Machine,
  closure: Closure,
  made: Call,
  settings: CallSettings,
  generator?: ArrayValue,
): Value {
  const { task } = machine
  const { self } = settings
  const repeated = repeatedFrame(task, closure, made, self)
  if (repeated?.recur) {
    const result = repeated.recur(made, self)
    // The levels of a recursive generator all yield into one list.
    if (generator && repeated.generator) push(machine, generator, thinnedOut(repeated.generator.items.value))
    return result
  }
  if (task.frames.length >= STOPS_AT.callDepth) {
    machine.noteGap(
      "depth",
      made,
      `Calls nest more than ${STOPS_AT.callDepth} deep here, so the rest were not followed.`,
    )
    return taintThrough(made.items, "call") ?? UNKNOWN
  }
  if (repeated && !task.replay?.unrolls(closure.node))
    return solveRecursion(machine, closure, made, self, (call, receiver, recur) =>
      runBody(machine, closure, call, amended(settings, { self: receiver }), generator, recur),
    )
  const run = (call: Call): Value => runBody(machine, closure, call, settings, generator)
  if (generator ?? settings.onReturn) return run(made)
  return unlessSkipped(machine, closure, made, self, () => summarized(machine, closure, made, self, run))
}

export function callClosure(machine: Machine, closure: Closure, made: Call, settings: CallSettings): Value {
  const { node } = closure
  if (ts.isClassLike(node) || !node.body) return taintThrough(made.items, "call") ?? UNKNOWN
  if (node.asteriskToken && !closure.yieldAwaits)
    return startGenerator(machine, made, (target) => analyse(machine, closure, made, settings, target))
  if (!isAsyncFunction(closure)) return analyse(machine, closure, made, settings)
  const run = (): Value => analyse(machine, closure, made, settings)
  return made.isAwaited ? resolved(machine, run()) : deferred(machine, made, run)
}
