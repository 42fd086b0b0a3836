import { ts } from "ts-morph"
import { isFixed } from "../domain/items.js"
import { anyOf } from "../domain/union.js"
import {
  type Call,
  type Closure,
  type Item,
  type Taint,
  optionsOf,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import type { EarlierCalls, Machine } from "../machine.js"
import { taintsIn, taintThrough } from "./to-text.js"

// A call that is not followed is taken to pass on its model text, as far as earlier calls of the function did.

const rootOf = ({ origin }: Taint): string => origin.argument.replace(/[.[].*/s, "")

const isTainted = (value: Value): boolean => taintsIn([value]).length > 0

/** The arguments that a function can read. `list.map(quote)` hands the whole list to a `quote` that takes one item. */
export function itemsTaken({ node, scope }: Closure, { items }: Call): readonly Item[] {
  if (ts.isClassLike(node) || items.length <= node.parameters.length || !isFixed(items)) return items
  const takesAll =
    node.parameters.at(-1)?.dotDotDotToken ?? scope.source.text.slice(node.pos, node.end).includes("arguments")
  return takesAll ? items : items.slice(0, node.parameters.length)
}

function noteCarriers(earlier: EarlierCalls, result: Value): void {
  for (const { value } of optionsOf(result)) {
    if (!earlier.carriers) return
    if (
      value.kind === "object" &&
      !value.spread &&
      !value.builtIn &&
      !value.prototype &&
      !isTainted(value.others.value)
    ) {
      for (const [key, cell] of value.properties) if (isTainted(cell.value)) earlier.carriers.add(key)
    } else if (isTainted(value)) earlier.carriers = undefined
  }
}

export function noteFollowed({ task, state }: Machine, { node }: Closure, made: Call, result: Value): void {
  if (task.kind !== "run" || state.isDead() || !isFixed(made.items)) return
  const earlier = task.earlierCalls.get(node) ?? { passedOn: [], carriers: new Set() }
  task.earlierCalls.set(node, earlier)
  let returned: Set<string> | undefined
  made.args.forEach((value, index) => {
    const condition = earlier.passedOn[index] ? [] : taintsIn([value]).map(rootOf)
    if (!condition.length) return
    const roots = (returned ??= new Set(taintsIn([result]).map(rootOf)))
    earlier.passedOn[index] = condition.some((root) => root === "" || roots.has(root))
  })
  if (earlier.passedOn.includes(true)) noteCarriers(earlier, result)
}

export function resultOfSkipped(machine: Machine, closure: Closure, made: Call): Value {
  const { node } = closure
  const earlier = isFixed(made.items) ? machine.task.earlierCalls.get(node) : undefined
  const items = itemsTaken(closure, made).filter((_, index) => earlier?.passedOn[index] ?? true)
  const taint = taintThrough(items, `@${node.pos}`)
  const isTried = made.args.every((value, index) => earlier?.passedOn[index] !== undefined || !isTainted(value))
  if (!taint || !earlier?.carriers?.size || !isTried) return taint ?? UNKNOWN
  const object = machine.object(made, Object.fromEntries([...earlier.carriers].map((key) => [key, taint])))
  machine.state.write(object.others, UNKNOWN)
  return anyOf([object, UNDEFINED])
}
