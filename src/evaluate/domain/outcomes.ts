import { amended, flatMap } from "../../util/quick.js"
import { joinConditions, meetConditions, onBranch, onlyWhere } from "./conditions.js"
import { ABSENT, ALWAYS, type Assumption, type Constraints, newChoice, type PathCondition } from "./constraints.js"
import { narrowing } from "./taint.js"
import { hasTaint, mayBePart, taintsInText } from "./text-taints.js"
import { anyOf, union } from "./union.js"
import {
  type ApiValue,
  FALSE,
  isNullish,
  optionsOf,
  SOME_BOOLEAN,
  type Taint,
  TRUE,
  UNDEFINED,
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
 * Tests each alternative of a value. What the test shows of one alternative holds only where that one is in use: a
 * check of `args.alias ?? args.name` clears that value, but not `args.name` by itself.
 */
export function judge(value: Value, test: (option: Value) => Outcomes): Outcomes {
  if (value.kind !== "union") return test(value)
  const results = value.options.map((option) => test(option.value))
  return { yes: sideOf(value, results, "yes"), no: sideOf(value, results, "no") }
}

function sideOf({ options }: Union, results: readonly Outcomes[], side: keyof Outcomes): PathCondition | undefined {
  const ways = flatMap(options, ({ value, condition }, index) => {
    const shown = results[index]?.[side]
    return shown ? { condition, shown, mayBePart: mayBePart(value) } : []
  })
  if (!ways.length) return undefined
  if (ways.length === options.length && ways.every(({ shown }) => !shown.length)) return ALWAYS
  let all = ways.map(({ condition, shown }) => meetConditions(condition, shown)).reduce(joinConditions)
  for (const way of ways.length > 1 ? ways : []) {
    const others = way.shown.length ? ways.filter((other) => other !== way) : []
    all = meetConditions(all, onlyWhere(way, others, perhapsUnused(way.shown)))
  }
  return all
}

/** What follows from a test of a whole text. `shown` tells it for one tainted part, which may be one of several alternatives. */
export function ofEachPart(text: Value | string, shown: (taint: Taint) => PathCondition): PathCondition {
  if (typeof text === "string" || !hasTaint(text)) return ALWAYS
  if (text.kind === "union") return judge(text, (option) => ({ yes: ofEachPart(option, shown) })).yes ?? ALWAYS
  const parts = text.kind === "text" ? text.parts.map((part) => ofEachPart(part, shown)) : taintsInText(text).map(shown)
  return parts.reduce(meetConditions, ALWAYS)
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

/** The type of an API that the host always supplies. Code often tests for a host's function before it calls it. */
export const certainType = ({ host, name }: ApiValue): "object" | "function" | undefined => host?.typeOf(name)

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
      return certainType(value) ? YES : MAYBE
    default:
      return YES
  }
}

export const truthOf = (value: Value): Outcomes => judge(value, truthOfOption)

export const canBe = (value: Value, side: keyof Outcomes): boolean => Boolean(truthOf(value)[side])

function nullishOfOption(value: Value): Outcomes {
  if (value.kind === "taint") return value.known.defined ? NO : narrows(value, ABSENT, { defined: true })
  if (value.kind === "api") return certainType(value) ? NO : MAYBE
  if (value.kind === "unknown" && !value.type) return MAYBE
  return decided(isNullish(value))
}

export const nullishOf = (value: Value): Outcomes => judge(value, nullishOfOption)

/** The same value, with `known` holding wherever it is undefined. */
export const whereUndefined = (value: Value, known: PathCondition): Value =>
  union(
    optionsOf(value).map((option) =>
      option.value === UNDEFINED ? { value: UNDEFINED, condition: meetConditions(option.condition, known) } : option,
    ),
  )

export const everyOption = (value: Value, passes: (option: Value) => boolean): boolean =>
  value.kind === "union" ? value.options.every((option) => passes(option.value)) : passes(value)

/** A boolean that is kept in a variable, so that all later tests of it come out the same way on one path. */
export function asOneChoice(value: Value): Value {
  if (value === SOME_BOOLEAN) return anyOf([TRUE, FALSE])
  if (value.kind !== "union" || !everyOption(value, (option) => option === TRUE || option === FALSE)) return value
  const choice = newChoice()
  return union(
    value.options.map((option, index) => ({
      value: option.value,
      condition: meetConditions(option.condition, onBranch(choice, index)),
    })),
  )
}
