import { budget } from "../domain/steps.js"
import type { Observer, ToolEntry } from "../evaluator.js"
import { wrappedFunction } from "../library/apis.js"
import { applySchema } from "../library/zod/parsing.js"
import { callAt, type Machine } from "../machine.js"
import { hostApi } from "../runtime/api-names.js"
import { awaitValue } from "../runtime/awaiting.js"
import { drivenResult } from "../runtime/generators.js"
import { forgetJobs, runJobs } from "../runtime/jobs.js"
import { getMember } from "../runtime/members.js"
import { Task } from "../task.js"
import type { ValueView } from "../views.js"
import { Operations } from "./operations.js"
import type { ReplayRequest } from "./request.js"

/** Follows a first call of an entry point, and keeps nothing of it. Gives the steps that it took. */
export function replayTool(machine: Machine, entry: ToolEntry, request: ReplayRequest, observer: Observer): number {
  const { state, host } = machine
  const { definition, schema, schemaEnforced, context = host.entry.context } = entry
  const { value: self, site } = definition as ValueView
  const task = new Task("run", observer, state.startRun(), entry.file)
  const operations = (task.replay = new Operations(machine, request))
  const run = (): void => {
    const args = operations.samples.valueOf(request.sent)
    if (schema && schemaEnforced) applySchema(machine, schema, args, site)
    const result = machine.forEachOption(getMember(machine, self, host.entry.method, site), (callee) => {
      const target = (callee.kind === "api" ? wrappedFunction(callee) : undefined) ?? callee
      const start = target.kind === "function" ? { source: target.scope.source, node: target.node } : site
      const made = callAt(start, [args, hostApi(machine, context)], { isAwaited: true })
      return drivenResult(machine, machine.call(target, made, self))
    })
    awaitValue(machine, result)
    runJobs(machine)
  }
  let left = 0
  state.scratch(() =>
    machine.perform(task, request.steps, () => {
      try {
        state.scratch(run)
      } finally {
        left = Math.max(budget.left, 0)
      }
    }),
  )
  forgetJobs(task)
  return request.steps - left
}
