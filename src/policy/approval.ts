import type { Agent, PermissionRule } from "../facts/permissions.js"
import type { Project } from "../facts/project.js"
import type { Ask, Effect, Flow, Tool } from "../facts/tool.js"
import { protects } from "./behaviour.js"
import { isWritten, rulebooks } from "./rulebook.js"
import { hasWildcard, isCatchAll } from "./wildcards/search.js"

/**
 * Whether a person sees the flow's value, and can refuse it, before it does harm: on every path an awaited ask shows
 * it, and the configuration makes that ask prompt for every agent that is offered the tool.
 */
export function isApproved(project: Project, tool: Tool, flow: Flow): boolean {
  const showing = flow.gates.filter((asks) => asks.length > 0 && asks.every((ask) => shows(ask, flow)))
  if (showing.length === 0) return false
  return agentsOffered(project, tool).every((agent) =>
    showing.some((asks) => asks.every((ask) => stops(project, agent, ask, admitsModelText))),
  )
}

/** Whether the effect waits for a yes, but for the inputs that the configuration lists as allowed. */
export const isGated = (project: Project, agent: Agent, effect: Effect): boolean =>
  effect.gates.some((asks) => asks.length > 0 && asks.every((ask) => prompts(project, agent, ask)))

/** Whether the ask prompts or is refused, but for the inputs that the configuration lists as allowed. */
export const prompts = (project: Project, agent: Agent, ask: Ask): boolean =>
  stops(project, agent, ask, (rule, asked) => isCatchAll(rule.pattern) || rule.pattern === asked)

export const agentsOffered = (project: Project, tool: Tool): Agent[] =>
  rulebooks(project).agents.filter((agent) => project.access.offered(agent, tool.id))

/** A tool's ask is matched unsplit and unresolved, so `git *` also admits `git status; rm -rf ~`. */
export const admitsModelText = (rule: PermissionRule): boolean =>
  isCatchAll(rule.pattern) || (isWritten(rule) && hasWildcard(rule.pattern))

/** OpenCode takes the strictest verdict among an ask's patterns, so one that never passes is enough. */
function stops(
  project: Project,
  agent: Agent,
  ask: Ask,
  counts: (allowing: PermissionRule, asked: string) => boolean,
): boolean {
  const key = ask.permission
  if (key === undefined || !protects(ask)) return false
  const book = rulebooks(project).of(agent)
  return ask.patterns.some(({ text, constant }) =>
    constant
      ? book.decide(key, text)?.action !== "allow"
      : !book.find(key, text, (rule) => rule.action === "allow" && counts(rule, text)),
  )
}

/** Showing `files` shows `files[]`, and showing `config` shows `config.memory`. Of a URL, the host is what counts. */
export function shows(ask: Ask, { argument, piece = "", sink }: Flow): boolean {
  const pieces = (ask.showsPieces ?? []).filter(
    (shown) => `${piece}/`.startsWith(`${shown.piece}/`) || (sink === "url" && shown.piece === "/hostname"),
  )
  return [...ask.shows, ...pieces.map((shown) => shown.argument)].some(
    (shown) => isPartOf(argument, shown) || shown === `${argument}[]`,
  )
}

const isPartOf = (part: string, whole: string): boolean =>
  part === whole || part.startsWith(`${whole}.`) || part.startsWith(`${whole}[`)
