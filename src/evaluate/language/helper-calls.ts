import { remember } from "../../util/remember.js"
import type { SyntaxNode } from "../domain/code.js"
import { forEachReachable, taintThrough } from "../domain/heap.js"
import { everyOption } from "../domain/outcomes.js"
import { budget } from "../domain/steps.js"
import { hasTaint } from "../domain/union.js"
import { type Call, type Closure, isCallable, isPrimitive, UNKNOWN, type Value } from "../domain/values.js"
import { SKIPS_HELPER_AT } from "../limits.js"
import type { Machine } from "../machine.js"

// A whole program calls its logger or its telemetry from hundreds of places. Each call changes a little state, so no
// summary serves the next, and together they can use up the steps before the real work is reached. So once such a
// helper has had its share, its further calls are skipped. In a run that is a gap, since a skipped call may hold a sink.

interface Use {
  steps: number
  readonly callers: Set<SyntaxNode>
  /** Some call has registered a handler, or has given back more than plain data. */
  isNeeded: boolean
}

const uses = new WeakMap<object, Map<SyntaxNode, Use>>()

function handsOverCode({ args }: Call): boolean {
  let found = false
  forEachReachable(args, (value) => void (found ||= isCallable(value)), false)
  return found
}

export function unlessOverused(machine: Machine, closure: Closure, made: Call, run: () => Value): Value {
  const { task, state } = machine
  if (!machine.host.isWholeProgram || made.isNew) return run()
  const isRun = task.kind === "run"
  // The files of a program are loaded by one task each, and count together.
  const byNode = remember(uses, isRun ? task : machine, () => new Map<SyntaxNode, Use>())
  const use = remember(byNode, closure.node, () => ({ steps: 0, callers: new Set(), isNeeded: false }))
  const { callers, stepsInRun, stepsAtStart } = SKIPS_HELPER_AT
  const isOverused = use.callers.size >= callers && use.steps > (isRun ? stepsInRun : stepsAtStart)
  if (isOverused && !use.isNeeded && !handsOverCode(made)) {
    const site = { source: closure.scope.source, node: closure.node.name ?? closure.node }
    const message = "The calls of this function take too many steps to analyse, so the later ones were not followed."
    if (isRun) machine.noteGap(`helper ${closure.node.pos}`, site, message)
    return taintThrough(made.items, "call") ?? UNKNOWN
  }
  const [{ left }, { subscriptions }] = [budget, machine]
  const result = run()
  use.steps += left - budget.left
  use.callers.add(made.node)
  use.isNeeded ||= machine.subscriptions > subscriptions || state.isDead() || !everyOption(result, isPrimitive) || hasTaint(result)
  return result
}
