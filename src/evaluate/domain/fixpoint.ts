import { flatMap } from "../../util/quick.js"
import { WIDENS_AT } from "../limits.js"
import type { Primitive } from "../view.js"
import { type AnyCell, nextSerial } from "./cell.js"
import { coarseItems, coarseValue } from "./coarse.js"
import { textOf } from "./concat.js"
import { forEachCaptured, forEachPart, holdsItems, madeAt } from "./heap.js"
import { flatItems, isFixed, repeated } from "./items.js"
import { taintKey } from "./keys.js"
import type { State } from "./state.js"
import { Meter, spend } from "./steps.js"
import { byQuote, hasTaint } from "./text-taints.js"
import { anyOf, union } from "./union.js"
import {
  type ApiValue,
  type Closure,
  type Item,
  type Literal,
  type Option,
  optionsOf,
  PENDING,
  POSITIVE,
  Scope,
  SOME_NUMBER,
  SOME_STRING,
  type TextValue,
  type Unknown,
  UNKNOWN,
  type Value,
} from "./values.js"

/** What one variable, or one property of all the objects made at one site, has held in the rounds so far. */
class Place {
  /** Each form, with the last pass that has met it. */
  readonly forms = new Map<unknown, number>()
  /** The constants that its strings have started with. */
  readonly starts: string[] = []
  /** The number of rounds that gave it a new constant, and the last of them. */
  changes = 0
  changedIn = -1
  private parts: Map<unknown, Place> | undefined = undefined

  /** A place inside this one, such as an item of a list. */
  part(name: unknown): Place {
    let part = this.parts?.get(name)
    if (!part) (this.parts ??= new Map()).set(name, (part = new Place()))
    return part
  }
}

// Unique keys for the places inside a place, so that a constant cannot collide with the key of a taint.
const [CONSTANTS, TEXTS, ANY_ITEM, TAINT, PARTS] = [{}, {}, {}, {}, {}]

/** The literal or the function that made a value, or else its kind. */
const makerOf = (value: Value): unknown =>
  value.kind === "function" ? value.node : ("site" in value && value.site?.node) || value.kind

/** A builder's chain of calls makes ever longer names, so only the last member counts. */
function apiKey({ module, name }: ApiValue): string {
  const start = name.lastIndexOf(".") + 1
  const end = name.indexOf("(", start)
  return `${module} ${name.slice(start, end < 0 ? undefined : end)}`
}

const unknownKey = (value: Unknown): unknown =>
  value === PENDING ? value : value.positive ? POSITIVE : (value.type ?? UNKNOWN)

/**
 * Tells when repeating some code has stopped giving anything new, and widens values so that this must happen.
 *
 * Each value is reduced to forms from a finite set: a constant, a taint with its limits, an older object by its
 * identity, or a younger one by the site that made it. A round that adds no form to any place has reached the fixpoint.
 */
export class Fixpoint {
  private readonly started = nextSerial()
  private readonly top = new Place()
  /** The younger objects that this round has met, each with the kinds of taint that it leads to. */
  private readonly visited = new Map<Item, Set<string>>()
  private taintOfHolder: Set<string> | undefined = undefined
  private readonly roots = new Set<AnyCell>()
  private round = 0
  private pass = 0
  private grew = false
  /** The number of forms that are known, and of those the number that the latest pass has met. */
  private known = 0
  private seen = 0
  private readonly isYoung = ({ made }: Scope): boolean => made >= this.since

  constructor(
    private readonly state: State,
    private readonly meter?: Meter,
    /** What was made from here on counts by its site, and not by its identity. */
    private readonly since = nextSerial(),
  ) {}

  /** Takes in what a round changed: each cell with the value that it had before. */
  absorbChanges(changes: ReadonlyMap<AnyCell, unknown>): void {
    const { grew } = this
    for (const [cell, before] of changes) {
      if (cell.made >= this.started || cell.isMarker || this.roots.has(cell)) continue
      this.roots.add(cell)
      this.absorbContent(this.top.part(cell), cell, before)
    }
    this.grew = grew
    this.seen = 0
    this.pass++
    for (const cell of this.roots) this.absorbCell(this.top.part(cell), cell)
  }

  /** Takes in a value that a place has. If anything in it is new, it gives the value widened. */
  novel(name: string, value: Value): Value | undefined {
    const { known } = this
    const widened = this.absorb(this.top.part(name), value)
    return this.known > known ? widened : undefined
  }

  /** Whether some form is gone that a cell had before the round. */
  hasShrunk(): boolean {
    return this.seen < this.known
  }

  /** Says whether the round gave anything new, and starts the next. */
  endRound(): boolean {
    const { grew } = this
    this.grew = false
    this.round++
    this.visited.clear()
    return grew
  }

  private absorbCell(place: Place, cell: AnyCell, holder?: Value): void {
    const coarse = (): unknown => (holdsItems(cell) ? coarseItems(cell.previous) : coarseValue(cell.previous as Value))
    this.state.set(cell, this.absorbContent(place, cell, this.meter?.isOver ? coarse() : cell.previous, holder))
  }

  private absorb(place: Place, value: Value, holder?: Value): Value {
    if (value.kind !== "union") return this.absorbOption(place, value, holder)
    let options: Option[] | undefined
    for (const [index, option] of value.options.entries()) {
      const widened = this.absorbOption(place, option.value, holder)
      if (widened !== option.value)
        (options ??= value.options.slice())[index] = { value: widened, condition: option.condition }
    }
    return options ? union(options) : value
  }

  private absorbContent(place: Place, cell: AnyCell, content: unknown, holder?: Value): unknown {
    return holdsItems(cell)
      ? this.absorbItems(place, content as readonly Item[], holder)
      : this.absorb(place, content as Value, holder)
  }

  /** The items of a fixed list count by their index. A list that grows in every round becomes one of any length. */
  private absorbItems(place: Place, items: readonly Item[], holder?: Value): readonly Item[] {
    if (isFixed(items)) {
      if (this.note(place, items.length)) this.countChange(place)
      if (place.changes <= 2) {
        const widened = items.map((item, index) => this.absorb(place.part(index), item, holder))
        return widened.every((item, index) => item === items[index]) ? items : widened
      }
    }
    this.note(place, ANY_ITEM)
    const added = flatMap(flatItems(items), (item) => {
      const widened = this.absorb(place.part(ANY_ITEM), item, holder)
      return widened === item && !isFixed(items) ? [] : repeated(widened)
    })
    if (isFixed(items)) return added
    return added.length ? [...items, ...added] : items
  }

  private absorbOption(place: Place, value: Value, holder?: Value): Value {
    spend(0.25)
    if (value.kind === "literal" || value.kind === "text") return this.absorbPrimitive(place, value)
    const made = madeAt(value)
    if (made !== undefined && made < this.since) {
      // A closure is as old as its scope, so each round can make a new one that is the same as the last.
      if (value.kind === "function") this.note(place.part(value.node), value.scope)
      else this.note(place, value)
      return value
    }
    if (value.kind === "taint") this.noteTaint(place, taintKey(value))
    else if (value.kind === "unknown") this.note(place, unknownKey(value))
    else if (value.kind === "regex") this.note(place, `/${value.pattern}`)
    else this.note(place, value.kind === "api" ? apiKey(value) : makerOf(value))
    if (value.kind === "api" && value.taint) this.absorb(place.part(TAINT), value.taint)
    const hasParts = value.kind === "unknown" ? value.stored : value.kind !== "taint"
    // The parts count by their site, so they would not show that a tainted object has come where a clean one was.
    if (hasParts) for (const key of this.taintWithin(value)) this.noteTaint(place.part(PARTS), key)
    // An object that holds another from its own site is a link of a chain, which may be of any length.
    const isLink = holder && holder !== value && made !== undefined && makerOf(holder) === makerOf(value)
    return isLink && value.kind !== "function" && this.round > 0 ? anyOf([value, holder]) : value
  }

  private taintWithin(value: Value): ReadonlySet<string> {
    const known = this.visited.get(value)
    if (known) return known
    const [outer, own] = [this.taintOfHolder, new Set<string>()]
    this.visited.set(value, (this.taintOfHolder = own))
    this.absorbParts(value)
    this.taintOfHolder = outer
    return own
  }

  private noteTaint(place: Place, key: string): void {
    this.note(place, key)
    this.taintOfHolder?.add(key)
  }

  private absorbParts(value: Value): void {
    const site = this.top.part(PARTS).part(makerOf(value))
    const slot = (name: string, cell: AnyCell): void => {
      if (cell.made >= this.since) this.absorbCell(site.part(name), cell, value)
    }
    forEachPart(value, slot, (part) => void this.absorb(site, part as Value))
    if (value.kind !== "function") return
    forEachCaptured(value, this.isYoung, slot)
    this.shortenChain(value)
  }

  /**
   * The links of a chain of continuations all have the same forms, so the rounds that unwind it would seem to give
   * nothing new before they reach its end. Each link therefore also holds what the next one holds in the same variable.
   */
  private shortenChain(link: Closure): void {
    forEachCaptured(link, this.isYoung, (name, cell) => {
      if (holdsItems(cell)) return
      for (const { value: next } of optionsOf(cell.previous)) {
        const isLink = next.kind === "function" && next.node === link.node && next.scope !== link.scope
        const variable = isLink ? next.scope.find(name) : undefined
        for (const { value } of variable && "cell" in variable ? optionsOf(variable.cell.previous) : [])
          if (makerOf(value) !== link.node) this.state.set(cell, anyOf([cell.previous, value]))
      }
    })
  }

  private absorbPrimitive(place: Place, value: Literal | TextValue): Value {
    const start = value.kind === "literal" ? value.value : typeof value.parts[0] === "string" ? value.parts[0] : ""
    if (value.kind === "text" && hasTaint(value))
      for (const [quote, taints] of byQuote(value.parts))
        for (const taint of taints) this.noteTaint(place, quote + taintKey(taint))
    const starts = place.part(value.kind === "literal" ? CONSTANTS : TEXTS)
    const wider = starts.forms.has(start) ? undefined : this.widened(place, value, start)
    if (wider) return this.absorbOption(place, wider)
    if (this.note(starts, start)) {
      this.countChange(place)
      if (typeof start === "string") place.starts.push(start)
    }
    return value
  }

  /** What takes the place of a new constant, if the place looks as if it would get another in every round. */
  private widened(place: Place, value: Literal | TextValue, start: Primitive): Value | undefined {
    const changes = place.changes - Number(place.changedIn === this.round)
    if (!changes || !start || typeof start === "boolean") return undefined
    if (typeof start === "number") return SOME_NUMBER
    const rest = value.kind === "text" ? value.parts.slice(1) : []
    const stem = place.starts.find((earlier) => earlier && earlier !== start && start.startsWith(earlier))
    if (stem) return textOf([stem, SOME_STRING, ...rest])
    const isEndless = place.starts.some((earlier) => earlier && earlier !== start && start.endsWith(earlier))
    return isEndless || changes >= WIDENS_AT.roundsWithNewConstants ? textOf([SOME_STRING, ...rest]) : undefined
  }

  private countChange(place: Place): void {
    if (place.changedIn !== this.round) place.changes++
    place.changedIn = this.round
  }

  /** Says whether the form is new to the place. */
  private note({ forms }: Place, form: unknown): boolean {
    const pass = forms.get(form)
    if (pass === this.pass) return false
    forms.set(form, this.pass)
    this.seen++
    if (pass !== undefined) return false
    this.known++
    return (this.grew = true)
  }
}
