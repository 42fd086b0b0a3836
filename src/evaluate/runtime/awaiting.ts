import { isBuiltin } from "node:module"
import { amended } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import { unlessInside } from "../../util/unless-inside.js"
import type { Site } from "../domain/code.js"
import { knownIn, onBranch } from "../domain/conditions.js"
import { ALWAYS, newChoice, type PathCondition } from "../domain/constraints.js"
import { taintsIn } from "../domain/heap.js"
import { applyHistory, noteThrown, takeThrown } from "../domain/history.js"
import { decided, everyOption, judge } from "../domain/outcomes.js"
import { refresh } from "../domain/refresh.js"
import { anyOf } from "../domain/union.js"
import {
  constantOf,
  FALSE,
  isCallable,
  optionsOf,
  PENDING,
  type PromiseValue,
  TRUE,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import type { Gate } from "../evaluator.js"
import type { Machine } from "../machine.js"
import { errorsAmong, mayThrowQuoting } from "./exceptions.js"
import { finishJob, runJobs, startJob } from "./jobs.js"
import { getMember } from "./members.js"
import { findProperty } from "./properties.js"
import { newPromiseValue, pendingPromise, resolved, settle, settledIn } from "./settling.js"

export function approval(machine: Machine, gate: Gate): PromiseValue {
  machine.task.unrepeatables++
  const condition = [{ fact: machine.approvals, known: { gates: [[gate]] } }]
  return amended(resolved(machine, UNDEFINED), { condition, gates: [gate] })
}

function passGates(machine: Machine, { gates, condition }: PromiseValue): void {
  const { state, task } = machine
  for (const gate of gates) gate.awaited = true
  task.awaitedGates.push(...gates)
  task.unrepeatables += gates.length
  for (const [gate, ...others] of knownIn(condition, machine.approvals).gates ?? []) {
    if (!gate || others.length) continue
    const passed = remember(task.passedGates, gate, () => state.cell(FALSE, task.owner))
    passed.isMarker = true
    if (!state.dead) state.set(passed, TRUE)
  }
}

/** Widening can make a promise that is fulfilled with itself. Awaiting it again inside would add nothing. */
const awaitPromise = (machine: Machine, promise: PromiseValue): Value =>
  unlessInside(promise.result, () => withLateValues(machine, promise)) ?? UNKNOWN

function withLateValues(machine: Machine, promise: PromiseValue): Value {
  const { state, task } = machine
  const { late, result } = promise
  if (!late) return settledValue(machine, promise)
  const isPending = result.value === PENDING
  // These are set directly, so that no branch undoes them: the code keeps waiting on every path of its caller.
  if (isPending || task.jobStart > 0) late.isAwaited.current = TRUE
  if (isPending) late.waiter.resume = task.asyncCode.at(-1) ?? late.waiter.resume
  const [value, error] = [settledIn(late.result), settledIn(late.error)]
  if (error) noteThrown(state, error)
  if (!value) return settledValue(machine, promise)
  return state.either(
    () => settledValue(machine, promise),
    () => unwrapped(machine, value),
  )
}

function settledValue(machine: Machine, promise: PromiseValue): Value {
  const { state } = machine
  const error = settledIn(promise.error)
  for (const { value } of error ? optionsOf(error) : []) noteThrown(state, value)
  // The branches that a job's first run took need not be those of its last.
  const hasRunAgain = Number(constantOf(promise.job?.current)) > 0
  if (promise.job) finishJob(machine, promise.job)
  passGates(machine, promise)
  state.assume(hasRunAgain ? promise.condition.filter(({ known }) => known.branches === undefined) : promise.condition)
  // `if (!isValid(name)) return reject()` is a guard: the code goes on only on the paths that called `resolve`.
  const fulfilled = judge(refresh(promise.result.value), (option) => decided(option !== PENDING)).yes
  if (fulfilled) state.assume(fulfilled)
  else if (!promise.isOpen) state.dead = true
  return fulfilled ? unwrapped(machine, settledIn(promise.result) ?? UNKNOWN) : UNKNOWN
}

/** What `await` would call on an object: its own `then`, or that of the promise which its class extends. */
function thenOf(value: Value): Value | undefined {
  if (value.kind !== "object" || value.builtIn) return undefined
  const then = findProperty(value, "then")?.value
  if (!then) return value.spread?.kind === "promise" ? value.spread : undefined
  return optionsOf(then).some((option) => isCallable(option.value)) ? then : undefined
}

function awaitOption(machine: Machine, value: Value): Value {
  if (value.kind === "promise") return awaitPromise(machine, value)
  const then = thenOf(value)
  if (then?.kind === "promise") return awaitPromise(machine, then)
  const code =
    then &&
    optionsOf(then)
      .map((option) => option.value)
      .find((option) => option.kind === "function")
  const site = code ? { source: code.scope.source, node: code.node } : value.kind === "object" && value.site
  if (!then || !site) return value
  const { promise, resolve, reject } = pendingPromise(machine, site)
  machine.invoke(getMember(machine, value, "then", site), [resolve, reject], site, value)
  return awaitPromise(machine, promise)
}

/** The value inside a promise or another object with a `then`. */
export function unwrapped(machine: Machine, value: Value): Value {
  if (machine.state.dead || everyOption(value, (option) => option.kind !== "promise" && !thenOf(option))) return value
  return machine.forEachOption(value, (option) => awaitOption(machine, option))
}

/** `await value`. Other code gets its turn meanwhile. */
export function awaitValue(machine: Machine, value: Value): Value {
  machine.task.awaits++
  // A job that runs again from its start has just overwritten what other code wrote while it was waiting here.
  for (const [cell, written] of machine.task.interference) machine.state.add(cell, written)
  runJobs(machine)
  // `once(emitter, "close")` is rejected with an error that the emitter is given later.
  if (value.kind === "api" && !value.isKnown && isBuiltin(value.module) && machine.task.openTries)
    mayThrowQuoting(machine, taintsIn([value]))
  return unwrapped(machine, value)
}

/**
 * Runs code whose failure does not stop its caller, and which may not have finished when the caller goes on. What its
 * guards and approvals show holds only once the promise is awaited, and until then its writes are weak updates.
 */
export function deferred(machine: Machine, site: Site, body: () => Value): PromiseValue {
  const { state, task } = machine
  const [firstGate, awaits] = [task.awaitedGates.length, task.awaits]
  const promise = newPromiseValue(machine, PENDING)
  let condition: PathCondition | undefined
  const run = (): void => {
    const outcome = runApart(machine, body)
    const [result, error] = [outcome.value, outcome.errors.length ? anyOf(outcome.errors) : undefined]
    for (const [cell, value] of [
      [promise.result, result],
      [promise.error, error],
    ] as const) {
      if (value && condition) settle(state, cell, value)
      else if (value) cell.current = value
    }
    condition ??= outcome.condition
  }
  if (task.kind !== "run") task.asyncCode.push(() => void runApart(machine, body))
  const job = startJob(machine, site, run, () => task.awaits > awaits)
  if (task.kind !== "run") task.asyncCode.pop()
  const gates = task.awaitedGates.splice(firstGate)
  for (const gate of gates) gate.awaited = false
  return amended(promise, { condition, gates, job: job?.latest })
}

interface Outcome {
  /** Undefined if the code always throws. */
  value: Value | undefined
  errors: readonly Value[]
  /** What holds if it ran to its end. */
  condition: PathCondition
}

/** Runs `body` and goes on whether it finished, threw or is still waiting. */
export function runApart(machine: Machine, body: () => Value): Outcome {
  const { state, task } = machine
  const outcome: Outcome = { value: undefined, errors: [], condition: ALWAYS }
  const [choice, start] = [newChoice(), state.history.length]
  const finish = (): Value => {
    const region = state.open()
    task.openTries++
    const value = body()
    task.openTries--
    if (!state.isDead()) Object.assign(outcome, { value: refresh(value), condition: state.factsSince(region) })
    state.forgetFacts(region)
    if (state.history.length > start) state.assume(onBranch(choice, 0))
    return state.close(region)
  }
  state.attempt(finish, (from, region) => {
    const thrown = takeThrown(state, from)
    const hasWritten = applyHistory(state, from, region.openedAt, thrown)
    outcome.errors = errorsAmong(machine, thrown)
    if (hasWritten) state.assume(onBranch(choice, 1))
    if (hasWritten) outcome.condition = [...outcome.condition, ...onBranch(choice, 0)]
    else if (outcome.value) state.dead = true
    return UNDEFINED
  })
  return outcome
}
