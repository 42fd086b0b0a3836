import type { Schema } from "../../facts/schema.js"
import { amended } from "../../util/quick.js"
import { WIDENS_AT } from "../limits.js"
import type { Lookup } from "./conditions.js"
import {
  ABSENT,
  ALWAYS,
  type Assumption,
  type Constraints,
  isFinite,
  meet,
  newFact,
  NOTHING,
  type PathCondition,
} from "./constraints.js"
import type { Derivation } from "./derivation.js"
import { spend } from "./steps.js"
import { type Item, type Origin, type Segment, type Taint, taintValue } from "./values.js"

/** A part, a host or a relative path is often made only to be tested, and that test has to reach the whole. */
const keepsParent = ({ depth, derivation }: Origin): boolean =>
  depth % WIDENS_AT.derivations !== 0 || (derivation?.on !== undefined && depth < 4 * WIDENS_AT.derivations)

/** Far from the argument, the result of an unknown call keeps only the constraints that held when it was made. */
const isDeeplyOpaque = ({ key, isOpaque, encoding }: Derivation, { origin, parent }: Taint): boolean =>
  key.startsWith("?") &&
  ((isOpaque === true && !encoding && origin.depth >= WIDENS_AT.derivationsOfUnknown) ||
    (origin.derivation?.isOpaque === true && parent?.origin.derivation?.isOpaque === true))

export function sourceTaint(schema: Schema | undefined): Taint {
  const origin = { fact: newFact(), argument: "", schema, depth: 0, children: new Map() }
  return taintValue(origin, NOTHING, NOTHING, undefined, undefined)
}

function inherited(derivation: Derivation, parent: Constraints): Constraints {
  if (parent.absent) return ABSENT
  const known = derivation.down(parent)
  return parent.checks && !derivation.key.startsWith(".") ? meet({ checks: parent.checks }, known) : known
}

/** For `list[0].name`, the origin of `list[].name`, if the code has read that. */
function inEveryElement(parent: Taint | undefined, key = ""): Origin | undefined {
  if (!parent || !key.startsWith(".")) return undefined
  if (key.startsWith(".#")) return parent.origin
  return inEveryElement(parent.parent, parent.origin.derivation?.key)?.children.get(key)
}

function child(
  parent: Taint,
  derivation: Derivation,
  { argument, schema }: Pick<Origin, "argument" | "schema">,
): Taint {
  let origin = parent.origin.children.get(derivation.key)
  if (!origin) {
    const fact = newFact(derivation.key.startsWith(".") ? parent.origin.fact : undefined)
    origin = { argument, schema, fact, derivation, depth: parent.origin.depth + 1, children: new Map() }
    parent.origin.children.set(derivation.key, origin)
  }
  spend(1)
  const seen = origin.fact.value
  const ofAll = inEveryElement(parent, derivation.key)?.fact.value ?? NOTHING
  const known = meet(meet(inherited(derivation, parent.known), ofAll), seen)
  return taintValue(
    origin,
    known,
    seen,
    keepsParent(origin) && !isDeeplyOpaque(derivation, parent) ? parent : undefined,
    parent.step,
  )
}

export function derive(parent: Taint, derivation: Derivation): Taint {
  return child(parent, derivation, { argument: parent.origin.argument })
}

const SOME_TEXT: Constraints = { type: "string", defined: true }
const CHOSEN_TEXT: Constraints = { type: "string", defined: true, chosen: true }

/** A derivation that gives text. Whatever is made from one of a few harmless values is harmless too. */
export function textDerivation(derivation: Derivation): Derivation {
  const down = (parent: Constraints): Constraints => {
    const known = derivation.down(parent)
    if (parent.type === "number" || parent.type === "boolean")
      return amended(known, { type: parent.type, defined: true })
    return amended(known, isFinite(parent) && !known.oneOf ? CHOSEN_TEXT : SOME_TEXT)
  }
  return amended(derivation, { down, isText: true })
}

/** The result of an unknown call. Such a call is no sanitizer, and is assumed to add no character that a check refused. */
export function throughUnknown(parent: Taint, key: string): Taint {
  const down = (known: Constraints): Constraints => {
    const { alphabet, first, noParentSegment, contained, fixedHost, hosts, safeFor, sample } = known
    return isFinite(known)
      ? { chosen: true }
      : { alphabet, first, noParentSegment, contained, fixedHost, hosts, safeFor, sample }
  }
  return derive(parent, { key: `?${key}`, down, isOpaque: true, encoding: parent.origin.derivation?.encoding })
}

const MEMBER = (parent: Constraints): Constraints => (isFinite(parent) ? { chosen: true } : NOTHING)

export function fieldOf(parent: Taint, name: string): Taint {
  const { argument, schema, derivation } = parent.origin
  if (derivation?.isOpaque) return throughUnknown(parent, name)
  const traits = { argument: argument ? `${argument}.${name}` : name, schema: schema?.fields?.get(name) }
  if (schema?.type === "record") return oneElementOf(parent, name)
  return child(parent, { key: `.${name}`, down: MEMBER }, traits)
}

/** Stands for every element of an array, or every value of a record, at once. */
export function elementOf(parent: Taint): Taint {
  const { argument, schema, derivation } = parent.origin
  if (derivation?.isOpaque) return throughUnknown(parent, "[]")
  const member = schema?.type === "array" || schema?.type === "record" ? schema.members?.at(-1) : undefined
  return child(parent, { key: ".[]", down: MEMBER, many: true }, { argument: `${argument}[]`, schema: member })
}

const KEYS: Derivation = { key: ".(key)", down: (parent) => (isFinite(parent) ? CHOSEN_TEXT : SOME_TEXT), many: true }

/** Stands for every key of an object at once. */
export function keyOf(parent: Taint): Taint {
  const { argument, schema, derivation } = parent.origin
  if (derivation?.isOpaque) return throughUnknown(parent, "(key)")
  if (schema?.type === "record")
    return child(parent, KEYS, { argument: `${argument}[]`, schema: schema.members?.at(-2) })
  return child(parent, KEYS, { argument: argument ? `${argument}.(key)` : "(key)" })
}

export const isKeyOf = (key: Taint, holder: Taint): boolean => holder.origin.children.get(KEYS.key) === key.origin

export const standsForMany = ({ origin: { derivation }, parent }: Taint): boolean =>
  derivation?.many ?? (derivation?.isText === true && !derivation.on && parent !== undefined && standsForMany(parent))

/** Whether a value is, or is made from, one that stands for all the items of a list. */
export function isAmongMany({ origin: { derivation }, parent }: Taint): boolean {
  if (derivation?.many) return true
  return !derivation?.key.startsWith(".#") && parent !== undefined && isAmongMany(parent)
}

/** What holds of all elements holds of this one, and not the reverse. */
export const oneElementOf = (parent: Taint, key: string): Taint => oneAmong(elementOf(parent), key)

export function oneAmong(element: Taint, key: string): Taint {
  const down = (known: Constraints): Constraints => known
  return child(element, { key: `.#${key}`, down, isOpaque: element.origin.derivation?.isOpaque }, element.origin)
}

/** Stands for several of the elements, but not for all. */
export const someAmong = (element: Taint, key: string): Taint =>
  child(
    element,
    { key: `.#${key}`, down: (known) => known, isOpaque: element.origin.derivation?.isOpaque, many: true },
    element.origin,
  )

/** A second element with the same limits, whose tests say nothing of the first, nor of what both came from. */
export function anotherLike(element: Taint): Taint {
  const derivation = element.origin.derivation && amended(element.origin.derivation, { up: undefined })
  const origin = amended(element.origin, {
    derivation,
    fact: newFact(),
    children: new Map(),
    overwritten: undefined,
    items: undefined,
  })
  return taintValue(origin, element.known, NOTHING, element.parent, element.step)
}

/** A value with the same constraints that no test of another value narrows. It can stand in for any that is alike. */
export function detached(taint: Taint, argument = taint.origin.argument): Taint {
  const { known, step } = taint
  const { derivation } = taint.origin
  const own = derivation && amended(derivation, { up: undefined, encoding: undefined })
  const origin = { fact: newFact(), argument, derivation: own, depth: 0, children: new Map() }
  return taintValue(origin, known, NOTHING, undefined, step)
}

/** The items that iterating a tainted value gives. */
export const itemsOfTaint = (taint: Taint): readonly Item[] => taint.origin.items?.value ?? [manyOf(elementOf(taint))]

/** Any number of `element`, or none. */
export function manyOf(element: Taint): Segment {
  const none: PathCondition = [{ fact: element.origin.fact, known: ABSENT }]
  const options = [
    { value: [element], condition: ALWAYS },
    { value: [], condition: none },
  ]
  return { kind: "segment", options, size: 2 }
}

export function refreshTaint(taint: Taint, lookup: Lookup): Taint {
  const seen = lookup(taint.origin.fact)
  const parent = taint.parent && refreshTaint(taint.parent, lookup)
  if (seen === taint.seen && parent === taint.parent) return taint
  const { refreshed } = taint
  const isAtHand = refreshed?.seen === seen && refreshed.parent === parent
  spend(isAtHand ? 0.125 : 1)
  if (isAtHand) return refreshed
  const { derivation } = taint.origin
  const isNarrowed = parent && derivation && parent.known !== taint.parent?.known
  const known = meet(isNarrowed ? meet(taint.known, inherited(derivation, parent.known)) : taint.known, seen)
  // Staying the same object spares every value that is derived from this one.
  if (known === taint.known && parent === taint.parent) return taint
  return (taint.refreshed = taintValue(taint.origin, known, seen, parent, taint.step))
}

/** What it means, for a value and those that it was made from, that `known` holds of it. */
export function narrowing(taint: Taint, known: Constraints): PathCondition {
  const condition: Assumption[] = []
  // Where `list ?? defaults` gives the defaults, the list has no element that a later test could miss.
  if (known.absent && mayBeList(taint)) condition.push({ fact: elementOf(taint).origin.fact, known: ABSENT })
  let current: Taint | undefined = taint
  while (current && known !== NOTHING) {
    condition.push({ fact: current.origin.fact, known })
    const derivation: Derivation | undefined = current.origin.derivation
    if (!derivation || derivation.key.startsWith(".")) break
    const checks = known.checks?.map((check) =>
      check.on || !derivation.on ? check : amended(check, { on: derivation.on }),
    )
    known = meet(derivation.up?.(known) ?? NOTHING, checks ? { checks } : NOTHING)
    current = current.parent
  }
  return condition
}

/** A member of parsed JSON has no schema to say what it is. */
const mayBeList = (taint: Taint): boolean =>
  isList(taint) || (!taint.origin.schema && taint.origin.derivation?.key.startsWith(".") === true)

/** Whether the model was asked to send a list here, or the code has seen one. */
export const isList = (taint: Taint): boolean => (taint.known.type ?? taint.origin.schema?.type) === "array"
