import { amended } from "../../util/quick.js"
import type { Site } from "../domain/code.js"
import { thinnedOut } from "../domain/items.js"
import { refresh } from "../domain/refresh.js"
import { type ArrayValue, FALSE, type Item, literal, MISSING, stringOf, TRUE, type Value } from "../domain/values.js"
import type { Machine } from "../machine.js"
import { isGenerator } from "./generators.js"
import { ownCell, symbolKey } from "./properties.js"

// The iterator of a built-in collection is held as a list with no items of its own. It reads the collection each time
// that it is used, and so sees what was added after it was made.

const SOURCE = symbolKey("source")
/** Says which part of each entry an iterator over a `Map` gives, unless it gives both. */
const PART = symbolKey("part")
const ADVANCED = symbolKey("advanced")

type Part = "key" | "value"

export function iteratorOver(machine: Machine, source: Value, site: Site, part?: Part): Value {
  if (isGenerator(source) || sourceOf(source)) return source
  const named = machine.object(site, { [SOURCE]: source, [PART]: literal(part), [ADVANCED]: FALSE })
  return amended(machine.array([], site), { named })
}

/** The collection that a value iterates over, if it is such an iterator. */
export const sourceOf = (value: Value): Value | undefined =>
  value.kind === "array" ? value.named?.properties.get(SOURCE)?.value : undefined

/** After a call of `next`, any of the items may have been used up. */
export function noteAdvanced(machine: Machine, iterator: Value): void {
  if (iterator.kind === "array" && iterator.named) machine.state.write(ownCell(machine, iterator.named, ADVANCED), TRUE)
}

/** What is still to come of a list, a generator or an iterator. `listed` gives the items of a collection. */
export function remainingItems(
  { items, named }: ArrayValue,
  listed: (source: Value, part: Part | undefined) => readonly Item[],
): readonly Item[] {
  if (!named) return items.value
  const [source, part, advanced = FALSE] = [SOURCE, PART, ADVANCED].map((key) => named.properties.get(key)?.value)
  const all = source ? listed(refresh(source), stringOf(part) as Part | undefined) : items.value
  return advanced === FALSE || advanced === MISSING ? all : thinnedOut(all)
}
