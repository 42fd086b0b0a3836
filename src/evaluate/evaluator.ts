import type { Schema } from "../facts/schema.js"
import type { ExportName } from "../facts/settings.js"
import type { Gap, Note, Span, StringLiteral } from "../facts/source.js"
import type { ScriptLanguage } from "../facts/tool.js"
import type { Files } from "../workspace/files.js"
import type { ArgumentCondition, ReplayRequest } from "./replay/request.js"
import type { Limits } from "./text.js"
import type { Api, View } from "./view.js"

/** An approval that holds once its promise has been awaited. The evaluator sets the flags. */
export interface Gate {
  awaited: boolean
  /** A `catch` takes its rejection. */
  caught: boolean
}

/** A call of something outside the project. */
export interface ApiCall extends Api {
  /** For a tagged template, the interpolated values. A spread array gives its items. */
  readonly arguments: readonly View[]
  /** The raw strings of a tagged template. */
  readonly template?: readonly string[]
  readonly span: Span
  /** The end of the callee as the code writes it, such as `db.all`, where that is a method. */
  readonly spelling: string | undefined
  /** The calls of project functions that lead here, outermost first. */
  readonly stack: readonly Span[]
  /** Set where a script makes the call. `start` is the API with which the tool's own code started the first script. */
  readonly script?: { readonly language: ScriptLanguage; readonly start: Api }
  /** Whether there is model text anywhere inside the arguments. */
  readonly isTainted: boolean
  /** The gates passed so far: of each inner list, at least one on every path. */
  readonly gates: readonly (readonly Gate[])[]
  /** For each gate that only some paths have passed, calls `look` while the views show the other paths. */
  whereSkipped(look: (gate: Gate) => void): void
  /** Marks the path that leads here, and says whether some way here already had that mark. */
  mark(label: string): boolean
  /** What the path that leads here has shown of the entry point's arguments. */
  condition(): ArgumentCondition | undefined
}

/** What a call gives back. With no answer it is an unknown call, which may return, store or call back with its arguments. */
export type CallResult =
  /** File contents, process output, a response: not the model's text. */
  | { readonly kind: "clean" }
  /** The model text in the arguments, as a string with these limits. */
  | { readonly kind: "limited"; readonly limits: Limits }
  /** It keeps its callbacks for later, and they need not be followed. */
  | { readonly kind: "subscription" }
  | { readonly kind: "gate"; readonly gate: Gate }

/** Is told of each API call, possibly several times for one place. Views must be read before it returns. */
export type Observer = (call: ApiCall) => CallResult | undefined

/** An import that runs when its file is loaded. Type-only and unused TypeScript imports, which Bun drops, are left out. */
export interface Import {
  readonly specifier: string
  readonly span: Span
  readonly form: "import" | "require" | "dynamic"
  /** `missing` is a relative path with no file; `package` covers runtime modules such as `node:fs` too. */
  readonly target: { readonly file: string } | "package" | "missing" | "outside"
  /** A `try` surrounds it. */
  readonly guarded: boolean
  /** Names that it imports and the target file does not export. */
  readonly missingNames: readonly string[]
}

export interface Module {
  readonly file: string
  /** The namespace object. For CommonJS, `default` is `module.exports`. */
  readonly exports: View
  /** Why it was not evaluated. `syntax` stops the host too; `gap` is a limit of this analysis or an unreadable file. */
  readonly failure?: Note & { readonly kind: "syntax" | "gap" }
  /** A `throw` that ends loading on every path. */
  readonly throws?: Span
  /** The unknown packages that a bundler has copied into it. They are taken for imports, and their code is not evaluated. */
  readonly bundled?: { readonly packages: readonly string[]; readonly span: Span }
  /** The parts of its top-level code that were not followed. */
  readonly gaps: readonly Gap[]
  readonly imports: readonly Import[]
  readonly literals: readonly StringLiteral[]
  /** What a name at its top level holds, exported or not. */
  variable(name: string): View | undefined
}

/** What the evaluator has to know of the program that loads the project's code and calls its entry points. */
export interface HostModel {
  /** The method of a definition that the host calls, and the API that it passes after the untrusted arguments. */
  readonly entry: { readonly method: string; readonly context: string }
  /** Copies of zod that come with the host's SDK, by the name of their API. */
  readonly zodCopies: readonly { readonly name: string; readonly library: Schema["library"] }[]
  /** The packages of the host's SDK. A bundled copy of one is known code, as is one of zod. */
  readonly sdk: readonly string[]
  /** It runs a program with its own start, logging and shutdown, and not a few functions that are loaded into it. */
  readonly isWholeProgram?: boolean
  /** Whether a function of the SDK is there only for its types, and gives back its first argument. */
  returnsArgument(name: string): boolean
  /** The type of an API that is always there. */
  typeOf(name: string): "object" | "function" | undefined
  /** Whether an API is plain data, such as the name of a folder, and not a client that is still to be called. */
  isData(name: string): boolean
  /** Whether an API is a stream that gives nothing while an entry point runs. */
  isIdle(name: string): boolean
}

export interface ToolEntry {
  /** The object whose entry method is called with model-controlled arguments. */
  readonly definition: View
  readonly schema?: Schema
  readonly schemaEnforced: boolean
  /** The API that takes the place of the host's usual context. */
  readonly context?: string
  /** The observer reports each call at the last place in this file that leads to it. */
  readonly file?: string
  /** An earlier run of this entry that has turned out stale. This one then starts with what other runs have stored. */
  readonly after?: ToolRun
}

export interface ToolRun {
  /** What each reachable `return` of the entry method gives, awaited. Falling off the end is `undefined` at the function. */
  readonly returns: readonly {
    readonly value: View
    readonly span: Span
    readonly promise: "yes" | "no" | "maybe"
    readonly gates: ApiCall["gates"]
  }[]
  /** Each reachable `throw`. It is `caught` if a `try` of the project is around it on every path. */
  readonly throws: readonly { readonly span: Span; readonly caught: boolean }[]
  readonly gatesAtExit: readonly (readonly Gate[])[]
  readonly defaultsRead: readonly { readonly argument: string; readonly span: Span }[]
  readonly gaps: readonly Gap[]
  /** It met a limit on its steps, as another run of the same code would. */
  readonly isCutShort: boolean
  /** Whether some run has since left model text or code in a module's variable or a global that this one read. */
  isStale(): boolean
}

export interface EvaluatorOptions {
  readonly files: Files
  readonly host: HostModel
  /** Is told of the calls that top-level code makes. */
  readonly onLoad: Observer
  /** Exports of project files to treat as APIs, named `<module>.<export>`, in place of following them. */
  readonly asApis: readonly ExportName[]
  /** The file that the process is started with. Its top level is a whole program, and gets the steps of a run. */
  readonly main?: string
  /** For a package whose behaviour matters, a file that does the same in a few lines and is evaluated in its place. */
  readonly models?: ReadonlyMap<string, string>
}

/** The name of an API of the host's, or a few words on project code that is not at hand. Taint that enters it is a gap. */
export type Parameter = string | { readonly unresolved: string }

/** An abstract interpreter for one project. It runs nothing. */
export interface Evaluator {
  /** Evaluates a file and what it imports, once. */
  load(file: string): Module
  /** Every module evaluated so far. */
  modules(): Module[]
  /** Calls a function with one API for each of `apis`, and awaits the result. One that always throws has none. */
  call(
    callee: View,
    apis: readonly Parameter[],
    observer: Observer,
    self?: View,
  ): { result?: View; gaps: readonly Gap[] }
  /** Runs an entry point, and undoes all that it did. See `ToolRun.isStale` for what it stored. */
  run(tool: ToolEntry, observer: Observer): ToolRun
  /** Follows one call with concrete arguments, after all runs. Gives the steps that it took. */
  replay(tool: ToolEntry, request: ReplayRequest, observer: Observer): number
}
