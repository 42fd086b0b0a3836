import { flatMap } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import { WIDENS_AT } from "../limits.js"
import { join } from "./constraints.js"
import { limitsKey } from "./keys.js"
import { spend } from "./steps.js"
import { detached } from "./taint.js"
import { type Origin, sizeOf, type Taint, taintValue, textValue, type Value } from "./values.js"

// Finds, joins and thins out the taints in a string or a union. The taints inside objects are in heap.ts.

export function hasTaint(part: Value | string): boolean {
  if (typeof part === "string") return false
  if (part.kind === "text") return part.parts.some(hasTaint)
  if (part.kind === "union") return part.options.some(({ value }) => hasTaint(value))
  return part.kind === "taint" || (part.kind === "api" && part.taint !== undefined)
}

export function joinTaints(a: Taint, b: Taint): Taint {
  if (a === b) return a
  const parent = a.parent && b.parent ? joinTaints(a.parent, b.parent) : undefined
  return taintValue(a.origin, join(a.known, b.known), join(a.seen, b.seen), parent, a.step)
}

/** The model values in a string or a union, one for each origin. */
export function taintsInText(value: Value): Taint[] {
  spend(sizeOf(value) / 8)
  if (value.kind === "taint") return [value]
  const found = collectTaints(value, undefined)
  return found ? [...found.values()] : []
}

type TaintsByOrigin = Map<Origin, Taint>

/** The map is made only once there is something to put in it. */
function collectTaints(part: Value | string, found: TaintsByOrigin | undefined): TaintsByOrigin | undefined {
  if (typeof part === "string") return found
  switch (part.kind) {
    case "text":
      for (const each of part.parts) found = collectTaints(each, found)
      return found
    case "union":
      for (const option of part.options) found = collectTaints(option.value, found)
      return found
    case "api":
      return part.taint ? collectTaints(part.taint, found) : found
    case "taint":
      return (found ?? new Map<Origin, Taint>()).set(part.origin, joinTaints(found?.get(part.origin) ?? part, part))
    default:
      return found
  }
}

/** Gives one taint for a group of alike ones. */
type StandIn = (group: readonly Taint[], argument: string) => Taint

const newStandIn: StandIn = ([first], argument) => detached(first as Taint, argument)

const standIns = new WeakMap<Origin, Map<string, Taint>>()

/** The same group always gets the same taint, so that a test of an unknown value still counts when that is read again. */
export const lastingStandIn: StandIn = (group, argument) => {
  const [{ origin, known }] = group as [Taint]
  const key = `${argument} ${limitsKey(known)} ${group.map((taint) => taint.origin.fact.id).join()}`
  const own = remember(standIns, origin, () => new Map<string, Taint>())
  return remember(own, key, () => newStandIn(group, argument))
}

function grouped(taints: readonly Taint[], nameOf: (taint: Taint) => string, most: number, standIn: StandIn): Taint[] {
  const groups = new Map<string, Taint[]>()
  for (const taint of taints) remember(groups, `${nameOf(taint)} ${limitsKey(taint.known)}`, () => []).push(taint)
  return flatMap([...groups.values()], (group) => {
    const first = group[0] as Taint
    if (group.length <= most) return group
    const isOneName = group.every(({ origin }) => origin.argument === first.origin.argument)
    return standIn(group, isOneName ? first.origin.argument : nameOf(first))
  })
}

const ownName = ({ origin }: Taint): string => origin.argument
const topName = ({ origin }: Taint): string => /^[^.]*/.exec(origin.argument)?.[0] ?? ""

/**
 * Thins out the taint of a value that has grown too large. Forms of one argument with equal limits become one, and if
 * that leaves many, so do all the members of an argument.
 */
export function fewTaints(taints: readonly Taint[], standIn = newStandIn): Taint[] {
  if (taints.length < 2) return [...taints]
  const few = grouped(taintsInText(textValue(taints, taints.length)), ownName, WIDENS_AT.formsPerArgument, standIn)
  return few.length > WIDENS_AT.taints ? grouped(few, topName, 1, standIn) : few
}

/** The model text in some parts, apart by the quotes that stand directly around it. */
export function byQuote(parts: readonly (Value | string)[], found = new Map<string, Taint[]>()): Map<string, Taint[]> {
  for (const [index, part] of parts.entries()) {
    if (typeof part === "string" || part.kind === "unknown") continue
    const [before, after] = [parts[index - 1], parts[index + 1]]
    const isEnclosedBy = (mark: string): boolean =>
      typeof before === "string" && typeof after === "string" && before.endsWith(mark) && after.startsWith(mark)
    const quote = ['"', "'"].find(isEnclosedBy) ?? ""
    if (part.kind === "union" && !quote)
      for (const { value } of part.options) byQuote(value.kind === "text" ? value.parts : [value], found)
    else remember(found, quote, () => []).push(...taintsInText(part))
  }
  return found
}

const isFromPart = ({ origin, parent }: Taint): boolean => origin.isPart ?? (parent !== undefined && isFromPart(parent))

/** Whether an alternative may really be one of several parts of a value, which then hold together. */
export function mayBePart(part: Value | string): boolean {
  if (typeof part === "string") return false
  if (part.kind === "text") return part.parts.some(mayBePart)
  if (part.kind === "union") return part.options.some(({ value }) => mayBePart(value))
  return part.kind === "taint"
    ? isFromPart(part)
    : part.kind === "api" && part.taint !== undefined && mayBePart(part.taint)
}
