import { ts } from "ts-morph"
import { nullishOf } from "../domain/outcomes.js"
import { itemAt, itemsFrom } from "../domain/items.js"
import type { Scope, Variable } from "../domain/scope.js"
import { keepOptions, mapOptions, refresh } from "../domain/union.js"
import { isNullish, literal, type Site, UNDEFINED, type Value } from "../domain/values.js"
import { apiResult, globalNamed } from "../library/api-names.js"
import type { Machine } from "../machine.js"
import { unwrap } from "../syntax.js"
import { evaluate, siteOf } from "./expressions.js"
import { itemsOf } from "./iteration.js"
import { widenVariable } from "./module-state.js"
import { propertyKey, spreadInto } from "./literals.js"
import { getComputed, getMember, setMember } from "./members.js"
import { traced } from "./traces.js"

/** The API that a type annotation names: `page: Page` is taken for an instance of the imported `Page`. */
export function apiOfType(type: ts.TypeNode | undefined, scope: Scope): Value | undefined {
  if (type && ts.isUnionTypeNode(type)) return type.types.map((member) => apiOfType(member, scope)).find(Boolean)
  if (!type || !ts.isTypeReferenceNode(type) || !ts.isIdentifier(type.typeName)) return undefined
  const binding = scope.find(type.typeName.text)
  const named = binding && "read" in binding ? binding.read() : undefined
  return named?.kind === "api" && !named.unresolved ? apiResult(named, []) : undefined
}

function touch(machine: Machine, variable: Variable, name: string, scope: Scope): void {
  widenVariable(machine, variable, name, scope.source, () => apiOfType(variable.type, scope))
}

export function readVariable(machine: Machine, name: string, scope: Scope): Value {
  const binding = scope.find(name)
  if (!binding) return globalNamed(name)
  if ("read" in binding) return binding.read()
  if (binding.mutable) touch(machine, binding, name, scope)
  return refresh(binding.cell.value)
}

function writeVariable(machine: Machine, name: string, value: Value, scope: Scope): void {
  const binding = scope.find(name)
  if (!binding) scope.forVars().declare(name, { cell: machine.state.cell(value) })
  else if ("cell" in binding) {
    if (binding.mutable) touch(machine, binding, name, scope)
    machine.state.write(binding.cell, value)
  }
}

export function withDefault(
  machine: Machine,
  value: Value,
  initializer: ts.Expression | undefined,
  scope: Scope,
): Value {
  if (!initializer) return value
  const defined = (): Value => keepOptions(refresh(value), (option) => !isNullish(option))
  return machine.branch(nullishOf(value), () => evaluate(machine, initializer, scope), defined)
}

function restOf(machine: Machine, value: Value, taken: readonly Value[], site: Site): Value {
  return mapOptions(value, (option) => {
    if (option.kind !== "object") return option
    const rest = machine.object(site)
    spreadInto(machine, rest, option, site)
    for (const key of taken) if (key.kind === "literal") rest.properties.delete(String(key.value))
    return rest
  })
}

function elementAt(machine: Machine, value: Value, index: number, isRest: boolean, site: Site): Value {
  if (isRest) return machine.array(itemsFrom(itemsOf(machine, value, site), index), site)
  return mapOptions(value, (option) =>
    option.kind === "object"
      ? itemAt(itemsOf(machine, option, site), index)
      : getMember(machine, option, String(index), site),
  )
}

export interface Declaration {
  readonly kind: "const" | "let" | "var"
  readonly type?: ts.TypeNode
}

function declare(machine: Machine, name: string, value: Value, scope: Scope, { kind, type }: Declaration): void {
  const home = kind === "var" ? scope.forVars() : scope
  const existing = kind === "var" ? home.own(name) : undefined
  if (!existing || "read" in existing)
    home.declare(name, { cell: machine.state.cell(value), mutable: kind !== "const", type })
  else if (value !== UNDEFINED) machine.state.write(existing.cell, value)
}

/** Declares the names in a pattern. */
export function bind(
  machine: Machine,
  target: ts.BindingName,
  value: Value,
  scope: Scope,
  declaration: Declaration,
): void {
  if (target.kind === ts.SyntaxKind.Identifier) {
    declare(machine, target.text, value, scope, declaration)
    return
  }
  const taken: Value[] = []
  target.elements.forEach((element, index) => {
    if (ts.isOmittedExpression(element)) return
    const site = siteOf(element, scope)
    let part: Value
    if (ts.isArrayBindingPattern(target)) part = elementAt(machine, value, index, Boolean(element.dotDotDotToken), site)
    else if (element.dotDotDotToken) part = restOf(machine, value, taken, site)
    else {
      const key = propertyKey(machine, element.propertyName ?? (element.name as ts.Identifier), scope)
      taken.push(key)
      part = getComputed(machine, value, key, site)
    }
    bind(machine, element.name, withDefault(machine, part, element.initializer, scope), scope, {
      kind: declaration.kind,
    })
  })
}

export function declareAll(machine: Machine, list: ts.VariableDeclarationList, scope: Scope, condition?: Value): void {
  const kind = list.flags & ts.NodeFlags.Const ? "const" : list.flags & ts.NodeFlags.BlockScoped ? "let" : "var"
  for (const { name, initializer, type } of list.declarations) {
    if (initializer?.kind === ts.SyntaxKind.NewExpression && kind !== "var" && ts.isIdentifier(name))
      scope.declare(name.text, { read: () => machine.task.constructed })
    let value = condition ?? (initializer ? evaluate(machine, initializer, scope) : UNDEFINED)
    if (ts.isIdentifier(name)) value = traced(value, siteOf(name, scope), () => `It goes into \`${name.text}\``)
    bind(machine, name, value, scope, { kind, type })
  }
}

function assignProperties(machine: Machine, pattern: ts.ObjectLiteralExpression, value: Value, scope: Scope): void {
  for (const property of pattern.properties) {
    const site = siteOf(property, scope)
    if (ts.isSpreadAssignment(property)) assign(machine, property.expression, value, scope)
    else if (ts.isPropertyAssignment(property))
      assign(
        machine,
        property.initializer,
        getComputed(machine, value, propertyKey(machine, property.name, scope), site),
        scope,
      )
    else if (ts.isShorthandPropertyAssignment(property)) {
      const part = getMember(machine, value, property.name.text, site)
      assign(machine, property.name, withDefault(machine, part, property.objectAssignmentInitializer, scope), scope)
    }
  }
}

/** Assigns to a variable, a property or a destructuring pattern. */
export function assign(machine: Machine, wrapped: ts.Expression, value: Value, scope: Scope): void {
  const target = unwrap(wrapped)
  const site = siteOf(target, scope)
  if (ts.isIdentifier(target)) writeVariable(machine, target.text, value, scope)
  else if (ts.isPropertyAccessExpression(target)) {
    const holder = evaluate(machine, target.expression, scope)
    setMember(machine, holder, literal(target.name.text), value, site)
    if (holder.kind === "object" && !holder.places.has(target.name.text))
      holder.places.set(target.name.text, { key: siteOf(target.name, scope), value: site })
  } else if (ts.isElementAccessExpression(target))
    setMember(
      machine,
      evaluate(machine, target.expression, scope),
      evaluate(machine, target.argumentExpression, scope),
      value,
      site,
    )
  else if (ts.isObjectLiteralExpression(target)) assignProperties(machine, target, value, scope)
  else if (ts.isBinaryExpression(target))
    assign(machine, target.left, withDefault(machine, value, target.right, scope), scope)
  else if (ts.isArrayLiteralExpression(target))
    target.elements.forEach((element, index) => {
      const isRest = ts.isSpreadElement(element)
      assign(machine, isRest ? element.expression : element, elementAt(machine, value, index, isRest, site), scope)
    })
}
