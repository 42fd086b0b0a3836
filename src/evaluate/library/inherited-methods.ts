import { itemsFrom } from "../domain/items.js"
import { verdict } from "../domain/outcomes.js"
import { type ApiValue, type Call, UNDEFINED, type Value } from "../domain/values.js"
import { callAt, type Machine } from "../machine.js"
import { itemsOf } from "../runtime/iteration.js"
import { boundFunction } from "../runtime/natives.js"
import { toText } from "../runtime/to-text.js"
import { firstOf } from "./arguments.js"
import { hasKey } from "./objects.js"
import { defineAccessor } from "./reflect.js"

// The methods that every function and every object inherits.

export const FUNCTION_METHODS = new Set(["call", "apply", "bind"])

export function functionMethod(machine: Machine, target: Value, name: string, made: Call): Value {
  const [self = UNDEFINED, list = UNDEFINED] = made.args
  const items = name === "apply" ? itemsOf(machine, list, made) : itemsFrom(made.items, 1)
  if (name !== "bind") return machine.call(target, callAt(made, items, made), self)
  return target.kind === "api" && !items.length && !borrowedMethod(target)
    ? target
    : boundFunction(machine, target, self, items)
}

/** `Object.prototype.hasOwnProperty.call(object, key)` is a method call on `object`. */
export const borrowedMethod = ({ name }: ApiValue): string | undefined => /^\w+\.prototype\.(\w+)$/.exec(name)?.[1]

/** The methods of `Object.prototype`. */
export function methodOfAnyObject(machine: Machine, receiver: Value, name: string, made: Call): Value | undefined {
  switch (name) {
    case "toString":
    case "toLocaleString":
      return toText(machine, receiver)
    case "valueOf":
      return receiver
    case "hasOwnProperty":
    case "propertyIsEnumerable":
      return verdict(hasKey(machine, receiver, firstOf(made), made))
    case "__defineGetter__":
      return defineAccessor(machine, receiver, "get", made)
    case "__defineSetter__":
      return defineAccessor(machine, receiver, "set", made)
    default:
      return undefined
  }
}
