import type { Site } from "../../../evaluate/domain/code.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import { allOf, anyOf, keepOptions, mapOptions } from "../../../evaluate/domain/union.js"
import {
  type Item,
  MISSING,
  NULL,
  type ObjectValue,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { initProperty, symbolKey } from "../../../evaluate/runtime/properties.js"
import { boundTo } from "./functions.js"
import { alternativesOf, apiNameOf, classOf, isClass, slot, slotIn } from "./kinds.js"
import type { Arguments, Body, Python } from "./python.js"

/** These bases add nothing to what an instance does. */
const INERT_BASE = /^(?:builtins\.object|abc\.ABC|typing\.(?:Generic|Protocol))$/

/** The bases are held as the alternatives of one value, as a list could be changed by a call that is not known. */
const listed = (type: ObjectValue, name: string): Value[] =>
  alternativesOf(slotIn(type, name)).filter((each) => each !== UNDEFINED)

const ancestorsOf = (type: ObjectValue): ObjectValue[] => listed(type, "ancestors") as ObjectValue[]

/** A class and its ancestors in the project, in the order in which Python looks for an attribute. */
export const lineageOf = (type: ObjectValue): ObjectValue[] => [type, ...ancestorsOf(type)]

/** The ancestors that come from packages. */
export const foreignBasesOf = (type: ObjectValue): Value[] => listed(type, "foreign bases")

export const extendsApi = (type: ObjectValue, name: RegExp): boolean =>
  foreignBasesOf(type).some((base) => name.test(apiNameOf(base) ?? ""))

export const newClass: Body = (python, args) => {
  const { machine } = python
  const bases = args.values
    .slice(1)
    .flatMap(alternativesOf)
    .map((base) => (python.typeOf(base) === "annotation" ? slot(base, "origin") : base))
  const own = bases.filter((base): base is ObjectValue => isClass(base))
  // A class that two bases share comes after both.
  const ancestors = own.flatMap(lineageOf).filter((each, index, all) => all.lastIndexOf(each) === index)
  const foreign = bases.filter((base) => base.kind !== "object" && !INERT_BASE.test(apiNameOf(base) ?? ""))
  const type = machine.object(args, { __name__: args.first, __qualname__: args.first })
  type.prototype = own[0]
  initProperty(machine, type, symbolKey("ancestors"), allOf(ancestors))
  initProperty(machine, type, symbolKey("foreign bases"), allOf([...foreign, ...own.flatMap(foreignBasesOf)]))
  initProperty(machine, type, symbolKey("keywords"), args.keywords ?? NULL)
  const metaclass = args.keyword("metaclass") ?? own.map((base) => slotIn(base, "metaclass")).find(Boolean)
  if (metaclass && isClass(metaclass)) initProperty(machine, type, symbolKey("metaclass"), metaclass)
  return type
}

/** What the classes in a lineage have under a name. Where only some paths have set it, the search goes on. */
export function memberIn(lineage: readonly ObjectValue[], name: string): Value | undefined {
  const found: Value[] = []
  for (const type of lineage) {
    const value = refresh(type.properties.get(name)?.value ?? MISSING)
    if (value !== MISSING) found.push(keepOptions(value, (option) => option !== MISSING))
    if (!alternativesOf(value).includes(MISSING)) break
  }
  return found.length ? anyOf(found) : undefined
}

/** A special method, such as `__enter__`, of an instance of one of the project's classes. */
export function specialMethod(instance: Value, ...names: string[]): Value | undefined {
  const type = classOf(instance)
  const lineage = type ? lineageOf(type) : []
  return names.map((name) => memberIn(lineage, name)).find(Boolean)
}

/** Calls a special method. Undefined if the value has none of these. */
export function callSpecial(
  python: Python,
  instance: Value,
  names: string,
  items: readonly Item[],
  site: Site,
): Value | undefined {
  const method = specialMethod(instance, ...names.split(" "))
  return method && python.invoke(method, [instance, ...items], site)
}

/** What reading a class's member gives, through an instance or through the class itself. */
export function described(
  python: Python,
  member: Value,
  instance: Value | undefined,
  type: ObjectValue,
  site: Site,
): Value {
  const runsCode = (option: Value): boolean =>
    python.typeOf(option) === "property" || specialMethod(option, "__get__") !== undefined
  const read = (option: Value): Value => {
    switch (python.typeOf(option)) {
      case "staticmethod":
        return slot(option, "function")
      case "classmethod":
      case "validator":
        return boundTo(python, slot(option, "function"), type)
      case "property":
        return instance ? python.invoke(slot(option, "getter"), [instance], site) : option
    }
    if (option.kind === "function") return instance ? boundTo(python, option, instance) : option
    return callSpecial(python, option, "__get__", [instance ?? NULL, type], site) ?? option
  }
  return alternativesOf(member).some(runsCode) ? python.machine.forEachOption(member, read) : mapOptions(member, read)
}

/** The classes that `super()` searches. */
export function lineageAfter(proxy: Value): ObjectValue[] {
  const [current, self] = [slot(proxy, "class"), slot(proxy, "self")]
  const types = alternativesOf(self).flatMap((each) => (isClass(each) ? (each as ObjectValue) : (classOf(each) ?? [])))
  const lineages = types.map(lineageOf).filter((lineage) => lineage.includes(current as ObjectValue))
  const [lineage = current.kind === "object" ? lineageOf(current) : []] = lineages
  return lineage.slice(lineage.indexOf(current as ObjectValue) + 1)
}

/** Makes the part of an instance that its base class from a package looks after, such as the items of a `dict`. */
export function initialiseBase(python: Python, instance: ObjectValue, args: Arguments): void {
  const [base] = foreignBasesOf(classOf(instance) ?? instance)
  if (base) python.setSlot(instance, "base", base.kind === "api" ? python.call(base, args) : UNKNOWN)
}
