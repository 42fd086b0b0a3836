import { amended, flatMap } from "../../util/quick.js"
import type { Site } from "../domain/code.js"
import { concat } from "../domain/concat.js"
import { NOTHING } from "../domain/constraints.js"
import { taintsIn, taintThrough } from "../domain/heap.js"
import { possibleOptions } from "../domain/items.js"
import { refresh } from "../domain/refresh.js"
import { spend } from "../domain/steps.js"
import { derive, fieldOf, isList, itemsOfTaint, textDerivation } from "../domain/taint.js"
import { hasTaint, taintsInText } from "../domain/text-taints.js"
import { anyOf, keepOptions, mapOptions, union } from "../domain/union.js"
import {
  constantOf,
  EMPTY_STRING,
  isNullish,
  type Item,
  literal,
  type ObjectValue,
  optionsOf,
  POSITIVE,
  SOME_NUMBER,
  SOME_STRING,
  type Taint,
  UNDEFINED,
  type Union,
  type Value,
} from "../domain/values.js"
import { WIDENS_AT } from "../limits.js"
import type { Machine } from "../machine.js"
import { taintInApi, unknownApi } from "./api-names.js"
import { widenStore } from "./module-state.js"
import { findProperty, slotOf, symbolKey } from "./properties.js"
import { noteUse, readAt } from "./traces.js"

const AS_STRING = textDerivation({
  key: "String",
  down: (known) => amended(known, { truthy: undefined, unlessType: undefined }),
  // `String(["a"])` is "a", so a test on the text leaves the type open.
  up: (known) => (known.absent ? NOTHING : amended(known, { type: undefined, truthy: undefined, defined: undefined })),
})

/** A counter is a union of 0 and other numbers, for the sake of tests. As text, one unknown string stands for them all. */
const isSomeNumber = ({ options }: Union): boolean =>
  options.some(({ value }) => value === SOME_NUMBER || value === POSITIVE) &&
  options.every(({ value }) => value === SOME_NUMBER || value === POSITIVE || typeof constantOf(value) === "number")

/** A text of which nothing is known but that it may hold any of the taint inside a value. */
export const anyTextOf = (value: Value): Value =>
  concat(SOME_STRING, taintThrough([value], "nested") ?? "", SOME_STRING)

function objectText(machine: Machine, object: ObjectValue, depth: number, self: Value = object): Value {
  if (object.builtIn === "Proxy") return anyOf([toText(machine, slotOf(object, "target"), depth), anyTextOf(object)])
  const methods = flatMap(
    [symbolKey("toPrimitive"), "toString", "valueOf"],
    (name) => findProperty(object, name)?.value ?? [],
  )
  // Whether `toString` or `valueOf` is called depends on the operator, so each may be.
  const texts = flatMap(methods, (method) => {
    const [code] = optionsOf(method).flatMap(({ value }) =>
      value.kind === "function" ? { source: value.scope.source, node: value.node } : [],
    )
    const site = object.site ?? code
    return site ? toText(machine, machine.invoke(method, [SOME_STRING], site, self), depth) : []
  })
  if (texts.length) return anyOf(texts)
  const key = object.builtIn === "RegExp" ? "source" : object.builtIn ? "href" : "message"
  const shown = findProperty(object, key)?.value ?? findProperty(object, symbolKey("toStringTag"))?.value
  // An error is shown with its name, which the code may have set.
  const name = key === "message" && shown ? findProperty(object, "name")?.value : undefined
  if (shown && name && hasTaint(name))
    return concat(toText(machine, refresh(name), depth), ": ", toText(machine, refresh(shown), depth))
  const inherited = object.spread && keepOptions(object.spread, ({ kind }) => kind === "array")
  return shown
    ? toText(machine, refresh(shown), depth)
    : inherited?.kind === "array"
      ? toText(machine, inherited, depth)
      : SOME_STRING
}

/** `String(value)`. */
export function toText(machine: Machine, value: Value, depth = 0): Value {
  const isTooDeep = depth >= WIDENS_AT.textNesting
  switch (value.kind) {
    case "literal":
      return typeof value.value === "string" ? value : literal(String(value.value))
    case "text":
      return value
    case "taint":
      noteUse(machine, value)
      if ((isList(value) || value.origin.items) && !isTooDeep)
        return joinText(machine, itemsOfTaint(value), literal(","), depth + 1)
      return value.known.type === "string" && value.known.defined
        ? value
        : derive(value, amended(AS_STRING, { encoding: value.origin.derivation?.encoding }))
    case "union":
      if (isSomeNumber(value)) return SOME_STRING
      return mapOptions(value, (option) => toText(machine, option, depth))
    case "unknown":
      if (value.stored && value.stored.value !== UNDEFINED) return toText(machine, unknownApi(machine, value))
      return value.type === "string" ? value : SOME_STRING
    case "api": {
      const taint = taintInApi(value)
      return taint ? toText(machine, refresh(taint)) : { kind: "unknown", type: "string", api: value.name }
    }
    case "array":
      widenStore(machine, value)
      if (value.named && !isTooDeep && findProperty(value.named, "toString"))
        return objectText(machine, value.named, depth + 1, value)
      return isTooDeep ? anyTextOf(value) : joinText(machine, value.items.value, literal(","), depth + 1)
    case "object":
      return isTooDeep ? anyTextOf(value) : objectText(machine, value, depth + 1)
    case "function":
      return value.statics && findProperty(value.statics, "toString") && !isTooDeep
        ? objectText(machine, value.statics, depth + 1, value)
        : SOME_STRING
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
      // A first item that repeats has separators between its copies, as in `new Array(count).join(text)`.
      if (starts) return list !== items && hasTaint(separator) ? concat(all, separator) : all
      return concat(separator, all)
    })
    return concat(...pieces)
  }
  return render(items, true)
}

/** The declared strings inside a model value, or else the value itself. */
export function leavesOf(taint: Taint, site: Site): Taint[] {
  const { schema, overwritten } = taint.origin
  if (isList(taint))
    return flatMap(taintsIn(itemsOfTaint(taint)), (element) =>
      element.origin === taint.origin ? [] : leavesOf(element, site),
    )
  if (!schema?.fields) return [taint]
  return flatMap([...schema.fields.keys()], (name) => {
    const assigned = overwritten?.get(name)?.value
    return assigned ? taintsInText(refresh(assigned)) : leavesOf(readAt(fieldOf(taint, name), site), site)
  })
}

/** An object or a list that is used as a key counts by its text. */
export const asKey = (machine: Machine, key: Value): Value =>
  mapOptions(key, (option) => {
    const holdsText =
      option.kind === "object" || option.kind === "array" || (option.kind === "api" && taintInApi(option))
    return holdsText ? toText(machine, option) : option
  })
