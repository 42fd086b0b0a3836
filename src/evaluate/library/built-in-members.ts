import { amended, flatMap } from "../../util/quick.js"
import type { Site } from "../domain/code.js"
import { taintThrough } from "../domain/heap.js"
import { flatItems, repeated } from "../domain/items.js"
import { taintsInText } from "../domain/text-taints.js"
import { anyOf } from "../domain/union.js"
import {
  EMPTY_STRING,
  isPrimitive,
  type Item,
  literal,
  type ObjectValue,
  SOME_NUMBER,
  SOME_STRING,
  stringOf,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import type { Machine } from "../machine.js"
import { globalNamed } from "../runtime/api-names.js"
import { entryOf, lookUp } from "../runtime/members.js"
import { attachedTo, findProperty, isHiddenKey, isIndex } from "../runtime/properties.js"
import { toText } from "../runtime/to-text.js"
import { characterAt, orPastTheEnd } from "./text/changes.js"
import { piecesOf } from "./text/split.js"
import { parameterEntries, urlPart } from "./urls.js"
import { schemaMember } from "./zod/methods.js"

// The members and items of built-in values that are not plain objects or arrays.

function textMember(machine: Machine, text: Value, key: Value): Value {
  const name = key.kind === "literal" ? String(key.value) : undefined
  if (name === undefined || isIndex(name))
    return orPastTheEnd(characterAt(toText(machine, text), name === undefined ? key : literal(Number(name))))
  if (name !== "length")
    return name in String.prototype
      ? globalNamed(machine, `String.prototype.${name}`)
      : text.kind === "unknown" || isHiddenKey(name)
        ? UNKNOWN
        : UNDEFINED
  const constant = stringOf(text)
  return constant === undefined ? amended(SOME_NUMBER, { lengthOf: text }) : literal(constant.length)
}

/** A method that is read and not called at once, as in `cache.get.bind(cache)`. */
function methodOf(machine: Machine, { name, prototype }: { name: string; prototype: object }, key = ""): Value {
  const isMethod = typeof Object.getOwnPropertyDescriptor(prototype, key)?.value === "function"
  return isMethod ? globalNamed(machine, `${name}.prototype.${key}`) : UNKNOWN
}

/** A property that the code assigns to a `Map` is kept among its entries. */
function mapMember(machine: Machine, map: ObjectValue, name: string | undefined, site: Site): Value {
  if (name === "size") return SOME_NUMBER
  if (name === undefined || name in Map.prototype) return methodOf(machine, Map, name)
  return findProperty(map, name) ? anyOf([entryOf(machine, map, name, site), UNKNOWN]) : UNKNOWN
}

export function builtInMember(machine: Machine, value: Value, key: Value, site: Site): Value {
  const name = stringOf(key)
  const attached = isPrimitive(value) ? undefined : attachedTo(value)
  if (attached && (name === undefined || findProperty(attached, name))) return lookUp(machine, attached, key, site)
  switch (value.kind) {
    case "literal":
    case "text":
    case "taint":
    case "unknown":
      return machine.task.replay?.member(value, key) ?? textMember(machine, value, key)
    case "schema":
      return name === undefined ? UNKNOWN : schemaMember(machine, value.schema, name)
    case "regex":
      return name === "source" ? literal(value.pattern) : methodOf(machine, RegExp, name)
    case "promise":
      return methodOf(machine, Promise, name)
    case "object":
      if (value.builtIn === "Map") return mapMember(machine, value, name, site)
      if (value.builtIn === "RegExp") return name === "source" || name === undefined ? toText(machine, value) : UNKNOWN
      return name === undefined ? (taintThrough([value], "member") ?? UNKNOWN) : urlPart(machine, value, name, site)
    default:
      return UNKNOWN
  }
}

export function builtInItems(machine: Machine, value: Value, site: Site): readonly Item[] {
  if (value.kind === "object") return parameterEntries(machine, value, site)
  const exact = machine.task.replay?.characters(value)
  if (exact) return exact
  if (value.kind === "literal") return stringOf(value) ? [repeated(SOME_STRING)] : []
  if (value.kind === "taint") return piecesOf(machine, value, EMPTY_STRING).slice(-1)
  const characters = flatMap(taintsInText(value), (taint) =>
    flatItems(piecesOf(machine, taint, EMPTY_STRING).slice(-1)),
  )
  return [SOME_STRING, ...characters].map(repeated)
}
