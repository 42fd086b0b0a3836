import { flatMap } from "../../util/quick.js"
import type { Site } from "../domain/code.js"
import { concat } from "../domain/concat.js"
import { holdsTaintOrCode, taintsIn } from "../domain/heap.js"
import { applyHistory, noteThrown, takeThrown } from "../domain/history.js"
import { elementOf, isList, throughUnknown } from "../domain/taint.js"
import { fewTaints, taintsInText } from "../domain/text-taints.js"
import { allOf, anyOf } from "../domain/union.js"
import { type Native, SOME_STRING, type Taint, textValue, UNDEFINED, UNKNOWN, type Value } from "../domain/values.js"
import { WIDENS_AT } from "../limits.js"
import type { Machine } from "../machine.js"
import type { JumpTarget } from "../task.js"
import { resumeJobs, runJobs } from "./jobs.js"
import { initProperty } from "./properties.js"

/** Ends the current path. The nearest `catch` finds the value in the state's history. */
export function throwValue(machine: Machine, value: Value, site: Site): Value {
  const { state, task } = machine
  if (state.dead) return UNDEFINED
  if (!task.openTries) runJobs(machine)
  noteThrown(state, value)
  task.throws.push({ site, catches: task.openCatches })
  state.dead = true
  return UNDEFINED
}

/** Marks the thrown value that stands for an API's error. It is never called. */
const QUOTES = (): Value => UNDEFINED

/** An API that fails names its input, as in `ENOENT: no such file or directory, open '…'`. */
export function mayThrowQuoting({ state }: Machine, taints: readonly Taint[]): void {
  if (taints.length) noteThrown(state, { kind: "native", run: QUOTES, bound: taints })
}

const isQuote = (value: Value): value is Native => value.kind === "native" && value.run === QUOTES

/** Any other field of an error, such as `path` or `actual`, may hold the input. */
const OWN_FIELDS = [
  "name",
  "code",
  "errno",
  "status",
  "statusCode",
  "signal",
  "exitCode",
  "stdout",
  "stderr",
  "response",
]

function errorQuoting(machine: Machine, quotes: readonly Native[]): Value[] {
  const taints = taintsInText(
    textValue(
      flatMap(quotes, ({ bound = [] }) => bound as Taint[]),
      0,
    ),
  )
  if (!taints.length) return []
  const quoted = allOf(
    fewTaints(taints).map((taint) => throughUnknown(isList(taint) ? elementOf(taint) : taint, "error")),
  )
  const message = concat(SOME_STRING, quoted, SOME_STRING)
  const error = machine.object(undefined, { message, stack: message })
  for (const name of OWN_FIELDS) initProperty(machine, error, name, UNKNOWN)
  error.others.current = anyOf([quoted, UNKNOWN])
  return [error]
}

/** The same errors with one quote for all, and without those that an unknown error stands for. */
export function fewThrown(thrown: readonly Value[]): Value[] {
  const taints = fewTaints(flatMap(thrown.filter(isQuote), ({ bound = [] }) => bound as Taint[]))
  const own = thrown.filter((value) => !isQuote(value) && holdsTaintOrCode([value]))
  const isRepeat = (value: Value, index: number): boolean =>
    value.kind === "object" &&
    own.slice(0, index).filter((each) => each.kind === "object" && each.site?.node === value.site?.node).length >=
      WIDENS_AT.storedObjects
  const quoted = [...taints, ...taintsIn(own.filter(isRepeat))]
  const kept = own.filter((value, index) => !isRepeat(value, index))
  return quoted.length ? [...kept, { kind: "native", run: QUOTES, bound: quoted }] : kept
}

/** The thrown values that an unknown error does not stand for, as they hold taint or code. */
export function errorsAmong(machine: Machine, thrown: readonly Value[]): Value[] {
  const own = [...new Set(thrown)].filter((value) => !isQuote(value) && holdsTaintOrCode([value]))
  return [...own, ...errorQuoting(machine, thrown.filter(isQuote))]
}

/**
 * Runs `body`, and `recover` for when it throws. Any step may throw, so `recover` starts with none of the guards and
 * approvals of `body`, and with each variable at any of the values that `body` gave it.
 */
export function recovering(machine: Machine, body: () => Value, recover: (thrown: readonly Value[]) => Value): Value {
  const { state, task } = machine
  const firstJob = task.jobs.length
  let hasEnded = false
  const attempt = (): Value => {
    task.openTries++
    const value = body()
    task.openTries--
    hasEnded = !state.dead
    return value
  }
  return state.attempt(attempt, (from, region) => {
    // A callback that was set up before the throw still runs. Where `body` can end, the join with that path keeps it.
    if (!hasEnded) resumeJobs(machine, task.jobs.slice(firstJob))
    const thrown = takeThrown(state, from)
    applyHistory(state, from, region.openedAt, thrown)
    return recover(thrown)
  })
}

/** What a `catch` is given. */
export const caughtValue = (machine: Machine, thrown: readonly Value[]): Value =>
  anyOf([...errorsAmong(machine, thrown), machine.unknownObject()])

/** Runs `body`, and then `cleanUp` on every way out of it: its end, a jump or a throw. */
export function withCleanUp(machine: Machine, body: () => void, cleanUp: () => void): void {
  const { state, task } = machine
  const guarded = (): Value => {
    task.targets.push({ onLeave: cleanUp })
    body()
    task.targets.pop()
    return UNDEFINED
  }
  recovering(machine, guarded, (thrown) => {
    cleanUp()
    for (const value of thrown) noteThrown(state, value)
    state.dead = true
    return UNDEFINED
  })
  cleanUp()
}

/** Does what each statement around the current one has to when a jump leaves it, down to `target` or out of them all. */
export function leaveStatements({ task, state }: Machine, target?: JumpTarget): void {
  const { targets } = task
  for (let index = targets.length - 1; index >= 0 && targets[index] !== target && !state.dead; index--) {
    const { onLeave } = targets[index] as JumpTarget
    if (!onLeave) continue
    task.targets = targets.slice(0, index)
    onLeave()
  }
  task.targets = targets
}
