import type { Site } from "../../../evaluate/domain/code.js"
import { taintThrough } from "../../../evaluate/domain/heap.js"
import { everyOption } from "../../../evaluate/domain/outcomes.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import { anyOf, keepOptions, mapOptions } from "../../../evaluate/domain/union.js"
import {
  type ApiValue,
  type Closure,
  literal,
  MISSING,
  type ObjectValue,
  SOME_STRING,
  stringOf,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { apiMember } from "../../../evaluate/runtime/api-names.js"
import { entryOf, getComputed, getMember, mayBeKey, withoutNullish } from "../../../evaluate/runtime/members.js"
import { findProperty, isOpen, ownKeys, staticsOf } from "../../../evaluate/runtime/properties.js"
import { setEntry, setMember } from "../../../evaluate/runtime/stores.js"
import { pathAttribute } from "../library/paths.js"
import { signatureOf } from "../lowering/definitions.js"
import { callSpecial, described, foreignBasesOf, lineageAfter, lineageOf, memberIn, specialMethod } from "./classes.js"
import { methodOf } from "./functions.js"
import { alternativesOf, apiNameOf, attributesOf, classOf, isClass, isText, slot, slotIn } from "./kinds.js"
import type { Python } from "./python.js"
import { fieldIn } from "./subscripts.js"

const known = (values: readonly (Value | undefined)[]): Value | undefined => {
  const present = values.filter((value) => value !== undefined)
  return present.length ? anyOf(present) : undefined
}

/** An own attribute, and whether the object has it on every path. */
function ownAttribute(
  { machine }: Python,
  object: ObjectValue,
  name: string,
  site: Site,
): [Value | undefined, boolean] {
  const stored = refresh(object.properties.get(name)?.value ?? MISSING)
  const open = isOpen(object) ? entryOf(machine, attributesOf(object), name, site) : UNDEFINED
  const value = stored === MISSING ? open : stored
  const isThere = (option: Value): boolean => option !== MISSING && option !== UNDEFINED
  const isCertain = stored !== MISSING && everyOption(stored, isThere)
  return [isThere(value) ? keepOptions(value, isThere) : undefined, isCertain]
}

function instanceAttribute(python: Python, instance: ObjectValue, type: ObjectValue, name: string, site: Site): Value {
  if (name === "__class__") return type
  const [own, isCertain] = ownAttribute(python, instance, name, site)
  const member = memberIn(lineageOf(type), name)
  if (own && isCertain && !(member && specialMethod(member, "__set__"))) return own
  if (member) return known([own, described(python, member, instance, type, site)]) ?? UNKNOWN
  const base = slotIn(instance, "base")
  const computed = callSpecial(python, instance, "__getattr__", [literal(name)], site)
  // A job that reads an attribute before it is set has to hear of the write.
  if (!own) entryOf(python.machine, instance, name, site)
  return known([own, computed, base && python.attribute(base, name, site)]) ?? UNKNOWN
}

function classAttribute(python: Python, type: ObjectValue, name: string, site: Site): Value {
  const member = memberIn(lineageOf(type), name)
  if (member) return described(python, member, undefined, type, site)
  const inherited = foreignBasesOf(type).map((base) => python.attribute(base, name, site))
  return known([ownAttribute(python, type, name, site)[0], ...inherited]) ?? UNKNOWN
}

function superAttribute(python: Python, proxy: ObjectValue, name: string, site: Site): Value {
  const member = memberIn(lineageAfter(proxy), name)
  if (!member) return methodOf(python, proxy, name)
  return python.machine.forEachOption(slot(proxy, "self"), (self) =>
    isClass(self)
      ? described(python, member, undefined, self as ObjectValue, site)
      : described(python, member, self, classOf(self) ?? (slot(proxy, "class") as ObjectValue), site),
  )
}

function objectAttribute(python: Python, object: ObjectValue, name: string, site: Site): Value {
  if (name === "__dict__") return attributesOf(object)
  // A class pattern, as in `case Job(name)`, reads attributes by their position.
  if (name.startsWith("#")) return computedAttribute(python, object, SOME_STRING, site, false)
  const type = classOf(object)
  if (type) return instanceAttribute(python, object, type, name, site)
  if (isClass(object)) return classAttribute(python, object, name, site)
  if (python.typeOf(object) === "super") return superAttribute(python, object, name, site)
  if (python.library.hasBuiltInMethod(python, object, name)) return methodOf(python, object, name)
  const [own] = ownAttribute(python, object, name, site)
  const isComplete = python.typeOf(object) === "module" || python.typeOf(object) === "namespace"
  return (
    own ??
    python.library.builtInAttribute(python, object, name, site) ??
    (isComplete ? undefined : taintThrough([object], name)) ??
    UNKNOWN
  )
}

function functionAttribute({ machine }: Python, closure: Closure, name: string, site: Site): Value {
  if (closure.statics && findProperty(closure.statics, name)) return entryOf(machine, closure.statics, name, site)
  if (name === "__call__" || name === "__func__") return closure
  return name === "__name__" ? literal(signatureOf(closure.node)?.name ?? "") : UNKNOWN
}

function apiAttribute(python: Python, api: ApiValue, name: string, site: Site): Value {
  const path = `${apiNameOf(api)}.${name}`
  if (path === "sys.argv") python.process.optionalFlags.noteReadAsWords()
  if (findProperty(python.system, path)) return entryOf(python.machine, python.system, path, site)
  return python.library.constantNamed(path) ?? fieldIn(python, api, name, site)
}

function attributeOfOption(python: Python, value: Value, name: string, site: Site): Value {
  if (value.kind === "object") return objectAttribute(python, value, name, site)
  if (value.kind === "function") return functionAttribute(python, value, name, site)
  if (value.kind === "api") return apiAttribute(python, value, name, site)
  if (name.startsWith("#")) return value
  const ofPath = isText(value) ? pathAttribute(python, value, name, site) : undefined
  if (ofPath) return ofPath
  if (python.library.hasBuiltInMethod(python, value, name)) return methodOf(python, value, name)
  if (value.kind === "array" && findProperty(value.named, name)) return getMember(python.machine, value, name, site)
  if (value.kind === "taint" || (value.kind === "unknown" && !value.type)) return fieldIn(python, value, name, site)
  return taintThrough([value], name) ?? UNKNOWN
}

export function attribute(python: Python, holder: Value, name: string, site: Site): Value {
  if (holder.kind !== "union") return attributeOfOption(python, holder, name, site)
  const present = withoutNullish(holder)
  const read = (option: Value): Value => attributeOfOption(python, option, name, site)
  // Only a member of a class can be a property, whose code needs a path of its own.
  return alternativesOf(present).some((option) => specialMethod(option, name, "__getattr__"))
    ? python.machine.forEachOption(present, read)
    : mapOptions(present, read)
}

/** `getattr(holder, key)`. A name that is not constant may be any that fits its constant parts. */
export function computedAttribute(python: Python, holder: Value, key: Value, site: Site, withClass = true): Value {
  const { machine } = python
  return machine.forEachOption(key, (name) => {
    const constant = stringOf(name)
    if (constant !== undefined) return attribute(python, holder, constant, site)
    return machine.forEachOption(holder, (object) => {
      if (object.kind === "api") return apiMember(machine, object, "?")
      if (object.kind !== "object") return getComputed(machine, object, name, site)
      const type = isClass(object) ? object : withClass ? classOf(object) : undefined
      const names = new Set([object, ...(type ? lineageOf(type) : [])].flatMap((each) => ownKeys(each)))
      const fitting = [...names].filter((each) => mayBeKey(name, each) && !each.startsWith("__"))
      const unnamed = isOpen(object) ? getComputed(machine, attributesOf(object), name, site) : UNDEFINED
      const values = machine.forEachOption(anyOf(fitting.map(literal)), (each) =>
        each === UNDEFINED ? each : attribute(python, object, stringOf(each) ?? "", site),
      )
      return anyOf([values, unnamed, callSpecial(python, object, "__getattr__", [name], site) ?? UNDEFINED])
    })
  })
}

function setInInstance(python: Python, instance: ObjectValue, key: Value, value: Value, site: Site): void {
  const member = specialMethod(instance, stringOf(key) ?? "")
  if (callSpecial(python, instance, "__setattr__", [key, value], site)) return
  if (member && callSpecial(python, member, "__set__", [instance, value], site)) return
  const setter = python.typeOf(member) === "property" ? slotIn(member, "setter") : undefined
  if (setter) python.invoke(setter, [instance, value], site)
  else setEntry(python.machine, instance, key, value, site)
}

export function setAttribute(python: Python, holder: Value, key: Value, value: Value, site: Site): void {
  const { machine, system } = python
  machine.forEachOption(withoutNullish(holder), (target) => {
    const path = `${apiNameOf(target)}.${stringOf(key)}`
    if (target.kind === "api" && findProperty(system, path)) setEntry(machine, system, literal(path), value, site)
    else if (target.kind === "function") setEntry(machine, staticsOf(machine, target), key, value, site)
    else if (target.kind !== "object") setMember(machine, target, key, value, site)
    else if (classOf(target)) setInInstance(python, target, key, value, site)
    else setEntry(machine, target, key, value, site)
    return UNDEFINED
  })
}

/** Whether some alternative of a value is an object of the project that surely lacks an attribute. */
export function mayLack(python: Python, holder: Value, name: string, site: Site): boolean {
  return alternativesOf(holder).some((option) => {
    if (option.kind !== "object") return true
    const type = isClass(option) ? option : classOf(option)
    return !ownAttribute(python, option, name, site)[1] && !(type && memberIn(lineageOf(type), name))
  })
}
