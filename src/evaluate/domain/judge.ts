import { amended } from "../../util/quick.js"
import { joinGiven, meetGiven } from "./given.js"
import { ABSENT, type Knowledge } from "./knowledge.js"
import { narrowing } from "./model.js"
import { union } from "./union.js"
import {
  ALWAYS,
  type Assumption,
  FALSE,
  type Given,
  isNullish,
  type Model,
  SOME_BOOLEAN,
  TRUE,
  type Union,
  type Value,
} from "./values.js"

/** The outcomes of a test: what holds if it passes, and if it fails. One that cannot happen is absent. */
export interface Outcomes {
  readonly yes?: Given
  readonly no?: Given
}

export const YES: Outcomes = { yes: ALWAYS }
export const NO: Outcomes = { no: ALWAYS }
export const MAYBE: Outcomes = { yes: ALWAYS, no: ALWAYS }

export const decided = (passes: boolean): Outcomes => (passes ? YES : NO)
export const negated = ({ yes, no }: Outcomes): Outcomes => ({ yes: no, no: yes })

export function narrows(model: Model, yes: Knowledge, no: Knowledge): Outcomes {
  return { yes: narrowing(model, yes), no: narrowing(model, no) }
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

function sideOf({ options }: Union, results: readonly Outcomes[], side: keyof Outcomes): Given | undefined {
  const shown = results.map((outcomes) => (side === "yes" ? outcomes.yes : outcomes.no))
  let reached: Given | undefined
  let ways = 0
  options.forEach(({ given }, index) => {
    if (shown[index]) reached = ways++ && reached ? joinGiven(reached, given) : given
  })
  if (!reached) return undefined
  return shown.reduce<Given>((all, given = ALWAYS) => meetGiven(all, ways > 1 ? perhapsUnused(given) : given), reached)
}

const showsPresence = ({ known }: Assumption): boolean => known.truthy ?? known.defined ?? false

/** That `a ?? b` is there does not show that both are, which would rule out the `else` of a later `if (a)`. */
function perhapsUnused(given: Given): Given {
  if (!given.some(showsPresence)) return given
  return given.map(({ fact, known }) => ({ fact, known: amended(known, { truthy: undefined, defined: undefined }) }))
}

/** A value that tells, when it is tested later, how the test came out. */
export function verdict({ yes, no }: Outcomes, passed: Value = TRUE, failed: Value = FALSE): Value {
  if (!yes || !no) return yes ? passed : failed
  if (!yes.length && !no.length && passed === TRUE) return SOME_BOOLEAN
  return union([
    { value: passed, given: yes },
    { value: failed, given: no },
  ])
}

/** Code often tests for `context.ask` before it calls it. */
export const isAlwaysThere = (api: string): boolean => api === "opencode:context" || api === "opencode:context.ask"

function truthOfOption(value: Value): Outcomes {
  switch (value.kind) {
    case "literal":
      return decided(Boolean(value.value))
    case "model":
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
  if (value.kind === "model") return value.known.defined ? NO : narrows(value, ABSENT, { defined: true })
  if (value.kind === "api") return isAlwaysThere(value.name) ? NO : MAYBE
  if (value.kind === "unknown" && !value.type) return MAYBE
  return decided(isNullish(value))
}

export const nullishOf = (value: Value): Outcomes => judge(value, nullishOfOption)

export const everyOption = (value: Value, passes: (option: Value) => boolean): boolean =>
  value.kind === "union" ? value.options.every((option) => passes(option.value)) : passes(value)
