import { ts } from "ts-morph"
import { amended, flat, flatMap } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import { type AnyCell, nextSerial, recordTouches, type Touch } from "../domain/cell.js"
import { joinedItems } from "../domain/coarse.js"
import type { Site, SyntaxNode } from "../domain/code.js"
import { widenedText } from "../domain/concat.js"
import { ALWAYS } from "../domain/constraints.js"
import { Copier } from "../domain/copy.js"
import { holdsItems } from "../domain/heap.js"
import { THROWN } from "../domain/history.js"
import { isFixed } from "../domain/items.js"
import { taintKey } from "../domain/keys.js"
import { Matcher } from "../domain/match.js"
import { refresh } from "../domain/refresh.js"
import type { Write } from "../domain/state.js"
import { budget } from "../domain/steps.js"
import { hasTaint, taintsInText } from "../domain/text-taints.js"
import { anyOf } from "../domain/union.js"
import {
  type Call,
  type Closure,
  type Item,
  optionsOf,
  SOME_NUMBER,
  SOME_STRING,
  textValue,
  UNDEFINED,
  type Value,
} from "../domain/values.js"
import { SUMMARIES, WIDENS_AT } from "../limits.js"
import { callAt, type Machine } from "../machine.js"
import { fewThrown } from "../runtime/exceptions.js"
import { takesAllArguments } from "../syntax.js"
import { type Job, outermostThrows, type Task } from "../task.js"

// A tree of calls is exponential in its depth. So a call of a costly function leaves a summary: what it depended on,
// and what it did. A later call whose inputs have the same structure replays that, with the same outcome.

interface Inputs {
  readonly closure: Closure
  readonly self: Value | undefined
  readonly items: readonly Item[]
}

interface Summary extends Inputs {
  /** The only task and context that it serves, if the observer heard of something during the call. */
  readonly task: Task | undefined
  readonly context: string
  readonly touches: readonly Touch[]
  /** The serial numbers between which the call ran. */
  readonly since: number
  readonly until: number
  /** Undefined if the call never returns. This and the values below are copies, which no caller changes. */
  readonly result: Value | undefined
  readonly changes: readonly (readonly [AnyCell, unknown])[]
  readonly history: readonly Write[]
  readonly awaits: number
  readonly throws: Task["throws"]
}

interface Profile {
  /** The most steps that a call has taken. */
  steps: number
  summaries: Summary[]
  /** The calls that are to go without a summary, because the last one cost more to copy than to analyse. */
  paused: number
}

const profiles = new WeakMap<Machine, Map<SyntaxNode, Profile>>()

/** The most steps that a call of a function has taken so far. */
export const stepsOfCall = (machine: Machine, node: SyntaxNode): number => profiles.get(machine)?.get(node)?.steps ?? 0

/** All that a call depends on apart from its inputs and the cells that it reads. */
function contextOf({ task }: Machine, { scope }: Closure, made: Call): string {
  const callers = [...task.stack.map(({ caller }) => caller), made]
  const lastIn = (file: string | undefined): Site | undefined =>
    callers.findLast(({ source }) => source.fileName === file)
  // The observer reports an effect at the last call in the entry point's own file. Inside that file, the caller is of
  // no account.
  const own = lastIn(task.file) ? task.file : task.stack[0]?.closure.scope.source.fileName
  const route = scope.source.fileName === own || scope.source.fileName === task.file ? undefined : lastIn(own)
  return `${task.revision} ${task.passedGates.size} ${route?.node.pos}`
}

function replay(machine: Machine, summary: Summary, { counterparts }: Matcher): Value {
  const { state, task } = machine
  const copier = new Copier(state, summary.since, counterparts)
  for (const { cell, value, condition } of summary.history) {
    const own = copier.cell(cell)
    state.history.push({ cell: own, value: copier.content(cell, value), condition: copier.condition(condition) })
    own.alertWatchers()
  }
  for (const [cell, value] of summary.changes) state.set(copier.cell(cell), copier.content(cell, value))
  task.awaits += summary.awaits
  for (const { site, catches } of summary.throws) task.throws.push({ site, catches: catches + task.openCatches })
  if (summary.task) task.events++
  if (summary.result) return refresh(copier.value(summary.result))
  state.dead = true
  return UNDEFINED
}

function lookUp(machine: Machine, { summaries }: Profile, inputs: Inputs, context: string): Value | undefined {
  for (const summary of summaries) {
    if (summary.task ? summary.task !== machine.task || summary.context !== context : machine.task.kind !== "run")
      continue
    const matcher = new Matcher(machine.state, summary.until)
    const isMatch =
      matcher.items(summary.items, inputs.items) &&
      matcher.item(summary.closure, inputs.closure) &&
      matcher.item(summary.self, inputs.self) &&
      summary.touches.every((touch) => matcher.touch(touch))
    if (isMatch) return replay(machine, summary, matcher)
  }
  return undefined
}

/** A job of the call that uses its inputs or its results has to be started anew for each caller. */
function hasLiveJob(jobs: readonly Job[], { startedAt }: Task, since: number, { counterparts }: Copier): boolean {
  const isShared = (cell: AnyCell): boolean => (cell.made < since ? cell.born >= startedAt : counterparts.has(cell))
  return jobs.some(({ inputs }) => inputs.some((cells) => [...cells.keys()].some(isShared)))
}

const isTainted = ({ cell }: Touch): boolean => cell.holds === "constraints" && cell.made < 0

/** A replay adds its summary's history to the caller's, which would otherwise double at each level of calls. */
function condensedHistory(writes: readonly Write[]): Write[] {
  const byCell = new Map<AnyCell, Write[]>()
  for (const write of writes) remember(byCell, write.cell, () => []).push(write)
  return flatMap([...byCell], ([cell, own]) => {
    const values = [...new Set(own.map(({ value }) => value))]
    const once = (value: unknown): Write => ({ cell, value, condition: ALWAYS })
    if (cell === THROWN) return fewThrown(values as Value[]).map(once)
    if (own.length <= WIDENS_AT.choices) return own
    return once(holdsItems(cell) ? joinedItems(flat(values as Item[][])) : anyOf(values as Value[]))
  })
}

function record(machine: Machine, profile: Profile, inputs: Inputs, context: string, run: () => Value): Value {
  const { state, task } = machine
  const before = {
    events: task.events,
    unrepeatables: task.unrepeatables,
    revision: task.revision,
    awaits: task.awaits,
    throws: task.throws.length,
    jobs: task.jobs.length,
    history: state.history.length,
  }
  const region = state.open()
  const leftBefore = budget.left
  let [result, since]: [Value, number] = [UNDEFINED, 0]
  const touches = recordTouches((start) => {
    since = start
    result = run()
  })
  state.close(region)
  if (task.unrepeatables > before.unrepeatables || task.revision > before.revision) return result

  const [until, leftAfter] = [nextSerial(), budget.left]
  const copier = new Copier(state, since)
  const isOlder = (cell: AnyCell): boolean => cell.made < since
  const jobs = task.jobs.slice(before.jobs)
  const changed = state.isDead()
    ? []
    : [...state.changesSince(region).keys(), ...state.factsSince(region).map(({ fact }) => fact)]
  const summary: Summary = {
    ...inputs,
    task:
      task.kind !== "run" ||
      task.events > before.events ||
      touches.some((touch) => isTainted(touch) && touch.cell !== machine.approvals)
        ? task
        : undefined,
    context,
    touches: touches.filter(({ cell }) => !jobs.some(({ latest }) => latest === cell)),
    since,
    until,
    result: state.isDead() ? undefined : copier.value(result),
    changes: changed
      .filter((cell) => isOlder(cell) && !jobs.some(({ latest }) => latest === cell))
      .map((cell) => [cell, copier.content(cell, cell.current)]),
    history: condensedHistory(
      state.history.slice(before.history).filter(({ cell }) => cell === THROWN || isOlder(cell)),
    ).map(({ cell, value, condition }) => ({
      cell,
      value: copier.content(cell, value),
      condition: copier.condition(condition),
    })),
    awaits: task.awaits - before.awaits,
    throws: outermostThrows(task.throws.slice(before.throws)).map(({ site, catches }) => ({
      site,
      catches: catches - task.openCatches,
    })),
  }
  if (leftAfter - budget.left > leftBefore - leftAfter) profile.paused = SUMMARIES.pause
  if (hasLiveJob(jobs, task, since, copier)) return result
  const live = profile.summaries.filter((each) => !each.task || each.task === task)
  profile.summaries = [summary, ...live].slice(0, SUMMARIES.perFunction)
  return result
}

/** The arguments that a function can read. `list.map(quote)` hands the whole list to a `quote` that takes one item. */
function itemsTaken(closure: Closure, { items }: Call): readonly Item[] {
  const { node } = closure
  if (ts.isClassLike(node) || items.length <= node.parameters.length || !isFixed(items)) return items
  return takesAllArguments(closure) ? items : items.slice(0, node.parameters.length)
}

/** An argument without the constants that set one call apart from the next. Its taint and its quotes stay. */
function generalized(value: Value): Value {
  const wider = optionsOf(value).map(({ value: option }): Value => {
    if (option.kind === "literal")
      return typeof option.value === "string" ? SOME_STRING : typeof option.value === "number" ? SOME_NUMBER : option
    if (option.kind !== "text") return option.kind === "unknown" && option.type === "number" ? SOME_NUMBER : option
    const [lead] = option.parts
    const program = typeof lead === "string" ? lead.slice(0, lead.indexOf(" ") + 1) : ""
    return hasTaint(option)
      ? widenedText(
          textValue([program, ...option.parts.slice(typeof lead === "string" ? 1 : 0), SOME_STRING], option.size),
        )
      : SOME_STRING
  })
  return anyOf(wider)
}

/**
 * Gives the outcome of a call, from a summary if one applies. Once one place has called a costly function many times
 * with the same taint, the arguments of further calls are widened, so that one summary serves them all.
 */
export function summarized(
  machine: Machine,
  closure: Closure,
  made: Call,
  self: Value | undefined,
  run: (made: Call) => Value,
): Value {
  const { task } = machine
  const profile = remember(
    remember(profiles, machine, () => new Map<SyntaxNode, Profile>()),
    closure.node,
    () => ({ steps: 0, summaries: [], paused: 0 }),
  )
  if (profile.steps < SUMMARIES.fromSteps || task.muted || made.template || profile.paused-- > 0) {
    const { left } = budget
    const result = run(made)
    profile.steps = Math.max(profile.steps, left - budget.left)
    return result
  }
  const context = contextOf(machine, closure, made)
  let inputs: Inputs = {
    closure,
    self: ts.isArrowFunction(closure.node) ? undefined : self,
    items: itemsTaken(closure, made),
  }
  let known = lookUp(machine, profile, inputs, context)
  if (known) return known
  const taints = flatMap(made.args, taintsInText).map(taintKey)
  if (
    task.kind === "run" &&
    task.count(made.node, `${closure.node.pos} ${[...new Set(taints)].join()}`) > WIDENS_AT.contexts
  ) {
    inputs = amended(inputs, {
      items: inputs.items.map((item) => (item.kind === "segment" ? item : generalized(item))),
    })
    known = lookUp(machine, profile, inputs, context)
  }
  return known ?? record(machine, profile, inputs, context, () => run(callAt(made, inputs.items, made)))
}
