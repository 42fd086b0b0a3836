import { amended } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import { type AnyCell, Cell } from "./cell.js"
import { type Cases, type Constraints, Fact, type Implication, newChoice, type PathCondition } from "./constraints.js"
import { holdsItems, madeAt } from "./heap.js"
import type { State } from "./state.js"
import { spend } from "./steps.js"
import {
  type ArrayValue,
  type Closure,
  type Item,
  type Literal,
  type ObjectValue,
  type Option,
  type RegexValue,
  type SchemaValue,
  Scope,
  type Taint,
  type TextPart,
  textValue,
  type Value,
} from "./values.js"

/**
 * Copies values, with new cells for all that was made from `since` on. An older cell or object stays as it is, unless
 * `counterparts` names another to take its place.
 */
export class Copier {
  constructor(
    private readonly state: State,
    private readonly since: number,
    readonly counterparts = new Map<object, object>(),
  ) {}

  value(value: Value): Value {
    if (value.kind === "literal" || value.kind === "regex" || value.kind === "schema") return value
    if (
      value.kind === "unknown" &&
      (value.stored?.made ?? -1) < this.since &&
      !value.position &&
      !(value.stored && this.counterparts.has(value.stored))
    )
      return value
    const known = this.counterparts.get(value) as Value | undefined
    if (known) return known
    if ((madeAt(value) ?? Infinity) < this.since) return value
    spend(1)
    return this.keep(value, this.copyOf(value))
  }

  items(items: readonly Item[]): Item[] {
    return items.map((item) =>
      item.kind === "segment"
        ? amended(item, { options: this.options(item.options, (list) => this.items(list)) })
        : this.value(item),
    )
  }

  content(cell: AnyCell, content: unknown): unknown {
    if (cell.holds === "constraints") return this.constraints(content as Constraints)
    return holdsItems(cell) ? this.items(content as readonly Item[]) : this.value(content as Value)
  }

  cell<Kind extends AnyCell>(cell: Kind): Kind {
    return (
      (this.counterparts.get(cell) as Kind | undefined) ??
      (cell.made < this.since ? cell : this.fill(cell, this.emptyCell(cell)))
    )
  }

  condition(condition: PathCondition): PathCondition {
    return condition.length
      ? condition.map(({ fact, known }) => ({ fact: this.cell(fact), known: this.constraints(known) }))
      : condition
  }

  protected taint(taint: Taint): Taint {
    return taint
  }

  private constraints(known: Constraints): Constraints {
    const copied = ({ choices, shown, overlaps }: Implication): Implication => ({
      overlaps,
      choices: this.condition(choices),
      shown: this.condition(shown),
    })
    if (known.implications) return { implications: known.implications.map(copied) }
    return known.cases ? { cases: known.cases.map((paths) => this.casesOf(paths)) } : known
  }

  private casesOf(paths: Cases): Cases {
    return remember(this.counterparts, paths, () => paths.map((path) => this.condition(path))) as Cases
  }

  private options<T>(options: readonly Option<T>[], copy: (value: T) => T): Option<T>[] {
    return options.map(({ value, condition }) => ({ value: copy(value), condition: this.condition(condition) }))
  }

  private keep<Kind extends object>(original: object, copy: Kind): Kind {
    this.counterparts.set(original, copy)
    return copy
  }

  /** A cell is made before its content, which may lead back to the value that holds it. */
  private emptyCell<Kind extends AnyCell>(cell: Kind): Kind {
    const copy = cell instanceof Fact ? newChoice() : new Cell(cell.holds, cell.current, this.state.clock)
    copy.isFinal = cell.isFinal
    copy.isWeak = cell.isWeak
    return this.keep(cell, copy as Kind)
  }

  private fill<Kind extends AnyCell>(cell: Kind, copy: Kind): Kind {
    copy.current = this.content(cell, cell.current)
    if (cell instanceof Fact && copy instanceof Fact)
      Object.assign(copy, {
        cases: cell.cases && this.cell(cell.cases),
        implied: cell.implied && this.cell(cell.implied),
      })
    return copy
  }

  private optional<Kind extends Value>(value: Kind | undefined): Kind | undefined {
    return value && (this.value(value) as Kind)
  }

  private copyOf(value: Exclude<Value, Literal | RegexValue | SchemaValue>): Value {
    const values = (list: readonly Value[]): Value[] => list.map((each) => this.value(each))
    switch (value.kind) {
      case "taint":
        return this.taint(value)
      case "text":
        return textValue(
          value.parts.map((part) => (typeof part === "string" ? part : (this.value(part) as TextPart))),
          value.size,
          value.normalized,
        )
      case "union":
        return { kind: "union", options: this.options(value.options, (each) => this.value(each)), size: value.size }
      case "unknown":
        return amended(value, { stored: value.stored && this.cell(value.stored), position: undefined })
      case "api":
        return amended(value, {
          earlier: value.earlier.map(values),
          stored: this.cell(value.stored),
          taint: this.optional(value.taint),
        })
      case "native": {
        const bound = value.bound && values(value.bound)
        return bound?.some((each, index) => each !== value.bound?.[index]) ? amended(value, { bound }) : value
      }
      case "promise":
        return amended(value, {
          result: this.cell(value.result),
          error: this.cell(value.error),
          condition: this.condition(value.condition),
          late: value.late && amended(value.late, { isAwaited: this.cell(value.late.isAwaited) }),
        })
      case "array":
        return this.array(value)
      case "object":
        return this.object(value)
      case "function":
        return this.closure(value)
    }
  }

  private array(array: ArrayValue): ArrayValue {
    const shared = this.counterparts.get(array.items) as ArrayValue["items"] | undefined
    const copy = this.keep(array, amended(array, { items: shared ?? this.emptyCell(array.items), split: undefined }))
    if (!shared) this.fill(array.items, copy.items)
    copy.named = this.optional(array.named)
    return copy
  }

  private object(object: ObjectValue): ObjectValue {
    const parts = { others: this.emptyCell(object.others), properties: new Map(), places: new Map(object.places) }
    const copy = this.keep(object, amended(object, parts))
    this.fill(object.others, copy.others)
    for (const [name, cell] of object.properties) copy.properties.set(name, this.cell(cell))
    copy.prototype = this.optional(object.prototype)
    copy.spread = this.optional(object.spread)
    return copy
  }

  private closure(closure: Closure): Closure {
    const unfilled: Scope[] = []
    const copy = this.keep(closure, amended(closure, { scope: this.emptyScope(closure.scope, unfilled) }))
    for (const scope of unfilled)
      for (const [name, variable] of scope.entries()) {
        const own = "cell" in variable ? { cell: this.cell(variable.cell), type: variable.type } : variable
        ;(this.counterparts.get(scope) as Scope).declare(name, own)
      }
    copy.statics = this.optional(closure.statics)
    copy.parent = this.optional(closure.parent)
    return copy
  }

  private emptyScope(scope: Scope, unfilled: Scope[]): Scope {
    const known = this.counterparts.get(scope) as Scope | undefined
    if (known ?? scope.made < this.since) return known ?? scope
    const parent = scope.parent && this.emptyScope(scope.parent, unfilled)
    unfilled.push(scope)
    return this.keep(scope, new Scope(scope.source, this.state.clock, parent))
  }
}
