import type { Action } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import type { Span } from "../../facts/source.js"
import type { Part, PartKind } from "../../facts/surfaces.js"
import type { JsonObject } from "../../facts/tool.js"
import { remember } from "../../util/remember.js"

/** In the order in which a reviewer should read them. */
export const DIRECTIONS = ["looser", "changed", "tighter"] as const
export type Direction = (typeof DIRECTIONS)[number]

export type ChangeKind =
  | PartKind
  | "permission"
  | "guard"
  | "prompt"
  | "tool"
  | "secret"
  | "project"
  | "unanalyzed"
  | "config"
  | "baseline"
  | "suppression"

/** One thing at the base commit, and in the checkout. */
export interface Sides<Thing = Project> {
  readonly before: Thing
  readonly after: Thing
}

export type Side = keyof Sides

/** A call that shows a change, with what `can` answers on each side. */
export interface WitnessCall extends Sides<Action> {
  readonly tool: string
  readonly input: string
}

/** One difference in behaviour between two readings of a project. */
export interface Difference {
  readonly direction: Direction
  readonly kind: ChangeKind
  readonly subject: string
  /** Absent where it makes no difference which agent is at work. */
  readonly agents?: readonly string[]
  readonly message: string
  /** The side whose files `span` lies in. What was removed has a place only before. */
  readonly side: Side
  readonly span: Span
  readonly call?: WitnessCall
  /** For a new flow, as in a finding. */
  readonly example?: JsonObject
  /** All that was gained or lost, of which the message may name only some. Each continues "it can". */
  readonly abilities?: readonly string[]
}

export const mapSides = <From, To>(sides: Sides<From>, convert: (thing: From, side: Side) => To): Sides<To> => ({
  before: convert(sides.before, "before"),
  after: convert(sides.after, "after"),
})

/**
 * What is left of two lists once equal items are paired off. Each key is looser than the one before it, so that an item
 * is paired with its exact twin if it has one. An item whose key is undefined sits that round out.
 */
export function unpaired<Item>(
  lists: Sides<readonly Item[]>,
  ...keys: ((item: Item, side: Side) => string | undefined)[]
): Sides<readonly Item[]> {
  return keys.reduce((left, keyOf) => {
    const waiting = new Map<string | undefined, number[]>()
    for (const [index, item] of left.before.entries()) remember(waiting, keyOf(item, "before"), () => []).push(index)
    waiting.delete(undefined)
    const paired = new Set<number>()
    const after = left.after.filter((item) => {
      const twin = waiting.get(keyOf(item, "after"))?.pop()
      if (twin !== undefined) paired.add(twin)
      return twin === undefined
    })
    return { before: left.before.filter((_, index) => !paired.has(index)), after }
  }, lists)
}

/** The parts of one kind that both readings have under one name. */
export function keptParts(projects: Sides, kind: PartKind): Sides<Part>[] {
  const { before, after } = mapSides(
    projects,
    ({ surfaces }) => new Map(surfaces.parts.filter((part) => part.kind === kind).map((part) => [part.name, part])),
  )
  return [...after.values()].flatMap((part) => {
    const old = before.get(part.name)
    return old ? { before: old, after: part } : []
  })
}
