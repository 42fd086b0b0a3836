import { amended } from "../../util/quick.js"
import type { Site } from "../domain/code.js"
import { ALWAYS } from "../domain/constraints.js"
import { flatItems, itemsFrom, repeated } from "../domain/items.js"
import { refresh } from "../domain/refresh.js"
import { anyOf, mapOptions } from "../domain/union.js"
import {
  type Call,
  isCallable,
  type Item,
  literal,
  type Native,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import { callAt, type Machine } from "../machine.js"
import { awaitValue, deferred, unwrapped } from "../runtime/awaiting.js"
import { caughtValue, recovering, throwValue, withCleanUp } from "../runtime/exceptions.js"
import { itemsOf } from "../runtime/iteration.js"
import { natively } from "../runtime/natives.js"
import { pendingPromise, rejected, resolved, settledIn } from "../runtime/settling.js"
import { flatMapItems } from "../runtime/walking.js"
import { firstOf, type Functions } from "./arguments.js"

const isPassed = (handler: Value | undefined): handler is Value => handler !== undefined && handler.kind !== "literal"

/** Awaits a promise, and hands its value or its error to a handler. */
function handle(
  machine: Machine,
  promise: Value,
  onValue: (value: Value) => Value,
  onError?: (error: Value) => Value,
): Value {
  const { state, task } = machine
  const wait = (): Value => awaitValue(machine, promise)
  if (!onError) return onValue(wait())
  const firstGate = task.awaitedGates.length
  const end = state.open()
  const value = recovering(machine, wait, (thrown) => {
    const gates = task.awaitedGates.slice(firstGate)
    const result = onError(caughtValue(machine, thrown))
    for (const gate of state.isDead() ? [] : gates) gate.caught = true
    state.jump(end, result)
    return UNDEFINED
  })
  return state.close(end, state.isDead() ? UNDEFINED : onValue(value))
}

/** The promise of some code's result. Where that is awaited at once, the code simply runs to its end. */
const later = (machine: Machine, call: Call, body: () => Value): Value =>
  call.isAwaited ? resolved(machine, body()) : deferred(machine, call, body)

export const PROMISE_METHODS: ReadonlySet<string> = new Set(["then", "catch", "finally"])

export function promiseMethod(machine: Machine, promise: Value, name: string, call: Call): Value {
  const [first, second] = call.args
  const run = (handler: Value, args: readonly Value[]): Value =>
    unwrapped(machine, machine.call(handler, callAt(call, args, { isAwaited: true })))
  const handlerOf = (handler: Value | undefined): ((value: Value) => Value) | undefined =>
    isPassed(handler) ? (value) => run(handler, [value]) : undefined
  return later(machine, call, () => {
    if (name !== "finally")
      return handle(
        machine,
        promise,
        (name === "then" && handlerOf(first)) || refresh,
        handlerOf(name === "then" ? second : first),
      )
    let value: Value = UNDEFINED
    withCleanUp(
      machine,
      () => void (value = awaitValue(machine, promise)),
      () => void (isPassed(first) && run(first, [])),
    )
    return refresh(value)
  })
}

function newPromise(machine: Machine, call: Call): Value {
  const { promise, resolve, reject } = pendingPromise(machine, call)
  const { error, condition, gates } = deferred(machine, call, () =>
    unwrapped(machine, machine.call(firstOf(call), callAt(call, [resolve, reject], { isAwaited: true }))),
  )
  const thrown = settledIn(error)
  if (thrown) machine.state.add(promise.error, thrown)
  return amended(promise, { condition, gates })
}

const promisesIn = (machine: Machine, call: Call): readonly Item[] => itemsOf(machine, firstOf(call), call)

const eachAwaited = (machine: Machine, call: Call, wait: (promise: Value) => Value): Value =>
  later(machine, call, () => {
    awaitValue(machine, UNDEFINED)
    return machine.array(
      flatMapItems(machine, promisesIn(machine, call), call, (item) => [wait(item)]),
      call,
    )
  })

const outcomeOf = (machine: Machine, promise: Value, site: Site): Value =>
  handle(
    machine,
    promise,
    (value) => machine.object(site, { status: literal("fulfilled"), value }),
    (reason) => machine.object(site, { status: literal("rejected"), reason }),
  )

/** The value of any one promise. The others may not have settled, so nothing is learnt from them. */
function promiseRace(machine: Machine, call: Call): Value {
  return later(machine, call, () => {
    const promises = flatItems(promisesIn(machine, call))
    const rivals = promises.map((promise) => ({ value: promise, condition: ALWAYS }))
    return promises.length ? machine.state.fork(rivals, (promise) => awaitValue(machine, promise)) : UNKNOWN
  })
}

/** When all fail, the error lists what each was rejected with. */
function promiseAny(machine: Machine, call: Call): Value {
  return later(machine, call, () =>
    handle(machine, promiseRace(machine, amended(call, { isAwaited: false })), refresh, (error) =>
      throwValue(
        machine,
        amended(machine.object(call, { errors: machine.array([repeated(error)], call) }), { spread: UNKNOWN }),
        call,
      ),
    ),
  )
}

export const promiseFunctions = (): Functions => ({
  Promise: newPromise,
  "Promise.resolve": (machine, call) =>
    firstOf(call).kind === "promise" ? firstOf(call) : resolved(machine, firstOf(call)),
  "Promise.reject": (machine, call) => rejected(machine, firstOf(call)),
  "Promise.withResolvers": (machine, call) => machine.object(call, pendingPromise(machine, call)),
  "Promise.try": (machine, call) =>
    later(machine, call, () => awaitValue(machine, machine.invoke(firstOf(call), itemsFrom(call.items, 1), call))),
  "Promise.all": (machine, call) => eachAwaited(machine, call, (promise) => unwrapped(machine, promise)),
  "Promise.allSettled": (machine, call) => eachAwaited(machine, call, (promise) => outcomeOf(machine, promise, call)),
  "Promise.race": promiseRace,
  "Promise.any": promiseAny,
  "util.promisify": promisify,
})

/** An API gives the same result whether it takes a callback or returns a promise. The project's own function is wrapped. */
function promisify(machine: Machine, call: Call): Value {
  const run = natively(machine, runPromisified)
  return mapOptions(firstOf(call), (option) => {
    if (!isCallable(option)) return option
    // `promisify.custom` is a key that is not known, so a function stored under such a key may be the result.
    const custom = option.kind === "function" ? option.statics?.others.value : undefined
    const wrapper: Native = { kind: "native", run, bound: [option] }
    return custom && isCallable(custom) ? anyOf([wrapper, custom]) : wrapper
  })
}

function runPromisified(
  machine: Machine,
  call: Call,
  [callee = UNKNOWN]: readonly Value[],
  self: Value | undefined,
): Value {
  const { promise, resolve, reject } = pendingPromise(machine, call)
  const done: Native = { kind: "native", run: natively(machine, settleFromCallback), bound: [resolve, reject] }
  machine.invoke(callee, [...call.items, done], call, self)
  return promise
}

function settleFromCallback(
  machine: Machine,
  call: Call,
  [resolve = UNKNOWN, reject = UNKNOWN]: readonly Value[],
): Value {
  const [error = UNDEFINED, value = UNDEFINED] = call.args
  return machine.when(
    error,
    () => machine.invoke(reject, [error], call),
    () => machine.invoke(resolve, [value], call),
  )
}
