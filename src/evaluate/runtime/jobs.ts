import { type AnyCell, recordTouches } from "../domain/cell.js"
import type { Site } from "../domain/code.js"
import { Fixpoint } from "../domain/fixpoint.js"
import { negated, nullishOf } from "../domain/outcomes.js"
import { spend } from "../domain/steps.js"
import { refresh } from "../domain/union.js"
import { constantOf, literal, optionsOf, UNDEFINED } from "../domain/values.js"
import type { Machine } from "../machine.js"
import type { Job, Task } from "../task.js"

// A callback or an async function is analysed where it is written, but it really runs later, when the variables that
// it reads may have changed. So it is kept as a job, and is analysed again at each `await` and at the end of the run if
// one of them has got a new value.

function inputsAfter(
  machine: Machine,
  run: () => void,
  earlier?: ReadonlyMap<AnyCell, unknown>,
): Map<AnyCell, unknown> {
  machine.task.openJobs++
  const touches = recordTouches(run)
  machine.task.openJobs--
  const cells = [...(earlier?.keys() ?? []), ...touches.map(({ cell }) => cell)]
  return new Map(
    cells
      .filter((cell) => cell.holds !== "constraints" && !cell.isFinal && !cell.isMarker)
      .map((cell) => [cell, cell.current]),
  )
}

function addInputs({ state }: Machine, job: Job, inputs: ReadonlyMap<AnyCell, unknown>): void {
  for (const cell of inputs.keys())
    if (!job.inputs.some((earlier) => earlier.has(cell))) (cell.watchers ??= []).push(job)
  state.set(job.latest, literal(job.inputs.push(inputs) - 1))
}

/** Runs some code now. Unless `isLater` says that it was over at once, it runs again whenever its inputs change. */
export function startJob(machine: Machine, site: Site, run: () => void, isLater = (): boolean => true): void {
  const { task, state } = machine
  if (task.kind !== "run" || task.muted) return run()
  const inputs = inputsAfter(machine, run)
  if (!inputs.size || state.isDead() || !isLater()) return
  const latest = state.cell(UNDEFINED, task.owner)
  latest.isMarker = true
  const job: Job = { run, site, stack: [...task.stack], inputs: [], latest, isStale: false }
  task.jobs.push(job)
  addInputs(machine, job, inputs)
}

function latestInputs({ latest, inputs }: Job): ReadonlyMap<AnyCell, unknown> | undefined {
  const indexes = optionsOf(refresh(latest.current)).map(({ value }) => Number(constantOf(value) ?? -1))
  return inputs[Math.max(...indexes)]
}

function hasNewInput({ state }: Machine, job: Job, inputs: ReadonlyMap<AnyCell, unknown>): boolean {
  spend(inputs.size >> 4)
  const isChanged = ([cell, value]: [AnyCell, unknown]): boolean =>
    cell.current !== value && (job.covered?.inputs !== inputs || job.covered.values.get(cell) !== cell.current)
  if (![...inputs].some(isChanged)) return false
  const changes = new Map([...inputs].filter(([cell, value]) => cell.current !== value))
  const fixpoint = new Fixpoint(state)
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
  machine.branch(negated(nullishOf(refresh(job.latest.current))), () => {
    addInputs(machine, job, inputsAfter(machine, job.run, earlier))
    return UNDEFINED
  })
  Object.assign(task, { frames, jobStack, targets })
}

/** Lets the jobs whose inputs have changed run again, until that gives nothing new. */
export function runJobs(machine: Machine): void {
  const { task, state } = machine
  if (task.openJobs || task.muted || !task.jobs.length) return
  const changedInputs = (job: Job): ReadonlyMap<AnyCell, unknown> | undefined => {
    const inputs = job.isStale && !state.isDead() ? latestInputs(job) : undefined
    return inputs && hasNewInput(machine, job, inputs) ? inputs : undefined
  }
  spend(task.jobs.length >> 4)
  const first = task.jobs.find(changedInputs)
  if (!first) return
  machine.repeat(first.site, () => {
    for (const job of task.jobs.slice()) {
      const inputs = changedInputs(job)
      if (inputs) runAgain(machine, job, inputs)
    }
  })
}

/** Takes a finished task's jobs off the cells that they watch. */
export function forgetJobs({ jobs }: Task): void {
  for (const { inputs } of jobs.splice(0))
    for (const cells of inputs) for (const cell of cells.keys()) cell.watchers = undefined
}
