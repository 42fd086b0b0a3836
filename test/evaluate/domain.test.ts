import fc from "fast-check"
import { expect, test } from "vitest"
import { concat } from "../../src/evaluate/domain/concat.js"
import { join, meet, NOTHING } from "../../src/evaluate/domain/constraints.js"
import { repeatUntilStable } from "../../src/evaluate/domain/repeat.js"
import { limitsKey } from "../../src/evaluate/domain/keys.js"
import { State } from "../../src/evaluate/domain/state.js"
import { derive, fieldOf, sourceTaint } from "../../src/evaluate/domain/taint.js"
import { taintsInText } from "../../src/evaluate/domain/text-taints.js"
import { anyOf } from "../../src/evaluate/domain/union.js"
import { literal, optionsOf } from "../../src/evaluate/domain/values.js"

const SETTINGS = { seed: 1, numRuns: 300 }
const FLAGS = ["contained", "noParentSegment", "fixedHost", "shellWord"]

const bits = fc.bigInt({ min: 0n, max: 255n })
const constraints = fc.record(
  { alphabet: bits, first: bits, ...Object.fromEntries(FLAGS.map((flag) => [flag, fc.constant(true)])) },
  { requiredKeys: [], noNullPrototype: true },
)

/** Whether every text that `narrow` admits is admitted by `wide`. */
function covers(wide, narrow) {
  const coversSet = (name) => wide[name] === undefined || (narrow[name] !== undefined && !(narrow[name] & ~wide[name]))
  return coversSet("alphabet") && coversSet("first") && FLAGS.every((flag) => !wide[flag] || narrow[flag])
}

const source = sourceTaint(undefined)
const taint = fc.constantFrom("a", "b", "c").map((name) => fieldOf(source, name))
const constant = fc.string({ maxLength: 3 }).map(literal)
const value = fc.oneof(
  taint,
  constant,
  fc.tuple(constant, taint, constant).map((parts) => concat(...parts)),
)
const argumentsIn = (each) => [...new Set(taintsInText(each).map(({ origin }) => origin.argument))].sort()

test("a join of constraints is an upper bound, in either order", () => {
  const property = fc.property(constraints, constraints, (a, b) => {
    expect(covers(join(a, b), a) && covers(join(a, b), b)).toBe(true)
    expect(limitsKey(join(a, b))).toBe(limitsKey(join(b, a)))
  })
  fc.assert(property, SETTINGS)
})

test("a meet of constraints is a lower bound", () => {
  const property = fc.property(constraints, constraints, (a, b) => covers(a, meet(a, b)) && covers(b, meet(a, b)))
  fc.assert(property, SETTINGS)
})

test("a join of values keeps every argument's taint, in either order and however large it grows", () => {
  const property = fc.property(fc.array(value, { minLength: 1, maxLength: 200, size: "max" }), (values) => {
    const all = [...new Set(values.flatMap(argumentsIn))].sort()
    for (const order of [values, values.toReversed()])
      expect(argumentsIn(order.reduce((joined, next) => anyOf([joined, next])))).toEqual(all)
  })
  fc.assert(property, { ...SETTINGS, numRuns: 40 })
})

test("a join of constants keeps each of them, or stands for any string", () => {
  const property = fc.property(fc.array(constant, { minLength: 1, maxLength: 300, size: "max" }), (values) => {
    const options = optionsOf(anyOf(values)).map((option) => option.value)
    return values.every((each) => options.some((option) => option.kind === "unknown" || option.value === each.value))
  })
  fc.assert(property, { ...SETTINGS, numRuns: 40 })
})

test("a place that gathers values under branches keeps the taint of all of them", () => {
  const write = fc.record({ added: value, isWeak: fc.boolean() })
  const property = fc.property(fc.array(write, { minLength: 1, maxLength: 40, size: "max" }), (writes) => {
    const state = new State()
    const cell = state.cell(literal(undefined))
    for (const { added, isWeak } of writes)
      state.perhaps(() => (isWeak ? state.add(cell, added) : state.write(cell, added)))
    const values = writes.map(({ added }) => added)
    expect(argumentsIn(cell.value)).toEqual([...new Set(values.flatMap(argumentsIn))].sort())
  })
  fc.assert(property, { ...SETTINGS, numRuns: 100 })
})

test("widening ends a loop whose value grows in every round, and keeps its taint", () => {
  let made = 0
  const step = fc.oneof(
    value.map((added) => (old) => concat(old, added)),
    value.map((added) => (old) => concat(added, old)),
    value.map((added) => (old) => anyOf([old, added])),
    fc.constant((old) => concat(old, String(made++))),
    taint.map((each) => (old) => concat(old, derive(each, { key: String(made++), down: () => NOTHING }))),
  )
  const property = fc.property(taint, fc.array(step, { minLength: 1, maxLength: 4 }), (start, steps) => {
    const state = new State()
    const cell = state.cell(start)
    const round = () =>
      state.write(
        cell,
        steps.reduce((current, next) => next(current), cell.value),
      )
    expect(repeatUntilStable(state, round)).toBe(true)
    expect(argumentsIn(cell.value)).toContain(start.origin.argument)
  })
  fc.assert(property, SETTINGS)
})
