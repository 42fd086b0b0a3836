import { ts } from "ts-morph"
import { everyOption, nullishOf } from "../domain/outcomes.js"
import { hasTaint } from "../domain/text-taints.js"
import { refresh } from "../domain/refresh.js"
import { anyOf } from "../domain/union.js"
import { constantOf, literal, type Scope, UNDEFINED, type Value } from "../domain/values.js"
import type { Machine } from "../machine.js"
import { withoutNullish } from "../runtime/members.js"
import { asKey } from "../runtime/to-text.js"

const isOptional = (node: ts.Node): boolean => (node.flags & ts.NodeFlags.OptionalChain) !== 0

/**
 * `client?.ask()` is followed as if the client were there, since a fork at every such link would be costly and would
 * lose the approval. Only a variable of the environment is expected to be unset.
 */
const isTakenAsPresent = (value: Value): boolean =>
  value.kind === "unknown" || (value.kind === "api" && !/^(?:process|bun)\.env\.\w+$/.test(value.name))

/** Whether what is before a `.` or a `?.` may end an optional chain. */
export const mayEndChain = (node: ts.Node, receiver: Value): boolean => isOptional(node) && !isTakenAsPresent(receiver)

/** In an optional chain, null and undefined give undefined. */
export function unlessNullish(machine: Machine, receiver: Value, step: (receiver: Value) => Value): Value {
  return machine.branch(
    nullishOf(receiver),
    () => UNDEFINED,
    () => step(withoutNullish(refresh(receiver))),
  )
}

export const accessedKey = (machine: Machine, node: ts.AccessExpression, scope: Scope): Value =>
  node.kind === ts.SyntaxKind.PropertyAccessExpression
    ? literal(node.name.text)
    : asKey(machine, machine.evaluate(node.argumentExpression, scope))

/** A call in a chain that was followed as if its receiver were there. `config.name?.trim()` may still be undefined. */
export function orSkipped(node: ts.Node, receiver: Value, result: Value): Value {
  if (!isOptional(node) || hasTaint(receiver) || !nullishOf(receiver).yes || nullishOf(result).yes) return result
  const isData = (option: Value): boolean => option.kind !== "promise" && typeof constantOf(option) !== "boolean"
  return everyOption(result, isData) ? anyOf([result, UNDEFINED]) : result
}
