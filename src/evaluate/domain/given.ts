import { pace, spend } from "./budget.js"
import { contradicts, join, type Knowledge, meet, NOTHING } from "./knowledge.js"
import { ALWAYS, type Fact, type Given } from "./values.js"

/** Tells what is known of a fact: now, or on some other path. */
export type Lookup = (fact: Fact) => Knowledge

export const NOW: Lookup = (fact) => fact.value

/** A fact is older than every branch, because the value that it is about may be found again outside the branch. */
export const newFact = (): Fact => ({ holds: "knowledge", value: NOTHING, born: -1, saved: -1 })

/** Knowing less is always safe, and a long run learns far more than any later test asks about. */
const MOST = { usual: { facts: 64, choices: 8 }, hurried: { facts: 10, choices: 2 } }

/** Keeps the latest facts, and every proof that a path is contained: one test can give that for many alternatives. */
export function trimmed(facts: Map<Fact, Knowledge>): Given {
  const most = MOST[pace()]
  if (facts.size <= most.choices) return facts
  let choices = 0
  for (const known of facts.values()) if (known.branches !== undefined) choices++
  for (const [fact, known] of choices > most.choices ? facts : [])
    if (known.branches !== undefined && choices-- > most.choices) facts.delete(fact)
  for (const [fact, known] of facts.size > most.facts ? facts : [])
    if (facts.size > most.facts && !known.contained) facts.delete(fact)
  return facts
}

export function meetGiven(a: Given, b: Given): Given {
  if (!b.size || a === b) return a
  if (!a.size) return b
  spend((a.size + b.size) / 8)
  const result = new Map(a)
  for (const [fact, known] of b) result.set(fact, meet(a.get(fact) ?? NOTHING, known))
  return trimmed(result)
}

export function joinGiven(a: Given, b: Given): Given {
  if (a === b) return a
  if (!a.size || !b.size) return ALWAYS
  spend(a.size / 8)
  const result = new Map<Fact, Knowledge>()
  for (const [fact, known] of a) {
    const joined = join(known, b.get(fact) ?? NOTHING)
    if (joined !== NOTHING) result.set(fact, joined)
  }
  return result
}

export function isPossible(given: Given, lookup: Lookup): boolean {
  for (const [fact, known] of given) if (contradicts(known, lookup(fact))) return false
  return true
}

const MAX_BRANCHES = 128

/** Marks one of several paths, so that a later test of one of its values rules out the other paths' values. */
export const onBranch = (choice: Fact, index: number): Given =>
  index < MAX_BRANCHES ? new Map([[choice, { branches: 1n << BigInt(index) }]]) : ALWAYS

/** What is known now, and `given` besides. */
export const givenLookup =
  (given: Given): Lookup =>
  (fact) =>
    meet(fact.value, given.get(fact) ?? NOTHING)
