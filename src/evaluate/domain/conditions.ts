import { pace, spend } from "./steps.js"
import { type Cases, excludes, losesGuard } from "./cases.js"
import { ABSENT, contradicts, join, type Constraints, meet, NOTHING } from "./constraints.js"
import { ALWAYS, type Assumption, type Fact, type PathCondition } from "./values.js"

/** Tells what is known of a fact: now, or on some other path. */
export type Lookup = (fact: Fact) => Constraints

export const NOW: Lookup = (fact) => fact.value

/** A fact is older than every branch, because the value that it is about may be found again outside the branch. */
export const newFact = (holder?: Fact): Fact => ({
  holds: "constraints",
  value: NOTHING,
  born: -1,
  saved: -1,
  holder,
  cases: undefined,
})

/** Knowing less is always safe, and a long run learns far more than any later test asks about. */
const MOST = { usual: { facts: 64, choices: 8 }, hurried: { facts: 10, choices: 2 } }

const MAX_CASES = 32

/** Keeps the latest facts, and every proof that a path is contained: one test can give that for many alternatives. */
export function trimmed(condition: PathCondition): PathCondition {
  const most = MOST[pace()]
  if (condition.length <= most.choices) return condition
  let choices = 0
  for (const { known } of condition) if (known.branches !== undefined) choices++
  const recent = condition.filter(({ known }) => known.branches === undefined || choices-- <= most.choices)
  let excess = recent.length - most.facts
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

/** In `job && !isValid(job.name)`, the way on which there is no job takes nothing from the test of its name. */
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
  if (pace() === "hurried" || !paths.some((path) => path.some(isLost))) return ALWAYS
  key.cases ??= newFact(key.holder)
  return [{ fact: key.cases, known: { cases: [paths] } }]
}

/** Has `joinGiven` keep the cases of a choice. Most choices are never looked at again, so it does not by itself. */
export function watchChoices(condition: PathCondition): void {
  for (const { fact, known } of condition) if (known.branches !== undefined) fact.cases ??= newFact()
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
    for (const earlier of knownIn(shared, cases).cases ?? []) if (pending.size < MAX_CASES) pending.add(earlier)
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
