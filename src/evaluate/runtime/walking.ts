import { flat, flatMap } from "../../util/quick.js"
import type { AnyCell } from "../domain/cell.js"
import { joinedItems } from "../domain/coarse.js"
import type { Site } from "../domain/code.js"
import { forEachPart, holdsItems, taintsIn } from "../domain/heap.js"
import { condensed, flatItems, possibleOptions, repeated, segment, thinnedOut } from "../domain/items.js"
import { refresh } from "../domain/refresh.js"
import { budget, spend } from "../domain/steps.js"
import { anotherLike, isAmongMany } from "../domain/taint.js"
import { isPrimitive, type Item, type Option, optionsOf, UNDEFINED, type Value } from "../domain/values.js"
import type { Machine } from "../machine.js"
import { itemsOf } from "./iteration.js"
import { sourceOf } from "./iterators.js"

// Runs the body of a loop, or the callback of a list method, for the items that iteration.ts gives.

/**
 * Is called for one item. `leave` must be called before a jump out of the walk: the items after this one then go
 * untested, so what this one has passed no longer holds of the list.
 */
export type Visitor = (item: Value, leave: () => void) => void

const stay = (): void => undefined

/** Runs `visit` on an item that may stand for many, until another round gives nothing new. */
function visitRepeatedly(machine: Machine, item: Value, site: Site, visit: Visitor): void {
  const { state } = machine
  const start = state.open()
  const leave = (): void => void (taintsIn([item]).some((taint) => isAmongMany(taint)) && state.forgetFacts(start))
  // A flag that one item has set says nothing of the next, so a later round gets an item with an identity of its own.
  machine.repeat(site, (hasSetVariable) =>
    visit(hasSetVariable && item.kind === "taint" ? anotherLike(item) : item, leave),
  )
  state.close(start)
}

/** Gives the items of a list in order, and once the loop at `site` has become costly, the rest of them joined. */
function walk(machine: Machine, items: readonly Item[], site: Site, step: (item: Item) => void): void {
  const meter = machine.task.meterAt(site.node)
  // A loop outside a run may register one tool a round, so it goes on item by item while there are steps to spare.
  const isCostly = (): boolean =>
    machine.task.isCutShort || (meter.isOver && (machine.task.kind === "run" || meter.exceeds(budget.left / 4)))
  meter.measure(() => {
    for (const [index, item] of items.entries()) {
      if (machine.state.isDead()) return
      if (isCostly() && isWorthJoining(items.slice(index))) return joinedItems(items.slice(index)).forEach(step)
      spend(1)
      step(item)
    }
  })
}

/** Outside a run, the objects of a long list that varies are kept apart, as each may be the definition of a tool. */
function itemsToWalk({ task }: Machine, items: readonly Item[]): readonly Item[] {
  const shorter = condensed(items)
  if (shorter === items || task.kind === "run") return shorter
  const values = new Set(flatMap(flatItems(items), (item) => optionsOf(item).map(({ value }) => value)))
  return [...values].some(isPrimitive) ? shorter : Array.from(values, repeated)
}

const isWorthJoining = (items: readonly Item[]): boolean => flatItems(items).length > 3

/**
 * Runs `visit` for each item in order. A segment forks: one path for each way it may be, so what the visitor learns of
 * the element of a tainted list holds of the whole list afterwards.
 */
export function forEachItem(
  machine: Machine,
  items: readonly Item[],
  site: Site,
  visit: Visitor,
  inSegment = false,
): void {
  walk(machine, inSegment ? items : itemsToWalk(machine, items), site, (item) => {
    if (item.kind === "segment")
      machine.state.fork(possibleOptions(item), (inner) => {
        forEachItem(machine, inner, site, visit, true)
        return UNDEFINED
      })
    else if (inSegment) visitRepeatedly(machine, refresh(item), site, visit)
    else visit(refresh(item), stay)
  })
}

/** Like `forEachItem`, and also visits what the visitor adds to the collection, as a loop over a queue does. */
export function forEachOf(machine: Machine, collection: Value, site: Site, visit: Visitor): void {
  const items = itemsOf(machine, collection, site)
  const mayGrow = optionsOf(collection)
    .map(({ value }) => sourceOf(value) ?? value)
    .filter((value) => value.kind === "array" || (value.kind === "object" && value.builtIn === "Map"))
  const { history } = machine.state
  const from = history.length
  forEachItem(machine, items, site, visit)
  const cells = new Set<AnyCell>()
  for (const value of mayGrow) forEachPart(value, (_, cell) => cells.add(cell), stay)
  const writes = cells.size ? history.slice(from).filter(({ cell }) => cells.has(cell)) : []
  if (machine.state.isDead() || !writes.length) return
  // An item that the loop has put ahead of itself may be gone again by its end.
  const passing = flatMap(writes, ({ cell, value }) => (holdsItems(cell) ? flatItems(value as Item[]) : []))
  machine.repeat(site, () =>
    forEachItem(
      machine,
      thinnedOut([...new Set([...flatItems(itemsOf(machine, collection, site)), ...passing])]),
      site,
      visit,
    ),
  )
}

/** Like `forEachItem`, and puts what `change` gives in the place of each item. */
export function flatMapItems(
  machine: Machine,
  items: readonly Item[],
  site: Site,
  change: (item: Value) => readonly Item[],
  inSegment = false,
): Item[] {
  const { state } = machine
  const changed = (item: Item): readonly Item[] => {
    if (item.kind !== "segment" && !inSegment) return change(refresh(item))
    if (item.kind !== "segment") {
      const rounds: (readonly Item[])[] = []
      visitRepeatedly(machine, refresh(item), site, (each) => void rounds.push(change(each)))
      return [...(rounds[0] ?? []), ...thinnedOut(flat(rounds.slice(1)))]
    }
    const options: Option<readonly Item[]>[] = []
    state.fork(possibleOptions(item), (inner, condition) => {
      const mapped = flatMapItems(machine, inner, site, change, true).map((each) =>
        each.kind === "segment" ? each : refresh(each),
      )
      if (!state.isDead()) options.push({ value: mapped, condition })
      return UNDEFINED
    })
    return options.length ? [segment(options)] : []
  }
  const results: Item[] = []
  walk(machine, inSegment ? items : itemsToWalk(machine, items), site, (item) => results.push(...changed(item)))
  return results
}
