import { STOPS_AT } from "../limits.js"
import { Fixpoint } from "./fixpoint.js"
import type { State } from "./state.js"
import { Meter } from "./steps.js"
import { optionsOf, type Value } from "./values.js"

/** A test of such a value tells what an earlier test showed, which may no longer be so after one more round. */
const isVerdict = (value: unknown): boolean =>
  optionsOf(value as Value).some(({ condition }) => condition.some(({ known }) => known.branches === undefined))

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
    const region = state.open()
    if (count) state.perhaps(() => round(hasSetVariable))
    else round(false)
    state.close(region)
    const changes = state.changesSince(region)
    if (state.dead || !changes.size) return true
    fixpoint.absorbChanges(changes)
    hasSetVariable ||= [...changes.keys()].some((cell) => cell.holds === "value")
    const hasVerdict = (): boolean =>
      [...changes].some(([cell, before]) => cell.holds === "value" && (isVerdict(before) || isVerdict(cell.current)))
    const needsSecond = !count && (fixpoint.hasShrunk() || hasVerdict())
    if ((!fixpoint.endRound() && !needsSecond) || isCutShort?.()) return true
  }
  return false
}
