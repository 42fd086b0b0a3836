import { flatMap } from "../../util/quick.js"
import { meetConditions } from "../domain/conditions.js"
import { ABSENT, ALWAYS, type PathCondition } from "../domain/constraints.js"
import {
  bounded,
  flatItems,
  isFixed,
  itemAt,
  itemsFrom,
  optionalItem,
  repeated,
  reversed,
  segment,
} from "../domain/items.js"
import { judge, MAYBE, negated, type Outcomes, truthOf, verdict, whereUndefined } from "../domain/outcomes.js"
import { refresh, refreshUnder } from "../domain/refresh.js"
import { fieldOf, isList, narrowing, oneAmong, standsForMany } from "../domain/taint.js"
import { hasTaint } from "../domain/text-taints.js"
import { anyOf } from "../domain/union.js"
import {
  type Call,
  constantOf,
  FALSE,
  type Item,
  literal,
  POSITIVE,
  sizeOf,
  SOME_BOOLEAN,
  SOME_NUMBER,
  stringOf,
  type Taint,
  TRUE,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import { WIDENS_AT } from "../limits.js"
import { callAt, type Machine } from "../machine.js"
import { isUnknownApi } from "../runtime/api-names.js"
import { unwrapped } from "../runtime/awaiting.js"
import { generatorSlot, isGenerator, send } from "../runtime/generators.js"
import { itemsOf } from "../runtime/iteration.js"
import { iteratorOver, noteAdvanced } from "../runtime/iterators.js"
import { isAmong, strictlyEquals } from "../runtime/operators.js"
import { symbolKey } from "../runtime/properties.js"
import { joinText, toText } from "../runtime/to-text.js"
import { flatMapItems, forEachItem, forEachOf } from "../runtime/walking.js"
import { changingMethods, type ListCall } from "./array-changes.js"
import { indexer, slicedItems } from "./slices.js"
import { replaced } from "./text/replace.js"

/** Calls a method's callback with an item, its index and the list. */
function callbackOf({ machine, self, items, call }: ListCall): (item: Value) => Value {
  const [callback = UNDEFINED, receiver] = call.args
  const indexOf = self.kind === "array" && self.isSet ? (item: Value) => item : indexer(items)
  return (item) => machine.invoke(callback, [item, indexOf(item), self], call, receiver)
}

/** Stops at the first item that passes. The result carries path conditions, so a later test of it recalls those tests. */
function search(
  { machine, items, call }: ListCall,
  test: (item: Value) => Outcomes,
  found: (item: Value) => Value,
  notFound: Value,
): Value {
  const end = machine.state.open()
  forEachItem(machine, items, call, (item, leave) => {
    machine.branch(test(item), () => {
      const result = found(refresh(item))
      leave()
      machine.state.jump(end, result)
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
  const all = flatItems(items)
  // A long list of the attacker's own texts is no allow-list, so comparing with each of them would show nothing.
  if (all.reduce((sum, item) => sum + sizeOf(item), 0) > WIDENS_AT.walkedItems && !isFixed(items) && all.some(hasTaint))
    return MAYBE
  const constants = all.map(stringOf)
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

/** Where a constant stands in a short list, so that `argv[argv.indexOf("--out") + 1]` is that option's value. */
function exactIndex({ machine, items, call }: ListCall): Value | undefined {
  const [needle, start] = call.args
  if (needle?.kind !== "literal" || start || !isFixed(items) || items.length > WIDENS_AT.walkedItems) return undefined
  const from = (index: number): Value => {
    const item = items[index]
    return item
      ? machine.branch(
          strictlyEquals(refresh(item), needle, call),
          () => literal(index),
          () => from(index + 1),
        )
      : literal(-1)
  }
  return from(0)
}

function filter(list: ListCall): Value {
  const test = passes(list)
  const kept = flatMapItems(list.machine, list.items, list.call, (item) => {
    const { yes, no } = test(item)
    if (!yes || !no) return yes ? [refreshUnder(item, yes)] : []
    return [optionalItem(refreshUnder(item, yes), yes, no)]
  })
  return list.machine.array(kept, list.call)
}

const isArrayLike = (value: Value): boolean => value.kind === "array" || (value.kind === "taint" && isList(value))

function flattened(machine: Machine, value: Value, call: Call, depth = 1): readonly Item[] {
  if (value.kind !== "union") {
    // Data that is not known may be a list of any length. It then stands for its own items.
    if (!isArrayLike(value)) return [isUnknownApi(value) ? repeated(value) : value]
    const items = itemsOf(machine, value, call)
    return depth > 1 ? flatMapItems(machine, items, call, (item) => flattened(machine, item, call, depth - 1)) : items
  }
  if (!value.options.some((option) => isArrayLike(option.value))) return [value]
  return [
    segment(
      value.options.map((option) => ({
        value: flattened(machine, option.value, call, depth),
        condition: option.condition,
      })),
    ),
  ]
}

function mapped(list: ListCall, change: (item: Value) => readonly Item[]): Value {
  return list.machine.array(bounded(flatMapItems(list.machine, list.items, list.call, change)), list.call)
}

function forEach(list: ListCall): Value {
  const callback = callbackOf(list)
  forEachOf(list.machine, list.self, list.call, (item) => void callback(item))
  return UNDEFINED
}

function reduce({ machine, self, call }: ListCall, items: readonly Item[]): Value {
  const [reducer = UNDEFINED, start] = call.args
  const total = machine.state.cell(start ?? itemAt(items, 0))
  forEachItem(machine, start ? items : itemsFrom(items, 1), call, (item) => {
    machine.state.write(total, machine.invoke(reducer, [refresh(total.value), item, SOME_NUMBER, self], call))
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

function at({ items, call }: ListCall): Value {
  const index = constantOf(call.args[0])
  if (typeof index !== "number") return anyOf([...flatItems(items), UNDEFINED])
  return refresh(index < 0 ? itemAt(reversed(items), -index - 1) : itemAt(items, index))
}

/** `next`, on a generator or on the iterator of a collection. Its place in the sequence is not followed. */
function next({ machine, self, call }: ListCall, slot: "sent" | "injected" | "returned"): Value {
  if (isGenerator(self) && call.args[0]) send(machine, self, slot, call.args[0], call)
  // Each call gives one element, whose tests say nothing of the others.
  const one = (item: Value): Value =>
    item.kind === "taint" && standsForMany(item) ? oneAmong(item, `next@${call.node.pos}`) : item
  const items = flatItems(itemsOf(machine, self, call)).map(one)
  noteAdvanced(machine, self)
  const returned = isGenerator(self) ? generatorSlot(machine, self, "returned").value : UNDEFINED
  return machine.object(call, { value: refresh(anyOf([...items, returned])), done: SOME_BOOLEAN })
}

const someIndex = (): Value => anyOf([literal(0), POSITIVE])

/** What is found in a tainted list gets an identity of its own, so that a test of it does not clear the other items. */
function find(list: ListCall, items = list.items): Value {
  const { machine, call } = list
  let noneFound = ALWAYS
  const found = (item: Value): Value => {
    if (item.kind !== "taint" || !standsForMany(item)) return item
    const one = oneAmong(item, `found@${call.node.pos} ${machine.task.count(call.node, "find")}`)
    noneFound = meetConditions(noneFound, narrowing(one, ABSENT))
    // What the test showed of the item's fields holds of the one that was found. No other path has that value, so
    // its facts are set directly and need no undoing.
    for (const { fact, known } of memberFacts(item, one)) fact.current = known
    // Taken as truthy, so that `if (!found)` shows that no item passed.
    return refreshUnder(one, narrowing(one, { truthy: true, defined: true }))
  }
  const result = search({ ...list, items }, passes(list), found, UNDEFINED)
  return noneFound.length ? whereUndefined(result, noneFound) : result
}

/** For each field of `element` that has been tested, the same constraints on that field of `one`. */
function memberFacts(element: Taint, one: Taint): PathCondition {
  return flatMap([...element.origin.children.keys()], (key) => {
    if (!/^\.[^#[(]/.test(key)) return []
    const [from, to] = [fieldOf(element, key.slice(1)), fieldOf(one, key.slice(1))]
    return [{ fact: to.origin.fact, known: from.known }, ...memberFacts(from, to)]
  })
}

const METHODS: Record<string, (list: ListCall) => Value> = {
  ...changingMethods(),
  includes: (list) => verdict(contains(list)),
  has: (list) => verdict(contains(list)),
  indexOf: (list) => exactIndex(list) ?? verdict(contains(list), someIndex(), literal(-1)),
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
  findLast: (list) => find(list, reversed(list.items)),
  findLastIndex: (list) => search(list, passes(list), someIndex, literal(-1)),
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
  flat: (list) => {
    const [depth = literal(1)] = list.call.args
    return mapped(list, (item) =>
      flattened(list.machine, item, list.call, Math.min(Number(constantOf(depth) ?? Infinity), WIDENS_AT.textNesting)),
    )
  },
  entries: (list) =>
    mapped(list, (item) => [
      list.machine.array([list.self.kind === "array" && list.self.isSet ? item : SOME_NUMBER, item]),
    ]),
  concat: ({ machine, items, call }) =>
    machine.array(
      bounded([...items, ...flatMapItems(machine, call.items, call, (item) => flattened(machine, item, call))]),
      call,
    ),
  forEach,
  reduce: (list) => reduce(list, list.items),
  reduceRight: (list) => reduce(list, reversed(list.items)),
  join,
  slice: ({ machine, self, items, call }) => machine.array(slicedItems(self, items, call), call),
  at,
  values: (list) => iteratorOver(list.machine, list.self, list.call),
  keys: (list) =>
    list.self.kind === "array" && list.self.isSet
      ? iteratorOver(list.machine, list.self, list.call)
      : list.machine.array([repeated(SOME_NUMBER)]),
  [symbolKey("iterator")]: (list) => iteratorOver(list.machine, list.self, list.call),
  [symbolKey("asyncIterator")]: ({ self }) => self,
  // A stream waits for what its `map` gives, and an iterator does not.
  toArray: (list) =>
    mapped(list, (item) => [item.kind === "promise" ? anyOf([item, unwrapped(list.machine, item)]) : item]),
  take: ({ machine, items, call }) =>
    machine.array(slicedItems(UNKNOWN, items, callAt(call, [literal(0), ...call.args])), call),
  drop: ({ machine, items, call }) => machine.array(slicedItems(UNKNOWN, items, call), call),
  next: (list) => next(list, "sent"),
  throw: (list) => next(list, "injected"),
  return: (list) => next(list, "returned"),
}

const METHODS_BY_NAME = new Map(Object.entries(METHODS))

export const isListMethod = (name: string): boolean => METHODS_BY_NAME.has(name)

export function listMethod(machine: Machine, self: Value, name: string, call: Call): Value {
  // Appending does not look at the items, so a loop that only appends needs no second round.
  const isAppend = self.kind === "array" && (name === "push" || name === "add")
  const items = isAppend ? [] : itemsOf(machine, self, call)
  return METHODS_BY_NAME.get(name)?.({ machine, self, items, call }) ?? UNDEFINED
}
