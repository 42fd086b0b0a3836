import type { Agent } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import type { Span } from "../../facts/source.js"
import { toolNamed } from "../../opencode/access/names.js"
import { matchesWildcard } from "../../opencode/wildcard.js"
import { groupsOf, unique } from "../groups.js"
import { diagnoseKey, isKnownKey, isSlipOf } from "../keys.js"
import { asPluginsLeaveIt } from "../plugins.js"
import { delegationsOf } from "../routes/index.js"
import { isBuiltInId, rulebooks } from "../rulebook.js"
import { code, DOING } from "../wording.js"
import { causeOf, type Breach } from "./breach.js"
import { breachesOfCall } from "./calls.js"
import { breachesOfCapability, breachesOfList, TARGET_LISTS } from "./capabilities.js"
import { demandsOn, withPreset } from "./demands.js"
import { unlistedLaunches } from "./launches.js"
import type { Policy } from "./policy.js"

/** One breach of one entry of the policy, with every agent that has it. */
export interface Violation extends Breach {
  /** Where the entry stands under `policy`: `capabilities.shell`. */
  readonly entry: string
  /** What the entry says: continues "the policy". */
  readonly demand: string
  /** Empty where it is about the project as a whole. `how` is then a whole clause. */
  readonly agents: readonly string[]
  /** Where the missing rule belongs, if that is in an agent's definition. */
  readonly place?: Span
}

export function findViolations(written: Project, policy: Policy): Violation[] {
  const project = asPluginsLeaveIt(written)
  const found = rulebooks(project).agents.flatMap((agent) => violationsBy(project, agent, policy))
  const same = ({ entry, demand, cause, tool, span }: Violation): string =>
    JSON.stringify([entry, demand, cause, tool, span])
  return [
    ...groupsOf(found, same).map((group) => ({ ...group[0], agents: unique(group.flatMap(({ agents }) => agents)) })),
    ...shadowing(project, policy),
    ...unlistedLaunches(project, policy),
    ...misspeltNames(project, policy),
  ]
}

function violationsBy(project: Project, agent: Agent, policy: Policy): Violation[] {
  const violations = checksFor(project, agent, policy).flatMap((check) => {
    const direct = check.breaches(agent)
    const breaches = check.isOwn ? [...direct, ...delegated(project, agent, policy, check, direct)] : direct
    const { entry, demand } = check
    const place = check.isOwn ? agent.span : undefined
    return breaches.map((breach): Violation => ({ ...breach, entry, demand, agents: [agent.name], place }))
  })
  // A shell that breaks the limit on shells breaks most others too, and closing it mends them all.
  const shells = violations.filter(({ entry }) => entry === "capabilities.shell")
  return violations.filter(
    (one) => shells.includes(one) || !one.isThroughShell || !shells.some(({ span }) => span === one.span),
  )
}

/** One entry of the policy as it holds for an agent, ready to be tried on that agent or on another. */
interface Check extends Pick<Violation, "entry" | "demand"> {
  readonly isOwn: boolean
  breaches(agent: Agent): Breach[]
}

function checksFor(project: Project, { name }: Agent, policy: Policy): Check[] {
  const demands = demandsOn(name, policy, project.opencode)
  return [
    ...demands.capabilities.map((demand): Check => ({
      entry: `capabilities.${demand.capability}`,
      demand: `${demand.limit === "deny" ? "forbids tools to" : "requires approval to"} ${DOING[demand.capability]}`,
      isOwn: demand.isOwn,
      breaches: (agent) => breachesOfCapability(project, agent, demand),
    })),
    ...demands.calls.map((call): Check => ({
      entry: `calls.${call.writtenTool}`,
      demand: `${call.limit === "deny" ? "forbids" : "requires approval for"} ${code(call.writtenTool)}${call.pattern === "*" ? "" : ` with ${code(call.pattern)}`}`,
      isOwn: call.isOwn,
      breaches: (agent) => breachesOfCall(project, agent, call),
    })),
    ...TARGET_LISTS.flatMap((list): Check[] => {
      const allowed = demands[list.setting]
      if (!allowed) return []
      const breaches = (agent: Agent): Breach[] => breachesOfList(project, agent, list, allowed)
      return [{ entry: list.setting, demand: `allows only the listed ${list.noun}s`, isOwn: false, breaches }]
    }),
  ]
}

/** A limit on one agent is worth little if it can hand the work to a subagent that the limit does not bind. */
function delegated(project: Project, agent: Agent, policy: Policy, check: Check, own: readonly Breach[]): Breach[] {
  const { opencode } = project
  const isNew = ({ mild, span }: Breach): boolean => !mild && !(span && own.some((breach) => breach.span === span))
  const isBound = (worker: Agent): boolean =>
    checksFor(project, worker, policy).some(({ entry, demand }) => entry === check.entry && demand === check.demand)
  const leaks = delegationsOf(project, agent).flatMap(({ worker, rule }) => {
    const breach = isBound(worker) ? undefined : check.breaches(worker).find(isNew)
    return breach ? [{ worker, rule, breach }] : []
  })
  return groupsOf(leaks, ({ rule }) => rule).map(([{ worker, rule, breach }]) => ({
    how: `hand the work to the subagent ${code(worker.name)}, which can ${breach.how}`,
    advice: `Give the agent the rule ${code(opencode.ruleText(opencode.subagentTool, rule.pattern, "deny"))}, and allow after it only subagents that have the same limits.`,
    cause: ["subagent", ...causeOf(rule)],
    span: rule.span,
  }))
}

function shadowing({ opencode, toolset }: Project, policy: Policy): Violation[] {
  const allowed = withPreset(policy).findLast((layer) => layer.allowedShadowing)?.allowedShadowing
  if (!allowed) return []
  return toolset.tools
    .filter(({ id }) => isBuiltInId(opencode, id))
    .filter(({ id }) => !allowed.some((name) => matchesWildcard(toolNamed(name, opencode), id)))
    .map(({ id, span }) => ({
      entry: "allowedShadowing",
      demand: "lets only the listed built-ins be replaced",
      how: `the custom tool ${code(id)} replaces one`,
      advice: "Give the tool another id.",
      agents: [],
      cause: [],
      span,
      tool: id,
    }))
}

/** A slip in a name would switch its entry off without a word. Other unknown names may belong to other projects. */
function misspeltNames(project: Project, policy: Policy): Violation[] {
  const { opencode, permissions, access } = project
  const agents = permissions.agents.map(({ name }) => name)
  const slip = (entry: string, name: string, meant: string | undefined): Violation[] =>
    meant === undefined
      ? []
      : [
          {
            entry,
            demand: `names ${code(name)}`,
            how: "nothing here has that name, so the entry checks nothing",
            advice: `Write ${code(meant)} in the linter's config.`,
            agents: [],
            cause: [],
          },
        ]
  const tools = [policy, ...Object.values(policy.agents ?? {})].flatMap(({ calls = {} }) => Object.keys(calls))
  const isKnown = (tool: string): boolean => access.kindOf(tool) !== undefined || isKnownKey(project, tool)
  return [
    ...Object.keys(policy.agents ?? {})
      .filter((name) => !agents.some((agent) => matchesWildcard(name, agent)))
      .flatMap((name) =>
        slip(
          `agents.${name}`,
          name,
          agents.find((agent) => isSlipOf(name, agent)),
        ),
      ),
    ...unique(tools)
      .filter((name) => !isKnown(toolNamed(name, opencode)))
      .flatMap((name) => slip(`calls.${name}`, name, diagnoseKey(project, name)?.meant)),
  ]
}
