import type { Action, Agent } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import type { Capability, Effect, Tool } from "../../facts/tool.js"
import { matchesWildcard } from "../../opencode/wildcard.js"
import { isGated } from "../approval.js"
import { askToAdd } from "../asking.js"
import { groupsOf } from "../groups.js"
import { aimOf, routesTo } from "../routes/index.js"
import { subjectOf } from "../rulebook.js"
import { sampleOf } from "../wildcards/sample.js"
import { isCatchAll } from "../wildcards/search.js"
import { code, DOING } from "../wording.js"
import { breachBy, manner, type Breach } from "./breach.js"
import { directBreach } from "./calls.js"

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
export function breachesOfCapability(project: Project, agent: Agent, capability: Capability, limit: Action): Breach[] {
  const custom = offeredTools(project, agent).flatMap(
    (tool) => breachOfTool(project, agent, tool, capability, limit) ?? [],
  )
  const key = builtInKey(project, capability)
  // Where a prompt is enough, what the rules allow by name has been approved in advance.
  const direct =
    key &&
    directBreach(
      project,
      agent,
      key,
      { pattern: "*", limit, except: [] },
      (rule) => limit === "deny" || isCatchAll(rule.pattern),
    )
  if (direct) return [direct, ...custom]
  const aim = (key && aimOf(project, key)) || "other"
  const routes = routesTo(project, agent, aim, sampleOf("*", subjectOf(project.opencode, key ?? "")))
  const isNew = ({ tool }: Breach): boolean => !custom.some((breach) => breach.tool === tool)
  return [...custom, ...routes.map(breachBy).filter(isNew)]
}

function breachOfTool(
  project: Project,
  agent: Agent,
  tool: Tool,
  capability: Capability,
  limit: Action,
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
    how: `${DOING[capability]} through the custom tool ${code(tool.id)} (${code(effect.api)}) ${manner(ungated ? "allow" : "ask")}`,
    advice: needsAsk
      ? `Start \`execute\` with ${askToAdd(project, tool, key)} and add the rule ${rule}, or deny the tool.`
      : `Make ${rule} the last rule that matches.`,
    span: effect.span,
    tool: tool.id,
  }
}

const offeredTools = ({ toolset, access }: Project, agent: Agent): Tool[] =>
  toolset.tools.filter(({ id }) => access.offered(agent, id))

export interface TargetList {
  readonly setting: "allowedPrograms" | "allowedHosts"
  readonly capability: Capability
  readonly verb: string
  readonly noun: string
}

export const TARGET_LISTS: readonly TargetList[] = [
  { setting: "allowedPrograms", capability: "shell", verb: "start", noun: "program" },
  { setting: "allowedHosts", capability: "network", verb: "call", noun: "host" },
]

/** The programs or hosts that the agent's custom tools use and the list lacks. One that is not fixed could be any. */
export function breachesOfList(project: Project, agent: Agent, list: TargetList, allowed: readonly string[]): Breach[] {
  const isListed = ({ target }: Effect): boolean =>
    allowed.some(
      (name) => isCatchAll(name) || (target !== undefined && matchesWildcard(name.toLowerCase(), target.toLowerCase())),
    )
  return offeredTools(project, agent).flatMap(({ id, behaviour }) => {
    const unlisted = behaviour.effects.filter((effect) => effect.capability === list.capability && !isListed(effect))
    return groupsOf(unlisted, ({ target }) => target).map(([{ target, span }]) => ({
      how: `${list.verb} ${target === undefined ? `a ${list.noun} that the code does not fix` : code(target)} through the custom tool ${code(id)}`,
      advice:
        target === undefined
          ? `Write the ${list.noun} as a constant, or deny the tool.`
          : `Use a listed ${list.noun}, deny the tool, or add ${code(target)} to the list.`,
      span,
      tool: id,
    }))
  })
}
