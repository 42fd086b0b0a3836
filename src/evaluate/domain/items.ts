import { flatMap } from "../../util/quick.js"
import { WIDENS_AT } from "../limits.js"
import { impliedBy, isPossible, joinConditions, type Lookup, lookupUnder, meetConditions, NOW } from "./conditions.js"
import { ALWAYS, type Assumption, type PathCondition } from "./constraints.js"
import { whereUndefined } from "./outcomes.js"
import { mapTaints, refresh } from "./refresh.js"
import { spend } from "./steps.js"
import { manyOf, oneAmong, someAmong, standsForMany } from "./taint.js"
import { taintsInText } from "./text-taints.js"
import { anyOf, union } from "./union.js"
import {
  identityOf,
  type Item,
  literal,
  type Option,
  POSITIVE,
  type Segment,
  sizeOf,
  SOME_NUMBER,
  stringOf,
  type Taint,
  textValue,
  UNDEFINED,
  type Value,
} from "./values.js"

const NO_ITEMS: Option<readonly Item[]> = { value: [], condition: ALWAYS }

const sizeOfItems = (items: readonly Item[]): number => items.reduce((sum, item) => sum + sizeOf(item), 0)

/** Any number of `element`, or none. */
export function repeated(element: Value): Segment {
  if (element.kind === "taint") return manyOf(element)
  const options = [{ value: [element], condition: ALWAYS }, NO_ITEMS]
  return { kind: "segment", options, size: sizeOf(element) + 1 }
}

const isSimplyEmpty = ({ value, condition }: Option<readonly Item[]>): boolean => !value.length && !condition.length

/** An optional segment around another optional segment says no more than the inner one, and would cost a fork. */
function nestedOptional([some, none, other]: readonly Option<readonly Item[]>[]): Segment | undefined {
  const inner = some?.value.length === 1 && !some.condition.length ? some.value[0] : undefined
  const isOptional = inner?.kind === "segment" && inner.options.some(isSimplyEmpty)
  return isOptional && none && isSimplyEmpty(none) && !other ? inner : undefined
}

export function segment(options: readonly Option<readonly Item[]>[]): Segment {
  const nested = nestedOptional(options)
  if (nested) return nested
  const size = options.reduce((sum, { value }) => sum + sizeOfItems(value), 1)
  const exact: Segment = { kind: "segment", options, size }
  return size > WIDENS_AT.size ? repeated(anyItem([exact])) : exact
}

/** One item that may be left out. */
export const optionalItem = (item: Value, whenThere = ALWAYS, whenNot = ALWAYS): Segment =>
  segment([
    { value: [item], condition: whenThere },
    { value: [], condition: whenNot },
  ])

/** Keeps a list that keeps doubling within bounds, and its first items in order. */
export function bounded(items: readonly Item[]): readonly Item[] {
  return items.length > WIDENS_AT.listItems ? [...items.slice(0, 100), repeated(anyItem(items.slice(100)))] : items
}

export function possibleOptions(item: Segment): readonly Option<readonly Item[]>[] {
  const possible = item.options.filter(({ condition }) => isPossible(condition, NOW))
  if (!possible.length) return item.options
  return item.size <= WIDENS_AT.walkedItems && possible.some(tellsCases)
    ? possible.map((option) => (tellsCases(option) ? withImplied(option) : option))
    : possible
}

const isChoiceWithCases = ({ fact, known }: Assumption): boolean =>
  known.branches !== undefined && fact.cases?.value.cases !== undefined

const tellsCases = ({ value, condition }: Option<readonly Item[]>): boolean =>
  condition.some(isChoiceWithCases) && value.some((item) => item.kind !== "literal")

/** A loop that checked `files ?? [file]` has checked whichever of the two this alternative is. */
function withImplied({ value, condition }: Option<readonly Item[]>): Option<readonly Item[]> {
  const implied = condition
    .filter(isChoiceWithCases)
    .map(({ fact }) => impliedBy(fact, lookupUnder(condition)))
    .reduce(meetConditions, ALWAYS)
  return { value: implied.length ? refreshItems(value, lookupUnder(implied)) : value, condition }
}

function refreshItems(items: readonly Item[], lookup: Lookup): readonly Item[] {
  const refreshed = items.map((item) => {
    if (item.kind !== "segment") return refresh(item, lookup)
    const options = item.options.map(({ value, condition }) => ({ value: refreshItems(value, lookup), condition }))
    return options.every(({ value }, index) => value === item.options[index]?.value) ? item : segment(options)
  })
  return refreshed.every((item, index) => item === items[index]) ? items : refreshed
}

export function isFixed(items: readonly Item[]): items is readonly Value[] {
  for (const item of items) if (item.kind === "segment") return false
  return true
}

/** Every value that may be in the list, in order. */
export function flatItems(items: readonly Item[]): readonly Value[] {
  if (isFixed(items)) return items
  return flatMap(items, (item) =>
    item.kind === "segment" ? flatMap(possibleOptions(item), ({ value }) => flatItems(value)) : [item],
  )
}

export const anyItem = (items: readonly Item[]): Value => anyOf(flatItems(items))

/** `if (errors[0])` tests for an empty list, unless an item can itself be undefined. */
function firstOrNone(first: Value, items: readonly Item[]): Value {
  const empty = whenEmpty(items)
  if (!empty?.length || !flatItems(items).every((item) => item.kind === "text" || stringOf(item))) return first
  return whereUndefined(first, empty)
}

export function itemAt(items: readonly Item[], index: number): Value {
  for (let at = 0; at < items.length && at <= index; at++) {
    const item = items[at] as Item
    if (item.kind === "segment") {
      const one = (taint: Taint): Taint => (taint.origin.derivation?.many ? oneAmong(taint, String(index)) : taint)
      const any = mapTaints(anyOf([...flatItems(items.slice(at)), UNDEFINED]), one)
      return index ? any : firstOrNone(any, items)
    }
    if (at === index) return item
  }
  return UNDEFINED
}

/** The list without its first `start` items. Where a segment comes first, any of the next few may be among those. */
export function itemsFrom(items: readonly Item[], start: number): readonly Item[] {
  const firstSegment = items.findIndex((item) => item.kind === "segment")
  if (firstSegment < 0 || start <= firstSegment) return items.slice(start)
  let left = start - firstSegment
  return items.slice(firstSegment).map((item) => (item.kind !== "segment" && left-- > 0 ? optionalItem(item) : item))
}

/** The items that may be missing for no known reason, so that a test of the whole list says nothing of them. */
const looseItems = (items: readonly Item[]): Value[] =>
  flatMap(items, (item) => {
    if (item.kind !== "segment") return []
    return item.options.some(isSimplyEmpty)
      ? flatItems([item])
      : flatMap(item.options, ({ value }) => looseItems(value))
  })

/** A long list that varies between paths, as each tainted item once and then any number of the other items. */
export function condensed(items: readonly Item[]): readonly Item[] {
  if (
    isFixed(items) ||
    items.reduce((sum, item) => sum + (item.kind === "segment" ? item.size : 0), 0) <= WIDENS_AT.walkedItems
  )
    return items
  const all = flatItems(items)
  spend(all.length)
  const taints = all.filter((item) => item.kind === "taint")
  const others = all.filter((item) => item.kind !== "taint")
  const loose = new Set(looseItems(items).map(identityOf))
  const each = taintsInText(textValue(taints, taints.length)).map((taint) =>
    loose.has(taint.origin) && !standsForMany(taint) ? optionalItem(taint) : repeated(taint),
  )
  return others.length ? [...each, repeated(anyOf(others))] : each
}

/** What holds if the list is empty; undefined when it cannot be. */
function whenEmpty(items: readonly Item[]): PathCondition | undefined {
  let all = ALWAYS
  for (const item of items) {
    if (item.kind !== "segment") return undefined
    const ways = flatMap(possibleOptions(item), ({ value, condition }) => {
      const inner = whenEmpty(value)
      return inner ? [meetConditions(condition, inner)] : []
    })
    if (!ways.length) return undefined
    all = meetConditions(all, ways.reduce(joinConditions))
  }
  return all
}

/** The pieces after the first that `split` made, which have no alternative for there being none. */
const isLaterPieces = (item: Item): boolean =>
  item.kind === "segment" && item.options.length === 1 && flatItems([item]).every(isEveryOne)

const isEveryOne = (value: Value): boolean => value.kind === "taint" && standsForMany(value)

/** An empty list of errors tells which tests passed. */
export function lengthOf(items: readonly Item[]): Value {
  if (isFixed(items)) return literal(items.length)
  const empty = whenEmpty(items)
  if (!empty) return items.every(isLaterPieces) ? SOME_NUMBER : POSITIVE
  if (!empty.length) return SOME_NUMBER
  return union([
    { value: literal(0), condition: empty },
    { value: POSITIVE, condition: ALWAYS },
  ])
}

/** Joins the contents that an array has after several paths, keeping what they all start and end with. */
export function joinItems(options: readonly (Option<readonly Item[]> & { lookup: Lookup })[]): readonly Item[] {
  const lists = options.map(({ value }) => value)
  const first = lists[0] ?? []
  const shortest = Math.min(...lists.map((list) => list.length))
  let head = 0
  while (head < shortest && lists.every((list) => list[head] === first[head])) head++
  let tail = 0
  while (head + tail < shortest && lists.every((list) => list.at(-1 - tail) === first.at(-1 - tail))) tail++
  const middles = options.map(({ value, condition, lookup }) => ({
    value: refreshItems(value.slice(head, value.length - tail), lookup),
    condition,
  }))
  if (middles.every(({ value }) => !value.length)) return first
  return [...first.slice(0, head), segment(middles), ...first.slice(first.length - tail)]
}

/**
 * Like `itemsFrom`. A tainted element that stood for all of them then stands only for the later ones, so that a test
 * of `list.slice(1)` does not clear the whole list.
 */
export function itemsAfter(items: readonly Item[], start: number): readonly Item[] {
  const skipped = start - items.findIndex((item) => item.kind === "segment")
  const later = (item: Item): Item => {
    const each = item.kind === "segment" ? anyItem([item]) : undefined
    const isElement = each?.kind === "taint" && each.origin.derivation?.many && !each.origin.derivation.isText
    return isElement ? manyOf(someAmong(each, `from ${skipped}`)) : item
  }
  const rest = itemsFrom(items, start)
  return skipped > 0 && !isFixed(items) ? rest.map(later) : rest
}

export const reversed = (items: readonly Item[]): Item[] =>
  items.toReversed().map((item) => {
    const isOrdered = item.kind === "segment" && item.options.some(({ value }) => value.length > 1)
    return isOrdered
      ? segment(item.options.map(({ value, condition }) => ({ value: reversed(value), condition })))
      : item
  })

/** Lists of the same constants count once, as a cached `["npx", "tool"]` does however often it was made. */
export function distinctLists(options: readonly Option<readonly Item[]>[]): Option<readonly Item[]>[] {
  const byKey = new Map<unknown, Option<readonly Item[]>>()
  for (const option of options) {
    const constants = option.value.map((item) => item.kind === "literal" && stringOf(item))
    const key = constants.length && constants.every(Boolean) ? JSON.stringify(constants) : option
    const twin = byKey.get(key)
    byKey.set(key, twin ? { value: twin.value, condition: joinConditions(twin.condition, option.condition) } : option)
  }
  return [...byKey.values()]
}

/** The same items, any of which may be gone. */
export const thinnedOut = (items: readonly Item[]): Item[] => flatItems(items).map(repeated)
