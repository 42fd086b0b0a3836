import { partsOf, spendOnText } from "../domain/concat.js"
import { itemsFrom } from "../domain/items.js"
import { everyOption, verdict } from "../domain/outcomes.js"
import { isList, narrowing } from "../domain/taint.js"
import { refresh } from "../domain/union.js"
import {
  type ApiValue,
  type Call,
  isCallable,
  type Item,
  type Taint,
  optionsOf,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import { call, callAt } from "../language/calls.js"
import { itemsOf } from "../language/iteration.js"
import { findProperty, getMember, withoutNullish } from "../language/members.js"
import { taintsIn, taintThrough, toText } from "../language/to-text.js"
import { noteUse } from "../language/traces.js"
import type { Machine } from "../machine.js"
import { apiMember, unknownApi } from "./api-names.js"
import { isListMethod, listMethod } from "./arrays.js"
import { hasKey, mapMethod } from "./objects.js"
import { PROMISE_METHODS, promiseMethod } from "./promises.js"
import { regexMethod, stringMethod } from "./strings.js"
import { urlMethod } from "./urls.js"
import { schemaMethod } from "./zod/methods.js"

const FUNCTION_METHODS = new Set(["call", "apply", "bind"])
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
  "reduce",
  "sort",
])
/** String methods whose names clients of packages use too. */
const COMMON_NAMES = new Set(["search", "match", "concat", "normalize", "at", "repeat"])

const withItems = (made: Call, items: readonly Item[]): Call => callAt(made, items, made)

export function functionMethod(machine: Machine, target: Value, name: string, made: Call): Value {
  const [self, list = UNDEFINED] = made.args
  const items = name === "apply" ? itemsOf(machine, list, made) : itemsFrom(made.items, 1)
  // `Object.prototype.hasOwnProperty.call(object, key)` is a method call on `object`.
  const borrowed = target.kind === "api" ? /^\w+\.prototype\.(\w+)$/.exec(target.name)?.[1] : undefined
  const run = (all: Call): Value =>
    borrowed && self ? callMethod(machine, self, borrowed, all) : call(machine, target, all, self)
  if (name !== "bind") return run(withItems(made, items))
  return target.kind === "api" && !items.length
    ? target
    : { kind: "native", run: (later) => run(withItems(later, [...items, ...later.items])) }
}

const isText = (value: Value): boolean =>
  value.kind === "text" || value.kind === "literal" || (value.kind === "unknown" && value.type !== undefined)

/** Strings and lists share some methods, so what the model was asked to send decides. */
const takesAsText = (value: Value, name: string): boolean =>
  isText(value) || (value.kind === "taint" && !(isListMethod(name) && isList(value)))

function callOnText(machine: Machine, receiver: Value, name: string, made: Call): Value {
  const text = toText(machine, receiver)
  spendOnText(partsOf(text))
  // No JSON value but a string has these methods, so any other has thrown by now.
  for (const { value } of isListMethod(name) ? [] : optionsOf(receiver))
    if (value.kind === "taint") machine.state.assume(narrowing(value, { type: "string", defined: true }))
  return stringMethod(name)?.(machine, text, made) ?? UNKNOWN
}

const RUNTIME_DATA = /^(?:process\.(?:env|argv|platform)|import\.meta\.|__(?:dir|file)name)/
const OPENCODE_DATA = /^opencode:(?:context|options|input\.(?:directory|worktree))/

/** What an API gave back, as opposed to a module or a client that is still to be called. */
const isData = ({ name }: ApiValue): boolean =>
  name.includes(")") || name.startsWith("?") || RUNTIME_DATA.test(name) || OPENCODE_DATA.test(name)

/** A method whose name shows the data to be a promise, a list, a regex or a string. */
function dataMethod(machine: Machine, data: ApiValue, name: string, made: Call): Value | undefined {
  const [first] = made.args
  const isCallback = isCallable(first) || (first?.kind === "api" && !first.module)
  if (PROMISE_METHODS.has(name)) return promiseMethod(machine, data, name, made)
  if (TAKES_CALLBACK.has(name) && isCallback) return listMethod(machine, data, name, made)
  if ((name === "includes" || name === "has") && !data.taint && first)
    return verdict(hasKey(machine, data, first, made))
  if (name === "test" && first) return regexMethod(machine, data, name, made)
  if (name === "slice") return data
  if (name === "join" && !taintsIn(made.items).length) return toText(machine, data)
  const isString = data.taint !== undefined || !COMMON_NAMES.has(name) || first?.kind === "regex"
  return stringMethod(name) && isString ? callOnText(machine, data, name, made) : undefined
}

function apiMethod(machine: Machine, api: ApiValue, name: string, made: Call): Value {
  // A prepared statement has a `bind` too, which takes its parameters.
  const bindsReceiver = name === "bind" && made.args.length === 1 && made.args[0]?.kind === "api"
  const isOfFunction = FUNCTION_METHODS.has(name) && !isData(api) && api.name !== "Reflect"
  if (bindsReceiver || isOfFunction) return functionMethod(machine, api, name, made)
  const result = isData(api) ? dataMethod(machine, api, name, made) : undefined
  return result ?? call(machine, apiMember(api, name), made)
}

function taintMethod(machine: Machine, taint: Taint, name: string, made: Call): Value {
  const isOpaque = taint.origin.derivation?.isOpaque
  if (isListMethod(name)) return listMethod(machine, taint, name, made)
  if (PROMISE_METHODS.has(name)) return promiseMethod(machine, taint, name, made)
  return isOpaque
    ? apiMethod(machine, { ...unknownApi(UNKNOWN), taint: taint }, name, made)
    : (taintThrough([taint], name) ?? UNKNOWN)
}

function hasOwnMethod(receiver: Value, name: string): boolean {
  if (receiver.kind === "function") return findProperty(receiver.statics, name) !== undefined
  return (
    receiver.kind === "api" ||
    (receiver.kind === "object" && !receiver.builtIn && findProperty(receiver, name) !== undefined)
  )
}

function methodOfOption(machine: Machine, receiver: Value, name: string, made: Call): Value {
  if (stringMethod(name) && takesAsText(receiver, name)) return callOnText(machine, receiver, name, made)
  if (!hasOwnMethod(receiver, name)) {
    if (name === "toString" || name === "valueOf") return name === "toString" ? toText(machine, receiver) : receiver
    if (name === "hasOwnProperty") return verdict(hasKey(machine, receiver, made.args[0] ?? UNDEFINED, made))
    if (isCallable(receiver) && FUNCTION_METHODS.has(name)) return functionMethod(machine, receiver, name, made)
  }
  switch (receiver.kind) {
    case "api":
      return apiMethod(machine, receiver, name, made)
    case "unknown":
      return apiMethod(machine, unknownApi(receiver), name, made)
    case "taint":
      return taintMethod(machine, receiver, name, made)
    case "array":
      return isListMethod(name) ? listMethod(machine, receiver, name, made) : UNKNOWN
    case "regex":
      return regexMethod(machine, receiver, name, made)
    case "promise":
      return PROMISE_METHODS.has(name) ? promiseMethod(machine, receiver, name, made) : UNKNOWN
    case "schema":
      return schemaMethod(machine, receiver.schema, name, made)
    case "object":
      if (receiver.builtIn) return (receiver.builtIn === "Map" ? mapMethod : urlMethod)(machine, receiver, name, made)
  }
  return call(machine, getMember(machine, receiver, name, made), made, receiver)
}

export function callMethod(machine: Machine, value: Value, name: string, made: Call): Value {
  if (machine.state.isDead()) return UNDEFINED
  const receiver = withoutNullish(refresh(value))
  if (name === "slice") for (const bound of made.args) noteUse(machine, bound)
  if (receiver.kind !== "union") return methodOfOption(machine, receiver, name, made)
  // A test of a string that has several forms is one test, which clears whichever form is in use.
  const isString = (option: Value): boolean =>
    takesAsText(option, name) || option.kind === "api" || option.kind === "unknown"
  if (stringMethod(name) && everyOption(receiver, isString)) return callOnText(machine, receiver, name, made)
  return machine.forEachOption(receiver, (option) => methodOfOption(machine, option, name, made))
}
