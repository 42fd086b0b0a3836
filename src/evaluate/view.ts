import type { Schema } from "../facts/schema.js"
import type { Span } from "../facts/source.js"
import type { ModelPart, Text } from "./text.js"

export type Primitive = string | number | boolean | null | undefined

export type ViewKind =
  | "undefined"
  | "null"
  | "boolean"
  | "number"
  | "string"
  /** An argument as the model sent it, of any JSON type unless its limits say otherwise. */
  | "model"
  | "array"
  | "object"
  | "function"
  | "promise"
  | "schema"
  | "api"
  | "unknown"
  /** Several of the others: see `options()`. */
  | "union"

/** Something outside the project, and the way that the code got to it. */
export interface Api {
  /**
   * The module, then `.member` for each property, `()` for each call, `new` or tagged template, and `(#0)` for the first
   * parameter of a callback. `node:` and `.default` are left out; `await`, `promisify` and `bind` change nothing.
   *
   * `child_process.exec`, `fs/promises.rm`, `fs.promises.rm`, `bun.$`, `bun.file().text`, `fetch`, `Function`,
   * `better-sqlite3().prepare`, `pg.Pool().connect().query`, `postgres().begin(#0).unsafe`.
   *
   * `?` stands for a receiver that is not known (`?.query`). The host names what it hands to an entry point.
   */
  readonly name: string
  /** The package, or `""` for a global and `?` for what is not known. */
  readonly module: string
  /** The arguments of each `()` in the name, in order. */
  readonly earlierArguments: readonly (readonly View[])[]
}

/** A read-only look at a value of the evaluated program. It shows the state at the time that it is asked. */
export interface View {
  readonly kind: ViewKind
  /** Where an object, array, function or schema was made. */
  readonly span: Span | undefined
  /** The alternatives of a union; any other value gives itself. */
  options(): View[]
  /** Looks at each alternative in turn. Meanwhile, other views show only the alternatives that can go with it. */
  forEachOption(look: (option: View) => void): void
  /** The one value that it has; undefined when it is not constant. */
  constant(): Primitive
  /** The shapes of `String(value)`. Each alternative of each branch occurs in at least one. */
  texts(): Text[]
  /** The shapes of an array, likewise; none for anything else. A run of unknown length shows once or twice. */
  lists(): View[][]
  /** A property, inherited ones included. */
  get(key: string): View
  /** An object's known keys. With `isOpen()` it may have more. */
  keys(): string[]
  isOpen(): boolean
  /** Where a property or an export is written, and its value. */
  placeOf(key: string): { readonly key: Span; readonly value: Span } | undefined
  /** What `await` would give. */
  awaited(): View
  schema(): Schema | undefined
  api(): Api | undefined
  /** All the model text anywhere inside. */
  modelParts(): ModelPart[]
  /** Whether both are the same object or function. */
  is(other: View): boolean
}
