import { remember } from "../../util/remember.js"
import type { SyntaxNode } from "../domain/code.js"
import { forEachReachable, taintsIn, taintThrough } from "../domain/heap.js"
import { taintKey } from "../domain/keys.js"
import { everyOption } from "../domain/outcomes.js"
import { budget } from "../domain/steps.js"
import { hasTaint } from "../domain/text-taints.js"
import { type Call, type Closure, isCallable, isPrimitive, UNDEFINED, UNKNOWN, type Value } from "../domain/values.js"
import { SKIPS_HELPER_AT, SUMMARIES } from "../limits.js"
import type { Machine } from "../machine.js"
import { apiResult, unknownApi } from "../runtime/api-names.js"
import type { Frame } from "../task.js"
import { mayMakeFunction } from "./reach.js"
import { stepsOfCall } from "./summaries.js"

// The last resort against cost: a call is not followed at all. Unlike a summary or an over-approximation, this can lose a
// sink or a guard, so it is a gap. There are two reasons for it.
//
// A run has become too long. It then analyses a function only once more for each kind of taint, to get to its end.
//
// A whole program calls its logger, its error handler or its telemetry from hundreds of places. Each call changes a
// little state, so no summary serves the next, and together they can use up the steps before the real work is reached.
// So once such a helper has had its share, its further calls are skipped.

/** What the calls of one function have come to in one run, or in the start of the program. */
interface Use {
  steps: number
  readonly callers: Set<SyntaxNode>
  /** Some call has reached an API with an effect, or has given one back. */
  acts: boolean
  /** The machine's count of effects when its latest call began. */
  effectsAtCall?: number
  /** Some call has registered a handler, or has given back more than plain data. */
  isNeeded: boolean
}

const uses = new WeakMap<object, Map<SyntaxNode, Use>>()

/** What one run has shown to be too costly, so that the other runs need not find it out again. */
const verdicts = new WeakMap<Machine, Map<SyntaxNode, "always" | "without-taint">>()

const verdictsOf = (machine: Machine): Map<SyntaxNode, "always" | "without-taint"> =>
  remember(verdicts, machine, () => new Map<SyntaxNode, "always" | "without-taint">())

function handsOverCode({ args }: Call): boolean {
  let found = false
  forEachReachable(args, (value) => void (found ||= isCallable(value)), false)
  return found
}

/** What a call gives that is not followed. */
const resultOfSkipped = (machine: Machine, made: Call): Value =>
  apiResult(unknownApi(machine), [], machine.state.cell(UNDEFINED), taintThrough(made.items, "call"))

/** Skips a helper's call. While a program starts there is no taint to lose, only a handler that the helper makes. */
export function skipHelper(machine: Machine, closure: Closure, made: Call): Value {
  const { node, scope } = closure
  const message = "This function takes too many steps to analyse, so some of its calls were not followed."
  const site = { source: scope.source, node: node.name ?? node }
  if (machine.task.kind === "run" || mayMakeFunction(machine, closure))
    machine.noteGap(`helper ${scope.source.fileName} ${node.pos}`, site, message)
  return taintThrough(made.items, "call") ?? UNKNOWN
}

/** Whether a run that has become too long has already analysed this call for these kinds of taint. */
function isLateRepeat(machine: Machine, { node }: Closure, made: Call): boolean {
  const { task } = machine
  if (!task.isOverlong || stepsOfCall(machine, node) < SUMMARIES.fromSteps / 4) return false
  const taints = taintsIn(made.items).map(taintKey)
  const kinds = [...new Set(taints), ...(taints.length ? [String(made.node.pos)] : [])]
  return task.count(node, `late ${kinds.sort().join()}`) > 1 && machine.skipsRepeats(made)
}

/** Whether a run makes the call with no callback, and the function holds none of the run's variables. */
const isHelperCall = ({ task }: Machine, { scope }: Closure, made: Call): boolean =>
  task.kind === "run" && scope.born < task.startedAt && !handsOverCode(made)

const isUntainted = (made: Call, self: Value | undefined): boolean => !taintsIn([...made.items, self ?? UNKNOWN]).length

/**
 * Whether a running call has gone on for so long that it is to be skipped from now on: one with no taint, such as a
 * login flow, or a recursion that has had no effect, such as one that redacts a log entry.
 */
export function isSideTrack(machine: Machine, frame: Frame): boolean {
  const { task, host } = machine
  const { closure, caller, self, startedWith } = frame
  if (!host.isWholeProgram || startedWith - budget.left < SKIPS_HELPER_AT.stepsOfOneCall) return false
  if (!isHelperCall(machine, closure, caller)) return false
  const use = uses.get(task)?.get(closure.node)
  const isRecursion = task.frames.some((other) => other !== frame && other.closure.node === closure.node)
  const isIdle = isRecursion && use?.acts === false && use.effectsAtCall === machine.effects
  if (!isIdle && !isUntainted(caller, self)) return false
  verdictsOf(machine).set(closure.node, isIdle ? "always" : "without-taint")
  return true
}

/** What is left of data that has been through code which was over-approximated is an API with no name. */
const isData = (value: Value): boolean => isPrimitive(value) || (value.kind === "api" && value.module === "?")

function isOverused(machine: Machine, use: Use, closure: Closure, made: Call, self: Value | undefined): boolean {
  const { callers, stepsInRun, stepsAtStart, stepsWithoutEffect } = SKIPS_HELPER_AT
  const isRun = machine.task.kind === "run"
  const steps = use.callers.size >= callers ? use.steps : 0
  if (isRun && !use.acts && steps > stepsWithoutEffect) verdictsOf(machine).set(closure.node, "always")
  const verdict = verdictsOf(machine).get(closure.node)
  if (verdict && isHelperCall(machine, closure, made) && (verdict === "always" || isUntainted(made, self))) return true
  return !use.isNeeded && steps > (isRun ? stepsInRun : stepsAtStart) && !handsOverCode(made)
}

/** Makes a call with `run`, unless there is a reason to skip it. */
export function unlessSkipped(
  machine: Machine,
  closure: Closure,
  made: Call,
  self: Value | undefined,
  run: () => Value,
): Value {
  const { task, state, effects, subscriptions } = machine
  if (isLateRepeat(machine, closure, made)) return resultOfSkipped(machine, made)
  if (!machine.host.isWholeProgram || made.isNew) return run()
  // The files of a program are loaded by one task each, and count together.
  const byNode = remember(uses, task.kind === "run" ? task : machine, () => new Map<SyntaxNode, Use>())
  const use = remember(byNode, closure.node, (): Use => ({
    steps: 0,
    callers: new Set(),
    acts: false,
    isNeeded: false,
  }))
  if (isOverused(machine, use, closure, made, self)) return skipHelper(machine, closure, made)
  const { left } = budget
  use.effectsAtCall = effects
  const result = run()
  use.steps += left - budget.left
  use.callers.add(made.node)
  use.acts ||=
    machine.effects > effects || !everyOption(result, (option) => option.kind !== "api" || option.module === "?")
  use.isNeeded ||=
    machine.subscriptions > subscriptions || state.isDead() || !everyOption(result, isData) || hasTaint(result)
  return result
}
