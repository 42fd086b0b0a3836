import { repeated, segment } from "../domain/items.js"
import { anyOf } from "../domain/union.js"
import { type ArrayValue, identityOf, type Item, type Position, type Value } from "../domain/values.js"
import type { Machine } from "../machine.js"

// What a list holds after an assignment to one of its indexes.

/** A write to an index that is not certain may replace any item, or add one. */
export function withItem(items: readonly Item[], key: Value, value: Value, isCertain: boolean): readonly Item[] {
  const index = key.kind === "literal" ? Number(key.value) : NaN
  const firstSegment = items.findIndex((item) => item.kind === "segment")
  const known = firstSegment < 0 ? items.length + 1 : firstSegment
  const old = items[index] as Value | undefined
  if (index < known && (isCertain || old))
    return items.toSpliced(index, 1, isCertain || !old ? value : anyOf([old, value]))
  const replaceable = items.map((item, at) =>
    item.kind === "segment" || (at < known && index >= 0) ? item : anyOf([item, value]),
  )
  return [...replaceable, repeated(value)]
}

/** `for (let i = 0; i < list.length; i++) list[i] = clean(list[i])` replaces every item in turn. */
export function replaceAtPosition(machine: Machine, array: ArrayValue, position: Position, value: Value): boolean {
  const old = identityOf(position.item.value)
  let count = 0
  const replaced = (items: readonly Item[]): Item[] =>
    items.map((item) => {
      if (item.kind !== "segment") return identityOf(item) === old && ++count ? value : item
      return segment(item.options.map((option) => ({ value: replaced(option.value), condition: option.condition })))
    })
  const items = position.visitsAll ? replaced(array.items.value) : []
  if (count === 1) machine.state.write(array.items, items)
  return count === 1
}
