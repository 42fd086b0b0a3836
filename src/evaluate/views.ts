import { amended, flatMap } from "../util/quick.js"
import { spend } from "./domain/budget.js"
import type { Schema } from "../facts/schema.js"
import type { Note, Span } from "../facts/source.js"
import { remember } from "../workspace/remember.js"
import { givenLookup } from "./domain/given.js"
import type { Knowledge } from "./domain/knowledge.js"
import { elementOf, oneElementOf, refreshModel, standsForMany } from "./domain/model.js"
import { type FlatPart, listShapes, textShapes } from "./domain/shapes.js"
import { mapOptions, refresh } from "./domain/union.js"
import {
  type ApiValue,
  type Call,
  constantOf,
  type Item,
  FALSE,
  type Model,
  optionsOf,
  type Site,
  type Step,
  TRUE,
  UNDEFINED,
  type Value,
  stringOf,
} from "./domain/values.js"
import type { ApiCall, Gate } from "./evaluator.js"
import { getMember, ownKeys } from "./language/members.js"
import { leavesOf, modelsIn, toText } from "./language/to-text.js"
import { isOpen } from "./library/objects.js"
import { type Machine, spanAt, Task } from "./machine.js"
import type { Limits, ModelPart, Part, Text } from "./text.js"
import { methodSpelling } from "./spelling.js"
import type { Api, Primitive, View, ViewKind } from "./view.js"

const STEPS_PER_VIEW = 4

function limitsOf(known: Knowledge, isLoose = false): Limits {
  if (known.absent) return { type: "string", oneOf: [""] }
  const contained = Boolean(known.contained) || (known.rooted && known.noParentSegment)
  return amended(known, { contained, type: isLoose ? (known.type ?? "string") : known.type })
}

function traceOf(step: Step | undefined): Note[] {
  return step ? [...traceOf(step.previous), { span: spanAt(step), message: step.message }] : []
}

function pieceOf({ origin: { derivation }, parent }: Model): string | undefined {
  const outer = parent && pieceOf(parent)
  if (!derivation) return outer
  const { key, on, many } = derivation
  const cuts = /^\.#\d/.test(key) || (on !== undefined && on !== "resolved-path" && !many)
  return cuts ? `${outer ?? ""}/${on === "hostname" ? on : key}` : outer
}

/** Lays out a list of the model's as two items, since a program may take the second in another way than the first. */
function withSecondItem(item: Item): Item[] {
  if (item.kind !== "stretch") return [item]
  const options = item.options.map(({ value, given }) => {
    const [only, other] = value
    if (!only || other) return { value, given }
    return { value: only.kind === "model" && standsForMany(only) ? [only, only] : withSecondItem(only), given }
  })
  return [amended(item, { options })]
}

class ModelText implements ModelPart {
  readonly kind = "model"
  readonly argument: string
  readonly base: string | undefined
  readonly piece: string | undefined
  readonly limits: Limits

  constructor(
    private readonly task: Task,
    private readonly model: Model,
  ) {
    const { argument, derivation } = model.origin
    this.argument = argument || "args"
    this.base = derivation?.base
    this.piece = pieceOf(model)
    this.limits = limitsOf(model.known, derivation?.loose)
  }

  get declared(): Limits {
    const { model, task } = this
    return limitsOf(refreshModel(model, givenLookup(task.declared)).known, model.origin.derivation?.loose)
  }

  trace(): Note[] {
    return traceOf(this.model.step)
  }
}

function textOfShape(machine: Machine, shape: readonly FlatPart[]): Text {
  // A reader lexes the constants, and looks at what stands on both sides of each part.
  spend(shape.reduce((sum, part) => sum + (typeof part === "string" ? part.length / 2 : shape.length / 8), 0))
  const parts: Part[] = []
  for (const part of shape) {
    const last = parts.at(-1)
    if (typeof part === "string") {
      if (last?.kind === "literal") parts[parts.length - 1] = { kind: "literal", text: last.text + part }
      else parts.push({ kind: "literal", text: part })
    } else if (part.kind === "unknown") parts.push({ kind: "opaque", api: part.api })
    else parts.push(part.known.absent ? { kind: "opaque" } : new ModelText(machine.task, part))
  }
  return parts
}

function kindOf(value: Value): ViewKind {
  switch (value.kind) {
    case "literal":
      return value.value === null ? "null" : (typeof value.value as ViewKind)
    case "unknown":
      return value.type ?? "unknown"
    case "model":
      if (value.origin.derivation?.loose || value.known.type === "array" || value.known.type === "object")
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
    for (const { value, given } of optionsOf(this.current()))
      state.scratch(() => {
        state.assume(given)
        look(this.viewOf(value))
      })
  }

  constant(): Primitive {
    return constantOf(this.value)
  }

  texts(): Text[] {
    const { machine, value } = this
    if (value.kind === "regex") return [[{ kind: "literal", text: `/${value.pattern}/${value.flags}` }]]
    const isReady = value.kind === "text" || stringOf(value) !== undefined
    return textShapes(isReady ? value : machine.inspect(() => toText(machine, value))).map((shape) =>
      textOfShape(machine, shape),
    )
  }

  lists(): View[][] {
    return flatMap(optionsOf(this.value), ({ value }) => {
      if (value.kind === "array")
        return listShapes(flatMap(value.items.value, withSecondItem)).map((items) =>
          items.map((item) => this.viewOf(item)),
        )
      const mayBeList = value.kind === "model" && (value.known.type ?? value.origin.schema?.type) === "array"
      if (!mayBeList) return []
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
      mapOptions(value, (option) => (option.kind === "promise" ? settled(option.value ?? UNDEFINED) : option))
    return this.viewOf(settled(this.value))
  }

  schema(): Schema | undefined {
    return this.value.kind === "schema" ? this.value.schema : undefined
  }

  api(): Api | undefined {
    return this.value.kind === "api" ? apiView(this.machine, this.value, this.site) : undefined
  }

  modelParts(): ModelPart[] {
    const models = flatMap(modelsIn([this.value]), (model) => leavesOf(model, this.site))
    return models.filter(({ known }) => !known.absent).map((model) => new ModelText(this.machine.task, model))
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

const viewsOf = (machine: Machine, values: readonly Value[], site: Site): View[] =>
  values.map((value) => new ValueView(machine, refresh(value), site))

function apiView(machine: Machine, { name, module, earlier }: ApiValue, site: Site): Api {
  return { name, module, earlierArguments: earlier.map((values) => viewsOf(machine, values, site)) }
}

export class CallView implements ApiCall {
  readonly name: string
  readonly module: string
  readonly template: ApiCall["template"]
  readonly gates: ApiCall["gates"]
  readonly arguments: readonly View[]
  readonly earlierArguments: Api["earlierArguments"]
  private ownSpan: Span | undefined

  constructor(
    private readonly machine: Machine,
    api: ApiValue,
    private readonly call: Call,
  ) {
    this.name = api.name
    this.module = api.module
    this.template = call.template
    this.gates = machine.approvals.value.gates ?? []
    this.arguments = viewsOf(machine, call.args, call)
    this.earlierArguments = apiView(machine, api, call).earlierArguments
  }

  get span(): Span {
    return (this.ownSpan ??= spanAt(this.call))
  }

  get spelling(): string | undefined {
    return methodSpelling(this.call.node)
  }

  /** A callback's caller is the call that it stands in, which adds nothing. */
  get stack(): Span[] {
    return flatMap(this.machine.task.frames, ({ caller, closure }) =>
      caller && closure && !isInside(closure, caller) ? spanAt(caller) : [],
    )
  }

  whereSkipped(look: (gate: Gate) => void): void {
    const { machine, call } = this
    for (const [gate, { value }] of machine.task.passedGates) {
      if (value.kind !== "union") continue
      new ValueView(machine, value, call).forEachOption((passed) => passed.constant() === false && look(gate))
    }
  }

  mark(label: string): boolean {
    const { state, task } = this.machine
    const cell = remember(task.marks, label, () => state.cell(FALSE, -1))
    const wasMarked = cell.value !== FALSE
    state.write(cell, TRUE)
    return wasMarked
  }
}

function isInside({ node, scope }: Value & { kind: "function" }, caller: Site): boolean {
  return scope.source === caller.source && node.pos >= caller.node.pos && node.end <= caller.node.end
}
