import { isPossible, meetConditions, NOW } from "../evaluate/domain/conditions.js"
import { ALWAYS, type PathCondition } from "../evaluate/domain/constraints.js"
import { excludes } from "../evaluate/domain/cases.js"
import { taintsIn } from "../evaluate/domain/heap.js"
import type { Item, Value } from "../evaluate/domain/values.js"
import type { ApiCall, Gate } from "../evaluate/evaluator.js"
import type { View } from "../evaluate/view.js"
import type { ValueView } from "../evaluate/views.js"
import { machineOf } from "../scripts/follow.js"

// The patterns of an ask may hold an argument only on some paths, as `verbose ? [command] : ["run"]` does. On the other
// paths the user approves a value that they have not seen.

/** Past this many, the conditions are replaced by one that always holds. */
const MOST_CONDITIONS = 16

/** For each argument that some patterns may hold, the conditions under which they leave it out. */
export type Omissions = ReadonlyMap<string, readonly PathCondition[]>

const byGate = new WeakMap<Gate, Omissions>()

type Part = Item | string

const mayHold = (part: Part, argument: string): boolean =>
  typeof part !== "string" && taintsIn([part]).some(({ origin }) => origin.argument === argument)

/** The conditions under which none of the parts holds the argument. */
function whereNoneHolds(parts: readonly Part[], argument: string): PathCondition[] {
  let conditions = [ALWAYS]
  for (const part of parts.filter((each) => mayHold(each, argument))) {
    const own = whereLacking(part as Item, argument)
    conditions = conditions.flatMap((earlier) => own.map((condition) => meetConditions(earlier, condition)))
    conditions = conditions.filter((condition) => isPossible(condition, NOW))
    if (conditions.length > MOST_CONDITIONS) conditions = [ALWAYS]
  }
  return conditions
}

function whereLacking(part: Item, argument: string): PathCondition[] {
  if (part.kind === "text") return whereNoneHolds(part.parts, argument)
  if (part.kind === "array") return whereNoneHolds(part.items.value, argument)
  if (part.kind !== "union" && part.kind !== "segment") return []
  return part.options.flatMap(({ value, condition }) => {
    // An alternative with no condition comes from a loop or from widening, and stands for one item among many.
    if (!condition.length && !mayHoldAny(value, argument)) return []
    const inner = whereNoneHolds(Array.isArray(value) ? (value as Item[]) : [value as Value], argument)
    return inner.map((each) => meetConditions(condition, each))
  })
}

const mayHoldAny = (value: Value | readonly Item[], argument: string): boolean =>
  [value].flat().some((each) => mayHold(each, argument))

export function omissionsOf(patterns: View): Omissions {
  const { value } = patterns as ValueView
  const names = new Set(taintsIn([value]).map(({ origin }) => origin.argument))
  return new Map([...names].map((name) => [name, whereLacking(value, name)]))
}

/** A loop asks at one place about one argument after another, so the earlier ones are kept. */
export const noteOmissions = (gate: Gate, omissions: Omissions): void =>
  void byGate.set(gate, new Map([...(byGate.get(gate) ?? []), ...omissions]))

/** Whether `holds` is true on some path to the call on which the ask has left out the argument. */
export function whereOmitted(call: ApiCall, gate: Gate, argument: string, holds: () => boolean): boolean {
  return (byGate.get(gate)?.get(argument) ?? []).some((condition) => {
    const { state } = machineOf(call)
    const isRuledOut = condition.some(({ fact, known }) => excludes(known, fact.value))
    return !isRuledOut && state.scratch(() => (state.assume(condition), holds()))
  })
}
