import { pace, spend } from "../domain/steps.js"
import { flatItems, isFixed, repeated } from "../domain/items.js"
import { type Item, sizeOf, SOME_STRING, type Value } from "../domain/values.js"
import { taintsIn } from "./to-text.js"

/** A list that varies between paths is walked exactly up to this size: usually, and once a run has grown long. */
const MAX_EXACT = { usual: 120, hurried: 12 }

/** Items of one kind, made at one place from the same model text, are alike. */
function likenessOf(item: Value): string {
  const taints = taintsIn([item]).map(({ origin, known }) => `${origin.argument} ${known.alphabet ?? ""}`)
  const place = item.kind === "object" || item.kind === "array" ? item.site?.node.pos : undefined
  return `${item.kind} ${place ?? ""} ${[...new Set(taints)].join()}`
}

/** A list that loops have grown, as one of each sort of item in it. */
export function condensed(items: readonly Item[]): readonly Item[] {
  const size = items.reduce((sum, item) => sum + (item.kind === "segment" ? sizeOf(item) : 1), 0)
  if (
    size <= MAX_EXACT[pace()] ||
    (isFixed(items) && (pace() === "usual" || items.every(({ kind }) => kind === "literal")))
  )
    return items
  spend(size)
  const sorts = new Map<string, Value>()
  for (const item of flatItems(items)) {
    const vague = item.kind === "literal" && typeof item.value === "string" ? SOME_STRING : item
    const likeness = likenessOf(vague)
    if (!sorts.has(likeness)) sorts.set(likeness, vague)
  }
  return [...sorts.values()].map(repeated)
}
