import type { ConfigProblem } from "./permissions.js"
import type { Gap, Span, StringLiteral } from "./source.js"
import type { Defect, Effect } from "./tool.js"

export type PartKind =
  | "command"
  | "skill"
  | "agent"
  | "instructions"
  | "mcp"
  | "formatter"
  | "lsp"
  | "shell"
  | "provider"
  | "plugin"
  | "dependencies"
  | "hook"
  | "tool-file"

/** Something of a project that OpenCode runs or obeys, other than a tool or a permission rule. */
export interface Part {
  readonly kind: PartKind
  readonly name: string
  readonly span: Span
  /** For a command, the agent that it names to carry it out. */
  readonly agent?: string
  /** For an MCP server, the variables that it is given. */
  readonly environment?: Readonly<Record<string, string>>
}

/** What sets a part off: opening the project, a prompt, a slash command, a call of a tool, or any event. */
export type Trigger = "open" | "prompt" | "command" | "read" | "write" | "shell" | "tool-call" | "event"

/** What a part does with no prompt, whatever the permissions say. */
export interface Launch {
  readonly part: Part
  readonly when: Trigger
  readonly effects: readonly Effect[]
}

/** Text that OpenCode puts before the model. */
export interface Prose {
  readonly part: Part
  readonly text: string
  /** The place of a stretch of the text. In a JSON string, that is the whole string. */
  spanOf(start: number, end: number): Span
}

/** A placeholder such as `$ARGUMENTS` inside a shell block. */
export interface ShellPlaceholder {
  readonly part: Part
  readonly text: string
  readonly span: Span
}

/** A package whose version is left to the registry. */
export interface UnpinnedPackage {
  readonly part: Part
  readonly name: string
  /** How it is written with a version: `name@1.2.3`. */
  readonly pinned: string
  readonly span: Span
}

/** What OpenCode runs or obeys in a project, apart from the code of its tools and plugins. */
export interface Surfaces {
  readonly files: readonly string[]
  readonly parts: readonly Part[]
  readonly launches: readonly Launch[]
  readonly prose: readonly Prose[]
  readonly placeholders: readonly ShellPlaceholder[]
  readonly unpinned: readonly UnpinnedPackage[]
  /** The user's secrets, where they do not belong. */
  readonly exposures: readonly Defect[]
  readonly problems: readonly ConfigProblem[]
  readonly literals: readonly StringLiteral[]
  readonly gaps: readonly Gap[]
}

const NOUNS: Readonly<Record<PartKind, string>> = {
  command: "command",
  skill: "skill",
  agent: "agent",
  instructions: "instruction file",
  mcp: "MCP server",
  formatter: "formatter",
  lsp: "language server",
  shell: "shell",
  provider: "provider",
  plugin: "plugin",
  dependencies: "package list",
  hook: "hook",
  "tool-file": "tool file",
}

export const nounOf = (kind: PartKind): string => NOUNS[kind]

/** Starts a sentence: "The MCP server `browser`". */
export const subjectOf = ({ kind, name }: Part): string => `The ${NOUNS[kind]} \`${name}\``
