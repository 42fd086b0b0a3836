import { taintThrough } from "../../../evaluate/domain/heap.js"
import { everyOption } from "../../../evaluate/domain/outcomes.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import { heldEntry } from "../../../evaluate/domain/stored.js"
import {
  type ApiValue,
  NULL,
  type ObjectValue,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { callApi, wrappedFunction } from "../../../evaluate/library/apis.js"
import { apiMember, unknownApi } from "../../../evaluate/runtime/api-names.js"
import { withoutNullish } from "../../../evaluate/runtime/members.js"
import { setEntry } from "../../../evaluate/runtime/stores.js"
import { amended } from "../../../util/quick.js"
import { builtInMethod, libraryFunction, textMethodFor } from "../library/index.js"
import { callOnRecord, callOnRecordClass, instantiate } from "../library/records.js"
import { attribute } from "./attributes.js"
import { extendsApi, initialiseBase, lineageAfter, lineageOf, memberIn, specialMethod } from "./classes.js"
import { callFunction } from "./functions.js"
import { apiNameOf, classOf, isClass, isData, slot, slotIn } from "./kinds.js"
import type { Arguments, Body, Python } from "./python.js"

function callOutside(python: Python, api: ApiValue, args: Arguments): Value {
  const own = libraryFunction(apiNameOf(api) ?? "")
  if (own) return own(python, args, [api])
  // What a package has made of a function, as in `retry(3)(fetch)`, is taken to call it.
  const wrapped = api.taint ? undefined : wrappedFunction(api)
  return wrapped ? call(python, wrapped, args) : callApi(python.machine, api, args.call)
}

/** A call of something that is not known, which gets the receiver along with the arguments. */
function callUnknown(python: Python, receiver: Value, name: string, args: Arguments): Value {
  const api = amended(unknownApi(python.machine), { name: `?.${name}` })
  return callApi(python.machine, api, args.with([...args.items, receiver]).call)
}

function callTarget(python: Python, callee: Value, args: Arguments): Value {
  switch (callee.kind) {
    case "function":
      return callFunction(python, callee, args)
    case "native":
      return callee.run(args.call, callee.bound ?? [], undefined)
    case "api":
      return callOutside(python, callee, args)
    case "unknown":
      return callOutside(python, unknownApi(python.machine, callee), args)
    case "object":
      if (!isClass(callee)) return callMethod(python, callee, "__call__", args)
      return slotIn(callee, "metaclass")
        ? callThroughMetaclass(python, callee, args)
        : instantiate(python, callee, args)
    default:
      return taintThrough([callee, ...args.call.items], "call") ?? UNKNOWN
  }
}

function callThroughMetaclass(python: Python, type: ObjectValue, args: Arguments): Value {
  const own = memberIn(lineageOf(slot(type, "metaclass") as ObjectValue), "__call__")
  return own ? call(python, own, args.with([type, ...args.items])) : instantiate(python, type, args)
}

export function call(python: Python, callee: Value, args: Arguments): Value {
  if (python.machine.state.isDead()) return UNDEFINED
  return python.machine.forEachOption(withoutNullish(callee), (target) => callTarget(python, target, args))
}

/** A method that an instance has from a package's class. That may call the instance's own, as a visitor does. */
function callInherited(python: Python, instance: ObjectValue, name: string, args: Arguments): Value {
  const type = classOf(instance) as ObjectValue
  if (name === "start" && extendsApi(type, /^(?:threading\.Thread|multiprocessing\.Process)$/))
    python.machine.state.perhaps(() => python.invokeMethod(instance, "run", [], args))
  const base = slotIn(instance, "base")
  if (base && base.kind !== "api" && base.kind !== "unknown") return callMethod(python, base, name, args)
  const known = callOnRecord(python, instance, name, args)
  if (known) return known
  return base
    ? callMethod(python, base, name, args.with([...args.items, instance]))
    : callUnknown(python, instance, name, args)
}

/** `super().name(…)`, where no class of the project has that method. */
function callForeignSuper(python: Python, self: Value, name: string, args: Arguments): Value {
  if (self.kind !== "object") return callUnknown(python, self, name, args)
  if (isClass(self)) {
    if (name === "__call__") return instantiate(python, self, args)
    return name === "__new__" ? amended(python.machine.object(args), { prototype: self }) : NULL
  }
  if (name === "__setattr__") setEntry(python.machine, self, args.first, args.at(1) ?? UNKNOWN, args)
  else if (name === "__init__") initialiseBase(python, self, args)
  else if (name !== "__post_init__") return callInherited(python, self, name, args)
  return NULL
}

function methodOfObject(python: Python, object: ObjectValue, name: string, args: Arguments): Value {
  const { machine } = python
  if (python.typeOf(object) === "super") {
    const member = memberIn(lineageAfter(object), name)
    if (name === "__new__" && member) return call(python, member, args)
    if (!member)
      return machine.forEachOption(slot(object, "self"), (self) => callForeignSuper(python, self, name, args))
  }
  const isOwn = object.properties.has(name)
  if (
    classOf(object) &&
    !isOwn &&
    !specialMethod(object, name, "__getattr__") &&
    object.others.value.kind === "literal"
  )
    return callInherited(python, object, name, args)
  if (isClass(object) && !memberIn(lineageOf(object), name)) {
    if (name === "__new__") return callForeignSuper(python, object, name, args)
    const known = callOnRecordClass(python, object, name, args)
    if (known) return known
  }
  const method = attribute(python, object, name, args)
  const isMissing = !isOwn && (method === UNKNOWN || everyOption(method, ({ kind }) => kind === "taint"))
  return isMissing && python.typeOf(object) !== "module"
    ? callUnknown(python, object, name, args)
    : call(python, method, args)
}

function methodOfOption(python: Python, receiver: Value, name: string, args: Arguments): Value {
  const { machine } = python
  const onText = textMethodFor(receiver, name, args)
  if (onText) return onText(python, python.text(receiver, args), args)
  const own = builtInMethod(python, receiver, name)
  if (own) return own(python, receiver, args)
  switch (receiver.kind) {
    case "object":
      return methodOfObject(python, receiver, name, args)
    case "taint":
      return call(python, apiMember(machine, amended(unknownApi(machine), { taint: receiver }), name), args)
    case "api":
    case "unknown":
    case "function":
      return call(python, attribute(python, receiver, name, args), args)
    default:
      return callUnknown(python, receiver, name, args)
  }
}

export function callMethod(python: Python, value: Value, name: string, args: Arguments): Value {
  if (python.machine.state.isDead()) return UNDEFINED
  const receiver = withoutNullish(refresh(value))
  // A test of a text that has several forms is one test, which clears whichever form is in use.
  const onText = receiver.kind === "union" ? textMethodFor(receiver, name, args) : undefined
  if (onText) return onText(python, python.text(receiver, args), args)
  return python.machine.forEachOption(receiver, (option) => methodOfOption(python, option, name, args))
}

/**
 * A package's decorator is taken to leave a function as it is. Where it belongs to an object, as `@app.route("/")`
 * does, that object keeps the function and may call it later.
 */
export const decorate: Body = (python, args) => {
  const { machine } = python
  const target = args.at(1) ?? UNKNOWN
  return machine.forEachOption(withoutNullish(args.first), (decorator) => {
    const isKnown =
      decorator.kind !== "unknown" && (decorator.kind !== "api" || libraryFunction(apiNameOf(decorator) ?? ""))
    if (isKnown && decorator.kind !== "literal") return python.invoke(decorator, [target], args)
    const owner = decorator.kind === "api" ? /^(.*\))\.\w+(?:\(\))?$/.exec(decorator.name)?.[1] : undefined
    if (owner && decorator.kind === "api" && isData(decorator))
      machine.state.add(decorator.stored, heldEntry(owner, target))
    return target
  })
}
