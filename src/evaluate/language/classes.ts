import { ts } from "ts-morph"
import { amended, flatMap } from "../../util/quick.js"
import type { Site } from "../domain/code.js"
import { MAYBE, NO, type Outcomes, YES } from "../domain/outcomes.js"
import { heldEntry } from "../domain/stored.js"
import { mapOptions } from "../domain/union.js"
import {
  type Call,
  type Closure,
  literal,
  type ObjectValue,
  optionsOf,
  type Scope,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import { callMethod } from "../library/methods.js"
import type { Machine } from "../machine.js"
import { entryOf, getComputed } from "../runtime/members.js"
import { isAssignedLater } from "../runtime/module-state.js"
import { boundFunction } from "../runtime/natives.js"
import { findProperty, inheritsFrom, prototypeOf, setPrototype, symbolKey } from "../runtime/properties.js"
import { setEntry, spreadInto } from "../runtime/stores.js"
import { hasModifier, siteOf } from "../syntax.js"
import { executeBody } from "./blocks.js"
import { decorated, decoratedField } from "./decorators.js"
import { callClosure } from "./functions.js"
import { memberKey } from "./literals.js"
import { declareFinal, propertyKey, readVariable } from "./variables.js"

/** The class that the running method belongs to. No variable can have this name. */
const OWN_CLASS = "(class)"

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

/** A static field that its file fills on first use starts as undefined. One that is filled elsewhere stays unknown. */
function defineStatic(machine: Machine, statics: ObjectValue, field: ts.PropertyDeclaration, scope: Scope): void {
  if (field.initializer) defineField(machine, statics, field, scope)
  else if (ts.isMemberName(field.name) && isAssignedLater(scope.source, field.name.text))
    setEntry(machine, statics, literal(field.name.text), UNDEFINED, siteOf(field, scope))
}

export function classValue(machine: Machine, node: ts.ClassLikeDeclaration, outer: Scope): Value {
  const scope = machine.scope(outer)
  const base = node.heritageClauses?.find(({ token }) => token === ts.SyntaxKind.ExtendsKeyword)?.types[0]
  const closure: Closure = { kind: "function", node, scope, parent: base && machine.evaluate(base.expression, outer) }
  for (const name of [OWN_CLASS, node.name?.text ?? OWN_CLASS]) declareFinal(machine, scope, name, closure)
  const site = siteOf(node, scope)
  const prototype = machine.object(site, { [symbolKey("constructor")]: closure })
  const statics = (closure.statics = machine.object(site, { prototype }))
  for (const { value } of optionsOf(closure.parent ?? UNDEFINED))
    if (prototype.prototype) setPrototype(machine, prototype, prototypeOfClass(machine, value) ?? UNDEFINED)
    else prototype.prototype = prototypeOfClass(machine, value)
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
  if (base.kind !== "api") return
  // A base class such as a stream calls the methods that are named like `_write`.
  const hooks = flatMap([...(instance.prototype?.properties ?? [])], ([name, cell]) =>
    name.startsWith("_") ? cell.value : [],
  )
  for (const hook of hooks)
    machine.state.add(base.stored, heldEntry(base.name, boundFunction(machine, hook, instance, [])))
}

function initializeParent(machine: Machine, parent: Value | undefined, instance: ObjectValue, made: Call): void {
  if (!parent) return
  machine.forEachOption(parent, (option) => {
    if (option.kind === "function") initialize(machine, option, instance, made)
    else inheritUnknown(machine, option, instance, made)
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
  return mapOptions(returned, (option) => (option.kind === "literal" || option.kind === "text" ? instance : option))
}

function ownClass(machine: Machine, scope: Scope): Closure | undefined {
  const own = scope.find(OWN_CLASS) && readVariable(machine, OWN_CLASS, scope)
  return own?.kind === "function" ? own : undefined
}

export function callSuper(machine: Machine, made: Call, scope: Scope): Value {
  const own = ownClass(machine, scope)
  return machine.forEachOption(readVariable(machine, "this", scope), (instance) => {
    if (instance.kind !== "object" || !own) return instance
    initializeParent(machine, own.parent, instance, made)
    defineFields(machine, own, instance, scope, made)
    return instance
  })
}

/** Where `super.name` is looked up: in the parent class, or for an object literal's method in the object's prototype. */
function inheritedFrom(machine: Machine, self: Value, key: Value, scope: Scope): Value {
  const own = ownClass(machine, scope)
  return mapOptions(self, (option) => {
    if (option.kind !== "object") return own?.parent ?? UNKNOWN
    const prototype = (own ? prototypeOf(machine, own) : option)?.prototype
    const isThere = key.kind !== "literal" || findProperty(prototype, String(key.value))
    return (isThere ? prototype : undefined) ?? option.spread ?? prototype ?? UNKNOWN
  })
}

export function superMember(machine: Machine, key: Value, site: Site, scope: Scope): Value {
  const self = readVariable(machine, "this", scope)
  return machine.forEachOption(inheritedFrom(machine, self, key, scope), (holder) =>
    holder.kind === "object" && !holder.builtIn && key.kind === "literal"
      ? entryOf(machine, holder, String(key.value), site, self)
      : getComputed(machine, holder, key, site),
  )
}

export function callSuperMethod(machine: Machine, key: Value, made: Call, scope: Scope): Value {
  const self = readVariable(machine, "this", scope)
  return machine.forEachOption(inheritedFrom(machine, self, key, scope), (holder) => {
    const isOwnCode = holder.kind === "function" || (holder.kind === "object" && !holder.builtIn)
    if (!isOwnCode && key.kind === "literal") return callMethod(machine, holder, String(key.value), made)
    return machine.call(getComputed(machine, holder, key, made), made, self)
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
