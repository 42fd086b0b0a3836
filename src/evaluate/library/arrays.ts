import {
  bounded,
  anyItem,
  flatItems,
  isFixed,
  itemAt,
  itemsFrom,
  lengthOf,
  repeated,
  segment,
  optionalItem,
} from "../domain/items.js"
import { spend } from "../domain/steps.js"
import { meetConditions } from "../domain/conditions.js"
import { judge, MAYBE, negated, type Outcomes, truthOf, verdict } from "../domain/outcomes.js"
import { ABSENT } from "../domain/constraints.js"
import { isList, narrowing, oneAmong, standsForMany } from "../domain/taint.js"
import { anyOf, refresh, refreshUnder, whereUndefined } from "../domain/union.js"
import {
  ALWAYS,
  type ArrayValue,
  type Call,
  constantOf,
  FALSE,
  type Item,
  literal,
  POSITIVE,
  SOME_NUMBER,
  stringOf,
  TRUE,
  UNDEFINED,
  type Value,
} from "../domain/values.js"
import { invoke } from "../language/calls.js"
import { flatMapItems, forEachItem, itemsOf, twiceIfChanging } from "../language/iteration.js"
import { widenStore } from "../language/module-state.js"
import { isAmong, strictlyEquals } from "../language/operators.js"
import { joinText, toText } from "../language/to-text.js"
import type { Machine } from "../machine.js"
import { slicedItems } from "./slices.js"
import { replaced } from "./text/replace.js"

/** A method call on an array, a set, or something that is used as one. */
interface ListCall {
  readonly machine: Machine
  readonly self: Value
  readonly items: readonly Item[]
  readonly call: Call
}

export function push(machine: Machine, array: ArrayValue, items: readonly Item[]): void {
  widenStore(machine, array)
  spend(array.items.value.length >> 4)
  machine.state.write(array.items, bounded([...array.items.value, ...items]))
}

function callBack({ machine, self, items, call }: ListCall, item: Value, position: number): Value {
  return invoke(
    machine,
    call.args[0] ?? UNDEFINED,
    [item, isFixed(items) ? literal(position) : SOME_NUMBER, self],
    call,
  )
}

/** Gives each call of the callback the next index. */
function callbackOf(list: ListCall): (item: Value) => Value {
  let position = 0
  return (item) => callBack(list, item, position++)
}

/** Stops at the first item that passes. The result tells, when it is tested, what was learnt on the way. */
function search(
  { machine, items }: ListCall,
  test: (item: Value) => Outcomes,
  found: (item: Value) => Value,
  notFound: Value,
): Value {
  const end = machine.state.open()
  forEachItem(machine, items, (item, isRepeated) => {
    const { yes, no } = test(item)
    // One of the model's items that passes says nothing of the others.
    const standsForMany = isRepeated && item.kind === "taint"
    machine.branch({ yes: standsForMany ? yes && ALWAYS : yes, no }, () => {
      machine.state.jump(end, found(refreshUnder(item, yes ?? ALWAYS)))
      return UNDEFINED
    })
  })
  return machine.state.close(end, notFound)
}

function passes(list: ListCall): (item: Value) => Outcomes {
  const callback = callbackOf(list)
  return (item) => truthOf(callback(item))
}

function contains(list: ListCall): Outcomes {
  const { items, call } = list
  const needle = call.args[0] ?? UNDEFINED
  const constants = flatItems(items).map(stringOf)
  if (!isFixed(items) || !constants.every((text) => text !== undefined))
    return truthOf(
      search(
        list,
        (item) => strictlyEquals(item, needle, call),
        () => TRUE,
        FALSE,
      ),
    )
  return judge(needle, (option) => {
    if (option.kind === "taint") return isAmong(option, constants, call)
    return option.kind === "unknown"
      ? MAYBE
      : truthOf(
          search(
            list,
            (item) => strictlyEquals(option, item, call),
            () => TRUE,
            FALSE,
          ),
        )
  })
}

function filter(list: ListCall): Value {
  const test = passes(list)
  const kept = flatMapItems(list.machine, list.items, (item) => {
    const { yes, no } = test(item)
    if (!yes || !no) return yes ? [refreshUnder(item, yes)] : []
    return [optionalItem(refreshUnder(item, yes), yes, no)]
  })
  return list.machine.array(kept, list.call)
}

const isArrayLike = (value: Value): boolean => value.kind === "array" || (value.kind === "taint" && isList(value))

function flattened(machine: Machine, value: Value, call: Call): readonly Item[] {
  if (value.kind !== "union") return isArrayLike(value) ? itemsOf(machine, value, call) : [value]
  if (!value.options.some((option) => isArrayLike(option.value))) return [value]
  return [
    segment(
      value.options.map((option) => ({ value: flattened(machine, option.value, call), condition: option.condition })),
    ),
  ]
}

function mapped(list: ListCall, change: (item: Value) => readonly Item[]): Value {
  return list.machine.array(bounded(flatMapItems(list.machine, list.items, change)), list.call)
}

function forEach(list: ListCall): Value {
  const callback = callbackOf(list)
  forEachItem(list.machine, list.items, (item, isRepeated) => {
    if (isRepeated) twiceIfChanging(list.machine, list.call.node, item, callback)
    else callback(item)
  })
  return UNDEFINED
}

function reduce({ machine, items, call }: ListCall): Value {
  const [reducer = UNDEFINED, start] = call.args
  const total = machine.state.cell(start ?? itemAt(items, 0))
  forEachItem(machine, start ? items : itemsFrom(items, 1), (item) => {
    machine.state.write(total, invoke(machine, reducer, [refresh(total.value), item, SOME_NUMBER], call))
  })
  return refresh(total.value)
}

function join({ machine, self, items, call }: ListCall): Value {
  const separator = toText(machine, call.args[0] ?? literal(","))
  const split = self.kind === "array" && self.split?.items === items ? self.split : undefined
  return split
    ? replaced(machine, split.text, split.separator, separator, true, call)
    : joinText(machine, items, separator)
}

const lastOf = (items: readonly Item[]): Value => itemAt(items.toReversed(), 0)

function at({ items, call }: ListCall): Value {
  const index = constantOf(call.args[0])
  if (typeof index !== "number") return anyItem(items)
  return refresh(index < 0 ? itemAt(items.toReversed(), -index - 1) : itemAt(items, index))
}

/** A method that changes the array in place. */
const changing =
  (change: (list: ListCall) => readonly Item[], result: (list: ListCall) => Value = ({ self }) => self) =>
  (list: ListCall): Value => {
    const value = result(list)
    if (list.self.kind === "array") list.machine.state.write(list.self.items, bounded(change(list)))
    return refresh(value)
  }

/** A list that items are taken from can end up empty whatever it held. */
const drained = (items: readonly Item[]): Item[] =>
  items.map((item) =>
    item.kind === "segment"
      ? segment([...item.options.filter(({ value }) => value.length), { value: [], condition: ALWAYS }])
      : item,
  )

function spliced({ items, call }: ListCall): readonly Item[] {
  const [start, count] = call.args.map(constantOf)
  const added = call.items.slice(2)
  if (!isFixed(items) || typeof start !== "number") return [...items, ...added]
  return (items as readonly Item[]).toSpliced(start, call.args.length < 2 ? Infinity : Number(count ?? 0), ...added)
}

const append = (list: ListCall): Value => {
  if (list.self.kind === "array") push(list.machine, list.self, list.call.items)
  return list.self.kind === "array" && list.self.isSet ? list.self : POSITIVE
}

const copy = ({ machine, items, call }: ListCall): Value => machine.array(items, call)
const someIndex = (): Value => anyOf([literal(0), POSITIVE])

/** A later test of what was found says nothing of the other items. */
function find(list: ListCall): Value {
  const { machine, call } = list
  const place = `found@${call.node.pos} ${machine.task.count(call.node, "find")}`
  let noneFound = ALWAYS
  const found = (item: Value): Value => {
    if (item.kind !== "taint" || !standsForMany(item)) return item
    const one = oneAmong(item, place)
    noneFound = meetConditions(noneFound, narrowing(one, ABSENT))
    // Taken as truthy, so that `if (!found)` shows that no item passed.
    return refreshUnder(one, narrowing(one, { truthy: true, defined: true }))
  }
  const result = search(list, passes(list), found, UNDEFINED)
  return noneFound.length ? whereUndefined(result, noneFound) : result
}

const METHODS: Record<string, (list: ListCall) => Value> = {
  push: append,
  add: append,
  unshift: changing(
    ({ items, call }) => [...call.items, ...items],
    ({ items }) => lengthOf(items),
  ),
  shift: changing(
    ({ items }) => drained(itemsFrom(items, 1)),
    ({ items }) => itemAt(items, 0),
  ),
  pop: changing(
    ({ items }) => drained(items.at(-1)?.kind === "segment" ? items : items.slice(0, -1)),
    ({ items }) => lastOf(items),
  ),
  splice: changing(spliced, ({ machine, items }) => machine.array([repeated(anyItem(items))])),
  reverse: changing(({ items }) => items.toReversed()),
  fill: changing(({ call }) => [repeated(call.args[0] ?? UNDEFINED)]),
  sort: ({ self }) => self,
  delete: changing(
    ({ items }) => drained(items).map((item) => (item.kind === "segment" ? item : optionalItem(item))),
    () => verdict(MAYBE),
  ),
  clear: () => UNDEFINED,
  includes: (list) => verdict(contains(list)),
  has: (list) => verdict(contains(list)),
  indexOf: (list) => verdict(contains(list), someIndex(), literal(-1)),
  lastIndexOf: () => SOME_NUMBER,
  some: (list) => search(list, passes(list), () => TRUE, FALSE),
  every: (list) => {
    const test = passes(list)
    return search(
      list,
      (item) => negated(test(item)),
      () => FALSE,
      TRUE,
    )
  },
  find,
  findLast: find,
  findIndex: (list) => search(list, passes(list), someIndex, literal(-1)),
  filter,
  map: (list) => {
    const callback = callbackOf(list)
    return mapped(list, (item) => [callback(item)])
  },
  flatMap: (list) => {
    const callback = callbackOf(list)
    return mapped(list, (item) => flattened(list.machine, callback(item), list.call))
  },
  flat: (list) => mapped(list, (item) => flattened(list.machine, item, list.call)),
  entries: (list) => mapped(list, (item) => [list.machine.array([SOME_NUMBER, item])]),
  concat: ({ machine, items, call }) =>
    machine.array(
      bounded([...items, ...flatMapItems(machine, call.items, (item) => flattened(machine, item, call))]),
      call,
    ),
  forEach,
  reduce,
  reduceRight: reduce,
  join,
  slice: ({ machine, self, items, call }) => machine.array(slicedItems(self, items, call), call),
  at,
  values: copy,
  keys: (list) =>
    list.self.kind === "array" && list.self.isSet ? copy(list) : list.machine.array([repeated(SOME_NUMBER)]),
  toSorted: copy,
  toReversed: ({ machine, items, call }) => machine.array(items.toReversed(), call),
  next: ({ machine, items }) =>
    machine.object(undefined, { value: anyItem(items), done: verdict({ yes: ALWAYS, no: ALWAYS }) }),
}

const METHODS_BY_NAME = new Map(Object.entries(METHODS))

export const isListMethod = (name: string): boolean => METHODS_BY_NAME.has(name)

export function listMethod(machine: Machine, self: Value, name: string, call: Call): Value {
  return METHODS_BY_NAME.get(name)?.({ machine, self, items: itemsOf(machine, self, call), call }) ?? UNDEFINED
}
