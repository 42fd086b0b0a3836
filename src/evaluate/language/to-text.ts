import { amended, flatMap } from "../../util/quick.js"
import { spend } from "../domain/steps.js"
import { concat } from "../domain/concat.js"
import { possibleOptions } from "../domain/items.js"
import { NOTHING } from "../domain/constraints.js"
import { derive, isList, manyOf, elementOf, fieldOf, textDerivation, throughUnknown } from "../domain/taint.js"
import { anyOf, mapOptions, taintsInText, refresh, union } from "../domain/union.js"
import {
  constantOf,
  EMPTY_STRING,
  isNullish,
  type Item,
  literal,
  type Taint,
  type Site,
  SOME_NUMBER,
  SOME_STRING,
  type Union,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import type { Machine } from "../machine.js"
import { invoke } from "./calls.js"
import { findProperty } from "./members.js"
import { noteUse, readAt } from "./traces.js"

const MAX_NESTING = 8
const MAX_VISITED = 500

const AS_STRING = textDerivation({
  key: "String",
  down: (known) => amended(known, { truthy: undefined }),
  // `String(["a"])` is "a", so a test on the text leaves the type open.
  up: (known) => (known.absent ? NOTHING : amended(known, { type: undefined, truthy: undefined, defined: undefined })),
})

/** A count that may still be 0 tells a test something, but its digits are of no interest in a text. */
const isSomeNumber = ({ options }: Union): boolean =>
  options.some(({ value }) => value === SOME_NUMBER) &&
  options.every(({ value }) => value === SOME_NUMBER || typeof constantOf(value) === "number")

/** `String(value)`. */
export function toText(machine: Machine, value: Value, depth = 0): Value {
  switch (value.kind) {
    case "literal":
      return typeof value.value === "string" ? value : literal(String(value.value))
    case "text":
      return value
    case "taint":
      noteUse(machine, value)
      if (isList(value) && depth < MAX_NESTING) return joinText(machine, itemsOfTaint(value), literal(","), depth + 1)
      return value.known.type === "string" && value.known.defined ? value : derive(value, AS_STRING)
    case "union":
      if (isSomeNumber(value)) return SOME_STRING
      return mapOptions(value, (option) => toText(machine, option, depth))
    case "unknown":
      return value.type === "string" ? value : SOME_STRING
    case "api":
      return value.taint ? toText(machine, refresh(value.taint)) : { kind: "unknown", type: "string", api: value.name }
    case "array":
      return depth < MAX_NESTING ? joinText(machine, value.items.value, literal(","), depth + 1) : SOME_STRING
    case "object": {
      const method = findProperty(value, "toString")?.value
      if (method?.kind === "function" && value.site && depth < MAX_NESTING)
        return toText(machine, invoke(machine, method, [], value.site, value), depth + 1)
      const shown = value.properties.get(value.builtIn ? "href" : "message")?.value
      return shown && depth < MAX_NESTING ? toText(machine, refresh(shown), depth + 1) : SOME_STRING
    }
    default:
      return SOME_STRING
  }
}

/** Whether a value stands for any number of the pieces that `split` made. */
function isEverySegment(value: Value | undefined): boolean {
  const derivation = value?.kind === "taint" ? value.origin.derivation : undefined
  if (value?.kind !== "taint" || !derivation?.isText || derivation.key === "first") return false
  return derivation.many ?? isEverySegment(value.parent)
}

/** `items.join(separator)`. */
export function joinText(machine: Machine, items: readonly Item[], separator: Value, depth = 0): Value {
  const isSlash = separator.kind === "literal" && separator.value === "/"
  const render = (list: readonly Item[], isFirst: boolean): Value => {
    spend(list.length)
    const pieces = list.map((item, index) => {
      const starts = isFirst && index === 0
      if (item.kind === "segment")
        return union(possibleOptions(item).map(({ value, condition }) => ({ value: render(value, starts), condition })))
      const text = mapOptions(refresh(item), (each) => (isNullish(each) ? EMPTY_STRING : toText(machine, each, depth)))
      // Segments of a path that are joined again can climb together, as none can alone.
      const all = list !== items && isSlash && isEverySegment(item) ? concat(text, separator, text) : text
      return starts ? all : concat(separator, all)
    })
    return concat(...pieces)
  }
  return render(items, true)
}

/** All the model values anywhere inside, one for each origin. */
export function taintsIn(values: readonly Item[]): Taint[] {
  if (values.every(holdsNothing)) return []
  const found = new Map<unknown, Taint>()
  const visited = new Set<Item>()
  const visit = (item: Item | undefined): void => {
    if (!item || holdsNothing(item) || visited.has(item) || visited.size > MAX_VISITED) return
    visited.add(item)
    if (item.kind === "segment") for (const { value } of item.options) value.forEach(visit)
    else if (item.kind === "union") for (const { value } of item.options) visit(value)
    else if (item.kind === "array") item.items.value.forEach(visit)
    else if (item.kind === "promise") visit(item.value)
    else if (item.kind === "object") {
      for (const cell of item.properties.values()) visit(cell.value)
      visit(item.others.value)
      visit(item.spread)
    } else
      for (const taint of taintsInText(refresh(item.kind === "api" ? (item.taint ?? UNKNOWN) : item)))
        found.set(taint.origin, taint)
  }
  values.forEach(visit)
  return [...found.values()]
}

const holdsNothing = (item: Item): boolean =>
  item.kind === "literal" || item.kind === "unknown" || (item.kind === "api" && !item.taint)

/** The declared strings inside a model value, or else the value itself. */
export function leavesOf(taint: Taint, site: Site): Taint[] {
  const { schema, overwritten } = taint.origin
  if (isList(taint)) return leavesOf(elementOf(taint), site)
  if (!schema?.fields) return [taint]
  return flatMap([...schema.fields.keys()], (name) => {
    const assigned = overwritten?.get(name)?.value
    return assigned ? taintsInText(refresh(assigned)) : leavesOf(readAt(fieldOf(taint, name), site), site)
  })
}

/** The model text that may come out of a call which is not followed; undefined when none went in. */
export function taintThrough(values: readonly Item[], key: string): Value | undefined {
  const taints = taintsIn(values).map((taint) => throughUnknown(isList(taint) ? elementOf(taint) : taint, key))
  return taints.length ? anyOf(taints) : undefined
}

/** The items that iterating a model value gives. */
export const itemsOfTaint = (taint: Taint): Item[] => [manyOf(elementOf(taint))]
