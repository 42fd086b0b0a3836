import { ts } from "ts-morph"
import { amended } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import type { Site } from "../domain/code.js"
import { MAYBE, NO, type Outcomes, YES } from "../domain/outcomes.js"
import { heldEntry } from "../domain/stored.js"
import { mapOptions } from "../domain/union.js"
import {
  type ApiValue,
  type Call,
  type Closure,
  literal,
  MISSING,
  type ObjectValue,
  optionsOf,
  type Scope,
  SOME_NUMBER,
  UNDEFINED,
  type Value,
} from "../domain/values.js"
import { callBack } from "../library/unknown-calls.js"
import type { Machine } from "../machine.js"
import { itemsOf } from "../runtime/iteration.js"
import { isAssignedLater } from "../runtime/module-state.js"
import { boundFunction } from "../runtime/natives.js"
import {
  CONSTRUCTOR,
  findProperty,
  inheritsFrom,
  prototypeOf,
  setPrototype,
  staticsOf,
  symbolKey,
} from "../runtime/properties.js"
import { spreadInto } from "../runtime/spreading.js"
import { setEntry } from "../runtime/stores.js"
import { forEachItem } from "../runtime/walking.js"
import { hasModifier, siteOf } from "../syntax.js"
import { executeBody } from "./blocks.js"
import { decorated, decoratedField } from "./decorators.js"
import { callClosure } from "./functions.js"
import { memberKey } from "./literals.js"
import { HOME, homeOf } from "./super.js"
import { declareFinal, propertyKey, readVariable } from "./variables.js"

const isStatic = (member: ts.Node): boolean => hasModifier(member, ts.SyntaxKind.StaticKeyword)

const prototypeOfClass = (machine: Machine, value: Value | undefined): ObjectValue | undefined =>
  value?.kind === "function" ? prototypeOf(machine, value) : undefined

function scopeWithThis(machine: Machine, scope: Scope, self: Value): Scope {
  const inner = machine.scope(scope)
  declareFinal(machine, inner, "this", self)
  return inner
}

function defineField(machine: Machine, holder: ObjectValue, field: ts.PropertyDeclaration, scope: Scope): void {
  if (!field.initializer) return
  const key = propertyKey(machine, field.name, scope)
  // A class and its parent may each have a private field of one name. Both are kept in one cell.
  const twin = ts.isPrivateIdentifier(field.name) ? holder.properties.get(field.name.text) : undefined
  if (twin && twin.value !== MISSING) twin.isWeak = true
  setEntry(
    machine,
    holder,
    key,
    decoratedField(machine, field, machine.evaluate(field.initializer, scope), holder, scope),
    siteOf(field, scope),
  )
  if (key.kind === "literal")
    holder.places.set(String(key.value), { key: siteOf(field.name, scope), value: siteOf(field.initializer, scope) })
}

/** A static field with no value is undefined if its own file assigns it later, as a singleton's does. Any other is unknown. */
function defineStatic(machine: Machine, statics: ObjectValue, field: ts.PropertyDeclaration, scope: Scope): void {
  if (field.initializer) defineField(machine, statics, field, scope)
  else if (ts.isMemberName(field.name) && isAssignedLater(scope.source, field.name.text))
    setEntry(machine, statics, literal(field.name.text), UNDEFINED, siteOf(field, scope))
}

export function classValue(machine: Machine, node: ts.ClassLikeDeclaration, outer: Scope): Value {
  const scope = machine.scope(outer)
  const base = node.heritageClauses?.find(({ token }) => token === ts.SyntaxKind.ExtendsKeyword)?.types[0]
  const closure: Closure = { kind: "function", node, scope, parent: base && machine.evaluate(base.expression, outer) }
  for (const name of [HOME, node.name?.text ?? HOME]) declareFinal(machine, scope, name, closure)
  const site = siteOf(node, scope)
  const prototype = machine.object(site, { [CONSTRUCTOR]: closure })
  const statics = (closure.statics = machine.object(site, { prototype }))
  for (const { value } of optionsOf(closure.parent ?? UNDEFINED))
    if (prototype.prototype) setPrototype(machine, prototype, prototypeOfClass(machine, value) ?? UNDEFINED)
    else prototype.prototype = prototypeOfClass(machine, value)
  if (closure.parent?.kind === "function") statics.prototype = staticsOf(machine, closure.parent)
  for (const member of node.members) {
    if ((!ts.isMethodDeclaration(member) && !ts.isAccessor(member)) || !member.body) continue
    const method: Closure = { kind: "function", node: member, scope, isGetter: ts.isGetAccessor(member) }
    const [holder, key] = [isStatic(member) ? statics : prototype, propertyKey(machine, member.name, scope)]
    setEntry(machine, holder, memberKey(member, key), decorated(machine, member, method, holder, key, scope), site)
  }
  const staticScope = scopeWithThis(machine, scope, closure)
  for (const member of node.members) {
    if (ts.isPropertyDeclaration(member) && isStatic(member)) defineStatic(machine, statics, member, staticScope)
    if (ts.isClassStaticBlockDeclaration(member))
      executeBody(machine, member.body.statements, machine.scope(staticScope))
  }
  return decorated(machine, node, closure, statics, literal(node.name?.text), outer)
}

/** An instance of a built-in class or of a package's supplies the members that the subclass lacks. */
function inheritUnknown(machine: Machine, parent: Value, instance: ObjectValue, made: Call): void {
  const base = machine.call(parent, amended(made, { isNew: true }))
  if (base.kind === "object" && !base.builtIn) return spreadInto(machine, instance, base, made)
  instance.spread = base
  if (base.kind === "api") handHooksTo(machine, base, instance, made)
  else addThroughOverride(machine, base, instance, made)
}

/** A base class such as a stream calls the methods that are named like `_write`, and calls `_read` unasked. */
function handHooksTo(machine: Machine, base: ApiValue, instance: ObjectValue, site: Site): void {
  for (let holder = instance.prototype; holder; holder = holder.prototype)
    for (const [name, { value: hook }] of holder.properties) {
      if (!name.startsWith("_")) continue
      machine.state.add(base.stored, heldEntry(base.name, boundFunction(machine, hook, instance, [])))
      if (name === "_read" && machine.task.kind === "run")
        callBack(machine, { callee: hook, self: instance }, site, () => [SOME_NUMBER])
    }
}

/** The constructors of `Set` and `Map` put their first items in by `add` and `set`, which a subclass may override. */
function addThroughOverride(machine: Machine, base: Value, instance: ObjectValue, site: Site): void {
  const isSet = base.kind === "array" && base.isSet
  const isMap = base.kind === "object" && base.builtIn === "Map"
  const override = isSet || isMap ? findProperty(instance, isSet ? "add" : "set")?.value : undefined
  if (!override) return
  forEachItem(machine, itemsOf(machine, base, site), site, (item) => {
    machine.invoke(override, isSet ? [item] : itemsOf(machine, item, site), site, instance)
  })
}

/** The objects that a parent's constructor has returned in place of an instance, and that really get its fields. */
const replacements = new WeakMap<ObjectValue, ObjectValue[]>()

function initializeParent(machine: Machine, parent: Value | undefined, instance: ObjectValue, made: Call): void {
  if (!parent) return
  machine.forEachOption(parent, (option) => {
    if (option.kind !== "function") inheritUnknown(machine, option, instance, made)
    else {
      // A parent's constructor may return another object, such as a proxy, whose members the instance then has.
      const returned = initialize(machine, option, instance, made)
      for (const { value } of optionsOf(returned))
        if (value.kind === "object" && value !== instance) {
          setPrototype(machine, instance, value)
          remember(replacements, instance, () => []).push(value)
        }
    }
    return UNDEFINED
  })
}

function defineFields(
  machine: Machine,
  { node, scope: outer }: Closure,
  instance: ObjectValue,
  parameters: Scope | undefined,
  site: Site,
): void {
  const { members } = node as ts.ClassLikeDeclaration
  for (const { name, modifiers } of (parameters && constructorOf(members)?.parameters) ?? [])
    if (parameters && modifiers && ts.isIdentifier(name))
      setEntry(machine, instance, literal(name.text), readVariable(machine, name.text, parameters), site)
  const scope = scopeWithThis(machine, outer, instance)
  for (const member of members)
    if (ts.isPropertyDeclaration(member) && !isStatic(member)) defineField(machine, instance, member, scope)
}

const constructorOf = (members: readonly ts.ClassElement[]): ts.ConstructorDeclaration | undefined =>
  members.filter(ts.isConstructorDeclaration).find(({ body }) => body)

function initialize(machine: Machine, closure: Closure, instance: ObjectValue, made: Call): Value {
  const { node, parent } = closure
  if (!ts.isClassLike(node)) return callClosure(machine, closure, made, { self: instance })
  const constructor = constructorOf(node.members)
  if (!constructor) {
    initializeParent(machine, parent, instance, made)
    defineFields(machine, closure, instance, undefined, made)
    return UNDEFINED
  }
  // The fields of a subclass are defined once `super()` has returned.
  const prepare = parent ? undefined : (scope: Scope): void => defineFields(machine, closure, instance, scope, made)
  return callClosure(machine, { kind: "function", node: constructor, scope: closure.scope }, made, {
    self: instance,
    prepare,
  })
}

export function construct(machine: Machine, closure: Closure, made: Call): Value {
  const instance = machine.object(made)
  instance.prototype = prototypeOf(machine, closure)
  // A constructor that returns an object, such as a proxy or a cached instance, gives that in place of its own.
  const returned = initialize(machine, closure, instance, amended(made, { isNew: false }))
  for (const replacement of replacements.get(instance) ?? [])
    machine.state.perhaps(() => spreadInto(machine, replacement, instance, made))
  return mapOptions(returned, (option) => (option.kind === "literal" || option.kind === "text" ? instance : option))
}

export function callSuper(machine: Machine, made: Call, scope: Scope): Value {
  const own = homeOf(machine, scope)
  return machine.forEachOption(readVariable(machine, "this", scope), (instance) => {
    if (instance.kind !== "object" || own?.kind !== "function") return instance
    initializeParent(machine, own.parent, instance, made)
    defineFields(machine, own, instance, scope, made)
    return instance
  })
}

export function instanceOf(machine: Machine, value: Value, constructor: Value): Outcomes {
  if (constructor.kind === "function" && findProperty(constructor.statics, symbolKey("hasInstance"))) return MAYBE
  if (value.kind === "literal" || value.kind === "text") return NO
  const isError = constructor.kind === "api" && constructor.name === "Error"
  if (isError && value.kind === "taint") return value.origin.derivation?.isOpaque ? MAYBE : NO
  if (value.kind !== "object" || value.builtIn === "Proxy") return MAYBE
  const wanted = prototypeOfClass(machine, constructor)
  const isInstance = isError
    ? findProperty(value, "stack") !== undefined
    : wanted && inheritsFrom(value.prototype, wanted)
  if (isInstance) return YES
  return isInstance === undefined || value.spread || (isError && value.prototype) ? MAYBE : NO
}
