import type { Cell } from "../domain/cell.js"
import { coarseItems } from "../domain/coarse.js"
import type { Site } from "../domain/code.js"
import { forEachReachable, taintSearch, taintThrough } from "../domain/heap.js"
import { bounded, repeated, thinnedOut } from "../domain/items.js"
import { everyOption } from "../domain/outcomes.js"
import { spend } from "../domain/steps.js"
import { aliasesIn, assignedEntry, storedAround } from "../domain/stored.js"
import { elementOf, manyOf } from "../domain/taint.js"
import { hasTaint, taintsInText } from "../domain/text-taints.js"
import { anyOf } from "../domain/union.js"
import {
  type ApiValue,
  type ArrayValue,
  constantOf,
  identityOf,
  isCallable,
  isPrimitive,
  type Item,
  literal,
  MISSING,
  type ObjectValue,
  optionsOf,
  stringOf,
  type Taint,
  UNDEFINED,
  type Value,
} from "../domain/values.js"
import type { Machine } from "../machine.js"
import { memberPath, unknownApi } from "./api-names.js"
import { hold, holdsFunction } from "./holding.js"
import { replaceAtPosition, withItem } from "./item-writes.js"
import { mayBeKey, throughProxy, withoutNullish } from "./members.js"
import { widenProperty, widenStore } from "./module-state.js"
import {
  ANY_SETTER,
  attachTo,
  findProperty,
  isIndex,
  mayBeMissing,
  namedOf,
  otherKeyOf,
  ownCell,
  ownKeys,
  setPrototype,
  setterKey,
  staticsOf,
  TAINTED_KEYS,
} from "./properties.js"
import { noteGathered, noteStored } from "./summary-objects.js"
import { overwriteCell, standsForCopies, unchecked } from "./tainted-objects.js"
import { toText } from "./to-text.js"

// Writes to the members of every kind of object. A write is strong, and replaces the old value, only where both the
// object and the key are certain. Any other is weak.

/** A tainted list as an array, so that the code can change it as it can any other. */
export function asArray(machine: Machine, taint: Taint): ArrayValue {
  const { origin } = taint
  if (!origin.items) {
    origin.items = machine.state.itemsCell([manyOf(unchecked(elementOf(taint)))], machine.task.owner)
    machine.task.revision++
  }
  return { kind: "array", items: origin.items, site: undefined }
}

export function push(machine: Machine, array: ArrayValue, items: readonly Item[]): void {
  widenStore(machine, array)
  const { previous } = array.items
  spend(previous.length >> 4)
  machine.state.write(array.items, bounded([...previous, ...items]))
}

function setItem(machine: Machine, array: ArrayValue, key: Value, value: Value, site: Site, isCertain: boolean): void {
  const { state } = machine
  widenStore(machine, array)
  const items = array.items.value
  const name = key.kind === "literal" ? String(key.value) : undefined
  if (name === "length") state.write(array.items, isCertain && constantOf(value) === 0 ? [] : thinnedOut(items))
  else if (name !== undefined && !isIndex(name)) setEntry(machine, namedOf(machine, array), key, value, site, isCertain)
  else state.write(array.items, withItem(items, key, value, isCertain))
}

/** A key that is added again goes to the end of the order, as an LRU cache expects. */
function cellToWrite(machine: Machine, object: ObjectValue, key: string): Cell<Value> {
  const cell = object.properties.get(key)
  if (cell?.current === MISSING && object.properties.delete(key)) object.properties.set(key, cell)
  return cell ?? ownCell(machine, object, key)
}

/** Stores an entry. `isCertain` is false when the object is only one of those that may be meant. */
export function setEntry(
  machine: Machine,
  object: ObjectValue,
  key: Value,
  value: Value,
  site: Site,
  isCertain = true,
): void {
  const { state, task } = machine
  const put = (cell: Cell<Value>, isStrong: boolean): void =>
    isStrong ? state.write(cell, value) : state.add(cell, value)
  widenStore(machine, object)
  const keys = optionsOf(key)
  for (const { value: each } of keys) {
    if (each.kind === "literal") {
      const cell = cellToWrite(machine, object, String(each.value))
      widenProperty(machine, object, String(each.value), cell, site.source)
      if (task.kind === "run") noteGathered(machine, cell.current, value)
      put(cell, (isCertain && keys.length === 1) || (cell.previous === MISSING && task.kind !== "run"))
      continue
    }
    noteStored(machine, value)
    if (hasTaint(each))
      state.write(ownCell(machine, object, TAINTED_KEYS), anyOf([otherKeyOf(object), toText(machine, each)]))
    put(object.others, object.others.previous === MISSING)
    // While modules load, a computed key is taken for a new one, so that a table of tools stays readable. A function may
    // still replace another, as a handler does that a module registers.
    for (const name of task.kind === "run" || isCallable(value) ? ownKeys(object) : [])
      if (mayBeKey(each, name)) put(ownCell(machine, object, name), false)
  }
}

function settersFor(object: ObjectValue, key: Value): Value[] {
  if (key.kind === "literal") {
    const setter = findProperty(object, setterKey(String(key.value))) ?? findProperty(object, ANY_SETTER)
    return setter ? [setter.value] : []
  }
  const setters: Value[] = []
  for (let holder: ObjectValue | undefined = object; holder; holder = holder.prototype)
    for (const [name, cell] of holder.properties) if (name.startsWith(setterKey(""))) setters.push(cell.value)
  return setters
}

export function setInObject(
  machine: Machine,
  object: ObjectValue,
  key: Value,
  value: Value,
  site: Site,
  isCertain: boolean,
  self: Value = object,
): void {
  const { state } = machine
  const run = (body: () => Value): void => (isCertain ? void body() : state.perhaps(body))
  const direct = (target: Value): Value => (setMember(machine, target, key, value, site), UNDEFINED)
  if (object.builtIn === "Proxy")
    return run(() => throughProxy(machine, object, "set", [key, value, object], site, direct))
  if (object.builtIn === "URL")
    return run(() => (machine.semantics.setBuiltInMember(machine, object, key, value), UNDEFINED))
  if (stringOf(key) === "__proto__") return setPrototype(machine, object, value)
  for (let holder = object.prototype; holder; holder = holder.prototype) {
    const proxy = holder
    if (proxy.builtIn === "Proxy")
      state.perhaps(() => throughProxy(machine, proxy, "set", [key, value, self], site, () => UNDEFINED))
  }
  const setters = settersFor(object, key)
  const named =
    setters.length && key.kind === "literal" ? findProperty(object, setterKey(String(key.value))) : undefined
  if (named && !mayBeMissing(named.value)) return run(() => machine.invoke(named.value, [value], site, self))
  // An instance of a class that extends `Array` keeps its items in the array behind it.
  if (object.spread?.kind === "array" && (key.kind !== "literal" || isIndex(String(key.value))))
    setItem(machine, object.spread, key, value, site, isCertain)
  for (const setter of setters) state.perhaps(() => machine.invoke(setter, [value], site, self))
  setEntry(machine, object, key, value, site, isCertain && !object.isFrozen)
}

/** Whether a value says more than the unknown one that a read from an unknown object gives anyway. */
export const isWorthKeeping = (value: Value): boolean =>
  !everyOption(
    value,
    (option) =>
      (isPrimitive(option) && !hasTaint(option) && !(option.kind === "unknown" && option.stored)) ||
      option.kind === "regex" ||
      option.kind === "schema",
  )

function setInUnknown(machine: Machine, api: ApiValue, key: Value, value: Value, site: Site): void {
  const { state, task } = machine
  for (const { origin } of taintsInText(key))
    if (!task.storedKeys.has(origin.argument)) {
      task.storedKeys.add(origin.argument)
      task.revision++
    }
  if (hasTaint(key) && api.stored !== machine.globals)
    state.add(api.stored, assignedEntry(memberPath(api, TAINTED_KEYS), key))
  // While a plugin sets itself up, data that goes into other unknown data, such as a parsed config, is of no account.
  if (!isWorthKeeping(value) || (taintSearch.isFutile && api.module === "?" && !holdsFunction(value))) return
  noteStored(machine, value)
  storeInAliases(machine, api, [value], site)
  // An unknown call may have given back the very object that it was given.
  for (const { value: held, isHeld, depth } of storedAround(api))
    if (isHeld && (depth === 0 || (depth < 0 && api.module === "")) && held.kind === "object")
      setEntry(machine, held, key, value, site, false)
  for (const { value: each } of optionsOf(key)) {
    const name = each.kind === "literal" ? String(each.value) : "?"
    const path = memberPath(api, name)
    const isThere = storedAround({ name: path, stored: api.stored }).some(
      (entry) => entry.value === value && !entry.isHeld && !entry.depth,
    )
    if (!isThere || name === "?") state.add(api.stored, assignedEntry(path, value))
  }
}

function setInTaint(machine: Machine, taint: Taint, key: Value, value: Value, site: Site, isCertain: boolean): void {
  const name = key.kind === "literal" ? String(key.value) : undefined
  if (name === undefined || isIndex(name)) push(machine, asArray(machine, taint), [repeated(value)])
  else if (isCertain && !standsForCopies(taint)) machine.state.write(overwriteCell(machine, taint, name, site), value)
  else machine.state.add(overwriteCell(machine, taint, name, site), value)
}

export function setMember(machine: Machine, target: Value, key: Value, value: Value, site: Site): void {
  const targets = optionsOf(withoutNullish(target))
  const isCertain = targets.length === 1
  const position =
    key.kind === "unknown" && key.position && identityOf(key.position.list) === identityOf(target)
      ? key.position
      : undefined
  for (const { value: each } of targets) {
    const list =
      position && isCertain && (each.kind === "array" ? each : each.kind === "taint" && asArray(machine, each))
    if (position && list && replaceAtPosition(machine, list, position, value)) continue
    if (each.kind === "array") setItem(machine, each, key, value, site, isCertain)
    else if (each.kind === "function") setInObject(machine, staticsOf(machine, each), key, value, site, isCertain, each)
    else if (each.kind === "taint") setInTaint(machine, each, key, value, site, isCertain)
    else if (each.kind === "object") setInObject(machine, each, key, value, site, isCertain)
    else if (each.kind === "api") setInUnknown(machine, each, key, value, site)
    else if (each.kind === "unknown" && !each.type) setInUnknown(machine, unknownApi(machine, each), key, value, site)
    else if (!isPrimitive(each) && isWorthKeeping(value))
      setEntry(machine, attachTo(machine, each), key, value, site, false)
  }
  if (position) machine.state.write(position.item, value)
}

/** An object that a package or a built-in class has made, such as a stream. */
export const isInstance = ({ globals }: Machine, { stored, isKnown, host, name }: ApiValue): boolean =>
  stored !== globals && !isKnown && !host && name.endsWith("()") && !name.startsWith("?")

/** Lets every object and list that some values lead to hold `taint` in any of its members. */
export function storeInside(machine: Machine, values: readonly Value[], taint: Value, site: Site): void {
  const holders: Value[] = []
  forEachReachable(values, (value) => holders.push(value))
  for (const holder of holders) {
    if (holder.kind === "array") {
      widenStore(machine, holder)
      machine.state.write(holder.items, coarseItems([...holder.items.value, repeated(taint)]))
    } else if (holder.kind === "unknown" && holder.stored && !holder.fromEarlierCall)
      hold(machine, holder.stored, "?", [taint])
    else if (holder.kind === "api" && isInstance(machine, holder))
      hold(machine, holder.stored, holder.name, [taint], holder.module ? "request" : "other")
    if (holder.kind !== "object" || holder.isFrozen || (holder.builtIn && holder.builtIn !== "Map")) continue
    widenStore(machine, holder)
    const names = ownKeys(holder).filter((name) => everyOption(ownCell(machine, holder, name).value, isPrimitive))
    for (const name of names) setEntry(machine, holder, literal(name), taint, site, false)
    machine.state.add(holder.others, taint)
  }
}

/** The result of a call that was not followed may be one of the project's objects, so taint stored in it reaches those. */
export function storeInAliases(machine: Machine, api: ApiValue, values: readonly Value[], site: Site): void {
  const aliases = aliasesIn(api.stored)
  const taint = aliases.length ? taintThrough(values, "alias") : undefined
  if (taint) storeInside(machine, aliases, taint, site)
}
