import { ALWAYS } from "../domain/constraints.js"
import {
  anyItem,
  bounded,
  flatItems,
  isFixed,
  itemAt,
  itemsFrom,
  optionalItem,
  repeated,
  reversed,
  segment,
  thinnedOut,
} from "../domain/items.js"
import { refresh } from "../domain/refresh.js"
import { anyOf } from "../domain/union.js"
import {
  type ArrayValue,
  type Call,
  constantOf,
  isCallable,
  type Item,
  POSITIVE,
  SOME_BOOLEAN,
  SOME_NUMBER,
  UNDEFINED,
  type Value,
} from "../domain/values.js"
import { WIDENS_AT } from "../limits.js"
import type { Machine } from "../machine.js"
import { withItem } from "../runtime/item-writes.js"
import { asArray, push } from "../runtime/stores.js"
import { standsForCopies } from "../runtime/tainted-objects.js"
import { someOf } from "./slices.js"

/** A method call on an array, a set, or something that is used as one. */
export interface ListCall {
  readonly machine: Machine
  readonly self: Value
  readonly items: readonly Item[]
  readonly call: Call
}

type Change = (list: ListCall) => readonly Item[]

/** The array that a method changes. There is none for unknown data, whose writes `addToUnknownList` keeps. */
function targetOf({ machine, self }: ListCall): ArrayValue | undefined {
  return self.kind === "taint" ? asArray(machine, self) : self.kind === "array" ? self : undefined
}

/** A method that changes the array in place. */
const inPlace =
  (change: Change, result: (list: ListCall) => Value = ({ self }) => self) =>
  (list: ListCall): Value => {
    const value = result(list)
    const target = targetOf(list)
    const isShared = list.self.kind === "taint" && standsForCopies(list.self)
    if (target)
      list.machine.state.write(
        target.items,
        bounded(isShared ? [...change(list), ...thinnedOut(list.items)] : change(list)),
      )
    return refresh(value)
  }

/** A method that gives a changed copy. */
const copying =
  (change: Change) =>
  (list: ListCall): Value =>
    list.machine.array(bounded(change(list)), list.call)

/** A list that items are taken from can end up empty whatever it held. */
const drained = (items: readonly Item[]): Item[] =>
  items.map((item) =>
    item.kind === "segment"
      ? segment([...item.options.filter(({ value }) => value.length), { value: [], condition: ALWAYS }])
      : item,
  )

const shifted = (items: readonly Item[]): Item[] => drained(itemsFrom(items, 1))

/** The items of a list in any order, and any number of each. */
const shuffled = (items: readonly Item[]): Item[] => {
  const values = flatItems(items)
  return isFixed(items) && items.length <= WIDENS_AT.walkedItems ? items.map(() => anyOf(values)) : thinnedOut(items)
}

function spliced({ items, call }: ListCall): readonly Item[] {
  const [start, count = call.args.length < 2 ? Infinity : NaN] = call.args.map((bound) =>
    Number(constantOf(bound) ?? NaN),
  )
  const added = itemsFrom(call.items, 2)
  const known = isFixed(items) ? Infinity : items.findIndex(({ kind }) => kind === "segment")
  if (
    start !== undefined &&
    !Number.isNaN(start + count) &&
    (known === Infinity || (start >= 0 && start + count <= known))
  )
    return items.toSpliced(start, count, ...added)
  // The items before a known start stay in place. With any other start, even a command's first word may be removed.
  const kept = start !== undefined && start > 0 ? Math.min(start, known) : 0
  const rest =
    count === 0
      ? items.slice(kept)
      : items.slice(kept).map((item) => (item.kind === "segment" ? (drained([item])[0] ?? item) : optionalItem(item)))
  return [...items.slice(0, kept), ...thinnedOut(added), ...rest, ...thinnedOut(added)]
}

function sorted({ machine, items, call }: ListCall): readonly Item[] {
  const [compare] = call.args
  const any = anyItem(items)
  if (isCallable(compare) && items.length)
    machine.state.perhaps(() => machine.repeat(call, () => void machine.invoke(compare, [any, any], call)))
  return items.length > 1 && machine.task.kind === "run" ? shuffled(items) : items
}

function filled({ items, call: { args } }: ListCall): readonly Item[] {
  const [value = UNDEFINED] = args
  return args.length > 1 ? shuffled([...items, value]) : isFixed(items) ? items.map(() => value) : [repeated(value)]
}

function replacedAt({ items, call: { args } }: ListCall): readonly Item[] {
  const [index = UNDEFINED, value = UNDEFINED] = args
  const at = constantOf(index)
  return isFixed(items) && typeof at === "number"
    ? items.toSpliced(at, 1, value)
    : withItem(items, SOME_NUMBER, value, false)
}

/** Leaves out the constants and functions that a set is sure to have already. */
export function newMembers(members: readonly Item[], added: readonly Item[]): readonly Item[] {
  const keyOf = (item: Item): unknown => (item.kind === "literal" ? item.value : item)
  const isExact = (item: Item): boolean => item.kind === "literal" || item.kind === "function"
  if (!added.some(isExact)) return added
  const present = new Set(members.map(keyOf))
  return added.filter((item) => !isExact(item) || (!present.has(keyOf(item)) && present.add(keyOf(item))))
}

function append(list: ListCall): Value {
  const target = targetOf(list)
  if (target)
    push(list.machine, target, target.isSet ? newMembers(target.items.previous, list.call.items) : list.call.items)
  return target?.isSet ? target : POSITIVE
}

export const changingMethods = (): Record<string, (list: ListCall) => Value> => ({
  push: append,
  add: append,
  unshift: inPlace(
    ({ items, call }) => [...call.items, ...items],
    () => POSITIVE,
  ),
  shift: inPlace(
    ({ items }) => shifted(items),
    ({ items }) => itemAt(items, 0),
  ),
  pop: inPlace(
    ({ items }) => reversed(shifted(reversed(items))),
    ({ items }) => itemAt(reversed(items), 0),
  ),
  splice: inPlace(spliced, ({ machine, items, call }) => machine.array(someOf(thinnedOut(items), call), call)),
  toSpliced: copying(spliced),
  reverse: inPlace(({ items }) => reversed(items)),
  toReversed: copying(({ items }) => reversed(items)),
  sort: inPlace(sorted),
  toSorted: copying(sorted),
  fill: inPlace(filled),
  copyWithin: inPlace(({ items }) => shuffled(items)),
  with: copying(replacedAt),
  delete: inPlace(
    ({ items }) => drained(items).map((item) => (item.kind === "segment" ? item : optionalItem(item))),
    () => SOME_BOOLEAN,
  ),
  clear: inPlace(
    () => [],
    () => UNDEFINED,
  ),
})
