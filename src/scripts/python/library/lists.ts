import type { Site } from "../../../evaluate/domain/code.js"
import {
  anyItem,
  bounded,
  isFixed,
  itemAt,
  optionalItem,
  repeated,
  reversed,
  thinnedOut,
} from "../../../evaluate/domain/items.js"
import { negated, type Outcomes, verdict } from "../../../evaluate/domain/outcomes.js"
import { refresh, refreshUnder } from "../../../evaluate/domain/refresh.js"
import { anyOf } from "../../../evaluate/domain/union.js"
import {
  constantOf,
  isNullish,
  type Item,
  literal,
  NULL,
  SOME_NUMBER,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { listMethod } from "../../../evaluate/library/arrays.js"
import { callAt } from "../../../evaluate/machine.js"
import { isGenerator } from "../../../evaluate/runtime/generators.js"
import { getMember } from "../../../evaluate/runtime/members.js"
import { push } from "../../../evaluate/runtime/stores.js"
import { flatMapItems, forEachItem } from "../../../evaluate/runtime/walking.js"
import { callSpecial } from "../runtime/classes.js"
import { newSet, present, tuple } from "../runtime/kinds.js"
import type { Arguments, Body, Method, Python, Table } from "../runtime/python.js"
import { changeItems, itemOfList, listIn, withoutItem, withSomeGone } from "../runtime/subscripts.js"
import { contains, isSubset, somePasses, truth } from "../runtime/tests.js"
import { returns } from "./shared.js"

const itemsAt = (python: Python, args: Arguments, index = 0): readonly Item[] =>
  python.items(args.at(index, "iterable") ?? python.machine.array([]), args)

const allItems = (python: Python, args: Arguments): Item[] => args.values.flatMap((value) => python.items(value, args))

function append(python: Python, self: Value, items: readonly Item[]): Value {
  const list = listIn(python, self)
  if (list) push(python.machine, list, items)
  return NULL
}

const changing =
  (change: (items: readonly Item[], python: Python, args: Arguments) => readonly Item[]): Method =>
  (python, self, args) => (changeItems(python, self, (items) => change(items, python, args)), NULL)

const popping =
  (byDefault: number): Method =>
  (python, self, args) => {
    const index = self.kind === "array" && self.isSet ? SOME_NUMBER : (args.at(0) ?? literal(byDefault))
    const taken = present(python, itemOfList(python.items(self, args), index, args))
    changeItems(python, self, (items) => withoutItem(items, index))
    return taken
  }

function inserted(items: readonly Item[], _: Python, args: Arguments): readonly Item[] {
  const [index, value] = [constantOf(args.first), args.at(1) ?? UNKNOWN]
  const isCertain = typeof index === "number" && isFixed(index < 0 ? items.slice(index) : items.slice(0, index))
  return isCertain
    ? items.toSpliced(index, 0, value)
    : [...items.slice(0, 1), optionalItem(value), ...items.slice(1), optionalItem(value)]
}

/** Calls the `key` function of `sorted`, `min` and their like on each item. */
function callKey(python: Python, items: readonly Item[], args: Arguments): void {
  const key = args.keyword("key")
  if (key && !isNullish(key))
    python.machine.state.perhaps(() =>
      forEachItem(python.machine, items, args, (item) => void python.invoke(key, [item], args)),
    )
}

function sorted(items: readonly Item[], python: Python, args: Arguments): readonly Item[] {
  const { machine } = python
  callKey(python, items, args)
  return python.items(listMethod(machine, machine.array(items), "toSorted", callAt(args, [])), args)
}

function filtered({ machine }: Python, items: readonly Item[], site: Site, test: (item: Value) => Outcomes): Item[] {
  return flatMapItems(machine, items, site, (item) => {
    const { yes, no } = test(item)
    return !yes ? [] : no ? [optionalItem(refreshUnder(item, yes), yes, no)] : [refreshUnder(item, yes)]
  })
}

const keeping =
  (side: (outcomes: Outcomes) => Outcomes): Method =>
  (python, self, args) =>
    newSet(
      python,
      filtered(python, python.items(self, args), args, (item) => side(contains(python, args.first, item, args))),
      args,
    )

/** `next(iterator)`. Its place in the sequence is not followed. */
function nextOf(python: Python, iterator: Value, sent: Value | undefined, site: Site): Value {
  const { machine } = python
  return machine.forEachOption(iterator, (option) => {
    if (isGenerator(option) && sent)
      return getMember(machine, listMethod(machine, option, "next", callAt(site, [sent])), "value", site)
    return (
      callSpecial(python, option, "__next__ __anext__", [], site) ??
      itemOfList(python.items(option, site), SOME_NUMBER, site)
    )
  })
}

/** The methods of lists, tuples, sets, deques and generators. */
export const listMethods = (): Table<Method> => ({
  "append add": (python, self, args) => append(python, self, [args.first]),
  "extend update": (python, self, args) => append(python, self, allItems(python, args)),
  appendleft: changing((items, _, args) => [args.first, ...items]),
  extendleft: changing((items, python, args) => [...reversed(allItems(python, args)), ...items]),
  insert: changing(inserted),
  pop: popping(-1),
  popleft: popping(0),
  "remove discard difference_update intersection_update": changing(withSomeGone),
  clear: changing(() => []),
  reverse: changing(reversed),
  sort: changing(sorted),
  rotate: changing(thinnedOut),
  copy: (python, self, args) =>
    self.kind === "array" && self.isSet
      ? newSet(python, self.items.value, args)
      : python.machine.array(python.items(self, args), args),
  "index count": returns(SOME_NUMBER),
  "union symmetric_difference": (python, self, args) =>
    newSet(python, [...python.items(self, args), ...allItems(python, args)], args),
  intersection: keeping((outcomes) => outcomes),
  difference: keeping(negated),
  issubset: (python, self, args) => verdict(isSubset(python, self, args.first, args)),
  issuperset: (python, self, args) => verdict(isSubset(python, args.first, self, args)),
  isdisjoint: (python, self, args) =>
    verdict(
      negated(somePasses(python, python.items(self, args), args, (item) => contains(python, args.first, item, args))),
    ),
  __contains__: (python, self, args) => verdict(contains(python, self, args.first, args)),
  "send asend __next__": (python, self, args) => present(python, nextOf(python, self, args.at(0), args)),
  "__iter__ close aclose": (_, self) => self,
})

function zipped(python: Python, args: Arguments, sources: readonly Item[]): Item[] {
  if (!isFixed(sources)) return [repeated(python.machine.array([repeated(anyItem(allItems(python, args)))], args))]
  const lists = sources.map((source) => python.items(source, args))
  const row = (pick: (list: readonly Item[]) => Value): Value => tuple(python, lists.map(pick), args)
  if (!lists.every(isFixed)) return [repeated(row((list) => itemOfList(list, SOME_NUMBER, args)))]
  return Array.from({ length: Math.min(...lists.map(({ length }) => length), 1000) }, (_, index) =>
    row((list) => itemAt(list, index)),
  )
}

const extreme: Body = (python, args) => {
  const items = args.values.length > 1 ? args.items : itemsAt(python, args)
  callKey(python, items, args)
  const fallback = args.keyword("default")
  return present(python, anyOf([itemOfList(items, SOME_NUMBER, args), ...(fallback ? [fallback] : [])]))
}

const listOf =
  (items: (python: Python, args: Arguments) => readonly Item[]): Body =>
  (python, args) =>
    python.machine.array(bounded(items(python, args)), args)

export const listFunctions = (): Table<Body> => ({
  "builtins.list builtins.iter builtins.aiter collections.deque": listOf(itemsAt),
  "builtins.tuple": (python, args) => tuple(python, itemsAt(python, args), args),
  "builtins.set builtins.frozenset": (python, args) => newSet(python, itemsAt(python, args), args),
  "builtins.sorted": listOf((python, args) => sorted(itemsAt(python, args), python, args)),
  "builtins.reversed": listOf((python, args) => reversed(itemsAt(python, args))),
  "builtins.range itertools.count": listOf(() => [repeated(SOME_NUMBER)]),
  "builtins.enumerate": listOf((python, args) =>
    flatMapItems(python.machine, itemsAt(python, args), args, (item) => [tuple(python, [SOME_NUMBER, item], args)]),
  ),
  "builtins.zip": listOf((python, args) => zipped(python, args, args.items)),
  "builtins.map": listOf((python, args) => {
    const isSingle = args.values.length === 2
    const items = isSingle ? itemsAt(python, args, 1) : zipped(python, args, args.items.slice(1))
    return flatMapItems(python.machine, items, args, (item) => [
      python.invoke(args.first, isSingle ? [item] : python.items(item, args), args),
    ])
  }),
  "builtins.filter": listOf((python, args) =>
    filtered(python, itemsAt(python, args, 1), args, (item) =>
      truth(python, isNullish(args.first) ? item : python.invoke(args.first, [item], args), args),
    ),
  ),
  "itertools.chain": listOf(allItems),
  "itertools.chain.from_iterable": listOf((python, args) =>
    flatMapItems(python.machine, itemsAt(python, args), args, (item) => python.items(item, args)),
  ),
  "itertools.islice itertools.cycle random.sample heapq.merge": listOf((python, args) =>
    thinnedOut(itemsAt(python, args)),
  ),
  "random.choice secrets.choice": (python, args) =>
    present(python, itemOfList(itemsAt(python, args), SOME_NUMBER, args)),
  "builtins.any": (python, args) =>
    verdict(somePasses(python, itemsAt(python, args), args, (item) => truth(python, item, args))),
  "builtins.all": (python, args) =>
    verdict(negated(somePasses(python, itemsAt(python, args), args, (item) => negated(truth(python, item, args))))),
  "builtins.min builtins.max": extreme,
  "builtins.sum": (python, args) => {
    const start = args.at(1, "start")
    if (start?.kind !== "array") return SOME_NUMBER
    return python.machine.array(
      [
        ...start.items.value,
        ...flatMapItems(python.machine, itemsAt(python, args), args, (item) => python.items(item, args)),
      ],
      args,
    )
  },
  "builtins.next builtins.anext": (python, args) => {
    const [found, fallback] = [nextOf(python, args.first, undefined, args), args.at(1)]
    return fallback ? refresh(anyOf(found === UNDEFINED ? [fallback] : [found, fallback])) : present(python, found)
  },
})
