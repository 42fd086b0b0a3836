import { spend } from "./steps.js"
import { impliedBy, NOW } from "./conditions.js"
import { meet } from "./constraints.js"
import { type AnyCell, joinPaths, type Path } from "./joins.js"
import {
  ALWAYS,
  type Cell,
  type Fact,
  type PathCondition,
  type Item,
  type Option,
  UNDEFINED,
  type Value,
} from "./values.js"

const GAP_BEFORE_RUN = 100_000
const NO_WRITES: Path["writes"] = new Map()

const run = (branch: () => Value): Value => branch()

/** A stretch of code that can be left early, by `return`, `break` or `continue`. */
export interface Region {
  readonly trailLength: number
  readonly openedAt: number
  readonly depth: number
  readonly paths: Path[]
  /** The result of a jump straight to its end, for which nothing had to be saved. */
  direct?: Value
}

/**
 * The variables, heap and facts of the current path. There is one mutable copy: a branch is undone from a trail of old
 * values, so forking and joining cost what the branch wrote, whatever the size of the program.
 */
export class State {
  /** The current path has ended, by a jump or a throw. */
  dead = false
  clock = 0
  private pastClock = 0
  private depth = 0
  private readonly trail: { readonly cell: AnyCell; readonly old: unknown }[] = []

  /** A method, because TypeScript takes a field that was just tested to be unchanged by calls. */
  isDead(): boolean {
    return this.dead
  }

  cell(value: Value, born = this.clock): Cell<Value> {
    return { holds: "value", value, born, saved: born }
  }

  itemsCell(value: readonly Item[]): Cell<readonly Item[]> {
    return { holds: "items", value, born: this.clock, saved: this.clock }
  }

  write<T>(cell: Cell<T>, value: T): void {
    if (cell.value === value || this.dead) return
    if (cell.saved < this.clock) this.trail.push({ cell, old: cell.value })
    cell.saved = this.clock
    cell.value = value
  }

  assume(condition: PathCondition): void {
    for (const { fact, known } of condition) this.write(fact, meet(fact.value, known))
    for (const { fact } of condition) if (fact.cases?.value.cases) this.assumeImplied(fact)
  }

  private assumeImplied(key: Fact): void {
    for (const { fact, known } of impliedBy(key, NOW)) this.write(fact, meet(fact.value, known))
  }

  open(): Region {
    return { trailLength: this.trail.length, openedAt: ++this.clock, depth: ++this.depth, paths: [], direct: undefined }
  }

  jump(region: Region, value: Value = UNDEFINED): void {
    if (this.dead) return
    if (region.depth === this.depth) region.direct = value
    else region.paths.push(this.capture(region, value, false))
    this.dead = true
  }

  /** Ends a region, joining the jumps to it with the current path, whose result is `value`. */
  close(region: Region, value: Value = UNDEFINED): Value {
    this.depth = region.depth - 1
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
    this.depth = region.depth - 1
    return this.merge(region)
  }

  either(first: () => Value, second: () => Value, whenFirst = ALWAYS, whenSecond = ALWAYS): Value {
    const options = [
      { value: first, condition: whenFirst },
      { value: second, condition: whenSecond },
    ]
    return this.fork(options, run)
  }

  /** Runs `body` and then forgets all that it did, even if it throws. */
  scratch<T>(body: (region: Region) => T): T {
    const region = this.open()
    const wasDead = this.dead
    try {
      return body(region)
    } finally {
      this.undo(region, true)
      this.depth = region.depth - 1
      this.dead = wasDead
    }
  }

  /** Moves the clock on for a run, and leaves a gap before it for `backdated`. Gives the run's start. */
  startRun(): number {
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

  /** Ends a region whatever state it is in. What it wrote to the cells that it made can no longer be undone. */
  keep(region: Region): void {
    this.depth = region.depth - 1
    if (this.trail.length === region.trailLength) return
    const entries = this.trail.splice(region.trailLength)
    if (this.depth > 0) for (const entry of entries) if (entry.cell.born < region.openedAt) this.trail.push(entry)
  }

  factsSince(region: Region): PathCondition {
    const facts = new Set<Fact>()
    for (const { cell } of this.entriesSince(region)) if (cell.holds === "constraints") facts.add(cell as Fact)
    return [...facts].map((fact) => ({ fact, known: fact.value }))
  }

  /** Takes back what was learnt in a region, and keeps what it wrote to variables and objects. */
  forgetFacts(region: Region): void {
    for (const { cell, old } of this.entriesSince(region).reverse())
      if (cell.holds === "constraints") this.write(cell, old)
  }

  /** The variables and objects older than the region that it changed. */
  changesSince(region: Region): Set<AnyCell> {
    const changed = new Set<AnyCell>()
    for (const { cell } of this.entriesSince(region))
      if (cell.holds !== "constraints" && cell.born < region.openedAt) changed.add(cell)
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
      if (!skipYoung || cell.born < region.openedAt) (writes ??= new Map()).set(cell, cell.value)
    return { writes: writes ?? NO_WRITES, value, endedAt: this.clock++ }
  }

  private undo(region: Region, skipYoung: boolean): void {
    while (this.trail.length > region.trailLength) {
      const { cell, old } = this.trail.pop() as State["trail"][number]
      if (!skipYoung || cell.born < region.openedAt) cell.value = old
    }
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
      if (cell.born >= openedAt) cell.value = value
      else this.write(cell, value)
    }
    return joined.value
  }
}
