import { flatMap } from "../../util/quick.js"
import { type AnyCell, Cell, nextSerial, recordTouches } from "../domain/cell.js"
import type { Site } from "../domain/code.js"
import { isPossible, NOW } from "../domain/conditions.js"
import { ALWAYS, type Constraints, Fact, NOTHING, type PathCondition } from "../domain/constraints.js"
import { Fixpoint } from "../domain/fixpoint.js"
import { spend } from "../domain/steps.js"
import { constantOf, literal, UNDEFINED, type Value } from "../domain/values.js"
import type { Machine } from "../machine.js"
import type { Job, Task } from "../task.js"

// A callback or an async function is analysed where it is written, but it really runs later, when the variables that
// it reads may have changed. So it is kept as a job, and is analysed again at each `await` and at the end of the run if
// one of them has got a new value.

/** Runs a job's code. Gives the cells that it used, each with what it left there, and the jobs that it started. */
function runOnce(
  { task }: Machine,
  run: () => void,
  earlier?: ReadonlyMap<AnyCell, unknown>,
): { inputs: Map<AnyCell, unknown>; started: Job[]; choices: PathCondition } {
  const { jobStart, jobs } = task
  const firstJob = jobs.length
  task.jobStart = nextSerial()
  const touches = recordTouches(run)
  task.jobStart = jobStart
  const cells = [...(earlier?.keys() ?? []), ...touches.map(({ cell }) => cell)].filter(
    (cell) => cell.holds !== "constraints" && !cell.isFinal && !cell.isMarker,
  )
  const choices = flatMap(touches, ({ cell, value }) =>
    cell instanceof Fact && cell.made >= 0 && value !== NOTHING ? { fact: cell, known: value as Constraints } : [],
  )
  return { inputs: new Map(cells.map((cell) => [cell, cell.current])), started: jobs.slice(firstJob), choices }
}

function addInputs({ state }: Machine, job: Job, inputs: ReadonlyMap<AnyCell, unknown>): void {
  for (const cell of inputs.keys())
    if (!job.inputs.some((earlier) => earlier.has(cell))) (cell.watchers ??= []).push(job)
  state.set(job.latest, literal(job.inputs.push(inputs) - 1))
}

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
  const { inputs, started, choices } = runOnce(machine, run)
  if (!inputs.size || state.isDead() || !isLater()) return undefined
  const latest = state.cell(UNDEFINED, task.owner)
  latest.isMarker = latest.keepsHighest = true
  const condition = [...facts, ...choices]
  const job: Job = { run, site, since, stack: [...task.stack], condition, inputs: [], latest, started, isStale: false }
  task.jobs.push(job)
  addInputs(machine, job, inputs)
  return job
}

/** An async function that has been awaited is over, unless the code that awaits it is itself a later job. */
export function finishJob({ state, task }: Machine, latest: Cell<Value>): void {
  if (latest.id > task.jobStart && !state.dead) state.set(latest, UNDEFINED)
}

const latestInputs = ({ latest, inputs, condition }: Job): ReadonlyMap<AnyCell, unknown> | undefined =>
  isPossible(condition, NOW) ? inputs[Number(constantOf(latest.current) ?? -1)] : undefined

function hasNewInput({ state }: Machine, job: Job, inputs: ReadonlyMap<AnyCell, unknown>): boolean {
  spend(inputs.size >> 4)
  const isChanged = ([cell, value]: [AnyCell, unknown]): boolean =>
    cell.current !== value && (job.covered?.inputs !== inputs || job.covered.values.get(cell) !== cell.current)
  if (![...inputs].some(isChanged)) return false
  const changes = new Map([...inputs].filter(([cell, value]) => cell.current !== value))
  const fixpoint = new Fixpoint(state, undefined, job.since)
  fixpoint.absorbChanges(changes)
  if (fixpoint.endRound()) return true
  job.covered = { inputs, values: new Map([...changes.keys()].map((cell) => [cell, cell.current])) }
  return false
}

function runAgain(machine: Machine, job: Job, earlier: ReadonlyMap<AnyCell, unknown>): void {
  const { task } = machine
  const { frames, jobStack, targets } = task
  Object.assign(task, { frames: [], jobStack: job.stack, targets: [] })
  task.unrepeatables++
  machine.branch({ yes: job.condition, no: ALWAYS }, () => {
    // The new run starts its own jobs, which cover those of the last.
    for (const { latest } of job.started) machine.state.set(latest, UNDEFINED)
    const { inputs, started } = runOnce(machine, job.run, earlier)
    job.started = started
    addInputs(machine, job, inputs)
    return UNDEFINED
  })
  Object.assign(task, { frames, jobStack, targets })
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
