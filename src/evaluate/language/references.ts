import { ts } from "ts-morph"
import { refresh } from "../domain/refresh.js"
import { Scope, SOME_BOOLEAN, type Value } from "../domain/values.js"
import type { Machine } from "../machine.js"
import { deleteMember } from "../runtime/deleting.js"
import { getComputed } from "../runtime/members.js"
import { setMember } from "../runtime/stores.js"
import { siteOf, unwrap } from "../syntax.js"
import { accessedKey } from "./chains.js"
import { setSuperMember, superMember } from "./super.js"
import { assign } from "./variables.js"

/** The place that an assignment writes to. Its object and its key are evaluated once, before the right side. */
export interface Reference {
  read(): Value
  write(value: Value): void
}

export function referenceTo(machine: Machine, wrapped: ts.Expression, scope: Scope): Reference {
  const node = unwrap(wrapped)
  if (!ts.isPropertyAccessExpression(node) && !ts.isElementAccessExpression(node))
    return { read: () => machine.evaluate(node, scope), write: (value) => assign(machine, node, value, scope) }
  const site = siteOf(node, scope)
  const holder =
    node.expression.kind === ts.SyntaxKind.SuperKeyword ? undefined : machine.evaluate(node.expression, scope)
  const key = accessedKey(machine, node, scope)
  if (!holder)
    return {
      read: () => superMember(machine, key, site, scope),
      write: (value) => setSuperMember(machine, key, value, site, scope),
    }
  return {
    read: () => getComputed(machine, holder, key, site),
    write(value) {
      setMember(machine, refresh(holder), refresh(key), value, site)
      if (holder.kind === "object" && ts.isPropertyAccessExpression(node) && !holder.places.has(node.name.text))
        holder.places.set(node.name.text, { key: siteOf(node.name, scope), value: site })
    },
  }
}

export function deleteExpression(machine: Machine, { expression }: ts.DeleteExpression, scope: Scope): Value {
  const node = unwrap(expression)
  if (!ts.isPropertyAccessExpression(node) && !ts.isElementAccessExpression(node)) return SOME_BOOLEAN
  const holder = machine.evaluate(node.expression, scope)
  return deleteMember(machine, holder, accessedKey(machine, node, scope), siteOf(node, scope))
}
