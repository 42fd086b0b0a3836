import { ts } from "ts-morph"
import { flatMap } from "../../util/quick.js"
import { spend } from "../domain/steps.js"
import { concat } from "../domain/concat.js"
import { bounded } from "../domain/items.js"
import { nullishOf } from "../domain/outcomes.js"
import type { Scope } from "../domain/scope.js"
import { anyOf, refresh } from "../domain/union.js"
import {
  type Item,
  literal,
  MISSING,
  type ObjectValue,
  type Site,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import type { Machine } from "../machine.js"
import { evaluate, siteOf } from "./expressions.js"
import { itemsOf } from "./iteration.js"
import { entryOf, getMember, otherKeyOf, ownKeys, setEntry } from "./members.js"
import { toText } from "./to-text.js"
import { readVariable } from "./variables.js"

export function propertyKey(machine: Machine, name: ts.PropertyName, scope: Scope): Value {
  return ts.isComputedPropertyName(name) ? evaluate(machine, name.expression, scope) : literal(name.text)
}

function spreadOption(machine: Machine, target: ObjectValue, source: Value, site: Site): void {
  if (source.kind === "object") {
    for (const key of ownKeys(source)) {
      setEntry(machine, target, literal(key), entryOf(machine, source, key, site), site)
      const place = source.places.get(key)
      if (place) target.places.set(key, place)
    }
    if (source.others.value !== MISSING) setEntry(machine, target, otherKeyOf(source), source.others.value, site)
    if (source.spread) spreadInto(machine, target, source.spread, site)
  } else if (source.kind === "taint" || source.kind === "api" || source.kind === "unknown") {
    const declared = source.kind === "taint" ? source.origin.schema?.fields : undefined
    // `{ ...defaults, ...args }`: what the model sends wins.
    for (const key of source.kind === "taint" ? ownKeys(target) : []) {
      if (declared && !declared.has(key)) continue
      const [before, sent] = [entryOf(machine, target, key, site), getMember(machine, source, key, site)]
      setEntry(
        machine,
        target,
        literal(key),
        machine.branch(
          nullishOf(sent),
          () => before,
          () => refresh(sent),
        ),
        site,
      )
    }
    target.spread = target.spread ? anyOf([target.spread, source]) : source
  }
}

/** `{ ...source }` and `Object.assign`. */
export function spreadInto(machine: Machine, target: ObjectValue, source: Value, site: Site): void {
  machine.forEachOption(source, (option) => {
    spreadOption(machine, target, option, site)
    return UNDEFINED
  })
}

function memberValue(
  machine: Machine,
  member: Exclude<ts.ObjectLiteralElementLike, ts.SpreadAssignment>,
  scope: Scope,
): Value {
  if (ts.isPropertyAssignment(member)) return evaluate(machine, member.initializer, scope)
  if (ts.isShorthandPropertyAssignment(member)) return readVariable(machine, member.name.text, scope)
  return { kind: "function", node: member, scope, isGetter: ts.isGetAccessor(member) }
}

export function objectLiteral(machine: Machine, node: ts.ObjectLiteralExpression, scope: Scope): Value {
  const site = siteOf(node, scope)
  const object = machine.object(site)
  for (const member of node.properties) {
    if (ts.isSpreadAssignment(member)) spreadInto(machine, object, evaluate(machine, member.expression, scope), site)
    else if (!ts.isSetAccessor(member)) {
      const key = propertyKey(machine, member.name, scope)
      if (key.kind === "literal" && key.value === "execute") machine.task.events++
      setEntry(machine, object, key, memberValue(machine, member, scope), site)
      const value = siteOf(ts.isPropertyAssignment(member) ? member.initializer : member, scope)
      if (key.kind === "literal") object.places.set(String(key.value), { key: siteOf(member.name, scope), value })
    }
  }
  return object
}

/** The items of an array literal or an argument list. */
export function itemList(machine: Machine, elements: readonly ts.Expression[], scope: Scope): readonly Item[] {
  const items: Item[] = []
  for (const element of elements) {
    if (!ts.isSpreadElement(element)) items.push(evaluate(machine, element, scope))
    else {
      const spread = itemsOf(machine, evaluate(machine, element.expression, scope), siteOf(element, scope))
      spend(spread.length >> 2)
      items.push(...spread)
    }
  }
  return bounded(items)
}

export function templateLiteral(machine: Machine, node: ts.TemplateExpression, scope: Scope): Value {
  const pieces = flatMap(node.templateSpans, (span) => [
    toText(machine, evaluate(machine, span.expression, scope)),
    span.literal.text,
  ])
  return node.head.text ? concat(node.head.text, ...pieces) : concat(...pieces.filter(Boolean))
}

export function regexLiteral({ text }: ts.RegularExpressionLiteral): Value {
  const end = text.lastIndexOf("/")
  return end > 0 ? { kind: "regex", pattern: text.slice(1, end), flags: text.slice(end + 1) } : UNKNOWN
}
