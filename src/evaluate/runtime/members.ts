import { ts } from "ts-morph"
import { amended } from "../../util/quick.js"
import type { Site } from "../domain/code.js"
import { meetConditions, onBranch } from "../domain/conditions.js"
import { ALWAYS, newChoice, oneOf } from "../domain/constraints.js"
import { anyItem, flatItems, isFixed, itemAt, lengthOf, repeated, thinnedOut } from "../domain/items.js"
import { everyOption } from "../domain/outcomes.js"
import { refresh, refreshUnder } from "../domain/refresh.js"
import { spend } from "../domain/steps.js"
import {
  elementOf,
  fieldOf,
  isKeyOf,
  isList,
  itemsOfTaint,
  narrowing,
  oneElementOf,
  throughUnknown,
} from "../domain/taint.js"
import { anyOf, keepOptions, mapOptions, union } from "../domain/union.js"
import {
  type ArrayValue,
  type Closure,
  identityOf,
  isCallable,
  isNullish,
  type Item,
  literal,
  MISSING,
  type ObjectValue,
  optionsOf,
  type Taint,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import type { Machine } from "../machine.js"
import { apiMember, globalNamed, taintInApi, unknownApi } from "./api-names.js"
import { widenProperty, widenStore } from "./module-state.js"
import {
  CONSTRUCTOR,
  findProperty,
  isIndex,
  isOpen,
  keyNamed,
  listedKeys,
  mayBeMissing,
  namedOf,
  ownCell,
  ownKeys,
  prototypeOf,
  slotOf,
  staticsOf,
  TAINTED_KEYS,
} from "./properties.js"
import { toText } from "./to-text.js"
import { noteUse, readAt } from "./traces.js"

export const isTaintedString = (taint: Taint): boolean =>
  (taint.known.type ?? taint.origin.schema?.type) === "string" && !taint.origin.derivation?.isOpaque

const isGetter = (value: Value): boolean => isCallable(value) && value.isGetter === true

/** What a read of a property gives, once a getter has run. */
function propertyValue(machine: Machine, stored: Value, site: Site, self: Value): Value {
  if (stored.kind !== "union" || !stored.options.some(({ value }) => isGetter(value)))
    return isGetter(stored) ? machine.invoke(stored, [], site, self) : stored === MISSING ? UNDEFINED : refresh(stored)
  return machine.forEachOption(stored, (option) => propertyValue(machine, option, site, self))
}

/** What may supply a key that an object lacks: its unknown keys, what was spread into it, or its trap as a prototype. */
function suppliedBy(machine: Machine, holder: ObjectValue, key: string, site: Site, self: Value): Value[] {
  if (holder.builtIn === "Proxy")
    return [
      throughProxy(machine, holder, "get", [literal(key), self], site, (target) =>
        getMember(machine, target, key, site),
      ),
    ]
  const spread = holder.spread ? [getMember(machine, holder.spread, key, site)] : []
  const { value: others } = holder.others
  return others === MISSING ? spread : [...spread, propertyValue(machine, others, site, self), UNDEFINED]
}

/** What a read gives on the paths where an object has no own property of that name. */
function inheritedValues(machine: Machine, object: ObjectValue, key: string, site: Site, self: Value): Value[] {
  const found = findProperty(object.prototype, key)
  // Data that is copied into an instance is taken not to replace its methods. A second prototype may.
  const isMethod = found !== undefined && isCallable(found.value)
  const values: Value[] = []
  for (let holder: ObjectValue | undefined = object; holder; holder = holder.prototype) {
    if (found && holder.properties.get(key) === found) {
      widenProperty(machine, object, key, found, site.source)
      return [...values, ownValue(machine, holder, key, found.value, site, self)]
    }
    if (!isMethod) values.push(...suppliedBy(machine, holder, key, site, self))
    else if (holder.spread)
      for (const { value } of optionsOf(holder.spread))
        if (value.kind === "object" && findProperty(value, key)) values.push(entryOf(machine, value, key, site, self))
  }
  return values
}

/** After `if (quiet) options.level = "low"`, the other paths still have the level that was spread into the object. */
function ownValue(machine: Machine, object: ObjectValue, key: string, stored: Value, site: Site, self: Value): Value {
  const others = mayBeMissing(stored) ? inheritedValues(machine, object, key, site, self) : undefined
  if (!others?.length) return propertyValue(machine, stored, site, self)
  const options = optionsOf(stored).map(({ value, condition }) => ({
    value: value === MISSING ? refreshUnder(anyOf(others), condition) : value,
    condition,
  }))
  return propertyValue(machine, union(options), site, self)
}

/** An entry of an object or a `Map`. */
export function entryOf(machine: Machine, object: ObjectValue, key: string, site: Site, self: Value = object): Value {
  widenStore(machine, object)
  const own = object.properties.get(key)
  if (own && own.value !== MISSING) {
    widenProperty(machine, object, key, own, site.source)
    return ownValue(machine, object, key, own.value, site, self)
  }
  // A job or a later call may add this property. Reading its cell now is what makes this code run again then.
  const isWatched = machine.task.jobStart > 0 || object.others.born < machine.task.startedAt
  const cell = isWatched && !findProperty(object.prototype, key) ? ownCell(machine, object, key) : undefined
  const inherited = inheritedValues(machine, object, key, site, self)
  if (cell && !inherited.length) widenProperty(machine, object, key, cell, site.source)
  if (cell && cell.value !== MISSING) return refresh(cell.value)
  return inherited.length ? refresh(anyOf(inherited)) : UNDEFINED
}

/** The own properties as `Object.entries` lists them. One that some paths have not set is still marked as missing there. */
export function ownEntries(machine: Machine, object: ObjectValue, site: Site): { key: Value; value: Value }[] {
  return listedKeys(object).map((key) => {
    const cell = ownCell(machine, object, key)
    widenProperty(machine, object, key, cell, site.source)
    return { key: keyNamed(object, key), value: propertyValue(machine, cell.value, site, object) }
  })
}

/** Runs a proxy's trap, or `otherwise` on its target where it has none. */
export function throughProxy(
  machine: Machine,
  proxy: ObjectValue,
  trap: string,
  args: readonly Value[],
  site: Site,
  otherwise: (target: Value) => Value,
): Value {
  const [target, handler] = [slotOf(proxy, "target"), slotOf(proxy, "handler")]
  return machine.forEachOption(getMember(machine, handler, trap, site), (method) =>
    isNullish(method) ? otherwise(target) : machine.invoke(method, [target, ...args], site, handler),
  )
}

/** The object whose keys a proxy lists: its target, or one with the keys that its `ownKeys` trap gives. */
export function listedByProxy(machine: Machine, proxy: ObjectValue, site: Site): Value {
  return mapOptions(
    throughProxy(machine, proxy, "ownKeys", [], site, (target) => target),
    (keys) =>
      keys.kind === "array" && keys !== slotOf(proxy, "target")
        ? amended(machine.object(site, { [TAINTED_KEYS]: anyItem(keys.items.value) }), {
            others: machine.state.cell(UNKNOWN),
          })
        : keys,
  )
}

function taintMember(machine: Machine, taint: Taint, key: string, site: Site): Value {
  noteUse(machine, taint)
  const exact = machine.task.replay?.member(taint, literal(key))
  if (exact) return exact
  const { schema, overwritten, isClosed, items } = taint.origin
  if (key === "length" && !schema?.fields?.has(key))
    return isList(taint) ? lengthOf(itemsOfTaint(taint)) : lengthOf([repeated(taint)])
  const assigned = overwritten?.get(key)?.value
  if (assigned) return refresh(assigned)
  if (isTaintedString(taint) && (isIndex(key) || key in String.prototype))
    return machine.semantics.builtInMember(machine, taint, literal(key), site)
  if (isList(taint) && key in Array.prototype) return globalNamed(machine, `Array.prototype.${key}`)
  // A string has no fields. Some values are only held as one, such as a parsed query, so its limits are passed on.
  if (taint.known.type === "string" && !isIndex(key) && !items) return throughUnknown(taint, key)
  const isAbsent = isClosed && !schema?.fields?.has(key)
  const sent = isAbsent ? UNDEFINED : isIndex(key) ? oneElementOf(taint, key) : readAt(fieldOf(taint, key), site)
  return items ? refresh(anyOf([sent, ...addedTo(taint)])) : sent
}

/** The values that the code has put among the elements of a tainted list or record. */
const addedTo = (taint: Taint): Value[] =>
  flatItems(itemsOfTaint(taint)).filter((item) => item.kind !== "taint" || item.origin !== elementOf(taint).origin)

function arrayMember(machine: Machine, array: ArrayValue, key: string, site: Site): Value {
  widenStore(machine, array)
  if (key === "length" || key === "size")
    return lengthOf(array.isSet ? withPossibleTwins(array.items.value) : array.items.value)
  if (isIndex(key)) return refresh(itemAt(array.items.value, Number(key)))
  if (findProperty(array.named, key)) return entryOf(machine, namedOf(machine, array), key, site, array)
  const { name, prototype } = array.isSet ? Set : Array
  return key in prototype ? globalNamed(machine, `${name}.prototype.${key}`) : UNKNOWN
}

/** Members of a set that are not constant may be equal to each other, and then count as one. */
const withPossibleTwins = (items: readonly Item[]): readonly Item[] =>
  !isFixed(items) || items.every(({ kind }) => kind === "literal")
    ? items
    : [...items.slice(0, 1), ...thinnedOut(items.slice(1))]

function functionMember(machine: Machine, closure: Closure, key: string, site: Site, self: Value = closure): Value {
  if (key === "constructor") return globalNamed(machine, "Function")
  if (key === "prototype") return prototypeOf(machine, closure) ?? UNKNOWN
  const { statics, parent, node, scope } = closure
  if (key === "name" && node.name && ts.isComputedPropertyName(node.name))
    return toText(machine, machine.evaluate(node.name.expression, scope))
  if (statics && (findProperty(statics, key) ?? isOpen(statics))) return entryOf(machine, statics, key, site, self)
  if (key === "name" && node.name && ts.isIdentifier(node.name)) return literal(node.name.text)
  if (parent?.kind === "function") return functionMember(machine, parent, key, site, self)
  return parent ? getMember(machine, parent, key, site) : UNKNOWN
}

function objectMember(machine: Machine, object: ObjectValue, key: string, site: Site): Value {
  if (object.builtIn === "Proxy")
    return throughProxy(machine, object, "get", [literal(key), object], site, (target) =>
      getMember(machine, target, key, site),
    )
  if (object.builtIn) return machine.semantics.builtInMember(machine, object, literal(key), site)
  if (key === "__proto__" && object.prototype) return object.prototype
  const value = entryOf(machine, object, key === "constructor" && !findProperty(object, key) ? CONSTRUCTOR : key, site)
  if (value !== UNDEFINED || !(key in Object.prototype)) return value
  return globalNamed(machine, key === "constructor" ? "Object" : `Object.prototype.${key}`)
}

function memberOfOption(machine: Machine, value: Value, key: string, site: Site): Value {
  switch (value.kind) {
    case "object":
      return objectMember(machine, value, key, site)
    case "array":
      return arrayMember(machine, value, key, site)
    case "taint":
      return taintMember(machine, value, key, site)
    case "api":
      return apiMember(machine, value, key)
    case "function":
      return functionMember(machine, value, key, site)
    case "unknown":
      if (!value.type) return apiMember(machine, unknownApi(machine, value), key)
  }
  return isNullish(value) ? UNKNOWN : machine.semantics.builtInMember(machine, value, literal(key), site)
}

const isPresent = (value: Value): boolean => !isNullish(value)

/** Reading from null throws, so those alternatives go no further. */
export const withoutNullish = (value: Value): Value => keepOptions(value, isPresent)

export function getMember(machine: Machine, value: Value, key: string, site: Site): Value {
  if (value.kind !== "union") return memberOfOption(machine, value, key, site)
  const mayRunCode = (option: Value): boolean =>
    option.kind === "object" && (option.builtIn === "Proxy" || isGetter(findProperty(option, key)?.value ?? UNDEFINED))
  const present = withoutNullish(value)
  const read = (option: Value): Value => memberOfOption(machine, option, key, site)
  return optionsOf(present).some((option) => mayRunCode(option.value))
    ? machine.forEachOption(present, read)
    : mapOptions(present, read)
}

/** A hit in a table that the attacker did not write, such as a parsed file, shows that the key is one of the table's. */
function storedUnder({ task }: Machine, key: Value, entry: Value): Value {
  if (key.kind !== "taint" || task.storedKeys.has(key.origin.argument)) return entry
  return union([
    { value: entry, condition: narrowing(key, { chosen: true }) },
    { value: UNDEFINED, condition: ALWAYS },
  ])
}

function computedOfTaint(machine: Machine, taint: Taint, key: Value, site: Site): Value {
  if (isTaintedString(taint)) return machine.semantics.builtInMember(machine, taint, key, site)
  const isOwnKey = key.kind === "taint" && isKeyOf(key, taint)
  const sent = readAt(isOwnKey ? elementOf(taint) : oneElementOf(taint, `@${site.node.pos}`), site)
  const assigned = [...(taint.origin.overwritten?.values() ?? [])].map((cell) => cell.value)
  return refresh(anyOf([sent, ...assigned, ...(taint.origin.items ? addedTo(taint) : [])]))
}

function computedOfOption(machine: Machine, value: Value, key: Value, site: Site): Value {
  if (value.kind === "object" && !value.builtIn) return lookUp(machine, value, key, site)
  if (value.kind === "object" && value.builtIn === "Proxy")
    return throughProxy(machine, value, "get", [key, value], site, (target) => getComputed(machine, target, key, site))
  if (everyOption(key, ({ kind }) => kind === "literal"))
    return mapOptions(key, (each) => getComputed(machine, value, each, site))
  switch (value.kind) {
    case "array":
      widenStore(machine, value)
      return refresh(anyOf([...flatItems(value.items.value), UNDEFINED]))
    case "taint":
      return computedOfTaint(machine, value, key, site)
    case "function":
      return anyOf([lookUp(machine, staticsOf(machine, value), key, site), UNKNOWN])
    case "api":
    case "unknown": {
      if (value.kind === "unknown" && value.type) break
      const api = value.kind === "api" ? value : unknownApi(machine, value)
      const member = apiMember(machine, api, "?")
      return taintInApi(api) ? member : storedUnder(machine, key, member)
    }
  }
  return machine.semantics.builtInMember(machine, value, key, site)
}

export function getComputed(machine: Machine, value: Value, key: Value, site: Site): Value {
  if (key.kind === "literal") return getMember(machine, value, String(key.value), site)
  if (key.kind === "unknown" && key.position && identityOf(key.position.list) === identityOf(value))
    return refresh(key.position.item.value)
  return mapOptions(withoutNullish(value), (option) => computedOfOption(machine, option, key, site))
}

/** A lookup in a table gives one of its values, and a hit shows that the key is one of its keys. */
export function lookUp(machine: Machine, table: ObjectValue, key: Value, site: Site): Value {
  return mapOptions(key, (option) => {
    if (option.kind === "literal") return entryOf(machine, table, String(option.value), site)
    widenStore(machine, table)
    const allowed = option.kind === "taint" ? option.known.oneOf : undefined
    const names = new Set<string>()
    for (let holder: ObjectValue | undefined = table; holder; holder = holder.prototype)
      for (const name of ownKeys(holder)) if (mayBeKey(option, name)) names.add(name)
    spend(names.size * 4)
    const choice = newChoice()
    const hits = [...names].map((name, index) => ({
      value: entryOf(machine, table, name, site),
      condition: meetConditions(
        onBranch(choice, index + 1),
        option.kind === "taint" ? narrowing(option, oneOf([name])) : ALWAYS,
      ),
    }))
    const spread = table.spread ? [getComputed(machine, table.spread, option, site)] : []
    const others = anyOf([...spread, propertyValue(machine, table.others.value, site, table), UNDEFINED])
    const miss = { value: others, condition: onBranch(choice, 0) }
    return union(allowed?.length === hits.length && hits.length ? hits : [...hits, miss])
  })
}

/** Whether a key that is not constant can be equal to `name`. */
export function mayBeKey(key: Value, name: string): boolean {
  if (key.kind === "taint") return key.known.oneOf?.includes(name) ?? true
  if (key.kind === "text") return key.parts.every((part) => typeof part !== "string" || name.includes(part))
  return key.kind !== "unknown" || key.type !== "number" || !Number.isNaN(Number(name))
}
