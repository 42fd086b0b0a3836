import { amended } from "../../util/quick.js"
import type { Site } from "../domain/code.js"
import { meetConditions } from "../domain/conditions.js"
import { ABSENT, ALWAYS, NOTHING, type PathCondition } from "../domain/constraints.js"
import { taintsIn } from "../domain/heap.js"
import { isFixed, repeated, thinnedOut } from "../domain/items.js"
import {
  decided,
  everyOption,
  judge,
  MAYBE,
  narrows,
  negated,
  NO,
  type Outcomes,
  verdict,
  YES,
} from "../domain/outcomes.js"
import { elementOf, isList, narrowing, someAmong, standsForMany } from "../domain/taint.js"
import { taintsInText } from "../domain/text-taints.js"
import { anyOf } from "../domain/union.js"
import {
  type Call,
  isCallable,
  isNullish,
  isPrimitive,
  type ObjectValue,
  optionsOf,
  SOME_BOOLEAN,
  SOME_NUMBER,
  SOME_STRING,
  type Taint,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import type { Machine } from "../machine.js"
import { awaitValue, deferred } from "../runtime/awaiting.js"
import { removeEntry } from "../runtime/deleting.js"
import { isGenerator } from "../runtime/generators.js"
import { entriesOf, type Entry, entryItems, itemsOf } from "../runtime/iteration.js"
import { iteratorOver } from "../runtime/iterators.js"
import { entryOf, getMember, lookUp, throughProxy } from "../runtime/members.js"
import { widenStore } from "../runtime/module-state.js"
import { isAmong } from "../runtime/operators.js"
import {
  findProperty,
  isOpen,
  otherKeyOf,
  ownCell,
  ownKeys,
  realKeySlot,
  symbolKey,
  TAINTED_KEYS,
} from "../runtime/properties.js"
import { spreadInto } from "../runtime/spreading.js"
import { setEntry, setMember } from "../runtime/stores.js"
import { flatMapItems, forEachItem, forEachOf } from "../runtime/walking.js"
import { firstOf, type Functions } from "./arguments.js"
import { newMembers } from "./array-changes.js"
import { deepCopy } from "./cloning.js"
import { indexer } from "./slices.js"
import { callUnknownMethod } from "./unknown-calls.js"

function objectHasKey(machine: Machine, object: ObjectValue, key: Value, site: Site): Outcomes {
  if (object.builtIn === "Proxy") {
    throughProxy(machine, object, "has", [key], site, () => UNDEFINED)
    return MAYBE
  }
  widenStore(machine, object)
  return judge(key, (name) => {
    if (name.kind === "taint" && taintsInText(otherKeyOf(object)).length) return MAYBE
    if (name.kind === "taint")
      return taintsIn([object.spread ?? UNDEFINED]).length
        ? MAYBE
        : isOpen(object) || object.prototype
          ? narrows(name, { chosen: true }, NOTHING)
          : isAmong(name, ownKeys(object), site)
    if (name.kind !== "literal") return MAYBE
    const stored = findProperty(object, String(name.value))?.value
    if (!stored)
      return entryOf(machine, object, String(name.value), site) !== UNDEFINED || name.value === "toString" ? MAYBE : NO
    // `Object.hasOwn` does not count an inherited property, and a deleted one may be held as undefined.
    const isOwn = object.properties.get(String(name.value))?.value === stored
    return isOwn && !optionsOf(stored).some(({ value }) => isNullish(value)) ? YES : MAYBE
  })
}

/** `key in holder`, `Object.hasOwn` and `Map.has`. */
export function hasKey(machine: Machine, holder: Value, key: Value, site: Site): Outcomes {
  return judge(holder, (option) => {
    if (option.kind === "object") return objectHasKey(machine, option, key, site)
    if (option.kind === "literal" || option.kind === "text") return decided(false)
    if (taintsIn([option]).length) return MAYBE
    return {
      yes: taintsInText(key)
        .map((taint) => narrowing(taint, { chosen: true }))
        .reduce(meetConditions, ALWAYS),
      no: ALWAYS,
    }
  })
}

function fromEntries(machine: Machine, object: ObjectValue, entries: Value, site: Site): ObjectValue {
  forEachItem(machine, itemsOf(machine, entries, site), site, (entry) => {
    setInMap(machine, object, getMember(machine, entry, "0", site), getMember(machine, entry, "1", site), site)
  })
  return object
}

const listed = (machine: Machine, holder: Value, site: Site, item: (entry: Entry) => Value): Value =>
  machine.array(entryItems(machine, holder, site, item), site)

const LISTINGS: Record<string, (machine: Machine, holder: Value, site: Site) => Value> = {
  keys: (machine, holder, site) => listed(machine, holder, site, ({ key }) => key),
  values: (machine, holder, site) => listed(machine, holder, site, ({ value }) => value),
  entries: (machine, holder, site) => listed(machine, holder, site, ({ key, value }) => machine.array([key, value])),
}

/** Also keeps a key that is no string as it is, so that iterating over the map gives it back. */
function setInMap(machine: Machine, map: ObjectValue, key: Value, value: Value, site: Site): void {
  setEntry(machine, map, key, value, site)
  if (map.builtIn && key.kind === "literal" && typeof key.value !== "string")
    machine.state.write(ownCell(machine, map, realKeySlot(String(key.value))), key)
  if (!everyOption(key, isPrimitive))
    machine.state.write(ownCell(machine, map, TAINTED_KEYS), anyOf([otherKeyOf(map), key]))
}

export function mapMethod(machine: Machine, map: ObjectValue, name: string, call: Call): Value {
  const [key = UNDEFINED, value = UNDEFINED] = call.args
  switch (name) {
    case "get":
    case "peek":
      return lookUp(machine, map, key, call)
    case "has":
      return verdict(hasKey(machine, map, key, call))
    case "set":
      setInMap(machine, map, key, value, call)
      return map
    case "getOrInsert":
    case "getOrInsertComputed":
      machine.branch(negated(hasKey(machine, map, key, call)), () => {
        setInMap(machine, map, key, name === "getOrInsert" ? value : machine.invoke(value, [key], call), call)
        return UNDEFINED
      })
      return lookUp(machine, map, key, call)
    case "delete":
    case "clear":
      removeEntry(machine, map, name === "delete" ? key : UNKNOWN)
      return SOME_BOOLEAN
    case "keys":
    case "values":
      return iteratorOver(machine, map, call, name === "keys" ? "key" : "value")
    case "entries":
    case symbolKey("iterator"):
      return iteratorOver(machine, map, call)
    case "forEach":
      forEachOf(machine, map, call, (pair) => {
        machine.invoke(
          key,
          [getMember(machine, pair, "1", call), getMember(machine, pair, "0", call), map],
          call,
          call.args[1],
        )
      })
      return UNDEFINED
    default: {
      const added = findProperty(map, name)?.value
      if (added && isCallable(added) && !(name in Map.prototype)) return machine.call(added, call, map)
      return callUnknownMethod(machine, map, name, call)
    }
  }
}

function groupBy(machine: Machine, call: Call, groups: ObjectValue): Value {
  const members: Value[] = []
  const keys: Value[] = []
  forEachItem(machine, itemsOf(machine, firstOf(call), call), call, (item) => {
    keys.push(machine.invoke(call.args[1] ?? UNDEFINED, [item, SOME_NUMBER], call))
    members.push(item)
  })
  // A test of one group says nothing of the others.
  const member = anyOf(
    members.map((item) =>
      item.kind === "taint" && standsForMany(item) ? someAmong(item, `group@${call.node.pos}`) : item,
    ),
  )
  if (members.length)
    setEntry(machine, groups, anyOf([SOME_STRING, ...keys]), machine.array([repeated(member)], call), call)
  return groups
}

function assign(machine: Machine, call: Call): Value {
  const target = firstOf(call)
  const copyEntries = (source: Value): Value => {
    for (const { key, value } of entriesOf(machine, source, call)) setMember(machine, target, key, value, call)
    return UNDEFINED
  }
  // Which sources there are may differ between paths, as in `Object.assign({}, ...overrides)`.
  const sources = call.items[0] === target ? call.items.slice(1) : thinnedOut(call.args.slice(1))
  const copy = (source: Value): void => {
    if (target.kind === "object" && !target.builtIn) spreadInto(machine, target, source, call)
    else machine.forEachOption(source, copyEntries)
  }
  if (isFixed(sources)) sources.forEach(copy)
  else forEachItem(machine, sources, call, copy)
  return target
}

function arrayFrom(machine: Machine, call: Call, each: (item: Value) => Value = (item) => item): Value {
  const [source = UNDEFINED, mapper, self] = call.args
  const items = itemsOf(machine, source, call)
  const indexOf = indexer(items)
  const change = (item: Value): Value[] => [
    each(mapper ? machine.invoke(mapper, [each(item), indexOf(item)], call, self) : item),
  ]
  return machine.array((mapper ?? call.isAwaited) ? flatMapItems(machine, items, call, change) : items, call)
}

function freeze(_: Machine, call: Call): Value {
  const object = firstOf(call)
  if (object.kind === "object") object.isFrozen = true
  return object
}

/** Where `Array.isArray` fails for a declared list, the value has no elements, so none of them can be left unchecked. */
const whenNoList = (taint: Taint): PathCondition =>
  isList(taint) ? meetConditions(narrowing(taint, { type: "object" }), narrowing(elementOf(taint), ABSENT)) : ALWAYS

function isArray(value: Value): Outcomes {
  return judge(value, (option) => {
    if (option.kind === "taint")
      return option.known.type && !option.origin.derivation?.isOpaque
        ? decided(option.known.type === "array")
        : { yes: narrowing(option, { type: "array", defined: true }), no: whenNoList(option) }
    const isUnsure =
      option.kind === "object"
        ? option.builtIn === "Proxy" || option.spread?.kind === "array"
        : option.kind === "api" || (option.kind === "unknown" && !option.type)
    return isUnsure ? MAYBE : decided(option.kind === "array" && !option.isSet && !isGenerator(option))
  })
}

const newMap = (machine: Machine, call: Call): Value =>
  fromEntries(machine, { ...machine.object(call), builtIn: "Map" }, firstOf(call), call)
const newSet = (machine: Machine, call: Call): Value => ({
  ...machine.array(newMembers([], itemsOf(machine, firstOf(call), call)), call),
  isSet: true,
})
const listing =
  (name: string) =>
  (machine: Machine, call: Call): Value =>
    LISTINGS[name]?.(machine, firstOf(call), call) ?? UNKNOWN
const hasOwn = (machine: Machine, call: Call): Value =>
  verdict(hasKey(machine, firstOf(call), call.args[1] ?? UNDEFINED, call))

export const objectFunctions = (): Functions => ({
  "Object.keys Object.getOwnPropertyNames": listing("keys"),
  "Object.values": listing("values"),
  "Object.entries": listing("entries"),
  "Object.fromEntries": (machine, call) => fromEntries(machine, machine.object(call), firstOf(call), call),
  "Object.assign": assign,
  "Object.groupBy": (machine, call) => groupBy(machine, call, machine.object(call)),
  "Map.groupBy": (machine, call) => groupBy(machine, call, amended(machine.object(call), { builtIn: "Map" })),
  "Object.freeze": freeze,
  "Object.seal Object.preventExtensions": (_, call) => firstOf(call),
  structuredClone: (machine, call) => deepCopy(machine, firstOf(call), call, false),
  "Object.hasOwn Reflect.has": hasOwn,
  "Array.from Iterator.from": (machine, call) => arrayFrom(machine, call),
  "Array.fromAsync": (machine, call) =>
    deferred(machine, call, () =>
      arrayFrom(machine, amended(call, { isAwaited: true }), (item) => awaitValue(machine, item)),
    ),
  "Array.of": (machine, call) => machine.array(call.items, call),
  "Array.isArray": (_, call) => verdict(isArray(firstOf(call))),
  Array: (machine, call) =>
    machine.array(
      call.args.length === 1
        ? [repeated(anyOf([UNDEFINED, ...optionsOf(firstOf(call)).map(({ value }) => value)]))]
        : call.items,
      call,
    ),
  "Map WeakMap": newMap,
  "Set WeakSet": newSet,
})
