import type { Schema } from "../facts/schema.js"
import { recordTouches } from "./domain/cell.js"
import type { Site } from "./domain/code.js"
import { type Constraints, join, NOTHING, type PathCondition } from "./domain/constraints.js"
import { refresh } from "./domain/refresh.js"
import { sourceTaint } from "./domain/taint.js"
import { optionsOf, type Taint, type Value } from "./domain/values.js"
import type { Observer, ToolEntry, ToolRun } from "./evaluator.js"
import { callClosure } from "./language/functions.js"
import { wrappedFunction } from "./library/apis.js"
import { applySchema } from "./library/zod/parsing.js"
import { STOPS_AT } from "./limits.js"
import { callAt, type Machine, spanAt } from "./machine.js"
import { hostApi } from "./runtime/api-names.js"
import { awaitValue } from "./runtime/awaiting.js"
import { drivenResult } from "./runtime/generators.js"
import { forgetJobs, runJobs } from "./runtime/jobs.js"
import { getMember } from "./runtime/members.js"
import type { Footprint, Persistence } from "./runtime/persistence.js"
import { settledIn } from "./runtime/settling.js"
import { outermostThrows, Task } from "./task.js"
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

/** How the paths through an entry point have ended. */
interface Exits {
  readonly returns: Return[]
  readonly approvals: Constraints[]
}

function callEntry(machine: Machine, entry: ToolEntry, callee: Value, exits: Exits): Value {
  const { task, host, approvals } = machine
  const { definition, schema, schemaEnforced, context = host.entry.context } = entry
  const { value: self, site } = definition as ValueView
  const target = (callee.kind === "api" ? wrappedFunction(callee) : undefined) ?? callee
  const start = target.kind === "function" ? { source: target.scope.source, node: target.node } : site
  const args = sourceTaint(schema)
  task.source = args.origin
  args.origin.isClosed = schemaEnforced && schema?.closed && !schema.partial && schema.checks.length === 0
  if (schema && schemaEnforced) applySchema(machine, schema, args, start)
  else if (schema) task.declared = knownIfEnforced(machine, schema, args, start)
  const made = callAt(start, [refresh(args), hostApi(machine, context)], { isAwaited: true })
  if (target.kind !== "function") return machine.call(target, made, self)
  const onReturn = (value: Value, at: Site, isAsync: boolean): void => {
    const promise = isAsync ? "yes" : target === callee ? returnsPromise(value) : "maybe"
    const view = new ValueView(machine, value, at).awaited()
    if (isAsync) exits.approvals.push(approvals.value)
    const isRejection = value.kind === "promise" && !value.isOpen && !settledIn(value.result)
    if (!isRejection) exits.returns.push({ value: view, span: spanAt(at), promise, gates: approvals.value.gates ?? [] })
    if (isAsync) runJobs(machine)
  }
  return drivenResult(machine, callClosure(machine, target, made, { self, onReturn }))
}

const footprints = new WeakMap<ToolRun, Footprint>()

/** Calls an entry point with tainted arguments. Afterwards it undoes all that the call did, and keeps what it stored. */
export function runTool(machine: Machine, persistence: Persistence, entry: ToolEntry, observer: Observer): ToolRun {
  const { state } = machine
  const { method } = machine.host.entry
  const { value: self, site } = entry.definition as ValueView
  const task = new Task("run", observer, state.startRun(), entry.file)
  const exits: Exits = { returns: [], approvals: [] }
  const earlier = entry.after && footprints.get(entry.after)
  const reruns = earlier ? earlier.reruns + 1 : 0
  let footprint: Footprint | undefined

  const run = (): void => {
    let given: Footprint["given"] = new Map()
    const touches = state.scratch(() =>
      recordTouches(() => {
        given = persistence.restore(earlier)
        const result = machine.forEachOption(getMember(machine, self, method, site), (callee) =>
          callEntry(machine, entry, callee, exits),
        )
        awaitValue(machine, result)
        if (!state.isDead() || !exits.approvals.length) exits.approvals.push(machine.approvals.value)
        runJobs(machine)
      }),
    )
    const used = touches
      .map(({ cell }) => cell)
      .filter(({ born, holds, isFinal }) => born < task.startedAt && holds !== "constraints" && !isFinal)
    footprint = { used: new Set(used), written: persistence.keep(given), given, reruns }
    if (reruns < STOPS_AT.reruns) return
    task.isCutShort = true
    machine.noteGap(
      "reruns",
      site,
      `Calls still left new values for this code after ${reruns} runs, so later ones were not followed.`,
    )
  }
  const span = entry.definition.get(method).span ?? spanAt(site)
  const problem = state.scratch(() => machine.performFor(span.file, task, run))
  forgetJobs(task)
  if (problem) task.noteFailure({ span, message: `the code that this \`${method}\` runs ${problem}` })
  const outcome: ToolRun = {
    returns: exits.returns,
    throws: outermostThrows(task.throws).map(({ site: at, catches }) => ({ span: spanAt(at), caught: catches > 0 })),
    gatesAtExit: exits.approvals.reduce(join, exits.approvals[0] ?? NOTHING).gates ?? [],
    defaultsRead: [...task.defaultsRead].map(([argument, at]) => ({ argument, span: at })),
    gaps: [...task.gaps.values()],
    isCutShort: task.isCutShort || problem !== undefined,
    isStale: persistence.stalenessOf(task.isCutShort ? undefined : footprint),
  }
  if (footprint) footprints.set(outcome, footprint)
  return outcome
}
