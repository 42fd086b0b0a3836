import { pace, spend } from "../domain/budget.js"
import { flatItems, isFixed, repeated } from "../domain/items.js"
import { type Item, sizeOf, SOME_STRING, type Value } from "../domain/values.js"
import { modelsIn } from "./to-text.js"

/** A list that varies between paths is walked exactly up to this size: usually, and once a run has grown long. */
const MAX_EXACT = { usual: 120, hurried: 12 }

/** Items of one kind, made at one place from the same model text, are alike. */
function likenessOf(item: Value): string {
  const models = modelsIn([item]).map(({ origin, known }) => `${origin.argument} ${known.alphabet ?? ""}`)
  const place = item.kind === "object" || item.kind === "array" ? item.site?.node.pos : undefined
  return `${item.kind} ${place ?? ""} ${[...new Set(models)].join()}`
}

/** The unknown value that an item is any number of. */
function repeatedUnknown(item: Item | undefined): Item | undefined {
  if (item?.kind !== "stretch" || item.options.length !== 2 || item.options.some(({ given }) => given.length))
    return undefined
  const [some, none] = item.options.map(({ value }) => value)
  return some?.length === 1 && some[0]?.kind === "unknown" && !none?.length ? some[0] : undefined
}

/** Any number of lines, and any number more, are any number of lines. */
function addsNothing(item: Item, index: number, items: readonly Item[]): boolean {
  const unknown = index > 0 ? repeatedUnknown(item) : undefined
  return unknown !== undefined && unknown === repeatedUnknown(items[index - 1])
}

/** The items that a walk has to visit. Of a list that loops have grown, that is one of each sort. */
export function condensed(all: readonly Item[]): readonly Item[] {
  const items = all.some(addsNothing) ? all.filter((...place) => !addsNothing(...place)) : all
  const size = items.reduce((sum, item) => sum + (item.kind === "stretch" ? sizeOf(item) : 1), 0)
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
