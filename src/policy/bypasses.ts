import type { Agent } from "../facts/permissions.js"
import type { Project } from "../facts/project.js"
import { patternMistakes } from "./patterns/index.js"
import { aimOf, delegations, routesTo, type Route } from "./routes/index.js"
import { isWritten, rulebooks, type WrittenRule } from "./rulebook.js"
import { isCatchAll } from "./wildcards/search.js"

/** One agent's way round a rule. */
export interface Detour {
  readonly agent: Agent
  /** The call that the rule stops. */
  readonly key: string
  readonly input: string
  readonly route: Route
}

export interface Bypass {
  readonly rule: WrittenRule
  readonly detours: readonly [Detour, ...Detour[]]
}

/** Each deny or ask that the user wrote, that does decide, and that another route undoes. */
export function* findBypasses(project: Project): Iterable<Bypass> {
  for (const rule of project.permissions.written.filter(isWritten)) {
    if (rule.action === "allow") continue
    const agents = rulebooks(project).agents.filter(({ name }) => (rule.agent ?? name) === name)
    const [first, ...others] = agents.flatMap((agent) => detoursOf(project, agent, rule))
    if (first && !patternMistakes(project).has(rule)) yield { rule, detours: [first, ...others] }
  }
}

function detoursOf(project: Project, agent: Agent, rule: WrittenRule): Detour[] {
  // Under a catch-all key, what is allowed by name is a choice. Only a listed command that runs anything is a surprise.
  const isBase = isCatchAll(rule.key)
  const key = isBase ? project.opencode.shellTool : rule.key
  const aim = aimOf(project, key)
  const input = aim && rulebooks(project).of(agent).witness(rule, key)
  if (!aim || input === undefined) return []
  // A tool that replaces the built-in leaves the rule without effect, which is another finding.
  const isReplacement = ({ tool }: Route): boolean => tool !== undefined && project.access.keyOf(tool.id) === key
  const routes = routesTo(project, agent, aim, input).filter((route) =>
    isBase ? route.kind === "escape" : !isReplacement(route),
  )
  if (rule.agent !== undefined && !isBase) routes.push(...delegations(project, agent, key, input))
  return routes.map((route) => ({ agent, key, input, route }))
}
