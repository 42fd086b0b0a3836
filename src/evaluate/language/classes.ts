import { ts } from "ts-morph"
import { decided, MAYBE, NO, type Outcomes } from "../domain/outcomes.js"
import type { Scope } from "../domain/scope.js"
import {
  type Call,
  type Closure,
  literal,
  type ObjectValue,
  type Site,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import type { Machine } from "../machine.js"
import { hasModifier } from "../syntax.js"
import { call, callClosure } from "./calls.js"
import { evaluate, siteOf } from "./expressions.js"
import { propertyKey, spreadInto } from "./literals.js"
import { isAssignedLater } from "./module-state.js"
import { getComputed, setEntry } from "./members.js"
import { executeBlock } from "./statements.js"
import { readVariable } from "./variables.js"

/** The class that the running method belongs to. No variable can have this name. */
const OWN_CLASS = "(class)"

const isStatic = (member: ts.Node): boolean => hasModifier(member, ts.SyntaxKind.StaticKeyword)

function prototypeOf(value: Value | undefined): ObjectValue | undefined {
  const prototype = value?.kind === "function" ? value.statics?.properties.get("prototype")?.value : undefined
  return prototype?.kind === "object" ? prototype : undefined
}

function scopeWithThis(machine: Machine, scope: Scope, self: Value): Scope {
  const inner = scope.child()
  inner.declare("this", { cell: machine.state.cell(self) })
  return inner
}

function defineField(machine: Machine, holder: ObjectValue, field: ts.PropertyDeclaration, scope: Scope): void {
  if (!field.initializer) return
  const key = propertyKey(machine, field.name, scope)
  setEntry(machine, holder, key, evaluate(machine, field.initializer, scope), siteOf(field, scope))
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
  const scope = outer.child()
  const base = node.heritageClauses?.find(({ token }) => token === ts.SyntaxKind.ExtendsKeyword)?.types[0]
  const closure: Closure = { kind: "function", node, scope, parent: base && evaluate(machine, base.expression, outer) }
  for (const name of [OWN_CLASS, node.name?.text ?? OWN_CLASS])
    scope.declare(name, { cell: machine.state.cell(closure) })
  const site = siteOf(node, scope)
  const statics = (closure.statics = machine.object(site))
  const prototype = machine.object(site)
  prototype.prototype = prototypeOf(closure.parent)
  setEntry(machine, statics, literal("prototype"), prototype, site)
  for (const member of node.members) {
    if ((!ts.isMethodDeclaration(member) && !ts.isGetAccessor(member)) || !member.body) continue
    const method: Closure = { kind: "function", node: member, scope, isGetter: ts.isGetAccessor(member) }
    setEntry(machine, isStatic(member) ? statics : prototype, propertyKey(machine, member.name, scope), method, site)
  }
  const staticScope = scopeWithThis(machine, scope, closure)
  for (const member of node.members) {
    if (ts.isPropertyDeclaration(member) && isStatic(member)) defineStatic(machine, statics, member, staticScope)
    if (ts.isClassStaticBlockDeclaration(member)) executeBlock(machine, member.body.statements, staticScope.child())
  }
  return closure
}

function initializeParent(machine: Machine, parent: Value | undefined, instance: ObjectValue, made: Call): void {
  if (parent?.kind === "function") initialize(machine, parent, instance, made)
  else if (parent) spreadInto(machine, instance, call(machine, parent, { ...made, isNew: true }), made)
}

function initialize(machine: Machine, closure: Closure, instance: ObjectValue, made: Call): Value {
  const { node } = closure
  if (!ts.isClassLike(node)) return callClosure(machine, closure, made, { self: instance })
  const defineFields = (): void => {
    const scope = scopeWithThis(machine, closure.scope, instance)
    for (const member of node.members)
      if (ts.isPropertyDeclaration(member) && !isStatic(member)) defineField(machine, instance, member, scope)
  }
  const constructor = node.members.filter(ts.isConstructorDeclaration).find(({ body }) => body)
  if (!constructor) {
    initializeParent(machine, closure.parent, instance, made)
    defineFields()
    return UNDEFINED
  }
  const prepare = (scope: Scope): void => {
    for (const { name, modifiers } of constructor.parameters)
      if (modifiers && ts.isIdentifier(name))
        setEntry(machine, instance, literal(name.text), readVariable(machine, name.text, scope), made)
    defineFields()
  }
  return callClosure(machine, { kind: "function", node: constructor, scope: closure.scope }, made, {
    self: instance,
    prepare,
  })
}

export function construct(machine: Machine, closure: Closure, made: Call): Value {
  const instance = machine.object(made)
  instance.prototype = prototypeOf(closure)
  const returned = initialize(machine, closure, instance, made)
  return returned.kind === "object" ? returned : instance
}

function parentClass(machine: Machine, scope: Scope): Value | undefined {
  const own = readVariable(machine, OWN_CLASS, scope)
  return own.kind === "function" ? own.parent : undefined
}

export function callSuper(machine: Machine, made: Call, scope: Scope): Value {
  const instance = readVariable(machine, "this", scope)
  if (instance.kind === "object") initializeParent(machine, parentClass(machine, scope), instance, made)
  return UNDEFINED
}

export function superMethod(machine: Machine, key: Value, site: Site, scope: Scope): Value {
  const prototype = prototypeOf(parentClass(machine, scope))
  return prototype ? getComputed(machine, prototype, key, site) : UNKNOWN
}

export function instanceOf(value: Value, constructor: Value): Outcomes {
  if (value.kind === "literal" || value.kind === "text") return NO
  if (constructor.kind === "api" && constructor.name === "Error" && value.kind !== "api" && value.kind !== "unknown")
    return decided(value.kind === "object" && value.properties.has("stack"))
  const wanted = prototypeOf(constructor)
  if (value.kind !== "object" || !wanted) return MAYBE
  let { prototype } = value
  while (prototype && prototype !== wanted) prototype = prototype.prototype
  return decided(prototype === wanted)
}
