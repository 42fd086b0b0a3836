import { anyItem, isFixed, itemsAfter, repeated } from "../domain/items.js"
import { oneAmong, someAmong, standsForMany } from "../domain/taint.js"
import { mapOptions } from "../domain/union.js"
import type { Call, Item, Value } from "../domain/values.js"

/** What `list.slice(…)` holds. A bound that is not constant is NaN, so no comparison with it holds. */
export function slicedItems(list: Value, items: readonly Item[], call: Call): readonly Item[] {
  const [start = 0, end = Infinity] = call.args.map((bound, index) =>
    bound.kind === "literal" ? Number(bound.value ?? (index ? Infinity : 0)) : NaN,
  )
  if (isFixed(items) && !Number.isNaN(start) && !Number.isNaN(end)) return items.slice(start, end)
  const rest = start >= 0 ? itemsAfter(items, start) : [repeated(anyItem(items))]
  const most = start < 0 ? -start : end >= 0 ? Math.max(end - start, 0) : NaN
  const certain = rest.findIndex((item) => item.kind === "segment")
  if (most <= certain) return rest.slice(0, most)
  if (most === certain + 1)
    return [...rest.slice(0, certain), atMostOne(rest.slice(certain), placeIn(list, start + certain, call))]
  if (!Number.isFinite(end) || end <= 0) return rest
  return rest.map((item) => firstFew(item, end, `${placeIn(list, start, call)}-${end}`))
}

/** A copy may be shifted or sorted, so its places are not those of the model's own list. */
function placeIn(list: Value, index: number, call: Call): string {
  const made = list.kind === "array" ? list.site : undefined
  return list.kind === "taint" ? String(index) : `${index}@${(made ?? call).node.pos}`
}

function atMostOne(items: readonly Item[], place: string): Item {
  const one = (item: Value): Value => (item.kind === "taint" && standsForMany(item) ? oneAmong(item, place) : item)
  return repeated(mapOptions(anyItem(items), one))
}

/** The first few items of a list, or words of a text, do not stand for all of them. */
function firstFew(item: Item, count: number, place: string): Item {
  const each = item.kind === "segment" ? anyItem([item]) : undefined
  if (each?.kind !== "taint" || !each.origin.derivation?.many) return item
  return repeated(each.origin.derivation.isText ? oneAmong(each, String(count)) : someAmong(each, place))
}
