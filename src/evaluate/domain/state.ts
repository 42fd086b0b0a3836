import { flatMap } from "../../util/quick.js"
import { withAdded } from "./accumulate.js"
import { type AnyCell, Cell } from "./cell.js"
import { coarseItems } from "./coarse.js"
import { impliedBy, NOW, shownUnder, trimmed } from "./conditions.js"
import { ALWAYS, Fact, meet, NOTHING, type PathCondition } from "./constraints.js"
import { holdsItems } from "./heap.js"
import { repeated } from "./items.js"
import { joinPaths, type Path } from "./joins.js"
import { spend } from "./steps.js"
import { type Item, type Option, UNDEFINED, type Value } from "./values.js"

const GAP_BEFORE_RUN = 100_000
const NO_WRITES: Path["writes"] = new Map()

const run = (branch: () => Value): Value => branch()
const nothing = (): Value => UNDEFINED

function weakUpdate(cell: AnyCell, given: unknown): unknown {
  if (holdsItems(cell))
    return coarseItems([...new Set([...cell.previous, ...(given as Item[])])].map(optionalUnlessSegment))
  const old = cell.previous as Value
  return old === given ? old : withAdded(old, given as Value)
}

const optionalUnlessSegment = (item: Item): Item => (item.kind === "segment" ? item : repeated(item))

/** A stretch of code that can be left early, by `return`, `break` or `continue`. */
export interface Region {
  readonly trailLength: number
  readonly openedAt: number
  readonly outer: Region | undefined
  readonly outerTry: Region | undefined
  readonly paths: Path[]
  /** The result of a jump straight to its end, for which nothing had to be saved. */
  direct: Value | undefined
  /** When a jump last left it for a region further out. */
  leftAt: number
}

/** One value that a cell was given on some path. */
export interface Write {
  readonly cell: AnyCell
  readonly value: unknown
  /** What had been learnt in the innermost `try` by then, so that a flag set after a check still vouches for it. */
  readonly condition: PathCondition
}

/**
 * The variables, heap and facts of the current path. There is one mutable copy: a branch is undone from a trail of old
 * values, so forking and joining cost what the branch wrote, whatever the size of the program.
 */
export class State {
  /** The current path has ended, by a jump or a throw. */
  dead = false
  clock = 0
  /** Every write of the running task, on any path. Code that may start at any point, such as a `catch`, reads it. */
  history: Write[] = []
  /** The facts of tainted values that the running entry point has learnt something of, on any path. */
  private readonly narrowed = new Set<Fact>()
  private pastClock = 0
  private innermost: Region | undefined = undefined
  private innermostTry: Region | undefined = undefined
  private readonly trail: { readonly cell: AnyCell; readonly old: unknown }[] = []

  /** A method, because TypeScript takes a field that was just tested to be unchanged by calls. */
  isDead(): boolean {
    return this.dead
  }

  /** With `owner`, the cell counts as old as that one, so that a branch which adds a property can be undone. */
  cell(value: Value, owner?: Pick<AnyCell, "born" | "made">): Cell<Value> {
    return new Cell("value", value, owner?.born ?? this.clock, owner?.made)
  }

  itemsCell(items: readonly Item[], owner?: Pick<AnyCell, "born" | "made">): Cell<readonly Item[]> {
    return new Cell("items", items, owner?.born ?? this.clock, owner?.made)
  }

  write<T>(cell: Cell<T>, given: T): void {
    const value = cell.isWeak ? (weakUpdate(cell, given) as T) : given
    if (this.dead || cell.previous === value) return
    if (cell.holds !== "constraints") {
      const { innermostTry } = this
      const isFlag = innermostTry && cell.born < innermostTry.openedAt && (value as Value).kind === "literal"
      this.history.push({ cell, value, condition: isFlag ? trimmed(this.factsSince(innermostTry)) : ALWAYS })
      cell.alertWatchers()
    }
    this.set(cell, value)
  }

  /** A weak update: the cell may hold the new value, or still the old one. */
  add(cell: Cell<Value>, value: Value): void {
    if (cell.previous !== value) this.write(cell, withAdded(cell.previous, value))
  }

  /** Writes a value that is made of those which the history has already, such as their join. */
  set<T>(cell: Cell<T>, value: T): void {
    if (cell.previous === value) return
    if (cell.made < 0 && cell instanceof Fact) this.narrowed.add(cell)
    if (cell.saved < this.clock) this.trail.push({ cell, old: cell.current })
    cell.saved = this.clock
    cell.current = value
  }

  assume(condition: PathCondition): void {
    for (const { fact, known } of condition) this.write(fact, meet(fact.value, known))
    for (const { fact, known } of shownUnder(condition, NOW)) this.write(fact, meet(fact.value, known))
    for (const { fact } of condition) if (fact.cases?.value.cases) this.assumeImplied(fact)
  }

  private assumeImplied(key: Fact): void {
    for (const { fact, known } of impliedBy(key, NOW)) this.write(fact, meet(fact.value, known))
  }

  open(): Region {
    const { trail, innermost: outer, innermostTry: outerTry } = this
    const openedAt = ++this.clock
    return (this.innermost = {
      trailLength: trail.length,
      openedAt,
      outer,
      outerTry,
      paths: [],
      direct: undefined,
      leftAt: -1,
    })
  }

  jump(region: Region, value: Value = UNDEFINED): void {
    if (this.dead) return
    if (region === this.innermost) region.direct = value
    else {
      for (let inner = this.innermost; inner && inner !== region; inner = inner.outer) inner.leftAt = this.clock
      region.paths.push(this.capture(region, value, false))
    }
    this.dead = true
  }

  /** Ends a region, joining the jumps to it with the current path, whose result is `value`. */
  close(region: Region, value: Value = UNDEFINED): Value {
    this.innermost = region.outer
    if (region.direct) this.dead = false
    value = region.direct ?? value
    if (!region.paths.length) return value
    if (!this.dead) region.paths.push(this.capture(region, value, false))
    this.undo(region, false)
    return this.merge(region)
  }

  /** Runs `body` for each option from the current state, knowing its facts, and joins the runs that end alive. */
  fork<T>(options: readonly Option<T>[], body: (value: T, condition: PathCondition) => Value): Value {
    if (this.dead) return UNDEFINED
    const region = this.open()
    for (let index = 0; index < options.length; index++) {
      const option = options[index] as Option<T>
      if (option.condition.length) this.assume(option.condition)
      const value = body(option.value, option.condition)
      if (index === options.length - 1 && !region.paths.length) return this.close(region, value)
      if (!this.isDead()) region.paths.push(this.capture(region, value, true))
      this.undo(region, true)
    }
    this.innermost = region.outer
    return this.merge(region)
  }

  either(first: () => Value, second: () => Value, whenFirst = ALWAYS, whenSecond = ALWAYS): Value {
    const options = [
      { value: first, condition: whenFirst },
      { value: second, condition: whenSecond },
    ]
    return this.fork(options, run)
  }

  /** Runs code that may never run, such as a callback given to an API. */
  perhaps(body: () => unknown): void {
    this.either(() => (body(), UNDEFINED), nothing)
  }

  /** Runs `body`, then `recover` from the state before it, and joins the two. `recover` gets what `body` wrote. */
  attempt(body: () => Value, recover: (from: number, region: Region) => Value): Value {
    if (this.dead) return UNDEFINED
    const { innermostTry, history } = this
    const from = history.length
    const region = (this.innermostTry = this.open())
    const value = body()
    this.innermostTry = innermostTry
    if (!this.isDead()) region.paths.push(this.capture(region, value, true))
    this.undo(region, true)
    return this.close(region, recover(from, region))
  }

  /** Runs `body` and then forgets all that it did, even if it throws. */
  scratch<T>(body: (region: Region) => T): T {
    const region = this.open()
    const wasDead = this.dead
    try {
      return body(region)
    } finally {
      this.rollBack(region)
      this.dead = wasDead
    }
  }

  /** Ends a region and takes back what it did. */
  rollBack(region: Region): void {
    this.undo(region, true)
    this.innermost = region.outer
  }

  /** Like `rollBack`, for a region that was left by an exception of the analyser's own. */
  abandon(region: Region): void {
    this.rollBack(region)
    this.innermostTry = region.outerTry
  }

  /** Moves the clock on for a run, and leaves a gap before it for `backdated`. Gives the run's start. */
  startRun(): number {
    this.narrowed.clear()
    this.pastClock = this.clock + 1
    return (this.clock += GAP_BEFORE_RUN)
  }

  /** Makes what `body` creates older than the run, as a module that a tool imports late outlives that tool's call. */
  backdated<T>(body: () => T): T {
    const now = this.clock
    this.clock = this.pastClock
    try {
      return body()
    } finally {
      this.pastClock = this.clock + 1
      this.clock = Math.max(now, this.clock) + 1
    }
  }

  /** Runs a task with a history of its own. What it wrote to the cells that it made can no longer be undone. */
  apart(body: () => void): void {
    const { dead, history, innermostTry } = this
    const region = this.open()
    this.dead = false
    this.history = []
    this.innermostTry = undefined
    try {
      body()
    } finally {
      Object.assign(this, { dead, history, innermostTry, innermost: region.outer })
      const entries = this.trail.splice(region.trailLength)
      if (region.outer) for (const entry of entries) if (entry.cell.born < region.openedAt) this.trail.push(entry)
    }
  }

  /** All that the current path has shown of tainted values, and the approvals that it has passed. */
  taintFacts(): PathCondition {
    spend(this.narrowed.size >> 4)
    return flatMap([...this.narrowed], (fact) => (fact.current === NOTHING ? [] : { fact, known: fact.current }))
  }

  factsSince(region: Region): PathCondition {
    const facts = new Set<Fact>()
    for (const { cell } of this.entriesSince(region)) if (cell.holds === "constraints") facts.add(cell as Fact)
    return [...facts].map((fact) => ({ fact, known: fact.current }))
  }

  /** Takes back what was learnt in a region, and keeps what it wrote to variables and objects. */
  forgetFacts(region: Region): void {
    for (const { cell, old } of this.entriesSince(region).reverse())
      if (cell.holds === "constraints") this.write(cell, old)
  }

  /** The variables and objects older than the region that it changed, each with what it held before. */
  changesSince(region: Region): Map<AnyCell, unknown> {
    const changed = new Map<AnyCell, unknown>()
    for (const { cell, old } of this.entriesSince(region))
      if (cell.holds !== "constraints" && cell.born < region.openedAt && !changed.has(cell)) changed.set(cell, old)
    return changed
  }

  private entriesSince(region: Region): State["trail"] {
    spend((this.trail.length - region.trailLength) >> 3)
    return this.trail.slice(region.trailLength)
  }

  /** What was made inside one branch of a fork does not exist in the others, so it is neither saved nor undone. */
  private capture(region: Region, value: Value, skipYoung: boolean): Path {
    let writes: Map<AnyCell, unknown> | undefined
    for (const { cell } of this.entriesSince(region))
      if (!skipYoung || cell.born < region.openedAt) (writes ??= new Map()).set(cell, cell.current)
    return { writes: writes ?? NO_WRITES, value, endedAt: this.clock++ }
  }

  private undo(region: Region, skipYoung: boolean): void {
    let kept: State["trail"] | undefined
    while (this.trail.length > region.trailLength) {
      const entry = this.trail.pop() as State["trail"][number]
      if (!skipYoung || entry.cell.born < region.openedAt) entry.cell.current = entry.old
      // A jump may have carried the cell out of the branch, and its path needs the value from before this write.
      else if (entry.cell.born <= region.leftAt) (kept ??= []).push(entry)
    }
    if (kept) this.trail.push(...kept.reverse())
    this.clock++
    this.dead = false
  }

  private merge({ paths, openedAt }: Region): Value {
    const [first] = paths
    if (!first) {
      this.dead = true
      return UNDEFINED
    }
    const joined = paths.length === 1 ? first : joinPaths(paths as [Path, ...Path[]])
    spend(joined.writes.size * paths.length)
    for (const [cell, value] of joined.writes) {
      if (cell.born >= openedAt) cell.current = value
      else this.set(cell, value)
    }
    return joined.value
  }
}
