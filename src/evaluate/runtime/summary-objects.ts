import { amended } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import { type AnyCell, Cell } from "../domain/cell.js"
import type { Site, SyntaxNode } from "../domain/code.js"
import { type ObjectValue, type Option, optionsOf, UNDEFINED, type Value } from "../domain/values.js"
import { WIDENS_AT } from "../limits.js"
import { Machine } from "../machine.js"
import { isOpen, ownCell } from "./properties.js"

// Code such as `if (!cache.has(id)) cache.set(id, { … })` makes one more object each time that it is analysed, and
// every later read has to go through them all. So once many objects of one literal have been stored under keys that are
// not known, that literal gives one summary object for the rest of the run. It stands for many, so its updates are weak.

const STORED = "stored"

/** Counts the objects in a value that a weak update stores. */
export function noteStored({ task }: Machine, value: Value): void {
  for (const { value: each } of task.kind === "run" ? optionsOf(value) : [])
    if (each.kind === "object" && each.site && task.count(each.site.node, STORED) > WIDENS_AT.storedObjects)
      remember(task.summaryObjects, each.site.node, () => undefined)
}

/** Does the same for a place that has gathered many objects of one literal, as the branches that assign it are joined. */
export function noteGathered({ task }: Machine, held: Value, value: Value): void {
  if (held.kind !== "union" || task.kind === "load") return
  const nodeOf = (option: Option): SyntaxNode | undefined =>
    option.value.kind === "object" ? option.value.site?.node : undefined
  for (const node of optionsOf(value).map(nodeOf))
    if (node && held.options.filter((option) => nodeOf(option) === node).length >= WIDENS_AT.storedObjects)
      remember(task.summaryObjects, node, () => undefined)
}

function weak<Kind extends AnyCell>(cell: Kind): Kind {
  cell.isWeak = true
  return cell
}

function emptySummary(machine: Machine, like: ObjectValue): ObjectValue {
  const object = machine.object(like.site, undefined, machine.task.owner)
  weak(object.others)
  return amended(object, { builtIn: like.builtIn, places: like.places })
}

/** An empty list or table that is written inside the literal has no other owner, so the summary can have one for all. */
function sharedIfEmpty(machine: Machine, value: Value, { source, node }: Site): Value {
  const site = value.kind === "array" || value.kind === "object" ? value.site : undefined
  if (site?.source !== source || site.node.pos < node.pos || site.node.end > node.end) return value
  const { state, task } = machine
  const shared = (make: () => Value): Value => remember(task.summaryParts, site.node, make)
  if (value.kind === "array" && !value.items.value.length)
    return shared(() => amended(value, { items: weak(state.itemsCell([], task.owner)) }))
  const isEmptyTable = value.kind === "object" && !value.properties.size && !isOpen(value) && !value.prototype
  return isEmptyTable ? shared(() => emptySummary(machine, value)) : value
}

/** The object that a literal has just made, or the summary object that takes its place. */
export function objectOrSummary(machine: Machine, object: ObjectValue, site: Site): ObjectValue {
  const { state, task } = machine
  if (!task.summaryObjects.has(site.node) || isOpen(object) || object.prototype) return object
  const summary = task.summaryObjects.get(site.node) ?? emptySummary(machine, object)
  task.summaryObjects.set(site.node, summary)
  task.events++
  for (const [name, cell] of object.properties)
    state.write(ownCell(machine, summary, name), sharedIfEmpty(machine, cell.value, site))
  return summary
}

/** Where the result of an unknown call keeps what it holds. The later calls from a busy place share one such cell. */
export function storeOfCall({ state, task }: Machine, { node }: Site): Cell<Value> {
  if (task.kind !== "run" || task.count(node, "called") <= WIDENS_AT.contexts) return state.cell(UNDEFINED)
  task.events++
  return remember(task.summaryStores, node, () => state.cell(UNDEFINED, task.owner))
}
