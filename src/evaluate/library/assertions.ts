import { type Call, literal, SOME_BOOLEAN, SOME_STRING, UNDEFINED, type Value } from "../domain/values.js"
import { MAYBE, negated, type Outcomes, truthOf } from "../domain/outcomes.js"
import { ALWAYS } from "../domain/constraints.js"
import { callAt, type Machine } from "../machine.js"
import { throwValue } from "../runtime/exceptions.js"
import { strictlyEquals } from "../runtime/operators.js"
import { toText } from "../runtime/to-text.js"
import type { Functions, LibraryFunction } from "./arguments.js"
import { matches } from "./text/tests.js"
import { newError } from "./globals.js"

type Test = (machine: Machine, actual: Value, expected: Value, call: Call) => Outcomes

/** An assertion is a guard that throws. Its message comes after the operands of its test. */
const asserting =
  (test: Test, operands = 2): LibraryFunction =>
  (machine, call) => {
    const [actual = UNDEFINED, expected = UNDEFINED] = call.args
    // With no message of its own, the error quotes what was compared.
    const message = call.args.length > operands || operands === 1 ? call.args.slice(operands) : [actual]
    const fields = {
      actual,
      expected,
      code: literal("ERR_ASSERTION"),
      operator: SOME_STRING,
      generatedMessage: SOME_BOOLEAN,
    }
    return machine.branch(
      test(machine, actual, expected, call),
      () => UNDEFINED,
      () => throwValue(machine, newError(machine, callAt(call, message), fields), call),
    )
  }

const not =
  (test: Test): Test =>
  (...operands) =>
    negated(test(...operands))

const isEqual: Test = (_, actual, expected, call) => {
  // The strict forms tell null from undefined, which a loose comparison does not, so neither outcome is ruled out.
  const { yes = ALWAYS, no = ALWAYS } = strictlyEquals(actual, expected, call)
  return { yes, no }
}

const isMatch: Test = (machine, actual, pattern, call) =>
  pattern.kind === "regex" ? matches(machine, toText(machine, actual), pattern, call) : MAYBE

const inEachModule = (names: string): string =>
  ["assert", "assert.strict", "assert/strict"]
    .flatMap((module) => names.split(" ").map((name) => (name === "." ? module : `${module}.${name}`)))
    .join(" ")

export const assertionFunctions = (): Functions => ({
  [`${inEachModule(". ok")} tiny-invariant invariant`]: asserting((_, actual) => truthOf(actual), 1),
  [inEachModule("equal strictEqual")]: asserting(isEqual),
  [inEachModule("notEqual notStrictEqual")]: asserting(not(isEqual)),
  [inEachModule("match")]: asserting(isMatch),
  [inEachModule("doesNotMatch")]: asserting(not(isMatch)),
})
