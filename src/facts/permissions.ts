import type { Gap, Note, Span, StringLiteral } from "./source.js"

export type Action = "allow" | "ask" | "deny"

export interface PermissionRule {
  /** The key as OpenCode evaluates it, after any renaming. */
  readonly key: string
  readonly writtenKey: string
  /** As written, with `~` not expanded; `*` for the shorthand `"key": "ask"`. */
  readonly pattern: string
  readonly action: Action
  readonly origin: "default" | "permission" | "legacy-tools" | "policy" | "plugin"
  /** Set when the rule is written for one agent. */
  readonly agent?: string
  /** The entry that holds the action, and its key. Absent for defaults. */
  readonly span?: Span
  readonly keySpan?: Span
  /** It holds `{env:…}` or `{file:…}`, so what it matches or does is not known. An unknown action stands as `ask`. */
  readonly symbolic?: boolean
  /** A default that opens OpenCode's own files to it: temporary files, tool output, plans. */
  readonly housekeeping?: boolean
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

/** A part of the configuration that OpenCode refuses or silently drops. */
export interface ConfigProblem extends Note {
  /** What is wrong and where, without positions: `near-miss permision`, `value permission.edit`. */
  readonly kind: string
  readonly advice: string
  /** OpenCode does not start. Otherwise it runs without that part. */
  readonly fatal: boolean
  /** What is dropped holds no restriction. */
  readonly mild?: boolean
  /** The spelling that was meant, where a key is a near miss. `span` is then the key. */
  readonly replacement?: string
}

/** A written rule that reaches no agent's list, because something later took its place. */
export interface Replacement {
  readonly rule: PermissionRule
  readonly by: Span
  /** The rules that stand at `by`. */
  readonly byRules: readonly PermissionRule[]
  readonly cause: "repeated-key" | "merge" | "plugin-disabled"
}

export interface McpServer {
  readonly name: string
  /** What the ids of its tools start with, the underscore included. */
  readonly prefix: string
  readonly span: Span
  /** It is switched off, so its tools are not offered. */
  readonly disabled: boolean
}

/** An entry of `plugin` or `plugins`. `path` is absolute, and set for local ones. */
export interface PluginEntry {
  readonly specifier: string
  readonly path?: string
  readonly span: Span
}

/** A project's configuration, as one version of OpenCode reads and merges it. */
export interface Permissions {
  readonly files: readonly string[]
  /** Without the disabled ones. */
  readonly agents: readonly Agent[]
  /** The agent that a session starts with. */
  readonly defaultAgent: string
  /** The user's rules, in the order of reading: each is in an agent's list or in `replaced`. */
  readonly written: readonly PermissionRule[]
  readonly replaced: readonly Replacement[]
  /** The `tool.use` policies of 2.x, whose pattern is `key:subject`. If the last match is a deny, it beats any rule. */
  readonly policies: readonly PermissionRule[]
  readonly problems: readonly ConfigProblem[]
  readonly mcpServers: readonly McpServer[]
  readonly plugins: readonly PluginEntry[]
  /** Whether a `-id` entry of `plugins` switches the plugin with this id off. */
  pluginDisabled(id: string): boolean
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
  readonly neverPrompts?: boolean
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
  /** The question that decided: one command of a line, or the folder of an outside path. */
  readonly check?: Check
  /** The answer rests on a variable, or on code that could not be followed. */
  readonly uncertain?: boolean
  /** The hook that has a say in it. */
  readonly plugin?: Note
}

/** One question that a tool puts to the rules. */
export interface Check {
  readonly key: string
  readonly subject: string
}

/** Answers what really happens, with the custom tools' code taken into account. */
export interface Access {
  /** The rules' own answer for one key and one subject, whatever any tool does with it. */
  match(agent: Agent, key: string, subject: string): Verdict
  /** What answers to a tool id; undefined when nothing is known to. */
  kindOf(tool: string): "built-in" | "custom" | "mcp" | undefined
  /** The key whose blanket deny hides the tool. */
  keyOf(tool: string): string
  /** Whether the model is offered the built-in, custom or MCP tool. */
  offered(agent: Agent, tool: string): boolean
  /** A whole call: commands are split, paths made relative, and a custom tool prompts only if it asks. */
  call(agent: Agent, tool: string, input: string): Verdict
}
