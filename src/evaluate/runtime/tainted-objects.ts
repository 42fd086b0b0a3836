import { amended } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import { Cell } from "../domain/cell.js"
import type { Site } from "../domain/code.js"
import { Fact, NOTHING } from "../domain/constraints.js"
import { fieldOf } from "../domain/taint.js"
import { type Origin, type Taint, taintValue, type Value } from "../domain/values.js"
import type { Machine } from "../machine.js"
import { readAt } from "./traces.js"

// The model's objects can be assigned to and copied like any others. What the code writes is kept on their origins.

/** The same value without what the current branch has shown of it, for a cell that outlives the branch. */
export const unchecked = ({ origin, parent, step }: Taint): Taint =>
  taintValue(origin, NOTHING, NOTHING, parent && unchecked(parent), step)

/** The cell that `args.name = …` writes to. Until then, and on other paths, it holds the value that was sent. */
export function overwriteCell({ state, task }: Machine, taint: Taint, key: string, site: Site): Cell<Value> {
  return remember((taint.origin.overwritten ??= new Map<string, Cell<Value>>()), key, () => {
    task.revision++
    return state.cell(unchecked(readAt(fieldOf(taint, key), site)), task.owner)
  })
}

const copied = new WeakSet<Fact>()

/** A deep copy of tainted data is held as that data itself. From then on, a write may have gone to either of the two. */
export const noteCopied = ({ origin }: Taint): void => void copied.add(origin.fact)

export function standsForCopies({ origin }: Taint): boolean {
  for (let fact: Fact | undefined = origin.fact; fact; fact = fact.holder) if (copied.has(fact)) return true
  return false
}

const asSent = new WeakMap<Origin, Origin>()

/**
 * A tainted object as it was sent, without what the code assigns to its fields. A copy keeps its values when the
 * original changes later. Tests of either still count for both, as they share their facts.
 */
export function withoutAssignments(taint: Taint): Taint {
  const origin = remember(asSent, taint.origin, () =>
    amended(taint.origin, { overwritten: undefined, items: undefined }),
  )
  asSent.set(origin, origin)
  return taintValue(origin, taint.known, taint.seen, taint.parent, taint.step)
}
