import { remember } from "../../util/remember.js"
import type { AnyCell, Touch } from "./cell.js"
import type { Assumption, Constraints, PathCondition } from "./constraints.js"
import { contentOf, madeAt } from "./heap.js"
import { sameConstraints } from "./keys.js"
import type { State } from "./state.js"
import { spend } from "./steps.js"
import {
  type ApiValue,
  type Closure,
  type Item,
  type Literal,
  MISSING,
  type ObjectValue,
  type Option,
  PENDING,
  type PromiseValue,
  type Scope,
  type Taint,
  type TextPart,
  type TextValue,
  type Unknown,
} from "./values.js"

const sameLength = (a: readonly unknown[], b: readonly unknown[]): boolean => a.length === b.length

/**
 * Tests whether values that were recorded earlier have the same structure as those at hand. It pairs each recorded
 * object and cell with its counterpart, one to one, so that aliases stay aliases.
 */
export class Matcher {
  readonly counterparts = new Map<object, object>()
  private readonly taken = new Set<object>()

  constructor(
    private readonly state: State,
    /** A property whose cell was made after this was not there when the values were recorded. */
    private readonly recordedUntil: number,
  ) {}

  /** Whether the counterpart of a cell holds what the cell held. A cell with no other counterpart is its own. */
  touch({ cell, value, isRead }: Touch): boolean {
    const own = (this.counterparts.get(cell) as AnyCell | undefined) ?? cell
    if (!this.pair(cell, own)) return false
    if (cell.holds === "constraints") return sameConstraints(value as Constraints, own.value as Constraints)
    return this.items(contentOf(cell, value), contentOf(cell, isRead ? own.value : own.previous))
  }

  items(a: readonly Item[], b: readonly Item[]): boolean {
    return sameLength(a, b) && a.every((item, index) => this.item(item, b[index]))
  }

  item(a: Item | undefined, b: Item | undefined): boolean {
    if (!a || !b || a.kind !== b.kind) return a === b
    if (a.kind === "literal") return a === b || (a.value === (b as Literal).value && a !== MISSING && b !== MISSING)
    if (a.kind === "taint") return a.origin === (b as Taint).origin && sameConstraints(a.known, (b as Taint).known)
    if (this.counterparts.get(a) === b) return true
    spend(0.25)
    const hasIdentity = a.kind !== "segment" && madeAt(a) !== undefined
    if (hasIdentity && !this.pair(a, b)) return false
    if (!this.sameParts(a, b)) return false
    if (a.kind !== "unknown") this.counterparts.set(a, b)
    return true
  }

  /** `other` is of the same kind as `a`. */
  private sameParts(a: Exclude<Item, Literal | Taint>, other: Item): boolean {
    const same = <Of>(_: Of): Of => other as Of
    switch (a.kind) {
      case "unknown":
        return this.unknown(a, same(a))
      case "text":
        return this.text(a, same(a))
      case "union":
        return this.options(a.options, same(a).options, (left, right) => this.item(left, right))
      case "segment":
        return this.options(a.options, same(a).options, (left, right) => this.items(left, right))
      case "api":
        return this.api(a, same(a))
      case "object":
        return this.object(a, same(a))
      case "function":
        return this.closure(a, same(a))
      case "promise":
        return this.promise(a, same(a))
      case "array": {
        const b = same(a)
        return a.isSet === b.isSet && this.pair(a.items, b.items) && this.item(a.named, b.named)
      }
      case "native":
        return a.run === same(a).run && this.items(a.bound ?? [], same(a).bound ?? [])
      case "regex":
        return a.pattern === same(a).pattern && a.flags === same(a).flags
      case "schema":
        return a.schema === same(a).schema
    }
  }

  private pair(a: object, b: object): boolean {
    const known = this.counterparts.get(a)
    if (known ?? this.taken.has(b)) return known === b
    this.counterparts.set(a, b)
    this.taken.add(b)
    return true
  }

  private unknown(a: Unknown, b: Unknown): boolean {
    if (a.stored && b.stored ? !this.pair(a.stored, b.stored) : a.stored !== b.stored) return false
    if (a === b) return true
    const isPlain = (value: Unknown): boolean =>
      value !== PENDING && !value.position && !value.lastSlash && !value.lengthOf
    const isAlike = a.type === b.type && a.api === b.api && a.positive === b.positive
    return isAlike && a.fromEarlierCall === b.fromEarlierCall && isPlain(a) && isPlain(b)
  }

  private text(a: TextValue, b: TextValue): boolean {
    const samePart = (part: TextPart, index: number): boolean => {
      const other = b.parts[index]
      return typeof part === "string" || typeof other === "string" ? part === other : this.item(part, other)
    }
    return a.normalized === b.normalized && sameLength(a.parts, b.parts) && a.parts.every(samePart)
  }

  private options<T>(a: readonly Option<T>[], b: readonly Option<T>[], same: (a: T, b: T) => boolean): boolean {
    return (
      sameLength(a, b) &&
      a.every(({ value, condition }, index) => {
        const other = b[index] as Option<T>
        return same(value, other.value) && this.condition(condition, other.condition)
      })
    )
  }

  /** One choice between paths can stand for another, while the fact of a tainted value stands only for itself. */
  private condition(a: PathCondition, b: PathCondition): boolean {
    return (
      sameLength(a, b) &&
      a.every(({ fact, known }, index) => {
        const other = b[index] as Assumption
        const isSameFact = fact.made < 0 || other.fact.made < 0 ? fact === other.fact : this.pair(fact, other.fact)
        return isSameFact && sameConstraints(known, other.known)
      })
    )
  }

  private api(a: ApiValue, b: ApiValue): boolean {
    return (
      a.name === b.name &&
      a.unresolved === b.unresolved &&
      this.pair(a.stored, b.stored) &&
      this.item(a.taint, b.taint) &&
      sameLength(a.earlier, b.earlier) &&
      a.earlier.every((values, index) => this.items(values, b.earlier[index] ?? []))
    )
  }

  private promise(a: PromiseValue, b: PromiseValue): boolean {
    const isAlike = a === b || (a.isOpen === b.isOpen && !a.gates.length && !b.gates.length)
    return (
      isAlike &&
      this.pair(a.result, b.result) &&
      this.pair(a.error, b.error) &&
      this.condition(a.condition, b.condition)
    )
  }

  private object(a: ObjectValue, b: ObjectValue): boolean {
    spend(b.properties.size / 16)
    if (a.builtIn !== b.builtIn || a.isFrozen !== b.isFrozen || !this.pair(a.others, b.others)) return false
    for (const [name, cell] of b.properties) {
      const recorded = a === b ? cell : a.properties.get(name)
      if ((recorded?.id ?? Infinity) > this.recordedUntil && cell.value !== MISSING) return false
    }
    for (const [name, cell] of a === b ? [] : a.properties) {
      if (cell.id > this.recordedUntil) continue
      if (
        !this.pair(
          cell,
          remember(b.properties, name, () => this.state.cell(MISSING, b.others)),
        )
      )
        return false
    }
    return this.item(a.prototype, b.prototype) && this.item(a.spread, b.spread)
  }

  private closure(a: Closure, b: Closure): boolean {
    if (a === b) return this.item(a.statics, b.statics)
    const isAlike = a.node === b.node && a.isGetter === b.isGetter && a.asApi === b.asApi
    return isAlike && this.scope(a.scope, b.scope) && this.item(a.statics, b.statics) && this.item(a.parent, b.parent)
  }

  private scope(a: Scope | undefined, b: Scope | undefined): boolean {
    if (!a || !b || this.counterparts.get(a) === b) return a === b || Boolean(a && b)
    if (!this.pair(a, b)) return false
    for (const [name, variable] of a === b ? [] : a.entries()) {
      const other = b.own(name)
      if (!("cell" in variable && other && "cell" in other ? this.pair(variable.cell, other.cell) : variable === other))
        return false
    }
    return a === b || this.scope(a.parent, b.parent)
  }
}
