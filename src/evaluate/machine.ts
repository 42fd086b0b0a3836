import type { ts } from "ts-morph"
import type { Gap, Note, Span } from "../facts/source.js"
import { remember } from "../util/remember.js"
import { budget, OutOfSteps } from "./domain/steps.js"
import { newFact, watchChoices } from "./domain/conditions.js"
import { type Outcomes, truthOf } from "./domain/outcomes.js"
import { type Region, State } from "./domain/state.js"
import {
  ALWAYS,
  type ArrayValue,
  type Cell,
  type Closure,
  type PathCondition,
  type Item,
  MISSING,
  type ObjectValue,
  type Site,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "./domain/values.js"
import type { Gate, Observer } from "./evaluator.js"
import { spanOf } from "./parse.js"

/** The largest real tool that was measured takes about a third of `most`. */
const STEPS_PER_RUN = { most: 2_000_000, least: 1000 }
/** Shared by the runs of one file's functions, so that many endless tools cost little more than one. */
const STEPS_PER_FILE = 4_000_000
const STEPS_PER_LOOK = 100_000
/** Past these a task hurries: see `pace`. */
const LEISURELY_STEPS = 30_000

/** Where a `break` or a `continue` goes. */
export interface JumpTarget {
  readonly labels: readonly string[]
  readonly breakTo: Region
  readonly continueTo?: Region
  /** A labelled block, which a bare `break` passes by. */
  readonly needsLabel?: boolean
  /** The round of a loop over one item that stands for many. */
  readonly sharedRound?: Region
}

export interface EarlierCalls {
  /** Of each parameter that was given model text: whether any came out in the result. */
  readonly passedOn: boolean[]
  /** The properties of the result that held it, as long as it came out in no other way. */
  carriers: Set<string> | undefined
}

export interface Frame {
  readonly closure?: Closure
  readonly caller?: Site
  readonly returnTo: Region
  readonly targets: JumpTarget[]
  readonly isAsync?: boolean
  readonly yielded?: ArrayValue
  readonly onReturn?: ReturnListener
}

export type ReturnListener = (value: Value, site: Site, isAsync: boolean) => void

/** One module's top level, one call of a plugin or one run of a tool. */
export class Task {
  readonly gaps = new Map<string, Gap>()
  readonly defaultsRead = new Map<string, Span>()
  /** The results of calls that need not be followed again. */
  readonly results = new Map<string, Value>()
  /** The gates awaited so far, in order, for a `catch` or an async call to look back on. */
  readonly awaitedGates: Gate[] = []
  /** For each gate, a variable that is set once it has been passed, and so tells what holds where it has not. */
  readonly passedGates = new Map<Gate, Cell<Value>>()
  /** For each of the observer's marks, a variable that is set on the paths that have it. */
  readonly marks = new Map<string, Cell<Value>>()
  readonly frames: Frame[] = []
  /** What would be known of the arguments if their schema were enforced. */
  declared: PathCondition = ALWAYS
  /** Calls are not reported while a schema's refinements are tried out. */
  muted = false
  openTries = 0
  /** What the last `new` of an API made. Its callback really runs later, when a variable holds that. */
  constructed: Value = UNKNOWN
  lastThrow: Site | undefined
  /** Each place that throws, and whether a `try` is around it on every path. */
  readonly throws = new Map<ts.Node, { readonly site: Site; readonly caught: boolean }>()
  /** The thrown values that hold model text, until a `catch` takes them. */
  readonly thrown: Value[] = []
  /** The arguments that the code has used as keys to write into data that is not known, such as a parsed file. */
  readonly storedKeys = new Set<string>()
  /** What the calls of each function that were followed did with their model text. */
  readonly earlierCalls = new Map<ts.Node, EarlierCalls>()
  /** The most that a call of each function has cost, and whether anything in one was of note to the observer. */
  readonly costs = new Map<ts.Node, { readonly steps: number; readonly isEventful: boolean }>()
  /** Counts the calls that the observer answered, and the tools that were defined. */
  events = 0
  private readonly counts = new Map<ts.Node, Map<string, number>>()

  constructor(
    readonly kind: "load" | "call" | "run",
    readonly observer: Observer,
    readonly startedAt: number,
  ) {}

  /** Counts one more visit of a node, and gives the total. */
  count(node: ts.Node, key = ""): number {
    const counts = remember(this.counts, node, () => new Map<string, number>())
    const total = (counts.get(key) ?? 0) + 1
    counts.set(key, total)
    return total
  }

  isUnused(): boolean {
    return this.counts.size === 0
  }

  /** `message` is a clause that says why a whole file or function was not analysed. */
  noteFailure({ span, message }: Note): void {
    this.gaps.set(span.file, { span, message, extent: "file" })
  }
}

const nothing = (): Value => UNDEFINED

export const spanAt = ({ source, node, span }: Site): Span => span ?? spanOf(source, node)

/** What every part of the interpreter works on. */
export class Machine {
  readonly state = new State()
  /** Holds the approvals that the current path has passed. */
  readonly approvals = newFact()
  task = new Task("load", () => undefined, 0)
  /** Nearly every look calls nothing, and can hand its task on to the next. */
  private look: Task | undefined
  private readonly stepsByFile = new Map<string, number>()

  constructor(
    /** Gives the namespace that `import()` yields, or the value that `require()` does. */
    readonly importModule: (specifier: string, site: Site, form: "require" | "dynamic") => Value,
  ) {}

  /** Runs a task inside whichever is running. Gives a clause on the limit that it met, if it met one. */
  perform(task: Task, steps: number, body: () => void): string | undefined {
    const { state } = this
    const outer = { task: this.task, dead: state.dead, left: budget.left, hurryAt: budget.hurryAt }
    const region = state.open()
    this.task = task
    state.dead = false
    budget.left = steps
    budget.hurryAt = steps - (task.kind === "load" ? steps / 3 : LEISURELY_STEPS)
    try {
      body()
      return undefined
    } catch (error) {
      if (error instanceof OutOfSteps) return `takes more than ${steps.toLocaleString("en")} steps to analyse`
      if (error instanceof RangeError) return "is nested too deeply to analyse"
      throw error
    } finally {
      state.keep(region)
      this.task = outer.task
      state.dead = outer.dead
      budget.left = outer.left
      budget.hurryAt = outer.hurryAt
    }
  }

  /** Like `perform`, with the steps that are left to the functions of a file. */
  performFor(file: string, task: Task, body: () => void): string | undefined {
    const left = this.stepsByFile.get(file) ?? STEPS_PER_FILE
    const steps = Math.max(STEPS_PER_RUN.least, Math.min(STEPS_PER_RUN.most, left))
    return this.perform(task, steps, () => {
      try {
        body()
      } finally {
        this.stepsByFile.set(file, Math.round(left - steps + Math.max(budget.left, 0)))
      }
    })
  }

  /** Reads values for an outsider, which is no use of them by the code. */
  inspect(read: () => Value): Value {
    let value: Value = UNKNOWN
    if (!this.look?.isUnused()) this.look = new Task("call", () => undefined, 0)
    this.look.muted = true
    this.perform(this.look, STEPS_PER_LOOK, () => (value = read()))
    return value
  }

  array(items: readonly Item[], site?: Site): ArrayValue {
    return { kind: "array", items: this.state.itemsCell(items), site }
  }

  object(site?: Site, fields?: Readonly<Record<string, Value>>): ObjectValue {
    const properties = new Map<string, Cell<Value>>()
    for (const key in fields) properties.set(key, this.state.cell(fields[key] as Value))
    return { kind: "object", properties, others: this.state.cell(MISSING), site, places: new Map() }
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
    for (const option of value.options) if (option.value.kind === "array") watchChoices(option.condition)
    return this.state.fork(value.options, body)
  }

  /** Runs code that may never run, such as a callback given to an API. */
  perhaps(body: () => Value): void {
    const andDiscard = (): Value => {
      body()
      return UNDEFINED
    }
    this.state.either(andDiscard, nothing)
  }

  throwAt(site: Site): Value {
    if (!this.state.dead) this.task.lastThrow = site
    const { throws, openTries } = this.task
    if (!this.state.dead && throws.get(site.node)?.caught !== false)
      throws.set(site.node, { site, caught: openTries > 0 })
    this.state.dead = true
    return UNDEFINED
  }

  noteGap(key: string, site: Site, message: string): void {
    if (!this.task.gaps.has(key)) this.task.gaps.set(key, { span: spanAt(site), message, extent: "value" })
  }
}
