import { ts } from "ts-morph"
import { amended, flatMap } from "../../util/quick.js"
import type { Site } from "../domain/code.js"
import { mapOptions } from "../domain/union.js"
import {
  type Closure,
  isCallable,
  isNullish,
  type ObjectValue,
  optionsOf,
  type Scope,
  SOME_STRING,
  UNDEFINED,
  type Value,
} from "../domain/values.js"
import type { Machine } from "../machine.js"
import { getMember } from "../runtime/members.js"
import { asGetter } from "../runtime/properties.js"
import { siteOf } from "../syntax.js"

// A decorator from a package is taken to leave what it decorates as it is. One of the project's own is called.

function decoratorsOf(machine: Machine, node: ts.HasModifiers, scope: Scope): Closure[] {
  const values = flatMap(node.modifiers ?? [], (each) =>
    ts.isDecorator(each) ? machine.evaluate(each.expression, scope) : [],
  )
  return flatMap(values.reverse(), (value) =>
    optionsOf(value).flatMap((option) => (option.value.kind === "function" ? option.value : [])),
  )
}

/** TypeScript's older decorators take the holder, the key and a descriptor. The standard ones take a value and a context. */
const isLegacy = ({ node }: Closure): boolean => "parameters" in node && node.parameters.length > 2

const contextFor = (machine: Machine, key: Value, site: Site): Value =>
  amended(machine.object(site, { name: key }), { spread: machine.unknownObject() })

/** A class or a method, after its decorators. */
export function decorated(
  machine: Machine,
  node: ts.HasModifiers,
  original: Closure,
  holder: ObjectValue,
  key: Value,
  scope: Scope,
): Value {
  if (!node.modifiers) return original
  const site = siteOf(node, scope)
  const slot = ts.isGetAccessor(node) ? "get" : ts.isSetAccessor(node) ? "set" : "value"
  const result = decoratorsOf(machine, node, scope).reduce(
    (value: Value, decorator) => {
      const orElse = (result: Value, kept: Value): Value =>
        mapOptions(result, (option) => (isNullish(option) ? kept : option))
      if (!isLegacy(decorator))
        return orElse(machine.invoke(decorator, [value, contextFor(machine, key, site)], site), value)
      const descriptor = machine.object(site, { [slot]: value })
      return getMember(
        machine,
        orElse(machine.invoke(decorator, [holder, key, descriptor], site), descriptor),
        slot,
        site,
      )
    },
    original.isGetter ? amended(original, { isGetter: false }) : original,
  )
  return original.isGetter ? asGetter(result) : result
}

/** The first value of a field, after the initializers that its decorators return. */
export function decoratedField(
  machine: Machine,
  field: ts.PropertyDeclaration,
  initial: Value,
  holder: ObjectValue,
  scope: Scope,
): Value {
  if (!field.modifiers) return initial
  const site = siteOf(field, scope)
  return decoratorsOf(machine, field, scope).reduce((value, decorator) => {
    const initializer = machine.invoke(decorator, [UNDEFINED, contextFor(machine, SOME_STRING, site)], site)
    return isCallable(initializer) ? machine.invoke(initializer, [value], site, holder) : value
  }, initial)
}
