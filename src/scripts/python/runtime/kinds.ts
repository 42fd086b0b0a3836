import { ts } from "ts-morph"
import type { Site } from "../../../evaluate/domain/code.js"
import { flatItems } from "../../../evaluate/domain/items.js"
import { decided, judge } from "../../../evaluate/domain/outcomes.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import { isList } from "../../../evaluate/domain/taint.js"
import { keepOptions, mapOptions } from "../../../evaluate/domain/union.js"
import {
  type ArrayValue,
  type Item,
  MISSING,
  NULL,
  type ObjectValue,
  optionsOf,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { isTaintedString } from "../../../evaluate/runtime/members.js"
import { symbolKey } from "../../../evaluate/runtime/properties.js"
import { amended } from "../../../util/quick.js"
import { PYTHON } from "../api-names.js"
import type { Python } from "./python.js"

// Tests of what a value is in Python's terms. python.ts describes how each type is held.

export const alternativesOf = (value: Value | undefined): Value[] =>
  value ? optionsOf(value).map((option) => option.value) : []

/** A hidden slot of an object, if it is set. */
export function slotIn(object: Value | undefined, name: string): Value | undefined {
  const value = object?.kind === "object" ? object.properties.get(symbolKey(name))?.value : undefined
  return value && value !== MISSING ? refresh(keepOptions(value, (option) => option !== MISSING)) : undefined
}

export const slot = (object: Value | undefined, name: string): Value => slotIn(object, name) ?? UNKNOWN

/** Every value that a list may hold. */
export const valuesIn = (list: Value | undefined): Value[] =>
  alternativesOf(list).flatMap((each) => (each.kind === "array" ? flatItems(each.items.value) : []))

export function isText(value: Value): boolean {
  if (value.kind === "literal") return typeof value.value === "string"
  if (value.kind === "unknown") return value.type === "string"
  if (value.kind !== "taint") return value.kind === "text"
  return isTaintedString(value) || (value.origin.derivation?.isText === true && !value.origin.derivation.isOpaque)
}

export const isSequence = (value: Value): boolean => value.kind === "array" || (value.kind === "taint" && isList(value))

const CLASS_MARK = symbolKey("ancestors")

export const isClass = (value: Value | undefined): boolean =>
  value?.kind === "object" && value.properties.has(CLASS_MARK)

/** The class of an instance of one of the project's classes. */
export const classOf = (value: Value): ObjectValue | undefined =>
  value.kind === "object" && !isClass(value) && isClass(value.prototype) ? value.prototype : undefined

export const isDict = (value: Value): boolean => value.kind === "object" && !value.prototype && !isClass(value)

/** An object's own attributes as a dictionary, which shares its cells and what is spread into it. */
export const attributesOf = (object: ObjectValue): ObjectValue => ({
  ...object,
  prototype: undefined,
  get spread() {
    return object.spread
  },
  set spread(value) {
    object.spread = value
  },
})

/** The dotted name of something outside the project, such as `os.path.join`. */
export const apiNameOf = (value: Value | undefined): string | undefined =>
  value?.kind === "api" && value.name.startsWith(PYTHON) ? value.name.slice(PYTHON.length) : undefined

/** Whether a value is what a package has given back, as opposed to a module or one of its functions. */
export const isData = (value: Value): boolean =>
  value.kind === "unknown" || (value.kind === "api" && /\)|^\?|^python:os\.environ\./.test(value.name))

/** The evaluator gives undefined where Python gives `None`. */
export const orNone = (value: Value): Value =>
  optionsOf(value).some((option) => option.value === UNDEFINED)
    ? mapOptions(value, (option) => (option === UNDEFINED ? NULL : option))
    : value

/** Reading a missing item raises an error, so the code goes on only where the item was there. */
export function present({ machine }: Python, value: Value): Value {
  const { yes, no } = judge(value, (option) => decided(option !== UNDEFINED && option !== MISSING))
  if (!yes) return UNKNOWN
  if (!no) return value
  machine.state.assume(yes)
  return refresh(keepOptions(value, (option) => option !== UNDEFINED && option !== MISSING))
}

const tupleSites = new WeakSet<Site["node"]>()

export function tuple({ machine }: Python, items: readonly Item[], site: Site): ArrayValue {
  tupleSites.add(site.node)
  return machine.array(items, site)
}

export const newSet = ({ machine }: Python, items: readonly Item[], site: Site): ArrayValue =>
  amended(machine.array(items, site), { isSet: true })

/** The type of an array, where the code that made it tells. */
export function typeOfArray({ isSet, site }: ArrayValue): "set" | "tuple" | "list" | undefined {
  if (isSet) return "set"
  return !site
    ? undefined
    : tupleSites.has(site.node)
      ? "tuple"
      : ts.isArrayLiteralExpression(site.node)
        ? "list"
        : undefined
}
