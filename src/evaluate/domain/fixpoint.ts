import { remember } from "../../util/remember.js"
import { STOPS_AT, WIDENS_AT } from "../limits.js"
import type { Primitive } from "../view.js"
import { type AnyCell, nextSerial } from "./cell.js"
import { coarseItems, coarseValue } from "./coarse.js"
import { textOf } from "./concat.js"
import { forEachCaptured, forEachPart, holdsItems, madeAt } from "./heap.js"
import { flatItems, isFixed, repeated } from "./items.js"
import { serialOf, taintKey } from "./keys.js"
import type { State } from "./state.js"
import { Meter, spend } from "./steps.js"
import { anyOf, byQuote, union } from "./union.js"
import {
  type ApiValue,
  type Item,
  type Literal,
  optionsOf,
  PENDING,
  SOME_NUMBER,
  SOME_STRING,
  type TextValue,
  type Value,
} from "./values.js"

/** What one variable, or one property of all the objects made at one site, has held in the rounds so far. */
interface Place {
  readonly forms: Set<string | number>
  /** The constants that its strings have started with. */
  readonly starts: string[]
  /** The number of rounds that gave it a new constant, and the last of them. */
  changes: number
  changedIn: number
}

const siteKey = (value: Value): string =>
  value.kind === "function"
    ? `f${serialOf(value.node)}`
    : `${value.kind}${"site" in value && value.site ? serialOf(value.site.node) : ""}`

/** A closure is as old as its scope, so each round can make a new one that is the same as the last. */
const identityKey = (value: Value): string | number =>
  value.kind === "function" ? `${siteKey(value)} in ${serialOf(value.scope)}` : serialOf(value)

/** A builder's chain of calls makes ever longer names, so only the last member counts. */
const apiKey = ({ module, name }: ApiValue): string =>
  `${module} ${name.slice(name.lastIndexOf(".") + 1).replace(/\(.*/, "")}`

/**
 * Tells when repeating some code has stopped giving anything new, and widens values so that this must happen.
 *
 * Each value is reduced to forms from a finite set: a constant, a taint with its limits, an older object by its
 * identity, or a younger one by the site that made it. A round that adds no form to any place has reached the fixpoint.
 */
export class Fixpoint {
  private readonly started = nextSerial()
  private readonly places = new Map<string | number, Place>()
  private readonly visited = new Set<Item>()
  private readonly roots = new Set<AnyCell>()
  private round = 0
  private grew = false
  /** The number of forms that are known, and of those the number that this round has seen. */
  private known = 0
  private seen = new Set<string>()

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
      this.absorbContent(cell.id, cell, before)
    }
    this.grew = grew
    this.seen.clear()
    for (const cell of this.roots) this.absorbCell(cell.id, cell)
  }

  /** Whether `absorb` finds anything new in a value. If so, it gives the value widened. */
  novel(name: string | number, value: Value): Value | undefined {
    const { known } = this
    const widened = this.absorb(name, value)
    return this.known > known ? widened : undefined
  }

  /** Whether some form is gone that a cell had before the round. */
  hasShrunk(): boolean {
    return this.seen.size < this.known
  }

  /** Says whether the round gave anything new, and starts the next. */
  endRound(): boolean {
    const { grew } = this
    this.grew = false
    this.round++
    this.visited.clear()
    return grew
  }

  absorbCell(name: string | number, cell: AnyCell, holder?: Value): void {
    const coarse = (): unknown => (holdsItems(cell) ? coarseItems(cell.value) : coarseValue(cell.value as Value))
    this.state.set(cell, this.absorbContent(name, cell, this.meter?.isOver ? coarse() : cell.value, holder))
  }

  /** Takes in a value that a place has, and gives it back widened. */
  absorb(name: string | number, value: Value, holder?: Value): Value {
    if (value.kind !== "union") return this.absorbOption(name, value, holder)
    const options = value.options.map(({ value: option, condition }) => ({
      value: this.absorbOption(name, option, holder),
      condition,
    }))
    return options.every((option, index) => option.value === value.options[index]?.value) ? value : union(options)
  }

  private absorbContent(name: string | number, cell: AnyCell, content: unknown, holder?: Value): unknown {
    return holdsItems(cell)
      ? this.absorbItems(name, content as readonly Item[], holder)
      : this.absorb(name, content as Value, holder)
  }

  /** The items of a fixed list count by their index. A list that grows in every round becomes one of any length. */
  private absorbItems(name: string | number, items: readonly Item[], holder?: Value): readonly Item[] {
    if (isFixed(items)) {
      const place = this.placeNamed(name)
      if (this.note(name, items.length)) this.countChange(place)
      if (place.changes <= 2) {
        const widened = items.map((item, index) => this.absorb(`${name} ${index}`, item, holder))
        return widened.every((item, index) => item === items[index]) ? items : widened
      }
    }
    this.note(name, "any length")
    const added = flatItems(items).flatMap((item) => {
      const widened = this.absorb(`${name} *`, item, holder)
      return widened === item && !isFixed(items) ? [] : [repeated(widened)]
    })
    if (isFixed(items)) return added
    return added.length ? [...items, ...added] : items
  }

  private absorbOption(name: string | number, value: Value, holder?: Value): Value {
    spend(0.5)
    if (value.kind === "literal" || value.kind === "text") return this.absorbPrimitive(name, value)
    const made = madeAt(value)
    if (made !== undefined && made < this.since) this.note(name, identityKey(value))
    else if (value.kind === "taint") this.note(name, taintKey(value))
    else if (value.kind === "unknown") this.note(name, `?${value.type}${value.positive}${value === PENDING}`)
    else if (value.kind === "regex") this.note(name, `/${value.pattern}`)
    else this.note(name, value.kind === "api" ? apiKey(value) : siteKey(value))
    if (value.kind === "api" && value.taint) this.absorb(`${name} taint`, value.taint)
    if ((made ?? Infinity) >= this.since && !this.visited.has(value)) this.absorbParts(value)
    // An object that holds another from its own site is a link of a chain, which may be of any length.
    const isLink = holder && holder !== value && (made ?? 0) >= this.since && siteKey(holder) === siteKey(value)
    return isLink && value.kind !== "function" && this.round > 0 ? anyOf([value, holder]) : value
  }

  private absorbParts(value: Value): void {
    this.visited.add(value)
    const site = siteKey(value)
    const slot = (name: string, cell: AnyCell): void => {
      if (cell.made >= this.since) this.absorbCell(`${site}.${name}`, cell, value)
    }
    forEachPart(value, slot, (part) => void this.absorb(`${site} part`, part as Value))
    if (value.kind === "function") forEachCaptured(value, ({ made }) => made >= this.since, slot)
  }

  private absorbPrimitive(name: string | number, value: Literal | TextValue): Value {
    const start = value.kind === "literal" ? value.value : typeof value.parts[0] === "string" ? value.parts[0] : ""
    if (value.kind === "text")
      for (const [quote, taints] of byQuote(value.parts))
        for (const taint of taints) this.note(name, quote + taintKey(taint))
    const place = this.placeNamed(name)
    const form = `${value.kind} ${typeof start} ${start}`
    const wider = place.forms.has(form) ? undefined : this.widened(place, value, start)
    if (wider) return this.absorbOption(name, wider)
    if (this.note(name, form)) {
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

  private placeNamed(name: string | number): Place {
    return remember(this.places, name, () => ({ forms: new Set(), starts: [], changes: 0, changedIn: -1 }))
  }

  private note(name: string | number, form: string | number): boolean {
    const { forms } = this.placeNamed(name)
    if (!this.round) this.seen.add(`${name} ${form}`)
    if (forms.has(form)) return false
    forms.add(form)
    this.known++
    return (this.grew = true)
  }
}

/** A test of such a value tells what an earlier test showed, which may no longer be so after one more round. */
const isVerdict = (value: unknown): boolean =>
  optionsOf(value as Value).some(({ condition }) => condition.some(({ known }) => known.branches === undefined))

/**
 * Runs `round` once, and then as often as it gives anything new. Each later round may also not happen, so the state
 * at the end stands for any number of rounds from one up. Says whether the fixpoint was reached within the limit.
 */
export function repeatUntilStable(
  state: State,
  round: (hasSetVariable: boolean) => void,
  meter?: Meter,
  isCutShort?: () => boolean,
): boolean {
  const fixpoint = new Fixpoint(state, meter)
  let hasSetVariable = false
  for (let count = 0; count < STOPS_AT.rounds; count++) {
    const region = state.open()
    if (count) state.perhaps(() => round(hasSetVariable))
    else round(false)
    state.close(region)
    const changes = state.changesSince(region)
    if (state.dead || !changes.size) return true
    fixpoint.absorbChanges(changes)
    hasSetVariable ||= [...changes.keys()].some((cell) => cell.holds === "value")
    const hasVerdict = (): boolean =>
      [...changes].some(([cell, before]) => cell.holds === "value" && (isVerdict(before) || isVerdict(cell.current)))
    const needsSecond = !count && (fixpoint.hasShrunk() || hasVerdict())
    if ((!fixpoint.endRound() && !needsSecond) || isCutShort?.()) return true
  }
  return false
}
