import { type AnyCell, nextSerial } from "../../../evaluate/domain/cell.js"
import type { Site } from "../../../evaluate/domain/code.js"
import { flatItems, isFixed, itemAt } from "../../../evaluate/domain/items.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import { keepOptions } from "../../../evaluate/domain/union.js"
import {
  type ApiValue,
  type Call,
  isNullish,
  type Item,
  type Native,
  type ObjectValue,
  TRUE,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { callAt, type Machine } from "../../../evaluate/machine.js"
import { packageApi } from "../../../evaluate/runtime/api-names.js"
import { entryOf } from "../../../evaluate/runtime/members.js"
import { initProperty, ownCell, symbolKey } from "../../../evaluate/runtime/properties.js"
import { amended } from "../../../util/quick.js"
import { remember } from "../../../util/remember.js"
import type { ScriptProcess } from "../../front-end.js"
import { KEYWORDS_MARK, PYTHON } from "../api-names.js"

// How Python's values are held in the shared domain:
//
// - `str`, `bytes` and `Path` are all text, so that every guard on text works on each. `None` is null.
// - `list`, `tuple`, `set` and generators are arrays. A `dict` is an object with no prototype.
// - An instance is an object whose prototype is its class.
// - An object of a library, such as a file, has the prototype of a `BuiltInType` and keeps its state in hidden slots.

export type BuiltInType =
  | "keywords"
  | "module"
  | "namespace"
  | "exception"
  | "property"
  | "staticmethod"
  | "classmethod"
  | "validator"
  | "super"
  | "annotation"
  | "file"
  | "match"
  | "url"
  | "template"
  | "suppress"
  | "exit stack"
  | "dispatcher"
  | "field"
  | "parser"
  | "subparsers"
  | "declaration"
  | "command"
  | "context"
  | "typer"

/** One call: its place, its positional arguments, and an object with its keyword arguments. */
export class Arguments implements Site {
  readonly source: Site["source"]
  readonly node: Site["node"]

  constructor(
    private readonly machine: Machine,
    site: Site,
    readonly items: readonly Item[],
    readonly keywords?: ObjectValue,
    readonly isAwaited?: boolean,
  ) {
    this.source = site.source
    this.node = site.node
  }

  /** Every value that may be among the positional arguments. */
  get values(): readonly Value[] {
    return flatItems(this.items)
  }

  get first(): Value {
    return this.at(0) ?? UNDEFINED
  }

  /** The call as the evaluator takes it, with the keywords last. */
  get call(): Call {
    return callAt(this, this.keywords ? [...this.items, this.keywords] : this.items, { isAwaited: this.isAwaited })
  }

  keyword(name: string): Value | undefined {
    const value = this.keywords && entryOf(this.machine, this.keywords, name, this)
    return value === UNDEFINED ? undefined : value
  }

  /** An argument that can be passed by its position or by its name. */
  at(index: number, name = ""): Value | undefined {
    const value = isFixed(this.items) ? this.items[index] : itemAt(this.items, index)
    return value && value !== UNDEFINED ? refresh(keepOptions(value, (each) => each !== UNDEFINED)) : this.keyword(name)
  }

  /** Like `at`, and takes `None` for an argument that was left out. */
  given(index: number, name = ""): Value | undefined {
    const value = this.at(index, name)
    return value && isNullish(value) ? undefined : value
  }

  /** The same call with other positional arguments. */
  with(items: readonly Item[]): Arguments {
    return new Arguments(this.machine, this, items, this.keywords, this.isAwaited)
  }
}

export type Body = (python: Python, args: Arguments, bound: readonly Value[]) => Value
export type Method<Self = Value> = (python: Python, self: Self, args: Arguments) => Value

/** Each key lists names, with spaces between them. */
export type Table<Entry> = Readonly<Record<string, Entry>>

/** The methods of some built-in types. */
export type TypeTables = Partial<Record<BuiltInType, Table<Method<ObjectValue>>>>

/** Gives a function that finds a name in some tables, which are made on first use. */
export function lookUpIn<Entry>(tables: () => readonly Table<Entry>[]): (name: string) => Entry | undefined {
  let byName: Map<string, Entry> | undefined
  return (name) => {
    byName ??= new Map(
      tables()
        .flatMap((table) => Object.entries(table))
        .flatMap(([names, entry]) => names.split(/\s+/).map((each) => [each, entry] as const)),
    )
    return byName.get(name)
  }
}

/** Python's operations are mutually recursive. The lower modules reach the higher ones through this table. */
export interface Semantics {
  call(python: Python, callee: Value, args: Arguments): Value
  callMethod(python: Python, receiver: Value, name: string, args: Arguments): Value
  attribute(python: Python, holder: Value, name: string, site: Site): Value
  /** What a loop over a value gets. */
  items(python: Python, value: Value, site: Site): readonly Item[]
  /** `str(value)`. */
  text(python: Python, value: Value, site: Site): Value
  /** Gives the module that `import a.b` binds under `as`. */
  importModule(python: Python, name: string, site: Site): Value
}

/** What attributes and imports need of the library, which itself reads attributes and imports modules. */
export interface Library {
  libraryFunction(name: string): Body | undefined
  constantNamed(name: string): Value | undefined
  hasBuiltInMethod(python: Python, value: Value, name: string): boolean
  builtInAttribute(python: Python, object: ObjectValue, name: string, site: Site): Value | undefined
}

/** One running script. */
export class Python {
  readonly machine: Machine
  /** Owns the cells that last as long as the script, whichever branch first needs them. */
  readonly owner: Pick<AnyCell, "born" | "made">
  /** The state that the standard library keeps, by names such as `sys.argv`. */
  readonly system: ObjectValue
  /** Until a `Path` has been made, all text is known to be a `str`. */
  hasPaths = false
  private readonly prototypes = new Map<BuiltInType, ObjectValue>()
  private readonly types = new Map<ObjectValue, BuiltInType>()
  private readonly runs = new Map<Body, Native["run"]>()

  constructor(
    readonly process: ScriptProcess,
    readonly semantics: Semantics,
    readonly library: Library,
  ) {
    this.machine = process.machine
    this.owner = { born: this.machine.state.clock, made: nextSerial() }
    this.system = this.machine.object()
  }

  /** A module or a member of one that is not the project's, such as `os.path.join`. */
  api(name: string): ApiValue {
    return amended(packageApi(this.machine, PYTHON + (name.split(".")[0] ?? name)), { name: PYTHON + name })
  }

  make(type: BuiltInType, site: Site, slots: Table<Value | undefined> = {}, owner?: Python["owner"]): ObjectValue {
    const object = this.machine.object(site, undefined, owner)
    object.prototype = remember(this.prototypes, type, () => {
      const prototype = this.machine.object(undefined, type === "keywords" ? { [KEYWORDS_MARK]: TRUE } : {}, this.owner)
      this.types.set(prototype, type)
      return prototype
    })
    for (const name in slots) if (slots[name]) initProperty(this.machine, object, symbolKey(name), slots[name])
    return object
  }

  typeOf(value: Value | undefined): BuiltInType | undefined {
    return value?.kind === "object" && value.prototype ? this.types.get(value.prototype) : undefined
  }

  setSlot(object: ObjectValue, name: string, value: Value): void {
    this.machine.state.write(ownCell(this.machine, object, symbolKey(name)), value)
  }

  /** A function that the front end supplies. It may keep values only in `bound`, where the analysis sees them. */
  native(body: Body, ...bound: Value[]): Native {
    const run = remember(this.runs, body, () => (call, values) => body(this, this.argumentsOf(call), values))
    return { kind: "native", run, bound }
  }

  argumentsOf(call: Call): Arguments {
    const last = call.items.at(-1)
    return last?.kind === "object" && this.typeOf(last) === "keywords"
      ? new Arguments(this.machine, call, call.items.slice(0, -1), last, call.isAwaited)
      : new Arguments(this.machine, call, call.items, undefined, call.isAwaited)
  }

  argumentsAt(site: Site, items: readonly Item[], keywords?: Table<Value>): Arguments {
    const object = keywords && this.make("keywords", site)
    if (object) for (const name in keywords) initProperty(this.machine, object, name, keywords[name] ?? UNKNOWN)
    return new Arguments(this.machine, site, items, object)
  }

  call(callee: Value, args: Arguments): Value {
    return this.semantics.call(this, callee, args)
  }

  invoke(callee: Value, items: readonly Item[], site: Site): Value {
    return this.call(callee, this.argumentsAt(site, items))
  }

  callMethod(receiver: Value, name: string, args: Arguments): Value {
    return this.semantics.callMethod(this, receiver, name, args)
  }

  invokeMethod(receiver: Value, name: string, items: readonly Item[], site: Site): Value {
    return this.callMethod(receiver, name, this.argumentsAt(site, items))
  }

  attribute(holder: Value, name: string, site: Site): Value {
    return this.semantics.attribute(this, holder, name, site)
  }

  items(value: Value, site: Site): readonly Item[] {
    return this.semantics.items(this, value, site)
  }

  text(value: Value, site: Site): Value {
    return this.semantics.text(this, value, site)
  }

  /** Hands a call to the tables of src/effects. */
  report(name: string, args: Arguments): Value {
    return this.process.call(PYTHON + name, args.call.args, args)
  }
}
