import type { Schema } from "../../facts/schema.js"
import { amended, flatMap } from "../../util/quick.js"
import type { Site } from "../domain/code.js"
import { joinConditions } from "../domain/conditions.js"
import { ABSENT, ALWAYS, type PathCondition } from "../domain/constraints.js"
import { taintThrough } from "../domain/heap.js"
import { anyItem, distinctLists, isFixed, optionalItem, repeated, segment } from "../domain/items.js"
import { refresh } from "../domain/refresh.js"
import { storedAround } from "../domain/stored.js"
import { elementOf, itemsOfTaint, keyOf } from "../domain/taint.js"
import { anyOf, union } from "../domain/union.js"
import {
  type ApiValue,
  type Item,
  literal,
  MISSING,
  type ObjectValue,
  optionsOf,
  SOME_NUMBER,
  SOME_STRING,
  type Taint,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import type { Machine } from "../machine.js"
import { apiMember, unknownApi } from "./api-names.js"
import { unwrapped } from "./awaiting.js"
import { isGenerator, resume } from "./generators.js"
import { remainingItems } from "./iterators.js"
import {
  getComputed,
  getMember,
  isTaintedString,
  listedByProxy,
  lookUp,
  ownEntries,
  withoutNullish,
} from "./members.js"
import { widenStore } from "./module-state.js"
import { findProperty, otherKeyOf, slotOf, surelyHas, symbolKey, TAINTED_KEYS } from "./properties.js"
import { toText } from "./to-text.js"
import { noteUse, readAt } from "./traces.js"

export interface Entry {
  readonly key: Value
  readonly value: Value
  /** It stands for any number of entries. */
  readonly repeats?: boolean
  /** What holds if that number is 0. */
  readonly whenNone?: PathCondition
}

/** Calls an iterator's `next` until that gives nothing new. */
function itemsOfIterator(machine: Machine, iterator: Value, site: Site): Item[] {
  const values: Value[] = []
  machine.state.perhaps(() =>
    machine.repeat(site, () => {
      const step = unwrapped(machine, machine.invoke(getMember(machine, iterator, "next", site), [], site, iterator))
      const value = machine.when(
        getMember(machine, step, "done", site),
        () => UNDEFINED,
        () => getMember(machine, step, "value", site),
      )
      if (!machine.state.isDead()) values.push(withoutNullish(value))
    }),
  )
  // A loop that ends early closes its iterator.
  const close = iterator.kind === "object" ? findProperty(iterator, "return")?.value : undefined
  if (close) machine.state.perhaps(() => machine.invoke(close, [], site, iterator))
  return values.length ? [repeated(anyOf(values))] : []
}

function itemsOfObject(machine: Machine, object: ObjectValue, site: Site): readonly Item[] {
  if (object.builtIn === "Map")
    return entryItems(machine, object, site, ({ key, value }) => machine.array([key, value]))
  if (object.builtIn === "Proxy")
    return [
      ...itemsOf(machine, slotOf(object, "target"), site),
      repeated(getComputed(machine, object, SOME_NUMBER, site)),
    ]
  if (object.builtIn) return machine.semantics.builtInItems(machine, object, site)
  const method = (findProperty(object, symbolKey("iterator")) ?? findProperty(object, symbolKey("asyncIterator")))
    ?.value
  const iterator = method ? machine.invoke(method, [], site, object) : object
  if (iterator.kind !== "object") return itemsOf(machine, iterator, site)
  if (findProperty(iterator, "next")) return itemsOfIterator(machine, iterator, site)
  // An array-like object, or an instance of a class that extends a collection.
  const inherited = iterator.spread ? itemsOf(machine, iterator.spread, site) : []
  return [...inherited, repeated(anyOf([lookUp(machine, iterator, SOME_NUMBER, site), UNKNOWN]))]
}

function itemsOfOption(machine: Machine, value: Value, site: Site): readonly Item[] {
  switch (value.kind) {
    case "array":
      widenStore(machine, value)
      // A generator's body runs only now, and sees what has changed since it was called.
      if (isGenerator(value)) resume(machine, value)
      return remainingItems(value, (source, part) =>
        part ? entryItems(machine, source, site, (entry) => entry[part]) : itemsOf(machine, source, site),
      )
    case "taint":
      noteUse(machine, value)
      return isTaintedString(value) ? machine.semantics.builtInItems(machine, value, site) : itemsOfTaint(value)
    case "text":
    case "literal":
      return machine.semantics.builtInItems(machine, value, site)
    case "object":
      return itemsOfObject(machine, value, site)
    case "api":
      return value.host?.isIdle(value.name) ? [] : [repeated(apiMember(machine, value, "?"))]
    case "unknown":
      return [repeated(value.stored ? apiMember(machine, unknownApi(machine, value), "?") : UNKNOWN)]
    default:
      return [repeated(UNKNOWN)]
  }
}

/** What spreading or iterating a value gives. */
export function itemsOf(machine: Machine, value: Value, site: Site): readonly Item[] {
  const iterable = withoutNullish(value)
  if (iterable.kind !== "union") return itemsOfOption(machine, iterable, site)
  return [
    segment(
      distinctLists(
        iterable.options.map(({ value, condition }) => ({ value: itemsOfOption(machine, value, site), condition })),
      ),
    ),
  ]
}

function objectEntries(machine: Machine, object: ObjectValue, site: Site): Entry[] {
  if (object.builtIn === "Proxy")
    return entriesOf(machine, listedByProxy(machine, object, site), site).map((entry) =>
      amended(entry, { value: getComputed(machine, object, entry.key, site) }),
    )
  widenStore(machine, object)
  const entries: Entry[] = ownEntries(machine, object, site)
  if (object.others.value !== MISSING)
    entries.push({ key: otherKeyOf(object), value: refresh(object.others.value), repeats: true })
  const spread = object.spread ? entriesOf(machine, object.spread, site) : []
  return [...entries, ...spread.filter(({ key }) => key.kind !== "literal" || !surelyHas(object, String(key.value)))]
}

/** A zod object that is marked with `passthrough` or `catchall` is meant to have keys that it does not declare. */
const keepsOtherKeys = ({ closed, library }: Schema): boolean => closed === false && library !== "json-schema"

function taintEntries(machine: Machine, taint: Taint, site: Site): Entry[] {
  const { schema, overwritten, items } = taint.origin
  const names = new Set([...(schema?.fields?.keys() ?? []), ...(overwritten?.keys() ?? [])])
  const entries: Entry[] = [...names].map((key) => ({ key: literal(key), value: getMember(machine, taint, key, site) }))
  if (items) entries.push({ key: SOME_STRING, value: refresh(anyItem(items.value)), repeats: true })
  if (schema?.fields && !keepsOtherKeys(schema)) return entries
  const [key, element] = [readAt(keyOf(taint), site), readAt(elementOf(taint), site)]
  const whenNone = [key, element].map(({ origin }) => ({ fact: origin.fact, known: ABSENT }))
  return [...entries, { key: toText(machine, key), value: element, repeats: true, whenNone }]
}

function unknownEntries(machine: Machine, api: ApiValue): Entry[] {
  const held = storedAround(api)
    .filter(({ isHeld }) => isHeld)
    .map(({ value }) => value)
  const keys = [apiMember(machine, api, TAINTED_KEYS), ...held]
  return [
    {
      key: anyOf([SOME_STRING, taintThrough(keys, "(key)") ?? SOME_STRING]),
      value: apiMember(machine, api, "?"),
      repeats: true,
    },
  ]
}

/** What `Object.entries` gives. Of a tainted object with a schema, those are the declared fields. */
export function entriesOf(machine: Machine, value: Value, site: Site): Entry[] {
  return flatMap(optionsOf(withoutNullish(value)), ({ value: option }): Entry[] => {
    switch (option.kind) {
      case "object":
        return objectEntries(machine, option, site)
      case "function":
        return option.statics ? objectEntries(machine, option.statics, site) : []
      case "taint":
        return taintEntries(machine, option, site)
      case "api":
      case "unknown":
        return unknownEntries(machine, option.kind === "api" ? option : unknownApi(machine, option))
      case "array":
      case "text": {
        const items = itemsOf(machine, option, site)
        const named = option.kind === "array" && option.named ? objectEntries(machine, option.named, site) : []
        if (!isFixed(items)) return [{ key: SOME_STRING, value: refresh(anyItem(items)), repeats: true }, ...named]
        return [...items.map((item, index) => ({ key: literal(String(index)), value: refresh(item) })), ...named]
      }
      default:
        return []
    }
  })
}

/** One item for each entry of a value, such as its key. */
export function entryItems(machine: Machine, holder: Value, site: Site, item: (entry: Entry) => Value): Item[] {
  const present = withoutNullish(holder)
  if (present.kind === "union")
    return [
      segment(
        present.options.map(({ value, condition }) => ({ value: entryItems(machine, value, site, item), condition })),
      ),
    ]
  return flatMap(entriesOf(machine, present, site), (entry): Item | Item[] => {
    const { key, value, repeats, whenNone } = entry
    if (whenNone) return optionalItem(item(entry), ALWAYS, whenNone)
    if (repeats) return repeated(item(entry))
    if (value === MISSING) return []
    // A property that only some paths have set, as in an object that collects errors.
    const unset = value.kind === "union" ? value.options.find((option) => option.value === MISSING) : undefined
    if (!unset) return item(entry)
    const set = optionsOf(value).filter((option) => option !== unset)
    return optionalItem(
      item({ key, value: union(set) }),
      set.map(({ condition }) => condition).reduce(joinConditions),
      unset.condition,
    )
  })
}
