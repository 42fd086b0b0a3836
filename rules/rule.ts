import type { FixIntent } from "../src/facts/fix.js"
import type { Project } from "../src/facts/project.js"
import type { Note, Span } from "../src/facts/source.js"
import type { SuppressionFault } from "../src/facts/suppression.js"
import type { Flow, Sink } from "../src/facts/tool.js"
import type { Policy } from "../src/policy/team/policy.js"

export type Level = "error" | "warning" | "note"

/** What a rule says about one place. The engine decides whether it is shown and whether it fails the run. */
export interface Report {
  readonly span: Span
  /** A second place that stands for it. A comment there suppresses it, and its fingerprint counts from that file. */
  readonly anchor?: Span
  /** The line of a script at which its trace ends. A comment there suppresses it too. */
  readonly inScript?: Span
  /** One short sentence on what is wrong and what follows from it. Code goes between backticks. */
  readonly message: string
  /** One sentence with one fix, which must clear the finding. Other ways belong in `help.fix`. */
  readonly advice: string
  /** Tells it from the rule's other reports on the same file and tools: an argument and an API, a key and a pattern. */
  readonly identity: readonly string[]
  /** The edits that would each clear it, named by `editAt`. Reports that name the same edit share a cause. */
  readonly clearedBy?: readonly string[]
  /** True, but mending it would change nothing. It is not shown, and a comment that suppresses it is no fault. */
  readonly harmless?: boolean
  /** For a case that is milder or worse than the rule's own level. */
  readonly level?: Level
  readonly tools?: readonly string[]
  readonly related?: readonly Note[]
  readonly sink?: Sink
  readonly trace?: readonly Note[]
  readonly findExample?: Flow["findExample"]
  /** A change that would clear the report, for `--fix`. */
  readonly fix?: FixIntent
}

export interface RuleContext<Options> {
  readonly options: Options
  /** Ids, or wildcards, of global and packaged tools that the team has declared. */
  readonly externalTools: readonly string[]
  /** The team's security policy, where the config has one. */
  readonly policy?: Policy
  /** The suppression comments that have no effect, given what the earlier rules have reported. */
  readonly suppressionFaults?: readonly SuppressionFault[]
  /** Names a place for a message shown at `from`: `line 9` in the same file, else `opencode.json:9`. */
  place(span: Span, from: Span): string
}

/** A whole small project, by relative path. */
export type Example = Readonly<Record<string, string>>

/** A setting of a rule. The config must give a value of the default's type: a boolean, a number or a list of strings. */
export interface RuleOption<Value = unknown> {
  readonly default: Value
  readonly description: string
}

export interface Rule<Options = unknown> {
  readonly id: string
  readonly family: "description" | "definition" | "flow" | "permission" | "surface" | "meta"
  readonly level: Level
  /** One sentence. */
  readonly summary: string
  /** Markdown: what it reports and why that matters, then how to mend it. */
  readonly help: { readonly why: string; readonly fix: string }
  /** `bad` gets this rule's finding; `good` gets none, apart from the note of `self-modification`. */
  readonly examples: { readonly bad: Example; readonly good: Example }
  readonly cwe: number
  /** From 0 to 10, as GitHub code scanning ranks it. A rule about style or about code that does not work has none. */
  readonly securitySeverity?: number
  readonly precision: "very-high" | "high" | "medium"
  readonly options?: { readonly [Name in keyof Options]: RuleOption<Options[Name]> }
  check(project: Project, context: RuleContext<Options>): Iterable<Report>
}
