import { flatMap } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import { Cell } from "../domain/cell.js"
import { isFinite } from "../domain/constraints.js"
import { forEachReachable, isCode, taintsIn } from "../domain/heap.js"
import { taintKey } from "../domain/keys.js"
import { everyOption } from "../domain/outcomes.js"
import { heldEntry, shownEntry, storedAround } from "../domain/stored.js"
import { detached } from "../domain/taint.js"
import { hasTaint } from "../domain/text-taints.js"
import { anyOf } from "../domain/union.js"
import { isPrimitive, optionsOf, sizeOf, type Taint, type Value } from "../domain/values.js"
import { WIDENS_AT } from "../limits.js"
import { Machine } from "../machine.js"
import { noteStored } from "./summary-objects.js"

// An object of a package may keep whatever it is given, and give it back from any of its members.

const isPassedOn = (value: Value): boolean =>
  hasTaint(value) ||
  !everyOption(value, (option) => isPrimitive(option) || (option.kind === "api" && option.stored.made < 0))

export function holdsFunction(value: Value): boolean {
  let found = false
  forEachReachable([value], (each) => (found ||= isCode(each)), false)
  return found
}

/** The taint in a value that the held values do not stand for yet. A number or a choice among constants is left out. */
function newTaints(value: Value, held: readonly Value[]): Taint[] {
  const known = new Set(flatMap(held, (each) => (each.kind === "taint" && !each.origin.depth ? taintKey(each) : [])))
  return taintsIn([value]).filter((taint) => !isFinite(taint.known) && !known.has(taintKey(taint)))
}

/** One entry serves all the taints of a kind, so that paths which store the same kind leave nothing to join. */
function entryOfTaint({ task }: Machine, make: typeof heldEntry, path: string, taint: Taint): Value {
  const key = `${make === shownEntry} ${path} ${taintKey(taint)}`
  return remember(task.taintEntries, key, () => make(path, detached(taint)))
}

/** What a call is there for, as far as its name shows. A package forgets a request once the entry point has returned. */
export type Purpose = "store" | "request" | "other"

/**
 * Lets an API hold some values. One that holds much keeps each kind of taint once, and a value itself only if there is
 * a function in it, or if it is an object that the call is there to store.
 */
export function hold(
  machine: Machine,
  stored: Cell<Value>,
  member: string,
  values: readonly Value[],
  purpose: Purpose = "other",
): void {
  for (const given of values.filter(isPassedOn)) {
    const isCrowded = sizeOf(stored.value) > WIDENS_AT.heldValues
    // An object that holds much no longer tells its members apart.
    const path = isCrowded && member.includes(")") ? member.slice(0, member.indexOf(")") + 1) : member
    const held = flatMap(storedAround({ name: path, stored }), (entry) =>
      entry.isHeld && entry.depth <= 0 ? entry.value : [],
    )
    if (held.includes(given) || optionsOf(given).every(({ value }) => held.includes(value))) continue
    const hasCode = (isCrowded || purpose === "request") && holdsFunction(given)
    const entry = purpose === "request" && !hasCode ? shownEntry : heldEntry
    if (!isCrowded || hasCode || (purpose === "store" && !everyOption(given, isPrimitive))) {
      if (isCrowded) noteStored(machine, given)
      machine.state.add(stored, entry(path, given))
      continue
    }
    const entries = newTaints(given, held).map((taint) => entryOfTaint(machine, entry, path, taint))
    if (entries.length) machine.state.add(stored, anyOf(entries))
  }
}
