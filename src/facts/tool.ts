import type { Schema } from "./schema.js"
import type { Gap, Note, Span, StringLiteral } from "./source.js"

export type Sink = "shell" | "option" | "sql" | "path" | "url" | "code"

export type Capability = "shell" | "code" | "sql-read" | "sql-write" | "file-read" | "file-write" | "network"

/** A call that reaches outside the JavaScript process, or evaluates code. */
export interface Effect {
  readonly capability: Capability
  /** The API as a reader would write it: `execSync`, `Bun.write`. */
  readonly api: string
  /** The last call in the tool's own file on the way to the API. */
  readonly span: Span
  /** The program that is started or the host that is called, where the code fixes it. */
  readonly target?: string
  /** The arguments whose text reaches the command, statement, path, URL or code, guarded or not. */
  readonly steeredBy: readonly string[]
  readonly gates: Gates
}

/** Model text that reaches a sink in a form which can do harm there. */
export interface Flow {
  readonly sink: Sink
  readonly effect: Effect
  /** `name`, `config.memory` or `files[]`. */
  readonly argument: string
  /** From the argument to the dangerous call. */
  readonly trace: readonly Note[]
  /** The declared schema would stop it, if anything enforced that schema. */
  readonly stoppedBySchema: boolean
}

/** A call of `context.ask` (1.x) or `ctx.permission.assert` (2.x). */
export interface Ask {
  readonly span: Span
  /** The name asked under; absent when it is computed. */
  readonly permission?: string
  /** What is matched against the rules. Text that is not constant is written `*`. */
  readonly patterns: readonly { readonly text: string; readonly constant: boolean }[]
  /** The arguments whose text the prompt shows. */
  readonly shows: readonly string[]
  /** Whether a refusal stops the tool's work: on every path, on some, or why it never does. */
  readonly protects: "always" | "sometimes" | "not-awaited" | "swallowed" | "too-late" | "no-patterns" | "malformed"
}

/** The asks granted before a point in the code: of each inner list, at least one on every path. */
export type Gates = readonly (readonly Ask[])[]

/** What `execute` does when the model controls its arguments. */
export interface Behaviour {
  readonly effects: readonly Effect[]
  readonly flows: readonly Flow[]
  readonly asks: readonly Ask[]
  /** Reads of an argument that count on its schema's `.default()`. */
  readonly defaultsRead: readonly { readonly argument: string; readonly span: Span }[]
  /** Some of the code could not be followed, so the lists may be short. */
  readonly partial: boolean
}

export interface Tool {
  readonly id: string
  /** The tool file or plugin entry that OpenCode loads it from. */
  readonly file: string
  /** Where it is defined, which may be another file. */
  readonly span: Span
  readonly source: "tool-file" | "plugin"
  /** `text` is absent when the description is missing or computed; `known` tells which. */
  readonly description: { readonly text?: string; readonly known: boolean; readonly span: Span }
  /** The arguments as one object schema; absent when they could not be evaluated. */
  readonly schema?: Schema
  /** Whether OpenCode checks a call against the schema before `execute` runs. */
  readonly schemaEnforced: boolean
  /** The value of the `args` or `input` property, and the `execute` function. */
  readonly schemaSpan?: Span
  readonly executeSpan?: Span
  /** The key whose blanket deny hides it, where that is not its id. */
  readonly permissionKey?: string
  readonly behaviour: Behaviour
}

/** A project's custom tools, as one version of OpenCode loads them. */
export interface Toolset {
  /** One for each id: the definition that wins. */
  readonly tools: readonly Tool[]
  /** Plugin hooks, such as `tool.execute.before`, that may hold a guard or change the config. */
  readonly hooks: readonly { readonly name: string; readonly span: Span }[]
  /** Ids that were meant as tools and are not loaded. */
  readonly skippedIds: readonly string[]
  /** Some file or plugin may define tools that are not in `tools`. */
  readonly incomplete: boolean
  readonly literals: readonly StringLiteral[]
  readonly gaps: readonly Gap[]
}
