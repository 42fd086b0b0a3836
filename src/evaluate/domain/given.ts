import { pace, spend } from "./budget.js"
import { ABSENT, contradicts, join, type Knowledge, meet, NOTHING } from "./knowledge.js"
import { ALWAYS, type Assumption, type Fact, type Given } from "./values.js"

/** Tells what is known of a fact: now, or on some other path. */
export type Lookup = (fact: Fact) => Knowledge

export const NOW: Lookup = (fact) => fact.value

/** A fact is older than every branch, because the value that it is about may be found again outside the branch. */
export const newFact = (holder?: Fact): Fact => ({ holds: "knowledge", value: NOTHING, born: -1, saved: -1, holder })

/** Knowing less is always safe, and a long run learns far more than any later test asks about. */
const MOST = { usual: { facts: 64, choices: 8 }, hurried: { facts: 10, choices: 2 } }

/** Keeps the latest facts, and every proof that a path is contained: one test can give that for many alternatives. */
export function trimmed(given: Given): Given {
  const most = MOST[pace()]
  if (given.length <= most.choices) return given
  let choices = 0
  for (const { known } of given) if (known.branches !== undefined) choices++
  const recent = given.filter(({ known }) => known.branches === undefined || choices-- <= most.choices)
  let excess = recent.length - most.facts
  return excess > 0 ? recent.filter(({ known }) => known.contained || excess-- <= 0) : recent
}

function indexOfFact(given: Given, fact: Fact): number {
  for (let index = 0; index < given.length; index++) if (given[index]?.fact === fact) return index
  return -1
}

export function knownIn(given: Given, fact: Fact): Knowledge {
  const index = indexOfFact(given, fact)
  return index < 0 ? NOTHING : (given[index] as Assumption).known
}

const stepsToCompare = (a: Given, b: Given): number => (a.length * b.length) >> 10

export function meetGiven(a: Given, b: Given): Given {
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
function lacksHolder(given: Given, fact: Fact): boolean {
  for (let { holder } = fact; holder; holder = holder.holder) if (knownIn(given, holder).absent) return true
  return false
}

export function joinGiven(a: Given, b: Given): Given {
  if (a === b) return a
  if (!a.length || !b.length) return ALWAYS
  spend(a.length / 8 + stepsToCompare(a, b))
  const result: Assumption[] = []
  for (const { fact, known } of a) {
    const other = knownIn(b, fact)
    const joined = join(known, other === NOTHING && lacksHolder(b, fact) ? ABSENT : other)
    if (joined !== NOTHING) result.push({ fact, known: joined })
  }
  for (const { fact, known } of b)
    if (lacksHolder(a, fact) && indexOfFact(a, fact) < 0) result.push({ fact, known: join(known, ABSENT) })
  return result
}

export function isPossible(given: Given, lookup: Lookup): boolean {
  for (const { fact, known } of given) if (contradicts(known, lookup(fact))) return false
  return true
}

const BRANCHES = Array.from({ length: 128 }, (_, index): Knowledge => ({ branches: 1n << BigInt(index) }))

/** Marks one of several paths, so that a later test of one of its values rules out the other paths' values. */
export function onBranch(choice: Fact, index: number): Given {
  const known = BRANCHES[index]
  return known ? [{ fact: choice, known }] : ALWAYS
}

/** What is known now, and `given` besides. */
export const givenLookup =
  (given: Given): Lookup =>
  (fact) =>
    meet(fact.value, knownIn(given, fact))
