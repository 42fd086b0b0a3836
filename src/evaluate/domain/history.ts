import { flatMap } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import { isAccumulated, joinAccumulated } from "./accumulate.js"
import { type AnyCell, Cell } from "./cell.js"
import { meetConditions, onBranch } from "./conditions.js"
import { ALWAYS, newChoice } from "./constraints.js"
import { contentOf, forEachCaptured, forEachPart, holdsItems } from "./heap.js"
import { flatItems, optionalItem, repeated } from "./items.js"
import type { State, Write } from "./state.js"
import { spend } from "./steps.js"
import { derive, standsForMany } from "./taint.js"
import { union } from "./union.js"
import { type Item, type Option, UNDEFINED, type Value } from "./values.js"

// Some code may start at any point of a stretch of other code: a `catch`, or a caller that goes on while an async
// function waits. It sees every cell with any of the values that the stretch gave it.

/** Stands in the history for the cell that a `throw` writes. */
export const THROWN = new Cell<Value>("value", UNDEFINED, -1, -1)

export function noteThrown(state: State, value: Value): void {
  if (!state.dead) state.history.push({ cell: THROWN, value, condition: ALWAYS })
}

export const thrownSince = ({ history }: State, from: number): Value[] =>
  flatMap(history.slice(from), ({ cell, value }) => (cell === THROWN ? (value as Value) : []))

/** Removes from the history what was thrown since `from`, and gives it. */
export function takeThrown({ history }: State, from: number): Value[] {
  const writes = history.splice(from)
  const thrown: Value[] = []
  spend(writes.length >> 3)
  for (const write of writes) {
    if (write.cell === THROWN) thrown.push(write.value as Value)
    else history.push(write)
  }
  return thrown
}

function writesByCell({ history }: State, from: number): Map<AnyCell, Write[]> {
  const byCell = new Map<AnyCell, Write[]>()
  spend((history.length - from) >> 3)
  for (const write of history.slice(from)) if (write.cell !== THROWN) remember(byCell, write.cell, () => []).push(write)
  return byCell
}

const startsWith = (list: readonly Item[], start: readonly Item[]): boolean =>
  start.every((item, index) => list[index] === item)

const AS_ITEM = "as item"

/** Most writes to a list only append, and then its start stays in order. */
function withItems(items: readonly Item[], writes: readonly Write[]): readonly Item[] {
  const lists = writes.map(({ value }) => value as readonly Item[])
  const kept = lists.every((list) => startsWith(list, items)) ? items.length : 0
  const added = new Set(flatMap([items, ...lists], (list) => list.slice(kept)))
  spend(added.size)
  const values = [...new Set(flatItems([...added]))]
  return [...items.slice(0, kept), ...values.map(perhapsThere)]
}

/**
 * An item that the list may not hold, or not yet. A test of all the items has to clear it as an item, and not the text
 * that it came from, so it gets an identity of its own.
 */
function perhapsThere(value: Value): Item {
  if (value.kind !== "taint" || standsForMany(value) || value.origin.derivation?.key === AS_ITEM) return repeated(value)
  if (value.known.type !== "string") return optionalItem(value)
  const { normalized, base, isOpaque, encoding } = value.origin.derivation ?? {}
  return repeated(derive(value, { key: AS_ITEM, down: (known) => known, normalized, base, isOpaque, encoding }))
}

function withValues(value: Value, writes: readonly Write[]): Value {
  const choice = newChoice()
  const options = [{ value, condition: ALWAYS }, ...writes].map((each, index) => ({
    value: each.value as Value,
    condition: meetConditions(each.condition, onBranch(choice, index)),
  }))
  return isAccumulated(value) ? joinAccumulated(options as [Option, ...Option[]]) : union(options)
}

/**
 * Updates weakly every cell born before `before` with what it was given since `from`. A younger cell counts too where
 * one of those values, or one of `escaping`, leads to it. Says whether there was any such cell.
 */
export function applyHistory(state: State, from: number, before: number, escaping: readonly Value[] = []): boolean {
  const pending = writesByCell(state, from)
  const reached = new Set<Item>(escaping)
  const count = pending.size
  const update = (cell: AnyCell): void => {
    const writes = pending.get(cell)
    if (writes) {
      pending.delete(cell)
      state.set(cell, holdsItems(cell) ? withItems(cell.previous, writes) : withValues(cell.previous as Value, writes))
    }
    if (writes ?? cell.born >= before) for (const item of contentOf(cell, cell.current)) reached.add(item)
  }
  for (const cell of pending.keys()) if (cell.born < before) update(cell)
  const slot = (_: string, cell: AnyCell): void => update(cell)
  for (const item of reached) {
    if (!pending.size) break
    spend(0.25)
    forEachPart(item, slot, (part) => reached.add(part))
    if (item.kind === "function") forEachCaptured(item, ({ born }) => born >= before, slot)
  }
  return pending.size < count
}
