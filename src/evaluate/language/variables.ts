import { ts } from "ts-morph"
import type { Site } from "../domain/code.js"
import { itemAt, itemsAfter } from "../domain/items.js"
import { asOneChoice, judge, NO, nullishOf } from "../domain/outcomes.js"
import { refresh } from "../domain/refresh.js"
import { keepOptions, mapOptions } from "../domain/union.js"
import { constantOf, isNullish, literal, type Scope, UNDEFINED, type Value, type Variable } from "../domain/values.js"
import type { Machine } from "../machine.js"
import { apiResult, globalApi, globalNamed } from "../runtime/api-names.js"
import { asDefaultedFlag } from "../runtime/flags.js"
import { itemsOf } from "../runtime/iteration.js"
import { getComputed, getMember } from "../runtime/members.js"
import { widenVariable } from "../runtime/module-state.js"
import { spreadInto } from "../runtime/spreading.js"
import { setMember } from "../runtime/stores.js"
import { noteGathered } from "../runtime/summary-objects.js"
import { asKey } from "../runtime/to-text.js"
import { traced } from "../runtime/traces.js"
import { siteOf, unwrap } from "../syntax.js"

/** The API that a type annotation names: `page: Page` is taken for an instance of the imported `Page`. */
export function apiOfType(machine: Machine, type: ts.TypeNode | undefined, scope: Scope): Value | undefined {
  if (type && ts.isUnionTypeNode(type))
    return type.types.map((member) => apiOfType(machine, member, scope)).find(Boolean)
  if (!type || !ts.isTypeReferenceNode(type) || !ts.isIdentifier(type.typeName)) return undefined
  const binding = scope.find(type.typeName.text)
  const named = binding && "read" in binding ? binding.read() : undefined
  return named?.kind === "api" && !named.unresolved ? apiResult(named, [], machine.state.cell(UNDEFINED)) : undefined
}

function touch(machine: Machine, variable: Variable, name: string, scope: Scope): void {
  widenVariable(machine, variable, name, scope.source, () => apiOfType(machine, variable.type, scope))
}

export function readVariable(machine: Machine, name: string, scope: Scope): Value {
  const binding = scope.find(name)
  if (!binding) return globalNamed(machine, name)
  if ("read" in binding) return binding.read()
  if (!binding.cell.isFinal) touch(machine, binding, name, scope)
  return refresh(binding.cell.value)
}

function writeVariable(machine: Machine, name: string, value: Value, scope: Scope, site: Site): void {
  const binding = scope.find(name)
  if (!binding) setMember(machine, globalApi(machine, "globalThis"), literal(name), value, site)
  else if ("cell" in binding) {
    if (!binding.cell.isFinal) touch(machine, binding, name, scope)
    noteGathered(machine, binding.cell.current, value)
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
  const isNull = (option: Value): boolean => constantOf(option) === null
  const defined = (): Value => keepOptions(refresh(value), (option) => !isNullish(option) || isNull(option))
  const isMissing = judge(value, (option) => (isNull(option) ? NO : nullishOf(option)))
  return asDefaultedFlag(
    value,
    machine.branch(isMissing, () => machine.evaluate(initializer, scope), defined),
  )
}

function restOf(machine: Machine, value: Value, taken: readonly Value[], site: Site): Value {
  return mapOptions(value, (option) => {
    if (option.kind !== "object" && option.kind !== "array" && option.kind !== "taint") return option
    const rest = machine.object(site)
    spreadInto(machine, rest, option, site)
    for (const key of taken) if (key.kind === "literal") rest.properties.delete(String(key.value))
    return rest
  })
}

function elementAt(machine: Machine, value: Value, index: number, isRest: boolean, site: Site): Value {
  if (isRest) return machine.array(itemsAfter(itemsOf(machine, value, site), index), site)
  return mapOptions(value, (option) =>
    option.kind === "object" || option.kind === "array"
      ? refresh(itemAt(itemsOf(machine, option, site), index))
      : getMember(machine, option, String(index), site),
  )
}

export interface Declaration {
  readonly kind: "const" | "let" | "var"
  readonly type?: ts.TypeNode
}

/** Declares a variable that no code assigns to, such as `this`. */
export function declareFinal({ state }: Machine, scope: Scope, name: string, value: Value): void {
  const cell = state.cell(value)
  cell.isFinal = true
  scope.declare(name, { cell })
}

export function declare(machine: Machine, name: string, value: Value, scope: Scope, { kind, type }: Declaration): void {
  const hoisted = kind === "var" ? scope.find(name) : scope.own(name)
  const cell = hoisted && "cell" in hoisted ? hoisted.cell : undefined
  if (cell && kind === "var") return machine.state.write(cell, value)
  // No path can have used the variable yet, so there is nothing to undo. Only a job may be waiting for it.
  const own = cell ?? machine.state.cell(value)
  own.current = value
  own.isFinal = kind === "const"
  own.alertWatchers()
  if (!cell || type) scope.declare(name, { cell: own, type })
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

export function declareAll(machine: Machine, list: ts.VariableDeclarationList, scope: Scope, given?: Value): void {
  const kind = list.flags & ts.NodeFlags.Constant ? "const" : list.flags & ts.NodeFlags.BlockScoped ? "let" : "var"
  for (const { name, initializer, type } of list.declarations) {
    if (kind === "var" && !given && !initializer) continue
    let value = given ?? (initializer ? machine.evaluate(initializer, scope) : UNDEFINED)
    if (ts.isIdentifier(name))
      value = traced(asOneChoice(value), siteOf(name, scope), () => `It goes into \`${name.text}\``)
    bind(machine, name, value, scope, { kind, type })
  }
}

export function propertyKey(machine: Machine, name: ts.PropertyName, scope: Scope): Value {
  return ts.isComputedPropertyName(name) ? asKey(machine, machine.evaluate(name.expression, scope)) : literal(name.text)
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
  if (ts.isIdentifier(target)) writeVariable(machine, target.text, value, scope, site)
  else if (ts.isPropertyAccessExpression(target)) {
    const isSuper = target.expression.kind === ts.SyntaxKind.SuperKeyword
    const holder = isSuper ? readVariable(machine, "this", scope) : machine.evaluate(target.expression, scope)
    setMember(machine, holder, literal(target.name.text), value, site)
    if (holder.kind === "object" && !holder.places.has(target.name.text))
      holder.places.set(target.name.text, { key: siteOf(target.name, scope), value: site })
  } else if (ts.isElementAccessExpression(target))
    setMember(
      machine,
      machine.evaluate(target.expression, scope),
      asKey(machine, machine.evaluate(target.argumentExpression, scope)),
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
