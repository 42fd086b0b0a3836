import { amended } from "../../util/quick.js"
import type { Cell } from "../domain/cell.js"
import { spend } from "../domain/steps.js"
import { anyOf, mapOptions, refresh } from "../domain/union.js"
import {
  type ArrayValue,
  type Closure,
  isCallable,
  isNullish,
  MISSING,
  type ObjectValue,
  optionsOf,
  SOME_STRING,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import type { Machine } from "../machine.js"

// The own properties of the project's objects. Symbols, setters and other hidden slots have keys that start with `@@`.

export const symbolKey = (name: string): string => `@@${name}`
export const setterKey = (key: string): string => symbolKey(`set ${key}`)
export const isHiddenKey = (key: string): boolean => key.startsWith("@@")

/** Holds the keys that are not known, where they are tainted. */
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
  if (cell.value === MISSING) cell.current = machine.object(undefined, undefined, closure.scope)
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

export function setPrototype(machine: Machine, object: Value, prototype: Value): void {
  for (const { value: target } of optionsOf(object))
    for (const { value } of optionsOf(prototype)) {
      if (target.kind !== "object" || isNullish(value)) continue
      // The link is in no cell and cannot be undone, so the earlier prototype has to stay within reach.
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
