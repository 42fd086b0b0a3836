import { amended } from "../../util/quick.js"
import { charsOf } from "../charset.js"
import type { Gate } from "../evaluator.js"
import { WIDENS_AT } from "../limits.js"
import type { Check, Limits } from "../text.js"
import { Cell } from "./cell.js"

/** What the tests on a path have shown of a value: its limits, and what only the evaluator itself needs. */
export interface Constraints extends Limits {
  /** It is falsy, or it is the element of an empty list. Every limit holds of it. */
  readonly absent?: boolean
  readonly truthy?: boolean
  /** It is neither null nor undefined. */
  readonly defined?: boolean
  readonly isNot?: readonly string[]
  /** It does not have this type. So where a schema says that it has, it is missing. */
  readonly unlessType?: Limits["type"]
  readonly noLeadingParent?: boolean
  /** As a path, it has no `..` that counts, provided that it does not start with `/`. */
  readonly climbsOnlyIfAbsolute?: boolean
  /** As a path, it starts with a folder that the model does not pick. */
  readonly rooted?: boolean
  /** As a host name, it ends in a constant domain. */
  readonly inDomain?: boolean
  /** Of a choice between paths: one bit for each that may have been taken. Nothing else is known of a choice. */
  readonly branches?: bigint
  /** Of the run as a whole: the approvals passed. */
  readonly gates?: readonly (readonly Gate[])[]
  /** Only in a fact's `cases`. */
  readonly cases?: readonly Cases[]
  /** Only in a choice's `implied`. */
  readonly implications?: readonly Implication[]
}

/** On the paths that made these choices, this much is known. */
export interface Implication {
  readonly choices: PathCondition
  readonly shown: PathCondition
  /**
   * A join has weakened the choices, so that paths with another alternative make them too, as after
   * `if (a) name = text; if (b) name = text`. What is shown then holds only of the alternative that was tested.
   */
  readonly overlaps: boolean
}

/** Holds what is known of one tainted value, or of one choice between paths. */
export class Fact extends Cell<Constraints> {
  /** Holds the `cases` that this fact tells apart. They are kept out of its own value, which derived values copy. */
  cases: Fact | undefined = undefined
  /** Of a choice: holds what tests have shown of the alternatives that it selects. */
  implied: Fact | undefined = undefined

  constructor(
    /** For the fact of a field or an element, that of the value which holds it. */
    readonly holder: Fact | undefined,
    made: number | undefined,
  ) {
    // A fact is older than every branch, because the value that it is about may be found again outside the branch.
    super("constraints", NOTHING, -1, made)
  }
}

/** The fact of a tainted value. Another call may derive the same value, so it belongs to no call. */
export const newFact = (holder?: Fact): Fact => new Fact(holder, -1)

/** The fact that says which of some paths was taken. */
export const newChoice = (): Fact => new Fact(undefined, undefined)

export interface Assumption {
  readonly fact: Fact
  readonly known: Constraints
}

/** What is known on the paths that lead to one alternative. Each fact occurs once. Most hold one or two, hence no map. */
export type PathCondition = readonly Assumption[]

/**
 * What each of some joined paths knew, one of which holds. It lets `if (action === "run") check(name)` count under a
 * later test of `action`.
 */
export type Cases = readonly PathCondition[]

export const ALWAYS: PathCondition = []
export const NOTHING: Constraints = {}
export const ABSENT: Constraints = { absent: true }

const MAX_LISTED = WIDENS_AT.listedConstraints

type Combine = {
  readonly [K in Exclude<keyof Constraints, "branches">]-?: (
    a: NonNullable<Constraints[K]>,
    b: NonNullable<Constraints[K]>,
  ) => Constraints[K]
}

// These give back the first list where they can, so that constraints to which nothing is added stay the same object.
const common = <T>(a: readonly T[], b: readonly T[]): readonly T[] =>
  a.every((item) => b.includes(item)) ? a : a.filter((item) => b.includes(item))
const together = <T>(a: readonly T[], b: readonly T[]): readonly T[] =>
  b.every((item) => a.includes(item)) ? a : [...new Set([...a, ...b])]
const last = <T>(items: readonly T[], count: number): readonly T[] =>
  items.length > count ? items.slice(-count) : items
const and = (a: bigint, b: bigint): bigint => a & b
const or = (a: bigint, b: bigint): bigint => a | b
const either = (a: boolean, b: boolean): boolean => a || b
const both = (a: boolean, b: boolean): boolean => a && b

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- the field names are inferred
const flags = (combine: (a: boolean, b: boolean) => boolean) =>
  ({
    absent: combine,
    truthy: combine,
    defined: combine,
    chosen: combine,
    singleQuotesEscaped: combine,
    shellWord: combine,
    noParentSegment: combine,
    noLeadingParent: combine,
    breaksOnlyAtEdges: combine,
    climbsOnlyIfAbsolute: combine,
    contained: combine,
    fixedHost: combine,
    hostAsParsed: combine,
    inDomain: combine,
    rooted: combine,
  }) satisfies Partial<Combine>

const sameCheck = (a: Check, b: Check): boolean =>
  a.span.start === b.span.start && a.span.file === b.span.file && a.matched === b.matched && a.operand === b.operand

const checksOnlyIn = (a: readonly Check[], b: readonly Check[]): Check[] =>
  a.filter((check) => !b.some((other) => sameCheck(check, other)))

/** `a || b` guards as much as either test; a test whose two outcomes both go on guards nothing. */
function joinChecks(a: readonly Check[], b: readonly Check[]): Check[] {
  const onlyA = checksOnlyIn(a, b)
  const passedA = onlyA.filter((check) => check.matched)
  const passedB = checksOnlyIn(b, a).filter((check) => check.matched)
  const shared = checksOnlyIn(a, onlyA)
  return passedA.length && passedB.length ? [...shared, ...passedA, ...passedB].slice(0, MAX_LISTED) : shared
}

function joinGates(a: readonly (readonly Gate[])[], b: readonly (readonly Gate[])[]): readonly (readonly Gate[])[] {
  const lastOfA = a.findLast((gates) => !b.includes(gates))
  const lastOfB = b.findLast((gates) => !a.includes(gates))
  return lastOfA && lastOfB ? [...common(a, b), together(lastOfA, lastOfB)] : common(a, b)
}

const sameChoices = (a: PathCondition, b: PathCondition): boolean =>
  a.length === b.length &&
  a.every(({ fact, known }, index) => b[index]?.fact === fact && b[index].known.branches === known.branches)

/** All that a list of implications shows for some choices, by fact. */
function shownFor(implications: readonly Implication[], choices: PathCondition): Map<Fact, Constraints> {
  const shown = new Map<Fact, Constraints>()
  for (const each of implications)
    for (const { fact, known } of sameChoices(each.choices, choices) ? each.shown : [])
      shown.set(fact, meet(shown.get(fact) ?? NOTHING, known))
  return shown
}

/** After `isA(name) || isB(name)`, each alternative of `name` has passed one of the two tests. */
function joinImplications(a: readonly Implication[], b: readonly Implication[]): Implication[] {
  const firsts = a.filter((each, index) => a.findIndex(({ choices }) => sameChoices(choices, each.choices)) === index)
  return firsts.map(({ choices }) => {
    const other = shownFor(b, choices)
    const shown = [...shownFor(a, choices)].map(([fact, known]) => ({
      fact,
      known: join(known, other.get(fact) ?? NOTHING),
    }))
    const overlaps = [...a, ...b].some((each) => each.overlaps && sameChoices(each.choices, choices))
    return { choices, shown: shown.filter(({ known }) => known !== NOTHING), overlaps }
  })
}

const MEET: Combine = {
  ...flags(either),
  // Text made from a number or a boolean is as harmless as they are.
  type: (a, b) => (a === "number" || a === "boolean" ? a : b),
  unlessType: (a) => a,
  sample: (a) => a,
  oneOf: common,
  isNot: (a, b) => last(together(a, b), MAX_LISTED),
  hosts: common,
  alphabet: and,
  first: and,
  backslashed: or,
  doubled: or,
  safeFor: together,
  checks: (a, b) => (a.length >= MAX_LISTED ? a : together(a, checksOnlyIn(b, a))),
  gates: together,
  cases: (a, b) => last(together(a, b), MAX_LISTED),
  implications: (a, b) => last(together(a, b), WIDENS_AT.facts),
}

const JOIN: Combine = {
  ...flags(both),
  type: (a, b) => (a === b ? a : undefined),
  unlessType: (a, b) => (a === b ? a : undefined),
  sample: () => undefined,
  oneOf: together,
  isNot: common,
  hosts: together,
  alphabet: or,
  first: or,
  backslashed: and,
  doubled: and,
  safeFor: common,
  checks: joinChecks,
  gates: joinGates,
  cases: common,
  implications: joinImplications,
}

type Fields = Record<string, unknown>
const combine = (table: Combine, key: string, a: unknown, b: unknown): unknown =>
  a === b ? a : (table[key as keyof Combine] as (a: unknown, b: unknown) => unknown)(a, b)

/** Whether two tests together rule out `..`, as one for that name and one for slashes do. */
const cannotClimb = ({ isNot, alphabet, first, climbsOnlyIfAbsolute }: Constraints): boolean =>
  (isNot?.includes("..") === true && !admitsAny(alphabet, "/")) ||
  (climbsOnlyIfAbsolute === true && !(admitsAny(first, "/") && admitsAny(alphabet, "/")))

/** Reuses one of the two where it can, since a fact that keeps its value costs a join nothing. */
const withBranches = (branches: bigint, a: Constraints, b: Constraints): Constraints =>
  branches === a.branches ? a : branches === b.branches ? b : { branches }

/** What is known when both hold. */
export function meet(a: Constraints, b: Constraints): Constraints {
  if (a === b || b === NOTHING) return a
  if (a === NOTHING) return b
  if (a.branches !== undefined && b.branches !== undefined) return withBranches(a.branches & b.branches, a, b)
  // A copy is made only for something new, as every value that was derived from `a` must then be derived again.
  let result = a as Fields
  for (const key in b) {
    const added = (b as Fields)[key]
    const old = result[key]
    if (added === undefined || added === old) continue
    const next = old === undefined ? added : combine(MEET, key, old, added)
    if (next === old) continue
    if (result === a) result = Object.assign({}, result)
    result[key] = next
  }
  const met: Constraints = result
  if (met.type && met.type === met.unlessType && !met.defined && !met.absent) return amended(met, ABSENT)
  return cannotClimb(met) && !met.noParentSegment ? amended(met, { noParentSegment: true }) : met
}

/** Whether the model can at most pick among values that it did not write. */
export function isFinite(known: Constraints): boolean {
  return Boolean(known.absent ?? known.oneOf ?? known.chosen) || known.type === "number" || known.type === "boolean"
}

/** What is known when one of the two holds. */
export function join(a: Constraints, b: Constraints): Constraints {
  if (a === b) return a
  if (a === NOTHING || b === NOTHING) return NOTHING
  if (a.branches !== undefined && b.branches !== undefined) return withBranches(a.branches | b.branches, a, b)
  if (isFinite(a) !== isFinite(b) || a.absent || b.absent) {
    // A number or one of a few constants is harmless at any sink, so the other side's constraints decide alone.
    const wider = a.absent || (isFinite(a) && !b.absent) ? b : a
    return amended(wider, { truthy: a.truthy && b.truthy, defined: a.defined && b.defined, isNot: undefined })
  }
  const result: Fields = isFinite(a) && !(a.oneOf && b.oneOf) && a.type !== b.type ? { chosen: true } : {}
  for (const key in a) {
    const left = (a as Fields)[key]
    const right = (b as Fields)[key]
    if (left !== undefined && right !== undefined) result[key] = combine(JOIN, key, left, right)
  }
  if (isFinite(a) && !isFinite(result)) result.chosen = true
  return Object.keys(result).length ? result : NOTHING
}

export function contradicts(a: Constraints, b: Constraints): boolean {
  if (a === b || b === NOTHING) return false
  if (a.branches !== undefined && b.branches !== undefined) return (a.branches & b.branches) === 0n
  return Boolean((a.absent && b.truthy) ?? (a.truthy && b.absent))
}

export function oneOf(constants: readonly string[]): Constraints {
  const first = charsOf(constants.map((text) => text.slice(0, 1)).join(""))
  return { type: "string", oneOf: constants, alphabet: charsOf(constants.join("")), first, defined: true }
}

export const admitsAny = (set: bigint | undefined, chars: string): boolean =>
  set === undefined || (set & charsOf(chars)) !== 0n
