import type { Agent, PermissionRule } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import type { Capability, Sink, Tool } from "../../facts/tool.js"
import { matchesWildcard } from "../../opencode/wildcard.js"
import { isGated } from "../approval.js"
import { askToAdd } from "../asking.js"
import { openFlows } from "../behaviour.js"
import { groupsOf } from "../groups.js"
import { keepDenies } from "../new-rules.js"
import { aimOf, routesTo } from "../routes/index.js"
import { subjectOf } from "../rulebook.js"
import { sampleOf } from "../wildcards/sample.js"
import { isCatchAll } from "../wildcards/search.js"
import { andThen, code, DOING, toolName } from "../wording.js"
import { breachBy, manner, type Breach } from "./breach.js"
import { directBreach } from "./calls.js"
import type { CapabilityDemand } from "./demands.js"

/** The key of the built-in tool that has each capability. */
function builtInKey({ opencode }: Project, capability: Capability): string | undefined {
  const keys: Partial<Record<Capability, string>> = {
    shell: opencode.shellTool,
    "file-read": "read",
    "file-write": "edit",
    network: "webfetch",
  }
  return keys[capability]
}

/** The ways in which the agent has a capability more easily than the policy accepts. */
export function breachesOfCapability(project: Project, agent: Agent, demand: CapabilityDemand): Breach[] {
  const { capability, limit, isOwn, exempt } = demand
  const isExempt = ({ tool }: Breach): boolean => tool !== undefined && exempt.some((id) => matchesWildcard(id, tool))
  const custom = offeredTools(project, agent).flatMap((tool) => breachOfTool(project, agent, tool, demand) ?? [])
  const key = builtInKey(project, capability)
  // Where a prompt is enough, what the rules allow by name has been approved in advance.
  const counts = (rule: PermissionRule): boolean => limit === "deny" || isCatchAll(rule.pattern)
  const direct = key && directBreach(project, agent, key, { pattern: "*", limit, isOwn, except: [] }, counts)
  const aim = (key && aimOf(project, key)) || "other"
  const routes = direct ? [] : routesTo(project, agent, aim, sampleOf("*", subjectOf(project.opencode, key ?? "")))
  const isNew = ({ tool }: Breach): boolean => !custom.some((breach) => breach.tool === tool)
  const indirect = routes.map((route) => breachBy(project, route)).filter(isNew)
  return [...(direct ? [direct] : []), ...custom, ...indirect].filter((breach) => !isExempt(breach))
}

function breachOfTool(
  project: Project,
  agent: Agent,
  tool: Tool,
  { capability, limit, isOwn }: CapabilityDemand,
): Breach | undefined {
  const effects = tool.behaviour.effects.filter((effect) => effect.capability === capability)
  const ungated = effects.find((effect) => !isGated(project, agent, effect))
  const effect = ungated ?? (limit === "deny" ? effects[0] : undefined)
  if (!effect) return undefined
  const asked = effect.gates[0]?.[0]?.permission
  const key = (limit === "ask" ? asked : undefined) ?? project.access.keyOf(tool.id)
  const rule = code(project.opencode.ruleText(key, "*", limit))
  const needsAsk = limit === "ask" && asked === undefined
  return {
    how: `${DOING[capability]} through ${toolName(tool)} (${code(effect.api)}) ${manner(ungated ? "allow" : "ask")}`,
    advice: needsAsk
      ? andThen(askToAdd(project, tool, key), `Add the rule ${rule}${keepDenies(project, key)}.`)
      : `Make ${rule} the last rule that matches${isOwn ? ", for this agent" : ""}.`,
    cause: [],
    span: effect.span,
    tool: tool.id,
  }
}

const offeredTools = ({ toolset, access }: Project, agent: Agent): Tool[] =>
  toolset.tools.filter(({ id }) => access.offered(agent, id) && !toolset.plugins.refusesAll(id, "*"))

export interface TargetList {
  readonly setting: "allowedPrograms" | "allowedHosts"
  readonly capability: Capability
  /** Where model text makes the target any at all. */
  readonly sink: Sink
  readonly verb: string
  readonly noun: string
}

export const TARGET_LISTS: readonly TargetList[] = [
  { setting: "allowedPrograms", capability: "shell", sink: "shell", verb: "start", noun: "program" },
  { setting: "allowedHosts", capability: "network", sink: "url", verb: "call", noun: "host" },
]

export const isListed = (allowed: readonly string[], target: string | undefined): boolean =>
  allowed.some(
    (name) => isCatchAll(name) || (target !== undefined && matchesWildcard(name.toLowerCase(), target.toLowerCase())),
  )

/** The programs or hosts that the agent's custom tools use and the list lacks. One that is not fixed could be any. */
export function breachesOfList(project: Project, agent: Agent, list: TargetList, allowed: readonly string[]): Breach[] {
  return offeredTools(project, agent).flatMap((tool) => {
    const chosen = new Set(openFlows(tool).flatMap(({ sink, effect }) => (sink === list.sink ? effect : [])))
    const unlisted = tool.behaviour.effects
      .filter(({ capability }) => capability === list.capability)
      .map((effect) => ({ span: effect.span, target: chosen.has(effect) ? undefined : effect.target }))
      .filter(({ target }) => !isListed(allowed, target))
    return groupsOf(unlisted, ({ target }) => target).map(([{ target, span }]) => ({
      how: `${list.verb} ${target === undefined ? `a ${list.noun} that the code does not fix` : code(target)} through ${toolName(tool)}`,
      advice:
        target === undefined
          ? `Write the ${list.noun} as a constant that no argument can change.`
          : `Use a listed ${list.noun}.`,
      cause: [target ?? ""],
      span,
      tool: tool.id,
    }))
  })
}
