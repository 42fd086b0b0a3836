import type { FixIntent } from "./fix.js"
import type { Hook, Plugins } from "./hooks.js"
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
  /** How many of the project's functions are called on the way. */
  readonly depth: number
  /** The program that is started or the host that is called, where the code fixes it. */
  readonly target?: string
  /** For a program, its first argument, where the code fixes it. */
  readonly subcommand?: string
  /**
   * Its command lines, with `*` for model text and `?` for other unknown text. Also the files that the model may pick
   * from, and a setting's URL or version.
   */
  readonly written?: readonly string[]
  /** For a file, its path: `*` for model text, and for other text that is not constant its origin or `?`. */
  readonly path?: string
  /** The model can name any file of the project, whether or not a guard keeps it inside. */
  readonly spansProject?: boolean
  /** For code: it comes from the network, and `target` is its host. */
  readonly downloaded?: boolean
  /** The script that does it, where `span` only starts that script. */
  readonly inScript?: string
  /** The arguments whose text reaches the command, statement, path, URL or code, guarded or not. */
  readonly steeredBy: readonly string[]
  readonly gates: Gates
}

/** The languages in which a tool's scripts are read. */
export type ScriptLanguage = "javascript" | "python" | "shell"

export type FileAccess = "read" | "write" | "delete"

/** What surrounds a value in shell text. A here-document is `literal` when its delimiter is quoted. */
export type Quoting = "none" | "single" | "double" | "here-document" | "literal-here-document"

/** What runs a statement: a command-line client, or a driver, which may have a way to open a read-only connection. */
export interface SqlClient {
  readonly program?: string
  /** As it is written in code: `{ readonly: true }`. */
  readonly readOnlyOption?: string
}

/** What the code means where it gives no whole URL: a path under a base URL, a server's name, or a database's. */
export type AddressForm = "relative" | "server" | "database"

/** What model text can do where it lands. `program` names the program that receives it, if one does. */
export type Hazard =
  /** It is the command line. */
  | { readonly kind: "command" }
  /** It is inside a command line. `via` is the program that has the line parsed (`bash`, `ssh`), if the API does not. */
  | {
      readonly kind: "shell-text"
      readonly quoting: Quoting
      readonly program?: string
      readonly via?: string
      /** The line has several commands or a redirection, which an argument array cannot express. */
      readonly compound: boolean
    }
  /** It names the program or the script to run. */
  | { readonly kind: "program" }
  /** It names a subcommand, and writes the words after it. `example` is a subcommand that runs a command. */
  | { readonly kind: "subcommand"; readonly program: string; readonly example: string }
  /** It is a word in which the program's own syntax starts a command, as `example` does. */
  | { readonly kind: "command-syntax"; readonly program: string; readonly example: string }
  /** Bash evaluates it as a number or as the name of a variable, in which a subscript can run a command. */
  | { readonly kind: "subscript" }
  /** It goes into Bun's `$` as the model sent it, so it can be `{"raw": …}`. */
  | { readonly kind: "raw-object" }
  | {
      readonly kind: "option"
      readonly program: string
      /** It starts an operand or each of a list of them, completes an option's name, or is split by a shell. */
      readonly position: "operand" | "list" | "name" | "words"
      /** The word that ends the options here, if one does. */
      readonly separator?: string
      /** A `--` comes before it, and does not protect it. */
      readonly afterSeparator?: boolean
      /** An option of the program that does harm. */
      readonly example?: string
    }
  /** It starts a SQL statement. */
  | ({ readonly kind: "statement" } & SqlClient)
  /** `query` is a place for a whole query: after `EXPLAIN`, or in the brackets of a subquery. */
  | ({
      readonly kind: "sql-text"
      readonly place: "string" | "query" | "other"
      /** A library has quoted it, in a way that does not hold here. */
      readonly escape?: FailedGuard
    } & SqlClient)
  | { readonly kind: "path"; readonly access: FileAccess; readonly program?: string }
  /** `whole` when it is the entire URL or the entire code. */
  | { readonly kind: "host"; readonly whole: boolean; readonly program?: string; readonly form?: AddressForm }
  /** It is in the path of a URL whose host is fixed. */
  | { readonly kind: "url-path"; readonly program?: string }
  | { readonly kind: "code"; readonly whole: boolean; readonly program?: string; readonly inBrowser?: boolean }
  /** It names the module to import. */
  | { readonly kind: "module" }

/** A check that was meant to make a value safe and does not. `name` and `flaw` are a sentence's subject and predicate. */
export interface FailedGuard {
  readonly span: Span
  readonly name: string
  readonly flaw: string
}

export type Json = string | number | boolean | null | readonly Json[] | JsonObject

export interface JsonObject {
  readonly [key: string]: Json
}

/** Model text that reaches a sink in a form which can do harm there. */
export interface Flow {
  readonly sink: Sink
  readonly hazard: Hazard
  /** For text in a command line: what it could still do in the program, were the shell or the options out of the way. */
  readonly beneath?: Hazard
  /** The text can be read as an option too, which is the lesser harm. */
  readonly coversOption?: boolean
  /** Guards in the declared schema count too. */
  readonly guard?: FailedGuard
  /** The dangerous call itself, with the evaluator's name for its API. */
  readonly call: { readonly span: Span; readonly api: string }
  /** Set where that call is in a script. `startedBy` is the API with which the tool starts it. */
  readonly script?: { readonly language: ScriptLanguage; readonly startedBy: string }
  readonly effect: Effect
  /** The effect's gates, and the asks that are skipped only where the value is harmless. */
  readonly gates: Gates
  /** `name`, `config.memory` or `files[]`. */
  readonly argument: string
  /** The piece of the argument that gets there, if not all of it: `/basename`. */
  readonly piece?: string
  /** From the argument to the dangerous call. */
  readonly trace: readonly Note[]
  /** The declared schema would stop it, if anything enforced that schema. */
  readonly stoppedBySchema: boolean
  /** Searches for arguments that take a harmless payload to the sink. That is costly, so it waits for a report. */
  readonly findExample?: () => JsonObject | undefined
  /** An ask comes first, but on some path its patterns leave out the value. That ask is not among the `gates`. */
  readonly isSometimesUnshown?: boolean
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
  /** Those of which it shows a piece, such as the first word. */
  readonly showsPieces?: readonly Pick<Flow, "argument" | "piece">[]
  /** Whether a refusal stops the tool's work: on every path, on some, or why it never does. */
  readonly protects: "always" | "sometimes" | "not-awaited" | "swallowed" | "too-late" | "no-patterns" | "malformed"
}

/** The asks granted before a point in the code: of each inner list, at least one on every path. */
export type Gates = readonly (readonly Ask[])[]

/** A place where model text goes to code whose behaviour is not known. */
export interface Handoff {
  readonly kind: "package" | "program" | "script" | "socket"
  /** The package, the program, the script's file name or the socket's API. */
  readonly to: string
  readonly arguments: readonly string[]
  readonly span: Span
}

/** What `execute` does when the model controls its arguments. */
export interface Behaviour {
  readonly effects: readonly Effect[]
  readonly flows: readonly Flow[]
  readonly asks: readonly Ask[]
  readonly handoffs: readonly Handoff[]
  /** It hands the means to ask to a package, which may do so unseen. */
  readonly mayAskUnseen?: boolean
  /** Reads of an argument that count on its schema's `.default()`. */
  readonly defaultsRead: readonly { readonly argument: string; readonly span: Span }[]
  /** Some of the code could not be followed, so the lists may be short. */
  readonly partial: boolean
}

/** Something in a definition that OpenCode does not take as its author meant. The message says what follows. */
export interface Defect extends Note {
  /** Stable words that tell it from other defects of the same file and tool. */
  readonly kind: string
  readonly advice: string
  /** It does less harm than others of its sort, or depends on what the repository does not show. */
  readonly mild?: boolean
  readonly fix?: FixIntent
}

export interface ToolDescription {
  /** Absent when the description is missing or computed; `known` tells which. */
  readonly text?: string
  readonly known: boolean
  /** The constant stretches of every text that it can be. */
  readonly fragments: readonly string[]
  readonly span: Span
}

export interface Tool {
  readonly id: string
  /** The tool file or plugin entry that OpenCode loads it from. */
  readonly file: string
  /** Where it is defined, which may be another file. */
  readonly span: Span
  /** Where a wrapper copies that definition into the object that OpenCode gets. */
  readonly wrapperSpan?: Span
  /** What gives it its id: an export, a key of a plugin's `tool`, or a `name`. */
  readonly idSpan: Span
  readonly source: "tool-file" | "plugin" | "mcp"
  /** An earlier id of the very same tool object. */
  readonly aliasOf?: string
  readonly description: ToolDescription
  /** The arguments as one object schema; absent when they could not be evaluated. */
  readonly schema?: Schema
  /** Whether OpenCode checks a call against the schema before `execute` runs. */
  readonly schemaEnforced: boolean
  /** The value of the `args` or `input` property, and the `execute` function. */
  readonly schemaSpan?: Span
  readonly executeSpan?: Span
  /** The key whose blanket deny hides it, where that is not its id. */
  readonly permissionKey?: string
  /** Why the model is sent a schema that makes no sense. */
  readonly schemaDefect?: Defect
  /** The results of `execute` that OpenCode rejects. */
  readonly resultDefects: readonly Defect[]
  readonly behaviour: Behaviour
}

/** Something that was meant as a tool, or as a plugin that guards tools, and that OpenCode leaves out. */
export interface SkippedTool extends Defect {
  /** The id that it would have had; absent for a plugin with no tools. */
  readonly id?: string
  readonly cause: "no-description" | "shape" | "location" | "version"
}

/** A project's custom tools, as one version of OpenCode loads them. */
export interface Toolset {
  /** Every file that was evaluated. */
  readonly files: readonly string[]
  /** Each file that OpenCode itself imports, with all that is imported along with it. */
  readonly entries: ReadonlyMap<string, readonly string[]>
  /** Where those files import a package by its name. */
  readonly packageImports: readonly { readonly specifier: string; readonly span: Span }[]
  /** One for each id: the definition that wins. */
  readonly tools: readonly Tool[]
  /** The plugin hooks that OpenCode calls. */
  readonly hooks: readonly Hook[]
  readonly plugins: Plugins
  /** Ids that were meant as tools and are not loaded. */
  readonly skippedIds: readonly string[]
  readonly skipped: readonly SkippedTool[]
  /** Definitions that lose their id to another. */
  readonly duplicates: readonly { readonly id: string; readonly span: Span; readonly replacedBy: Span }[]
  readonly loadFailures: readonly Defect[]
  /** What the top-level code of tool files, and of plugins, does when OpenCode imports them. */
  readonly loadEffects: readonly Effect[]
  /** Some local file or plugin may define tools that are not in `tools`. Packaged plugins do not count. */
  readonly incomplete: boolean
  /** The MCP servers that have no tools but those in `tools`. */
  readonly listedServers?: readonly string[]
  readonly literals: readonly StringLiteral[]
  readonly gaps: readonly Gap[]
}
