import { amended } from "../../util/quick.js"
import { joinedItems } from "../domain/coarse.js"
import type { Site } from "../domain/code.js"
import { concat, partsOf, spendOnText } from "../domain/concat.js"
import { taintsIn, taintThrough } from "../domain/heap.js"
import { anyItem } from "../domain/items.js"
import { everyOption, nullishOf, verdict } from "../domain/outcomes.js"
import { refresh } from "../domain/refresh.js"
import { storedAround } from "../domain/stored.js"
import { isList, narrowing } from "../domain/taint.js"
import { hasTaint } from "../domain/text-taints.js"
import { anyOf } from "../domain/union.js"
import {
  type ApiValue,
  type Call,
  isCallable,
  isNullish,
  type ObjectValue,
  optionsOf,
  SOME_NUMBER,
  SOME_STRING,
  type Taint,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import { WIDENS_AT } from "../limits.js"
import type { Machine } from "../machine.js"
import { apiMember, globalNamed, taintInApi, unknownApi } from "../runtime/api-names.js"
import { holdsFunction } from "../runtime/holding.js"
import { itemsOf } from "../runtime/iteration.js"
import { getMember, withoutNullish } from "../runtime/members.js"
import { attachedTo, findProperty, isIndex, slotOf, symbolKey } from "../runtime/properties.js"
import { setEntry, setMember } from "../runtime/stores.js"
import { toText } from "../runtime/to-text.js"
import { noteUse } from "../runtime/traces.js"
import { isListMethod, listMethod } from "./arrays.js"
import { borrowedMethod, FUNCTION_METHODS, functionMethod, methodOfAnyObject } from "./inherited-methods.js"
import { hasKey, mapMethod } from "./objects.js"
import { PROMISE_METHODS, promiseMethod } from "./promises.js"
import { regexMethod, stringMethod } from "./strings.js"
import { byteEncoding, decoded, encodedAs } from "./text/codecs.js"
import { callUnknownMethod } from "./unknown-calls.js"
import { urlMethod } from "./urls.js"
import { schemaMethod } from "./zod/methods.js"

const TAKES_CALLBACK = new Set([
  "map",
  "flatMap",
  "filter",
  "forEach",
  "some",
  "every",
  "find",
  "findLast",
  "findIndex",
  "findLastIndex",
  "reduce",
  "reduceRight",
  "sort",
  "toSorted",
])
const MAKES_LIST = new Set(["map", "flatMap", "filter", "slice", "concat", "toSorted"])
/** Names of string methods that the objects of packages often have too, as in `index.search(query)`. */
const COMMON_NAMES = new Set(["search", "match", "concat", "normalize", "at", "repeat"])

/** `[object Name]`, where the object may choose the name. */
function typeText(machine: Machine, value: Value): Value {
  const tag = value.kind === "object" ? findProperty(value, symbolKey("toStringTag"))?.value : undefined
  return tag && hasTaint(tag) ? concat(SOME_STRING, toText(machine, refresh(tag)), SOME_STRING) : SOME_STRING
}

/** Calls a built-in method on a value that need not have it, such as `slice` on `arguments`. */
export function callBorrowed(machine: Machine, api: ApiValue, self: Value, made: Call): Value {
  const name = borrowedMethod(api) ?? ""
  const isListLike =
    api.name.startsWith("Array.") && self.kind !== "array" && self.kind !== "taint" && isListMethod(name)
  if (isListLike && self.kind === "object" && /^(?:push|unshift|splice)$/.test(name))
    setEntry(machine, self, SOME_NUMBER, anyItem(made.items), made)
  if (api.name.startsWith("Array.") && isListMethod(name)) return listMethod(machine, self, name, made)
  if (api.name === "Object.prototype.toString") return typeText(machine, self)
  if (api.name.startsWith("Object."))
    return methodOfAnyObject(machine, self, name, made) ?? callUnknownMethod(machine, self, name, made)
  // Looking the name up on one of the project's objects again could lead back to this very method.
  return machine.forEachOption(self, (option) => {
    if (option.kind !== "object" || (option.builtIn && option.builtIn !== "Proxy") || api.name.startsWith("Function."))
      return callMethod(machine, option, name, made)
    const inner = option.builtIn ? slotOf(option, "target") : option.spread
    return inner ? callBorrowed(machine, api, inner, made) : callUnknownMethod(machine, option, name, made)
  })
}

const isText = (value: Value): boolean =>
  value.kind === "text" || value.kind === "literal" || (value.kind === "unknown" && value.type !== undefined)

/** Strings and lists share methods such as `includes`. For a tainted value, its declared type decides which is meant. */
const takesAsText = (value: Value, name: string): boolean =>
  isText(value) || (value.kind === "taint" && !(isListMethod(name) && isList(value)))

function callOnText(machine: Machine, receiver: Value, name: string, made: Call): Value {
  const exact = machine.task.replay?.method(receiver, name, made)
  if (exact) return exact
  const text = toText(machine, receiver)
  // An object in the place of a pattern does the work itself, in a method such as `Symbol.split`.
  const [pattern] = made.args
  if (
    /^(?:split|search|match(?:All)?)$/.test(name) &&
    pattern?.kind === "object" &&
    !pattern.builtIn &&
    holdsFunction(pattern)
  )
    return callUnknownMethod(machine, text, name, made)
  spendOnText(partsOf(text))
  // No JSON value but a string has these methods, so any other has thrown by now.
  for (const { value } of isListMethod(name) ? [] : optionsOf(receiver))
    if (value.kind === "taint") machine.state.assume(narrowing(value, { type: "string", defined: true }))
  return stringMethod(name)?.(machine, text, made) ?? UNKNOWN
}

const RUNTIME_DATA = /^(?:process\.(?:env|argv|platform)|import\.meta\.|__(?:dir|file)name)/

/** Whether an API is data, such as the result of a call, and not a module or a client. */
const isData = ({ name, host }: ApiValue): boolean =>
  name.includes(")") || name.startsWith("?") || RUNTIME_DATA.test(name) || host?.isData(name) === true

/** The text of `Buffer.from(text)`, where nothing has been written to the buffer since. */
function textInBuffer({ name, earlier, stored }: ApiValue): Value | undefined {
  const [text, encoding] = earlier[0] ?? []
  const isPlain = /(?:^|\.)Buffer\.from\(\)$/.test(name) && !byteEncoding(encoding) && stored.value === UNDEFINED
  return isPlain && text?.kind === "text" ? text : undefined
}

/** Calls a method on data of unknown type, if the method's name shows it to be a promise, a list, a regex or a string. */
function dataMethod(machine: Machine, data: ApiValue, name: string, made: Call): Value | undefined {
  const [first] = made.args
  const isCallback = isCallable(first) || (first?.kind === "api" && !first.module)
  if (PROMISE_METHODS.has(name)) return promiseMethod(machine, data, name, made)
  if (TAKES_CALLBACK.has(name) && isCallback) return listMethod(machine, data, name, made)
  const taint = taintInApi(data)
  const encoding = name === "toString" && taint ? byteEncoding(first) : undefined
  if (encoding)
    return /^(?:base64|hex)$/.test(encoding)
      ? encodedAs(textInBuffer(data) ?? toText(machine, data), encoding)
      : decoded(toText(machine, data), encoding)
  if (name === "toString" && taint) return toText(machine, data)
  if ((name === "includes" || name === "has") && !taint && first) return verdict(hasKey(machine, data, first, made))
  if (name === "test" && first) return regexMethod(machine, data, name, made)
  // Where the data is known to be a certain string, its constant start must not survive the cut.
  if (name === "slice") return taint?.kind === "text" ? callOnText(machine, data, name, made) : data
  if (name === "join" && !taintsIn(made.items).length) return toText(machine, data)
  const isString = taint !== undefined || !COMMON_NAMES.has(name) || first?.kind === "regex"
  return stringMethod(name) && isString ? callOnText(machine, data, name, made) : undefined
}

function apiMethod(machine: Machine, api: ApiValue, name: string, made: Call): Value {
  // A prepared statement has a `bind` too, which takes its parameters.
  const [first] = made.args
  const bindsReceiver =
    name === "bind" && first?.kind === "api" && (made.args.length === 1 || first.stored === api.stored)
  const isOfFunction = FUNCTION_METHODS.has(name) && !isData(api) && api.name !== "Reflect"
  if (bindsReceiver || isOfFunction) return functionMethod(machine, api, name, made)
  const result = isData(api) ? dataMethod(machine, api, name, made) : undefined
  return result ?? machine.call(apiMember(machine, api, name), made, api)
}

function taintMethod(machine: Machine, taint: Taint, name: string, made: Call): Value {
  const isOpaque = taint.origin.derivation?.isOpaque
  if (isListMethod(name)) return listMethod(machine, taint, name, made)
  if (PROMISE_METHODS.has(name)) return promiseMethod(machine, taint, name, made)
  const assigned = taint.origin.overwritten?.get(name)?.value
  if (assigned) return machine.call(assigned, made, taint)
  return isOpaque
    ? apiMethod(machine, amended(unknownApi(machine), { taint }), name, made)
    : (taintThrough([taint, ...made.items], name) ?? UNKNOWN)
}

function hasOwnMethod(receiver: Value, name: string): boolean {
  if (receiver.kind === "function") return findProperty(receiver.statics, name) !== undefined
  if (receiver.kind === "array") return isIndex(name) || findProperty(receiver.named, name) !== undefined
  return (
    receiver.kind === "api" ||
    (receiver.kind === "object" &&
      (receiver.builtIn ? receiver.builtIn === "Proxy" : findProperty(receiver, name) !== undefined))
  )
}

const BUILT_IN_METHODS = { Map: mapMethod, URL: urlMethod, URLSearchParams: urlMethod, RegExp: regexMethod }

/** The built-in object behind a proxy that traps no reads, or behind an instance of a class that extends one. */
function builtInBehind(machine: Machine, object: ObjectValue, name: string, site: Site): Value | undefined {
  const isProxy = object.builtIn === "Proxy"
  const inner = isProxy ? slotOf(object, "target") : findProperty(object, name) ? undefined : object.spread
  const isBuiltIn =
    inner &&
    (inner.kind === "array" ||
      inner.kind === "promise" ||
      (inner.kind === "object" && inner.builtIn) ||
      (isProxy && isCallable(inner)))
  const isOwnName =
    isProxy && inner?.kind !== "function" && isNullish(getMember(machine, slotOf(object, "handler"), "get", site))
  return isBuiltIn && (!isProxy || isOwnName || isListMethod(name) || FUNCTION_METHODS.has(name)) ? inner : undefined
}

/** `filter` and its like, on an instance of a class that extends `Array`, give another instance of that class. */
function asInstanceOf(machine: Machine, result: Value, inner: Value, { prototype }: ObjectValue): Value {
  const isCopy = inner.kind === "array" && !inner.isSet && result.kind === "array" && result !== inner && !result.named
  return isCopy && prototype ? amended(machine.object(result.site), { prototype, spread: result }) : result
}

function objectMethod(machine: Machine, object: ObjectValue, name: string, made: Call): Value | undefined {
  const inner = builtInBehind(machine, object, name, made)
  if (inner && isCallable(inner))
    return FUNCTION_METHODS.has(name) ? functionMethod(machine, object, name, made) : undefined
  // A proxy's traps see what a list method stores.
  if (inner && object.builtIn === "Proxy" && /^(?:push|unshift)$/.test(name))
    setMember(machine, object, SOME_NUMBER, anyItem(made.items), made)
  if (inner) return asInstanceOf(machine, callMethod(machine, inner, name, made), inner, object)
  // An async generator's `next` gives its result as it is, although the code gets a promise of it.
  if (PROMISE_METHODS.has(name) && findProperty(object, "done") && !findProperty(object, name))
    return promiseMethod(machine, object, name, made)
  return object.builtIn && object.builtIn !== "Proxy"
    ? BUILT_IN_METHODS[object.builtIn](machine, object, name, made)
    : undefined
}

/** A method that has no model. The code may have added it to the value, or to the prototype of its class. */
function addedMethod(machine: Machine, receiver: Value, className: string, name: string, made: Call): Value {
  const added =
    findProperty(attachedTo(receiver), name)?.value ?? globalNamed(machine, `${className}.prototype.${name}`)
  const own = optionsOf(added)
    .map(({ value }) => value)
    .filter(isCallable)
  return own.length ? machine.call(anyOf(own), made, receiver) : callUnknownMethod(machine, receiver, name, made)
}

function builtInMethod(machine: Machine, receiver: Value, name: string, made: Call): Value | undefined {
  switch (receiver.kind) {
    case "api":
      return apiMethod(machine, receiver, name, made)
    case "unknown":
      return apiMethod(machine, unknownApi(machine, receiver), name, made)
    case "taint":
      return taintMethod(machine, receiver, name, made)
    case "array":
      if (hasOwnMethod(receiver, name)) return undefined
      return isListMethod(name)
        ? listMethod(machine, receiver, name, made)
        : addedMethod(machine, receiver, "Array", name, made)
    case "regex":
      return regexMethod(machine, receiver, name, made)
    case "promise":
      return PROMISE_METHODS.has(name)
        ? promiseMethod(machine, receiver, name, made)
        : addedMethod(machine, receiver, "Promise", name, made)
    case "schema":
      return schemaMethod(machine, receiver.schema, name, made)
    case "object":
      return objectMethod(machine, receiver, name, made)
    case "text":
    case "literal":
      return isNullish(receiver)
        ? UNKNOWN
        : name === symbolKey("iterator")
          ? machine.array(itemsOf(machine, receiver, made), made)
          : addedMethod(machine, receiver, "String", name, made)
    default:
      return undefined
  }
}

function methodOfOption(machine: Machine, receiver: Value, name: string, made: Call, isOptional: boolean): Value {
  if (stringMethod(name) && takesAsText(receiver, name)) return callOnText(machine, receiver, name, made)
  if (!hasOwnMethod(receiver, name)) {
    const inherited = methodOfAnyObject(machine, receiver, name, made)
    if (inherited) return inherited
    if (isCallable(receiver) && FUNCTION_METHODS.has(name)) return functionMethod(machine, receiver, name, made)
  }
  const result = builtInMethod(machine, receiver, name, made)
  if (result) return result
  const method = getMember(machine, receiver, name, made)
  const run = (present: Value): Value => machine.call(present, made, receiver)
  // `hooks.check?.(name)` checks nothing on the paths where there is no such hook.
  return isOptional && optionsOf(method).some(({ value }) => isNullish(value))
    ? machine.branch(
        nullishOf(method),
        () => UNDEFINED,
        () => run(method),
      )
    : run(method)
}

export function callMethod(machine: Machine, value: Value, name: string, made: Call, isOptional = false): Value {
  if (machine.state.isDead()) return UNDEFINED
  const receiver = withoutNullish(refresh(value))
  if (name === "slice") for (const bound of made.args) noteUse(machine, bound)
  if (receiver.kind !== "union") return methodOfOption(machine, receiver, name, made, isOptional)
  // A test of a string that has several forms is one test, which clears whichever form is in use.
  const isString = (option: Value): boolean =>
    takesAsText(option, name) || (option.kind === "api" && !storedAround(option).length) || option.kind === "unknown"
  // Each alternative runs a replacer on a path of its own, so that one's writes do not hide another's.
  if (made.args.some(isCallable) && stringMethod(name))
    return machine.forEachOption(receiver, (option) => methodOfOption(machine, option, name, made, isOptional))
  // In a replay, the alternative that holds the payload decides a check, so the alternatives are not tried one by one.
  const isPayload =
    machine.task.replay !== undefined &&
    optionsOf(receiver).some(
      ({ value }) => value.kind !== "array" && value.kind !== "object" && taintsIn([value]).length,
    )
  if (stringMethod(name) && (isPayload || everyOption(receiver, isString)))
    return callOnText(machine, receiver, name, made)
  // These make one new value for each alternative, so `chain = chain.then(…)` under an `if` would double every time.
  const mayBePromise = (option: Value): boolean =>
    option.kind === "promise" || option.kind === "api" || option.kind === "unknown"
  if (PROMISE_METHODS.has(name) && everyOption(receiver, mayBePromise))
    return promiseMethod(machine, receiver, name, made)
  const isPlainList = (option: Value): boolean => option.kind === "array" && !option.isSet && !option.named
  if (
    receiver.options.length > WIDENS_AT.watchedAlternatives &&
    MAKES_LIST.has(name) &&
    everyOption(receiver, isPlainList)
  )
    return listMethod(machine, machine.array(joinedItems(itemsOf(machine, receiver, made))), name, made)
  return machine.forEachOption(receiver, (option) => methodOfOption(machine, option, name, made, isOptional))
}
