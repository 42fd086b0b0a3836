import { amended } from "../../util/quick.js"
import { joinConditions, meetConditions } from "./conditions.js"
import { ABSENT, type Constraints } from "./constraints.js"
import { narrowing } from "./taint.js"
import { union } from "./union.js"
import {
  ALWAYS,
  type Assumption,
  FALSE,
  type PathCondition,
  isNullish,
  type Taint,
  SOME_BOOLEAN,
  TRUE,
  type Union,
  type Value,
} from "./values.js"

/** The outcomes of a test: what holds if it passes, and if it fails. One that cannot happen is absent. */
export interface Outcomes {
  readonly yes?: PathCondition
  readonly no?: PathCondition
}

export const YES: Outcomes = { yes: ALWAYS }
export const NO: Outcomes = { no: ALWAYS }
export const MAYBE: Outcomes = { yes: ALWAYS, no: ALWAYS }

export const decided = (passes: boolean): Outcomes => (passes ? YES : NO)
export const negated = ({ yes, no }: Outcomes): Outcomes => ({ yes: no, no: yes })

export function narrows(taint: Taint, yes: Constraints, no: Constraints): Outcomes {
  return { yes: narrowing(taint, yes), no: narrowing(taint, no) }
}

/**
 * Tests each alternative of a value. What the test shows of one alternative is taken to hold whichever was the real
 * one, as the others are then not in use: `(args.ref || "main")` is checked once it has passed a check.
 */
export function judge(value: Value, test: (option: Value) => Outcomes): Outcomes {
  if (value.kind !== "union") return test(value)
  const results = value.options.map((option) => test(option.value))
  return { yes: sideOf(value, results, "yes"), no: sideOf(value, results, "no") }
}

function sideOf({ options }: Union, results: readonly Outcomes[], side: keyof Outcomes): PathCondition | undefined {
  const shown = results.map((outcomes) => (side === "yes" ? outcomes.yes : outcomes.no))
  let reached: PathCondition | undefined
  let ways = 0
  options.forEach(({ condition }, index) => {
    if (shown[index]) reached = ways++ && reached ? joinConditions(reached, condition) : condition
  })
  if (!reached) return undefined
  return shown.reduce<PathCondition>(
    (all, condition = ALWAYS) => meetConditions(all, ways > 1 ? perhapsUnused(condition) : condition),
    reached,
  )
}

const showsPresence = ({ known }: Assumption): boolean => known.truthy ?? known.defined ?? false

/** That `a ?? b` is there does not show that both are, which would rule out the `else` of a later `if (a)`. */
function perhapsUnused(condition: PathCondition): PathCondition {
  if (!condition.some(showsPresence)) return condition
  return condition.map(({ fact, known }) => ({
    fact,
    known: amended(known, { truthy: undefined, defined: undefined }),
  }))
}

/** A value that tells, when it is tested later, how the test came out. */
export function verdict({ yes, no }: Outcomes, passed: Value = TRUE, failed: Value = FALSE): Value {
  if (!yes || !no) return yes ? passed : failed
  if (!yes.length && !no.length && passed === TRUE) return SOME_BOOLEAN
  return union([
    { value: passed, condition: yes },
    { value: failed, condition: no },
  ])
}

/** Code often tests for `context.ask` before it calls it. */
export const isAlwaysThere = (api: string): boolean => api === "opencode:context" || api === "opencode:context.ask"

function truthOfOption(value: Value): Outcomes {
  switch (value.kind) {
    case "literal":
      return decided(Boolean(value.value))
    case "taint":
      if (value.known.absent ?? value.known.truthy) return decided(!value.known.absent)
      return narrows(value, { truthy: true, defined: true }, ABSENT)
    case "text":
      return value.parts.some((part) => typeof part === "string") ? YES : MAYBE
    case "unknown":
      return value.positive ? YES : MAYBE
    case "api":
      return isAlwaysThere(value.name) ? YES : MAYBE
    default:
      return YES
  }
}

export const truthOf = (value: Value): Outcomes => judge(value, truthOfOption)

export const canBe = (value: Value, side: keyof Outcomes): boolean => Boolean(truthOf(value)[side])

function nullishOfOption(value: Value): Outcomes {
  if (value.kind === "taint") return value.known.defined ? NO : narrows(value, ABSENT, { defined: true })
  if (value.kind === "api") return isAlwaysThere(value.name) ? NO : MAYBE
  if (value.kind === "unknown" && !value.type) return MAYBE
  return decided(isNullish(value))
}

export const nullishOf = (value: Value): Outcomes => judge(value, nullishOfOption)

export const everyOption = (value: Value, passes: (option: Value) => boolean): boolean =>
  value.kind === "union" ? value.options.every((option) => passes(option.value)) : passes(value)
