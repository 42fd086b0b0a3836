import { amended, flatMap } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import { knownIn } from "../domain/conditions.js"
import { flatItems, repeated } from "../domain/items.js"
import { everyOption } from "../domain/outcomes.js"
import { mapOptions, anyOf, refresh } from "../domain/union.js"
import {
  ALWAYS,
  type Call,
  FALSE,
  isCallable,
  type Native,
  type PromiseValue,
  SOME_STRING,
  TRUE,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import type { Gate } from "../evaluator.js"
import { invoke } from "../language/calls.js"
import { flatMapItems, itemsOf } from "../language/iteration.js"
import type { Machine } from "../machine.js"

export const resolved = (value: Value): PromiseValue => ({ kind: "promise", value, condition: ALWAYS, gates: [] })

export const REJECTED: PromiseValue = { kind: "promise", value: undefined, condition: ALWAYS, gates: [] }

export function approval(machine: Machine, gate: Gate): PromiseValue {
  return {
    kind: "promise",
    value: UNDEFINED,
    condition: [{ fact: machine.approvals, known: { gates: [[gate]] } }],
    gates: [gate],
  }
}

function markPassed({ state, task }: Machine, gate: Gate): void {
  state.write(
    remember(task.passedGates, gate, () => state.cell(FALSE, -1)),
    TRUE,
  )
}

/** What an API answers in the end is its own data, not the model text that it was asked with. */
const answerOf = (value: Value): Value =>
  value.kind === "api" && value.taint && !value.unresolved ? amended(value, { taint: undefined }) : value

export function awaitValue(machine: Machine, value: Value): Value {
  if (everyOption(value, (option) => option.kind !== "promise")) return mapOptions(value, answerOf)
  return machine.forEachOption(value, (option) => {
    if (option.kind !== "promise") return answerOf(option)
    for (const gate of option.gates) gate.awaited = true
    machine.task.awaitedGates.push(...option.gates)
    for (const [gate, ...others] of knownIn(option.condition, machine.approvals).gates ?? [])
      if (gate && !others.length) markPassed(machine, gate)
    if (!option.value) machine.state.dead = true
    machine.state.assume(option.condition)
    return option.value ? awaitValue(machine, refresh(option.value)) : UNDEFINED
  })
}

/** Runs code whose failure does not stop its caller. What its guards and approvals show holds only once it is awaited. */
export function deferred(machine: Machine, body: () => Value): PromiseValue {
  const { state, task } = machine
  const firstGate = task.awaitedGates.length
  let promise = REJECTED
  const attempt = (): Value => {
    const region = state.open()
    const result = body()
    if (!state.isDead()) promise = amended(resolved(refresh(result)), { condition: state.factsSince(region) })
    state.forgetFacts(region)
    return state.close(region)
  }
  const goOnAnyway = (): Value => {
    state.dead = promise !== REJECTED
    return UNDEFINED
  }
  state.either(attempt, goOnAnyway)
  const gates = task.awaitedGates.splice(firstGate)
  for (const gate of gates) gate.awaited = false
  return amended(promise, { gates })
}

const isPassed = (handler: Value | undefined): handler is Value => handler !== undefined && handler.kind !== "literal"

function settle(
  machine: Machine,
  promise: Value,
  onValue: Value | undefined,
  onError: Value | undefined,
  call: Call,
): Value {
  const { state, task } = machine
  const firstGate = task.awaitedGates.length
  const handle = (handler: Value, value: Value): Value => awaitValue(machine, invoke(machine, handler, [value], call))
  const fulfil = (): Value => {
    const value = awaitValue(machine, promise)
    return isPassed(onValue) ? handle(onValue, value) : value
  }
  const recover = (handler: Value): Value => {
    const gates = task.awaitedGates.slice(firstGate)
    const value = handle(handler, UNKNOWN)
    for (const gate of state.isDead() ? [] : gates) gate.caught = true
    return value
  }
  return deferred(machine, () => (isPassed(onError) ? state.either(fulfil, () => recover(onError)) : fulfil()))
}

export const PROMISE_METHODS: ReadonlySet<string> = new Set(["then", "catch", "finally"])

export function promiseMethod(machine: Machine, promise: Value, name: string, call: Call): Value {
  const [first, second] = call.args
  if (name === "then") return settle(machine, promise, first, second, call)
  if (name === "catch") return settle(machine, promise, undefined, first, call)
  if (isCallable(first)) machine.perhaps(() => invoke(machine, first, [], call))
  return promise
}

export function newPromise(machine: Machine, call: Call): Value {
  const values: Value[] = []
  const settler = (list: Value[]): Native => ({
    kind: "native",
    run: ({ args }) => {
      list.push(refresh(args[0] ?? UNDEFINED))
      return UNDEFINED
    },
  })
  return deferred(machine, () => {
    invoke(machine, call.args[0] ?? UNDEFINED, [settler(values), settler([])], call)
    return values.length ? anyOf(values) : UNKNOWN
  })
}

const promisesIn = (machine: Machine, call: Call): ReturnType<typeof itemsOf> =>
  itemsOf(machine, call.args[0] ?? UNDEFINED, call)

export function promiseAll(machine: Machine, call: Call): Value {
  return deferred(machine, () =>
    machine.array(
      flatMapItems(machine, promisesIn(machine, call), (item) => [awaitValue(machine, item)]),
      call,
    ),
  )
}

/** The value of any one promise, with nothing learnt from it: the others may have settled first. */
export function promiseRace(machine: Machine, call: Call): PromiseValue {
  const values = flatMap(flatItems(promisesIn(machine, call)), (item) =>
    item.kind === "promise" ? (item.value ?? []) : mapOptions(item, answerOf),
  )
  return resolved(values.length ? anyOf(values) : UNKNOWN)
}

export function promiseAllSettled(machine: Machine, call: Call): Value {
  const outcome = machine.object(call, {
    status: SOME_STRING,
    value: promiseRace(machine, call).value ?? UNKNOWN,
    reason: UNKNOWN,
  })
  return resolved(machine.array([repeated(outcome)], call))
}
