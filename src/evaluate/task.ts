import type { Schema } from "../facts/schema.js"
import type { Gap, Note, Span } from "../facts/source.js"
import { remember } from "../util/remember.js"
import { type AnyCell, type Cell, nextSerial, type Watcher } from "./domain/cell.js"
import type { Site, SyntaxNode } from "./domain/code.js"
import { ALWAYS, type PathCondition } from "./domain/constraints.js"
import type { Region } from "./domain/state.js"
import { budget, Meter } from "./domain/steps.js"
import type { ApiValue, ArrayValue, Call, Closure, Item, ObjectValue, Origin, Value } from "./domain/values.js"
import type { Gate, Observer } from "./evaluator.js"
import type { Reach } from "./language/reach.js"
import { STEPS_FOR_LATE_JOBS, WIDENS_AT } from "./limits.js"

/** A statement that a `break`, a `continue` or a `return` goes to, or passes on its way out. */
export interface JumpTarget {
  readonly labels?: readonly string[]
  readonly breakTo?: Region
  readonly continueTo?: Region
  /** A labelled block, which a bare `break` passes by. */
  readonly needsLabel?: boolean
  /** Runs when a jump leaves the statement, as a `finally` does. */
  readonly onLeave?: () => void
}

export type ReturnListener = (value: Value, site: Site, isAsync: boolean) => void

/** A call of one of the project's functions, as a finding's trace shows it. */
export interface Activation {
  readonly closure: Closure
  readonly caller: Call
}

/** A call that is being analysed. */
export interface Frame extends Activation {
  readonly self: Value | undefined
  readonly returnTo: Region
  readonly isAsync: boolean
  /** Where a generator puts what it yields. */
  readonly generator: ArrayValue | undefined
  readonly onReturn: ReturnListener | undefined
  /** Stands in for the calls that the function makes of itself, once it has been found to be recursive. */
  readonly recur: ((call: Call, self: Value | undefined) => Value) | undefined
  /** The steps that were left when it started, less those of the calls inside it that were given up. */
  startedWith: number
  mayBeGivenUp: boolean
  /** It can be taken back, whether or not it is pure. */
  readonly mayBeSkipped: boolean
}

/** Code that really runs later than where it is written, such as a callback or the rest of an async function. */
export interface Job extends Watcher {
  readonly run: () => void
  readonly site: Site
  /** The serial number from before its first run. */
  readonly since: number
  readonly stack: readonly Activation[]
  /** What was known where it was started. It runs again only on the paths that agree. */
  readonly condition: PathCondition
  /** The cells that it has changed. */
  readonly written: Set<AnyCell>
  /** The index of its latest run on the current path. It is undefined on a path that never started the job. */
  readonly latest: Cell<Value>
  /** The jobs that its last run started. */
  started: readonly Job[]
  /** The serial number at the end of its last run. */
  ranUntil: number
  /** If it calls a promise's `resolve` or `reject`: the task's count of `await`s after its first run. */
  readonly settledAt: number | undefined
  /** Later values of some inputs that were found to hold nothing new for the job. */
  covered?: { readonly inputs: ReadonlyMap<AnyCell, unknown>; readonly values: Map<AnyCell, unknown> }
}

/** What a script's own process has in place of the host's: its arguments, its input and its modules. */
export interface ScriptRuntime {
  member(api: ApiValue): Value | undefined
  call(api: ApiValue, made: Call): Value | undefined
  importModule(specifier: string, site: Site, form: "require" | "dynamic"): Value
}

/** What a replay computes for real. Each gives undefined to leave the operation to the evaluator. */
export interface ExactOperations {
  method(receiver: Value, name: string, made: Call): Value | undefined
  operator(operator: SyntaxNode["kind"], a: Value, b: Value): Value | undefined
  member(text: Value, key: Value): Value | undefined
  characters(text: Value): readonly Item[] | undefined
  api(api: ApiValue, made: Call): Value | undefined
  urlPart(href: Value, name: string): Value | undefined
  parameters(href: Cell<Value>, name: string, made: Call): Value | undefined
  /** Whether a recursive call is followed like any other, as its arguments may well decide where it ends. */
  unrolls(node: SyntaxNode): boolean
  /** Ends the path unless the value passes the schema's own type and checks. */
  validate(schema: Schema, value: Value): void
}

/** One module's top level, one call of a function for its result, or one run of an entry point with tainted input. */
export class Task {
  readonly gaps = new Map<string, Gap>()
  readonly defaultsRead = new Map<string, Span>()
  /** The gates awaited so far, in order, for a `catch` or an async call to look back on. */
  readonly awaitedGates: Gate[] = []
  /** For each gate, a variable that is set once it has been passed, and so tells what holds where it has not. */
  readonly passedGates = new Map<Gate, Cell<Value>>()
  /** For each of the observer's marks, a variable that is set on the paths that have it. */
  readonly marks = new Map<string, Cell<Value>>()
  readonly jobs: Job[] = []
  /** The code from before the run that has become one of its jobs. */
  readonly resumed = new Set<() => void>()
  readonly jobMeter = new Meter(STEPS_FOR_LATE_JOBS)
  /** The literals that give a summary object, which is made on first use, and the empty collections inside those. */
  readonly summaryObjects = new Map<SyntaxNode, ObjectValue | undefined>()
  readonly summaryParts = new Map<SyntaxNode, Value>()
  readonly summaryStores = new Map<SyntaxNode, Cell<Value>>()
  /** What stands for each kind of taint in the objects of packages. */
  readonly taintEntries = new Map<string, Value>()
  /** The arguments that the code has used as keys to write into data that is not known, such as a parsed file. */
  readonly storedKeys = new Set<string>()
  /** Owns the cells that last as long as the task, whichever branch first needs them. */
  readonly owner: Pick<AnyCell, "born" | "made">
  /** Set where the task is a JavaScript script that a tool has started. */
  script: ScriptRuntime | undefined = undefined
  frames: Frame[] = []
  /** The calls that started the job which is running again. They come before `frames`. */
  jobStack: readonly Activation[] = []
  /** What other code has put into the cells that the running job both reads and writes. */
  interference: readonly (readonly [Cell<Value>, Value])[] = []
  /** Outside a run: the async code that is running, innermost last. */
  readonly asyncCode: (() => void)[] = []
  /** The statements around the current one in the running function, outermost first. */
  targets: JumpTarget[] = []
  /** What would be known of the arguments if their schema were enforced. */
  declared: PathCondition = ALWAYS
  /** A front end that lowers another language proves in its own way that a call can reach no sink. */
  reachIfPure: ((closure: Closure, made: Call) => Reach | undefined) | undefined = undefined
  /** The tainted arguments of a run. */
  source: Origin | undefined = undefined
  /** Set where the run has concrete arguments. */
  replay: ExactOperations | undefined = undefined
  /** Calls are not reported while a schema's refinements are tried out. */
  muted = false
  /** The number of constructs around the current code that go on after a throw, and of those the `catch` clauses. */
  openTries = 0
  openCatches = 0
  /** The serial number at which the innermost running job began, or 0 outside any. */
  jobStart = 0
  awaits = 0
  settlements = 0
  /** The steps that it was given. */
  startedWith = 0
  /** The steps that it took, once it has ended. */
  spent = 0
  /** After these steps, code is no longer analysed again and again. See `Machine.skipsRepeats`. */
  stepsWithRepeats = Infinity
  isCutShort = false
  /** When no more than these steps are left, the running calls are looked at for a costly one. */
  reviewAt = Infinity
  /** Each `throw` that was reached, with the number of `catch` clauses around it. */
  readonly throws: { readonly site: Site; readonly catches: number }[] = []
  /** Counts what this task's observer has to hear of. A summary of a call with any serves no other task. */
  events = 0
  /** Counts what a summary cannot replay, such as an approval. A call with any gets no summary. */
  unrepeatables = 0
  /** Goes up when something changes that is in no cell. Summaries from before then no longer apply. */
  revision = 0
  private readonly meters = new Map<SyntaxNode, Meter>()
  private readonly counts = new Map<SyntaxNode, Map<string, number>>()

  constructor(
    readonly kind: "load" | "call" | "run",
    readonly observer: Observer,
    readonly startedAt: number,
    /** The observer reports a call at the last place in this file that leads to it. */
    readonly file?: string,
  ) {
    this.owner = { born: startedAt, made: nextSerial() }
  }

  /** Whether the running task has used up its `stepsWithRepeats`. */
  get isOverlong(): boolean {
    return this.startedWith - budget.left > this.stepsWithRepeats
  }

  /** The calls that lead to the current code, outermost first. */
  get stack(): readonly Activation[] {
    return this.jobStack.length ? [...this.jobStack, ...this.frames] : this.frames
  }

  /** Counts one more visit of a node, and gives the total. */
  count(node: SyntaxNode, key = ""): number {
    const counts = remember(this.counts, node, () => new Map<string, number>())
    const total = (counts.get(key) ?? 0) + 1
    counts.set(key, total)
    return total
  }

  /** Only a run's loops are widened by their cost. A loop that fills a table of tools has to stay exact. */
  meterAt(node: SyntaxNode): Meter {
    return remember(this.meters, node, () => new Meter(this.kind === "run" ? WIDENS_AT.stepsPerLoop : Infinity))
  }

  /** `message` is a clause that says why a whole file or function was not analysed. */
  noteFailure({ span, message }: Note): void {
    this.events++
    this.gaps.set(span.file, { span, message, extent: "file" })
  }
}

/** Each place that throws once, with the fewest `catch` clauses that were around it. */
export function outermostThrows(throws: Task["throws"]): Task["throws"] {
  const byNode = new Map<SyntaxNode, Task["throws"][number]>()
  for (const each of throws)
    if (each.catches < (byNode.get(each.site.node)?.catches ?? Infinity)) byNode.set(each.site.node, each)
  return [...byNode.values()]
}
