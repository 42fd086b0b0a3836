import { amended, flatMap } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import { type AnyCell, nextSerial } from "../domain/cell.js"
import { ALWAYS, isFinite, type PathCondition } from "../domain/constraints.js"
import { Copier } from "../domain/copy.js"
import { contentOf, forEachCaptured, forEachReachable, holdsItems, taintsIn, taintThrough } from "../domain/heap.js"
import { applyHistory, THROWN } from "../domain/history.js"
import { flatItems, repeated } from "../domain/items.js"
import { limitsKey, serialOf } from "../domain/keys.js"
import { isShownEntry } from "../domain/stored.js"
import { detached } from "../domain/taint.js"
import { hasTaint } from "../domain/text-taints.js"
import { anyOf } from "../domain/union.js"
import {
  constantOf,
  type Item,
  optionsOf,
  PENDING,
  SOME_NUMBER,
  type Taint,
  TRUE,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import { WIDENS_AT } from "../limits.js"
import type { Machine } from "../machine.js"
import { taintInApi } from "./api-names.js"
import { holdsFunction } from "./holding.js"

// A module's variables, `globalThis` and `process.env` outlive a call. Each run is undone at its end, so the taint and
// the code that it left there are kept here, and the runs that read those places are repeated with them.

/** Copies a value out of its run. What the run's tests showed stays with each taint, and its path conditions go. */
class Detacher extends Copier {
  override condition(): PathCondition {
    return ALWAYS
  }

  override value(value: Value): Value {
    // A count in what is left, as in `{ failures: failures + 1, error }`, may be any number after further calls.
    if (typeof constantOf(value) === "number") return SOME_NUMBER
    // A global's current taint is copied into the value, since a later run may not read that global.
    if (value.kind === "api" && value.stored.made < 0) return super.value(amended(value, { taint: taintInApi(value) }))
    return isShownEntry(value) ? UNDEFINED : super.value(value)
  }

  protected override taint(taint: Taint): Taint {
    return detached(taint)
  }
}

/** Keeps only the taint of an object, and so makes no new place in which a further call could leave something. */
class Flattener extends Detacher {
  override value(value: Value): Value {
    const isHolder = value.kind === "api" || value.kind === "object" || value.kind === "array"
    return super.value(isHolder && !holdsFunction(value) ? (taintThrough([value], "kept") ?? value) : value)
  }
}

interface Left {
  readonly values: Value[]
  /** One key for each kind of taint and each function among the values. */
  readonly forms: Set<string>
  /** Whether it matters even to a run that fills the place itself. */
  isNeededByAll: boolean
}

/** What one run did with the places that outlive it. */
export interface Footprint {
  readonly used: ReadonlySet<AnyCell>
  readonly written: ReadonlySet<AnyCell>
  /** How many of the kept values of each place it was given. */
  readonly given: ReadonlyMap<AnyCell, number>
  /** The number of runs of the same entry point before it. */
  readonly reruns: number
}

const valuesIn = (cell: AnyCell, content: unknown): Value[] =>
  flatMap(flatItems(contentOf(cell, content)), (value) => optionsOf(value).map((option) => option.value))

/** The values of the run's variables that the functions inside a value mention, directly or through other functions. */
function capturedBy(stored: Value, since: number): Value[] {
  const captured = new Set<Value>([stored])
  for (const holder of captured)
    forEachReachable([holder], (value) => {
      if (value.kind !== "function" || value.scope.made < since) return
      const words = new Set(
        value.scope.source.text.slice(value.node.pos, value.node.end).match(/[\p{ID_Continue}$]+/gu),
      )
      forEachCaptured(
        value,
        ({ made }) => made >= since,
        (name, cell) => void (words.has(name) && captured.add(cell.value as Value)),
      )
    })
  return [...captured]
}

/** What sets a value apart for the tools that read it: its functions, and which of its properties hold which taint. */
function formsOf(stored: Value, since: number): { forms: string[]; isNeededByAll: boolean } {
  const limitsIn = (values: readonly Item[]): string[] =>
    taintsIn(values).flatMap(({ known }) => (isFinite(known) ? [] : limitsKey(known)))
  const forms = limitsIn([stored, ...capturedBy(stored, since)])
  const isTainted = forms.length > 0
  // An object that holds a text does not stand for the text itself.
  if (isTainted) forms.push(...forms.map((limits) => `${stored.kind} ${limits}`))
  let isAwaited = false
  const addNamed = (name: string, value: Value): void =>
    void forms.push(...limitsIn([value]).map((limits) => `${name} ${limits}`))
  forEachReachable([stored], (value) => {
    if (value.kind === "function") forms.push(`function ${serialOf(value.node)}`)
    // A later call may settle a promise that this one waits for, as with the reply to a request.
    if (value.kind === "promise" && value.late?.isAwaited.current === TRUE && value.result.current === PENDING) {
      forms.push(`promise ${value.late.result.id}`)
      isAwaited = true
    }
    if (value.kind === "native") addNamed(String(constantOf(value.bound?.[0])), value)
    if (value.kind === "api" && value.module !== "?" && value.module !== "") forms.push(`api ${value.module}`)
    if (value.kind !== "object") return
    if (value.prototype) forms.push(`class ${serialOf(value.prototype.site?.node ?? value.prototype)}`)
    for (const [name, cell] of isTainted ? value.properties : []) if (hasTaint(cell.value)) addNamed(name, cell.value)
  })
  return { forms, isNeededByAll: isTainted || isAwaited }
}

/**
 * The constants that a copy keeps beside its text, as in `{ step: "confirm", text }`, since they decide what a later call
 * does. A property that has had several already is widened, or one that grows with every call would never end.
 */
function statesIn(copy: Value, known: ReadonlySet<string>): string[] {
  return flatMap(copy.kind === "object" ? [...copy.properties] : [], ([name, cell]) => {
    if (cell.current.kind !== "literal") return []
    const form = `${name} = ${cell.current.value}`
    const earlier = [...known].filter((each) => each.startsWith(`${name} = `))
    if (known.has(form) || earlier.length < WIDENS_AT.keptStates) return form
    cell.current = UNKNOWN
    return `${name} is unknown`
  })
}

export class Persistence {
  private readonly left = new Map<AnyCell, Left>()
  /** The serial numbers between which the cells of kept values were made. */
  private readonly copies: { readonly from: number; readonly until: number; readonly depth: number }[] = []

  constructor(private readonly machine: Machine) {}

  /** Tells, when it is asked, whether a run has used a place where something was left that it has not seen. */
  stalenessOf(footprint: Footprint | undefined): () => boolean {
    return () =>
      footprint !== undefined &&
      this.missedBy(footprint).some(([cell, { values }]) => values.length > (footprint.given.get(cell) ?? 0))
  }

  /** Puts into the current run what was left in the places that its last attempt used. */
  restore(earlier: Footprint | undefined): Footprint["given"] {
    const given = new Map<AnyCell, number>()
    for (const [cell, { values }] of earlier ? this.missedBy(earlier) : []) {
      given.set(cell, values.length)
      const content = holdsItems(cell)
        ? [...cell.value, ...values.map(repeated)]
        : anyOf([cell.value as Value, ...values])
      this.machine.state.set(cell, content)
    }
    return given
  }

  /** Keeps what the current run, which has just been undone, wrote to those places on any of its paths. */
  keep(given: Footprint["given"]): Footprint["written"] {
    const { state, task } = this.machine
    const written = new Map<AnyCell, Set<Value>>()
    for (const { cell, value } of state.history) {
      if (cell.born >= task.startedAt || cell === THROWN) continue
      const values = remember(written, cell, () => new Set<Value>())
      for (const each of valuesIn(cell, value)) values.add(each)
    }
    for (const [cell, values] of written)
      for (const old of [
        ...valuesIn(cell, cell.current),
        ...(given.has(cell) ? (this.left.get(cell)?.values ?? []) : []),
      ])
        values.delete(old)
    if (written.size)
      state.scratch(() => {
        applyHistory(
          state,
          0,
          task.startedAt,
          flatMap([...written.values()], (values) => [...values]),
        )
        const [detacher, flattener] = [new Detacher(state, task.owner.made), new Flattener(state, task.owner.made)]
        // An object that is left in several places is copied once, and counts as deep as the deepest of them.
        for (const [cell, values] of [...written].sort(([a], [b]) => this.depthOf(b) - this.depthOf(a))) {
          const depth = this.depthOf(cell)
          const from = nextSerial()
          for (const value of values) this.add(cell, value, depth < WIDENS_AT.keptDepth ? detacher : flattener)
          this.copies.push({ from, until: nextSerial(), depth: depth + 1 })
        }
      })
    return new Set(written.keys())
  }

  /** A place in an object that one call has left has depth 1, one in an object that was left there depth 2, and so on. */
  private depthOf({ made }: AnyCell): number {
    return this.copies.findLast(({ from, until }) => made > from && made < until)?.depth ?? 0
  }

  private add(cell: AnyCell, value: Value, detacher: Detacher): void {
    const copy = detacher.value(value)
    const { forms, isNeededByAll } = formsOf(copy, this.machine.task.owner.made)
    if (isNeededByAll && copy !== value) forms.push(...statesIn(copy, this.left.get(cell)?.forms ?? new Set()))
    if (forms.every((form) => this.left.get(cell)?.forms.has(form))) return
    const left = remember(this.left, cell, () => ({ values: [], forms: new Set<string>(), isNeededByAll: false }))
    for (const form of forms) left.forms.add(form)
    left.values.push(copy)
    left.isNeededByAll ||= isNeededByAll
  }

  /** A run that fills a place itself, as with a client that is made on first use, needs no other run's code in it. */
  private missedBy({ used, written }: Footprint): [AnyCell, Left][] {
    return [...this.left].filter(([cell, { isNeededByAll }]) => used.has(cell) && (isNeededByAll || !written.has(cell)))
  }
}
