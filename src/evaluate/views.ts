import type { Schema } from "../facts/schema.js"
import type { Span } from "../facts/source.js"
import { amended, flatMap } from "../util/quick.js"
import type { Site } from "./domain/code.js"
import { taintsIn } from "./domain/heap.js"
import { refresh } from "./domain/refresh.js"
import { listShapes, textShapes } from "./domain/shapes.js"
import { spend } from "./domain/steps.js"
import { storedAround } from "./domain/stored.js"
import { elementOf, oneElementOf, standsForMany } from "./domain/taint.js"
import { mapOptions } from "./domain/union.js"
import {
  type ApiValue,
  constantOf,
  type Item,
  optionsOf,
  stringOf,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "./domain/values.js"
import { type Machine, spanAt } from "./machine.js"
import { itemsOf } from "./runtime/iteration.js"
import { getMember } from "./runtime/members.js"
import { isOpen, ownKeys } from "./runtime/properties.js"
import { settledIn } from "./runtime/settling.js"
import { asArray } from "./runtime/stores.js"
import { leavesOf, toText } from "./runtime/to-text.js"
import { TaintView, textOfShape } from "./text-views.js"
import type { ModelPart, Text } from "./text.js"
import type { Api, Primitive, View, ViewKind } from "./view.js"

const STEPS_PER_VIEW = 4

/** Lays out a list of the model's as two items, since a program may take the second in another way than the first. */
function withSecondItem(item: Item): Item[] {
  if (item.kind !== "segment") return [item]
  const options = item.options.map(({ value, condition }) => {
    const [only, other] = value
    if (!only || other) return { value, condition }
    return { value: only.kind === "taint" && standsForMany(only) ? [only, only] : withSecondItem(only), condition }
  })
  return [amended(item, { options })]
}

function kindOf(value: Value): ViewKind {
  switch (value.kind) {
    case "literal":
      return value.value === null ? "null" : (typeof value.value as ViewKind)
    case "unknown":
      return value.type ?? "unknown"
    case "taint":
      if (value.origin.derivation?.isOpaque || value.known.type === "array" || value.known.type === "object")
        return "model"
      return value.origin.derivation?.isText ? "string" : (value.known.type ?? "model")
    case "text":
      return "string"
    case "native":
      return "function"
    case "regex":
      return "object"
    default:
      return value.kind
  }
}

export class ValueView implements View {
  readonly kind: ViewKind

  constructor(
    private readonly machine: Machine,
    readonly value: Value,
    /** Stands for the place of each read that is made through this view. */
    readonly site: Site,
  ) {
    this.kind = kindOf(value)
  }

  get span(): Span | undefined {
    const { value } = this
    if (value.kind === "function") return spanAt({ source: value.scope.source, node: value.node })
    if (value.kind === "schema") return value.schema.span
    return (value.kind === "object" || value.kind === "array") && value.site ? spanAt(value.site) : undefined
  }

  options(): View[] {
    if (this.value.kind !== "union") return [this.viewOf(this.value)]
    return optionsOf(refresh(this.value)).map(({ value }) => this.viewOf(value))
  }

  forEachOption(look: (option: View) => void): void {
    const { state } = this.machine
    for (const { value, condition } of optionsOf(this.current()))
      state.scratch(() => {
        state.assume(condition)
        look(this.viewOf(value))
      })
  }

  constant(): Primitive {
    return constantOf(this.value)
  }

  texts(): Text[] {
    const { machine, value } = this
    if (value.kind === "regex") return [[{ kind: "literal", text: `/${value.pattern}/${value.flags}` }]]
    const constant = stringOf(value)
    if (constant) return [textOfShape(machine, [constant])]
    return textShapes(value.kind === "text" ? value : machine.inspect(() => toText(machine, value))).map((shape) =>
      textOfShape(machine, shape),
    )
  }

  lists(): View[][] {
    return flatMap(optionsOf(this.value), ({ value }) => {
      if (value.kind === "api" && value.module === "?" && storedAround(value).length)
        return this.viewOf(this.machine.array(itemsOf(this.machine, value, this.site))).lists()
      if (value.kind === "array")
        return listShapes(flatMap(value.items.value, withSecondItem)).map((items) =>
          items.map((item) => this.viewOf(item)),
        )
      const mayBeList = value.kind === "taint" && (value.known.type ?? value.origin.schema?.type) === "array"
      if (!mayBeList) return []
      if (value.origin.items) return this.viewOf(asArray(this.machine, value)).lists()
      const [first, any] = [oneElementOf(value, "0"), elementOf(value)]
      return [[first.known.oneOf ? first : any, any].map((item) => this.viewOf(item))]
    })
  }

  get(key: string): View {
    const { machine, value, site } = this
    const member = (option: Value): Value =>
      option.kind === "literal" ? UNDEFINED : getMember(machine, option, key, site)
    return this.viewOf(machine.inspect(() => mapOptions(value, member)))
  }

  keys(): string[] {
    const keys = new Set<string>()
    for (
      let holder = this.value.kind === "object" && !this.value.builtIn ? this.value : undefined;
      holder;
      holder = holder.prototype
    )
      for (const key of ownKeys(holder)) keys.add(key)
    return [...keys]
  }

  isOpen(): boolean {
    return this.value.kind === "object" && isOpen(this.value)
  }

  placeOf(key: string): { readonly key: Span; readonly value: Span } | undefined {
    const place = this.value.kind === "object" ? this.value.places.get(key) : undefined
    return place && { key: spanAt(place.key), value: spanAt(place.value) }
  }

  awaited(): View {
    const settled = (value: Value): Value =>
      mapOptions(value, (option) =>
        option.kind === "promise" ? settled(settledIn(option.result) ?? (option.isOpen ? UNKNOWN : UNDEFINED)) : option,
      )
    return this.viewOf(settled(this.value))
  }

  schema(): Schema | undefined {
    return this.value.kind === "schema" ? this.value.schema : undefined
  }

  api(): Api | undefined {
    return this.value.kind === "api" ? apiView(this.machine, this.value, this.site) : undefined
  }

  modelParts(): ModelPart[] {
    const taints = flatMap(taintsIn([this.value]), (taint) => leavesOf(taint, this.site))
    return taints.filter(({ known }) => !known.absent).map((taint) => new TaintView(this.machine.task, taint))
  }

  is(other: View): boolean {
    return (
      other instanceof ValueView &&
      other.value === this.value &&
      this.value.kind !== "literal" &&
      this.value.kind !== "unknown"
    )
  }

  private current(): Value {
    return this.value.kind === "union" ? refresh(this.value) : this.value
  }

  private viewOf(value: Value): View {
    spend(STEPS_PER_VIEW)
    const current = refresh(value)
    return current === this.value ? this : new ValueView(this.machine, current, this.site)
  }
}

export const viewsOf = (machine: Machine, values: readonly Value[], site: Site): View[] =>
  values.map((value) => new ValueView(machine, refresh(value), site))

export function apiView(machine: Machine, { name, module, earlier }: ApiValue, site: Site): Api {
  return { name, module, earlierArguments: earlier.map((values) => viewsOf(machine, values, site)) }
}
