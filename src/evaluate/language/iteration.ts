import { ts } from "ts-morph"
import { flatMap } from "../../util/quick.js"
import { pace, spend } from "../domain/steps.js"
import { joinConditions } from "../domain/conditions.js"
import { optionalItem, possibleOptions, repeated, segment } from "../domain/items.js"
import { ABSENT } from "../domain/constraints.js"
import { refresh, union } from "../domain/union.js"
import {
  ALWAYS,
  EMPTY_STRING,
  type PathCondition,
  type Item,
  literal,
  type Option,
  optionsOf,
  SOME_STRING,
  UNDEFINED,
  UNKNOWN,
  type Value,
  MISSING,
  type ObjectValue,
  type Site,
} from "../domain/values.js"
import { isEventStream, apiMember } from "../library/api-names.js"
import { piecesOf } from "../library/text/split.js"
import type { Machine } from "../machine.js"
import { condensed } from "./condense.js"
import { widenStore } from "./module-state.js"
import { entryOf, getMember, otherKeyOf, ownKeys, withoutNullish } from "./members.js"
import { itemsOfTaint, toText } from "./to-text.js"
import { anotherLike, elementOf, keyOf } from "../domain/taint.js"
import { noteUse, readAt } from "./traces.js"

export interface Entry {
  readonly key: Value
  readonly value: Value
  /** It stands for any number of entries. */
  readonly repeats?: boolean
  /** What holds if that number is 0. */
  readonly whenNone?: PathCondition
}

function itemsOfOption(machine: Machine, value: Value, site: Site): readonly Item[] {
  switch (value.kind) {
    case "array":
      widenStore(machine, value)
      return value.items.value
    case "taint":
      noteUse(machine, value)
      return (value.known.type ?? value.origin.schema?.type) === "string" && !value.origin.derivation?.isOpaque
        ? piecesOf(machine, value, EMPTY_STRING).slice(-1)
        : itemsOfTaint(value)
    case "text":
      return piecesOf(machine, value, EMPTY_STRING).slice(-1)
    case "literal":
      return typeof value.value === "string" && value.value ? [repeated(SOME_STRING)] : []
    case "object":
      if (value.builtIn !== "Map") return [repeated(value.builtIn ? toText(machine, value) : UNKNOWN)]
      return entryItems(entriesOf(machine, value, site), ({ key, value }) => machine.array([key, value]))
    case "api":
      return isEventStream(value) ? [] : [repeated(apiMember(value, "?"))]
    default:
      return [repeated(UNKNOWN)]
  }
}

/** What spreading or iterating a value gives. */
export function itemsOf(machine: Machine, value: Value, site: Site): readonly Item[] {
  const iterable = withoutNullish(value)
  if (iterable.kind !== "union") return itemsOfOption(machine, iterable, site)
  return [
    segment(
      iterable.options.map(({ value, condition }) => ({ value: itemsOfOption(machine, value, site), condition })),
    ),
  ]
}

function objectEntries(machine: Machine, object: ObjectValue, site: Site): Entry[] {
  widenStore(machine, object)
  const entries: Entry[] = ownKeys(object).map((key) => ({
    key: literal(key),
    value: entryOf(machine, object, key, site),
  }))
  if (object.others.value !== MISSING)
    entries.push({ key: otherKeyOf(object), value: refresh(object.others.value), repeats: true })
  const spread = object.spread ? entriesOf(machine, object.spread, site) : []
  return [
    ...entries,
    ...spread.filter(({ key }) => key.kind !== "literal" || !object.properties.has(String(key.value))),
  ]
}

/** What `Object.entries` gives. Of a model object with a schema, those are the declared fields. */
export function entriesOf(machine: Machine, value: Value, site: Site): Entry[] {
  return flatMap(optionsOf(withoutNullish(value)), ({ value: option }): Entry[] => {
    if (option.kind === "object") return objectEntries(machine, option, site)
    if (option.kind === "literal") return []
    if (option.kind === "array")
      return [{ key: SOME_STRING, value: getMember(machine, option, "0", site), repeats: true }]
    if (option.kind !== "taint") return [{ key: SOME_STRING, value: UNKNOWN, repeats: true }]
    const fields = option.origin.schema?.fields
    if (fields)
      return [...fields.keys()].map((key) => ({ key: literal(key), value: getMember(machine, option, key, site) }))
    const [key, element] = [readAt(keyOf(option), site), readAt(elementOf(option), site)]
    const whenNone = [key, element].map(({ origin }) => ({ fact: origin.fact, known: ABSENT }))
    return [{ key: toText(machine, key), value: element, repeats: true, whenNone }]
  })
}

export function entryItems(entries: readonly Entry[], item: (entry: Entry) => Value): Item[] {
  return flatMap(entries, (entry): Item | Item[] => {
    const { key, value, repeats, whenNone } = entry
    if (whenNone) return optionalItem(item(entry), ALWAYS, whenNone)
    if (repeats) return repeated(item(entry))
    if (value === MISSING) return []
    // A property that only some paths have set, as in an object that collects errors.
    const unset = value.kind === "union" ? value.options.find((option) => option.value === MISSING) : undefined
    if (!unset) return item(entry)
    const set = optionsOf(value).filter((option) => option !== unset)
    return optionalItem(
      item({ key, value: union(set) }),
      set.map(({ condition }) => condition).reduce(joinConditions),
      unset.condition,
    )
  })
}

/**
 * Runs `body` for each item in order. A segment forks: one path for each way it may be, so what the body learns of the
 * element of a model's list holds of the whole list afterwards. `isRepeated` tells the body that it stands for many.
 */
export function forEachItem(
  machine: Machine,
  items: readonly Item[],
  body: (item: Value, isRepeated: boolean) => void,
  inSegment = false,
): void {
  for (const item of inSegment ? items : condensed(items)) {
    if (machine.state.isDead()) return
    spend(1)
    if (item.kind !== "segment") body(refresh(item), inSegment)
    else
      machine.state.fork(possibleOptions(item), (inner) => {
        forEachItem(machine, inner, body, true)
        return UNDEFINED
      })
  }
}

/** Like `forEachItem`, and puts what `body` gives in the place of each item. */
export function flatMapItems(machine: Machine, items: readonly Item[], body: (item: Value) => readonly Item[]): Item[] {
  const { state } = machine
  return flatMap(condensed(items), (item) => {
    if (state.isDead()) return []
    spend(1)
    if (item.kind !== "segment") return body(refresh(item))
    const options: Option<readonly Item[]>[] = []
    state.fork(possibleOptions(item), (inner, condition) => {
      const mapped = flatMapItems(machine, inner, body).map((each) => (each.kind === "segment" ? each : refresh(each)))
      if (!state.isDead()) options.push({ value: mapped, condition })
      return UNDEFINED
    })
    return options.length ? [segment(options)] : []
  })
}

const MAX_SECOND_ROUNDS = 16

/** Nested loops double the work at each level, so a loop that has been seen often goes round once. */
export const needsSecondRound = (machine: Machine, loop: ts.Node): boolean =>
  machine.task.count(loop, "round") <= (pace() === "hurried" ? 1 : MAX_SECOND_ROUNDS)

/** Runs `body` again if it changed anything, so that one round sees what the round before it left. */
export function twiceIfChanging(machine: Machine, loop: ts.Node, item: Value, body: (item: Value) => void): void {
  const region = machine.state.open()
  body(item)
  const changes = [...machine.state.changesSince(region)]
  const goesOn = changes.length > 0 && needsSecondRound(machine, loop)
  machine.state.close(region)
  // A flag that one item has set says nothing of the next.
  const setsVariable = changes.some((cell) => cell.holds === "value")
  if (goesOn && !machine.state.isDead()) body(setsVariable && item.kind === "taint" ? anotherLike(item) : item)
}
