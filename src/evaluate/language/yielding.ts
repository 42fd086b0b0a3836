import { amended, flatMap } from "../../util/quick.js"
import type { Site } from "../domain/code.js"
import { taintsIn } from "../domain/heap.js"
import { noteThrown } from "../domain/history.js"
import { flatItems, thinnedOut } from "../domain/items.js"
import { refresh } from "../domain/refresh.js"
import { anyOf } from "../domain/union.js"
import { type ArrayValue, type Call, identityOf, type Item, UNDEFINED, UNKNOWN, type Value } from "../domain/values.js"
import type { Machine } from "../machine.js"
import { awaitValue, runApart } from "../runtime/awaiting.js"
import { generatorSlot, isGenerator, keepBody, newGenerator } from "../runtime/generators.js"
import { itemsOf } from "../runtime/iteration.js"
import { startJob } from "../runtime/jobs.js"
import { settledIn } from "../runtime/settling.js"
import { push } from "../runtime/stores.js"

/** What the running generator's consumer sends or throws into it goes on to the one that it delegates to. */
function delegateTo(machine: Machine, inner: ArrayValue): void {
  const outer = machine.task.frames.at(-1)?.generator
  if (!outer) return
  for (const slot of ["sent", "injected"] as const)
    machine.state.add(generatorSlot(machine, inner, slot), generatorSlot(machine, outer, slot).value)
}

/** Calls a generator function. `run` analyses its body, which yields into the list that it is given. */
export function startGenerator(machine: Machine, made: Call, run: (target: ArrayValue) => Value): Value {
  const { state } = machine
  const generator = newGenerator(machine, made)
  const returned = generatorSlot(machine, generator, "returned")
  if (made.isAwaited) {
    delegateTo(machine, generator)
    state.write(returned, run(generator))
    return generator
  }
  let isFirst = true
  const body = (): void => {
    let target = generator
    const from = state.history.length
    const { value = UNDEFINED, errors } = runApart(machine, () =>
      run((target = amended(machine.array([], made), { named: generator.named }))),
    )
    // A body that never ends, or that throws, has still yielded all that it did on the way.
    const items = target.items.value
    const kept = new Set(flatItems(items).map(identityOf))
    const lists = state.history.slice(from).filter(({ cell }) => cell === target.items)
    const lost = new Set(
      flatMap(lists, (write) => flatItems(write.value as Item[])).filter((item) => !kept.has(identityOf(item))),
    )
    const complete = [...items, ...thinnedOut([...lost])]
    if (isFirst) state.write(generator.items, complete)
    else push(machine, generator, thinnedOut(complete))
    isFirst = false
    state.add(returned, value)
    for (const error of errors) state.add(generatorSlot(machine, generator, "error"), error)
  }
  if (machine.task.kind !== "run") keepBody(generator, body)
  startJob(machine, made, body)
  return generator
}

/** `yield value`, which gives whatever the consumer sends. */
export function yieldValue(machine: Machine, value: Value): Value {
  const frame = machine.task.frames.at(-1)
  if (!frame?.generator) return UNKNOWN
  const { generator, isAsync } = frame
  push(machine, generator, [isAsync ? awaitValue(machine, value) : value])
  const injected = generatorSlot(machine, generator, "injected").value
  if (injected !== UNDEFINED) noteThrown(machine.state, injected)
  // A package that drives a generator sends back what each yielded promise resolves to.
  const driven = value.kind === "promise" ? [settledIn(value.result) ?? UNKNOWN] : []
  return refresh(anyOf([UNKNOWN, generatorSlot(machine, generator, "sent").value, ...driven]))
}

/** `yield* value`. On what is no collection, it is how Effect awaits. */
export function yieldEach(machine: Machine, value: Value, site: Site): Value {
  const generator = machine.task.frames.at(-1)?.generator
  return machine.forEachOption(value, (option) => {
    if (option.kind === "promise" || !generator) return awaitValue(machine, option)
    const isUnknown = option.kind === "api" || option.kind === "unknown"
    if (isGenerator(option)) delegateTo(machine, option)
    if (!isUnknown || taintsIn([option]).length) push(machine, generator, itemsOf(machine, option, site))
    return isGenerator(option) ? refresh(generatorSlot(machine, option, "returned").value) : option
  })
}
