import { ts } from "ts-morph"
import { isFixed } from "../domain/items.js"
import { anyOf } from "../domain/union.js"
import {
  type Call,
  type Closure,
  type Item,
  type Model,
  optionsOf,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import type { EarlierCalls, Machine } from "../machine.js"
import { modelsIn, taintOf } from "./to-text.js"

// A call that is not followed is taken to pass on its model text, as far as earlier calls of the function did.

const rootOf = ({ origin }: Model): string => origin.argument.replace(/[.[].*/s, "")

const holdsModel = (value: Value): boolean => modelsIn([value]).length > 0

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
      !holdsModel(value.others.value)
    ) {
      for (const [key, cell] of value.properties) if (holdsModel(cell.value)) earlier.carriers.add(key)
    } else if (holdsModel(value)) earlier.carriers = undefined
  }
}

export function noteFollowed({ task, state }: Machine, { node }: Closure, made: Call, result: Value): void {
  if (task.kind !== "run" || state.isDead() || !isFixed(made.items)) return
  const earlier = task.earlierCalls.get(node) ?? { passedOn: [], carriers: new Set() }
  task.earlierCalls.set(node, earlier)
  let returned: Set<string> | undefined
  made.args.forEach((value, index) => {
    const given = earlier.passedOn[index] ? [] : modelsIn([value]).map(rootOf)
    if (!given.length) return
    const roots = (returned ??= new Set(modelsIn([result]).map(rootOf)))
    earlier.passedOn[index] = given.some((root) => root === "" || roots.has(root))
  })
  if (earlier.passedOn.includes(true)) noteCarriers(earlier, result)
}

export function resultOfSkipped(machine: Machine, closure: Closure, made: Call): Value {
  const { node } = closure
  const earlier = isFixed(made.items) ? machine.task.earlierCalls.get(node) : undefined
  const items = itemsTaken(closure, made).filter((_, index) => earlier?.passedOn[index] ?? true)
  const taint = taintOf(items, `@${node.pos}`)
  const isTried = made.args.every((value, index) => earlier?.passedOn[index] !== undefined || !holdsModel(value))
  if (!taint || !earlier?.carriers?.size || !isTried) return taint ?? UNKNOWN
  const object = machine.object(made, Object.fromEntries([...earlier.carriers].map((key) => [key, taint])))
  machine.state.write(object.others, UNKNOWN)
  return anyOf([object, UNDEFINED])
}
