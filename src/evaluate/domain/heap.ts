import { flatMap } from "../../util/quick.js"
import { WIDENS_AT } from "../limits.js"
import type { AnyCell, Cell } from "./cell.js"
import { flatItems } from "./items.js"
import { refresh } from "./refresh.js"
import { spend } from "./steps.js"
import { storedAround } from "./stored.js"
import { elementOf, isList, throughUnknown } from "./taint.js"
import { fewTaints, hasTaint, lastingStandIn, taintsInText } from "./text-taints.js"
import { allOf } from "./union.js"
import {
  type Closure,
  isCallable,
  type Item,
  optionsOf,
  type Scope,
  type Taint,
  textValue,
  UNKNOWN,
  type Value,
} from "./values.js"

// Walks over what a value can reach. These are the only functions that know where each kind keeps its cells.

type Slot = (name: string, cell: Cell<Value> | Cell<readonly Item[]>) => void

/** When a value with an identity was made. Other values have none. */
export function madeAt(value: Value): number | undefined {
  switch (value.kind) {
    case "object":
      return value.others.made
    case "array":
      return value.items.made
    case "promise":
      return value.result.made
    case "function":
      return value.scope.made
    default:
      return undefined
  }
}

/** Calls `slot` for each cell of a value, and `part` for each value that it holds outside a cell. */
export function forEachPart(value: Item, slot: Slot, part: (item: Item) => void): void {
  switch (value.kind) {
    case "union":
      for (const option of value.options) part(option.value)
      return
    case "segment":
      for (const option of value.options) for (const item of option.value) part(item)
      return
    case "object":
      for (const [name, cell] of value.properties) slot(name, cell)
      slot("?", value.others)
      if (value.spread) part(value.spread)
      return
    case "array":
      slot("[]", value.items)
      if (value.named) part(value.named)
      return
    case "promise":
      slot("result", value.result)
      slot("error", value.error)
      return
    case "native":
      for (const each of value.bound ?? []) part(each)
      return
    case "api":
    case "unknown":
      if (value.stored && value.stored.made > 0) slot("stored", value.stored)
  }
}

/** Calls `slot` for each variable that a closure can see, as far out as its scopes pass a test. */
export function forEachCaptured({ scope: innermost }: Closure, isWanted: (scope: Scope) => boolean, slot: Slot): void {
  for (let scope: Scope | undefined = innermost; scope && isWanted(scope); scope = scope.parent)
    for (const [name, variable] of scope.entries()) if ("cell" in variable) slot(name, variable.cell)
}

export const holdsItems = (cell: AnyCell): cell is Cell<readonly Item[]> => cell.holds === "items"

export const contentOf = (cell: AnyCell, content: unknown): readonly Item[] =>
  holdsItems(cell) ? (content as readonly Item[]) : [content as Value]

const isLeaf = (item: Item): boolean => item.kind === "literal" || (item.kind === "unknown" && !item.stored)

/** Leaves out the alternatives that the current path has ruled out. */
const possible = (item: Item): Item => (item.kind === "union" ? refresh(item) : item)

/** Visits all that some values hold, each once. What a function has captured is not held, as no caller can read it. */
export function forEachReachable(items: readonly Item[], visit: (value: Value) => void, throughApis = true): void {
  if (items.every(isLeaf)) return
  const visited = new Set<Item>()
  const add = (item: Item): void => void (isLeaf(item) || visited.add(item))
  const slot: Slot = (_, cell) => (holdsItems(cell) ? cell.value.forEach(add) : add(possible(cell.value)))
  items.forEach(add)
  // A set's iterator also gives what is added meanwhile, so a long chain of objects needs no deep stack.
  for (const item of visited) {
    if (item.kind !== "segment" && item.kind !== "union") visit(item)
    if (item.kind === "taint") {
      for (const cell of item.origin.overwritten?.values() ?? []) add(cell.value)
      item.origin.items?.value.forEach(add)
    } else if (item.kind === "api" || (item.kind === "unknown" && item.stored)) {
      const place = item.kind === "api" ? item : { name: item.api ?? "?", stored: item.stored as Cell<Value> }
      for (const { value } of throughApis ? storedAround(place) : []) add(value)
    } else forEachPart(item, slot, add)
  }
  spend(visited.size / 4)
}

/** Taint exists only inside the run of an entry point, so code that loads a module or sets up a plugin has none. */
export const taintSearch = { isFutile: false }

/** All the taint anywhere inside, once for each origin. `visit` sees every value on the way. */
export function taintsIn(items: readonly Item[], visit?: (value: Value) => void): Taint[] {
  if (taintSearch.isFutile) return []
  const found: Taint[] = []
  forEachReachable(items.map(possible), (value) => {
    visit?.(value)
    if (hasTaint(value)) found.push(...taintsInText(refresh(value.kind === "api" ? (value.taint ?? UNKNOWN) : value)))
  })
  if (found.length > WIDENS_AT.conditionedAlternatives) return fewTaints(found, lastingStandIn)
  return found.length > 1 ? taintsInText(textValue(found, found.length)) : found
}

/** The taint that may come out of a call which is not followed; undefined when none went in. */
export function taintThrough(items: readonly Item[], key: string): Value | undefined {
  const taints = fewTaints(taintsIn(items), lastingStandIn).map((taint) =>
    throughUnknown(isList(taint) ? elementOf(taint) : taint, key),
  )
  return taints.length ? allOf(taints) : undefined
}

/** Like `taintThrough`, for values that may come out whole. A string among them keeps its constant parts. */
export function taintPassedOn(items: readonly Item[], key: string): Value | undefined {
  const options = flatMap(flatItems(items), (value) => optionsOf(refresh(value)).map((option) => option.value))
  const isText = (value: Value): boolean =>
    value.kind === "text" || (value.kind === "api" && value.taint?.kind === "text")
  const texts = options
    .filter((value) => isText(value) && hasTaint(value))
    .map((value) => (value.kind === "api" ? refresh(value.taint ?? UNKNOWN) : value))
  const others = taintThrough(
    options.filter((value) => !isText(value)),
    key,
  )
  const all = others ? [...texts, others] : texts
  return all.length ? allOf(all) : undefined
}

/** A function, or an object whose class has some. */
export const isCode = (value: Value): boolean =>
  isCallable(value) || (value.kind === "object" && value.prototype !== undefined)

export function holdsTaintOrCode(items: readonly Item[]): boolean {
  let found = false
  forEachReachable(items, (value) => (found ||= hasTaint(value) || isCode(value)))
  return found
}
