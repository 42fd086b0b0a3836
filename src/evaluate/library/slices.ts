import { anyItem, isFixed, itemsAfter, itemsFrom, optionalItem, repeated, reversed } from "../domain/items.js"
import { oneAmong, someAmong, standsForMany } from "../domain/taint.js"
import { mapOptions } from "../domain/union.js"
import { type Call, identityOf, type Item, literal, SOME_NUMBER, type Value } from "../domain/values.js"

/** What `list.slice(…)` holds. A bound that is not constant is NaN, so no comparison with it holds. */
export function slicedItems(list: Value, items: readonly Item[], call: Call): readonly Item[] {
  const [start = 0, end = Infinity] = call.args.map((bound, index) =>
    bound.kind === "literal" ? Number(bound.value ?? (index ? Infinity : 0)) : NaN,
  )
  if (isFixed(items) && !Number.isNaN(start) && !Number.isNaN(end)) return items.slice(start, end)
  const rest = start >= 0 ? itemsAfter(items, start) : [repeated(anyItem(someOf(items, call)))]
  const most = start < 0 ? -start : end >= 0 ? Math.max(end - start, 0) : NaN
  const certain = rest.findIndex((item) => item.kind === "segment")
  if (most <= certain) return rest.slice(0, most)
  if (most === certain + 1)
    return [...rest.slice(0, certain), atMostOne(rest.slice(certain), placeIn(list, start + certain, call))]
  if (end === Infinity || Number.isNaN(start)) return rest
  if (end < 0) return someOf(reversed(itemsFrom(reversed(rest), -end)), call)
  // The slice may end before any item whose place is not certain.
  const isKept = (index: number): boolean => end > 0 && index < certain
  return rest.map((item, index) =>
    item.kind === "segment"
      ? firstFew(item, end, `${placeIn(list, start, call)}-${end}`)
      : isKept(index)
        ? item
        : optionalItem(item),
  )
}

/** Names a position in a list. A copy may be shifted or sorted, so its positions get names of their own. */
function placeIn(list: Value, index: number, call: Call): string {
  const made = list.kind === "array" ? list.site : undefined
  return list.kind === "taint" ? String(index) : `${index}@${(made ?? call).node.pos}`
}

/** The items of a part of a list. A test of all of them does not clear the elements outside that part. */
export const someOf = (items: readonly Item[], call: Call): Item[] =>
  items.map((item) => {
    const each = item.kind === "segment" ? anyItem([item]) : undefined
    const isElement = each?.kind === "taint" && each.origin.derivation?.many && !each.origin.derivation.isText
    return isElement ? repeated(someAmong(each, `part@${call.node.pos}`)) : item
  })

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

/**
 * Gives the index of each item that a walk over a list meets. It is exact only while the walk goes through a fixed
 * list in order, which it does not from the end or once a costly loop has joined the items.
 */
export function indexer(items: readonly Item[]): (item: Value) => Value {
  let next = isFixed(items) ? 0 : Infinity
  return (item) => {
    const expected = items[next] as Value | undefined
    // A string or a union may have been narrowed since it was put into the list.
    const isNext =
      expected && (identityOf(expected) === identityOf(item) || (expected.kind === "text" && item.kind === "text"))
    if (!isNext) next = Infinity
    return isNext ? literal(next++) : SOME_NUMBER
  }
}
