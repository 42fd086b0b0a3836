import { flatMap } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import { isAccumulated } from "./accumulate.js"
import { Cell } from "./cell.js"
import { isPossible, NOW } from "./conditions.js"
import type { PathCondition } from "./constraints.js"
import { spend } from "./steps.js"
import {
  ANY_MEMBERS,
  type ApiValue,
  constantOf,
  literal,
  type Native,
  optionsOf,
  UNDEFINED,
  type Value,
} from "./values.js"

// An object that is not known, such as a parsed file or a package's client, still keeps what the code puts into it.
// Its `stored` cell lists entries, and every update is weak. An entry names its place by the path of members that leads
// there, in which `?` stands for any one member.

const entry = (run: Native["run"], path: string, value: Value): Native => ({
  kind: "native",
  run,
  bound: [literal(path), value],
})

// The kinds of entry are told apart by these functions, which are never called.
const ASSIGNED = (): Value => UNDEFINED
const HELD = (): Value => UNDEFINED
const SHOWN = (): Value => UNDEFINED
const ALIASES = (): Value => UNDEFINED

/** `object.path = value`. */
export const assignedEntry = (path: string, value: Value): Native => entry(ASSIGNED, path, value)

/** A value that was handed to a method of the object at `path`, and may come out of any of its members. */
export const heldEntry = (path: string, value: Value): Native => entry(HELD, path, value)

/** Like a held value, but only until the entry point returns. A package's method was given it, and not asked to keep it. */
export const shownEntry = (path: string, value: Value): Native => entry(SHOWN, path, value)

export const isShownEntry = (value: Value): boolean => value.kind === "native" && value.run === SHOWN

/** A list of objects, any of which the object or one of its members may be. A write to it has to reach them. */
export const aliasEntry = (objects: Value): Native => ({ kind: "native", run: ALIASES, bound: [objects] })

export const aliasesIn = (stored: Cell<Value>): Value[] =>
  flatMap(
    optionsOf(stored.value),
    ({ value }) => (value.kind === "native" && value.run === ALIASES && value.bound) || [],
  )

export interface Stored {
  readonly value: Value
  readonly isHeld: boolean
  /** The members that lead to it. */
  readonly path: readonly string[]
  /** How many members deeper than the API it lies. It is negative where an object further up holds it. */
  readonly depth: number
}

type Found = Stored & { readonly condition: PathCondition }

const NONE: readonly Found[] = []
const foundByName = new WeakMap<Value, Map<string, readonly Found[]>>()

/** What is stored in an API, under it, or held by an object that it is a member of. */
export function storedAround({ name, stored }: Pick<ApiValue, "name" | "stored">): readonly Stored[] {
  const entries = stored.value
  if (entries === UNDEFINED) return NONE
  const byName = remember(foundByName, entries, () => new Map<string, readonly Found[]>())
  const found = byName.get(name) ?? remember(byName, name, () => entriesAround(name, entries))
  spend(found.length / 8)
  return isAccumulated(entries) ? found : found.filter(({ condition }) => isPossible(condition, NOW))
}

function entriesAround(name: string, entries: Value): readonly Found[] {
  const own = name.split(".")
  const found: Found[] = []
  // The entries of one object share a few paths, so each is compared once.
  const places = new Map<unknown, Omit<Stored, "value"> | undefined>()
  for (const { value: option, condition } of optionsOf(entries)) {
    const [at, value] = (option.kind === "native" && option.bound) || []
    if (option.kind !== "native" || !value) continue
    const key = constantOf(at)
    const place = remember(places, key, () => placeBeside(own, String(key).split(".")))
    const isHeld = option.run !== ASSIGNED || place?.isHeld === true
    if (place && (isHeld || place.depth >= 0))
      found.push({ value, isHeld, path: place.path, depth: place.depth, condition })
  }
  return found
}

/** Where a path lies as seen from another. Undefined if they part. */
function placeBeside(own: readonly string[], path: readonly string[]): Omit<Stored, "value"> | undefined {
  const exact = Math.min(exactLength(path), exactLength(own))
  if (!path.every((member, index) => index >= exact || isSameMember(member, own[index] as string, index)))
    return undefined
  const isVague = (path[exact] === ANY_MEMBERS || own[exact] === ANY_MEMBERS) && exact < path.length
  return { isHeld: isVague, path, depth: isVague ? 0 : path.length - own.length }
}

const withoutCalls = (member: string): string => member.slice(0, member.includes("(") ? member.indexOf("(") : undefined)

/** A member and the result of calling it count as one place. The first name is that of the object itself. */
const isSameMember = (a: string, b: string, index: number): boolean =>
  a === b || (index > 0 && (a === "?" || b === "?")) || withoutCalls(a) === withoutCalls(b)

const exactLength = (path: readonly string[]): number =>
  path.includes(ANY_MEMBERS) ? path.indexOf(ANY_MEMBERS) : path.length
