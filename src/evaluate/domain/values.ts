import { ts } from "ts-morph"
import type { Schema } from "../../facts/schema.js"
import type { Span } from "../../facts/source.js"
import type { Gate } from "../evaluator.js"
import type { Check } from "../text.js"
import type { Primitive } from "../view.js"
import type { Constraints } from "./constraints.js"
import type { Scope } from "./scope.js"

/** A node with its file, from which a span can be made when one is needed. */
export interface Site {
  readonly source: ts.SourceFile
  readonly node: ts.Node
  /** Takes the place of the node's own span. */
  readonly span?: Span
}

/** One mutable place. Only `State` writes to it, so that a branch can be undone. */
export interface Cell<T> {
  readonly holds: "value" | "items" | "constraints"
  value: T
  readonly born: number
  /** When it was last saved to the trail. */
  saved: number
}

export interface Fact extends Cell<Constraints> {
  /** For the fact of a field or an element, that of the value which holds it. */
  readonly holder: Fact | undefined
  /** Holds the `cases` that this fact tells apart. They are kept out of its own value, which derived values copy. */
  cases: Fact | undefined
}

export interface Assumption {
  readonly fact: Fact
  readonly known: Constraints
}

/** What is known on the paths that lead to one alternative. Each fact occurs once. Most hold one or two, hence no map. */
export type PathCondition = readonly Assumption[]

export interface Literal {
  readonly kind: "literal"
  readonly value: Primitive
}

/** Neither constant nor the model's. */
export interface Unknown {
  readonly kind: "unknown"
  readonly type?: "string" | "number" | "boolean"
  /** A number of 1 or more. */
  readonly positive?: boolean
  readonly api?: string
  /** Whatever an earlier call of a tool left in a module's variable. */
  readonly fromEarlierCall?: boolean
  /** It is the index of a loop that has got to this item of this list. */
  readonly position?: { readonly list: Value; readonly item: Value }
  /** It is where the last slash of this text stands, plus an offset. */
  readonly lastSlash?: { readonly of: Value; readonly offset: number }
}

/** How one model value is made from another, and what a limit on either says of the other. */
export interface Derivation {
  /** Two derivations of one value with the same key give the same value. */
  readonly key: string
  readonly down: (parent: Constraints) => Constraints
  readonly up?: (child: Constraints) => Constraints
  readonly on?: Check["on"]
  /** A path with its `..` segments folded. */
  readonly normalized?: boolean
  readonly base?: string
  /** The result of an unknown call, which is taken for text. */
  readonly isOpaque?: boolean
  /** It is a string, even where what is known of it still says that it spells a number. */
  readonly isText?: boolean
  /** It stands for all the items of a list at once. */
  readonly many?: boolean
}

/** The identity of a model value: what tests on it narrow. */
export interface Origin {
  readonly fact: Fact
  readonly argument: string
  readonly schema?: Schema
  readonly derivation?: Derivation
  readonly depth: number
  readonly children: Map<string, Origin>
  /** It has no keys but those of its schema. */
  isClosed?: boolean
  /** The fields that the code has assigned. */
  overwritten?: Map<string, Cell<Value>>
}

export interface Step extends Site {
  readonly message: string
  readonly previous: Step | undefined
  readonly length: number
}

export interface Taint {
  readonly kind: "taint"
  readonly origin: Origin
  /** Carried with the value, so that it outlives the branch that established it. */
  readonly known: Constraints
  /** The origin's fact when `known` was last brought up to date. */
  readonly seen: Constraints
  readonly parent: Taint | undefined
  readonly step: Step | undefined
  /** What it last became when brought up to date. A value kept in an object is refreshed again on every read. */
  refreshed: Taint | undefined
}

export type TextPart = string | Taint | Unknown | Union

/** A string that is not constant. A union among its parts holds strings. */
export interface TextValue {
  readonly kind: "text"
  readonly parts: readonly TextPart[]
  readonly size: number
  readonly normalized?: boolean
}

export interface Option<T = Value> {
  readonly value: T
  readonly condition: PathCondition
}

export interface Union {
  readonly kind: "union"
  readonly options: readonly Option[]
  readonly size: number
  /** The union that this one is a narrowed copy of. */
  readonly original?: Union
}

/** A segment of an array that differs between paths, or that repeats. */
export interface Segment {
  readonly kind: "segment"
  readonly options: readonly Option<readonly Item[]>[]
  readonly size: number
}

export type Item = Value | Segment

export interface ArrayValue {
  readonly kind: "array"
  readonly items: Cell<readonly Item[]>
  readonly site: Site | undefined
  readonly isSet?: boolean
  /** The named groups of a match. */
  readonly groups?: ObjectValue
  /** Lets `split(a).join(b)` be read as a replacement. */
  readonly split?: { readonly text: Value; readonly separator: Value; readonly items: readonly Item[] }
}

export interface ObjectValue {
  readonly kind: "object"
  readonly properties: Map<string, Cell<Value>>
  /** What is stored under keys that are not known. */
  readonly others: Cell<Value>
  /** Those keys, where they hold model text. */
  taintedKeys?: Cell<Value>
  readonly site: Site | undefined
  readonly places: Map<string, { readonly key: Site; readonly value: Site }>
  prototype?: ObjectValue
  /** Model objects and APIs spread into it, which supply the keys that it lacks. */
  spread?: Value
  builtIn?: "Map" | "URL" | "URLSearchParams"
}

export interface Closure {
  readonly kind: "function"
  readonly node: ts.FunctionLikeDeclaration | ts.ClassLikeDeclaration
  readonly scope: Scope
  /** Its own properties, made when first needed. */
  statics?: ObjectValue
  /** The class that it extends. */
  parent?: Value
  readonly isGetter?: boolean
  /** Set when the team's config says to treat it as an API. */
  asApi?: ApiValue
}

export interface Call extends Site {
  readonly items: readonly Item[]
  /** The arguments with every segment laid out flat. */
  readonly args: readonly Value[]
  readonly template?: readonly string[]
  readonly isNew?: boolean
  readonly isAwaited?: boolean
}

/** A function that the evaluator supplies. */
export interface Native {
  readonly kind: "native"
  readonly run: (call: Call) => Value
  readonly isGetter?: boolean
}

export interface ApiValue {
  readonly kind: "api"
  readonly name: string
  readonly module: string
  readonly earlier: readonly (readonly Value[])[]
  /** The model text that went into it and may come out. */
  readonly taint?: Value
  /** The import of project code that could not be followed. */
  readonly unresolved?: string
}

export interface RegexValue {
  readonly kind: "regex"
  readonly pattern: string
  readonly flags: string
}

export interface PromiseValue {
  readonly kind: "promise"
  /** Undefined when it always rejects. */
  readonly value: Value | undefined
  /** What holds once it has been awaited. */
  readonly condition: PathCondition
  readonly gates: readonly Gate[]
}

export interface SchemaValue {
  readonly kind: "schema"
  readonly schema: Schema
}

export type Value =
  | Literal
  | Unknown
  | Taint
  | TextValue
  | Union
  | ArrayValue
  | ObjectValue
  | Closure
  | Native
  | ApiValue
  | RegexValue
  | PromiseValue
  | SchemaValue

export const literal = (value: Primitive): Literal => ({ kind: "literal", value })

export function taintValue(
  origin: Origin,
  known: Constraints,
  seen: Constraints,
  parent: Taint | undefined,
  step: Step | undefined,
): Taint {
  return { kind: "taint", origin, known, seen, parent, step, refreshed: undefined }
}

export const textValue = (parts: readonly TextPart[], size: number, normalized?: boolean): TextValue => ({
  kind: "text",
  parts,
  size,
  normalized,
})

export const UNDEFINED: Literal = literal(undefined)
/** Reads as undefined, and marks a property that is not there. */
export const MISSING: Literal = literal(undefined)
export const NULL: Literal = literal(null)
export const TRUE: Literal = literal(true)
export const FALSE: Literal = literal(false)
export const EMPTY_STRING: Literal = literal("")
export const UNKNOWN: Unknown = { kind: "unknown" }
export const SOME_STRING: Unknown = { kind: "unknown", type: "string" }
export const SOME_NUMBER: Unknown = { kind: "unknown", type: "number" }
export const SOME_BOOLEAN: Unknown = { kind: "unknown", type: "boolean" }
export const POSITIVE: Unknown = { kind: "unknown", type: "number", positive: true }
export const ALWAYS: PathCondition = []

export const isNullish = (value: Value): boolean =>
  value.kind === "literal" && (value.value === undefined || value.value === null)

export const isCallable = (value: Value | undefined): value is Closure | Native =>
  value?.kind === "function" || value?.kind === "native"

export function constantOf(value: Value | undefined): Primitive {
  return value?.kind === "literal" ? value.value : undefined
}

export function stringOf(value: Value | undefined): string | undefined {
  const constant = constantOf(value)
  return typeof constant === "string" ? constant : undefined
}

export function optionsOf(value: Value): readonly Option[] {
  return value.kind === "union" ? value.options : [{ value, condition: ALWAYS }]
}

export function sizeOf(part: Item | string): number {
  if (typeof part === "string") return 1
  return part.kind === "text" || part.kind === "union" || part.kind === "segment" ? part.size : 1
}
