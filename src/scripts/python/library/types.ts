import type { Site } from "../../../evaluate/domain/code.js"
import { isFixed } from "../../../evaluate/domain/items.js"
import { decided, judge, MAYBE, NO, type Outcomes, truthOf, verdict, YES } from "../../../evaluate/domain/outcomes.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import {
  constantOf,
  isNullish,
  type ObjectValue,
  stringOf,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { hasType } from "../../../evaluate/runtime/operators.js"
import { flatMapItems } from "../../../evaluate/runtime/walking.js"
import { extendsApi, foreignBasesOf, lineageOf } from "../runtime/classes.js"
import {
  alternativesOf,
  apiNameOf,
  classOf,
  isClass,
  isDict,
  isSequence,
  isText,
  slot,
  slotIn,
  typeOfArray,
  valuesIn,
} from "../runtime/kinds.js"
import type { Body, Python } from "../runtime/python.js"
import { contains, somePasses } from "../runtime/tests.js"
import { evaluatorFunction, insist } from "./shared.js"

const PLAIN_TYPE = /^builtins\.(str|bytes|bytearray|int|float|bool|list|tuple|set|frozenset|dict)$/
const PATH_TYPE = /^pathlib\.|^os\.PathLike$/

const isOpaque = (value: Value): boolean =>
  value.kind === "api" ||
  (value.kind === "unknown" && !value.type) ||
  (value.kind === "taint" && value.origin.derivation?.isOpaque === true)

/** Whether a value that is no instance of the project's classes has one of the plain types. */
function hasPlainType(python: Python, value: Value, type: string, site: Site): Outcomes {
  if (isText(value))
    return type === "str"
      ? python.hasPaths && value.kind !== "literal"
        ? MAYBE
        : YES
      : type.startsWith("byte")
        ? MAYBE
        : NO
  if (value.kind === "array") {
    const own = typeOfArray(value)
    return !/^(?:list|tuple|(?:frozen)?set)$/.test(type)
      ? NO
      : own === "list" || own === "tuple"
        ? decided(own === type)
        : MAYBE
  }
  if (value.kind === "object") return decided(type === "dict" && isDict(value))
  if (type === "str" || type === "bool") return hasType(value, type === "str" ? "string" : "boolean")
  if (type === "int" || type === "float") {
    const { yes } = hasType(value, "number")
    // The domain has one type of number, and a `bool` is an `int` too.
    return value.kind === "literal" && typeof value.value === "boolean" ? decided(type === "int") : { ...MAYBE, yes }
  }
  if (value.kind !== "taint") return NO
  if (type === "list") return truthOf(evaluatorFunction(python, "Array.isArray", [value], site))
  return type === "dict" && !isSequence(value) ? MAYBE : NO
}

function isInstanceOf(python: Python, value: Value, type: Value, site: Site): Outcomes {
  const name = apiNameOf(type) ?? ""
  const own = classOf(value)
  if (isNullish(type)) return decided(isNullish(value))
  if (isNullish(value)) return /object$|NoneType$/.test(name) || (!name && !isClass(type)) ? MAYBE : NO
  if (isClass(type) && extendsApi(type as ObjectValue, /Protocol$/)) return MAYBE
  if (own && isClass(type)) return decided(lineageOf(own).includes(type as ObjectValue))
  if (own) return PLAIN_TYPE.test(name) && !foreignBasesOf(own).length ? NO : MAYBE
  if (isOpaque(value) && value.kind !== "taint") return MAYBE
  if (isClass(type))
    return isOpaque(value) || python.typeOf(value) || (isDict(value) && value.kind === "object" && value.spread)
      ? MAYBE
      : NO
  if (PATH_TYPE.test(name)) return (isText(value) && python.hasPaths) || isOpaque(value) ? MAYBE : NO
  const plain = PLAIN_TYPE.exec(name)?.[1]
  return plain && !(isOpaque(value) && plain !== "str") ? hasPlainType(python, value, plain, site) : MAYBE
}

/** The arguments of `Union[a, b]` or `list[a]`. */
export function argumentsOf(annotation: Value): Value[] {
  const given = slot(annotation, "arguments")
  return given.kind === "array" ? valuesIn(given) : [given]
}

export const originOf = (python: Python, annotation: Value): string | undefined =>
  python.typeOf(annotation) === "annotation" ? apiNameOf(slot(annotation, "origin"))?.replace(/^.*\./, "") : undefined

/** The types in a tuple or a union of types. */
function typesIn(python: Python, type: Value): Value[] {
  if (type.kind === "array") return valuesIn(type).flatMap((each) => typesIn(python, each))
  return originOf(python, type) === "Union" ? argumentsOf(type).flatMap((each) => typesIn(python, each)) : [type]
}

export function isInstance(python: Python, value: Value, type: Value, site: Site): Outcomes {
  const test = (each: Value): Outcomes => judge(refresh(value), (option) => isInstanceOf(python, option, each, site))
  const types = typesIn(python, type)
  return types.length === 1 ? test(type) : somePasses(python, types, site, test)
}

function hasLength(python: Python, value: Value, count: number, isExact: boolean, site: Site): Outcomes {
  if (!isSequence(value)) return isText(value) || value.kind === "literal" || isDict(value) ? NO : MAYBE
  const items = python.items(value, site)
  return isFixed(items) ? decided(isExact ? items.length === count : items.length >= count) : MAYBE
}

/** The tests of a `match` statement's patterns. */
export const hasShape: Body = (python, args) => {
  const [value = UNKNOWN, shape, detail = UNKNOWN] = args.values
  const kind = stringOf(shape)
  if (kind === "instance") return verdict(isInstance(python, value, detail, args))
  if (kind === "mapping")
    return verdict(judge(value, (option) => (isDict(option) ? YES : isText(option) || isSequence(option) ? NO : MAYBE)))
  return verdict(
    judge(value, (option) => hasLength(python, option, Number(constantOf(detail)), kind === "exactly", args)),
  )
}

/** The type that an annotation asks for, without `Annotated` and without the `None` of an optional one. */
export function coreOf(python: Python, annotation: Value): Value {
  const origin = originOf(python, annotation)
  if (origin !== "Annotated" && origin !== "Optional" && origin !== "Union") return annotation
  const [first, other] = argumentsOf(annotation).filter((type) => !isNullish(type))
  return first && (!other || origin === "Annotated") ? coreOf(python, first) : UNKNOWN
}

export const isListType = (python: Python, type: Value): boolean =>
  /^(?:[lL]ist|[sS]et|Sequence)$/.test(originOf(python, type) ?? "") || apiNameOf(type) === "builtins.list"

const CONVERTING_TYPE = /^builtins\.(?:int|float|bool)$|^pathlib\.|^uuid\.UUID$|^decimal\.Decimal$/

/** What a library that validates by annotations, such as pydantic or typer, makes of a value. */
export function convertedTo(python: Python, annotation: Value, given: Value, site: Site): Value {
  const { machine } = python
  const type = coreOf(python, annotation)
  const convert = (value: Value): Value => {
    if (isNullish(value) || classOf(value)) return value
    if (originOf(python, type) === "Literal") {
      insist(python, contains(python, machine.array(argumentsOf(type)), value, site), site)
      return refresh(value)
    }
    if (isListType(python, type)) {
      const [element = UNKNOWN] = argumentsOf(type)
      return machine.array(
        flatMapItems(machine, python.items(value, site), site, (item) => [convertedTo(python, element, item, site)]),
        site,
      )
    }
    if (CONVERTING_TYPE.test(apiNameOf(type) ?? "") || slotIn(type, "members"))
      return python.invoke(type, [value], site)
    if (apiNameOf(type) === "datetime.datetime") return UNKNOWN
    return isClass(type) && slotIn(type, "fields") ? python.invokeMethod(type, "model_validate", [value], site) : value
  }
  return alternativesOf(type).length > 1 ? given : machine.forEachOption(given, convert)
}
