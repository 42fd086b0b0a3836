import type { Site } from "../../../evaluate/domain/code.js"
import { taintThrough } from "../../../evaluate/domain/heap.js"
import { bounded, isFixed, itemsAfter, repeated, segment } from "../../../evaluate/domain/items.js"
import { everyOption } from "../../../evaluate/domain/outcomes.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import { isList, itemsOfTaint, keyOf, manyOf } from "../../../evaluate/domain/taint.js"
import { anyOf, mapOptions } from "../../../evaluate/domain/union.js"
import {
  constantOf,
  type Item,
  literal,
  type ObjectValue,
  SOME_NUMBER,
  stringOf,
  type Taint,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { unwrapped } from "../../../evaluate/runtime/awaiting.js"
import { type Entry, entryItems, itemsOf } from "../../../evaluate/runtime/iteration.js"
import { withoutNullish } from "../../../evaluate/runtime/members.js"
import { flatMapItems } from "../../../evaluate/runtime/walking.js"
import { callSpecial, specialMethod } from "./classes.js"
import { started } from "./coroutines.js"
import { evaluateThunk } from "./functions.js"
import { classOf, isClass, isText, present, slotIn, tuple } from "./kinds.js"
import type { Body, Python } from "./python.js"
import { itemOfList } from "./subscripts.js"

/** A constant up to this long is walked character by character, as in `any(c in name for c in ";|&")`. */
const MOST_CHARACTERS = 128

/** The domain keeps every constant key as a string, so `"1"` may have been the number. */
export const keyOfEntry = ({ key }: Entry): Value =>
  mapOptions(key, (option) => {
    const name = stringOf(option) ?? ""
    return /^(?:-?(?:0|[1-9]\d*)|true|false|null)$/.test(name)
      ? anyOf([option, literal(JSON.parse(name) as number)])
      : option
  })

/** Calls `step` until that gives nothing new. */
function resultsOf(python: Python, site: Site, step: () => Value): Item[] {
  const { machine } = python
  const values: Value[] = []
  machine.state.perhaps(() =>
    machine.repeat(site, () => {
      const value = unwrapped(machine, started(python, step(), site, true))
      if (!machine.state.isDead()) values.push(value)
    }),
  )
  return values.length ? [repeated(anyOf(values))] : []
}

function itemsOfInstance(python: Python, instance: ObjectValue, site: Site): readonly Item[] {
  const iterator = callSpecial(python, instance, "__iter__ __aiter__", [], site) ?? instance
  if (specialMethod(iterator, "__next__", "__anext__"))
    return resultsOf(python, site, () => callSpecial(python, iterator, "__next__ __anext__", [], site) ?? UNKNOWN)
  if (iterator !== instance) return iterated(python, iterator, site)
  if (specialMethod(instance, "__getitem__"))
    return resultsOf(python, site, () => callSpecial(python, instance, "__getitem__", [SOME_NUMBER], site) ?? UNKNOWN)
  const base = slotIn(instance, "base")
  return base ? iterated(python, base, site) : [repeated(taintThrough([instance], "item") ?? UNKNOWN)]
}

function itemsOfObject(python: Python, object: ObjectValue, site: Site): readonly Item[] {
  if (classOf(object)) return itemsOfInstance(python, object, site)
  if (isClass(object)) return iterated(python, slotIn(object, "members") ?? UNKNOWN, site)
  const type = python.typeOf(object)
  if (type === "file") return iterated(python, python.invokeMethod(object, "readlines", [], site), site)
  return type
    ? [repeated(taintThrough([object], "item") ?? UNKNOWN)]
    : entryItems(python.machine, object, site, keyOfEntry)
}

/** Parsed JSON may be a list, whose items a loop gets, or a dictionary, whose keys it gets. */
function itemsOfData(python: Python, data: Taint, site: Site): readonly Item[] {
  const type = data.known.type ?? data.origin.schema?.type
  if (isList(data) || data.origin.derivation?.isOpaque) return itemsOfTaint(data)
  if (type === "object" || type === "record") return entryItems(python.machine, data, site, keyOfEntry)
  return [...itemsOfTaint(data), manyOf(keyOf(data))]
}

function itemsOfOption(python: Python, value: Value, site: Site): readonly Item[] {
  const constant = stringOf(value)
  if (constant !== undefined && constant.length <= MOST_CHARACTERS) return [...constant].map(literal)
  if (value.kind === "object") return itemsOfObject(python, value, site)
  if (value.kind === "taint" && !isText(value)) return itemsOfData(python, value, site)
  return itemsOf(python.machine, value, site)
}

/** What a loop over a value gets. */
export function iterated(python: Python, value: Value, site: Site): readonly Item[] {
  const iterable = withoutNullish(refresh(value))
  if (iterable.kind !== "union") return itemsOfOption(python, iterable, site)
  if (everyOption(iterable, ({ kind }) => kind === "array")) return itemsOf(python.machine, iterable, site)
  const options = iterable.options.map((option) => ({
    value: itemsOfOption(python, option.value, site),
    condition: option.condition,
  }))
  return [segment(options)]
}

/** A list stays itself, so that a loop over it sees what its body appends. */
export const iterate: Body = (python, args) =>
  everyOption(args.first, ({ kind }) => kind === "array")
    ? args.first
    : python.machine.array(iterated(python, args.first, args), args)

export const comprehend: Body = (python, args) => {
  const { machine } = python
  const change = (item: Value): readonly Item[] => itemsOf(machine, evaluateThunk(python, args.at(1), item), args)
  return machine.array(bounded(flatMapItems(machine, iterated(python, args.first, args), args, change)), args)
}

/** `first, *middle, last = value`, as a list with one item for each target. */
export const unpack: Body = (python, args) => {
  const [count, rest = Infinity] = args.values.slice(1).map((value) => constantOf(value) as number | undefined)
  return python.machine.forEachOption(withoutNullish(args.first), (value) => {
    const items = iterated(python, value, args)
    const after = Number(count) - rest - 1
    const parts = Array.from({ length: Number(count) }, (_, index) => {
      if (index !== rest)
        return present(python, itemOfList(items, literal(index > rest ? index - Number(count) : index), args))
      const later = itemsAfter(items, rest)
      return python.machine.array(isFixed(later) ? later.slice(0, later.length - after) : later, args)
    })
    return tuple(python, parts, args)
  })
}
