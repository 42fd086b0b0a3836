import { spend } from "../../domain/steps.js"
import type { RegexValue } from "../../domain/values.js"
import type { Machine } from "../../machine.js"
import { costOfMatching, patternOf } from "./syntax.js"

const WORK_PER_STEP = 20_000

/** A real regex to apply to a constant, but only where that is sure to be quick. */
export function runnable(machine: Machine, regex: RegexValue, text: string): RegExp | undefined {
  const pattern = patternOf(regex)
  const cost = pattern ? costOfMatching(pattern, text.length) : Infinity
  if (cost === Infinity) return undefined
  spend(Math.floor(cost / WORK_PER_STEP))
  try {
    return new RegExp(regex.pattern, regex.flags)
  } catch {
    return undefined
  }
}
