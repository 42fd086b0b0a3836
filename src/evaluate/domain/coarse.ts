import { WIDENS_AT } from "../limits.js"
import { widenedText } from "./concat.js"
import { flatItems, repeated } from "./items.js"
import { spend } from "./steps.js"
import { fewTaints } from "./text-taints.js"
import { anyOf, widenedUnion } from "./union.js"
import { type Item, sizeOf, type Value } from "./values.js"

// A costly loop carries only the outline of its values from round to round: their taint with the quotes around it, and
// the objects among them.

/** Too few to be worth a change, or nothing that could be merged. */
const isSmall = (item: Item): boolean => sizeOf(item) <= WIDENS_AT.carriedSize

export function coarseValue(value: Value): Value {
  if (isSmall(value)) return value
  return value.kind === "text" ? widenedText(value) : value.kind === "union" ? widenedUnion(value) : value
}

/** Each tainted item once, and then the other items as one, in any order and any number. */
export function joinedItems(items: readonly Item[]): readonly Item[] {
  const all = flatItems(items)
  spend(all.length)
  const taints = fewTaints(all.filter((item) => item.kind === "taint"))
  const others = all.filter((item) => item.kind !== "taint")
  return [...taints, ...(others.length ? [coarseValue(anyOf(others))] : [])].map(repeated)
}

/** The items before the first that varies stay in place, as they may name a program and its options. */
export function coarseItems(items: readonly Item[]): readonly Item[] {
  const start = items.findIndex((item) => item.kind === "segment")
  const rest = items.slice(start)
  if (start < 0 || rest.reduce((sum, item) => sum + sizeOf(item), 0) <= 2 * WIDENS_AT.carriedSize) return items
  return [...items.slice(0, start), ...joinedItems(rest)]
}
