import type { Hook } from "./hooks.js"
import type { Action } from "./permissions.js"
import type { Span } from "./source.js"
import type { Flow, Tool } from "./tool.js"

/**
 * What a rule would like done about its report. A rule names only a change that would clear the report;
 * `src/fixes` reads the syntax and writes the edits, or declines when it is not sure of them.
 */
export type FixIntent =
  /** Parse the arguments with the tool's own schema at the top of `execute`. */
  | { readonly kind: "enforce-schema"; readonly tool: Tool }
  /** Move a `.describe(…)` to the end of its chain. The span is that of its `SchemaDescription`. */
  | { readonly kind: "move-describe"; readonly describe: Span }
  | AskIntent
  | FlowIntent
  /** Rename a key in code, JSON or front matter. The span starts at it, also where it is a value in a list of rules. */
  | { readonly kind: "rename-key"; readonly key: Span; readonly to: string }
  /** Rename a tool's property to `args`, where it holds one zod object or JSON Schema, and keep only the fields. */
  | { readonly kind: "fields-to-args"; readonly key: Span; readonly from: "zod" | "json-schema" }
  /** Remove a property that does nothing from JSON or front matter. The span starts at the key. */
  | { readonly kind: "remove-key"; readonly key: Span }
  /** Move a catch-all rule to the top of its object, or in a list to before the rule that it cancels. */
  | { readonly kind: "move-first"; readonly entry: Span; readonly cancelled: Span }

export type Remedy = "no-shell" | "end-options" | "contain-path" | "fix-url" | "bind-sql" | "read-only"

/** Remove the flaw of a flow. */
export interface FlowIntent {
  readonly kind: "mend-flow"
  readonly remedy: Remedy
  readonly flow: Flow
  readonly owner: Tool | Hook
  /** For `read-only`: another tool writes SQL, perhaps on the same connection. */
  readonly othersWrite?: boolean
  /** The fix for code that turns out to name nothing to hold the value to. */
  readonly otherwise?: AskIntent
}

/** Await `context.ask` under `key` at the top of `execute`. */
export interface AskIntent {
  readonly kind: "add-ask"
  readonly tool: Tool
  readonly key: string
  /** The arguments that the prompt shows, named as in `Flow.argument`. */
  readonly shows: readonly string[]
  /** The rules to add to the config too. With no rule, an ask passes unseen. */
  readonly rules: readonly NewRule[]
}

/** What to write under one key of `permission`, at the top level or for one agent. */
export interface NewRule {
  readonly agent?: string
  readonly key: string
  readonly patterns: readonly (readonly [pattern: string, action: Action])[]
}
