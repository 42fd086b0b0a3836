import { ts } from "ts-morph"
import { amended, flatMap } from "../../util/quick.js"
import type { Site } from "../domain/code.js"
import { concat, isNormalized, partsOf } from "../domain/concat.js"
import { meetConditions } from "../domain/conditions.js"
import { ABSENT, ALWAYS, type Constraints, meet, NOTHING, oneOf } from "../domain/constraints.js"
import type { Derivation } from "../domain/derivation.js"
import {
  certainType,
  decided,
  everyOption,
  judge,
  MAYBE,
  narrows,
  negated,
  NO,
  nullishOf,
  ofEachPart,
  type Outcomes,
  verdict,
} from "../domain/outcomes.js"
import { derive, narrowing } from "../domain/taint.js"
import { hasTaint, taintsInText } from "../domain/text-taints.js"
import { anyOf, mapOptions } from "../domain/union.js"
import {
  constantOf,
  isNullish,
  literal,
  type Literal,
  optionsOf,
  POSITIVE,
  SOME_NUMBER,
  SOME_STRING,
  stringOf,
  type Taint,
  type TextPart,
  type TextValue,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import { type Machine, spanAt } from "../machine.js"
import { taintInApi } from "./api-names.js"
import { remembered } from "./flags.js"
import { isHiddenKey } from "./properties.js"
import { toText } from "./to-text.js"
import { noteUse } from "./traces.js"

const K = ts.SyntaxKind

const isReference = (value: Value): boolean =>
  !["literal", "unknown", "taint", "text", "api", "union"].includes(value.kind)

/** Records a comparison with part of a value, such as its first word, so that a finding can say why it is too weak. */
export function comparedPart(taint: Taint, site: Site, matched: boolean): Constraints {
  let on = taint.origin.derivation?.on
  for (let parent = taint.parent; parent && !on; parent = parent.parent) on = parent.origin.derivation?.on
  if (on !== "hostname" && on !== "first-word") return NOTHING
  return { checks: [{ kind: "part-allow-list", span: spanAt(site), matched, on }] }
}

/** Whether a model value is one of some constants. */
export function isAmong(taint: Taint, constants: readonly string[], site: Site): Outcomes {
  const { oneOf: possible, isNot = [], absent } = taint.known
  const left = constants.filter((text) => !isNot.includes(text) && (possible?.includes(text) ?? (!absent || !text)))
  if (!left.length) return NO
  const truthy = !left.includes("") || undefined
  const yes = left.every((text) => !text)
    ? ABSENT
    : meet(amended(oneOf(left), { truthy }), comparedPart(taint, site, true))
  const others = possible?.filter((text) => !left.includes(text))
  if (others && !others.length && !taint.origin.schema?.optional) return { yes: narrowing(taint, yes) }
  return narrows(taint, yes, meet({ isNot: left, oneOf: others }, comparedPart(taint, site, false)))
}

function taintEquals(taint: Taint, other: Value, site: Site): Outcomes {
  const ofWhole = taint.parent && taint.origin.derivation?.compare?.(taint.parent, other, site)
  if (ofWhole) return ofWhole
  if (other.kind === "literal") {
    if (typeof other.value === "string") return isAmong(taint, [other.value], site)
    if (isNullish(other))
      return taint.known.defined ? NO : narrows(taint, ABSENT, other.value === null ? NOTHING : { defined: true })
    const equal = { chosen: true, defined: true, truthy: Boolean(other.value) || undefined }
    return remembered(taint, `=== ${other.value}`, narrows(taint, equal, NOTHING))
  }
  if (other.kind === "taint") {
    // `basename(name) === name` gives each side the other's limits.
    const limitsOf = ({ known }: Taint): Constraints => amended(known, { checks: undefined })
    return { yes: meetConditions(narrowing(taint, limitsOf(other)), narrowing(other, limitsOf(taint))), no: ALWAYS }
  }
  return taintsInText(other).length ? MAYBE : narrows(taint, { chosen: true }, NOTHING)
}

function textEquals(text: TextValue, other: Value): Outcomes {
  const constant = stringOf(other)
  // `args.count + 1` is held as a text, and is a number if the argument is one.
  const isDigits = text.parts.every((part) => typeof part !== "string" || /^[-\d.]+$/.test(part))
  if (other.kind === "literal" && constant === undefined)
    return isDigits && typeof other.value === "number" ? MAYBE : NO
  // Normalizing a path may have folded its constants away.
  if (
    constant !== undefined &&
    !text.normalized &&
    text.parts.some((part) => typeof part === "string" && !constant.includes(part))
  )
    return NO
  const theirs = taintsInText(other)
  const known = theirs.length ? (isNormalized(text) ? { contained: true } : NOTHING) : { chosen: true }
  const yes = ofEachPart(text, (taint) =>
    theirs.some(({ origin }) => origin === taint.origin) ? ALWAYS : narrowing(taint, known),
  )
  return { yes, no: ALWAYS }
}

function optionEquals(a: Value, b: Value, site: Site): Outcomes {
  if (a.kind === "literal" && b.kind === "literal") return decided(a.value === b.value)
  if (isReference(a) || isReference(b)) {
    const [reference, other] = isReference(a) ? [a, b] : [b, a]
    // Objects that one place makes in different rounds of a loop may stand for each other.
    const isOneObject = reference === other && !(reference.kind === "object" && reference.others.isWeak)
    const isAlike = reference.kind === other.kind && reference.kind !== "function" && !isOneObject
    return (isReference(other) && !isAlike) || other.kind === "literal" ? decided(reference === other) : MAYBE
  }
  if (a.kind === "taint") return taintEquals(a, b, site)
  if (b.kind === "taint") return taintEquals(b, a, site)
  if (a.kind === "text") return textEquals(a, b)
  if (b.kind === "text") return textEquals(b, a)
  const [unknown, other] = a.kind === "literal" ? [b, a] : [a, b]
  if (unknown.kind !== "unknown" || other.kind !== "literal") return MAYBE
  if (unknown.positive && typeof other.value === "number" && other.value < 1) return NO
  return unknown.type && unknown.type !== typeof other.value ? NO : MAYBE
}

export function equals(a: Value, b: Value, site: Site): Outcomes {
  if (b.kind === "union" && a.kind !== "union") return equals(b, a, site)
  if (b.kind !== "union") return judge(a, (option) => optionEquals(option, b, site))
  const onlyConstants = everyOption(b, (option) => stringOf(option) !== undefined)
  if (!onlyConstants) return judge(a, (left) => judge(b, (right) => optionEquals(left, right, site)))
  return MAYBE
}

/** `x === (a ? "b" : "c")` shows that `x` is one of the two, where testing each in turn would show it to be both. */
export function strictlyEquals(a: Value, b: Value, site: Site): Outcomes {
  const [one, several] = a.kind === "taint" ? [a, b] : [b, a]
  if (one.kind !== "taint" || several.kind !== "union" || taintsInText(several).length) return equals(a, b, site)
  return narrows(one, { chosen: true }, NOTHING)
}

export function looselyEquals(a: Value, b: Value, site: Site): Outcomes {
  if (isNullish(a) || isNullish(b)) return nullishOf(isNullish(a) ? b : a)
  const { yes = ALWAYS, no = ALWAYS } = strictlyEquals(a, b, site)
  return { yes, no }
}

const TYPE_NAMES: Partial<Record<Value["kind"], string>> = { text: "string", function: "function", native: "function" }

function typeNameOf(value: Value): string | undefined {
  if (value.kind === "literal") return isHiddenKey(String(value.value)) ? undefined : typeof value.value
  if (value.kind === "unknown") return value.type
  if (value.kind === "api") return certainType(value)
  const isProxy = value.kind === "object" && value.builtIn === "Proxy"
  return value.kind === "taint" || isProxy || (value.kind === "text" && mayBeSum(value))
    ? undefined
    : (TYPE_NAMES[value.kind] ?? "object")
}

export const typeOf = (value: Value): Value =>
  mapOptions(value, (option) => {
    const name = typeNameOf(option)
    return name ? literal(name) : SOME_STRING
  })

/** `typeof value === name`. */
export function hasType(value: Value, name: string): Outcomes {
  return judge(value, (option) => {
    const actual = typeNameOf(option)
    if (option.kind !== "taint") return actual ? decided(actual === name) : MAYBE
    if (name === "undefined") return nullishOf(option)
    if (option.known.type === "string" && option.known.defined && !option.origin.derivation?.isOpaque)
      return decided(name === "string")
    if (name !== "string" && name !== "number" && name !== "boolean")
      return name === "object" || option.origin.derivation?.isOpaque ? MAYBE : NO
    // A value that has this type if it is there at all is missing where the test fails.
    return narrows(option, { type: name, defined: true }, { unlessType: name })
  })
}

const ORDERINGS: Partial<Record<ts.SyntaxKind, (a: number, b: number) => boolean>> = {
  [K.LessThanToken]: (a, b) => a < b,
  [K.LessThanEqualsToken]: (a, b) => a <= b,
  [K.GreaterThanToken]: (a, b) => a > b,
  [K.GreaterThanEqualsToken]: (a, b) => a >= b,
}

/** The least and the most that a number can be. */
function boundsOf(value: Value): number[] | undefined {
  if (value.kind === "literal") return typeof value.value === "number" ? [value.value] : undefined
  return value.kind === "unknown" && value.positive ? [1, Infinity] : undefined
}

function ordered(a: Value, b: Value, holds: (a: number, b: number) => boolean): Outcomes {
  return judge(a, (left) =>
    judge(b, (right) => {
      const [lefts, rights] = [boundsOf(left), boundsOf(right)]
      // A comparison with a number is false of any text that is not a number.
      const taint = left.kind === "taint" && rights ? left : right.kind === "taint" && lefts ? right : undefined
      if (taint) return narrows(taint, { type: "number", defined: true }, NOTHING)
      if (!lefts || !rights) return MAYBE
      const results = new Set(lefts.flatMap((x) => rights.map((y) => holds(x, y))))
      return results.size > 1 ? MAYBE : decided(results.has(true))
    }),
  )
}

export function isNumeric(value: Value): boolean {
  if (value.kind === "taint") return value.known.type === "number" && !value.origin.derivation?.isText
  return value.kind === "unknown"
    ? value.type === "number"
    : value.kind === "literal" && typeof value.value !== "string"
}

const isNotNegative = (value: Value): boolean =>
  value.kind === "unknown" ? value.positive === true : value.kind === "literal" && Number(value.value) >= 0

/** What a counter holds after a step. Only whether it is still 0 is followed, as in `if (failures) throw`. */
export function counted(before: Value, step: Value): Value {
  const goesUp =
    everyOption(before, isNotNegative) &&
    everyOption(step, (by) => isNotNegative(by) && Number(constantOf(by) ?? 1) >= 1)
  return goesUp ? POSITIVE : (numberFrom([before, step]) ?? SOME_NUMBER)
}

const ARITHMETIC_RESULT: Derivation = {
  key: "arithmetic",
  down: () => ({ type: "number", defined: true }),
  encoding: "computed code",
}

/** A number that is computed from character codes or bytes can be turned into text again, so it stays tainted. */
export function numberFrom(operands: readonly Value[]): Value | undefined {
  const isCode = ({ origin: { derivation } }: Taint): boolean =>
    derivation?.encoding?.endsWith("code") ?? derivation?.isOpaque ?? false
  return computedCode(flatMap(operands, (value) => (hasTaint(value) ? taintsInText(value).filter(isCode) : [])))
}

export function computedCode(codes: readonly Taint[]): Value | undefined {
  return codes.length
    ? anyOf(
        codes.map((code) => (code.origin.derivation === ARITHMETIC_RESULT ? code : derive(code, ARITHMETIC_RESULT))),
      )
    : undefined
}

/** An index from `lastIndexOf("/")`, plus one. */
function movedIndex(index: Value, by: Value): Value | undefined {
  if (by.kind !== "literal" || by.value !== 1) return undefined
  if (!optionsOf(index).some(({ value }) => value.kind === "unknown" && value.lastSlash)) return undefined
  return mapOptions(index, (option) => {
    if (option.kind === "literal") return literal(Number(option.value) + 1)
    return option.kind === "unknown" && option.lastSlash
      ? { ...option, lastSlash: { ...option.lastSlash, offset: option.lastSlash.offset + 1 } }
      : SOME_NUMBER
  })
}

/** In a script, a number that is one of a few stays exact when a constant is added, as it may count the arguments. */
export function nextIndex({ task }: Machine, index: Value, step: Value): Value | undefined {
  const isNumber = (value: Value): boolean => typeof constantOf(value) === "number"
  if (!task.script || !isNumber(step) || !everyOption(index, isNumber)) return undefined
  return mapOptions(index, (each) => literal(Number(constantOf(each)) + Number(constantOf(step))))
}

export function add(machine: Machine, a: Value, b: Value): Value {
  const index = a.kind === "union" ? nextIndex(machine, a, b) : undefined
  if (index) return index
  if (a.kind === "literal" && b.kind === "literal" && typeof a.value === "number" && typeof b.value === "number")
    return literal(a.value + b.value)
  if (everyOption(a, isNumeric) && everyOption(b, isNumeric))
    return movedIndex(a, b) ?? movedIndex(b, a) ?? numberFrom([a, b]) ?? SOME_NUMBER
  // Where one side is a number and the other may be, the sum must not be taken for a text that no number equals.
  const mayBeNumber = (value: Value): boolean =>
    isNumeric(value) || (value.kind === "unknown" ? !value.type : value.kind === "api" && !taintInApi(value))
  if (
    [a, b].some((side) => everyOption(side, isNumeric)) &&
    [a, b].every((side) => everyOption(side, mayBeNumber) && !hasTaint(side))
  )
    return UNKNOWN
  return concat(toText(machine, a), toText(machine, b))
}

/** `a + b` is held as a text unless both are known to be numbers. Says whether it may be a number after all. */
export const mayBeSum = ({ parts }: TextValue): boolean => parts.every(mayBeAddend)

function mayBeAddend(part: TextPart): boolean {
  if (typeof part === "string") return /^[-\d.]+$/.test(part)
  if (part.kind === "union") return part.options.some(({ value }) => partsOf(value).every(mayBeAddend))
  if (part.kind === "unknown") return part.api !== undefined
  const operand = part.origin.derivation?.key === "String" ? part.parent : undefined
  return operand !== undefined && (operand.known.type ?? operand.origin.schema?.type ?? "number") === "number"
}

const ARITHMETIC: Partial<Record<ts.SyntaxKind, (a: number, b: number) => number>> = {
  [K.MinusToken]: (a, b) => a - b,
  [K.AsteriskToken]: (a, b) => a * b,
  [K.SlashToken]: (a, b) => a / b,
}

const asNumber = (value: Value): Literal["value"] => (value.kind === "literal" ? value.value : undefined)

/** `OPEN_READONLY | OPEN_URI` still opens a database read-only, so the result of `|` keeps that flag's name. */
const isReadOnlyFlag = (value: Value): boolean => value.kind === "api" && value.name.endsWith("OPEN_READONLY")

/** Code that keeps a path inside a folder often has a branch for the folder `/`, which holds every path. */
function compared({ folderIsRoot }: Machine, a: Value, b: Value, site: Site): Outcomes {
  const { yes, no } = strictlyEquals(a, b, site)
  const isRootTest = yes && no && stringOf(b) === "/" && !taintsInText(a).length
  return { yes: isRootTest ? [...yes, { fact: folderIsRoot, known: { contained: true } }] : yes, no }
}

/** Every binary operator that evaluates both its sides, except `in` and `instanceof`. */
export function applyOperator(machine: Machine, operator: ts.SyntaxKind, a: Value, b: Value, site: Site): Value {
  if (operator === K.PlusToken) return add(machine, a, b)
  if (operator === K.CommaToken) return b
  const exact = machine.task.replay?.operator(operator, a, b)
  if (exact) return exact
  if (operator === K.EqualsEqualsEqualsToken) return verdict(compared(machine, a, b, site))
  if (operator === K.ExclamationEqualsEqualsToken) return verdict(negated(compared(machine, a, b, site)))
  if (operator === K.EqualsEqualsToken) return verdict(looselyEquals(a, b, site))
  if (operator === K.ExclamationEqualsToken) return verdict(negated(looselyEquals(a, b, site)))
  for (const side of [a, b]) for (const { value } of optionsOf(side)) noteUse(machine, value)
  const ordering = ORDERINGS[operator]
  if (ordering) return verdict(ordered(a, b, ordering))
  if (operator === K.BarToken) return [a, b].find(isReadOnlyFlag) ?? numberFrom([a, b]) ?? SOME_NUMBER
  const [x, y] = [asNumber(a), asNumber(b)]
  const compute = ARITHMETIC[operator]
  return compute && typeof x === "number" && typeof y === "number"
    ? literal(compute(x, y))
    : (numberFrom([a, b]) ?? SOME_NUMBER)
}
