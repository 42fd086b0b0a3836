import type { Schema } from "../../facts/schema.js"
import type { Gate, HostModel } from "../evaluator.js"
import type { Primitive } from "../view.js"
import { type Cell, nextSerial } from "./cell.js"
import type { Annotation, Definition, Site, Source } from "./code.js"
import { ALWAYS, type Constraints, type Fact, type PathCondition } from "./constraints.js"
import type { Derivation } from "./derivation.js"

// The abstract values. docs/architecture.md has a glossary of the terms.

export interface Literal {
  readonly kind: "literal"
  readonly value: Primitive
}

/** A value that is neither constant nor tainted. */
export interface Unknown {
  readonly kind: "unknown"
  readonly type?: "string" | "number" | "boolean"
  /** A number of 1 or more. */
  readonly positive?: boolean
  readonly api?: string
  /** It stands for whatever an earlier call left in a module's variable. */
  readonly fromEarlierCall?: boolean
  /** What the code has stored in it, if it is an object. */
  readonly stored?: Cell<Value>
  readonly position?: Position
  /** It is where the last slash of this text stands, plus an offset. */
  readonly lastSlash?: { readonly of: Value; readonly offset: number }
  /** It is the length of this text. */
  readonly lengthOf?: Value
}

/** Says of a number that it is the index of a loop which has got to this item of this list. */
export interface Position {
  readonly list: Value
  readonly item: Cell<Value>
  /** Nothing leaves the loop before the end of the list. */
  readonly visitsAll: boolean
}

/** The identity of a tainted value: what tests on it narrow. */
export interface Origin {
  readonly fact: Fact
  readonly argument: string
  readonly schema?: Schema
  readonly derivation?: Derivation
  readonly depth: number
  readonly children: Map<string, Origin>
  /** The start of `argument`, kept by `taintKey`. */
  stem?: string
  /** It has no keys but those of its schema. */
  isClosed?: boolean
  /** It has been put into one value together with other taint, as by `allOf`. */
  isPart?: boolean
  /** The fields that the code has assigned. */
  overwritten?: Map<string, Cell<Value>>
  /** What the code has added to it as a list, or under a key that is not known. */
  items?: Cell<readonly Item[]>
}

export interface Step extends Site {
  readonly message: string
  readonly previous: Step | undefined
  readonly length: number
}

/** A value that the attacker controls. */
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

/** One alternative, and what is known on the paths that lead to it. */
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

/** A run of items in a list that differs between paths, or that repeats. */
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
  /** Its named properties, such as the `groups` of a match. */
  named?: ObjectValue
  /** Lets `split(a).join(b)` be read as a replacement. */
  readonly split?: { readonly text: Value; readonly separator: Value; readonly items: readonly Item[] }
}

export interface ObjectValue {
  readonly kind: "object"
  readonly properties: Map<string, Cell<Value>>
  /** What is stored under keys that are not known. */
  readonly others: Cell<Value>
  readonly site: Site | undefined
  readonly places: Map<string, { readonly key: Site; readonly value: Site }>
  prototype?: ObjectValue
  /** Tainted and unknown objects that were spread into it, and supply the keys that it lacks. */
  spread?: Value
  builtIn?: "Map" | "URL" | "URLSearchParams" | "Proxy" | "RegExp"
  isFrozen?: boolean
}

export interface Closure {
  readonly kind: "function"
  readonly node: Definition
  readonly scope: Scope
  /** Its own properties, made when first needed. */
  statics?: ObjectValue
  /** The class that it extends. */
  parent?: Value
  readonly isGetter?: boolean
  /** It is a generator that a compiler has made of an async function. */
  readonly yieldAwaits?: boolean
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

/** A function that the evaluator supplies. It keeps values only in `bound`, where the analysis can see them. */
export interface Native {
  readonly kind: "native"
  readonly run: (call: Call, bound: readonly Value[], self: Value | undefined) => Value
  readonly bound?: readonly Value[]
  readonly isGetter?: boolean
}

/** Something outside the project, named by the way that the code got to it. */
export interface ApiValue {
  readonly kind: "api"
  readonly name: string
  readonly module: string
  readonly earlier: readonly (readonly Value[])[]
  /** What the code has stored in it or handed to it. All members of one object share the cell. */
  readonly stored: Cell<Value>
  /** The taint that went into it and may come out. */
  readonly taint?: Value
  /** The import of project code that could not be followed. */
  readonly unresolved?: string
  /** It comes from a call whose behaviour is known, so it is data such as a file's text, and no package's object. */
  readonly isKnown?: boolean
  /** Set on what the host hands to an entry point, and on all that is reached from it. */
  readonly host?: HostModel
}

/** In an API's name, it stands for any path of members. */
export const ANY_MEMBERS = "??"

export interface RegexValue {
  readonly kind: "regex"
  readonly pattern: string
  readonly flags: string
}

export interface PromiseValue {
  readonly kind: "promise"
  /** What it is fulfilled with, and what it is rejected with. Each is `PENDING` on the paths where it is not. */
  readonly result: Cell<Value>
  readonly error: Cell<Value>
  /** Code that has not been seen may still fulfil it. */
  readonly isOpen: boolean
  /** What holds once it has been awaited. */
  readonly condition: PathCondition
  readonly gates: readonly Gate[]
  /** Marks the paths on which the code that settles it may still be running. */
  readonly job?: Cell<Value>
  /** Set on a promise that is settled by hand. */
  readonly late?: LateSettlement
}

/**
 * Async code that runs again makes its promises anew, while their old `resolve` may have been called since. So what a
 * promise is settled with after it has been awaited is also kept here, for all the promises from one place in the code.
 */
export interface LateSettlement {
  readonly isAwaited: Cell<Value>
  /** The code that has been waiting for such a promise since before any run, as a worker's loop does. */
  readonly waiter: { resume?: () => void }
  readonly result: Cell<Value>
  readonly error: Cell<Value>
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

export interface Variable {
  readonly cell: Cell<Value>
  readonly type?: Annotation
}

/** An import, which is looked up on each read so that cycles and later assignments are seen. */
export interface Link {
  readonly read: () => Value
}

export class Scope {
  readonly made = nextSerial()
  private variables: Map<string, Variable | Link> | undefined = undefined

  constructor(
    readonly source: Source,
    /** The state's clock when it was made. */
    readonly born: number,
    readonly parent?: Scope,
  ) {}

  declare(name: string, variable: Variable | Link): void {
    ;(this.variables ??= new Map()).set(name, variable)
  }

  own(name: string): Variable | Link | undefined {
    return this.variables?.get(name)
  }

  entries(): Iterable<[string, Variable | Link]> {
    return this.variables ?? []
  }

  find(name: string): Variable | Link | undefined {
    return this.variables?.get(name) ?? this.parent?.find(name)
  }
}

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
export const PENDING: Unknown = { kind: "unknown" }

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

/** Whether a value has no cell inside it, so that it can be copied or dropped without a look at the heap. */
export const isPrimitive = ({ kind }: Value): boolean =>
  kind === "literal" || kind === "text" || kind === "taint" || kind === "unknown"

/** What stays the same when a value is refreshed. */
export const identityOf = (value: Value): unknown =>
  value.kind === "taint" ? value.origin : value.kind === "union" ? (value.original ?? value) : value
