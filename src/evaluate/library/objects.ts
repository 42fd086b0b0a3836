import { amended } from "../../util/quick.js"
import type { Site } from "../domain/code.js"
import { meetConditions } from "../domain/conditions.js"
import { ABSENT, ALWAYS, NOTHING, type PathCondition } from "../domain/constraints.js"
import { taintsIn } from "../domain/heap.js"
import { isFixed, repeated } from "../domain/items.js"
import { decided, everyOption, judge, MAYBE, narrows, NO, type Outcomes, verdict, YES } from "../domain/outcomes.js"
import { elementOf, isList, narrowing, someAmong, standsForMany } from "../domain/taint.js"
import { anyOf, taintsInText } from "../domain/union.js"
import {
  type Call,
  isNullish,
  isPrimitive,
  literal,
  MISSING,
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
import { isGenerator } from "../runtime/generators.js"
import {
  entriesOf,
  type Entry,
  entryItems,
  flatMapItems,
  forEachItem,
  forEachOf,
  itemsOf,
} from "../runtime/iteration.js"
import { entryOf, getMember, lookUp } from "../runtime/members.js"
import { widenStore } from "../runtime/module-state.js"
import { isAmong } from "../runtime/operators.js"
import { findProperty, isOpen, otherKeyOf, ownCell, ownKeys, symbolKey, TAINTED_KEYS } from "../runtime/properties.js"
import { setEntry, setMember, spreadInto } from "../runtime/stores.js"
import { firstOf, type Functions } from "./arguments.js"
import { deepCopy } from "./cloning.js"
import { callUnknownMethod } from "./unknown-calls.js"

function objectHasKey(machine: Machine, object: ObjectValue, key: Value, site: Site): Outcomes {
  if (object.builtIn === "Proxy") return MAYBE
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
    // A deleted property is held as undefined.
    return optionsOf(stored).some(({ value }) => isNullish(value)) ? MAYBE : YES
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

/** Any of the entries under a key may be gone. */
function remove(machine: Machine, map: ObjectValue, key: Value): void {
  const isCertain = key.kind === "literal"
  for (const name of ownKeys(map, true)) {
    if (isCertain && name === String(key.value)) machine.state.write(ownCell(machine, map, name), MISSING)
    else if (!isCertain && name !== TAINTED_KEYS) machine.state.add(ownCell(machine, map, name), MISSING)
  }
}

/** An object or a function as a key is held with the keys that are not known, so that iterating gives it back. */
function setInMap(machine: Machine, map: ObjectValue, key: Value, value: Value, site: Site): void {
  setEntry(machine, map, key, value, site)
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
    case "delete":
    case "clear":
      remove(machine, map, name === "delete" ? key : UNKNOWN)
      return SOME_BOOLEAN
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
      const listing = name === symbolKey("iterator") ? "entries" : name
      return Object.hasOwn(LISTINGS, listing)
        ? (LISTINGS[listing]?.(machine, map, call) ?? UNKNOWN)
        : callUnknownMethod(machine, map, name, call)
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
  const [target = UNDEFINED, ...sources] = call.args
  for (const source of sources) {
    if (target.kind === "object" && !target.builtIn) spreadInto(machine, target, source, call)
    else for (const { key, value } of entriesOf(machine, source, call)) setMember(machine, target, key, value, call)
  }
  return target
}

function arrayFrom(machine: Machine, call: Call, each: (item: Value) => Value = (item) => item): Value {
  const [source = UNDEFINED, mapper, self] = call.args
  const items = itemsOf(machine, source, call)
  let index = 0
  const change = (item: Value): Value[] => [
    each(
      mapper ? machine.invoke(mapper, [each(item), isFixed(items) ? literal(index++) : SOME_NUMBER], call, self) : item,
    ),
  ]
  return machine.array((mapper ?? call.isAwaited) ? flatMapItems(machine, items, call, change) : items, call)
}

function freeze(_: Machine, call: Call): Value {
  const object = firstOf(call)
  if (object.kind === "object") object.isFrozen = true
  return object
}

/** What was sent in place of a declared list is one value, with no element that a later test could miss. */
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
  ...machine.array(itemsOf(machine, firstOf(call), call), call),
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
