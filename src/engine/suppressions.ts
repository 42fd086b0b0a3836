import { rules } from "../../rules/index.js"
import { nearestRuleId } from "../config/rule-ids.js"
import type { Span } from "../facts/source.js"
import { DIRECTIVE, type SuppressionFault } from "../facts/suppression.js"
import { remember } from "../util/remember.js"
import { directiveComments, type Comment } from "./comments.js"
import type { Locator } from "./locator.js"

/** A comment can waive neither the team's policy nor the check on comments. */
const NEVER_SUPPRESSED = new Set(["policy-violation", "invalid-suppression"])

/** One rule, switched off for one line. */
export interface Suppression {
  readonly span: Span
  readonly rule: string
  readonly reason: string
}

/** A project's suppression comments, and what they have hidden so far. */
export class Suppressions {
  readonly all: Suppression[] = []
  readonly used = new Set<Suppression>()
  private readonly byPlace = new Map<string, Suppression[]>()
  private readonly malformed: SuppressionFault[] = []

  constructor(
    texts: Iterable<[file: string, text: string]>,
    private readonly locator: Locator,
  ) {
    for (const [file, text] of texts) {
      let below: { start: number; line: number } | undefined
      for (const comment of directiveComments(file, text).reverse()) {
        const block = { ...comment.span, end: comment.blockEnd }
        // Comments that stand on top of each other all speak of the line below the last.
        const isStacked = below && /^[ \t]*\r?\n[ \t]*$/.test(text.slice(block.end, below.start))
        below = { start: block.start, line: below && isStacked ? below.line : locator.locate(block).endLine + 1 }
        this.add(comment, below.line)
      }
    }
  }

  /** Whether a comment hides a report of `rule` at `span`. */
  hides(rule: string, span: Span): boolean {
    if (this.all.length === 0) return false
    const found = this.byPlace.get(placeKey(rule, span.file, span.end === 0 ? 0 : this.locator.locate(span).line)) ?? []
    for (const suppression of found) this.used.add(suppression)
    return found.length > 0
  }

  /** `wasChecked` tells whether a rule has looked at a file, without which nothing there is known to be unused. */
  faults(wasChecked: (rule: string, file: string) => boolean): SuppressionFault[] {
    const unused = this.all.filter((each) => !this.used.has(each) && wasChecked(each.rule, each.span.file))
    return [...this.malformed, ...unused.map((each) => ({ ...each, kind: "unused" as const }))]
  }

  private add(comment: Comment, line: number): void {
    for (const parsed of parse(comment)) {
      if ("kind" in parsed) {
        this.malformed.push(parsed)
        continue
      }
      this.all.push(parsed)
      // No line stands above a finding about a whole file, so a comment on the first line covers it.
      for (const covered of this.locator.locate(parsed.span).line === 1 ? [line, 0] : [line]) {
        remember(this.byPlace, placeKey(parsed.rule, parsed.span.file, covered), () => []).push(parsed)
      }
    }
  }
}

const placeKey = (rule: string, file: string, line: number): string => `${rule}\0${file}\0${line}`

function parse({ span, text }: Comment): (Suppression | SuppressionFault)[] {
  const [head = "", ...reason] = text.split(/\s--+(?=\s|$)/)
  const [written = "", ...names] = head.split(/[\s,]+/).filter(Boolean)
  if (!/^opencode-lint-(?:disable|enable|ignore)/.test(written)) return []
  if (written !== DIRECTIVE) return [{ span, kind: "unknown-form", written }]
  const [first] = names
  if (first === undefined) return [{ span, kind: "no-rule" }]
  if (!/[^\s*]/.test(reason.join(""))) return [{ span, kind: "no-reason", rule: first }]
  return [...new Set(names)].map((rule) => {
    if (!rules.some(({ id }) => id === rule)) return { span, kind: "unknown-rule", rule, nearest: nearestRuleId(rule) }
    return NEVER_SUPPRESSED.has(rule)
      ? { span, kind: "forbidden", rule }
      : { span, rule, reason: reason.join(" ").trim() }
  })
}
