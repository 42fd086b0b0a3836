import { onBranch } from "../domain/conditions.js"
import { ABSENT, ALWAYS, type Constraints, newChoice, NOTHING } from "../domain/constraints.js"
import { MAYBE, type Outcomes } from "../domain/outcomes.js"
import { refreshUnder } from "../domain/refresh.js"
import { derive, narrowing } from "../domain/taint.js"
import { union } from "../domain/union.js"
import { FALSE, identityOf, type Taint, TRUE, type Value } from "../domain/values.js"

// A guard under `if (args.strict)` counts again at a later test of that argument, as both tests narrow one fact. No
// constraint can say how `args.strict === true` or `args.strict ?? true` came out, so each gets a fact of its own.

const TRUTHY: Constraints = { truthy: true, defined: true }

/** Adds to the outcomes of a test of a tainted value the fact that remembers which of them it was. */
export function remembered(taint: Taint, test: string, { yes, no }: Outcomes): Outcomes {
  const { fact } = derive(taint, { key: `test ${test}`, down: () => NOTHING }).origin
  return { yes: yes && [...yes, { fact, known: TRUTHY }], no: no && [...no, { fact, known: ABSENT }] }
}

/** Where `result` is `flag ?? true` or `flag ?? false` for a boolean argument, lets all tests of it agree. */
export function asDefaultedFlag(flag: Value, result: Value): Value {
  if (flag.kind !== "taint" || flag.origin.schema?.type !== "boolean" || result.kind !== "union") return result
  const [fallback, other] = result.options.filter(({ value }) => identityOf(value) !== flag.origin)
  if (other || (fallback?.value !== TRUE && fallback?.value !== FALSE)) return result
  const { yes = ALWAYS, no = ALWAYS } = fallback.value === TRUE ? remembered(flag, "?? true", MAYBE) : MAYBE
  const [whenOn, whenOff] = [narrowing(flag, TRUTHY), narrowing(flag, ABSENT)]
  return union([
    { value: refreshUnder(flag, whenOn), condition: [...whenOn, ...yes] },
    { value: FALSE, condition: [...whenOff, ...no] },
    ...(fallback.value === TRUE ? [{ value: TRUE, condition: [...whenOff, ...yes] }] : []),
  ])
}

/** Marks two outcomes as different branches, so that a later test of one result shows nothing where the other arose. */
export function exclusive({ yes, no }: Outcomes): Outcomes {
  const choice = newChoice()
  return { yes: yes && [...yes, ...onBranch(choice, 0)], no: no && [...no, ...onBranch(choice, 1)] }
}
