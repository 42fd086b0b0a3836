import { amended } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import type { Cell } from "../domain/cell.js"
import type { Site } from "../domain/code.js"
import { ALWAYS } from "../domain/constraints.js"
import { holdsTaintOrCode, taintsIn } from "../domain/heap.js"
import { taintKey } from "../domain/keys.js"
import { refresh } from "../domain/refresh.js"
import type { State } from "../domain/state.js"
import { keepOptions } from "../domain/union.js"
import {
  type Call,
  constantOf,
  FALSE,
  type Native,
  PENDING,
  type PromiseValue,
  TRUE,
  UNDEFINED,
  type Value,
} from "../domain/values.js"
import type { Machine } from "../machine.js"
import { resumeInRun } from "./jobs.js"
import { natively } from "./natives.js"

// Makes promises and settles them. What happens when code waits for one is in awaiting.ts.

export function newPromiseValue({ state }: Machine, result: Value, isOpen = false): PromiseValue {
  return {
    kind: "promise",
    result: state.cell(result),
    error: state.cell(PENDING),
    isOpen,
    condition: ALWAYS,
    gates: [],
  }
}

export const resolved = (machine: Machine, value: Value): PromiseValue => newPromiseValue(machine, value)

export function rejected(machine: Machine, error: Value): PromiseValue {
  const promise = newPromiseValue(machine, PENDING)
  promise.error.current = error
  return promise
}

/** A promise that is settled by the two functions which come with it. */
export function pendingPromise(
  machine: Machine,
  site: Site,
): Record<"resolve" | "reject", Native> & { promise: PromiseValue } {
  const { state, lateSettlements } = machine
  const lasting = (): Cell<Value> => state.cell(PENDING, { born: -1, made: -1 })
  const shared = remember(lateSettlements, site.node, () => ({ result: lasting(), error: lasting(), waiter: {} }))
  const promise = amended(newPromiseValue(machine, PENDING, true), {
    late: { ...shared, isAwaited: state.cell(FALSE) },
  })
  const settler = (side: Value): Native => ({
    kind: "native",
    run: natively(machine, runSettler),
    bound: [promise, side],
  })
  return { promise, resolve: settler(TRUE), reject: settler(FALSE) }
}

function runSettler(machine: Machine, call: Call, [promise, fulfils]: readonly Value[]): Value {
  if (promise?.kind === "promise")
    callResolver(machine, promise, constantOf(fulfils) ? "result" : "error", call.args[0] ?? UNDEFINED, call)
  return UNDEFINED
}

/** Only the first call counts, but callbacks are not analysed in the order in which they run, so each one may. */
export function callResolver(
  machine: Machine,
  promise: PromiseValue,
  side: "result" | "error",
  value: Value,
  site: Site,
): void {
  const { late } = promise
  machine.task.settlements++
  if (late?.isAwaited.current === TRUE && (late.waiter.resume ?? addsTo(promise[side], value))) {
    settle(machine.state, late[side], value)
    if (late.waiter.resume) resumeInRun(machine, site, late.waiter.resume)
  }
  settle(machine.state, promise[side], value)
}

/** Whether a value has taint or code that a promise has not been settled with so far. */
function addsTo(settled: Cell<Value>, value: Value): boolean {
  if (settled.value === PENDING) return holdsTaintOrCode([value])
  const known = new Set(taintsIn([settled.value]).map(taintKey))
  return taintsIn([value]).some((taint) => !known.has(taintKey(taint)))
}

export function settle(state: State, cell: Cell<Value>, value: Value): void {
  if (cell.value === PENDING) state.write(cell, value)
  else state.add(cell, value)
}

/** What a promise is settled with on the paths where it is. Undefined if there are none. */
export function settledIn(cell: Cell<Value>): Value | undefined {
  const value = keepOptions(refresh(cell.value), (option) => option !== PENDING)
  return value === PENDING ? undefined : value
}
