import type { Site } from "../domain/code.js"
import { anyOf, mapOptions } from "../domain/union.js"
import { type Call, constantOf, Scope, UNDEFINED, UNKNOWN, type Value } from "../domain/values.js"
import { callMethod } from "../library/methods.js"
import type { Machine } from "../machine.js"
import { entryOf, getComputed } from "../runtime/members.js"
import { CONSTRUCTOR, findProperty, prototypeOf, setterKeyFor } from "../runtime/properties.js"
import { setMember } from "../runtime/stores.js"
import { readVariable } from "./variables.js"

// `super.name` and `new.target`.

/** Holds the class or the object literal in which a method is written. No variable can have this name. */
export const HOME = "(home)"

export const homeOf = (machine: Machine, scope: Scope): Value | undefined =>
  scope.find(HOME) && readVariable(machine, HOME, scope)

/** Where `super.name` is looked up: in the parent class, or for an object literal's method in that object's prototype. */
function inheritedFrom(machine: Machine, self: Value, key: Value, scope: Scope): Value {
  const home = homeOf(machine, scope)
  const own = home?.kind === "function" ? home : undefined
  return mapOptions(self, (option) => {
    if (option.kind !== "object") return own?.statics?.prototype ?? own?.parent ?? UNKNOWN
    const prototype = (own ? prototypeOf(machine, own) : home?.kind === "object" ? home : option)?.prototype
    const isThere = key.kind !== "literal" || findProperty(prototype, String(key.value))
    return (isThere ? prototype : undefined) ?? option.spread ?? prototype ?? UNKNOWN
  })
}

export function superMember(machine: Machine, key: Value, site: Site, scope: Scope): Value {
  const self = readVariable(machine, "this", scope)
  return machine.forEachOption(inheritedFrom(machine, self, key, scope), (holder) =>
    holder.kind === "object" && !holder.builtIn && key.kind === "literal"
      ? entryOf(machine, holder, String(key.value), site, self)
      : getComputed(machine, holder, key, site),
  )
}

export function callSuperMethod(machine: Machine, key: Value, made: Call, scope: Scope): Value {
  const self = readVariable(machine, "this", scope)
  return machine.forEachOption(inheritedFrom(machine, self, key, scope), (holder) => {
    const isOwnCode = holder.kind === "function" || (holder.kind === "object" && !holder.builtIn)
    if (!isOwnCode && key.kind === "literal") return callMethod(machine, holder, String(key.value), made)
    return machine.call(getComputed(machine, holder, key, made), made, self)
  })
}

/** `super.name = value` calls the parent's setter, or else writes to the object itself. */
export function setSuperMember(machine: Machine, key: Value, value: Value, site: Site, scope: Scope): void {
  const self = readVariable(machine, "this", scope)
  machine.forEachOption(inheritedFrom(machine, self, setterKeyFor(key), scope), (holder) => {
    const setter = holder.kind === "object" ? findProperty(holder, String(constantOf(setterKeyFor(key)))) : undefined
    if (setter) machine.invoke(setter.value, [value], site, self)
    else setMember(machine, self, key, value, site)
    return UNDEFINED
  })
}

/** The class that is being constructed. In a plain function it is undefined unless that was called with `new`. */
export function newTarget(machine: Machine, scope: Scope): Value {
  const self = scope.find("this") ? readVariable(machine, "this", scope) : UNKNOWN
  const constructor = self.kind === "object" ? findProperty(self, CONSTRUCTOR)?.value : undefined
  if (!constructor) return UNKNOWN
  return homeOf(machine, scope)?.kind === "function" ? constructor : anyOf([constructor, UNDEFINED])
}
