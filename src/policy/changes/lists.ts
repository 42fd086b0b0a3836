import type { Action, Agent, PermissionRule } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import { rulesByKey } from "../../opencode/access/by-key.js"
import { matchesWildcard } from "../../opencode/wildcard.js"
import { remember } from "../../util/remember.js"
import { protects } from "../behaviour.js"
import { unique } from "../groups.js"
import { ANY_INPUT } from "../looser-rules.js"
import { oncePerProject } from "../rulebook.js"
import type { Query } from "../wildcards/search.js"

/** One agent in one reading of a project. */
export interface Actor {
  readonly project: Project
  readonly agent: Agent
}

/** Patterns in order, of which the last that matches decides, and the policies that may overrule them. */
export interface DecisionList {
  readonly rules: readonly PermissionRule[]
  readonly policies: readonly Pick<PermissionRule, "pattern" | "action">[]
  /** The form that a custom tool gives to what it asks about. */
  readonly template?: string
}

const always = (action: Action): PermissionRule => ({
  key: "*",
  writtenKey: "*",
  pattern: "*",
  action,
  origin: "default",
})

export const CLOSED: DecisionList = { rules: [always("deny")], policies: [] }
const OPEN: DecisionList = { rules: [always("allow")], policies: [] }

const keyedRules = oncePerProject(() => new Map<Agent, ReturnType<typeof rulesByKey>>())

const rulesOf = ({ project, agent }: Actor): readonly PermissionRule[] => project.toolset.plugins.rewritten(agent).rules

/** The lists that have a say in a call of a built-in or custom tool, or in a check under a key that has no tool. */
export function listsFor(actor: Actor, id: string): DecisionList[] {
  const { access, toolset } = actor.project
  if (!access.offered(actor.agent, id) && (access.kindOf(id) !== undefined || toolset.skippedIds.includes(id)))
    return [CLOSED]
  const tool = toolsById(actor.project).get(id)
  if (!tool) return [listUnder(actor, access.keyOf(id))]
  const lists = tool.behaviour.asks
    .filter(protects)
    .flatMap(({ permission = id, patterns }) =>
      patterns.flatMap(({ text, constant }) => (constant ? [] : { ...listUnder(actor, permission), template: text })),
    )
  return lists.length > 0 ? lists : [OPEN]
}

export const toolsById = oncePerProject(({ toolset }) => new Map(toolset.tools.map((tool) => [tool.id, tool])))

function listUnder(actor: Actor, key: string): DecisionList {
  const under = remember(keyedRules(actor.project), actor.agent, () => rulesByKey(rulesOf(actor)))
  const policies = actor.project.permissions.policies.flatMap(({ pattern, action }) =>
    restsAfter(`${key}:`, pattern).map((rest) => ({ pattern: rest, action })),
  )
  return { rules: [always("ask"), ...under(key)], policies }
}

/** An MCP tool is checked under its id with the subject `*`, so here it is the keys that are the patterns. */
export function listOfIds(actor: Actor, prefix: string): DecisionList {
  const { mcpServers, policies } = actor.project.permissions
  if (!mcpServers.some((server) => server.prefix === prefix && !server.disabled)) return CLOSED
  const rules = rulesOf(actor).filter(({ pattern }) => matchesWildcard(pattern, "*"))
  return {
    rules: [always("ask"), ...rules.map((rule) => ({ ...rule, pattern: rule.key }))],
    policies: policies.flatMap(({ pattern, action }) => {
      const [, key, subject = "*"] = /^([^:]*)(?::(.*))?$/s.exec(pattern) ?? []
      return key && matchesWildcard(subject, "*") ? { pattern: key, action } : []
    }),
  }
}

/** The patterns that the rest of a text can match, where the whole matches `pattern` and starts with `start`. */
function restsAfter(start: string, pattern: string): string[] {
  const rests: string[] = []
  for (let end = 1; end <= pattern.length; end++) {
    if (!matchesWildcard(pattern.slice(0, end), start)) continue
    rests.push(pattern.slice(pattern[end - 1] === "*" ? end - 1 : end))
  }
  return unique(rests)
}

/** The inputs that the policies deny, or those that they leave to the rules, as sets that add up to them. */
export function inputsWhere({ policies }: DecisionList, isDenied: boolean): Query[] {
  const fits = ({ action }: DecisionList["policies"][number]): boolean => (action === "deny") === isDenied
  const others = (from: number): string[] => policies.slice(from).flatMap((one) => (fits(one) ? [] : one.pattern))
  const named = policies.flatMap((one, index) => (fits(one) ? { all: [one.pattern], none: others(index) } : []))
  return isDenied ? named : [{ ...ANY_INPUT, none: others(0) }, ...named]
}
