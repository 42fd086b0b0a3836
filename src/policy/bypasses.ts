import type { Agent, PermissionRule } from "../facts/permissions.js"
import type { Project } from "../facts/project.js"
import { firstFew } from "./groups.js"
import { patternMistakes } from "./patterns/index.js"
import { aimOf, delegationsOf, reachableNames, routesTo, type Route } from "./routes/index.js"
import { shellOf } from "./routes/shell.js"
import { isWritten, rulebooks, type WrittenRule } from "./rulebook.js"
import { isCatchAll, overlaps } from "./wildcards/search.js"
import { code } from "./wording.js"

/** One agent's way round a rule. */
export interface Detour {
  readonly agent: Agent
  readonly route: Route
}

export interface Bypass {
  readonly rule: WrittenRule
  readonly detours: readonly [Detour, ...Detour[]]
}

/** Each deny or ask that the user wrote, that does decide, and that another route undoes. */
export function* findBypasses(project: Project): Iterable<Bypass> {
  for (const rule of project.permissions.written.filter(isWritten)) {
    if (rule.action === "allow" || patternMistakes(project).has(rule)) continue
    const agents = rulebooks(project).agents.filter(({ name }) => (rule.agent ?? name) === name)
    const [first, ...others] = agents.flatMap((agent) =>
      routesRound(project, agent, rule).map((route) => ({ agent, route })),
    )
    if (first) yield { rule, detours: [first, ...others] }
  }
}

/** A route that OpenCode has with no configuration at all. */
export const isStandard = ({ kind }: Route): boolean =>
  kind === "open-shell" || kind === "search" || kind === "subagent" || kind === "attachment"

function routesRound(project: Project, agent: Agent, rule: WrittenRule): Route[] {
  // Under a catch-all key, what is allowed by name is a choice. Only a listed command that runs anything is a surprise.
  const isBase = isCatchAll(rule.key)
  const key = isBase ? project.opencode.shellTool : rule.key
  const aim = aimOf(project, key)
  const book = rulebooks(project).of(agent)
  const input = aim && book.witness(rule, key)
  if (!aim || input === undefined) return []
  const routes = routesTo(project, agent, aim, input).filter((route) => aim === "outside" || mayReach(route, rule))
  if (isBase) return routes.filter(({ kind }) => kind === "escape")
  const guardsAgainstSlips = aim === "run" && shellOf(project, agent).openedBy !== undefined
  const delegated = rule.agent === undefined || guardsAgainstSlips ? [] : delegations(project, agent, key, input)
  if (routes.length + delegated.length === 0) return []
  // An ask that restates a default, or a top-level rule, makes nothing worse than it was.
  const isInherited = (other: PermissionRule): boolean => other.origin === "default" || other.agent !== rule.agent
  const isRestated =
    rule.action === "ask" && book.matching(key, input).some((other) => other.action === "ask" && isInherited(other))
  // A tool that replaces the built-in leaves the rule without effect, which is another finding.
  const isReplacement = (route: Route): boolean => route.kind === "tool" && project.access.keyOf(route.tool.id) === key
  return [...routes, ...delegated].filter((route) => !isReplacement(route) && !(isRestated && isStandard(route)))
}

/** A tool that adds `.md` to the model's text gets round no rule for `*.env`. */
function mayReach(route: Route, { pattern }: WrittenRule): boolean {
  const files = route.kind === "tool" ? reachableNames(route.effect) : undefined
  return files === undefined || overlaps(files, pattern)
}

/** One example is enough, as one rule closes them all. Naming a subagent in a rule makes handing it the work a choice. */
function delegations(project: Project, agent: Agent, key: string, input: string): Route[] {
  return firstFew(delegationsOf(project, agent), 1, ({ worker, rule }): Route | undefined => {
    if (!isCatchAll(rule.pattern) || rulebooks(project).of(worker).decide(key, input)?.action !== "allow")
      return undefined
    return {
      kind: "subagent",
      how: `hand the work to the subagent ${code(worker.name)}, which does not inherit the rule`,
      rule,
    }
  })
}
