import type { Agent, PermissionRule } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import type { Span } from "../../facts/source.js"
import { unique } from "../groups.js"
import { sinceCatchAll } from "../looser-rules.js"
import { keepDenies } from "../new-rules.js"
import { oncePerProject, rulebooks } from "../rulebook.js"
import { isCatchAll } from "../wildcards/search.js"
import { code, codeList } from "../wording.js"
import { keyOfRoute, type Route, type RuleRoute } from "./index.js"

/** What closes all of the routes, as orders with no capital or full stop. `agent` is set where one agent is to be held. */
export function curesFor(
  project: Project,
  routes: readonly Route[],
  place: (span: Span) => string,
  agent?: Agent,
): string[] {
  const listed = unique(routes.flatMap((one) => (isListed(one) ? one.rule.pattern : [])))
  const tools = unique(routes.flatMap((one) => (one.kind === "tool" ? one.tool.id : [])))
  const cureOf = (route: Route): string => {
    if (route.kind === "tool")
      return `deny ${codeList(tools)}${agent ? " for this agent" : ""} until ${tools.length > 1 ? "their" : "its"} code rules that out`
    if (isListed(route)) return `change the \`allow\` for ${codeList(listed)} to \`ask\``
    const key = keyOfRoute(project, route)
    if (agent && route.rule.agent === undefined) return makeAgentAsk(project, key, agent)
    return makeAsk(project, key, route.rule, place)
  }
  return unique(routes.map(cureOf))
}

const isListed = (route: Route): route is RuleRoute & { kind: "command" | "escape" } =>
  route.kind === "command" || route.kind === "escape"

/** An agent's own catch-all outranks all that it inherits, the denies too. */
function makeAgentAsk(project: Project, key: string, agent: Agent): string {
  const rules = sinceCatchAll(rulebooks(project).of(agent).under(key))
  const first = rules.some((rule) => rule.agent !== undefined) ? " before its others" : ""
  const inheritsDeny = rules.some((rule) => rule.agent === undefined && rule.action === "deny")
  const denies = inheritsDeny ? ", restating the denies that it inherits" : ""
  return `give this agent the rule ${code(project.opencode.ruleText(key, "*", "ask"))}${first}${denies}`
}

/** How to make a tool prompt by default, when `opening` allows it, without cancelling its other rules. */
function makeAsk(project: Project, key: string, opening: PermissionRule, place: (span: Span) => string): string {
  const rule = code(project.opencode.ruleText(key, "*", "ask"))
  if (opening.span && opening.key === key) {
    return opening.origin === "legacy-tools"
      ? `replace the \`tools\` entry at ${place(opening.span)} with the rule ${rule}`
      : `change the \`allow\` at ${place(opening.span)} to \`ask\``
  }
  const denies = opening.agent === undefined ? keepDenies(project, key) : ""
  if (keysWithPatterns(project).has(key)) return `start the rules for ${code(key)} with an \`ask\` for \`*\`${denies}`
  return `add ${rule}${opening.span ? ` after ${place(opening.span)}` : ""}${denies}`
}

/** A catch-all that is added after the top-level rules for one of these keys would cancel them. */
export const keysWithPatterns = oncePerProject(({ permissions }) => {
  const shared = permissions.written.filter(({ agent, pattern }) => agent === undefined && !isCatchAll(pattern))
  return new Set(shared.map(({ key }) => key))
})
