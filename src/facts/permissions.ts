import type { Gap, Note, Span, StringLiteral } from "./source.js"

export type Action = "allow" | "ask" | "deny"

export interface PermissionRule {
  /** The key as OpenCode evaluates it, after any renaming. */
  readonly key: string
  readonly writtenKey: string
  /** `*` for the shorthand `"key": "ask"`. */
  readonly pattern: string
  readonly action: Action
  readonly origin: "default" | "permission" | "legacy-tools"
  /** Set when the rule is written for one agent. */
  readonly agent?: string
  /** The entry that holds the action, and its key. Absent for defaults. */
  readonly span?: Span
  readonly keySpan?: Span
  /** It holds `{env:…}` or `{file:…}`, so what it matches is not known. */
  readonly symbolic?: boolean
}

export interface Agent {
  readonly name: string
  readonly builtIn: boolean
  /** Used by OpenCode itself (title, summary, compaction) and never offered tools. */
  readonly internal: boolean
  readonly mode: "primary" | "subagent" | "all"
  readonly span?: Span
  /** Defaults first; the last match wins. Agents share the same rule objects. */
  readonly rules: readonly PermissionRule[]
}

/** A part of the configuration that OpenCode refuses or silently drops. The message names the fix. */
export interface ConfigProblem extends Note {
  readonly kind: string
  /** The spelling that was meant, where a key is a near miss. */
  readonly replacement?: string
}

/** A project's configuration, as one version of OpenCode reads and merges it. */
export interface Permissions {
  readonly files: readonly string[]
  /** Without the disabled ones. */
  readonly agents: readonly Agent[]
  /** Every rule that the user wrote, in the order of reading. */
  readonly written: readonly PermissionRule[]
  /** Written rules that reach no agent's list, because something later took their place. */
  readonly replaced: readonly {
    readonly rule: PermissionRule
    readonly by: Span
    readonly cause: "repeated-key" | "merge" | "plugin-disabled"
  }[]
  readonly problems: readonly ConfigProblem[]
  readonly mcpServers: readonly { readonly name: string; readonly prefix: string; readonly span: Span }[]
  /** Entries of `plugin` or `plugins`. `path` is absolute, and set for local ones. */
  readonly plugins: readonly { readonly specifier: string; readonly path?: string; readonly span: Span }[]
  readonly literals: readonly StringLiteral[]
  readonly gaps: readonly Gap[]
}

export interface BuiltInTool {
  readonly id: string
  /** The permission key that it is checked under. */
  readonly key: string
  /** What the rules' patterns are matched against. */
  readonly subject: "command" | "path" | "search-text" | "url" | "name" | "none"
  /** Offered only with a flag, a provider or certain models. */
  readonly conditional?: boolean
  /** It can be hidden, but `ask` does not make it prompt. */
  readonly neverAsks?: boolean
}

export interface Verdict {
  readonly action: Action
  /** The tool is not offered to the model at all. */
  readonly hidden: boolean
  /** One sentence on why. */
  readonly reason: string
  readonly decidedBy?: PermissionRule
  /** Earlier rules that match too. */
  readonly overrode: readonly PermissionRule[]
}

/** Answers what really happens, with the custom tools' code taken into account. */
export interface Access {
  /** The rules' own answer for one key and one subject, whatever any tool does with it. */
  match(agent: Agent, key: string, subject: string): Verdict
  /** Whether the model is offered the built-in, custom or MCP tool. */
  offered(agent: Agent, tool: string): boolean
  /** A whole call: commands are split, paths made relative, and a custom tool prompts only if it asks. */
  call(agent: Agent, tool: string, input: string): Verdict
}
