import type { Agent, ConfigProblem, PermissionRule, Permissions, Replacement } from "../../facts/permissions.js"
import { startOf, type Gap, type Span, type StringLiteral } from "../../facts/source.js"
import { pastLimit } from "./limits.js"
import type { ConfigNode } from "./tree.js"

/** Something that is written wrongly. What follows from it depends on the version and on where it stands. */
export interface Mistake {
  readonly kind: string
  readonly span: Span
  /** A clause: "`Deny` is not an action". */
  readonly what: string
  readonly advice: string
  readonly replacement?: string
  readonly mild?: boolean
}

export interface Outcome {
  readonly fatal: boolean
  /** A clause that follows "so". */
  readonly text: string
}

export const dropped = (text: string): Outcome => ({ fatal: false, text })

/** Collects what is noticed on the way while one project's configuration is read. */
export class Reading {
  readonly files: string[] = []
  readonly gaps: Gap[] = []
  private readonly problems: ConfigProblem[] = []
  private readonly literals: StringLiteral[] = []
  private readonly rules: PermissionRule[] = []
  private readonly replaced = new Map<PermissionRule, Replacement>()

  /** Returns whether there was anything to report. */
  report(mistakes: Iterable<Mistake>, outcome: Outcome): boolean {
    const before = this.problems.length
    for (const { what, ...mistake } of mistakes)
      this.problems.push({ ...mistake, fatal: outcome.fatal, message: `${what}, so ${outcome.text}.` })
    return this.problems.length > before
  }

  cannotRead(span: Span, cause: string): void {
    this.gaps.push({ span, extent: "file", message: `This file was not analysed: ${cause}.` })
  }

  addLiteral(literal: StringLiteral): void {
    this.literals.push(literal)
  }

  addRule(rule: PermissionRule): PermissionRule {
    this.rules.push(rule)
    return rule
  }

  replace(rules: Iterable<PermissionRule>, replacement: Omit<Replacement, "rule">): void {
    for (const rule of rules) if (!this.replaced.has(rule)) this.replaced.set(rule, { rule, ...replacement })
  }

  /** Takes in a parsed file, and returns whether it is small enough to be read. */
  admit(tree: ConfigNode): boolean {
    const cause = pastLimit(tree)
    if (cause) this.cannotRead(startOf(tree.span.file), cause)
    else this.addLiterals(tree)
    return !cause
  }

  /** Keeps the strings of a document, for the search for secrets. `seen` stops at YAML aliases. */
  private addLiterals(node: ConfigNode, name?: string, seen = new Set<ConfigNode>()): void {
    if (seen.has(node)) return
    seen.add(node)
    if (node.kind === "list") for (const item of node.items) this.addLiterals(item, name, seen)
    else if (node.kind === "object")
      for (const entry of node.entries.values())
        for (const { key, keySpan, value } of [...entry.repeats, entry]) {
          // A pattern can be a whole command line, with a token in it.
          if (key.includes(" ")) this.literals.push({ span: keySpan, text: key })
          this.addLiterals(value, key, seen)
        }
    else if (typeof node.value === "string" && !node.symbolic)
      this.literals.push({ span: node.span, text: node.value, name })
  }

  /** Leaves out the rules of agents that do not exist in the end: those were disabled, or are reported as dropped. */
  finish(
    agents: readonly Agent[],
  ): Pick<Permissions, "files" | "agents" | "written" | "replaced" | "problems" | "literals" | "gaps"> {
    const names = new Set(agents.map((agent) => agent.name))
    const live = new Set(agents.flatMap((agent) => agent.rules))
    const replaced = [...this.replaced.values()].filter(
      ({ rule, cause }) => rule.agent === undefined || names.has(rule.agent) || cause === "plugin-disabled",
    )
    const lost = new Set(replaced.map(({ rule }) => rule))
    const written = this.rules
      .filter((rule) => live.has(rule) || lost.has(rule))
      .sort((a, b) => this.compare(a.span, b.span))
    const { files, problems, literals, gaps } = this
    return { files, agents, written, replaced, problems, literals, gaps }
  }

  private compare(a: Span | undefined, b: Span | undefined): number {
    if (!a || !b) return 0
    return a.file === b.file ? a.start - b.start : this.files.indexOf(a.file) - this.files.indexOf(b.file)
  }
}
