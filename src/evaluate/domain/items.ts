import { flatMap } from "../../util/quick.js"
import { givenLookup, impliedBy, isPossible, joinGiven, type Lookup, meetGiven, NOW } from "./given.js"
import { manyOf, oneAmong, standsForMany } from "./model.js"
import { anyOf, changeModels, isTooLarge, refresh, refreshGiven, union, whereUndefined } from "./union.js"
import {
  ALWAYS,
  type Assumption,
  type Given,
  type Item,
  literal,
  type Model,
  type Option,
  POSITIVE,
  sizeOf,
  SOME_NUMBER,
  type Stretch,
  stringOf,
  UNDEFINED,
  type Value,
} from "./values.js"

const MAX_ITEMS = 10_000
const NO_ITEMS: Option<readonly Item[]> = { value: [], given: ALWAYS }

const sizeOfItems = (items: readonly Item[]): number => items.reduce((sum, item) => sum + sizeOf(item), 0)

/** Any number of `element`, or none. */
export function repeated(element: Value): Stretch {
  if (element.kind === "model") return manyOf(element)
  const options = [{ value: [element], given: ALWAYS }, NO_ITEMS]
  return { kind: "stretch", options, size: sizeOf(element) + 1 }
}

const isSimplyEmpty = ({ value, given }: Option<readonly Item[]>): boolean => !value.length && !given.length

/** What may be left out of a list that may be empty is still only that, and each level would cost a fork. */
function nestedOptional([some, none, other]: readonly Option<readonly Item[]>[]): Stretch | undefined {
  const inner = some?.value.length === 1 && !some.given.length ? some.value[0] : undefined
  const isOptional = inner?.kind === "stretch" && inner.options.some(isSimplyEmpty)
  return isOptional && none && isSimplyEmpty(none) && !other ? inner : undefined
}

export function stretch(options: readonly Option<readonly Item[]>[]): Stretch {
  const nested = nestedOptional(options)
  if (nested) return nested
  const size = options.reduce((sum, { value }) => sum + sizeOfItems(value), 1)
  const exact: Stretch = { kind: "stretch", options, size }
  return isTooLarge(size) ? repeated(anyItem([exact])) : exact
}

/** One item that may be left out. */
export const optionalItem = (item: Value, whenThere = ALWAYS, whenNot = ALWAYS): Stretch =>
  stretch([
    { value: [item], given: whenThere },
    { value: [], given: whenNot },
  ])

/** Keeps a list that keeps doubling within bounds, and its first items in order. */
export function bounded(items: readonly Item[]): readonly Item[] {
  return items.length > MAX_ITEMS ? [...items.slice(0, 100), repeated(anyItem(items.slice(100)))] : items
}

export function possibleOptions(item: Stretch): readonly Option<readonly Item[]>[] {
  const possible = item.options.filter(({ given }) => isPossible(given, NOW))
  if (!possible.length) return item.options
  return possible.some(tellsCases)
    ? possible.map((option) => (tellsCases(option) ? withImplied(option) : option))
    : possible
}

const isChoiceWithCases = ({ fact, known }: Assumption): boolean =>
  known.branches !== undefined && fact.cases?.value.cases !== undefined

const tellsCases = ({ value, given }: Option<readonly Item[]>): boolean =>
  given.some(isChoiceWithCases) && value.some((item) => item.kind !== "literal")

/** A loop that checked `files ?? [file]` has checked whichever of the two this alternative is. */
function withImplied({ value, given }: Option<readonly Item[]>): Option<readonly Item[]> {
  const implied = given
    .filter(isChoiceWithCases)
    .map(({ fact }) => impliedBy(fact, givenLookup(given)))
    .reduce(meetGiven, ALWAYS)
  return { value: implied.length ? refreshItems(value, implied) : value, given }
}

const refreshItems = (items: readonly Item[], known: Given): Item[] =>
  items.map((item) =>
    item.kind === "stretch"
      ? stretch(item.options.map(({ value, given }) => ({ value: refreshItems(value, known), given })))
      : refreshGiven(item, known),
  )

export function isFixed(items: readonly Item[]): items is readonly Value[] {
  for (const item of items) if (item.kind === "stretch") return false
  return true
}

/** Every value that may be in the list, in order. */
export function flatItems(items: readonly Item[]): readonly Value[] {
  if (isFixed(items)) return items
  return flatMap(items, (item) =>
    item.kind === "stretch" ? flatMap(possibleOptions(item), ({ value }) => flatItems(value)) : [item],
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
    if (item.kind === "stretch") {
      const one = (model: Model): Model => (model.origin.derivation?.many ? oneAmong(model, String(index)) : model)
      const any = changeModels(anyOf([...flatItems(items.slice(at)), UNDEFINED]), one)
      return index ? any : firstOrNone(any, items)
    }
    if (at === index) return item
  }
  return UNDEFINED
}

export function itemsFrom(items: readonly Item[], start: number): readonly Item[] {
  const firstStretch = items.findIndex((item) => item.kind === "stretch")
  return items.slice(firstStretch < 0 ? start : Math.min(start, firstStretch))
}

/** What holds if the list is empty; undefined when it cannot be. */
function whenEmpty(items: readonly Item[]): Given | undefined {
  let all = ALWAYS
  for (const item of items) {
    if (item.kind !== "stretch") return undefined
    const ways = flatMap(possibleOptions(item), ({ value, given }) => {
      const inner = whenEmpty(value)
      return inner ? [meetGiven(given, inner)] : []
    })
    if (!ways.length) return undefined
    all = meetGiven(all, ways.reduce(joinGiven))
  }
  return all
}

/** The pieces after the first that `split` made, which have no alternative for there being none. */
const isLaterPieces = (item: Item): boolean =>
  item.kind === "stretch" && item.options.length === 1 && flatItems([item]).every(isEveryOne)

const isEveryOne = (value: Value): boolean => value.kind === "model" && standsForMany(value)

/** An empty list of errors tells which tests passed. */
export function lengthOf(items: readonly Item[]): Value {
  if (isFixed(items)) return literal(items.length)
  const empty = whenEmpty(items)
  if (!empty) return items.every(isLaterPieces) ? SOME_NUMBER : POSITIVE
  if (!empty.length) return SOME_NUMBER
  return union([
    { value: literal(0), given: empty },
    { value: POSITIVE, given: ALWAYS },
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
  const middles = options.map(({ value, given, lookup }) => ({
    value: value
      .slice(head, value.length - tail)
      .map((item) => (item.kind === "stretch" ? item : refresh(item, lookup))),
    given,
  }))
  if (middles.every(({ value }) => !value.length)) return first
  return [...first.slice(0, head), stretch(middles), ...first.slice(first.length - tail)]
}
