import { amended } from "../../util/quick.js"
import { spend } from "./budget.js"
import type { Schema } from "../../facts/schema.js"
import { type Lookup, newFact } from "./given.js"
import { ABSENT, isFinite, type Knowledge, meet, NOTHING } from "./knowledge.js"
import {
  ALWAYS,
  modelValue,
  type Assumption,
  type Derivation,
  type Given,
  type Model,
  type Origin,
  type Stretch,
} from "./values.js"

/** Past this many derivations a value keeps the limits that it has, and no longer follows its parent's. */
const MAX_DEPTH = 16

/** A part, a host or a relative path is often made only to be tested, and that test has to reach the whole. */
const keepsParent = ({ depth, derivation }: Origin): boolean =>
  depth % MAX_DEPTH !== 0 || (derivation?.on !== undefined && depth < 4 * MAX_DEPTH)

export function rootModel(schema: Schema | undefined): Model {
  const origin = { fact: newFact(), argument: "", schema, depth: 0, children: new Map() }
  return modelValue(origin, NOTHING, NOTHING, undefined, undefined)
}

function inherited(derivation: Derivation, parent: Knowledge): Knowledge {
  if (parent.absent) return ABSENT
  const known = derivation.down(parent)
  return parent.checks && !derivation.key.startsWith(".") ? meet({ checks: parent.checks }, known) : known
}

/** For `list[0].name`, the origin of `list[].name`, if the code has read that. */
function inEveryElement(parent: Model | undefined, key = ""): Origin | undefined {
  if (!parent || !key.startsWith(".")) return undefined
  if (key.startsWith(".#")) return parent.origin
  return inEveryElement(parent.parent, parent.origin.derivation?.key)?.children.get(key)
}

function child(
  parent: Model,
  derivation: Derivation,
  { argument, schema }: Pick<Origin, "argument" | "schema">,
): Model {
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
  return modelValue(origin, known, seen, keepsParent(origin) ? parent : undefined, parent.step)
}

export function derive(parent: Model, derivation: Derivation): Model {
  return child(parent, derivation, { argument: parent.origin.argument })
}

const SOME_TEXT: Knowledge = { type: "string", defined: true }
const CHOSEN_TEXT: Knowledge = { type: "string", defined: true, chosen: true }

/** A derivation that gives text. Whatever is made from one of a few harmless values is harmless too. */
export function textDerivation(derivation: Derivation): Derivation {
  const down = (parent: Knowledge): Knowledge => {
    const known = derivation.down(parent)
    if (parent.type === "number" || parent.type === "boolean")
      return amended(known, { type: parent.type, defined: true })
    return amended(known, isFinite(parent) && !known.oneOf ? CHOSEN_TEXT : SOME_TEXT)
  }
  return amended(derivation, { down, isText: true })
}

/** An unknown call cleans nothing, and is not blamed for undoing a guard either. */
export function throughUnknown(parent: Model, key: string): Model {
  const down = (known: Knowledge): Knowledge => {
    const { alphabet, first, noParentSegment, contained, fixedHost, hosts, safeFor } = known
    return isFinite(known)
      ? { chosen: true }
      : { alphabet, first, noParentSegment, contained, fixedHost, hosts, safeFor }
  }
  return derive(parent, { key: `?${key}`, down, loose: true })
}

const MEMBER = (parent: Knowledge): Knowledge => (isFinite(parent) ? { chosen: true } : NOTHING)

export function fieldOf(parent: Model, name: string): Model {
  const { argument, schema, derivation } = parent.origin
  if (derivation?.loose) return throughUnknown(parent, name)
  const traits = { argument: argument ? `${argument}.${name}` : name, schema: schema?.fields?.get(name) }
  if (schema?.type === "record") return oneElementOf(parent, name)
  return child(parent, { key: `.${name}`, down: MEMBER }, traits)
}

/** Stands for every element of an array, or every value of a record, at once. */
export function elementOf(parent: Model): Model {
  const { argument, schema, derivation } = parent.origin
  if (derivation?.loose) return throughUnknown(parent, "[]")
  const member = schema?.type === "array" || schema?.type === "record" ? schema.members?.at(-1) : undefined
  return child(parent, { key: ".[]", down: MEMBER, many: true }, { argument: `${argument}[]`, schema: member })
}

const KEYS: Derivation = { key: ".(key)", down: (parent) => (isFinite(parent) ? CHOSEN_TEXT : SOME_TEXT), many: true }

/** Stands for every key of an object at once. */
export function keyOf(parent: Model): Model {
  const { argument, schema, derivation } = parent.origin
  if (derivation?.loose) return throughUnknown(parent, "(key)")
  if (schema?.type === "record")
    return child(parent, KEYS, { argument: `${argument}[]`, schema: schema.members?.at(-2) })
  return child(parent, KEYS, { argument: argument ? `${argument}.(key)` : "(key)" })
}

export const isKeyOf = (key: Model, holder: Model): boolean => holder.origin.children.get(KEYS.key) === key.origin

export const standsForMany = ({ origin: { derivation }, parent }: Model): boolean =>
  derivation?.many ?? (derivation?.isText === true && !derivation.on && parent !== undefined && standsForMany(parent))

/** What holds of all elements holds of this one, and not the reverse. */
export const oneElementOf = (parent: Model, key: string): Model => oneAmong(elementOf(parent), key)

export function oneAmong(element: Model, key: string): Model {
  const down = (known: Knowledge): Knowledge => known
  return child(element, { key: `.#${key}`, down, loose: element.origin.derivation?.loose }, element.origin)
}

/** Stands for several of the elements, but not for all. */
export const someAmong = (element: Model, key: string): Model =>
  child(
    element,
    { key: `.#${key}`, down: (known) => known, loose: element.origin.derivation?.loose, many: true },
    element.origin,
  )

/** A second element with the same limits, whose tests say nothing of the first, nor of what both came from. */
export function anotherLike(element: Model): Model {
  const derivation = element.origin.derivation && amended(element.origin.derivation, { up: undefined })
  const origin = amended(element.origin, { derivation, fact: newFact(), children: new Map() })
  return modelValue(origin, element.known, NOTHING, element.parent, element.step)
}

/** Any number of `element`, or none. */
export function manyOf(element: Model): Stretch {
  const none: Given = [{ fact: element.origin.fact, known: ABSENT }]
  const options = [
    { value: [element], given: ALWAYS },
    { value: [], given: none },
  ]
  return { kind: "stretch", options, size: 2 }
}

export function refreshModel(model: Model, lookup: Lookup): Model {
  const seen = lookup(model.origin.fact)
  const parent = model.parent && refreshModel(model.parent, lookup)
  if (seen === model.seen && parent === model.parent) return model
  spend(1)
  const { refreshed } = model
  if (refreshed?.seen === seen && refreshed.parent === parent) return refreshed
  const { derivation } = model.origin
  const fromParent = parent && parent !== model.parent && derivation ? inherited(derivation, parent.known) : NOTHING
  const known = meet(meet(model.known, fromParent), seen)
  return (model.refreshed = modelValue(model.origin, known, seen, parent, model.step))
}

/** What it means, for a value and those that it was made from, that `known` holds of it. */
export function narrowing(model: Model, known: Knowledge): Given {
  const given: Assumption[] = []
  // Where `list ?? defaults` gives the defaults, the list has no element that a later test could miss.
  if (known.absent && mayBeList(model)) given.push({ fact: elementOf(model).origin.fact, known: ABSENT })
  let current: Model | undefined = model
  while (current && known !== NOTHING) {
    given.push({ fact: current.origin.fact, known })
    const derivation: Derivation | undefined = current.origin.derivation
    if (!derivation || derivation.key.startsWith(".")) break
    const checks = known.checks?.map((check) =>
      check.on || !derivation.on ? check : amended(check, { on: derivation.on }),
    )
    known = meet(derivation.up?.(known) ?? NOTHING, checks ? { checks } : NOTHING)
    current = current.parent
  }
  return given
}

/** A member of parsed JSON has no schema to say what it is. */
const mayBeList = (model: Model): boolean =>
  isList(model) || (!model.origin.schema && model.origin.derivation?.key.startsWith(".") === true)

/** Whether the model was asked to send a list here, or the code has seen one. */
export const isList = (model: Model): boolean => (model.known.type ?? model.origin.schema?.type) === "array"
