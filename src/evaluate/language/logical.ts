import { ts } from "ts-morph"
import { taintsIn } from "../domain/heap.js"
import { canBe, negated, nullishOf, type Outcomes } from "../domain/outcomes.js"
import { refresh } from "../domain/refresh.js"
import { keepOptions, mapOptions, union } from "../domain/union.js"
import { FALSE, isNullish, type Option, SOME_BOOLEAN, TRUE, UNDEFINED, type Value } from "../domain/values.js"
import type { Machine } from "../machine.js"
import { asDefaultedFlag } from "../runtime/flags.js"

// The operators that may skip their right side: `&&`, `||` and `??`.

const K = ts.SyntaxKind

/** The alternatives of a value that are truthy, or those that are falsy. */
function onSide(value: Value, side: keyof Outcomes): Value {
  const kept = keepOptions(refresh(value), (option) => canBe(option, side))
  // An unknown value cannot remember that it was falsy, so it is replaced by one that always is.
  return mapOptions(kept, (option) => {
    if (option === SOME_BOOLEAN) return side === "yes" ? TRUE : FALSE
    return side === "no" && (option.kind === "api" || option.kind === "unknown") ? UNDEFINED : option
  })
}

const isOpaque = ({ value }: Option): boolean =>
  (value.kind === "unknown" || value.kind === "api") && !taintsIn([value]).length

const isBoolean = ({ value }: Option): boolean => value === TRUE || value === FALSE

/**
 * `left || right`. In `count || !isValid(name)`, an unknown count is the result only where it is truthy. It becomes
 * `true`, so that a false result still shows that the name is valid.
 */
function either(machine: Machine, left: Value, right: () => Value): Value {
  let last: Value = UNDEFINED
  const result = machine.when(
    left,
    () => onSide(left, "yes"),
    () => (last = right()),
  )
  const isTest = (value: Value): boolean => value.kind === "union" && value.options.every(isBoolean)
  if (result.kind !== "union" || !result.options.some(isOpaque) || !isTest(last)) return result
  return union(
    result.options.map((option) => (isOpaque(option) ? { value: TRUE, condition: option.condition } : option)),
  )
}

export function logical(machine: Machine, operator: ts.SyntaxKind, left: Value, right: () => Value): Value {
  if (operator === K.AmpersandAmpersandToken) return machine.when(left, right, () => onSide(left, "no"))
  if (operator === K.BarBarToken) return either(machine, left, right)
  const present = (): Value => keepOptions(refresh(left), (option) => !isNullish(option))
  return asDefaultedFlag(left, machine.branch(negated(nullishOf(left)), present, right))
}
