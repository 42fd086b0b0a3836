import type { Site } from "../../../evaluate/domain/code.js"
import { everyOption } from "../../../evaluate/domain/outcomes.js"
import { isCallable, type ObjectValue, UNDEFINED, UNKNOWN, type Value } from "../../../evaluate/domain/values.js"
import { apiResult, taintInApi } from "../../../evaluate/runtime/api-names.js"
import { awaitValue } from "../../../evaluate/runtime/awaiting.js"
import { amended } from "../../../util/quick.js"
import { remember } from "../../../util/remember.js"
import { argparseFunctions, argparseTypes } from "../parsers/argparse.js"
import { clickFunctions, clickTypes } from "../parsers/click.js"
import { otherParserFunctions } from "../parsers/others.js"
import { typerFunctions, typerTypes } from "../parsers/typer.js"
import { isClass, isData, isDict, isSequence, isText } from "../runtime/kinds.js"
import { type Arguments, type Body, type BuiltInType, lookUpIn, type Method, type Python } from "../runtime/python.js"
import { builtInFunctions, builtInTypes, newException } from "./builtins.js"
import { dictFunctions, dictMethods, readingMethods } from "./dicts.js"
import { encodingFunctions, encodingTypes, urlAttribute } from "./encodings.js"
import { fileFunctions, fileMethods, fileTypes } from "./files.js"
import { formattingFunctions, formattingMethods, formattingTypes } from "./formatting.js"
import { functionalFunctions, functionalTypes } from "./functional.js"
import { listFunctions, listMethods } from "./lists.js"
import { pathFunctions, pathMethods } from "./paths.js"
import { recordFunctions } from "./records.js"
import { patternMethods, regexFunctions, regexTypes } from "./regexes.js"
import { splittingFunctions, splittingMethods } from "./splitting.js"
import { stringFunctions, stringMethods } from "./strings.js"
import { systemConstants, systemFunctions } from "./system.js"

// Finds the model of a function or a method. What has none goes to the tables of src/effects, or is an unknown call.

/** The functions that only compute. */
const pureFunction = lookUpIn(() => [
  builtInFunctions(),
  listFunctions(),
  dictFunctions(),
  stringFunctions(),
  splittingFunctions(),
  formattingFunctions(),
  regexFunctions(),
  pathFunctions(),
  encodingFunctions(),
  functionalFunctions(),
  recordFunctions(),
])

const otherFunction = lookUpIn(() => [
  fileFunctions(),
  systemFunctions(),
  argparseFunctions(),
  clickFunctions(),
  typerFunctions(),
  otherParserFunctions(),
])

const namedFunction = (name: string): Body | undefined => pureFunction(name) ?? otherFunction(name)

export const constantNamed = lookUpIn(() => [systemConstants()])

const EXCEPTION =
  /^(?:builtins|argparse|click(?:\.exceptions)?|typer)\.(?:\w*(?:Error|Exception|Warning|Exit|Interrupt|Iteration|Abort)|BadParameter)$/

/** These keep no argument, call none, and give none back. */
const INERT =
  /^(?:logging|loguru|structlog|rich|warnings|traceback|time|math|random|secrets|statistics|hashlib|hmac|uuid|datetime|platform|abc|typing|typing_extensions|colorama|termcolor|dotenv)\.|^sys\.std(?:out|err)\.|^(?:click|typer)\.(?:s?echo|confirm)$|^pprint\.pprint$|^asyncio\.sleep$|^os\.(?:getpid|cpu_count|urandom|close)$/

/** A file handler opens the file that it is given, and a date's format is copied into its result. */
const NOT_INERT = /^logging\..*FileHandler$|\.strftime$/

/** As a decorator, such a function leaves its target as it is. */
const inert: Body = ({ machine }, args, [api]) => {
  if (args.values.length === 1 && (isCallable(args.first) || isClass(args.first))) return args.first
  return api?.kind === "api" ? apiResult(amended(api, { isKnown: true }), [], machine.state.cell(UNDEFINED)) : UNKNOWN
}

/** `str.upper(name)` is `name.upper()`. */
const UNBOUND_METHOD = /^(?:builtins\.(?:str|bytes|list|dict|set|tuple)|pathlib\.\w*Path)\.(\w+)$/

function findFunction(name: string): Body | undefined {
  const own = namedFunction(name.replace(/^posixpath\./, "os.path."))
  if (own) return own
  const method = UNBOUND_METHOD.exec(name)?.[1]
  if (method) return (python, args) => python.callMethod(args.first, method, args.with(args.items.slice(1)))
  return EXCEPTION.test(name) ? newException : INERT.test(name) && !NOT_INERT.test(name) ? inert : undefined
}

const functions = new Map<string, Body | undefined>()

export const libraryFunction = (name: string): Body | undefined => remember(functions, name, () => findFunction(name))

/** These reach code or attributes by a name that need not be written anywhere. */
const REFLECTS = /^builtins\.(?:[gs]etattr|vars|globals|locals|object\.)|^operator\.attrgetter/

export const isPureFunction = (name: string): boolean =>
  pureFunction(name) ? !REFLECTS.test(name) : EXCEPTION.test(name) || libraryFunction(name) === inert

const stringMethod = lookUpIn(() => [stringMethods(), splittingMethods(), formattingMethods()])
const pathMethod = lookUpIn(() => [pathMethods(), fileMethods()])
const listMethod = lookUpIn(() => [listMethods()])
const dictMethod = lookUpIn(() => [dictMethods()])
const readingMethod = lookUpIn(() => [readingMethods()])
const patternMethod = lookUpIn(() => [patternMethods()])

const fileMethod = lookUpIn(() => [fileMethods()])
const matchMethod = lookUpIn(() => [regexTypes().match ?? {}])

/** Whether a built-in method only computes. Undefined for a name that is none. */
export function isPureMethod(name: string): boolean | undefined {
  if ([stringMethod, listMethod, dictMethod, patternMethod, matchMethod].some((find) => find(name))) return true
  return pathMethod(name) && !fileMethod(name)
}

export const changesContainer = (name: string): boolean =>
  /^(?:append|extend|pop|__setitem__)|^(?:add|insert|remove|discard|clear|reverse|sort|setdefault)$|update$/.test(name)

/** Other objects have methods of these names too, so the name alone does not show that data is a text or a path. */
const COMMON_NAME =
  /^(?:find|count|index|translate|center|hex|title|encode|decode|partition|open|exists|resolve|absolute|rename|copy|move|glob|walk|match|stat|group|owner|touch)$/

/** The method of a text or a path that a call means, if its receiver is taken for one. */
export function textMethodFor(receiver: Value, name: string, args?: Arguments): Method | undefined {
  const isRename = name === "replace" && args?.values.length === 1
  const method = (isRename ? undefined : stringMethod(name)) ?? pathMethod(name)
  const isPlainCall = name === "join" ? args?.values.length === 1 : name !== "replace" || args?.values.length === 2
  const isTaken = (option: Value): boolean => {
    if (isText(option)) return true
    if (option.kind === "taint" && !option.origin.derivation?.isOpaque) return !isSequence(option) && name !== "copy"
    return (option.kind === "taint" || isData(option)) && isPlainCall && !COMMON_NAME.test(name)
  }
  return method && everyOption(receiver, isTaken) ? method : undefined
}

const typeMethods = new Map<BuiltInType, (name: string) => Method<ObjectValue> | undefined>()

const TYPE_TABLES = [
  builtInTypes,
  formattingTypes,
  regexTypes,
  fileTypes,
  encodingTypes,
  functionalTypes,
  argparseTypes,
  clickTypes,
  typerTypes,
]

function methodOfType(type: BuiltInType, name: string): Method | undefined {
  const find = remember(typeMethods, type, () => lookUpIn(() => TYPE_TABLES.map((tables) => tables()[type] ?? {})))
  return find(name) as Method | undefined
}

/** Parsed files and responses. What else a package gives back may be a client, whose `get` makes a request. */
const isPlainData = (value: Value): boolean =>
  value.kind === "unknown" ||
  (value.kind === "api" && !taintInApi(value) && /^\?|\.json\(\)|\.fetch\w*\(\)/.test(value.name))

const awaitTask: Method = ({ machine }, task) => awaitValue(machine, task)

export function builtInMethod(python: Python, receiver: Value, name: string): Method | undefined {
  const type = python.typeOf(receiver)
  if (type) return methodOfType(type, name)
  if (isSequence(receiver)) return listMethod(name)
  if (isDict(receiver)) return dictMethod(name)
  if (receiver.kind === "regex") return patternMethod(name)
  if (receiver.kind === "promise") return name === "result" ? awaitTask : undefined
  if (receiver.kind !== "taint") return isPlainData(receiver) ? readingMethod(name) : undefined
  if (isText(receiver)) return undefined
  return receiver.origin.derivation?.isOpaque ? readingMethod(name) : (dictMethod(name) ?? listMethod(name))
}

/** Whether reading this attribute gives a method. Data of a type that is not known may have a field of any name. */
export const hasBuiltInMethod = (python: Python, value: Value, name: string): boolean =>
  isText(value)
    ? textMethodFor(value, name) !== undefined
    : value.kind !== "taint" && value.kind !== "unknown" && builtInMethod(python, value, name) !== undefined

export const builtInAttribute = (python: Python, object: ObjectValue, name: string, site: Site): Value | undefined =>
  python.typeOf(object) === "url" ? urlAttribute(python, object, name, site) : undefined
