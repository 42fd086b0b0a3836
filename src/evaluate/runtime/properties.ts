import { ts } from "ts-morph"
import { amended } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import type { Cell } from "../domain/cell.js"
import { refresh } from "../domain/refresh.js"
import { spend } from "../domain/steps.js"
import { anyOf, mapOptions } from "../domain/union.js"
import {
  type ArrayValue,
  type Closure,
  isCallable,
  isNullish,
  literal,
  MISSING,
  type ObjectValue,
  optionsOf,
  SOME_STRING,
  type Union,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import type { Machine } from "../machine.js"

// The own properties of the project's objects. Symbols, setters and internal slots are kept under hidden keys, which
// `Object.keys` does not list.

export const symbolKey = (name: string): string => `@@${name}`
export const setterKey = (key: string): string => symbolKey(`set ${key}`)
/** The header of a diff's hunk, `@@ -1 +1 @@`, is an ordinary key. */
export const isHiddenKey = (key: string): boolean => key.startsWith("@@") && key.length > 2 && key[2] !== " "

/** Holds a setter whose name is not known, which any assignment to the object may call. */
export const ANY_SETTER = setterKey("?")

/** Holds a prototype's constructor. */
export const CONSTRUCTOR = symbolKey("constructor")

/** Holds the keys that are not constant, if there is taint or an object among them. */
export const TAINTED_KEYS = symbolKey("keys")

export function findProperty(object: ObjectValue | undefined, key: string): Cell<Value> | undefined {
  for (let holder = object; holder; holder = holder.prototype) {
    const cell = holder.properties.get(key)
    if (cell && cell.value !== MISSING) return cell
  }
  return undefined
}

/** The keys that `Object.keys` lists, and with `withHidden` also the symbols, which a spread copies. */
export function ownKeys({ properties }: ObjectValue, withHidden = false): string[] {
  spend(properties.size / 2)
  const keys: string[] = []
  for (const [key, cell] of properties) if (cell.value !== MISSING && (withHidden || !isHiddenKey(key))) keys.push(key)
  return keys
}

/** The cell of an own property. It counts as old as its object, so that a branch which adds it can be undone. */
export function ownCell({ state }: Machine, object: ObjectValue, key: string): Cell<Value> {
  let cell = object.properties.get(key)
  if (cell) return cell
  object.properties.set(key, (cell = state.cell(MISSING, object.others)))
  cell.isWeak = object.others.isWeak
  cell.watchLike(object.others)
  return cell
}

/** Gives a property to an object that is still being made, which no other path can see. */
export function initProperty(machine: Machine, object: ObjectValue, key: string, value: Value): void {
  ownCell(machine, object, key).current = value
}

export const isOpen = (object: ObjectValue): boolean => object.spread !== undefined || object.others.value !== MISSING

/** What a key that is not known may be. */
export const otherKeyOf = (object: ObjectValue): Value =>
  refresh(findProperty(object, TAINTED_KEYS)?.value ?? SOME_STRING)

export function staticsOf(machine: Machine, closure: Closure): ObjectValue {
  return (closure.statics ??= machine.object(undefined, undefined, closure.scope))
}

/** The object that the instances of a function inherit from. A plain function gets one when it is first asked for. */
export function prototypeOf(machine: Machine, closure: Closure): ObjectValue | undefined {
  const cell = ownCell(machine, staticsOf(machine, closure), "prototype")
  if (cell.value === MISSING) cell.current = machine.object(undefined, { [CONSTRUCTOR]: closure }, closure.scope)
  return optionsOf(cell.value)
    .map(({ value }) => value)
    .find((value) => value.kind === "object")
}

/** The named properties of an array, such as the `raw` of a template's strings. */
export function namedOf(machine: Machine, array: ArrayValue): ObjectValue {
  return (array.named ??= machine.object(undefined, undefined, array.items))
}

/** The target and the handler of a proxy. */
export const slotOf = (object: ObjectValue, name: "target" | "handler"): Value =>
  object.properties.get(symbolKey(name))?.value ?? UNKNOWN

/** `Object.setPrototypeOf`. The link is in no cell and cannot be undone, so an earlier prototype stays within reach. */
export function setPrototype(machine: Machine, object: Value, prototype: Value): void {
  for (const { value: child } of optionsOf(object))
    for (const { value: parent } of optionsOf(prototype)) {
      if (child.kind === "function" && parent !== child) child.parent ??= parent
      const [target, value] = [child, parent].map((each) =>
        each.kind === "function" ? staticsOf(machine, each) : each,
      ) as [Value, Value]
      if (target.kind !== "object" || isNullish(value) || value === target.prototype) continue
      if (value.kind === "object" && !target.prototype && !inheritsFrom(value, target)) target.prototype = value
      else if (value !== target) target.spread = anyOf([value, ...(target.spread ? [target.spread] : [])])
      machine.task.unrepeatables++
    }
}

export function inheritsFrom(object: ObjectValue | undefined, ancestor: ObjectValue): boolean {
  return object !== undefined && (object === ancestor || inheritsFrom(object.prototype, ancestor))
}

export const asGetter = (method: Value): Value =>
  mapOptions(method, (option) => (isCallable(option) ? amended(option, { isGetter: true }) : option))

/** Whether a property has been set on some paths only. */
export const mayBeMissing = (stored: Value): stored is Union =>
  stored.kind === "union" && stored.options.some(({ value }) => value === MISSING)

/** Whether an object has an own property on every path. */
export function surelyHas(object: ObjectValue, key: string): boolean {
  const stored = object.properties.get(key)?.value ?? MISSING
  return stored !== MISSING && !mayBeMissing(stored)
}

/** Whether an object inherits from a class, whose methods `for … in` does not list. */
export const isOfClass = (object: ObjectValue): boolean => {
  const constructor = findProperty(object, CONSTRUCTOR)?.value
  return constructor?.kind === "function" && ts.isClassLike(constructor.node)
}

/** The own keys in the order in which JavaScript lists them: an object's integer keys come first, in ascending order. */
export function listedKeys(object: ObjectValue): string[] {
  const keys = ownKeys(object)
  if (object.builtIn === "Map" || !keys.some(isIndex)) return keys
  return [...keys.filter(isIndex).sort((a, b) => Number(a) - Number(b)), ...keys.filter((key) => !isIndex(key))]
}

export const isIndex = (key: string): boolean => /^\d+$/.test(key)

/** Entries are kept under the text of their keys. This slot holds the real key of a `Map` where it is no string. */
export const realKeySlot = (text: string): string => symbolKey(`key:${text}`)

export const keyNamed = (object: ObjectValue, text: string): Value =>
  (object.builtIn === "Map" && findProperty(object, realKeySlot(text))?.value) || literal(text)

// Promises, regexes and bound functions have no cells for properties, as code hardly ever gives them any.
const attached = new WeakMap<object, ObjectValue>()

const identity = (value: Value): object => (value.kind === "promise" ? value.result : value)

/** The properties that the code has added to a promise, a regex or a bound function, if it has added any. */
export const attachedTo = (value: Value): ObjectValue | undefined => attached.get(identity(value))

export function attachTo(machine: Machine, value: Value): ObjectValue {
  // A summary would copy the value without them.
  machine.task.unrepeatables++
  const owner = value.kind === "promise" ? value.result : machine.task.owner
  return remember(attached, identity(value), () => machine.object(undefined, undefined, owner))
}

export const setterKeyFor = (key: Value): Value =>
  literal(key.kind === "literal" ? setterKey(String(key.value)) : ANY_SETTER)
