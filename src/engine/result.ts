import type { Level } from "../../rules/rule.js"
import type { PartKind } from "../facts/surfaces.js"
import type { Capability, Handoff, JsonObject, Sink } from "../facts/tool.js"
import type { Dossier } from "./dossier.js"
import type { UpgradeSummary } from "./upgrade.js"

/** Lines and columns count from 1, columns in UTF-16 units. The end is exclusive. */
export interface Location {
  /** Relative to the working directory, with `/`. */
  readonly file: string
  readonly line: number
  readonly column: number
  readonly endLine: number
  readonly endColumn: number
}

/** A step of a trace, or a related place. */
export interface Step extends Location {
  readonly message: string
}

export interface Finding extends Location {
  readonly rule: string
  readonly severity: Level
  /** What is wrong, what follows from it, and the fix. */
  readonly message: string
  /** The end of `message` that gives the fix. */
  readonly advice: string
  /** The root of the project that it was found in. */
  readonly project: string
  /** The major versions of OpenCode that it holds on, of those that were checked. */
  readonly opencode: readonly (1 | 2)[]
  readonly tools: readonly string[]
  readonly sink?: Sink
  /** Stays the same when lines move, or the message or the level changes. */
  readonly fingerprint: string
  /** The same for the findings of a run that one edit clears together. */
  readonly cause: string
  /** The file that the fingerprint and the baseline know it by, where that is not `file`. */
  readonly anchorFile?: string
  readonly related: readonly Step[]
  /** From the argument to the dangerous call. */
  readonly trace?: readonly Step[]
  /** Arguments for the tool that take a harmless payload to the dangerous call. Absent where that is not sure. */
  readonly example?: JsonObject
  /** Its first lines, from `line` on. A very long line is cut, and then starts at `column`. */
  readonly excerpt?: { readonly column: number; readonly lines: readonly string[] }
  readonly fix?: FindingFix
}

/** Edits that clear a finding, to be made all together. */
export interface FindingFix {
  readonly description: string
  /** `--fix` makes a safe one. Any other may change behaviour, and also needs `--unsafe-fixes`. */
  readonly safe: boolean
  readonly edits: readonly (Location & { readonly text: string })[]
}

/** Model text goes to a package, a program, a script or a socket whose behaviour is not known. */
export interface HandoffSummary extends Omit<Handoff, "span"> {
  readonly file: string
  readonly line: number
}

export interface ToolSummary {
  readonly id: string
  readonly file: string
  readonly line: number
  readonly capabilities: readonly Capability[]
  /** Some of its code could not be followed. */
  readonly partial: boolean
  readonly handoffs: readonly HandoffSummary[]
  readonly opencode: readonly (1 | 2)[]
}

export interface ProjectSummary {
  readonly root: string
  /** The major versions of OpenCode that it was checked against. */
  readonly opencode: readonly (1 | 2)[]
  /** Why that version was chosen, where the choice was left to the linter. */
  readonly opencodeReason?: string
  /** The tools that OpenCode loads. */
  readonly tools: readonly ToolSummary[]
  /** Set where both versions were checked. */
  readonly upgrade?: UpgradeSummary
}

/** A crash of the linter itself. Findings may be missing for the project. */
export interface Failure {
  readonly project: string
  readonly message: string
}

/** Recorded findings that are no longer there. */
export interface StaleEntry {
  readonly rule: string
  readonly file: string
  readonly fingerprint: string
  readonly count: number
}

export interface BaselineSummary {
  readonly file: string
  /** How many findings it has kept out of the result. */
  readonly accepted: number
  readonly stale: readonly StaleEntry[]
}

export interface LintResult {
  /** Whether everything was analysed: nothing was unreadable, past a limit or unresolved, and nothing crashed. */
  readonly complete: boolean
  readonly projects: readonly ProjectSummary[]
  /** How many commands, skills, hooks, MCP servers and other parts were read. */
  readonly checked: Readonly<Partial<Record<PartKind, number>>>
  /** The files that were named and not read, as OpenCode does not use them. */
  readonly unread: readonly string[]
  /** The MCP servers of which only the entry in the config was read, if there are any. */
  readonly unreadServers?: readonly string[]
  /** By file, then position. */
  readonly findings: readonly Finding[]
  /** How many findings comments have kept out. */
  readonly suppressed: number
  /** How many findings `--fix` clears, and how many more with `--unsafe-fixes`. Those in a baseline count too. */
  readonly fixable: { readonly safe: number; readonly unsafe: number }
  readonly baselines: readonly BaselineSummary[]
  readonly failures: readonly Failure[]
  /** Set on request, for the HTML page. */
  readonly dossiers?: readonly Dossier[]
}
