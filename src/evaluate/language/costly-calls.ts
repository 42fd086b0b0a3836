import { Cell } from "../domain/cell.js"
import { joinedItems } from "../domain/coarse.js"
import type { Site } from "../domain/code.js"
import { type Constraints, isFinite, NOTHING } from "../domain/constraints.js"
import { forEachReachable, taintsIn, taintThrough } from "../domain/heap.js"
import { noteThrown } from "../domain/history.js"
import { budget } from "../domain/steps.js"
import { aliasEntry } from "../domain/stored.js"
import { derive } from "../domain/taint.js"
import { fewTaints } from "../domain/text-taints.js"
import { allOf, anyOf } from "../domain/union.js"
import { type Closure, literal, SOME_STRING, UNDEFINED, UNKNOWN, type Value } from "../domain/values.js"
import { WIDENS_AT } from "../limits.js"
import { Machine } from "../machine.js"
import { apiResult, unknownApi } from "../runtime/api-names.js"
import { hold } from "../runtime/holding.js"
import { callResolver } from "../runtime/settling.js"
import { setEntry, setMember } from "../runtime/stores.js"
import type { Frame } from "../task.js"
import { STORING_METHODS } from "./outline.js"
import { type Reach, reachIfPure } from "./reach.js"
import { isSideTrack, skipHelper } from "./skipping.js"

// Parsers, formatters and tree builders can take a great many steps and still do nothing but move text about. Once a
// call has become costly, and its code provably reaches no API with an effect, it is taken back and over-approximated:
// it may return any of the text within its reach, unchecked, and store it wherever its code writes.

/** Is thrown to end the analysis of a call. */
class GivenUp extends Error {
  constructor(
    readonly frame: Frame,
    readonly isPure = true,
  ) {
    super()
  }
}

/** A long function may take more steps, and one that has been given up before fewer. */
function allowanceOf({ task: { kind }, timesGivenUp }: Machine, { closure: { node } }: Frame): number {
  const steps = WIDENS_AT.stepsPerPureCall + node.end - node.pos
  const times = timesGivenUp.get(node) ?? 0
  if (kind !== "run") return times ? 0 : steps / 4
  return steps / 2 ** Math.min(times && times + 1, 4)
}

const reachOf = (machine: Machine, { closure, caller, self }: Frame): Reach | undefined =>
  machine.task.reachIfPure ? machine.task.reachIfPure(closure, caller) : reachIfPure(machine, closure, caller, self)

/** Gives up the innermost call that is costly by itself, and not through one call inside it. */
export function reviewCalls(machine: Machine): void {
  const { task } = machine
  task.reviewAt = budget.left - WIDENS_AT.stepsPerPureCall / 16
  // While a module or a server starts, a costly call is most often building definitions, unless it is a recursion.
  const isBuilding = task.kind === "load" || (task.kind === "call" && machine.host.isWholeProgram)
  if (isBuilding && !task.frames.some(({ recur }) => recur)) return
  let inner = 0
  for (const frame of task.frames.toReversed()) {
    const cost = frame.startedWith - budget.left
    if (frame.mayBeGivenUp && cost > allowanceOf(machine, frame) && cost > 2 * inner) {
      if (reachOf(machine, frame)) throw new GivenUp(frame)
      frame.mayBeGivenUp = false
    }
    if (frame.mayBeSkipped && isSideTrack(machine, frame)) throw new GivenUp(frame, false)
    if (frame.mayBeGivenUp) inner = cost
  }
}

const isInside = (inner: Closure, { node, scope }: Closure): boolean =>
  inner.scope.source === scope.source && inner.node.pos >= node.pos && inner.node.end <= node.end

const ANY_TEXT = {
  key: "?pure",
  down: (known: Constraints): Constraints => (isFinite(known) ? { chosen: true } : NOTHING),
  isOpaque: true,
}

const CHANGES_ANYTHING = ["?", "assign()", "defineProperty()", "defineProperties()"]

/** Lets an object hold `value` in each of the places that the call's code writes to. */
function storeIn(machine: Machine, holder: Value, { changes }: Reach, value: Value, site: Site): void {
  const isAny = CHANGES_ANYTHING.some((change) => changes.has(change))
  const calls = (...methods: string[]): boolean => methods.some((method) => changes.has(`${method}()`))
  const names = [...changes].filter((change) => /[^)?]$/.test(change))
  if (
    holder.kind === "array" &&
    (holder.isSet
      ? calls("add", "delete", "clear")
      : isAny || calls("push", "unshift", "splice", "fill", "pop", "shift", "sort", "reverse"))
  )
    machine.state.write(holder.items, joinedItems([...holder.items.value, value]))
  if (holder.kind === "object" && holder.builtIn === "Map" && calls("set"))
    setEntry(machine, holder, anyOf([SOME_STRING, taintThrough([value], "(key)") ?? SOME_STRING]), value, site, false)
  const isWritable =
    holder.kind === "object"
      ? holder.builtIn !== "Map" && !holder.isFrozen
      : holder.kind === "api" && holder.name === "process.env"
  for (const key of isWritable ? [...names.map(literal), ...(isAny ? [SOME_STRING] : [])] : [])
    if (holder.kind === "object" && !holder.builtIn) setEntry(machine, holder, key, value, site, false)
    else machine.state.perhaps(() => setMember(machine, holder, key, value, site))
}

/** All the members of one unknown object share a cell, which takes the taint once. */
function holdInUnknown(machine: Machine, holders: readonly Value[], taint: Value): void {
  const roots = new Map<Cell<Value>, string>()
  for (const holder of holders) {
    const api = holder.kind === "unknown" ? unknownApi(machine, holder) : holder
    if (api.kind === "api" && api.stored !== machine.globals && !api.host)
      roots.set(api.stored, /^[^.]*/.exec(api.name)?.[0] ?? "?")
  }
  for (const [stored, root] of roots) hold(machine, stored, root, [taint])
}

function overApproximated(machine: Machine, reach: Reach, site: Site): Value {
  const { state } = machine
  const taints = fewTaints(taintsIn(reach.values)).map((taint) =>
    derive(taint, { ...ANY_TEXT, key: `?call ${site.node.pos}` }),
  )
  const stored = state.cell(UNDEFINED)
  const callee = { ...unknownApi(machine), unresolved: reach.unresolved }
  const result = apiResult(callee, [], stored, taints.length ? allOf(taints) : undefined)
  const holders: Value[] = []
  const isRun = machine.task.kind === "run"
  forEachReachable(
    reach.values,
    (value) => (isRun || value.kind === "object" || value.kind === "array") && holders.push(value),
    isRun,
  )
  for (const holder of holders) storeIn(machine, holder, reach, isRun ? result : UNKNOWN, site)
  if (
    result.taint &&
    [...reach.changes].some((change) => !change.endsWith(")") || STORING_METHODS.has(change.slice(0, -2)))
  )
    holdInUnknown(machine, holders, result.taint)
  for (const cell of reach.assigned) state.add(cell, result)
  // The call may have been given a promise's `resolve` or `reject`.
  for (const holder of holders)
    if (holder.kind === "promise" && holder.isOpen)
      for (const side of ["result", "error"] as const) callResolver(machine, holder, side, result, site)
  const objects = holders.filter(({ kind }) => kind === "object" || kind === "array")
  if (objects.length) state.add(stored, aliasEntry(machine.array(objects)))
  if (taints.length) noteThrown(state, result)
  return result
}

/**
 * Runs the body of a call, and over-approximates it if it is given up. Undefined if the state from before the call
 * turns out not to allow that, so that the call has to be analysed in full after all.
 */
export function unlessCostly(machine: Machine, frame: Frame, body: () => Value): Value | undefined {
  const { state, task } = machine
  const { frames, targets, jobStack, openTries, openCatches, jobStart } = task
  const [depth, jobs, history] = [frames.length, task.jobs.length, state.history.length]
  let isPure: boolean
  if (!allowanceOf(machine, frame)) task.reviewAt = Infinity
  try {
    return body()
  } catch (error) {
    if (!(error instanceof GivenUp) || error.frame !== frame) throw error
    isPure = error.isPure
  }
  frames.length = depth
  Object.assign(task, { frames, targets, jobStack, openTries, openCatches, jobStart })
  task.jobs.length = jobs
  state.history.length = history
  state.abandon(frame.returnTo)
  machine.timesGivenUp.set(frame.closure.node, (machine.timesGivenUp.get(frame.closure.node) ?? 0) + 1)
  // A function is not made costly by a helper that it calls, only by what is written inside it.
  for (const outer of frames)
    if (!isInside(frame.closure, outer.closure)) outer.startedWith -= frame.startedWith - budget.left
  if (!isPure) return skipHelper(machine, frame.closure, frame.caller)
  const reach = reachOf(machine, frame)
  return reach && overApproximated(machine, reach, frame.caller)
}
