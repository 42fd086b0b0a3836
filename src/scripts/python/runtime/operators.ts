import { ts } from "ts-morph"
import type { Site } from "../../../evaluate/domain/code.js"
import { concat } from "../../../evaluate/domain/concat.js"
import { taintThrough } from "../../../evaluate/domain/heap.js"
import { bounded, isFixed, thinnedOut } from "../../../evaluate/domain/items.js"
import { everyOption, MAYBE, negated, nullishOf, type Outcomes, truthOf } from "../../../evaluate/domain/outcomes.js"
import { hasTaint, taintsInText } from "../../../evaluate/domain/text-taints.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import {
  constantOf,
  isNullish,
  literal,
  SOME_NUMBER,
  SOME_STRING,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { stringMethod } from "../../../evaluate/library/strings.js"
import { callAt } from "../../../evaluate/machine.js"
import { taintInApi } from "../../../evaluate/runtime/api-names.js"
import { withoutNullish } from "../../../evaluate/runtime/members.js"
import {
  add,
  applyOperator,
  computedCode,
  counted,
  isNumeric,
  numberFrom,
  strictlyEquals,
} from "../../../evaluate/runtime/operators.js"
import { percentFormatted } from "../library/formatting.js"
import { joinedPath } from "../library/paths.js"
import { callSpecial, specialMethod } from "./classes.js"
import {
  alternativesOf,
  apiNameOf,
  classOf,
  isClass,
  isDict,
  isSequence,
  isText,
  newSet,
  slotIn,
  tuple,
} from "./kinds.js"
import type { Python } from "./python.js"
import { contains, equals, isSubset } from "./tests.js"

const K = ts.SyntaxKind

const METHOD_NAMES: Record<string, string> = {
  "+": "add",
  "-": "sub",
  "*": "mul",
  "/": "truediv",
  "//": "floordiv",
  "%": "mod",
  "@": "matmul",
  "**": "pow",
  "|": "or",
  "&": "and",
  "^": "xor",
  "<<": "lshift",
  ">>": "rshift",
}
const ARITHMETIC: Record<string, ts.SyntaxKind> = { "-": K.MinusToken, "*": K.AsteriskToken, "/": K.SlashToken }
const ORDERINGS: Record<string, ts.SyntaxKind> = {
  "<": K.LessThanToken,
  "<=": K.LessThanEqualsToken,
  ">": K.GreaterThanToken,
  ">=": K.GreaterThanEqualsToken,
}
const SET_METHODS: Record<string, string> = { "|": "union", "&": "intersection", "-": "difference", "^": "union" }

const some = (value: Value, test: (option: Value) => boolean): boolean => alternativesOf(value).some(test)
const isSet = (value: Value): boolean => value.kind === "array" && value.isSet === true
const isMixed = (value: Value): boolean => some(value, isSequence) && !everyOption(value, isSequence)
const isNumber = (value: Value): boolean => everyOption(value, isNumeric)

/** A list of a few constants may be repeated this often before it is taken for one of any length. */
const MOST_COPIES = 16

function repeatedValue(python: Python, sequence: Value, count: Value, site: Site): Value {
  const { machine } = python
  if (!some(sequence, isSequence))
    return stringMethod("repeat")?.(machine, python.text(sequence, site), callAt(site, [count])) ?? SOME_STRING
  const [items, times] = [python.items(sequence, site), Number(constantOf(count) ?? Infinity)]
  const isExact = isFixed(items) && times <= MOST_COPIES
  return machine.array(isExact ? bounded(Array.from({ length: times }, () => items).flat()) : thinnedOut(items), site)
}

/** A number that is computed from bytes can be turned into text again, so it stays tainted. */
function arithmetic(python: Python, operator: string, a: Value, b: Value, site: Site): Value {
  const token = ARITHMETIC[operator]
  const [x, y] = [constantOf(a), constantOf(b)]
  // This is how the flags of `re` are combined.
  if (operator === "|" && typeof x === "number" && typeof y === "number") return literal(x | y)
  if (token && a.kind === "literal" && b.kind === "literal") return applyOperator(python.machine, token, a, b, site)
  const sides = [a, b].flatMap(alternativesOf)
  if (sides.some((side) => side.kind === "object" || (side.kind === "api" && taintInApi(side))))
    return taintThrough(sides, operator) ?? UNKNOWN
  const bytes = sides.filter(isText).flatMap(taintsInText)
  // A package may give an operator any meaning, as `/` has on a path.
  const isPlain = sides.every((side) => side.kind !== "api" && (side.kind !== "unknown" || side.type))
  return computedCode(bytes) ?? numberFrom([a, b]) ?? (isPlain || isNumber(a) ? SOME_NUMBER : UNKNOWN)
}

const isType = (python: Python, value: Value): boolean =>
  isClass(value) ||
  python.typeOf(value) === "annotation" ||
  /^[\w.]+\.(?:[a-z]+|[A-Z][a-z]\w*)$/.test(apiNameOf(value) ?? "")

function builtInOperation(python: Python, operator: string, a: Value, b: Value, site: Site): Value {
  const { machine } = python
  // An operator means one thing on a list and another on a text, so a value that may be either is taken apart.
  if (isMixed(a)) return machine.forEachOption(a, (each) => builtInOperation(python, operator, each, refresh(b), site))
  if (isMixed(b)) return machine.forEachOption(b, (each) => builtInOperation(python, operator, refresh(a), each, site))
  const setMethod = SET_METHODS[operator]
  if (setMethod && (some(a, isSet) || (some(a, isSequence) && some(b, isSequence))))
    return python.invokeMethod(newSet(python, python.items(a, site), site), setMethod, [b], site)
  const isTextual = (value: Value): boolean => !isNumber(value) && (some(value, isText) || hasTaint(value))
  switch (operator) {
    case "+":
      if ((some(a, isSequence) && !everyOption(b, isText)) || (some(b, isSequence) && !everyOption(a, isText)))
        return machine.array(bounded([...python.items(a, site), ...python.items(b, site)]), site)
      if (some(a, isText) || some(b, isText)) return concat(python.text(a, site), python.text(b, site))
      return isTextual(a) || isTextual(b) || isNumber(a) || isNumber(b)
        ? add(machine, a, b)
        : arithmetic(python, "+", a, b, site)
    case "/":
      if ((isTextual(a) || isTextual(b)) && !isNumber(a) && !isNumber(b)) return joinedPath(python, [a, b], site)
      break
    case "%":
      if (some(a, isText) || (!isNumber(a) && !isNumber(b)))
        return percentFormatted(python, python.text(a, site), b, site)
      break
    case "*":
      if (some(a, isSequence) || some(a, isText)) return repeatedValue(python, a, b, site)
      if (some(b, isSequence) || some(b, isText)) return repeatedValue(python, b, a, site)
      break
    case "|":
      if (some(a, isDict) || some(b, isDict)) {
        const merged = machine.object(site)
        for (const side of [a, b]) python.invokeMethod(merged, "update", [side], site)
        return merged
      }
      if (isType(python, a) && (isNullish(b) || isType(python, b)))
        return python.make("annotation", site, {
          origin: python.api("typing.Union"),
          arguments: tuple(python, [a, b], site),
        })
  }
  return arithmetic(python, operator, a, b, site)
}

export function binary(python: Python, operator: string, left: Value, right: Value, site: Site): Value {
  const { machine } = python
  const [a, b] = operator === "|" || operator === "%" ? [left, right] : [withoutNullish(left), withoutNullish(right)]
  if (!some(a, (each) => !!classOf(each)) && !some(b, (each) => !!classOf(each)))
    return builtInOperation(python, operator, a, b, site)
  const name = METHOD_NAMES[operator]
  const inner = (value: Value): Value => slotIn(value, "text") ?? slotIn(value, "base") ?? value
  return machine.forEachOption(a, (x) =>
    machine.forEachOption(
      b,
      (y) =>
        callSpecial(python, x, `__${name}__`, [y], site) ??
        callSpecial(python, y, `__r${name}__`, [x], site) ??
        builtInOperation(python, operator, inner(x), operator === "%" ? y : inner(y), site),
    ),
  )
}

/** `+=` and its like change a list, a set or a dictionary in place. */
export function update(python: Python, operator: string, target: Value, step: Value, site: Site): Value {
  if (operator === "+" && isNumber(target) && isNumber(step)) return counted(target, step)
  const isMutable = (option: Value): boolean => isSequence(option) || option.kind === "object"
  if (!some(target, isMutable)) return binary(python, operator, target, step, site)
  return python.machine.forEachOption(target, (option) => {
    const method = `__i${METHOD_NAMES[operator]}__`
    if (specialMethod(option, method)) return callSpecial(python, option, method, [step], site) ?? UNKNOWN
    const adds = operator === "+" ? isSequence(option) : operator === "|" && (isSet(option) || isDict(option))
    if (!adds) return binary(python, operator, option, step, site)
    python.invokeMethod(option, operator === "+" ? "extend" : "update", [step], site)
    return option
  })
}

export function unary(operator: string, operand: Value): Value {
  const number = constantOf(operand)
  if (operator === "-" && typeof number === "number") return literal(-number)
  return numberFrom([operand]) ?? (isNumber(operand) ? SOME_NUMBER : (taintThrough([operand], operator) ?? UNKNOWN))
}

function isSame(a: Value, b: Value, site: Site): Outcomes {
  if (isNullish(a) || isNullish(b)) return nullishOf(isNullish(a) ? b : a)
  const isObject = ({ kind }: Value): boolean => kind === "object"
  return some(a, isObject) && some(b, isObject) ? MAYBE : strictlyEquals(a, b, site)
}

export function compare(python: Python, operator: string, a: Value, b: Value, site: Site): Outcomes {
  switch (operator) {
    case "==":
      return equals(python, a, b, site)
    case "!=":
      return negated(equals(python, a, b, site))
    case "is":
      return isSame(a, b, site)
    case "is not":
      return negated(isSame(a, b, site))
    case "in":
      return contains(python, b, a, site)
    case "not in":
      return negated(contains(python, b, a, site))
  }
  if (everyOption(a, isSet) && operator.endsWith("="))
    return operator === "<=" ? isSubset(python, a, b, site) : isSubset(python, b, a, site)
  const token = ORDERINGS[operator]
  // Only two numbers have an order that is followed. What a package gives back may be compared with a number too.
  const isOrdered = (value: Value): boolean =>
    everyOption(value, (each) => each.kind !== "taint" || !each.origin.derivation?.isOpaque)
  return token && isOrdered(a) && isOrdered(b) ? truthOf(applyOperator(python.machine, token, a, b, site)) : MAYBE
}
