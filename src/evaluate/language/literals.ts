import { ts } from "ts-morph"
import { flatMap } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import { concat } from "../domain/concat.js"
import { bounded } from "../domain/items.js"
import { spend } from "../domain/steps.js"
import { type Item, type ObjectValue, type Scope, UNKNOWN, type Value } from "../domain/values.js"
import type { Machine } from "../machine.js"
import { itemsOf } from "../runtime/iteration.js"
import { initProperty, setPrototype, setterKeyFor } from "../runtime/properties.js"
import { spreadInto } from "../runtime/spreading.js"
import { setEntry } from "../runtime/stores.js"
import { objectOrSummary } from "../runtime/summary-objects.js"
import { toText } from "../runtime/to-text.js"
import { siteOf } from "../syntax.js"
import { HOME } from "./super.js"
import { declareFinal, propertyKey, readVariable } from "./variables.js"

function memberValue(
  machine: Machine,
  member: Exclude<ts.ObjectLiteralElementLike, ts.SpreadAssignment>,
  object: ObjectValue,
  scope: Scope,
): Value {
  if (ts.isPropertyAssignment(member)) return machine.evaluate(member.initializer, scope)
  if (ts.isShorthandPropertyAssignment(member)) return readVariable(machine, member.name.text, scope)
  const own = usesSuper(member, scope) ? machine.scope(scope) : scope
  if (own !== scope) declareFinal(machine, own, HOME, object)
  return { kind: "function", node: member, scope: own, isGetter: ts.isGetAccessor(member) }
}

const superUses = new WeakMap<ts.Node, boolean>()

const usesSuper = (method: ts.Node, { source }: Scope): boolean =>
  remember(superUses, method, () => /\bsuper\b/.test(source.text.slice(method.pos, method.end)))

/** The key under which a method or an accessor is kept. */
export const memberKey = (member: ts.Node, key: Value): Value => (ts.isSetAccessor(member) ? setterKeyFor(key) : key)

export function objectLiteral(machine: Machine, node: ts.ObjectLiteralExpression, scope: Scope): Value {
  const site = siteOf(node, scope)
  const object = machine.object(site)
  // A spread may fork, and what is written after a fork has to go through the state.
  let isFresh = true
  for (const member of node.properties) {
    if (ts.isSpreadAssignment(member)) {
      spreadInto(machine, object, machine.evaluate(member.expression, scope), site)
      isFresh = false
      continue
    }
    const key = memberKey(member, propertyKey(machine, member.name, scope))
    const value = memberValue(machine, member, object, scope)
    const name = key.kind === "literal" ? String(key.value) : undefined
    if (name === "__proto__") setPrototype(machine, object, value)
    else if (name !== undefined && isFresh) initProperty(machine, object, name, value)
    else setEntry(machine, object, key, value, site)
    isFresh &&= name !== undefined
    const written = siteOf(ts.isPropertyAssignment(member) ? member.initializer : member, scope)
    if (name !== undefined) object.places.set(name, { key: siteOf(member.name, scope), value: written })
  }
  return objectOrSummary(machine, object, site)
}

/** The items of an array literal or an argument list. */
export function itemList(machine: Machine, elements: readonly ts.Expression[], scope: Scope): readonly Item[] {
  const items: Item[] = []
  for (const element of elements) {
    if (!ts.isSpreadElement(element)) items.push(machine.evaluate(element, scope))
    else {
      const spread = itemsOf(machine, machine.evaluate(element.expression, scope), siteOf(element, scope))
      spend(spread.length >> 2)
      items.push(...spread)
    }
  }
  return bounded(items)
}

export function templateLiteral(machine: Machine, node: ts.TemplateExpression, scope: Scope): Value {
  const pieces = flatMap(node.templateSpans, (span) => [
    toText(machine, machine.evaluate(span.expression, scope)),
    span.literal.text,
  ])
  return node.head.text ? concat(node.head.text, ...pieces) : concat(...pieces.filter(Boolean))
}

export function regexLiteral({ text }: ts.RegularExpressionLiteral): Value {
  const end = text.lastIndexOf("/")
  return end > 0 ? { kind: "regex", pattern: text.slice(1, end), flags: text.slice(end + 1) } : UNKNOWN
}
