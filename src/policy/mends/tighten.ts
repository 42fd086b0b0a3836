import type { Patterns, RuleChange } from "../../facts/fix.js"
import type { Agent, PermissionRule } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import { isInside } from "../../workspace/paths.js"
import { groupsOf, type Group } from "../groups.js"
import { sinceCatchAll } from "../looser-rules.js"
import { isLooser, isWritten, rulebooks, type WrittenRule } from "../rulebook.js"
import { overlaps } from "../wildcards/search.js"

/** An edit that copies more rules than this into one agent is no longer small. */
const MOST_RESTATED = 40

/** New rules that are to take calls from the rule which decides them now. Rules that outrank that one keep their calls. */
export interface Tightening {
  /** Set where only this agent is to change, as it must be for a rule of the agent's own. */
  readonly agent?: Agent
  readonly key: string
  readonly decider: PermissionRule
  readonly patterns: Patterns
}

/** The smallest changes to the config that do all of it, or none where no place in the config would. */
export function changesFor(project: Project, wanted: readonly Tightening[]): RuleChange[] | undefined {
  const inPlace = wanted.flatMap(({ decider, ...rest }) =>
    standsIn(decider, rest.agent, rest.key) ? { rule: decider, patterns: rest.patterns } : [],
  )
  const others = wanted.filter(({ decider, agent, key }) => !standsIn(decider, agent, key))
  const all = [...others, ...others.flatMap((one) => (one.agent ? [] : defaultsToKeep(project, one)))]
  const added = groupsOf(all, ({ agent, key }) => JSON.stringify([agent?.name, key])).map((group) =>
    override(project, group),
  )
  if (!added.every((change) => change !== undefined)) return undefined
  const edited = groupsOf(inPlace, ({ rule }) => rule).flatMap(([{ rule, patterns }]) =>
    editsOf(project, rule, patterns),
  )
  return [...edited, ...added]
}

/** Whether the rule is written under this very key, for this very agent or for all. */
const standsIn = (rule: PermissionRule, agent: Agent | undefined, key: string): rule is WrittenRule =>
  isWritten(rule) && rule.origin === "permission" && rule.agent === agent?.name && rule.key === key

function editsOf({ permissions, layout }: Project, rule: WrittenRule, patterns: Patterns): RuleChange[] {
  const [only, second] = patterns
  if (only?.[0] !== rule.pattern || second)
    return [{ kind: "insert", rule: rule.span, side: "after", key: rule.writtenKey, patterns }]
  // Where two files of the project say the same, they should go on doing so.
  const twins = permissions.replaced
    .flatMap(({ rule: twin, byRules }) => (byRules.includes(rule) ? twin : []))
    .filter(isWritten)
    .filter(({ span }) => isInside(layout.root, span.file))
    .filter(
      ({ origin, pattern, action }) => origin === rule.origin && pattern === rule.pattern && action === rule.action,
    )
  return [rule, ...twins].map(({ span }) => ({ kind: "set-action", rule: span, action: only[1] }))
}

/** A new top-level rule outranks the defaults of the built-in agents: `"edit": "ask"` would let `plan` write. */
function defaultsToKeep(project: Project, { key, patterns }: Tightening): Tightening[] {
  const books = rulebooks(project)
  const isLifted = (rule: PermissionRule): boolean =>
    rule.origin === "default" &&
    !books.shared.has(rule) &&
    patterns.some(([pattern, action]) => isLooser(action, rule.action) && overlaps(pattern, rule.pattern))
  return books.agents.flatMap((agent) =>
    sinceCatchAll(books.of(agent).under(key))
      .filter(isLifted)
      .map((decider): Tightening => ({ agent, key, decider, patterns: [[decider.pattern, decider.action]] })),
  )
}

/**
 * Outranks rules that cannot be edited here: defaults, inherited rules and `tools` switches. The new rules outrank the
 * exceptions to those as well, so these are written again: an agent's `"*": "ask"` is followed by the `"rm *": "deny"`
 * that it inherits.
 */
function override(project: Project, group: Group<Tightening>): RuleChange | undefined {
  const [{ agent, key }] = group
  const book = agent ? rulebooks(project).of(agent) : rulebooks(project).shared
  const own = book.under(key).filter((rule) => standsIn(rule, agent, key))
  const outer = sinceCatchAll(book.under(key)).filter((rule) => !standsIn(rule, agent, key))
  const [firstOwn] = own
  if (firstOwn && outer.some((rule) => book.isAfter(rule, firstOwn))) return undefined

  // A built-in agent's default is not among the shared rules. Its place is after the shared defaults.
  const placeOf = ({ decider }: Tightening): PermissionRule | undefined =>
    book.has(decider) ? decider : outer.findLast(({ origin }) => origin === "default")
  const actions = new Map<string, Patterns[number][1]>()
  for (const rule of outer) {
    const isException = [...actions].some(
      ([pattern, action]) => action !== rule.action && overlaps(pattern, rule.pattern),
    )
    const kept: Patterns = isException && isPortable(rule) ? [[rule.pattern, rule.action]] : []
    const wanted = group.filter((one) => placeOf(one) === rule).flatMap(({ patterns }) => patterns)
    for (const [pattern, action] of [...kept, ...wanted]) {
      actions.delete(pattern)
      actions.set(pattern, action)
    }
    if (actions.size > MOST_RESTATED) return undefined
  }
  const patterns = [...actions].filter(([pattern]) => !own.some((rule) => rule.pattern === pattern))
  if (patterns.length === 0) return undefined
  return firstOwn
    ? { kind: "insert", rule: firstOwn.span, side: "before", key: firstOwn.writtenKey, patterns }
    : { kind: "add", agent: agent?.name, key, patterns }
}

/** Some of OpenCode's rules for its own files hold a path of this machine, which has no place in a shared config. */
export const isPortable = ({ housekeeping, pattern }: PermissionRule): boolean =>
  !housekeeping || /^(~|\.\w)/.test(pattern)
