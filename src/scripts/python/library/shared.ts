import type { Site } from "../../../evaluate/domain/code.js"
import { ALWAYS, type Constraints, NOTHING } from "../../../evaluate/domain/constraints.js"
import { judge, MAYBE, narrows, type Outcomes } from "../../../evaluate/domain/outcomes.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import {
  EMPTY_STRING,
  type RegexValue,
  SOME_STRING,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { libraryFunction } from "../../../evaluate/library/functions.js"
import { stringMethod } from "../../../evaluate/library/strings.js"
import { callAt } from "../../../evaluate/machine.js"
import { throwValue } from "../../../evaluate/runtime/exceptions.js"
import { amended } from "../../../util/quick.js"
import type { Arguments, Body, Python } from "../runtime/python.js"

// Small helpers for the models of Python's libraries. Where a function does what one of JavaScript's does, its model
// calls the evaluator's, so that both languages have the same guards.

/** Calls the evaluator's model of a JavaScript function, such as `path.resolve`. */
export const evaluatorFunction = ({ machine }: Python, name: string, values: readonly Value[], site: Site): Value =>
  libraryFunction(name)?.(machine, callAt(site, values)) ?? UNKNOWN

export const evaluatorMethod = ({ machine }: Python, text: Value, name: string, values: Value[], site: Site): Value =>
  stringMethod(name)?.(machine, text, callAt(site, values)) ?? UNKNOWN

export const regex = (pattern: string, flags = ""): RegexValue => ({ kind: "regex", pattern, flags })

export const escapedForRegex = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|-]/g, "\\$&")

/** An argument as text. One that was left out is empty. */
export const textAt = (python: Python, args: Arguments, index = 0, name?: string): Value =>
  python.text(args.at(index, name) ?? EMPTY_STRING, args)

/** Text that is not the model's. The sinks know some sources by their names in JavaScript, such as `process.cwd()`. */
export const textFrom = (api: string): Value => amended(SOME_STRING, { api })

export const returns =
  (value: Value): (() => Value) =>
  () =>
    value

export const firstArgument: Body = (_, args) => args.first

/** Ends the path with an error. */
export const raise = ({ machine }: Python, site: Site, error: Value = UNKNOWN): Value =>
  throwValue(machine, error, site)

/** Goes on only where a test passes, as after a call that raises an error otherwise. */
export function insist(python: Python, { yes }: Outcomes, site: Site): void {
  if (yes) python.machine.state.assume(yes)
  else raise(python, site)
}

/** Notes that a call has accepted a text only because this much holds of it. */
export function accepted(python: Python, value: Value, known: Constraints): Value {
  const { yes = ALWAYS } = judge(value, (option) => (option.kind === "taint" ? narrows(option, known, NOTHING) : MAYBE))
  python.machine.state.assume(yes)
  return python.machine.state.isDead() ? UNDEFINED : refresh(value)
}
