import type { Agent } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import { matchesWildcard } from "../../opencode/wildcard.js"
import { groupsOf, unique } from "../groups.js"
import { diagnoseKey, isKnownKey, isSlipOf } from "../keys.js"
import { rulebooks } from "../rulebook.js"
import { code, DOING } from "../wording.js"
import type { Breach } from "./breach.js"
import { breachesOfCall } from "./calls.js"
import { breachesOfCapability, breachesOfList, TARGET_LISTS } from "./capabilities.js"
import { demandsOn, toolNamed, withPreset } from "./demands.js"
import type { Policy } from "./policy.js"

/** One breach of one entry of the policy, with every agent that has it. */
export interface Violation extends Breach {
  /** Where the entry stands under `policy`: `capabilities.shell`. */
  readonly entry: string
  /** What the entry says: continues "the policy". */
  readonly demand: string
  /** Empty where it is about the project as a whole. `how` is then a whole clause. */
  readonly agents: readonly string[]
}

export function findViolations(project: Project, policy: Policy): Violation[] {
  const found = rulebooks(project).agents.flatMap((agent) => [...violationsBy(project, agent, policy)])
  const same = ({ entry, demand, how, span }: Violation): string => JSON.stringify([entry, demand, how, span])
  return [
    ...groupsOf(found, same).map((group) => ({ ...group[0], agents: unique(group.flatMap(({ agents }) => agents)) })),
    ...shadowing(project, policy),
    ...misspeltNames(project, policy),
  ]
}

function* violationsBy(project: Project, agent: Agent, policy: Policy): Iterable<Violation> {
  const demands = demandsOn(agent.name, policy, project.opencode)
  const of = (entry: string, demand: string, breaches: Breach[]): Violation[] =>
    breaches.map((breach) => ({ ...breach, entry, demand, agents: [agent.name] }))
  for (const [capability, limit] of demands.capabilities) {
    const demand = `${limit === "deny" ? "forbids tools to" : "requires approval to"} ${DOING[capability]}`
    yield* of(`capabilities.${capability}`, demand, breachesOfCapability(project, agent, capability, limit))
  }
  for (const call of demands.calls) {
    const calls = `${code(call.tool)}${call.pattern === "*" ? "" : ` with ${code(call.pattern)}`}`
    const demand = `${call.limit === "deny" ? "forbids" : "requires approval for"} ${calls}`
    yield* of(`calls.${call.tool}`, demand, breachesOfCall(project, agent, call))
  }
  for (const list of TARGET_LISTS) {
    const allowed = demands[list.setting]
    if (allowed)
      yield* of(list.setting, `allows only the listed ${list.noun}s`, breachesOfList(project, agent, list, allowed))
  }
}

function shadowing({ opencode, toolset }: Project, policy: Policy): Violation[] {
  const allowed = withPreset(policy).findLast((layer) => layer.allowedShadowing)?.allowedShadowing
  if (!allowed) return []
  return toolset.tools
    .filter(({ id }) => opencode.builtIns.some((builtIn) => builtIn.id === id))
    .filter(({ id }) => !allowed.some((name) => matchesWildcard(toolNamed(name, opencode), id)))
    .map(({ id, span }) => ({
      entry: "allowedShadowing",
      demand: "lets only the listed built-ins be replaced",
      how: `the custom tool ${code(id)} replaces one`,
      advice: `Give the tool another id, or add ${code(id)} to the list.`,
      agents: [],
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
