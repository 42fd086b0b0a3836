import { amended, flatMap } from "../../util/quick.js"
import { CallView } from "../call-view.js"
import { concat, partsOf, spendOnText } from "../domain/concat.js"
import { type Constraints, meet } from "../domain/constraints.js"
import { holdsTaintOrCode, isCode, taintsIn } from "../domain/heap.js"
import { itemsFrom } from "../domain/items.js"
import { heldEntry } from "../domain/stored.js"
import { hasTaint } from "../domain/text-taints.js"
import { anyOf } from "../domain/union.js"
import {
  type ApiValue,
  type Call,
  isCallable,
  type Item,
  SOME_NUMBER,
  SOME_STRING,
  TRUE,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import type { CallResult } from "../evaluator.js"
import type { Machine } from "../machine.js"
import { apiResult, callbackParameter, taintInApi } from "../runtime/api-names.js"
import { approval } from "../runtime/awaiting.js"
import { mayThrowQuoting } from "../runtime/exceptions.js"
import { drivenResult } from "../runtime/generators.js"
import { findProperty } from "../runtime/properties.js"
import { leavesOf, toText } from "../runtime/to-text.js"
import { noteUse } from "../runtime/traces.js"
import type { Limits } from "../text.js"
import { firstOf } from "./arguments.js"
import { libraryFunction } from "./functions.js"
import { deriveText, structureLimits } from "./text/parts.js"
import { addToUnknownList, callBack, callUnknown, directCallbacks } from "./unknown-calls.js"
import { zodFunction } from "./zod/builders.js"

/** Other callbacks that top-level code hands over may never be called. */
const TIMER = /^(?:timers\.)?(?:set(?:Timeout|Interval|Immediate)|queueMicrotask|process\.nextTick)$/

/** The runtime's APIs that keep none of their arguments, and whose results never repeat one. */
const NEVER_ECHOES =
  /^(?:fs|os|console|Date|Math|child_process|clear(?:Timeout|Interval))\b|^process\.(?:std(?:out|err)\.|(?:cwd|chdir|kill|hrtime|uptime|memoryUsage|emitWarning)\b)|^bun\.(?:file\(\)\.|sleep)/

/** The path that these give back starts with their first argument. */
const NAMES_NEW_FOLDER = /\.mkdtemp(?:Sync)?$/
const CACHE_PACKAGE = /^(?:lru-cache|quick-lru|node-cache|@isaacs\/ttlcache)$/

const RUNS_IN_PAGE = /\.(?:evaluate|evaluateHandle|waitForFunction)$/

function limited(api: ApiValue, made: Call, limits: Limits): Value {
  const down = (known: Constraints): Constraints =>
    limits.alphabet === undefined ? meet(structureLimits(known), limits) : limits
  const taints = flatMap(taintsIn([api, ...made.items]), (taint) => leavesOf(taint, made))
  return taints.length ? anyOf(taints.map((taint) => deriveText(taint, { key: `?${api.name}`, down }))) : SOME_STRING
}

const parameterCount = (callee: Value): number =>
  callee.kind === "function" && "parameters" in callee.node
    ? callee.node.parameters.filter((each) => !each.initializer && !each.dotDotDotToken && !each.questionToken).length
    : 0

/** A function for a browser page gets the call's other arguments, after the element if it has a parameter to spare. */
const pageArguments = (callback: Value, { args }: Call): Value[] =>
  parameterCount(callback) >= args.length ? [UNKNOWN, ...args.slice(1)] : args.slice(1)

/** A known API hands its callbacks its own data, such as a program's output, and a timer hands on its last arguments. */
function callKnown(machine: Machine, called: ApiValue, made: Call): ApiValue {
  const api = called.isKnown ? called : amended(called, { isKnown: true })
  const stored = machine.state.cell(UNDEFINED)
  const isTimer = TIMER.test(api.name)
  const parameters = (callee: Value): readonly Item[] => {
    if (isTimer) return itemsFrom(made.items, /Timeout|Interval/.test(api.name) ? 2 : 1)
    if (callee === made.args[0] && RUNS_IN_PAGE.test(api.name)) return pageArguments(callee, made)
    return [0, 1, 2].map((index) => callbackParameter(api, index, stored))
  }
  const keep = (result: Value): void => {
    const isTransaction = !isTimer && !NEVER_ECHOES.test(api.name) && holdsTaintOrCode([result])
    if (isTransaction) machine.state.add(stored, heldEntry(api.name, result))
  }
  for (const callback of machine.task.kind !== "load" || isTimer ? directCallbacks(machine, made) : [])
    callBack(machine, callback, made, () => parameters(callback.callee), keep)
  const prefix = NAMES_NEW_FOLDER.test(api.name) ? toText(machine, firstOf(made)) : UNDEFINED
  return apiResult(api, made.args, stored, hasTaint(prefix) ? concat(prefix, SOME_STRING) : undefined)
}

/** The function inside a package's wrapper, such as `memoize(fn)` or `Effect.fn("name")(fn)`. */
export function wrappedFunction(api: ApiValue): Value | undefined {
  return api.module && api.module !== "?" && api.name.endsWith("()")
    ? api.earlier.at(-1)?.find(({ kind }) => kind === "function")
    : undefined
}

/** A wrapper that was given more, as in `partial(fn, text)` or `flow(first, second)`, does more than call one function. */
function plainWrapped(api: ApiValue, made: Call): Value | undefined {
  const wrapped = wrappedFunction(api)
  const others = api.earlier.at(-1)?.filter((value) => value !== wrapped) ?? []
  const isPlain =
    wrapped &&
    api.name !== "util.callbackify()" &&
    !api.taint &&
    !others.some(isCallable) &&
    made.args.length >= parameterCount(wrapped)
  return isPlain ? wrapped : undefined
}

/** A cache gives back what was stored, not its key. One that fills itself has a callback to follow. */
const isNewCache = ({ module }: ApiValue, { isNew, args: [options] }: Call): boolean =>
  isNew === true && CACHE_PACKAGE.test(module) && !(options?.kind === "object" && findProperty(options, "fetchMethod"))

function observe(machine: Machine, api: ApiValue, made: Call, isTainted: boolean): CallResult | undefined {
  const { task } = machine
  for (const value of made.template ? made.args : []) noteUse(machine, value)
  const answer = task.muted ? undefined : task.observer(new CallView(machine, api, made, isTainted))
  if (answer || isTainted || api.host || made.args.some((value) => value.kind === "api" && value.host)) task.events++
  return answer
}

export function callApi(machine: Machine, api: ApiValue, made: Call, self?: Value): Value {
  const { task, state, host } = machine
  const exact = task.replay?.api(api, made)
  if (exact) return exact
  const own = libraryFunction(api.name) ?? zodFunction(host, api.name)
  for (const value of made.args) spendOnText(partsOf(value))
  if (own) return own(machine, made)
  const supplied = task.script?.call(api, made)
  if (supplied) return supplied
  if (host.returnsArgument(api.name)) return firstOf(made)
  if (api.host?.isIdle(api.name) && api.name.endsWith(".next")) return machine.object(made, { done: TRUE })
  if (isNewCache(api, made)) return amended(machine.object(made), { builtIn: "Map" })
  const wrapped = plainWrapped(api, made)
  if (wrapped) return callWrapped(machine, wrapped, made)
  if (state.isDead()) return UNDEFINED

  const isInert = api.host !== undefined || (NEVER_ECHOES.test(api.name) && !taintInApi(api)) || TIMER.test(api.name)
  let holdsCode = false
  const isRead = task.kind === "run" && !api.name.startsWith("console.")
  const taints = isRead ? taintsIn(made.items, (value) => (holdsCode ||= isCode(value))) : []
  const answer = observe(machine, api, made, taints.length > 0)
  if (answer?.kind === "gate") return approval(machine, answer.gate)
  if (answer?.kind === "clean") machine.effects++
  if (answer?.kind === "subscription" && api.module) machine.subscriptions++
  if (answer?.kind === "subscription") return apiResult(api, made.args, state.cell(UNDEFINED))
  if (!answer && addToUnknownList(machine, api, made)) return SOME_NUMBER
  if (!api.host)
    mayThrowQuoting(machine, !answer && !isInert && api.module === "" ? taintsIn([api, ...taints]) : taints)
  if (answer?.kind === "limited") return limited(api, made, answer.limits)
  if (answer ?? isInert) return callKnown(machine, api, made)
  if (api.unresolved && taints.length)
    machine.noteGap(api.name, made, `Model text goes into code from ${api.unresolved}, which could not be read.`)
  return callUnknown(machine, {
    api,
    made,
    taints,
    holdsCode,
    instance: self?.kind === "object" && self.prototype ? self : undefined,
  })
}

/** A wrapper around a generator drives it, as `Effect.fn` and `co.wrap` do. */
function callWrapped(machine: Machine, wrapped: Value, made: Call): Value {
  const isDriven =
    wrapped.kind === "function" && "asteriskToken" in wrapped.node && wrapped.node.asteriskToken !== undefined
  return isDriven
    ? drivenResult(machine, machine.call(wrapped, amended(made, { isAwaited: true })))
    : machine.call(wrapped, made)
}
