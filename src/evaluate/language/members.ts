import { remember } from "../../util/remember.js"
import { spend } from "../domain/steps.js"
import { meetConditions, newFact, onBranch } from "../domain/conditions.js"
import { anyItem, isFixed, itemAt, lengthOf, repeated } from "../domain/items.js"
import { NOTHING, oneOf } from "../domain/constraints.js"
import { elementOf, fieldOf, isKeyOf, isList, narrowing, oneElementOf } from "../domain/taint.js"
import { anyOf, identityOf, keepOptions, mapOptions, taintsInText, refresh, union } from "../domain/union.js"
import {
  ALWAYS,
  type ArrayValue,
  type Cell,
  type Closure,
  isCallable,
  isNullish,
  literal,
  MISSING,
  type Taint,
  taintValue,
  type ObjectValue,
  optionsOf,
  type Site,
  SOME_NUMBER,
  SOME_STRING,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import { apiMember, globalNamed, unknownApi } from "../library/api-names.js"
import { characterAt } from "../library/text/changes.js"
import { setUrlPart, urlPart } from "../library/urls.js"
import { schemaMember } from "../library/zod/methods.js"
import type { Machine } from "../machine.js"
import { invoke } from "./calls.js"
import { widenProperty, widenStore } from "./module-state.js"
import { toText } from "./to-text.js"
import { noteUse, readAt } from "./traces.js"

const isIndex = (key: string): boolean => /^\d+$/.test(key)

const isTaintedString = (taint: Taint): boolean => (taint.known.type ?? taint.origin.schema?.type) === "string"

export function staticsOf(machine: Machine, closure: Closure): ObjectValue {
  return (closure.statics ??= machine.object())
}

export function findProperty(object: ObjectValue | undefined, key: string): Cell<Value> | undefined {
  for (let holder = object; holder; holder = holder.prototype) {
    const cell = holder.properties.get(key)
    if (cell && cell.value !== MISSING) return cell
  }
  return undefined
}

export function ownKeys({ properties }: ObjectValue): string[] {
  spend(properties.size / 2)
  const keys: string[] = []
  for (const [key, cell] of properties) if (cell.value !== MISSING) keys.push(key)
  return keys
}

/** The cell of an own property. It counts as old as its object, so that a branch which adds it can be undone. */
function ownCell(machine: Machine, object: ObjectValue, key: string): Cell<Value> {
  let cell = object.properties.get(key)
  if (!cell) object.properties.set(key, (cell = machine.state.cell(MISSING, object.others.born)))
  return cell
}

/** An entry of an object or a `Map`. */
export function entryOf(machine: Machine, object: ObjectValue, key: string, site: Site, self: Value = object): Value {
  widenStore(machine, object)
  const found = findProperty(object, key)
  if (!found && object.spread) return getMember(machine, object.spread, key, site)
  if (!found && object.others.value !== MISSING) return refresh(anyOf([object.others.value, UNDEFINED]))
  const cell = found ?? (object.others.born < machine.task.startedAt ? ownCell(machine, object, key) : undefined)
  if (!cell) return UNDEFINED
  widenProperty(machine, object, key, cell, site.source)
  const { value } = cell
  if (isCallable(value) && value.isGetter) return invoke(machine, value, [], site, self)
  return value === MISSING ? UNDEFINED : refresh(value)
}

function taintMember(machine: Machine, taint: Taint, key: string, site: Site): Value {
  noteUse(machine, taint)
  if (key === "length" && !taint.origin.schema?.fields?.has(key))
    return lengthOf([repeated(isList(taint) ? elementOf(taint) : taint)])
  const overwritten = taint.origin.overwritten?.get(key)?.value
  if (overwritten) return refresh(overwritten)
  if (taint.origin.isClosed && !taint.origin.schema?.fields?.has(key)) return UNDEFINED
  if (!isIndex(key)) return readAt(fieldOf(taint, key), site)
  return isTaintedString(taint) ? characterAt(toText(machine, taint), literal(Number(key))) : oneElementOf(taint, key)
}

/** Where `args.name = …` is stored. Until then, and on other paths, it holds what the model sent. */
function overwriteCell(machine: Machine, taint: Taint, key: string, site: Site): Cell<Value> {
  const cells = (taint.origin.overwritten ??= new Map<string, Cell<Value>>())
  return remember(cells, key, () => {
    // The cell outlives this branch, so it must not carry what the branch has tested.
    const { origin, parent, step } = readAt(fieldOf(taint, key), site)
    return machine.state.cell(taintValue(origin, NOTHING, NOTHING, parent, step), -1)
  })
}

function memberOfOption(machine: Machine, value: Value, key: string, site: Site): Value {
  switch (value.kind) {
    case "object":
      if (value.builtIn === "Map") return key === "size" ? SOME_NUMBER : UNKNOWN
      return value.builtIn ? urlPart(machine, value, key, site) : entryOf(machine, value, key, site)
    case "array":
      widenStore(machine, value)
      if (key === "length" || key === "size") return lengthOf(value.items.value)
      return isIndex(key)
        ? refresh(itemAt(value.items.value, Number(key)))
        : ((key === "groups" ? value.groups : undefined) ?? UNKNOWN)
    case "taint":
      return taintMember(machine, value, key, site)
    case "api":
      return apiMember(value, key)
    case "function":
      if (key === "constructor") return globalNamed("Function")
      if (findProperty(value.statics, key)) return entryOf(machine, staticsOf(machine, value), key, site, value)
      return value.parent ? getMember(machine, value.parent, key, site) : UNKNOWN
    case "schema":
      return schemaMember(machine, value.schema, key)
    case "regex":
      return key === "source" ? literal(value.pattern) : UNKNOWN
    case "unknown":
      if (!value.type) return apiMember(unknownApi(value), key)
      return key === "length" ? SOME_NUMBER : UNKNOWN
    case "literal":
    case "text":
      if (key === "length")
        return value.kind === "literal" && typeof value.value === "string" ? literal(value.value.length) : SOME_NUMBER
      if (isNullish(value)) return UNKNOWN
      return isIndex(key) ? characterAt(value, literal(Number(key))) : UNDEFINED
    default:
      return UNKNOWN
  }
}

const isPresent = (value: Value): boolean => !isNullish(value)

/** Reading from null throws, so those alternatives go no further. */
export const withoutNullish = (value: Value): Value => keepOptions(value, isPresent)

export function getMember(machine: Machine, value: Value, key: string, site: Site): Value {
  if (value.kind !== "union") return memberOfOption(machine, value, key, site)
  return mapOptions(withoutNullish(value), (option) => memberOfOption(machine, option, key, site))
}

/** A lookup in a table gives one of its values, and a hit shows that the key is one of its keys. */
export function lookUp(machine: Machine, table: ObjectValue, key: Value, site: Site): Value {
  return mapOptions(key, (option) => {
    if (option.kind === "literal") return entryOf(machine, table, String(option.value), site)
    widenStore(machine, table)
    const allowed = option.kind === "taint" ? option.known.oneOf : undefined
    const keys = ownKeys(table).filter((name) => allowed?.includes(name) ?? true)
    spend(keys.length * 4)
    const choice = newFact()
    const hits = keys.map((name, index) => ({
      value: entryOf(machine, table, name, site),
      condition: meetConditions(
        onBranch(choice, index + 1),
        option.kind === "taint" ? narrowing(option, oneOf([name])) : ALWAYS,
      ),
    }))
    const others = table.spread ? getComputed(machine, table.spread, option, site) : refresh(table.others.value)
    const miss = { value: anyOf([others, UNDEFINED]), condition: onBranch(choice, 0) }
    return union(allowed?.length === keys.length && keys.length ? hits : [...hits, miss])
  })
}

/** A hit in a table that the model did not write, such as a parsed file, shows that the key is one of the table's. */
function storedUnder({ task }: Machine, key: Value, entry: Value): Value {
  if (key.kind !== "taint" || task.storedKeys.has(key.origin.argument)) return entry
  return union([
    { value: entry, condition: narrowing(key, { chosen: true }) },
    { value: UNDEFINED, condition: ALWAYS },
  ])
}

export function getComputed(machine: Machine, value: Value, key: Value, site: Site): Value {
  if (key.kind === "literal") return getMember(machine, value, String(key.value), site)
  if (key.kind === "unknown" && key.position && identityOf(key.position.list) === identityOf(value))
    return refresh(key.position.item)
  return mapOptions(withoutNullish(value), (option) => {
    if (option.kind === "object" && !option.builtIn) return lookUp(machine, option, key, site)
    if (optionsOf(key).every(({ value }) => value.kind === "literal"))
      return mapOptions(key, (each) => getComputed(machine, option, each, site))
    if (option.kind === "array") return refresh(anyItem(option.items.value))
    if (option.kind === "taint" && isTaintedString(option) && !option.origin.derivation?.isOpaque)
      return characterAt(toText(machine, option), key)
    if (option.kind === "taint" && key.kind === "taint" && isKeyOf(key, option)) return readAt(elementOf(option), site)
    if (option.kind === "taint") return readAt(oneElementOf(option, `@${site.node.pos}`), site)
    if (option.kind === "api")
      return option.taint ? apiMember(option, "?") : storedUnder(machine, key, apiMember(option, "?"))
    if (option.kind === "unknown" && !option.type) return storedUnder(machine, key, UNKNOWN)
    return option.kind === "literal" || option.kind === "text" ? SOME_STRING : UNKNOWN
  })
}

function setItem(machine: Machine, array: ArrayValue, key: Value, value: Value): void {
  const items = array.items.value
  const name = key.kind === "literal" ? String(key.value) : undefined
  if (name === "length") {
    if (value.kind === "literal" && value.value === 0) machine.state.write(array.items, [])
  } else if (name !== undefined && isIndex(name) && isFixed(items) && Number(name) <= items.length)
    machine.state.write(array.items, items.toSpliced(Number(name), 1, value))
  else if (name === undefined || isIndex(name)) machine.state.write(array.items, [...items, repeated(value)])
}

/** What a key that is not known may be. */
export const otherKeyOf = ({ taintedKeys }: ObjectValue): Value => refresh(taintedKeys?.value ?? SOME_STRING)

function noteTaintedKey(machine: Machine, object: ObjectValue, key: Value): void {
  object.taintedKeys ??= machine.state.cell(SOME_STRING, object.others.born)
  machine.state.write(object.taintedKeys, anyOf([object.taintedKeys.value, key]))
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
  widenStore(machine, object)
  const keys = optionsOf(key)
  for (const { value: each } of keys) {
    const cell = each.kind === "literal" ? ownCell(machine, object, String(each.value)) : object.others
    if (each.kind === "literal") widenProperty(machine, object, String(each.value), cell, site.source)
    else if (taintsInText(each).length) noteTaintedKey(machine, object, toText(machine, each))
    const replaces = (isCertain && keys.length === 1 && cell !== object.others) || cell.value === MISSING
    machine.state.write(cell, replaces ? value : anyOf([cell.value, value]))
  }
}

export function setMember(machine: Machine, target: Value, key: Value, value: Value, site: Site): void {
  const targets = optionsOf(withoutNullish(target))
  for (const { value: each } of targets) {
    if (each.kind === "array") setItem(machine, each, key, value)
    else if (each.kind === "function") setEntry(machine, staticsOf(machine, each), key, value, site)
    else if (each.kind === "taint" && key.kind === "literal")
      machine.state.write(overwriteCell(machine, each, String(key.value), site), value)
    else if (each.kind === "object" && each.builtIn === "URL") setUrlPart(machine, each, key, value)
    else if (each.kind === "object") setEntry(machine, each, key, value, site, targets.length === 1)
    else if (each.kind === "unknown" || each.kind === "api")
      for (const { origin } of taintsInText(key)) machine.task.storedKeys.add(origin.argument)
  }
}
