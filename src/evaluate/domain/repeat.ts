import { STOPS_AT } from "../limits.js"
import { type AnyCell, Cell, nextSerial } from "./cell.js"
import { coarseItems } from "./coarse.js"
import { ALWAYS } from "./constraints.js"
import { Fixpoint } from "./fixpoint.js"
import { holdsItems, madeAt } from "./heap.js"
import { flatItems, segment } from "./items.js"
import { everyOption } from "./outcomes.js"
import type { State } from "./state.js"
import { Meter } from "./steps.js"
import { hasTaint } from "./text-taints.js"
import { type Item, optionsOf, type Value } from "./values.js"

/** A test of such a value tells what an earlier test showed, which may no longer be so after one more round. */
const isVerdict = (value: unknown): boolean =>
  optionsOf(value as Value).some(({ condition }) => condition.some(({ known }) => known.branches === undefined))

/** The items that a list has gained at its end. Undefined if it has changed in another way. */
function appended(before: readonly Item[], after: readonly Item[]): readonly Item[] | undefined {
  return before.every((item, index) => after[index] === item) ? after.slice(before.length) : undefined
}

/**
 * A round that has not looked at anything which it changed would only do the same again, as in
 * `for (const name of names) lines.push(describe(name))`. If this was such a round, the lists that it added to get its
 * items once more, and no further round is needed.
 */
function repeatBlindWrites(
  state: State,
  changes: ReadonlyMap<AnyCell, unknown>,
  since: number,
  isCostly: boolean,
): boolean {
  const lists = new Map<Cell<readonly Item[]>, readonly Item[]>()
  for (const [cell, before] of changes) {
    if (cell.isMarker) continue
    if (cell.isReadSince(since)) return false
    if (!holdsItems(cell)) {
      // A variable keeps only the last item. Without a second round, a test of it would clear all the items.
      if (hasTaint(cell.current as Value) || isVerdict(before) || isVerdict(cell.current)) return false
      continue
    }
    const added = appended(before as readonly Item[], cell.current)
    // One object must not stand for those of all rounds, or a write to the first item would change them all.
    if (!added || flatItems(added).some((item) => !everyOption(item, (each) => (madeAt(each) ?? 0) < since)))
      return false
    lists.set(cell, added)
  }
  for (const [cell, added] of lists) {
    const items = [...cell.current, segment([added, []].map((value) => ({ value, condition: ALWAYS })))]
    state.set(cell, isCostly ? coarseItems(items) : items)
  }
  return true
}

/**
 * Runs `round` once, and then as often as it gives anything new. Each later round may also not happen, so the state
 * at the end stands for any number of rounds from one up. Says whether the fixpoint was reached within the limit.
 */
export function repeatUntilStable(
  state: State,
  round: (hasSetVariable: boolean) => void,
  meter?: Meter,
  isCutShort?: () => boolean,
): boolean {
  const fixpoint = new Fixpoint(state, meter)
  let hasSetVariable = false
  for (let count = 0; count < STOPS_AT.rounds; count++) {
    const [region, since] = [state.open(), nextSerial()]
    if (count) state.perhaps(() => round(hasSetVariable))
    else round(false)
    state.close(region)
    const changes = state.changesSince(region)
    if (state.dead || !changes.size) return true
    // A jump out of a later round would take the earlier rounds' writes with it.
    if (!count && region.leftAt < 0 && repeatBlindWrites(state, changes, since, meter?.isOver === true)) return true
    fixpoint.absorbChanges(changes)
    hasSetVariable ||= [...changes.keys()].some((cell) => cell.holds === "value")
    const hasVerdict = (): boolean =>
      [...changes].some(([cell, before]) => cell.holds === "value" && (isVerdict(before) || isVerdict(cell.current)))
    const needsSecond = !count && (fixpoint.hasShrunk() || hasVerdict())
    if ((!fixpoint.endRound() && !needsSecond) || isCutShort?.()) return true
  }
  return false
}
