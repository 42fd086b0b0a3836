import { isBuiltin } from "node:module"
import { ts } from "ts-morph"
import { amended, flatMap } from "../../util/quick.js"
import { unlessInside } from "../../util/unless-inside.js"
import type { Cell } from "../domain/cell.js"
import type { Site } from "../domain/code.js"
import { forEachReachable, taintPassedOn, taintsIn, taintThrough } from "../domain/heap.js"
import { thrownSince } from "../domain/history.js"
import { flatItems } from "../domain/items.js"
import { everyOption } from "../domain/outcomes.js"
import { storedAround } from "../domain/stored.js"
import { isList } from "../domain/taint.js"
import { anyOf } from "../domain/union.js"
import {
  type ApiValue,
  type Call,
  isCallable,
  isPrimitive,
  type Item,
  type ObjectValue,
  optionsOf,
  SOME_NUMBER,
  stringOf,
  type Taint,
  UNDEFINED,
  type Value,
} from "../domain/values.js"
import { callAt, type Machine } from "../machine.js"
import { apiResult, callbackParameter, unknownApi } from "../runtime/api-names.js"
import { unwrapped } from "../runtime/awaiting.js"
import { drivenResult } from "../runtime/generators.js"
import { hold, type Purpose } from "../runtime/holding.js"
import { itemsOf } from "../runtime/iteration.js"
import { startJob } from "../runtime/jobs.js"
import { setMember, storeInAliases, storeInside } from "../runtime/stores.js"
import { storeOfCall } from "../runtime/summary-objects.js"
import { usesArguments } from "../syntax.js"
import { decodedIfDecoder } from "./text/codecs.js"

// The evaluator does not read packages. A call of one, or of a built-in with no model, may do all that code can do with
// what it is given: return it, store it in its receiver or in another argument, and call any function in it.

const CALLBACK_PARAMETERS = [0, 1, 2, 3]

/** The methods of data structures, which keep their arguments and call none of them. */
const KEEPS = /\.(?:push|unshift|splice|fill|add|set|concat|get|has|delete|indexOf|includes)$/

const isContainerMethod = ({ module, name }: ApiValue): boolean => (module === "?" || module === "") && KEEPS.test(name)

/** The functions of a package or a global after which the package itself holds their arguments. */
const STORES =
  /\.(?:set|put|add|push|append|enqueue|insert|save|store|update|on|once|emit|subscribe|publish|use|register)\w*$/

/** What `process.on` is given is not within reach of `process.env`. */
const LISTENERS = "process.emit"

/** The parts of a built-in object are connected, as the two ends of a `TransformStream` are. */
function holderOf({ name, module }: ApiValue): string {
  if (name === "process") return LISTENERS
  return module === "" && name.includes("()") ? name.slice(0, name.indexOf("()") + "()".length) : name
}

/** `cache.set(…)` stores, while `client.createIssue(…)` sends its arguments elsewhere. */
function purposeOf({ name, module }: ApiValue): Purpose {
  if (/\.(?:set|put|add|push|unshift|append|enqueue)(?:Item)?$/.test(name)) return "store"
  return module === "" || isBuiltin(module) ? "other" : "request"
}

const isRuntimeFunction = (value: Value): boolean =>
  value.kind === "api" && isBuiltin(value.module) && /^[\w/]+\.[a-z]\w*$/.test(value.name)

/** One call of something that is not known. */
export interface UnknownCall {
  readonly api: ApiValue
  readonly made: Call
  /** The taint in its arguments. */
  readonly taints: readonly Taint[]
  /** Whether a function is within reach of its arguments. */
  readonly holdsCode: boolean
  /** The project's object that has inherited the method, as from `EventEmitter`. Callbacks get it as `this`. */
  readonly instance?: Value
}

interface Callback {
  readonly callee: Value
  readonly self?: Value
}

/** The functions that some values lead to. A class's methods count only when there is taint to call them with. */
function reachableFunctions(values: readonly Item[], withMethods: boolean, throughApis: boolean): Callback[] {
  const found = new Map<Value, Callback>()
  const add = (cell: Cell<Value>, self: Value): void => {
    for (const { value } of optionsOf(cell.value))
      if (isCallable(value) && !found.get(value)?.self) found.set(value, { callee: value, self })
  }
  forEachReachable(
    values,
    (value) => {
      if (isCallable(value) && !found.has(value)) found.set(value, { callee: value })
      if (value.kind !== "object") return
      for (let holder: ObjectValue | undefined = value; holder; holder = withMethods ? holder.prototype : undefined)
        for (const [name, cell] of holder.properties) if (!name.startsWith("#")) add(cell, value)
    },
    throughApis,
  )
  return [...found.values()].filter(({ callee }) => callee.kind !== "function" || !ts.isClassLike(callee.node))
}

/** The functions among the arguments, and in a run also those that are properties of one. */
export function directCallbacks({ task }: Machine, { args }: Call): Callback[] {
  const given = flatMap(args, (value) => optionsOf(value).map((option) => option.value))
  const inObjects = flatMap(given, (self) =>
    self.kind === "object" && task.kind === "run"
      ? [...self.properties.values()].map((cell) => ({ callee: cell.value, self }))
      : [],
  )
  return [...given.map((callee) => ({ callee })), ...inObjects].filter(
    ({ callee }) => isCallable(callee) && !callee.isGetter,
  )
}

/** A stub such as `preventDefault() {}`. */
function doesNothing(callee: Value): boolean {
  if (callee.kind !== "function" || ts.isClassLike(callee.node)) return false
  const { body, parameters } = callee.node
  return body !== undefined && ts.isBlock(body) && !body.statements.length && !parameters.length
}

const takesArguments = (callee: Value): boolean =>
  callee.kind !== "function" ||
  ts.isClassLike(callee.node) ||
  callee.node.parameters.length > 0 ||
  usesArguments(callee.node, callee.scope.source)

/**
 * Lets outside code call a function at any later time and any number of times. `parameters` is asked anew for each
 * call, and `keep` is told of each result.
 */
export function callBack(
  machine: Machine,
  { callee, self }: Callback,
  site: Site,
  parameters: () => readonly Item[],
  keep?: (result: Value) => void,
): void {
  const { state, task } = machine
  if (doesNothing(callee)) return
  if (callee.kind === "function") task.count(callee.node, "called back")
  const call = (): void => {
    const made = callAt(site, takesArguments(callee) ? parameters() : [], { isAwaited: true })
    const result = unwrapped(machine, machine.call(callee, made, self))
    if (!state.isDead()) keep?.(drivenResult(machine, result))
  }
  // A bound method of a package, as in `child.on("line", parent.emit.bind(parent))`, can lead back to itself with no
  // frame that would show the recursion. The outer call is repeated with all that the inner one would have been given.
  const once = (): void => state.perhaps(callee.kind === "native" ? () => unlessInside(callee, call) : call)
  if (task.kind === "run") startJob(machine, site, () => machine.repeat(site, once))
  else once()
}

/** The object that a method is called on. Undefined for a call of a plain function. */
function receiverOf(api: ApiValue): ApiValue | undefined {
  const dot = api.name.lastIndexOf(".")
  return dot > 0 && !api.name.endsWith(")") ? amended(api, { name: api.name.slice(0, dot) }) : undefined
}

/** `settings.files.push(name)` adds an item to data that is not known. Says whether the call was such a one. */
export function addToUnknownList(machine: Machine, api: ApiValue, made: Call): boolean {
  const list =
    /\.(?:push|unshift|splice)$/.test(api.name) && (api.isKnown || api.host !== undefined || api.module === "?")
      ? receiverOf(api)
      : undefined
  if (!list || list.stored === machine.globals || (api.name.endsWith(".splice") && made.args.length < 3)) return false
  for (const value of made.args) setMember(machine, list, SOME_NUMBER, value, made)
  return true
}

/** Each object among the arguments may be filled from the others, as `merge(options, overrides)` does. */
function storeInArguments(machine: Machine, { api, made }: UnknownCall, receiver: ApiValue): void {
  made.args.forEach((target, index) => {
    if (everyOption(target, (option) => isPrimitive(option) || isCallable(option))) return
    const taint = taintThrough([receiver, ...made.args.filter((_, other) => other !== index)], api.name)
    if (taint) storeInside(machine, [target], taint, made)
  })
}

function callbacksOf(machine: Machine, { api, made, taints, holdsCode }: UnknownCall, receiver: ApiValue): Callback[] {
  const { task } = machine
  if (task.kind === "load" || isContainerMethod(api)) return []
  if (task.kind === "call") return directCallbacks(machine, made)
  // A function that an earlier call was given is a job by now. It has to run at once only for new taint.
  const isDue = ({ callee }: Callback): boolean =>
    callee.kind === "function" &&
    !task.stack.some(({ closure }) => closure.node === callee.node) &&
    (taints.length > 0 || task.count(callee.node, "called back") === 1)
  const given = holdsCode ? reachableFunctions(made.items, taints.length > 0, false) : []
  // The functions that an argument has been given have seen its own taint already, as with the nodes of a parsed tree.
  const isFed = (index: number): boolean => taintsIn(made.args.filter((_, other) => other !== index)).length > 0
  const holders = made.args.filter(
    (value, index) => holdsCode && !isPrimitive(value) && (!taints.length || isFed(index)),
  )
  const earlier = reachableFunctions([receiver, ...holders], false, true).filter(
    (each) => !given.some(({ callee }) => callee === each.callee) && isDue(each),
  )
  const bound = storedAround(receiver).flatMap(({ value }) =>
    value.kind === "native" && taints.length ? { callee: value } : [],
  )
  // In `pMap(commands, execSync)`, the callback is itself a sink.
  const sinks = taints.length ? made.args.filter(isRuntimeFunction).map((callee) => ({ callee })) : []
  return [...given, ...earlier, ...bound, ...sinks]
}

const isOfRuntime = ({ module }: ApiValue): boolean => module === "" || isBuiltin(module)

/** A view such as `new Uint8Array(buffer)` writes through to what it was made from, and a stream to its pipes. */
function passOn(machine: Machine, receiver: ApiValue, args: readonly Value[]): void {
  const reached = new Map(isOfRuntime(receiver) ? [[receiver.stored, receiver]] : [])
  for (const holder of reached.values())
    for (const { value } of storedAround(holder)) {
      const isLinked = value.kind === "api" && isOfRuntime(value) && !value.isKnown && value.stored !== machine.globals
      if (!isLinked || reached.has(value.stored) || args.includes(value)) continue
      reached.set(value.stored, value)
      hold(machine, value.stored, holderOf(value), args)
    }
}

/** A test of `get(args, "name")` says nothing of `get(args, "path")`, so the constant is part of a result's identity. */
const echoKey = ({ api, made }: UnknownCall): string => api.name + (stringOf(made.args[1]) ?? "")

/** Over-approximates a call. The result is an API that holds all that the call could have put into it. */
export function callUnknown(machine: Machine, call: UnknownCall): ApiValue {
  const { api, made } = call
  const { globals, task } = machine
  const owner = receiverOf(api)
  const receiver = owner ?? api
  const isOnInstance = owner !== undefined && api.stored !== globals
  // In a store that several calls share, each would go on to call the functions of all the others.
  const stored = isOnInstance ? api.stored : call.holdsCode ? machine.state.cell(UNDEFINED) : storeOfCall(machine, made)
  const result = apiResult(api, made.args, stored)
  const path = result.name.slice(0, -"()".length)
  const callbacks = callbacksOf(machine, call, receiver)
  const echo =
    task.kind === "run"
      ? decodedIfDecoder(api, made, taintThrough([receiver, ...call.taints], echoKey(call)))
      : undefined
  // `set(object, path, value)` writes into its first argument, unlike a map's `set(key, value)`.
  const setsPath = !isOnInstance && made.args.length > 2 && made.args[0]?.kind === "object" && api.name.endsWith(".set")
  if (echo && (setsPath || !KEEPS.test(api.name))) storeInArguments(machine, call, receiver)
  storeInAliases(machine, api, made.args, made)
  const objects = made.args.filter((value) => !everyOption(value, isPrimitive))
  if (isOnInstance || (owner && owner.name !== "?" && STORES.test(api.name) && !setsPath))
    hold(machine, api.stored, holderOf(receiver), made.args, purposeOf(api))
  if (isOnInstance && call.taints.length) passOn(machine, receiver, made.args)
  if (!isOnInstance) hold(machine, stored, path, storedAround(receiver).length ? [receiver, ...objects] : objects)

  // What one callback throws may be handed to another, as a retry helper does with its `onFailedAttempt`.
  const thrown = machine.state.cell(UNDEFINED)
  const [first] = made.args
  const list = first && (first.kind === "array" || (first.kind === "taint" && isList(first))) ? first : undefined
  const parameters = (): Value[] => {
    const inputs = [receiver, ...made.items, amended(result, { taint: undefined }), thrown.value]
    const taint = task.kind === "run" ? taintPassedOn(inputs, api.name) : undefined
    const all: Value[] = CALLBACK_PARAMETERS.map((index) => callbackParameter(api, index, stored, taint))
    // A helper such as `pMap(list, fn)` hands its callback the items.
    const items = list ? flatItems(itemsOf(machine, list, made)).filter((item) => !isCallable(item)) : []
    return items.length ? [anyOf(items), ...all.slice(1)] : all
  }
  // The methods in a constructor's options run on the new object, as in `new Readable({ read() { this.push(text) } })`.
  const selfOf = ({ self = call.instance ?? owner }: Callback): Value | undefined =>
    made.isNew && self?.kind === "object" && isBuiltin(api.module) ? result : self
  for (const callback of callbacks) {
    const from = machine.state.history.length
    callBack(machine, { callee: callback.callee, self: selfOf(callback) }, made, parameters, (value) =>
      hold(machine, stored, path, [value]),
    )
    for (const error of callbacks.length > 1 ? thrownSince(machine.state, from) : [])
      if (error.kind !== "native" && taintsIn([error]).length) machine.state.add(thrown, error)
  }
  return amended(result, { taint: echo })
}

/** A method of a built-in value that has no model. It may return or call whatever the receiver holds. */
export function callUnknownMethod(machine: Machine, receiver: Value, name: string, made: Call): Value {
  const withReceiver = callAt(made, [receiver, ...made.items], made)
  const api = amended(unknownApi(machine), { name: `?.${name}` })
  return callUnknown(machine, { api, made: withReceiver, taints: taintsIn(withReceiver.items), holdsCode: true })
}
