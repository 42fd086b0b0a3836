import type { Site } from "../../../evaluate/domain/code.js"
import { taintThrough } from "../../../evaluate/domain/heap.js"
import {
  anyItem,
  isFixed,
  itemAt,
  optionalItem,
  repeated,
  reversed,
  thinnedOut,
} from "../../../evaluate/domain/items.js"
import { everyOption } from "../../../evaluate/domain/outcomes.js"
import { mapTaints, refresh } from "../../../evaluate/domain/refresh.js"
import { fieldOf, oneAmong, standsForMany } from "../../../evaluate/domain/taint.js"
import { anyOf, mapOptions } from "../../../evaluate/domain/union.js"
import {
  type ArrayValue,
  constantOf,
  isNullish,
  type Item,
  literal,
  type ObjectValue,
  SOME_NUMBER,
  SOME_STRING,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { mapMethod } from "../../../evaluate/library/objects.js"
import { slicedItems } from "../../../evaluate/library/slices.js"
import { characterAt, sliced } from "../../../evaluate/library/text/changes.js"
import { charLimits, somePart } from "../../../evaluate/library/text/parts.js"
import { callAt } from "../../../evaluate/machine.js"
import { apiMember, unknownApi } from "../../../evaluate/runtime/api-names.js"
import { itemsOf } from "../../../evaluate/runtime/iteration.js"
import { getComputed, getMember, lookUp, withoutNullish } from "../../../evaluate/runtime/members.js"
import { asArray, setMember } from "../../../evaluate/runtime/stores.js"
import { readAt } from "../../../evaluate/runtime/traces.js"
import { callSpecial } from "./classes.js"
import { alternativesOf, apiNameOf, classOf, isClass, isSequence, isText, present, slotIn } from "./kinds.js"
import type { Python } from "./python.js"

/** The evaluator takes members with these names for measures, as they are in JavaScript, and drops their taint. */
const MEASURE = /^(?:length|size|count|status)$/

const GENERIC_TYPE = /^(?:typing(?:_extensions)?|collections\.abc)\.|^builtins\.(?:list|dict|tuple|set|frozenset|type)$/

/** A named part of data that is tainted or not known. */
export function fieldIn({ machine }: Python, data: Value, name: string, site: Site): Value {
  if (data.kind === "taint")
    return name === "length" ? readAt(fieldOf(data, name), site) : getMember(machine, data, name, site)
  if (!MEASURE.test(name) || (data.kind !== "api" && data.kind !== "unknown"))
    return getMember(machine, data, name, site)
  const api = data.kind === "api" ? data : unknownApi(machine, data)
  return apiMember(machine, api, api.taint ? "?" : name)
}

/** The index is not known, so a test of this item says nothing of the others. */
function someItem(items: readonly Item[], { source, node }: Site): Value {
  const spelling = source.text.slice(node.pos, node.end)
  return mapTaints(anyItem(items), (taint) => (standsForMany(taint) ? oneAmong(taint, spelling) : taint))
}

export function itemOfList(items: readonly Item[], key: Value, site: Site): Value {
  return mapOptions(key, (option) => {
    const index = constantOf(option)
    if (typeof index !== "number") return refresh(someItem(items, site))
    return refresh(
      index < 0 && !isFixed(items) ? someItem(items.slice(lastCertain(items, index)), site) : at(items, index),
    )
  })
}

/** Where the items that `list[index]` may be start, for a negative index. */
const lastCertain = (items: readonly Item[], index: number): number =>
  isFixed(items.slice(index)) ? Math.max(items.length + index, 0) : 0

const at = (items: readonly Item[], index: number): Value =>
  index < 0 ? itemAt(reversed(items), -index - 1) : itemAt(items, index)

/** An entry of a dictionary or of data that is not known. It is undefined where there may be none. */
export function entryIn(python: Python, holder: Value, key: Value, site: Site): Value {
  const { machine } = python
  if (holder.kind === "object") return lookUp(machine, holder, key, site)
  return mapOptions(key, (option) =>
    option.kind === "literal"
      ? fieldIn(python, holder, String(option.value), site)
      : getComputed(machine, holder, option, site),
  )
}

function itemOfObject(python: Python, object: ObjectValue, key: Value, site: Site): Value {
  if (isClass(object)) return slotIn(object, "members") ? python.invoke(object, [key], site) : object
  const type = python.typeOf(object)
  if (type === "match") return python.invokeMethod(object, "group", [key], site)
  if (type) return type === "annotation" ? object : (taintThrough([object], "item") ?? UNKNOWN)
  if (classOf(object)) {
    const base = slotIn(object, "base")
    const own = callSpecial(python, object, "__getitem__", [key], site)
    return own ?? (base ? item(python, base, key, site) : (taintThrough([object], "item") ?? UNKNOWN))
  }
  const [entry, factory] = [entryIn(python, object, key, site), slotIn(object, "factory")]
  if (!factory || !alternativesOf(entry).includes(UNDEFINED)) return present(python, entry)
  return python.invokeMethod(object, "setdefault", [key, python.invoke(factory, [], site)], site)
}

function itemOfOption(python: Python, holder: Value, key: Value, site: Site): Value {
  if (holder.kind === "object") return itemOfObject(python, holder, key, site)
  if (isText(holder)) return characterAt(holder, key)
  if (isSequence(holder)) return present(python, itemOfList(itemsOf(python.machine, holder, site), key, site))
  if (GENERIC_TYPE.test(apiNameOf(holder) ?? ""))
    return python.make("annotation", site, { origin: holder, arguments: key })
  return holder.kind === "literal" ? UNKNOWN : present(python, entryIn(python, holder, key, site))
}

/** `holder[key]`. */
export const item = (python: Python, holder: Value, key: Value, site: Site): Value =>
  python.machine.forEachOption(withoutNullish(holder), (option) => itemOfOption(python, option, key, site))

function sliceOfText(text: Value, [start, end, step]: readonly Value[], site: Site): Value {
  const key = `@${site.node.pos}-${site.node.end}`
  if (step && !isNullish(step))
    return anyOf([somePart(text, { key: `step ${key}`, on: "part", down: charLimits }), SOME_STRING])
  const bounds = [start && !isNullish(start) ? start : literal(0), ...(end && !isNullish(end) ? [end] : [])]
  return sliced(text, bounds, "slice", key)
}

function sliceOfList(python: Python, list: Value, [start, end, step]: readonly Value[], site: Site): Value {
  const items = python.items(list, site)
  if (step && !isNullish(step)) {
    const isReversal = constantOf(step) === -1 && [start, end].every((bound) => !bound || isNullish(bound))
    return python.machine.array(isReversal ? reversed(items) : thinnedOut(items), site)
  }
  return python.machine.array(slicedItems(list, items, callAt(site, [start ?? UNDEFINED, end ?? UNDEFINED])), site)
}

/** `holder[start:end:step]`. */
export function slice(python: Python, holder: Value, bounds: readonly Value[], site: Site): Value {
  const whole = withoutNullish(holder)
  if (everyOption(whole, isText)) return sliceOfText(whole, bounds, site)
  return python.machine.forEachOption(whole, (option) => {
    if (isText(option)) return sliceOfText(option, bounds, site)
    if (isSequence(option)) return sliceOfList(python, option, bounds, site)
    if (option.kind === "object") return itemOfObject(python, option, SOME_NUMBER, site)
    // It is not known whether this is a text or a list, and a part of either is like the whole.
    return option.kind === "taint" ? (taintThrough([option], `slice @${site.node.pos}`) ?? option) : option
  })
}

export const listIn = ({ machine }: Python, value: Value): ArrayValue | undefined =>
  value.kind === "array" ? value : value.kind === "taint" ? asArray(machine, value) : undefined

function indexInto({ items: { value: items } }: ArrayValue, key: Value): Value {
  const index = constantOf(key)
  if (typeof index !== "number") return SOME_NUMBER
  return index >= 0 ? key : isFixed(items) ? literal(Math.max(items.length + index, 0)) : SOME_NUMBER
}

/** `holder[key] = value`. */
export function setItem(python: Python, holder: Value, key: Value, value: Value, site: Site): void {
  const { machine } = python
  machine.forEachOption(withoutNullish(holder), (target) => {
    if (target.kind !== "object")
      setMember(machine, target, target.kind === "array" ? indexInto(target, key) : key, value, site)
    else if (!classOf(target)) mapMethod(machine, target, "set", callAt(site, [key, value]))
    else if (!callSpecial(python, target, "__setitem__", [key, value], site))
      setItem(python, slotIn(target, "base") ?? UNKNOWN, key, value, site)
    return UNDEFINED
  })
}

/** Rewrites the items of each list that a value may be. */
export function changeItems(python: Python, holder: Value, change: (items: readonly Item[]) => readonly Item[]): void {
  const { machine } = python
  machine.forEachOption(holder, (target) => {
    const list = listIn(python, target)
    if (list) machine.state.write(list.items, change(list.items.value))
    return UNDEFINED
  })
}

/** The same items in the same order, any of which may be gone. */
export const withSomeGone = (items: readonly Item[]): Item[] =>
  items.map((each) => (each.kind === "segment" ? repeated(anyItem([each])) : optionalItem(each)))

/** The items without the one at an index. */
export function withoutItem(items: readonly Item[], key: Value): readonly Item[] {
  const index = constantOf(key)
  const isCertain = typeof index === "number" && isFixed(index < 0 ? items.slice(index) : items.slice(0, index + 1))
  return isCertain ? items.toSpliced(index, 1) : withSomeGone(items)
}

/** `del holder[key]`. */
export function deleteItem(python: Python, holder: Value, key: Value, site: Site): void {
  python.machine.forEachOption(holder, (target) => {
    if (isSequence(target)) changeItems(python, target, (items) => withoutItem(items, key))
    else if (classOf(target)) callSpecial(python, target, "__delitem__", [key], site)
    else if (target.kind === "object") mapMethod(python.machine, target, "delete", callAt(site, [key]))
    return UNDEFINED
  })
}
