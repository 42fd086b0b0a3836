import type { ts } from "ts-morph"
import type { Span } from "../facts/source.js"
import type { AnyCell, Cell } from "./domain/cell.js"
import type { Site, SyntaxNode } from "./domain/code.js"
import { watchChoices } from "./domain/conditions.js"
import { ALWAYS, newFact } from "./domain/constraints.js"
import { taintSearch } from "./domain/heap.js"
import { flatItems } from "./domain/items.js"
import { type Outcomes, truthOf } from "./domain/outcomes.js"
import { repeatUntilStable } from "./domain/repeat.js"
import { State } from "./domain/state.js"
import { budget, OutOfSteps, spend } from "./domain/steps.js"
import {
  type ArrayValue,
  type Call,
  type Item,
  type LateSettlement,
  MISSING,
  type ObjectValue,
  Scope,
  UNDEFINED,
  UNKNOWN,
  type Unknown,
  type Value,
} from "./domain/values.js"
import type { HostModel } from "./evaluator.js"
import { STOPS_AT, WIDENS_AT } from "./limits.js"
import { spanOf } from "./parse.js"
import { Task } from "./task.js"

const nothing = (): Value => UNDEFINED

export const spanAt = ({ source, node, span }: Site): Span => span ?? spanOf(source, node)

/**
 * JavaScript's operations are mutually recursive: reading a member can call a getter, whose body reads members. The
 * lower modules reach the higher ones through this table, so that imports run one way.
 */
export interface Semantics {
  evaluate(machine: Machine, node: ts.Expression, scope: Scope): Value
  /** Evaluates an expression whose result is awaited at once. */
  evaluateAwaited(machine: Machine, node: ts.Expression, scope: Scope): Value
  execute(machine: Machine, node: ts.Statement, scope: Scope, labels?: readonly string[]): void
  call(machine: Machine, callee: Value, made: Call, self?: Value): Value
  /** A member of a built-in object that has a model of its own, such as a URL, a string or a schema. */
  builtInMember(machine: Machine, value: Value, key: Value, site: Site): Value
  setBuiltInMember(machine: Machine, object: ObjectValue, key: Value, value: Value): void
  /** What iterating a string or a URL's parameters gives. */
  builtInItems(machine: Machine, value: Value, site: Site): readonly Item[]
  /** Gives the namespace that `import()` yields, or the value that `require()` does. */
  importModule(specifier: string, site: Site, form: "require" | "dynamic"): Value
}

export function callAt(
  { source, node }: Site,
  items: readonly Item[],
  { template, isNew, isAwaited }: Pick<Call, "template" | "isNew" | "isAwaited"> = {},
): Call {
  return { source, node, items, args: flatItems(items), template, isNew, isAwaited }
}

/** What every part of the interpreter works on. */
export class Machine {
  readonly state = new State()
  /** Holds the approvals that the current path has passed. */
  readonly approvals = newFact()
  /** Is `contained` on the paths where the code has found a folder of its own to be `/`, which holds every path. */
  readonly folderIsRoot = newFact()
  /** What the code has stored in globals and in the members of packages. */
  readonly globals = this.state.cell(UNDEFINED, { born: -1, made: -1 })
  /** Counts the callbacks that the observer has taken for later, such as the handlers of tools. */
  subscriptions = 0
  /** Counts the calls that the observer has found to have an effect. */
  effects = 0
  /** How often a call of each function has been taken back and over-approximated. */
  readonly timesGivenUp = new Map<SyntaxNode, number>()
  /** What the promises from each place were settled with after they had been awaited. */
  readonly lateSettlements = new Map<SyntaxNode, Omit<LateSettlement, "isAwaited">>()
  task = new Task("load", () => undefined, 0)
  private readonly reading = new Task("call", () => undefined, 0)
  private isInRun = false
  private spentOnLongRuns = 0
  private readonly stepsByFile = new Map<string, number>()

  constructor(
    readonly semantics: Semantics,
    readonly host: HostModel,
  ) {
    this.reading.muted = true
  }

  evaluate(node: ts.Expression, scope: Scope): Value {
    return this.semantics.evaluate(this, node, scope)
  }

  execute(node: ts.Statement, scope: Scope, labels?: readonly string[]): void {
    this.semantics.execute(this, node, scope, labels)
  }

  call(callee: Value, made: Call, self?: Value): Value {
    return this.semantics.call(this, callee, made, self)
  }

  /** Calls a callback on behalf of the call at `site`. */
  invoke(callee: Value, items: readonly Item[], site: Site, self?: Value): Value {
    return this.semantics.call(this, callee, callAt(site, items), self)
  }

  /** Runs a task inside whichever is running. Gives a clause on the limit that it met, if it met one. */
  perform(task: Task, steps: number, body: () => void): string | undefined {
    const outer = { task: this.task, left: budget.left, isFutile: taintSearch.isFutile, isInRun: this.isInRun }
    this.isInRun ||= task.kind === "run"
    if (task !== this.reading) taintSearch.isFutile = !this.isInRun
    this.task = task
    task.startedWith = steps
    budget.left = steps
    try {
      this.state.apart(body)
      return undefined
    } catch (error) {
      if (error instanceof OutOfSteps) return `takes more than ${steps.toLocaleString("en")} steps to analyse`
      if (error instanceof RangeError) return "is nested too deeply to analyse"
      throw error
    } finally {
      task.spent = steps - budget.left
      this.task = outer.task
      budget.left = outer.left
      taintSearch.isFutile = outer.isFutile
      this.isInRun = outer.isInRun
    }
  }

  /** Like `perform`, with the steps that are left to the functions of a file. */
  performFor(file: string, task: Task, body: () => void): string | undefined {
    const left = (this.stepsByFile.get(file) ?? STOPS_AT.stepsPerFile) + STOPS_AT.stepsAddedPerRun
    // A whole program may have hundreds of entry points, so the first ones must not use up the steps of the rest.
    const share = this.host.isWholeProgram && task.kind === "run" ? Math.round(left / 8) : left
    const steps = Math.min(STOPS_AT.stepsPerRun, Math.max(share, STOPS_AT.stepsAddedPerRun))
    const withRepeats =
      this.spentOnLongRuns > STOPS_AT.repeatsPerProject ? STOPS_AT.repeatsPerLateRun : STOPS_AT.repeatsPerRun
    if (task.kind === "run") task.stepsWithRepeats = Math.min(withRepeats, steps / 2)
    return this.perform(task, steps, () => {
      try {
        body()
      } finally {
        if (task.kind === "run" && steps - budget.left > STOPS_AT.repeatsPerLateRun)
          this.spentOnLongRuns += steps - budget.left
        this.stepsByFile.set(file, Math.round(left - steps + Math.max(budget.left, 0)))
      }
    })
  }

  /** Reads values for a view. The observer is not told of it, and an argument's default does not count as used. */
  inspect(read: () => Value): Value {
    let value: Value = UNKNOWN
    const problem = this.perform(this.reading, STOPS_AT.stepsPerRead, () => (value = read()))
    this.reading.throws.length = 0
    if (!problem) return value
    Object.assign(this.reading, { frames: [], targets: [], openTries: 0, openCatches: 0, jobStart: 0 })
    // In a run, a value that could not be read may hold taint, so the run must not count as complete.
    if (this.task.kind === "run") spend(Infinity)
    return value
  }

  scope(parent: Scope): Scope {
    return new Scope(parent.source, this.state.clock, parent)
  }

  array(items: readonly Item[], site?: Site): ArrayValue {
    return { kind: "array", items: this.state.itemsCell(items), site }
  }

  object(site?: Site, fields?: Readonly<Record<string, Value>>, owner?: Pick<AnyCell, "born" | "made">): ObjectValue {
    const others = this.state.cell(MISSING, owner)
    const properties = new Map<string, Cell<Value>>()
    for (const key in fields) properties.set(key, this.state.cell(fields[key] as Value, others))
    return { kind: "object", properties, others, site, places: new Map() }
  }

  /** A value that is not known, and that keeps what the code stores in it. */
  unknownObject(): Unknown {
    return { kind: "unknown", stored: this.state.cell(UNDEFINED) }
  }

  /** Runs whichever sides of a test can happen, each knowing how the test came out. */
  branch({ yes, no }: Outcomes, passed: () => Value, failed = nothing): Value {
    const { state } = this
    if (yes && no) return state.either(passed, failed, yes, no)
    state.assume(yes ?? no ?? ALWAYS)
    return yes ? passed() : failed()
  }

  when(condition: Value, passed: () => Value, failed?: () => Value): Value {
    return this.branch(truthOf(condition), passed, failed)
  }

  /** Runs `body` once for each alternative of a value. */
  forEachOption(value: Value, body: (option: Value) => Value): Value {
    if (value.kind !== "union") return body(value)
    if (value.options.length <= WIDENS_AT.watchedAlternatives)
      for (const option of value.options) if (option.value.kind === "array") watchChoices(option.condition)
    return this.state.fork(value.options, body)
  }

  /** Runs code that may run again and again, such as the body of a loop, until that gives nothing new. */
  repeat(site: Site, round: Parameters<typeof repeatUntilStable>[1]): void {
    const meter = this.task.meterAt(site.node)
    if (!meter.measure(() => repeatUntilStable(this.state, round, meter, () => this.skipsRepeats(site))))
      this.noteUnstable(site)
  }

  /**
   * Whether the run has become so long that code is no longer analysed again and again. It then still gets to its end,
   * and finds most flaws, but it has a gap. Ask only when about to skip something.
   */
  skipsRepeats(site: Site): boolean {
    const { task } = this
    if (!task.isOverlong) return false
    this.noteGap(
      "repeats",
      site,
      "This takes too long to analyse in full, so from here on repeated calls, callbacks and rounds of loops were skipped.",
    )
    task.unrepeatables++
    return (task.isCutShort = true)
  }

  noteUnstable(site: Site): void {
    this.noteGap(
      "rounds",
      site,
      `This code still gave new values after ${STOPS_AT.rounds} rounds, so later rounds were not followed.`,
    )
  }

  noteGap(key: string, site: Site, message: string): void {
    this.task.events++
    if (!this.task.gaps.has(key)) this.task.gaps.set(key, { span: spanAt(site), message, extent: "value" })
  }
}
