import { WIDENS_AT } from "../limits.js"
import { excludes, losesGuard } from "./cases.js"
import {
  ABSENT,
  ALWAYS,
  type Assumption,
  type Cases,
  type Constraints,
  contradicts,
  Fact,
  join,
  meet,
  NOTHING,
  type PathCondition,
} from "./constraints.js"
import { spend } from "./steps.js"

/** Tells what is known of a fact: now, or on some other path. */
export type Lookup = (fact: Fact) => Constraints

export const NOW: Lookup = (fact) => fact.value

/**
 * Shortens a condition, which is always sound. It keeps the latest facts, and every proof that a path is contained, as
 * one test can give that for many alternatives.
 */
export function trimmed(condition: PathCondition): PathCondition {
  if (condition.length <= WIDENS_AT.choices) return condition
  let choices = 0
  for (const { known } of condition) if (known.branches !== undefined) choices++
  const recent = condition.filter(({ known }) => known.branches === undefined || choices-- <= WIDENS_AT.choices)
  let excess = recent.length - WIDENS_AT.facts
  return excess > 0 ? recent.filter(({ known }) => known.contained || excess-- <= 0) : recent
}

function indexOfFact(condition: PathCondition, fact: Fact): number {
  for (let index = 0; index < condition.length; index++) if (condition[index]?.fact === fact) return index
  return -1
}

export function knownIn(condition: PathCondition, fact: Fact): Constraints {
  const index = indexOfFact(condition, fact)
  return index < 0 ? NOTHING : (condition[index] as Assumption).known
}

const stepsToCompare = (a: PathCondition, b: PathCondition): number => (a.length * b.length) >> 10

export function meetConditions(a: PathCondition, b: PathCondition): PathCondition {
  if (!b.length || a === b) return a
  if (!a.length) return b
  spend((a.length + b.length) / 8 + stepsToCompare(a, b))
  const result = a.slice()
  for (const added of b) {
    const index = indexOfFact(a, added.fact)
    if (index < 0) result.push(added)
    else result[index] = { fact: added.fact, known: meet((a[index] as Assumption).known, added.known) }
  }
  return trimmed(result)
}

/** After `job && !isValid(job.name)` has failed, either there is no job or its name is valid, and both are safe. */
function lacksHolder(condition: PathCondition, fact: Fact): boolean {
  for (let { holder } = fact; holder; holder = holder.holder) if (knownIn(condition, holder).absent) return true
  return false
}

const tellsApart = (fact: Fact, a: Constraints, b: Constraints): boolean =>
  a.branches === undefined ? excludes(a, b) : fact.cases !== undefined && a.branches !== b.branches

export function joinConditions(a: PathCondition, b: PathCondition): PathCondition {
  if (a === b) return a
  if (!a.length || !b.length) return ALWAYS
  spend(a.length / 8 + stepsToCompare(a, b))
  const result: Assumption[] = []
  let keys: Fact[] | undefined
  for (const { fact, known } of a) {
    const other = knownIn(b, fact)
    if (other !== NOTHING && tellsApart(fact, known, other)) (keys ??= []).push(fact)
    const joined = join(known, other === NOTHING && lacksHolder(b, fact) ? ABSENT : other)
    if (joined !== NOTHING) result.push({ fact, known: joined })
  }
  for (const { fact, known } of b)
    if (lacksHolder(a, fact) && indexOfFact(a, fact) < 0) result.push({ fact, known: join(known, ABSENT) })
  if (keys) for (const key of keys) result.push(...casesBy(key, [a, b], (fact) => knownIn(result, fact)))
  return result
}

/** Keeps the guards that joining some paths would lose, for when a later test of `key` tells which path it was. */
export function casesBy(key: Fact, paths: Cases, joined: Lookup): PathCondition {
  const isLost = ({ fact, known }: Assumption): boolean => fact !== key && losesGuard(known, joined(fact))
  if (!paths.some((path) => path.some(isLost))) return ALWAYS
  key.cases ??= new Fact(key.holder, key.made)
  return [{ fact: key.cases, known: { cases: [paths] } }]
}

/** Has `joinGiven` keep the cases of a choice. Most choices are never looked at again, so it does not by itself. */
export function watchChoices(condition: PathCondition): void {
  for (const { fact, known } of condition)
    if (known.branches !== undefined) fact.cases ??= new Fact(undefined, fact.made)
}

/** What else holds, where what is known of `key` rules out some of the paths that were joined earlier. */
export function impliedBy(key: Fact, lookup: Lookup): PathCondition {
  const { cases, holder } = key
  // The cases of a nested field leave out the path on which its object is missing.
  if (!cases || (holder?.holder && !lookup(key).truthy)) return ALWAYS
  const pending = new Set(lookup(cases).cases)
  let implied = ALWAYS
  for (const paths of pending) {
    spend(paths.length)
    const left = paths.filter((path) => !path.some(({ fact, known }) => excludes(known, lookup(fact))))
    if (!left.length || left.length === paths.length) continue
    const shared = left.reduce(joinConditions)
    implied = meetConditions(implied, shared)
    for (const earlier of knownIn(shared, cases).cases ?? []) if (pending.size < WIDENS_AT.cases) pending.add(earlier)
  }
  return implied
}

export function isPossible(condition: PathCondition, lookup: Lookup): boolean {
  for (const { fact, known } of condition) if (contradicts(known, lookup(fact))) return false
  return true
}

const BRANCHES = Array.from({ length: 128 }, (_, index): Constraints => ({ branches: 1n << BigInt(index) }))

/** Marks one of several paths, so that a later test of one of its values rules out the other paths' values. */
export function onBranch(choice: Fact, index: number): PathCondition {
  const known = BRANCHES[index]
  return known ? [{ fact: choice, known }] : ALWAYS
}

/** What is known now, and `condition` besides. */
export const lookupUnder =
  (condition: PathCondition): Lookup =>
  (fact) =>
    meet(fact.value, knownIn(condition, fact))

/**
 * What tests have shown for the choices in a condition, where the condition or the current path makes those choices.
 * `isOfAlternative` says that the condition is that of one alternative of a value, and not that of a path.
 */
export function shownUnder(condition: PathCondition, lookup: Lookup, isOfAlternative = false): PathCondition {
  let all = ALWAYS
  for (const { fact: choice } of condition)
    for (const { choices, shown, overlaps } of (choice.implied && lookup(choice.implied).implications) ?? []) {
      const isMade = ({ fact, known }: Assumption): boolean => {
        const { branches } = meet(knownIn(condition, fact), lookup(fact))
        return branches !== undefined && (branches & ~(known.branches ?? 0n)) === 0n
      }
      if (overlaps ? isOfAlternative && makeSameChoices(choices, condition) : choices.every(isMade))
        all = meetConditions(all, shown)
    }
  return all
}

const isChoice = ({ known }: Assumption): boolean => known.branches !== undefined

const madeIn = (a: PathCondition, b: PathCondition): boolean =>
  a.every(({ fact, known }) => known.branches === undefined || knownIn(b, fact).branches === known.branches)

const makeSameChoices = (a: PathCondition, b: PathCondition): boolean => madeIn(a, b) && madeIn(b, a)

/** An alternative of a value that is tested. */
interface Alternative {
  readonly condition: PathCondition
  readonly mayBePart: boolean
}

/** The fewest of a condition's choices that set it apart from each of some others. Undefined if they overlap. */
function choicesAgainst(tested: Alternative, others: readonly Alternative[]): PathCondition | undefined {
  const { condition } = tested
  const choices: Assumption[] = []
  for (const { condition: other, mayBePart } of others) {
    const tells = ({ fact, known }: Assumption): boolean =>
      known.branches !== undefined && excludes(known, knownIn(other, fact))
    if (choices.some(tells)) continue
    const choice = condition.find(tells)
    if (choice) choices.push(choice)
    else if (!mayBePart || !tested.mayBePart || !makeSameChoices(condition, other)) return undefined
  }
  return choices
}

/**
 * Says that `shown` holds only where one alternative, and none of the others, is the real one. Parts of one value, as
 * with a path that is resolved from two arguments, make the same choices and hold together.
 */
export function onlyWhere(tested: Alternative, others: readonly Alternative[], shown: PathCondition): PathCondition {
  if (!shown.length) return ALWAYS
  const telling = choicesAgainst(tested, others)
  const choices = telling ?? tested.condition.filter(isChoice)
  const key = choices.at(-1)?.fact
  if (!key) return telling ? shown : ALWAYS
  key.implied ??= new Fact(undefined, key.made)
  return [{ fact: key.implied, known: { implications: [{ choices, shown, overlaps: !telling }] } }]
}
