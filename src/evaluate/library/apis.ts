import { amended, flatMap } from "../../util/quick.js"
import { spend } from "../domain/steps.js"
import { partsOf, spendOnText } from "../domain/concat.js"
import { isList } from "../domain/taint.js"
import { anyItem } from "../domain/items.js"
import { type Constraints, meet } from "../domain/constraints.js"
import { anyOf } from "../domain/union.js"
import {
  type ApiValue,
  type Call,
  isCallable,
  optionsOf,
  SOME_STRING,
  TRUE,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import { CallView } from "../call-view.js"
import type { CallResult } from "../evaluator.js"
import { call, invoke } from "../language/calls.js"
import { itemsOf } from "../language/iteration.js"
import { leavesOf, taintsIn, taintThrough } from "../language/to-text.js"
import { noteUse } from "../language/traces.js"
import type { Machine } from "../machine.js"
import type { Limits } from "../text.js"
import { apiResult, callbackParameter, isEventStream } from "./api-names.js"
import { libraryFunction } from "./functions.js"
import { approval, awaitValue } from "./promises.js"
import { deriveText, structureLimits } from "./text/parts.js"
import { zodFunction } from "./zod/builders.js"

const CALLBACK_PARAMETERS = [0, 1, 2]

/** Other callbacks that top-level code hands over may never be called. */
const TIMER = /^(?:set(?:Timeout|Interval|Immediate)|queueMicrotask|process\.nextTick)$/

/** APIs whose results never repeat their arguments. */
const NEVER_ECHOES =
  /^(?:fs|os|process|console|Date|Math|child_process|setTimeout|setInterval|Symbol|opencode:\w+)\b|^bun\.(?:file\(\)\.|sleep)/

const CACHE_PACKAGE = /^(?:lru-cache|quick-lru|node-cache|@isaacs\/ttlcache)$/

const RUNS_IN_PAGE = /\.(?:evaluate|evaluateHandle|waitForFunction)$/

function limited(api: ApiValue, made: Call, limits: Limits): Value {
  const down = (known: Constraints): Constraints =>
    limits.alphabet === undefined ? meet(structureLimits(known), limits) : limits
  const taints = flatMap(taintsIn([api, ...made.items]), (taint) => leavesOf(taint, made))
  return taints.length ? anyOf(taints.map((taint) => deriveText(taint, { key: `?${api.name}`, down }))) : SOME_STRING
}

/** The functions among the arguments. A tool's `execute` in an object is being defined, not called. */
function callbacksIn(machine: Machine, { args }: Call): Value[] {
  const condition = flatMap(args, (value) => optionsOf(value).map((option) => option.value))
  const inObjects = flatMap(condition, (value) =>
    value.kind === "object" && machine.task.kind === "run"
      ? flatMap([...value.properties], ([key, cell]) => (key === "execute" ? [] : cell.value))
      : [],
  )
  return [...condition, ...inObjects].filter(
    (value) => isCallable(value) && !(value.kind === "function" && value.isGetter),
  )
}

/** A function for a browser page gets the call's other arguments, after the element if it has a parameter to spare. */
function pageArguments(callback: Value, { args }: Call): Value[] {
  const declared = callback.kind === "function" && "parameters" in callback.node ? callback.node.parameters.length : 0
  return declared >= args.length ? [UNKNOWN, ...args.slice(1)] : args.slice(1)
}

function runCallbacks(machine: Machine, api: ApiValue, made: Call): void {
  const [first] = made.args
  const list = first && (first.kind === "array" || (first.kind === "taint" && isList(first))) ? first : undefined
  for (const callback of callbacksIn(machine, made)) {
    const parameters: Value[] = CALLBACK_PARAMETERS.map((index) => callbackParameter(api, index))
    // A helper such as `pMap(list, fn)` hands its callback the items.
    if (list && api.module !== "child_process") parameters[0] = anyItem(itemsOf(machine, list, made))
    const condition = callback === first && RUNS_IN_PAGE.test(api.name) ? pageArguments(callback, made) : parameters
    if (api.name === "setTimeout" || api.name === "setInterval") condition.unshift(...made.args.slice(2))
    machine.perhaps(() => awaitValue(machine, invoke(machine, callback, condition, made)))
  }
}

/** The function inside a package's wrapper, such as `memoize(fn)` or `Effect.fn("name")(fn)`. */
export function wrappedFunction(api: ApiValue): Value | undefined {
  return api.module && api.module !== "?" && api.name.endsWith("()")
    ? api.earlier.at(-1)?.find(({ kind }) => kind === "function")
    : undefined
}

function resultOf(machine: Machine, api: ApiValue, made: Call, answer: CallResult | undefined): Value {
  if (answer?.kind === "gate") return approval(machine, answer.gate)
  if (answer?.kind === "limited") return limited(api, made, answer.limits)
  const taint = answer || NEVER_ECHOES.test(api.name) ? undefined : taintThrough([api, ...made.items], api.name)
  if (taint && api.unresolved && !answer)
    machine.noteGap(api.name, made, `Model text goes into code from \`${api.unresolved}\`, which could not be read.`)
  return apiResult(api, made.args, taint)
}

/** A cache gives back what was stored, not its key. One that fills itself has a callback to follow. */
const isNewCache = ({ module }: ApiValue, { isNew, args: [options] }: Call): boolean =>
  isNew === true && CACHE_PACKAGE.test(module) && !(options?.kind === "object" && options.properties.has("fetchMethod"))

export function callApi(machine: Machine, api: ApiValue, made: Call): Value {
  const own = libraryFunction(api.name) ?? zodFunction(api.name)
  for (const value of made.args) spendOnText(partsOf(value))
  if (own) return own(machine, made)
  if (isEventStream(api) && api.name.endsWith(".next")) return machine.object(made, { done: TRUE })
  if (isNewCache(api, made)) return amended(machine.object(made), { builtIn: "Map" })
  const wrapped = wrappedFunction(api)
  if (wrapped) return call(machine, wrapped, made)
  const { task, state } = machine
  if (state.isDead()) return UNDEFINED
  for (const value of made.template ? made.args : []) noteUse(machine, value)
  const answer = task.muted ? undefined : task.observer(new CallView(machine, api, made))
  // The observer compares each event with the earlier ones.
  if (answer) spend(task.events++ / 4)
  if (made.isNew) task.constructed = apiResult(api, made.args)
  if (task.kind === "load" ? TIMER.test(api.name) : answer?.kind !== "subscription") runCallbacks(machine, api, made)
  return resultOf(machine, api, made, answer)
}
