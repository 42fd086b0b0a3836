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
  | RulesIntent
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
  readonly patterns: Patterns
}

/** The rules of one key, in order. */
export type Patterns = readonly (readonly [pattern: string, action: Action])[]

/**
 * The order in which fixes are made, as each kind can make the later ones needless: a guard in a tool's code spares the
 * tool a prompt, and a route that is closed for all agents need not be closed for one.
 */
export const TURNS = ["mend", "mend-rules", "close-for-all", "close-for-one", "prompt", "deny-tools"] as const

export type Turn = (typeof TURNS)[number]

/** Change permission rules, all together. */
export interface RulesIntent {
  readonly kind: "change-rules"
  /** What it does, as an order. */
  readonly description: string
  readonly changes: readonly RuleChange[]
  /** A rule that it rewrites and that could match no call, so that nothing is lost with it. */
  readonly retires?: Span
  /** `mend-rules` unless it says otherwise. */
  readonly turn?: Turn
}

/** `rule` is the span of a rule that is written in the config. */
export type RuleChange =
  | { readonly kind: "set-action"; readonly rule: Span; readonly action: Action }
  | { readonly kind: "set-pattern"; readonly rule: Span; readonly pattern: string }
  | { readonly kind: "remove"; readonly rule: Span }
  /** More rules beside one that is there. `key` is its key as written. */
  | {
      readonly kind: "insert"
      readonly rule: Span
      readonly side: "before" | "after"
      readonly key: string
      readonly patterns: Patterns
    }
  /** A key that has no rules there yet. */
  | ({ readonly kind: "add" } & NewRule)
