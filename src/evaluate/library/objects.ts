import { meetConditions } from "../domain/conditions.js"
import { isFixed, itemAt, repeated } from "../domain/items.js"
import { decided, judge, MAYBE, narrows, NO, type Outcomes, verdict, YES } from "../domain/outcomes.js"
import { ABSENT, NOTHING } from "../domain/constraints.js"
import { elementOf, isList, narrowing } from "../domain/taint.js"
import { anyOf, taintsInText } from "../domain/union.js"
import {
  ALWAYS,
  type Call,
  type PathCondition,
  isNullish,
  type Item,
  literal,
  MISSING,
  type Taint,
  type ObjectValue,
  optionsOf,
  type Site,
  SOME_BOOLEAN,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import { invoke } from "../language/calls.js"
import { entriesOf, type Entry, entryItems, forEachItem, itemsOf } from "../language/iteration.js"
import { widenStore } from "../language/module-state.js"
import { spreadInto } from "../language/literals.js"
import {
  findProperty,
  getMember,
  withoutNullish,
  lookUp,
  otherKeyOf,
  ownKeys,
  setEntry,
  setMember,
} from "../language/members.js"
import { isAmong } from "../language/operators.js"
import type { Machine } from "../machine.js"
import { firstOf } from "./arguments.js"
import type { Functions } from "./functions.js"

export const isOpen = (object: ObjectValue): boolean => object.spread !== undefined || object.others.value !== MISSING

function objectHasKey(machine: Machine, object: ObjectValue, key: Value, site: Site): Outcomes {
  widenStore(machine, object)
  return judge(key, (name) => {
    if (name.kind === "taint" && taintsInText(otherKeyOf(object)).length) return MAYBE
    if (name.kind === "taint")
      return isOpen(object) ? narrows(name, { chosen: true }, NOTHING) : isAmong(name, ownKeys(object), site)
    if (name.kind !== "literal") return MAYBE
    const stored = findProperty(object, String(name.value))?.value
    if (!stored) return isOpen(object) ? MAYBE : NO
    return stored.kind === "union" && stored.options.some(({ value }) => isNullish(value)) ? MAYBE : YES
  })
}

/** `key in holder`, `Object.hasOwn` and `Map.has`. */
export function hasKey(machine: Machine, holder: Value, key: Value, site: Site): Outcomes {
  return judge(holder, (option) => {
    if (option.kind === "object") return objectHasKey(machine, option, key, site)
    if (option.kind === "literal" || option.kind === "text") return decided(false)
    if (option.kind === "taint") return MAYBE
    return {
      yes: taintsInText(key)
        .map((taint) => narrowing(taint, { chosen: true }))
        .reduce(meetConditions, ALWAYS),
      no: ALWAYS,
    }
  })
}

function fromEntries(machine: Machine, object: ObjectValue, entries: Value, site: Site): ObjectValue {
  forEachItem(machine, itemsOf(machine, entries, site), (entry) => {
    setEntry(machine, object, getMember(machine, entry, "0", site), getMember(machine, entry, "1", site), site)
  })
  return object
}

const listed = (machine: Machine, holder: Value, site: Site, item: (entry: Entry) => Value): Value =>
  machine.array(entryItems(entriesOf(machine, holder, site), item), site)

const LISTINGS: Record<string, (machine: Machine, holder: Value, site: Site) => Value> = {
  keys: (machine, holder, site) => listed(machine, holder, site, ({ key }) => key),
  values: (machine, holder, site) => listed(machine, holder, site, ({ value }) => value),
  entries: (machine, holder, site) => listed(machine, holder, site, ({ key, value }) => machine.array([key, value])),
}

export function mapMethod(machine: Machine, map: ObjectValue, name: string, call: Call): Value {
  const [key = UNDEFINED, value = UNDEFINED] = call.args
  if (name === "get") return lookUp(machine, map, key, call)
  if (name === "has") return verdict(hasKey(machine, map, key, call))
  if (name === "set") setEntry(machine, map, key, value, call)
  if (name === "forEach")
    for (const entry of entriesOf(machine, map, call))
      machine.perhaps(() => invoke(machine, key, [entry.value, entry.key], call))
  if (Object.hasOwn(LISTINGS, name)) return LISTINGS[name]?.(machine, map, call) ?? UNKNOWN
  return name === "delete" ? SOME_BOOLEAN : map
}

function assign(machine: Machine, call: Call): Value {
  const [target = UNDEFINED, ...sources] = call.args
  for (const source of sources) {
    if (target.kind === "object") spreadInto(machine, target, source, call)
    else for (const { key, value } of entriesOf(machine, source, call)) setMember(machine, target, key, value, call)
  }
  return target
}

/** A getter, as bundlers define exports with, stays one. */
function defineProperty(machine: Machine, call: Call): Value {
  const [target = UNDEFINED, key = UNDEFINED, descriptor = UNDEFINED] = call.args
  const getter = getMember(machine, descriptor, "get", call)
  const isHidden = key.kind === "literal" && key.value === "__esModule"
  const value =
    getter.kind === "function" ? { ...getter, isGetter: true } : getMember(machine, descriptor, "value", call)
  if (!isHidden && key.kind !== "api") setMember(machine, target, key, value, call)
  return target
}

function create(machine: Machine, call: Call): Value {
  const prototype = firstOf(call)
  return Object.assign(machine.object(call), prototype.kind === "object" ? { prototype } : {})
}

function arrayFrom(machine: Machine, call: Call): Value {
  const [source = UNDEFINED, mapper] = call.args
  const items: readonly Item[] = itemsOf(machine, source, call)
  if (!mapper) return machine.array(items, call)
  const results = isFixed(items)
    ? items.map((item, index) => invoke(machine, mapper, [item, literal(index)], call))
    : undefined
  return machine.array(
    results ?? [repeated(invoke(machine, mapper, [withoutNullish(itemAt(items, 0)), UNKNOWN], call))],
    call,
  )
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
    return option.kind === "api" || (option.kind === "unknown" && !option.type)
      ? MAYBE
      : decided(option.kind === "array")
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
  "Object.defineProperty": defineProperty,
  "Object.create": create,
  "Object.freeze Object.seal Object.preventExtensions structuredClone": (_, call) => firstOf(call),
  "Object.hasOwn Reflect.has": hasOwn,
  "Array.from Array.fromAsync": arrayFrom,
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
