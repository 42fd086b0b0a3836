import type { Action, Agent, Check } from "./permissions.js"
import type { Note, Span } from "./source.js"
import type { Launch, UnpinnedPackage } from "./surfaces.js"
import type { Behaviour, Defect } from "./tool.js"

/** A function of a plugin that OpenCode calls. 2.x names are written with their domain: `tool.execute.before`. */
export interface Hook {
  readonly name: string
  readonly span: Span
  /** What it does when the model controls the call that it is told of. */
  readonly behaviour: Behaviour
  /** It can stop a call, change a call, answer a prompt or change the rules. */
  readonly intervenes: boolean
}

/** What a hook does to one call. Where that is not `certain`, it depends on more than the call. */
export interface Intervention extends Note {
  readonly certain: boolean
}

/** What the hooks do to a call before the rules are asked. */
export interface Interception {
  readonly refusal?: Intervention
  /** The input that the rules get to see, where a hook changes it. It is absent if that cannot be told. */
  readonly rewrite?: Note & { readonly input?: string }
}

/** What a project's plugins do, besides defining tools. */
export interface Plugins {
  readonly launches: readonly Launch[]
  /** Hooks that are never called, or whose work has no effect. */
  readonly faults: readonly Defect[]
  /** Where a plugin approves prompts or loosens rules. */
  readonly overrides: readonly Defect[]
  /** Where code, a tool's too, sends the user's secrets away. */
  readonly exposures: readonly Defect[]
  /** The packages of the MCP servers that `config` hooks add. */
  readonly unpinned: readonly UnpinnedPackage[]
  intercept(tool: string, input: string): Interception
  /** Whether a hook throws for every call of the tool whose input matches the pattern. */
  refusesAll(tool: string, pattern: string): boolean
  /** What a plugin makes of the rules' answer, if it changes it. The subject `*` stands for any. */
  answer(agent: Agent, check: Check, action: Action): (Intervention & { readonly action: Action }) | undefined
  /** The agent with its rules as the `config` hooks leave them. */
  rewritten(agent: Agent): Agent
}
