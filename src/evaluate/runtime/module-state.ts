import { ts } from "ts-morph"
import type { AnyCell, Cell } from "../domain/cell.js"
import { repeated } from "../domain/items.js"
import { anyOf, keepOptions } from "../domain/union.js"
import {
  type ArrayValue,
  MISSING,
  type ObjectValue,
  UNDEFINED,
  type Unknown,
  type Value,
  type Variable,
} from "../domain/values.js"
import type { Machine } from "../machine.js"
import { assignedTarget } from "../syntax.js"

// A module's state lives on between calls: `if (!page) throw` does not throw once another tool has opened the page.
// So before a run first touches a place that the code assigns somewhere, that place is widened for good. This covers
// hooks and callbacks that are never analysed too. The taint that a run leaves is the job of persistence.ts.

function fromEarlierCall({ state }: Machine, cell: AnyCell, api?: string): Unknown {
  return { kind: "unknown", fromEarlierCall: true, api, stored: state.cell(UNDEFINED, cell) }
}

const assignedByFile = new WeakMap<ts.SourceFile, Set<string>>()
const widened = new WeakSet<Cell<unknown>>()

/** A bundler wraps a module's top level in `__esm(() => { … })`, which runs once. */
function wrappedModule(node: ts.Node): ts.Node | undefined {
  if (!ts.isCallExpression(node) || !ts.isIdentifier(node.expression) || node.expression.text !== "__esm")
    return undefined
  const [wrapper] = node.arguments
  return wrapper && ts.isObjectLiteralExpression(wrapper) ? wrapper.properties[0] : wrapper
}

/** The variables, and with a leading dot the properties, that a file assigns inside functions other than constructors. */
function assignedNames(source: ts.SourceFile): Set<string> {
  let names = assignedByFile.get(source)
  if (names) return names
  assignedByFile.set(source, (names = new Set()))
  const pending: [ts.Node, boolean][] = [[source, false]]
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, inFunction] = next
    const target = inFunction ? assignedTarget(node) : undefined
    if (target && ts.isIdentifier(target)) names.add(target.text)
    if (target && ts.isPropertyAccessExpression(target)) names.add(`.${target.name.text}`)
    const isLater = inFunction || (ts.isFunctionLike(node) && !ts.isConstructorDeclaration(node))
    ts.forEachChild(wrappedModule(node) ?? node, (child) => void pending.push([child, isLater]))
  }
  return names
}

export const isAssignedLater = (source: ts.SourceFile, property: string): boolean =>
  assignedNames(source).has(`.${property}`)

const outlivesRun = ({ task }: Machine, cell: Cell<unknown>): boolean =>
  task.kind === "run" && cell.born < task.startedAt && !widened.has(cell)

function widen(machine: Machine, cell: Cell<Value>, isAssigned: boolean, api?: string): void {
  widened.add(cell)
  if (isAssigned) cell.current = anyOf([cell.current, fromEarlierCall(machine, cell, api)])
}

/** A replay is a first call, so it finds the module as loading has left it. */
function forgetEarlierCalls({ task, state }: Machine, cell: Cell<Value>): void {
  const isOwn = (value: Value): boolean => value.kind !== "unknown" || !value.fromEarlierCall
  if (task.replay && widened.has(cell)) state.set(cell, keepOptions(cell.value, isOwn))
}

export function widenVariable(
  machine: Machine,
  variable: Variable,
  name: string,
  source: ts.SourceFile,
  hint: () => Value | undefined,
): void {
  forgetEarlierCalls(machine, variable.cell)
  if (!outlivesRun(machine, variable.cell)) return
  const isAssigned = assignedNames(source).has(name)
  const api = isAssigned ? hint() : undefined
  widen(machine, variable.cell, isAssigned, api?.kind === "api" ? api.name : undefined)
}

export function widenProperty(
  machine: Machine,
  object: ObjectValue,
  name: string,
  cell: Cell<Value>,
  from: ts.SourceFile,
): void {
  forgetEarlierCalls(machine, cell)
  if (cell.current.kind !== "literal" || !outlivesRun(machine, cell)) return
  const files = [from, object.site?.source ?? from]
  widen(
    machine,
    cell,
    files.some((source) => isAssignedLater(source, name)),
  )
}

/** An empty table or list in a module is a store, and one with entries is a constant. */
export function widenStore(machine: Machine, store: ObjectValue | ArrayValue): void {
  if (store.kind === "object") {
    if (outlivesRun(machine, store.others))
      widen(
        machine,
        store.others,
        [store.others, ...store.properties.values()].every(({ current }) => current === MISSING),
      )
  } else if (outlivesRun(machine, store.items)) {
    widened.add(store.items)
    if (!store.items.current.length) store.items.current = [repeated(fromEarlierCall(machine, store.items))]
  }
}
