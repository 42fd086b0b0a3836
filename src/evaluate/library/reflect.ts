import { ts } from "ts-morph"
import { amended } from "../../util/quick.js"
import type { Site } from "../domain/code.js"
import { serialOf } from "../domain/keys.js"
import { hasTaint } from "../domain/text-taints.js"
import { anyOf, mapOptions } from "../domain/union.js"
import {
  type Call,
  constantOf,
  EMPTY_STRING,
  isCallable,
  isNullish,
  literal,
  optionsOf,
  SOME_BOOLEAN,
  stringOf,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import { callAt, type Machine } from "../machine.js"
import { deleteMember } from "../runtime/deleting.js"
import { entriesOf, entryItems, itemsOf } from "../runtime/iteration.js"
import { entryOf, getComputed, getMember, throughProxy } from "../runtime/members.js"
import {
  asGetter,
  findProperty,
  ownKeys,
  prototypeOf,
  setPrototype,
  setterKey,
  setterKeyFor,
  staticsOf,
  symbolKey,
} from "../runtime/properties.js"
import { setEntry, setInObject, setMember } from "../runtime/stores.js"
import { toText } from "../runtime/to-text.js"
import { firstOf, type Functions, type LibraryFunction } from "./arguments.js"
import { callUnknownMethod } from "./unknown-calls.js"

/** `Object.defineProperty`. A getter stays one, so that an export which a bundler defines this way is read late. */
function define(machine: Machine, target: Value, key: Value, descriptor: Value, site: Site): void {
  if (stringOf(key) === "__esModule" || (key.kind === "api" && key.name.startsWith("Symbol."))) return
  if (target.kind === "object" && target.builtIn === "Proxy") {
    throughProxy(machine, target, "defineProperty", [key, descriptor], site, (inner) => {
      define(machine, inner, key, descriptor, site)
      return UNDEFINED
    })
    return
  }
  const [getter, setter, value] = ["get", "set", "value"].map((name) => getMember(machine, descriptor, name, site)) as [
    Value,
    Value,
    Value,
  ]
  const put = (name: Value, content: Value): void => {
    for (const { value: holder } of optionsOf(target)) {
      const own = holder.kind === "function" ? staticsOf(machine, holder) : holder
      if (own.kind === "object" && !own.builtIn) setEntry(machine, own, name, content, site, target.kind !== "union")
      else
        setMember(
          machine,
          own,
          name,
          isCallable(content) && content.isGetter ? machine.invoke(content, [], site, own) : content,
          site,
        )
    }
  }
  const hasCode = (accessor: Value): boolean => optionsOf(accessor).some((option) => isCallable(option.value))
  if (hasCode(setter)) put(setterKeyFor(key), setter)
  if (hasCode(getter)) put(key, asGetter(isNullish(value) ? getter : anyOf([getter, value])))
  else if (
    !hasCode(setter) &&
    !(value === UNDEFINED && descriptor.kind === "object" && !findProperty(descriptor, "value"))
  )
    put(key, value)
}

/** `__defineGetter__` and `__defineSetter__`. */
export function defineAccessor(machine: Machine, target: Value, side: "get" | "set", call: Call): Value {
  define(machine, target, firstOf(call), machine.object(call, { [side]: call.args[1] ?? UNDEFINED }), call)
  return UNDEFINED
}

function defineAll(machine: Machine, target: Value, descriptors: Value | undefined, site: Site): Value {
  for (const { key, value } of entriesOf(machine, descriptors ?? UNDEFINED, site))
    define(machine, target, key, value, site)
  return target
}

function descriptorOf(machine: Machine, holder: Value, key: Value, site: Site): Value {
  const [own, setter] = [String(constantOf(key)), setterKey(String(constantOf(key)))].map((name) =>
    holder.kind === "object" && key.kind === "literal" ? findProperty(holder, name)?.value : undefined,
  )
  const isGetter = isCallable(own) && own.isGetter
  const content: Record<string, Value> = isGetter
    ? { get: amended(own, { isGetter: false }) }
    : { value: getComputed(machine, holder, key, site) }
  return machine.object(site, {
    ...content,
    ...(setter && { set: setter }),
    enumerable: SOME_BOOLEAN,
    writable: SOME_BOOLEAN,
    configurable: SOME_BOOLEAN,
  })
}

function descriptorsOf(machine: Machine, call: Call): Value {
  const descriptors = machine.object(call)
  const holder = firstOf(call)
  const setters = holder.kind === "object" ? ownKeys(holder, true).filter((key) => key.startsWith(setterKey(""))) : []
  const keys = [
    ...entriesOf(machine, holder, call).map(({ key }) => key),
    ...setters.map((key) => literal(key.slice(setterKey("").length))),
  ]
  for (const key of keys) setEntry(machine, descriptors, key, descriptorOf(machine, holder, key, call), call)
  return descriptors
}

function create(machine: Machine, call: Call): Value {
  const object = machine.object(call)
  const { unrepeatables } = machine.task
  setPrototype(machine, object, firstOf(call))
  machine.task.unrepeatables = unrepeatables
  return defineAll(machine, object, call.args[1], call)
}

/** `Reflect.construct`. Compilers call a parent's constructor this way, with the subclass as the third argument. */
function construct(machine: Machine, [target, list, subclass]: readonly [Value, Value, Value], call: Call): Value {
  const items = itemsOf(machine, list, call)
  const prototype = subclass.kind === "function" ? prototypeOf(machine, subclass) : undefined
  if (prototype && target.kind === "function" && !ts.isClassLike(target.node)) {
    const instance = amended(machine.object(call), { prototype })
    return mapOptions(machine.invoke(target, items, call, instance), (result) =>
      result.kind === "literal" ? instance : result,
    )
  }
  const instance = machine.call(target, callAt(call, items, { isNew: true }))
  if (prototype) setPrototype(machine, instance, prototype)
  return instance
}

function newProxy(machine: Machine, call: Call): Value {
  const [target = UNDEFINED, handler = UNDEFINED] = call.args
  return amended(machine.object(call, { [symbolKey("target")]: target, [symbolKey("handler")]: handler }), {
    builtIn: "Proxy",
  })
}

/** A symbol is held as a key that no string of the code can equal. One with a tainted description is not known. */
function newSymbol(machine: Machine, call: Call, place: string): Value {
  const description = call.args.length ? toText(machine, firstOf(call)) : EMPTY_STRING
  if (hasTaint(description)) return callUnknownMethod(machine, UNDEFINED, "Symbol", call)
  return literal(symbolKey(`symbol ${stringOf(description) ?? ""} ${place}`))
}

/** The keys of an object, with its symbols. */
const allKeys: LibraryFunction = (machine, call) => {
  const holder = firstOf(call)
  const symbols =
    holder.kind === "object" ? ownKeys(holder, true).filter((key) => key.startsWith(symbolKey("symbol "))) : []
  return machine.array([...entryItems(machine, holder, call, ({ key }) => key), ...symbols.map(literal)], call)
}

const withArguments =
  (run: (machine: Machine, args: readonly [Value, Value, Value], call: Call) => Value | void): LibraryFunction =>
  (machine, call) => {
    const [first = UNDEFINED, second = UNDEFINED, third = UNDEFINED] = call.args
    return run(machine, [first, second, third], call) ?? first
  }

export const reflectFunctions = (): Functions => ({
  "Reflect.apply": withArguments((machine, [target, self, list], call) =>
    machine.invoke(target, itemsOf(machine, list, call), call, self),
  ),
  "Reflect.construct": withArguments(construct),
  "Reflect.get": withArguments((machine, [holder, key, receiver], call) =>
    holder.kind === "object" &&
    !holder.builtIn &&
    key.kind === "literal" &&
    receiver !== UNDEFINED &&
    findProperty(holder, String(key.value))
      ? entryOf(machine, holder, String(key.value), call, receiver)
      : getComputed(machine, holder, key, call),
  ),
  "Reflect.set": withArguments((machine, [holder, key, value], call) => {
    const receiver = call.args[3]
    const isApart = receiver?.kind === "object" && !receiver.builtIn && receiver !== holder
    // A setter runs on the receiver, and a plain value is stored there.
    if (isApart && holder.kind === "object") setInObject(machine, holder, key, value, call, false, receiver)
    else setMember(machine, holder, key, value, call)
    if (isApart) setEntry(machine, receiver, key, value, call, false)
    return SOME_BOOLEAN
  }),
  "Reflect.deleteProperty": withArguments((machine, [holder, key], call) => deleteMember(machine, holder, key, call)),
  "Reflect.ownKeys Object.getOwnPropertySymbols": allKeys,
  "Object.defineProperty Reflect.defineProperty": withArguments((machine, [target, key, descriptor], call) =>
    define(machine, target, key, descriptor, call),
  ),
  "Object.defineProperties": withArguments((machine, [target, descriptors], call) =>
    defineAll(machine, target, descriptors, call),
  ),
  "Object.getOwnPropertyDescriptor Reflect.getOwnPropertyDescriptor": withArguments((machine, [holder, key], call) =>
    descriptorOf(machine, holder, key, call),
  ),
  "Object.getOwnPropertyDescriptors": descriptorsOf,
  "Object.create": create,
  "Object.setPrototypeOf Reflect.setPrototypeOf": withArguments((machine, [object, prototype]) =>
    setPrototype(machine, object, prototype),
  ),
  "Object.getPrototypeOf Reflect.getPrototypeOf": withArguments((_, [object]) =>
    mapOptions(
      object,
      (option) =>
        (option.kind === "object"
          ? (option.prototype ?? option.spread)
          : option.kind === "function"
            ? option.parent
            : undefined) ?? UNKNOWN,
    ),
  ),
  "util.inherits": withArguments((machine, [child, parent], call) => {
    setMember(machine, child, literal("super_"), parent, call)
    setPrototype(machine, getMember(machine, child, "prototype", call), getMember(machine, parent, "prototype", call))
  }),
  Proxy: newProxy,
  "Proxy.revocable": (machine, call) => machine.object(call, { proxy: newProxy(machine, call), revoke: UNKNOWN }),
  Symbol: (machine, call) => {
    // A helper that makes symbols gives another one to each of its callers.
    const places = [call, machine.task.frames.at(-1)?.caller ?? call]
    return newSymbol(machine, call, places.map(({ node }) => serialOf(node)).join())
  },
  "Symbol.for": (machine, call) => newSymbol(machine, call, ""),
})
