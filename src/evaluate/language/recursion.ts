import { flatMap } from "../../util/quick.js"
import { nextSerial } from "../domain/cell.js"
import type { SyntaxNode } from "../domain/code.js"
import { ALWAYS } from "../domain/constraints.js"
import { Fixpoint } from "../domain/fixpoint.js"
import { madeAt, taintThrough } from "../domain/heap.js"
import { applyHistory } from "../domain/history.js"
import { anyItem, isFixed, itemAt, optionalItem, repeated } from "../domain/items.js"
import { refresh } from "../domain/refresh.js"
import { anyOf } from "../domain/union.js"
import { type Call, type Closure, literal, optionsOf, UNDEFINED, type Value } from "../domain/values.js"
import { STOPS_AT } from "../limits.js"
import { callAt, type Machine } from "../machine.js"
import { resumeJobs } from "../runtime/jobs.js"
import { isOpen, ownKeys } from "../runtime/properties.js"
import { storeInside } from "../runtime/stores.js"
import { takesAllArguments } from "../syntax.js"
import type { Frame, Task } from "../task.js"

type Run = (made: Call, self: Value | undefined, recur: Frame["recur"]) => Value

const codeIn = ({ args }: Call): SyntaxNode[] => flatMap(args, (value) => (value.kind === "function" ? value.node : []))

const siteNodeOf = (self: Value | undefined): unknown => (self?.kind === "object" ? self.site?.node : undefined)

/**
 * The running call that a new one repeats. One wrapper around three different callbacks is no recursion, and neither is
 * one method on objects that were made at different places.
 */
export function repeatedFrame(
  { frames }: Task,
  closure: Closure,
  made: Call,
  self: Value | undefined,
): Frame | undefined {
  // Every cycle through a recursion that is being solved ends there, so the calls above it start no second one.
  const solving = frames.findLastIndex(({ recur }) => recur)
  return frames.findLast((frame, index) => {
    if (frame.closure.node !== closure.node || frame.closure.scope !== closure.scope) return false
    if (frame.recur ?? index < solving) return frame.recur !== undefined
    const [earlier, own] = [codeIn(frame.caller), codeIn(made)]
    return siteNodeOf(frame.self) === siteNodeOf(self) && own.every((node, index) => node === earlier[index])
  })
}

/** The same alternatives, as a new choice that no earlier test says anything about. */
const unconditional = (value: Value): Value => anyOf(optionsOf(value).map((option) => option.value))

const isEmptyCollection = (value: Value): boolean =>
  value.kind === "array"
    ? !value.items.value.length
    : value.kind === "object" && !value.prototype && !ownKeys(value).length && !isOpen(value)

/** One summary for all the levels of a recursion below the first: their joined arguments and their joined results. */
class Recursion {
  readonly fixpoint: Fixpoint
  readonly results: Value[] = []
  /** How often it has stood in for a call. */
  uses = 0
  private readonly from: number
  private readonly before: number
  private readonly since = nextSerial()
  private readonly parameters: Value[]
  private rest: Value[] = []
  /** The number of arguments that every level is given. */
  private fewest = Infinity

  constructor(
    private readonly machine: Machine,
    private readonly first: Call,
    public self: Value | undefined,
    /** Whether the function can tell a missing argument from an undefined one, as with a rest parameter. */
    private readonly countsArguments: boolean,
  ) {
    const { state } = machine
    this.fixpoint = new Fixpoint(state, machine.task.meterAt(first.node))
    this.from = state.history.length
    this.before = state.clock + 1
    this.parameters = []
  }

  get call(): Call {
    if (!this.uses) return this.first
    const given = this.parameters.map((value, index) =>
      this.countsArguments && index >= this.fewest ? optionalItem(value, ALWAYS, ALWAYS) : value,
    )
    return callAt(this.first, [...given, ...this.rest.map(repeated)], this.first)
  }

  get values(): Value[] {
    return [...this.parameters, ...this.rest, ...this.results, this.self ?? UNDEFINED]
  }

  /** Stands in for a call on a deeper level. Until some level has returned, it does not return either. */
  recur(made: Call, self: Value | undefined): Value {
    const { state, task } = this.machine
    if (!this.uses) this.addArguments(this.first, this.self)
    this.uses++
    task.unrepeatables++
    this.addArguments(made, self)
    applyHistory(state, this.from, this.before)
    // The deeper level fills its copy of an accumulator in the next round, which is too late for this caller.
    const fresh = made.args.filter((value) => (madeAt(value) ?? 0) > this.since && isEmptyCollection(value))
    const taint = fresh.length ? taintThrough(this.values, "recursion") : undefined
    if (taint) storeInside(this.machine, fresh, taint, made)
    if (!this.results.length) state.dead = true
    return refresh(unconditional(anyOf(this.results)))
  }

  addResult(result: Value): void {
    this.results.push(...this.novel("result", result))
  }

  private addArguments({ items }: Call, self: Value | undefined): void {
    const { parameters } = this
    const certain = isFixed(items) ? items.length : items.findIndex(({ kind }) => kind === "segment")
    const count = Math.max(parameters.length, certain)
    if (this.countsArguments) this.novel("count", literal(Math.min(certain, this.fewest)))
    this.fewest = Math.min(this.fewest, certain)
    const isFirst = !this.uses
    for (let index = 0; index < count; index++) {
      const earlier = parameters[index] ?? (isFirst ? undefined : anyOf([UNDEFINED, ...this.rest]))
      parameters[index] = anyOf([...(earlier ? [earlier] : []), ...this.novel(index, itemAt(items, index))])
    }
    if (!isFixed(items)) this.rest.push(...this.novel("rest", anyItem(items)))
    if (self) this.self = anyOf([this.self ?? self, ...this.novel("this", self)])
  }

  private novel(place: string | number, value: Value): Value[] {
    return flatMap(optionsOf(refresh(value)), (option) => this.fixpoint.novel(`call ${place}`, option.value) ?? [])
  }
}

/** Analyses a function's call of itself, and all the levels below it, until another round gives nothing new. */
export const solveRecursion = (
  machine: Machine,
  closure: Closure,
  made: Call,
  self: Value | undefined,
  run: Run,
): Value =>
  machine.task
    .meterAt(made.node)
    .measure(() => solve(machine, new Recursion(machine, made, self, takesAllArguments(closure)), made, run))

function solve(machine: Machine, recursion: Recursion, made: Call, run: Run): Value {
  const { state } = machine
  const { fixpoint } = recursion
  const whole = state.open()
  const { jobs } = machine.task
  const firstJob = jobs.length
  for (let round = 0; ; round++) {
    // Each round covers the one before it, and so do its jobs.
    jobs.length = firstJob
    const from = state.history.length
    const region = state.open()
    const result = run(recursion.call, recursion.self, (call, receiver) => recursion.recur(call, receiver))
    if (!recursion.uses) return state.close(whole, state.close(region, result))
    if (!state.isDead()) recursion.addResult(result)
    // A deeper level may start at any point of this one, so the next round starts from all that this one wrote.
    state.rollBack(region)
    applyHistory(state, from, region.openedAt, recursion.values)
    fixpoint.absorbChanges(state.changesSince(whole))
    if (!fixpoint.endRound() || (recursion.results.length && machine.skipsRepeats(made))) break
    if (round < STOPS_AT.rounds) continue
    machine.noteUnstable(made)
    break
  }
  resumeJobs(machine, jobs.slice(firstJob))
  // A call inside the recursion saw a result that was still growing. One around it sees the final result.
  machine.task.unrepeatables -= recursion.uses
  state.dead = !recursion.results.length
  return state.close(whole, unconditional(anyOf(recursion.results)))
}
