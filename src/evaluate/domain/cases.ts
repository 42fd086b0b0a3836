import type { Constraints } from "./constraints.js"

function rulesOut({ oneOf, defined, truthy }: Constraints, other: Constraints): boolean {
  if (other.absent) return truthy === true
  if (!oneOf || !(defined ?? other.defined)) return false
  return oneOf.every((text) => other.isNot?.includes(text) === true || other.oneOf?.includes(text) === false)
}

/** Whether no value can be as both say. */
export function excludes(a: Constraints, b: Constraints): boolean {
  if (a.branches !== undefined && b.branches !== undefined) return (a.branches & b.branches) === 0n
  return rulesOut(a, b) || rulesOut(b, a)
}

/** Whether a later test may tell the two apart. A schema's constants do not say that the value is there. */
export const differs = (a: Constraints, b: Constraints): boolean =>
  excludes(a, b) || (a.oneOf !== undefined && b.oneOf !== undefined && a.oneOf[0] !== b.oneOf[0])

const GUARDS = ["alphabet", "first", "chosen", "contained", "noParentSegment", "fixedHost", "hosts"] as const

/** Whether a join has dropped a guard or an approval that one path had. */
export function losesGuard(known: Constraints, joined: Constraints): boolean {
  if (known.gates) return known.gates.some((gates) => !joined.gates?.includes(gates))
  if (known.cases) return known.cases.some((cases) => !joined.cases?.includes(cases))
  if (known.type === "number") return joined.type !== "number"
  return GUARDS.some((guard) => known[guard] !== undefined && joined[guard] === undefined)
}
