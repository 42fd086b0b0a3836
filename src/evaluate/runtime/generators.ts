import { amended } from "../../util/quick.js"
import type { Cell } from "../domain/cell.js"
import type { Site } from "../domain/code.js"
import { noteThrown } from "../domain/history.js"
import { refresh } from "../domain/refresh.js"
import { anyOf, mapOptions } from "../domain/union.js"
import { type ArrayValue, UNDEFINED, type Value } from "../domain/values.js"
import type { Machine } from "../machine.js"
import { resumeInRun, runJobs } from "./jobs.js"
import { namedOf, ownCell, symbolKey } from "./properties.js"

// A generator is held as the list of all that it yields. Its body is a job, which runs again when `next` sends it a
// value or when a variable that it reads has changed.

const SLOTS = {
  sent: symbolKey("sent"),
  injected: symbolKey("injected"),
  returned: symbolKey("returned"),
  error: symbolKey("error"),
}

type Slot = keyof typeof SLOTS

export const isGenerator = (value: Value): value is ArrayValue =>
  value.kind === "array" && value.named?.properties.has(SLOTS.returned) === true

export const generatorSlot = (machine: Machine, generator: ArrayValue, name: Slot): Cell<Value> =>
  ownCell(machine, namedOf(machine, generator), SLOTS[name])

export function newGenerator(machine: Machine, site: Site): ArrayValue {
  const fields = Object.fromEntries(Object.values(SLOTS).map((key) => [key, UNDEFINED]))
  return amended(machine.array([], site), { named: machine.object(site, fields) })
}

const bodies = new WeakMap<object, () => void>()

/** Keeps the body of a generator that is made before any run, for the runs that send it something. */
export const keepBody = ({ items }: ArrayValue, body: () => void): void => void bodies.set(items, body)

export function send(machine: Machine, generator: ArrayValue, slot: Slot, value: Value, site: Site): void {
  machine.state.add(generatorSlot(machine, generator, slot), value)
  const body = bodies.get(generator.items)
  if (body) resumeInRun(machine, site, body)
}

/** Brings a generator up to date before its items are used, and throws what its body may have. */
export function resume(machine: Machine, generator: ArrayValue): void {
  runJobs(machine)
  const error = generatorSlot(machine, generator, "error").value
  if (error !== UNDEFINED) noteThrown(machine.state, error)
}

/** What a package that drives a generator to its end makes of it, as Effect and `co` do. */
export const drivenResult = (machine: Machine, value: Value): Value =>
  mapOptions(value, (option) => {
    if (!isGenerator(option)) return option
    const returned = refresh(generatorSlot(machine, option, "returned").value)
    return option.items.value.length ? anyOf([option, returned]) : returned
  })
