import type { PermissionRule, Permissions } from "../facts/permissions.js"
import type { Project } from "../facts/project.js"
import type { Span } from "../facts/source.js"
import { matchesWildcard } from "../opencode/wildcard.js"
import { isInside } from "../workspace/paths.js"
import { groupsOf } from "./groups.js"
import { isDeadKey } from "./keys.js"
import {
  isBlanketDeny,
  isLooser,
  isWritten,
  rulebooks,
  subjectOf,
  type Decision,
  type Rulebook,
  type WrittenRule,
} from "./rulebook.js"
import { sampleOf, usualSpelling } from "./wildcards/sample.js"
import { covers, hasWildcard, isCatchAll } from "./wildcards/search.js"

/** A rule that never has the last word, and a call that gets another verdict because of that. */
export interface Override {
  readonly rule: WrittenRule
  readonly cause: Permissions["replaced"][number]["cause"] | "later-rule" | "agent-tools"
  /** What cancels it: one place, or one for each agent. */
  readonly by: readonly [Span, ...Span[]]
  readonly key: string
  readonly outcome: Decision
  /** The agents whose legacy `tools` cancel it. */
  readonly agents?: readonly string[]
  /** Merging keeps a key where it first stood. This earlier mention of the key drags the rule before its rival. */
  readonly orderedBy?: WrittenRule
}

export function findOverrides(project: Project): Override[] {
  const overrides = [...coveredRules(project), ...replacedRules(project)].filter(
    (found) => !isMeant(project, found) && !isDeadKey(project, found.rule.key),
  )
  const reported = new Set(overrides.map(({ rule }) => rule))
  return [...overrides, ...[...cancelledByAgentTools(project)].filter(({ rule }) => !reported.has(rule))]
}

function* coveredRules(project: Project): Iterable<Override> {
  for (const rule of project.permissions.written.filter(isWritten)) {
    const book = rulebooks(project).around(rule)
    if (!book?.has(rule) || book.searchDecidedBy(rule, rule.key) !== "impossible") continue
    const outcome = outcomeInstead(project, book, rule)
    const by = outcome?.rule.span
    if (!outcome || !by) continue
    const orderedBy = earlierMention(project, rule, outcome.rule)
    yield { rule, cause: "later-rule", by: [by], key: rule.key, outcome, orderedBy }
  }
}

/** Only where the rule is written after its rival, and so would have won. */
function earlierMention({ permissions }: Project, rule: WrittenRule, winner: PermissionRule): WrittenRule | undefined {
  const { files, written, replaced } = permissions
  const rival = winner.span ?? rule.span
  const isWrittenAfter =
    rival.file === rule.span.file
      ? rival.start < rule.span.start
      : files.indexOf(rival.file) < files.indexOf(rule.span.file)
  if (!isWrittenAfter) return undefined
  const mention = written.find(
    ({ key, agent, pattern }) =>
      key === rule.key && agent === rule.agent && (winner.key !== key || pattern === rule.pattern),
  )
  if (!mention || mention === rule || !isWritten(mention)) return undefined
  return mention.span.file !== rule.span.file || replaced.some((lost) => lost.rule === mention) ? mention : undefined
}

function* replacedRules(project: Project): Iterable<Override> {
  const { replaced, written } = project.permissions
  const unknown = written.filter((rule) => rule.symbolic)
  for (const { rule, by, cause } of replaced) {
    const book = rulebooks(project).around(rule)
    if (!book || !isWritten(rule) || unknown.some(({ key }) => key === rule.key)) continue
    const outcome = outcomeInstead(project, book, rule)
    if (outcome) yield { rule, cause, by: [by], key: rule.key, outcome }
  }
}

/** Nothing where the verdict stays the same: a rule that is merely said twice does no harm. */
function outcomeInstead(project: Project, book: Rulebook, rule: PermissionRule): Decision | undefined {
  const subject = subjectOf(project.opencode, rule.key)
  const patternOf = ({ pattern }: PermissionRule): string => usualSpelling(pattern, subject)
  const input = sampleOf(rule.pattern, subject)
  const rivals = book.matching(rule.key, input).filter((other) => other !== rule && book.isAfter(other, rule))
  const whole = rivals.find((other) => covers(other.key, rule.key) && covers(patternOf(other), patternOf(rule)))
  if (whole?.action === rule.action) return undefined
  if (whole && whole === rivals[0]) return { input, rule: whole }
  const among = (other: PermissionRule): boolean => (whole ? other === whole : covers(other.key, rule.key))
  return (
    book.find(rule.key, rule.pattern, (other) => among(other) && isLooser(other.action, rule.action)) ??
    book.find(rule.key, rule.pattern, (other) => among(other) && other.action !== rule.action)
  )
}

function isMeant(project: Project, { rule, by, outcome }: Override): boolean {
  if (isLooser(outcome.rule.action, rule.action)) return false
  // A project may tighten what it inherits.
  const { root } = project.layout
  if (!isInside(root, rule.span.file) && isInside(root, by[0].file)) return true
  // A legacy `true` only says that the tool is on, and it still is.
  const last = rulebooks(project).around(rule)?.under(rule.key).at(-1)
  return rule.origin === "legacy-tools" && rule.action === "allow" && last !== undefined && !isBlanketDeny(last)
}

/** An agent's `tools: { bash: true }` reads as "has the tool", but is a full allow after the top-level rules. */
function* cancelledByAgentTools(project: Project): Iterable<Override> {
  const written = project.permissions.written.filter(isWritten)
  const restrictions = written.filter((rule) => rule.agent === undefined && rule.action !== "allow")
  const switches = written.filter((rule) => rule.agent && rule.origin === "legacy-tools" && rule.action === "allow")
  const cancellations = switches.flatMap((on) => restrictions.flatMap((rule) => cancellation(project, on, rule) ?? []))
  for (const group of groupsOf(cancellations, ({ rule }) => rule)) {
    const [first, ...others] = group
    const agents = new Set(group.map(({ outcome }) => outcome.rule.agent ?? ""))
    yield { ...first, by: [...first.by, ...others.flatMap(({ by }) => by)], agents: [...agents] }
  }
}

function cancellation(project: Project, on: WrittenRule, rule: WrittenRule): Override | undefined {
  const key = hasWildcard(on.key) ? rule.key : on.key
  if (!matchesWildcard(on.key, key) || !matchesWildcard(rule.key, key)) return undefined
  // Switching tools off for all, and on again for one agent, is what `tools` is for.
  const isOffByDefault = rule.origin === "legacy-tools" || (hasWildcard(rule.key) && !isCatchAll(on.key))
  if (isBlanketDeny(rule) && isOffByDefault) return undefined
  const books = rulebooks(project)
  const input = books.around(rule)?.witness(rule, key)
  if (input === undefined || books.around(on)?.decide(key, input) !== on) return undefined
  return { rule, cause: "agent-tools", by: [on.span], key, outcome: { input, rule: on } }
}
