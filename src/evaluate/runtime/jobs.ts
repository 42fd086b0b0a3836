import { flatMap } from "../../util/quick.js"
import { type AnyCell, Cell, nextSerial, recordTouches, type Touch } from "../domain/cell.js"
import type { Site } from "../domain/code.js"
import { isPossible, NOW } from "../domain/conditions.js"
import { ALWAYS, type Constraints, Fact, NOTHING, type PathCondition } from "../domain/constraints.js"
import { Fixpoint } from "../domain/fixpoint.js"
import { contentOf } from "../domain/heap.js"
import { flatItems } from "../domain/items.js"
import { taintKey } from "../domain/keys.js"
import { refresh } from "../domain/refresh.js"
import { spend } from "../domain/steps.js"
import { refreshTaint } from "../domain/taint.js"
import { hasTaint, taintsInText } from "../domain/text-taints.js"
import { constantOf, isPrimitive, literal, optionsOf, UNDEFINED, type Value } from "../domain/values.js"
import type { Machine } from "../machine.js"
import type { Job, Task } from "../task.js"

// A callback or an async function is analysed where it is written, but it really runs later, when the variables that
// it reads may have changed. So it is kept as a job, and is analysed again at each `await` and at the end of the run if
// one of them has got a new value.

/** What one run of a job's code came to. */
interface Run {
  /** The cells that it used, which include its choices. */
  readonly touches: readonly Touch[]
  readonly started: Job[]
}

function runOnce({ task }: Machine, run: () => void): Run {
  const { jobStart, jobs } = task
  const firstJob = jobs.length
  task.jobStart = nextSerial()
  const touches = recordTouches(run)
  task.jobStart = jobStart
  return { touches, started: jobs.slice(firstJob) }
}

const isInput = ({ cell }: Touch): boolean => cell.holds !== "constraints" && !cell.isFinal && !cell.isMarker

function addRun({ state }: Machine, job: Job, { touches, started }: Run, earlier: Iterable<AnyCell> = []): void {
  const inputs = new Map<AnyCell, unknown>()
  for (const cell of earlier) inputs.set(cell, cell.current)
  for (const { cell, value, isRead } of touches.filter(isInput)) {
    if (!job.inputs.some((cells) => cells.has(cell))) (cell.watchers ??= []).push(job)
    if (isRead) job.read.add(cell)
    if (!isRead || value !== cell.current) job.written.add(cell)
    inputs.set(cell, cell.current)
  }
  job.started = started
  job.ranUntil = nextSerial()
  // The job may not have run yet when the code tests what it wrote, so it is checked again even if no input changes.
  job.isStale ||= [...job.written].some((cell) => cell.holds === "value" && hasTaint(cell.current as Value))
  state.set(job.latest, literal(job.inputs.push(inputs) - 1))
}

/** The branch choices that a job has read, as they stood when it started. */
const choicesIn = (touches: readonly Touch[]): PathCondition =>
  flatMap(touches, ({ cell, value }) =>
    cell instanceof Fact && cell.made >= 0 && value !== NOTHING ? { fact: cell, known: value as Constraints } : [],
  )

/** Runs some code now. Unless `isLater` says that it was over at once, it runs again whenever its inputs change. */
export function startJob(
  machine: Machine,
  site: Site,
  run: () => void,
  isLater = (): boolean => true,
): Job | undefined {
  const { task, state } = machine
  if (task.kind !== "run" || task.muted) return void run()
  const since = nextSerial()
  const facts = state.taintFacts()
  const { settlements } = task
  const first = runOnce(machine, run)
  if (!first.touches.some(isInput) || state.isDead() || !isLater()) return undefined
  const latest = state.cell(UNDEFINED, task.owner)
  latest.isMarker = latest.keepsHighest = true
  const job: Job = {
    run,
    site,
    since,
    stack: [...task.stack],
    condition: [...facts, ...choicesIn(first.touches)],
    read: new Set(),
    written: new Set(),
    inputs: [],
    latest,
    started: [],
    ranUntil: since,
    settledAt: task.settlements > settlements ? task.awaits : undefined,
    isStale: false,
  }
  task.jobs.push(job)
  addRun(machine, job, first)
  return job
}

/** An async function that has been awaited is over, unless the code that awaits it is itself a later job. */
export function finishJob({ state, task }: Machine, latest: Cell<Value>): void {
  if (latest.id > task.jobStart && !state.dead) state.set(latest, UNDEFINED)
}

const latestInputs = ({ latest, inputs, condition }: Job): ReadonlyMap<AnyCell, unknown> | undefined =>
  isPossible(condition, NOW) ? inputs[Number(constantOf(latest.current) ?? -1)] : undefined

/** The values in a cell that a later write could take away and that matter: taint, constants, objects and functions. */
function keysOfContent(cell: AnyCell, content: unknown): unknown[] {
  const values = flatMap(flatItems(contentOf(cell, content)), (item) => optionsOf(item).map(({ value }) => value))
  spend(values.length / 8)
  return flatMap(values, (value): unknown[] => {
    if (value.kind === "literal") return cell.holds === "value" ? [value.value] : []
    const taints = taintsInText(value).map(taintKey)
    return isPrimitive(value) ? taints : value.kind === "api" ? [value.module, ...taints] : [value]
  })
}

/** In `later(() => (line = text)); line = ""`, the job's write may well be the last one. */
function isOverwritten(cell: AnyCell, left: unknown): boolean {
  const wanted = keysOfContent(cell, left)
  if (!wanted.length) return false
  const present = new Set(keysOfContent(cell, cell.current))
  return wanted.some((each) => !present.has(each))
}

/** After `later(() => (name = text)); if (name === "none") …`, the test shows only that the write has not yet happened. */
function isRuledOut(cell: AnyCell): boolean {
  const stored = cell.current as Value
  if (cell.holds !== "value" || stored.kind !== "union") return false
  const present = new Set(taintsInText(refresh(stored)).map(taintKey))
  return taintsInText(stored).some((taint) => !present.has(taintKey(refreshTaint(taint, NOW))))
}

/** Whether something new is in a cell that the job has read, or something is gone from one that it has written. */
function hasNewInput({ state, task }: Machine, job: Job, inputs: ReadonlyMap<AnyCell, unknown>): boolean {
  spend(inputs.size >> 4)
  const covered = job.covered?.inputs === inputs ? job.covered.values : new Map<AnyCell, unknown>()
  const changes = new Map<AnyCell, unknown>()
  // A job that settles a promise has run once the code has gone past the next `await`.
  const mayBeDue = job.settledAt === undefined || task.awaits <= job.settledAt + 1
  let isNew = false
  for (const [cell, left] of inputs) {
    if (mayBeDue && job.written.has(cell) && cell.isReadSince(job.ranUntil) && isRuledOut(cell)) return true
    if (cell.current === left) continue
    const isSeen = covered.get(cell) === cell.current
    if (!isSeen && job.written.has(cell) && isOverwritten(cell, left)) return true
    if (job.read.has(cell)) changes.set(cell, left)
    else covered.set(cell, cell.current)
    isNew ||= !isSeen && job.read.has(cell)
  }
  if (isNew) {
    const fixpoint = new Fixpoint(state, undefined, job.since)
    fixpoint.absorbChanges(changes)
    if (fixpoint.endRound()) return true
    for (const cell of changes.keys()) covered.set(cell, cell.current)
  }
  job.covered = { inputs, values: covered }
  return false
}

function runAgain(machine: Machine, job: Job, earlier: ReadonlyMap<AnyCell, unknown>): void {
  const { task } = machine
  const { frames, jobStack, targets, interference } = task
  const changed = [...earlier].filter(
    ([cell, left]) => cell.holds === "value" && cell.current !== left && job.read.has(cell) && job.written.has(cell),
  )
  Object.assign(task, {
    frames: [],
    jobStack: job.stack,
    targets: [],
    interference: changed.map(([cell]) => [cell, cell.current]),
  })
  task.unrepeatables++
  machine.branch({ yes: job.condition, no: ALWAYS }, () => {
    // The new run starts its own jobs, which cover those of the last.
    for (const { latest } of job.started) machine.state.set(latest, UNDEFINED)
    addRun(machine, job, runOnce(machine, job.run), earlier.keys())
    return UNDEFINED
  })
  Object.assign(task, { frames, jobStack, targets, interference })
}

/** Lets the jobs whose inputs have changed run again, until that gives nothing new. */
export function runJobs(machine: Machine): void {
  const { task } = machine
  if (task.muted || !task.jobs.length) return
  if (!givesUpOnJobs(machine)) task.jobMeter.measure(() => runStaleJobs(machine))
}

/** The listeners and timers of a whole program keep waking each other, so their later rounds have a limit. */
function givesUpOnJobs(machine: Machine): boolean {
  const { task, host } = machine
  if (!host.isWholeProgram || !task.jobMeter.isOver) return false
  const stale = task.jobs.find(({ isStale }) => isStale)
  const message = "This code runs later than it is written, and the changes until then take too many steps to follow."
  if (stale) machine.noteGap("jobs", stale.site, message)
  return true
}

function runStaleJobs(machine: Machine): void {
  const { task, state } = machine
  const changedInputs = (job: Job): ReadonlyMap<AnyCell, unknown> | undefined => {
    // Inside a job, only those that it has started get their turn. The others get theirs once it has ended.
    const inputs = job.isStale && job.since > task.jobStart && !state.isDead() ? latestInputs(job) : undefined
    return inputs && hasNewInput(machine, job, inputs) ? inputs : undefined
  }
  spend(task.jobs.length >> 4)
  const first = task.jobs.find(changedInputs)
  if (!first) return
  if (machine.skipsRepeats(first.site)) return forgetJobs(task)
  machine.repeat(first.site, () => {
    for (const job of task.jobs.toSorted((a, b) => a.since - b.since)) {
      const inputs = givesUpOnJobs(machine) ? undefined : changedInputs(job)
      if (inputs && !machine.skipsRepeats(job.site)) runAgain(machine, job, inputs)
    }
  })
}

/** Counts some jobs as started on the current path, after the code that started them has been taken back. */
export function resumeJobs({ state }: Machine, jobs: readonly Job[]): void {
  for (const { latest, inputs } of jobs) state.set(latest, literal(inputs.length - 1))
}

/** Takes a finished task's jobs off the cells that they watch. */
export function forgetJobs({ jobs }: Task): void {
  for (const { inputs } of jobs.splice(0))
    for (const cells of inputs) for (const cell of cells.keys()) cell.watchers = undefined
}

/** Code that was left waiting before the run has no job. It gets one when the run first gives it something. */
export function resumeInRun(machine: Machine, site: Site, run: () => void): void {
  const { task } = machine
  if (task.kind !== "run" || task.resumed.has(run)) return
  task.resumed.add(run)
  task.unrepeatables++
  startJob(machine, site, run)
}
