import type { Schema } from "../facts/schema.js"
import { join, type Constraints, NOTHING } from "./domain/constraints.js"
import { sourceTaint } from "./domain/taint.js"
import { refresh } from "./domain/union.js"
import { type PathCondition, type Taint, optionsOf, type Site, type Value } from "./domain/values.js"
import type { Observer, ToolEntry, ToolRun } from "./evaluator.js"
import { callAt, callClosure, invoke } from "./language/calls.js"
import { getMember } from "./language/members.js"
import { packageApi } from "./library/api-names.js"
import { wrappedFunction } from "./library/apis.js"
import { awaitValue } from "./library/promises.js"
import { applySchema } from "./library/zod/parsing.js"
import { type Machine, spanAt, Task } from "./machine.js"
import { ValueView } from "./views.js"

type Return = ToolRun["returns"][number]

function knownIfEnforced(machine: Machine, schema: Schema, args: Taint, site: Site): PathCondition {
  return machine.state.scratch((region) => {
    applySchema(machine, schema, args, site)
    return machine.state.factsSince(region)
  })
}

function mayBePromise(value: Value): boolean {
  if (value.kind === "api") return !/(?:Sync|\.toString)\(\)$/.test(value.name)
  return value.kind === "promise" || (value.kind === "unknown" && !value.type)
}

function returnsPromise(value: Value): Return["promise"] {
  const options = optionsOf(value).map((option) => option.value)
  if (options.every(({ kind }) => kind === "promise")) return "yes"
  return options.some(mayBePromise) ? "maybe" : "no"
}

/** Calls `execute` with model-controlled arguments, and afterwards undoes all that it did. */
export function runTool(
  machine: Machine,
  { definition, schema, schemaEnforced, lacksAsk }: ToolEntry,
  observer: Observer,
): ToolRun {
  const { state } = machine
  const { value: tool, site } = definition as ValueView
  const task = new Task("run", observer, state.startRun())
  const returns: Return[] = []
  const approvalsAtExit: Constraints[] = []

  const execute = (callee: Value): Value => {
    const target = (callee.kind === "api" ? wrappedFunction(callee) : undefined) ?? callee
    const entry = target.kind === "function" ? { source: target.scope.source, node: target.node } : site
    const args = sourceTaint(schema)
    args.origin.isClosed = schemaEnforced && schema?.closed && !schema.partial && schema.checks.length === 0
    if (schema && schemaEnforced) applySchema(machine, schema, args, entry)
    else if (schema) task.declared = knownIfEnforced(machine, schema, args, entry)
    const items = [refresh(args), packageApi(lacksAsk ? "opencode:call" : "opencode:context")]
    if (target.kind !== "function") return invoke(machine, target, items, entry, tool)
    const onReturn = (value: Value, at: Site, isAsync: boolean): void => {
      const promise = isAsync ? "yes" : target === callee ? returnsPromise(value) : "maybe"
      const view = new ValueView(machine, refresh(value), at).awaited()
      if (isAsync) approvalsAtExit.push(machine.approvals.value)
      const isRejection = value.kind === "promise" && !value.value
      if (!isRejection)
        returns.push({ value: view, span: spanAt(at), promise, gates: machine.approvals.value.gates ?? [] })
    }
    return callClosure(machine, target, callAt(entry, items, { isAwaited: true }), { self: tool, onReturn })
  }

  const span = definition.get("execute").span ?? spanAt(site)
  const problem = state.scratch(() =>
    machine.performFor(span.file, task, () => {
      awaitValue(machine, machine.forEachOption(getMember(machine, tool, "execute", site), execute))
      if (!state.isDead() || !approvalsAtExit.length) approvalsAtExit.push(machine.approvals.value)
    }),
  )
  if (problem) task.noteFailure({ span, message: `the code that this \`execute\` runs ${problem}` })
  const defaultsRead = [...task.defaultsRead].map(([argument, at]) => ({ argument, span: at }))
  const gatesAtExit = approvalsAtExit.reduce(join, approvalsAtExit[0] ?? NOTHING).gates ?? []
  const throws = Array.from(task.throws.values(), ({ site: at, caught }) => ({ span: spanAt(at), caught }))
  return { returns, throws, gatesAtExit, defaultsRead, gaps: [...task.gaps.values()] }
}
