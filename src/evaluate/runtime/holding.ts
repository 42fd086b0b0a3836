import { flatMap } from "../../util/quick.js"
import { Cell } from "../domain/cell.js"
import { forEachReachable, isCode, taintsIn } from "../domain/heap.js"
import { taintKey } from "../domain/keys.js"
import { everyOption } from "../domain/outcomes.js"
import { heldEntry, shownEntry, storedAround } from "../domain/stored.js"
import { detached } from "../domain/taint.js"
import { hasTaint } from "../domain/union.js"
import { isPrimitive, optionsOf, sizeOf, type Value } from "../domain/values.js"
import { WIDENS_AT } from "../limits.js"
import { Machine } from "../machine.js"

// An object of a package may keep whatever it is given, and give it back from any of its members.

const isPassedOn = (value: Value): boolean =>
  hasTaint(value) ||
  !everyOption(value, (option) => isPrimitive(option) || (option.kind === "api" && option.stored.made < 0))

export function holdsFunction(value: Value): boolean {
  let found = false
  forEachReachable([value], (each) => (found ||= isCode(each)), false)
  return found
}

/**
 * What an API that already holds much keeps of a value: each kind of taint once, and the value itself only if there is
 * a function in it, or if it is an object that the call is there to store.
 */
function outlined(value: Value, held: readonly Value[], isStore: boolean): readonly Value[] {
  if (holdsFunction(value) || (isStore && !everyOption(value, isPrimitive))) return [value]
  const known = new Set(flatMap(held, (each) => (each.kind === "taint" && !each.origin.depth ? taintKey(each) : [])))
  return taintsIn([value])
    .filter((taint) => !known.has(taintKey(taint)) && known.add(taintKey(taint)))
    .map(detached)
}

/** What a call is there for, as far as its name shows. A package forgets a request once the entry point has returned. */
export type Purpose = "store" | "request" | "other"

export function hold(
  { state }: Machine,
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
    if (held.includes(given)) continue
    for (const value of isCrowded ? outlined(given, held, purpose === "store") : [given]) {
      const entry = purpose === "request" && !holdsFunction(value) ? shownEntry : heldEntry
      if (optionsOf(value).some((option) => !held.includes(option.value))) state.add(stored, entry(path, value))
    }
  }
}
