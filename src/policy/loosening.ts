import type { Action, Agent, PermissionRule } from "../facts/permissions.js"
import type { Dialect, Project } from "../facts/project.js"
import { matchesWildcard } from "../opencode/wildcard.js"
import { remember } from "../util/remember.js"
import { unique } from "./groups.js"
import { diagnoseKey, isKnownKey } from "./keys.js"
import { bookOf, changedPart, inputDecidedBy, looserPairs, sinceCatchAll, textOf, type Books } from "./looser-rules.js"
import { rulebooks, subjectOf } from "./rulebook.js"
import { findText, sampleOf } from "./wildcards/sample.js"
import { endsAgree, hasWildcard } from "./wildcards/search.js"

/** A call that a change gives a looser verdict. */
export interface Loosening {
  readonly agent: string
  readonly key: string
  readonly input: string
  /** The rule that limits the call before the change. */
  readonly lost: PermissionRule
  readonly after: Action
  /** The rules would still limit it, but the tool that answers does not consult them. */
  readonly unasked?: boolean
}

/** Whether the change was made to bring this rule of the user's into force, so that what it says is meant. */
export type IsMended = (rule: PermissionRule) => boolean

/** Compares two configs of one project and version, over all agents and inputs. It gives the first that it finds. */
export function findLoosening(before: Project, after: Project, isMended: IsMended): Loosening | undefined {
  const earlier = new Map(before.permissions.agents.map((agent) => [agent.name, agent]))
  const compared = new Set<string>()
  // Nothing is ever checked under a key such as `write` or `Bash`, so nothing is lost with it.
  const live = new Map<string, boolean>()
  const isLive = ({ key }: PermissionRule): boolean =>
    remember(live, key, () => isKnownKey(before, key) || diagnoseKey(before, key)?.meant === undefined)
  for (const agent of after.permissions.agents.filter(({ internal }) => !internal)) {
    const old = earlier.get(agent.name)
    const changed = old ? [...changedPart(old.rules, agent.rules)] : []
    if (!old || changed.length === 0) continue
    // Most agents have the same rules as another, and then the same answer.
    const sides = JSON.stringify([old.rules.map(textOf), agent.rules.map(textOf), agent.rules.map(isMended)])
    if (compared.has(sides)) continue
    compared.add(sides)
    const books = [bookOf(old.rules, after.opencode), bookOf(agent.rules, after.opencode)] as const
    for (const key of keysUnder(changed.filter(isLive), [...old.rules, ...agent.rules].filter(isLive))) {
      const found = looserInput(books, key, isMended, after.opencode)
      if (found) return { ...found, agent: agent.name, key }
    }
    const exposed = exposedTool(before, old, after, agent)
    if (exposed) return exposed
  }
  return undefined
}

/** What is lost when a custom tool takes over an id. Its code is not known yet, so it counts as never asking. */
export function lossByShadowing(project: Project, id: string): Loosening | undefined {
  if (project.access.kindOf(id) === undefined) return undefined
  for (const agent of rulebooks(project).agents.filter((one) => project.access.offered(one, id))) {
    const limit = limitsOn(project, agent, id).find(
      ({ input }) => project.access.call(agent, id, input).action !== "allow",
    )
    if (limit) return limit
  }
  return undefined
}

/** One key for each set of rules that can meet under the changed ones. */
function keysUnder(changed: readonly PermissionRule[], all: readonly PermissionRule[]): string[] {
  const keys = unique(all.map(({ key }) => key))
  const changedKeys = unique(changed.map(({ key }) => key))
  const shared = (one: string, other: string): string | string[] => {
    const found = endsAgree(one, other) ? findText({ all: [one, other], none: [] }, "name") : "impossible"
    return typeof found === "string" ? [] : found.text
  }
  return unique(
    changedKeys.flatMap((key) =>
      hasWildcard(key)
        ? keys.flatMap((other) => (hasWildcard(other) ? shared(key, other) : matchesWildcard(key, other) ? other : []))
        : key,
    ),
  )
}

type LooserInput = Pick<Loosening, "input" | "lost" | "after">

/** Where a search gives up, the worst is assumed. */
function looserInput(books: Books, key: string, isMended: IsMended, opencode: Dialect): LooserInput | undefined {
  for (const pair of looserPairs(books, key)) {
    const { rule, limit } = pair
    const found = isMended(rule) ? "impossible" : inputDecidedBy(pair, books, key)
    if (found === "impossible") continue
    const input = found === "undecided" ? sampleOf(limit.pattern, subjectOf(opencode, key)) : found.text
    return { input, lost: books[0].decide(key, input) ?? limit, after: rule.action }
  }
  return undefined
}

/** Only being hidden stops a tool that never asks, so once it is offered it runs beyond what its rules allow. */
function exposedTool(before: Project, old: Agent, after: Project, agent: Agent): Loosening | undefined {
  const tools = [...after.toolset.tools, ...after.opencode.builtIns.filter(({ neverPrompts }) => neverPrompts)]
  for (const { id } of tools) {
    if (before.access.offered(old, id) || !after.access.offered(agent, id)) continue
    const { decidedBy } = before.access.call(old, id, "")
    const ignored = limitsOn(after, agent, id).find(({ input }) => !after.access.call(agent, id, input).check)
    if (ignored && decidedBy) return { ...ignored, lost: decidedBy }
  }
  return undefined
}

/** For each rule that limits a tool, a call that gets through if the tool does not ask. */
function limitsOn(project: Project, agent: Agent, id: string): Loosening[] {
  const key = project.access.keyOf(id)
  const book = rulebooks(project).of(agent)
  return sinceCatchAll(book.under(key)).flatMap((lost) => {
    const input = lost.action === "allow" ? undefined : book.witness(lost, key)
    return input === undefined ? [] : { agent: agent.name, key, input, lost, after: "allow" as const, unasked: true }
  })
}
