import type { Schema } from "../../facts/schema.js"
import { amended, flat, flatMap } from "../../util/quick.js"
import type { AnyCell } from "../domain/cell.js"
import { joinedItems } from "../domain/coarse.js"
import type { Site } from "../domain/code.js"
import { joinConditions } from "../domain/conditions.js"
import { ABSENT, ALWAYS, type PathCondition } from "../domain/constraints.js"
import { forEachPart, holdsItems, taintsIn, taintThrough } from "../domain/heap.js"
import {
  anyItem,
  condensed,
  distinctLists,
  flatItems,
  isFixed,
  optionalItem,
  possibleOptions,
  repeated,
  segment,
  thinnedOut,
} from "../domain/items.js"
import { refresh } from "../domain/refresh.js"
import { budget, spend } from "../domain/steps.js"
import { storedAround } from "../domain/stored.js"
import { anotherLike, elementOf, isAmongMany, itemsOfTaint, keyOf } from "../domain/taint.js"
import { anyOf, union } from "../domain/union.js"
import {
  type ApiValue,
  isPrimitive,
  type Item,
  literal,
  MISSING,
  type ObjectValue,
  type Option,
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
import { remainingItems, sourceOf } from "./iterators.js"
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
