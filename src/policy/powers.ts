import type { Agent } from "../facts/permissions.js"
import type { Project } from "../facts/project.js"
import type { Capability, Effect, Tool } from "../facts/tool.js"
import { isGated } from "./approval.js"
import { unique } from "./groups.js"
import { mcpIds } from "./keys.js"
import { asPluginsLeaveIt } from "./plugins.js"
import type { Aim } from "./routes/commands.js"
import { delegationsOf, routesTo, type Route } from "./routes/index.js"
import { hasBuiltIn } from "./routes/shell.js"
import { rulebooks, subjectOf } from "./rulebook.js"
import { standingOf } from "./standing.js"
import { sampleOf } from "./wildcards/sample.js"

/** Widest first. `any` and `some` need no prompt: with `some`, the rules or a tool's code limit what is reached. */
export const EXTENTS = ["any", "some", "prompts", "none"] as const
export type Extent = (typeof EXTENTS)[number]

export const POWERS = ["commands", "secrets", "writes", "network"] as const
export type PowerName = (typeof POWERS)[number]

/** How far an agent gets with one kind of action, and the tools that take it that far. */
export interface Power {
  readonly extent: Extent
  readonly via: readonly string[]
}

export interface AgentPowers extends Readonly<Record<PowerName, Power>> {
  readonly agent: string
  readonly mode: Agent["mode"]
  /** Tools that run with no prompt and may do more than is known: of MCP servers, partly analysed, or with a handoff. */
  readonly unknown: readonly string[]
}

interface Kind {
  /** The built-in tool for it, where that is not the shell. */
  readonly builtIn?: string
  readonly aim: Aim
  /** The one input that counts. Without it, any does. */
  readonly input?: string
  isUsedBy(effect: Effect): boolean
}

const ENV_FILE = /(?:^|\/)\.env(?:\.(?!example$|sample$)[^/]*)?$/

const having =
  (...capabilities: Capability[]) =>
  ({ capability }: Effect): boolean =>
    capabilities.includes(capability)

const KINDS: Record<PowerName, Kind> = {
  commands: { aim: "other", isUsedBy: having("shell", "code") },
  secrets: {
    builtIn: "read",
    aim: "read",
    input: ".env",
    isUsedBy: ({ capability, path = "", spansProject = false }) =>
      capability === "file-read" && (spansProject || ENV_FILE.test(path)),
  },
  writes: { builtIn: "edit", aim: "write", isUsedBy: having("file-write", "sql-write") },
  network: { builtIn: "webfetch", aim: "fetch", isUsedBy: having("network") },
}

/** What each agent can do by any route: built-in tools, the shell, custom tools, and subagents that it can start. */
export function powersOf(written: Project): AgentPowers[] {
  const project = asPluginsLeaveIt(written)
  const own = new Map(rulebooks(project).agents.map((agent) => [agent, ownPowers(project, agent)]))
  return Array.from(own, ([agent, powers]) => {
    const workers = workersOf(project, agent).flatMap((worker) => own.get(worker) ?? [])
    const combined = (name: PowerName): Power => {
      const delegated = workers.map((worker) => ({ extent: worker[name].extent, via: [`@${worker.agent}`] }))
      const best = widest([powers[name], ...delegated])
      return best.extent === powers[name].extent ? powers[name] : best
    }
    return {
      ...powers,
      ...byPower(combined),
      unknown: unique([powers, ...workers].flatMap(({ unknown }) => unknown)),
    }
  })
}

const byPower = (powerOf: (name: PowerName) => Power): Record<PowerName, Power> =>
  Object.fromEntries(POWERS.map((name) => [name, powerOf(name)])) as Record<PowerName, Power>

function widest(ways: readonly Power[]): Power {
  const extent = EXTENTS.find((one) => ways.some((way) => way.extent === one)) ?? "none"
  return { extent, via: extent === "none" ? [] : unique(ways.flatMap((way) => (way.extent === extent ? way.via : []))) }
}

/** The subagents that an agent can start with no prompt, and those that they can start. */
function workersOf(project: Project, agent: Agent): Agent[] {
  const reached = new Set([agent])
  for (const caller of reached) for (const { worker } of delegationsOf(project, caller)) reached.add(worker)
  return [...reached].slice(1)
}

function ownPowers(project: Project, agent: Agent): AgentPowers {
  const { toolset, permissions, access } = project
  const tools = toolset.tools.filter(({ id }) => access.offered(agent, id) && !toolset.plugins.refusesAll(id, "*"))
  const keys = permissions.written.map(({ key }) => key)
  const isUnseen = ({ behaviour }: Tool): boolean => behaviour.partial || behaviour.handoffs.length > 0
  const unseen = [...tools.filter(isUnseen).map(({ id }) => id), ...mcpIds(project, keys)]
  return {
    agent: agent.name,
    mode: agent.mode,
    ...byPower((name) => widest(waysTo(project, agent, KINDS[name], tools))),
    unknown: unseen.filter((id) => ["any", "some"].includes(extentOf(project, agent, id))),
  }
}

function waysTo(project: Project, agent: Agent, kind: Kind, tools: readonly Tool[]): Power[] {
  const { shellTool } = project.opencode
  const { builtIn = shellTool, aim, input } = kind
  const routes = routesTo(project, agent, aim, input ?? sampleOf("*", subjectOf(project.opencode, builtIn)))
  const ways: Power[] = []
  if (hasBuiltIn(project, agent, builtIn))
    ways.push({ extent: extentOf(project, agent, builtIn, input), via: [builtIn] })
  ways.push(...routes.map((route): Power => ({ extent: "any", via: [toolOf(project, route)] })))
  // Whatever else is closed, a command that the user approves can do it.
  if (hasBuiltIn(project, agent, shellTool) && project.access.match(agent, shellTool, "*").action === "ask")
    ways.push({ extent: "prompts", via: [shellTool] })
  for (const { id, behaviour } of tools) {
    const effects = behaviour.effects.filter((effect) => kind.isUsedBy(effect))
    if (effects.length === 0) continue
    const extent = effects.every((effect) => isGated(project, agent, effect)) ? extentOf(project, agent, id) : "some"
    // The verdict for the whole tool is `any` where some other effect of it needs no prompt.
    ways.push({ extent: extent === "any" ? "prompts" : extent, via: [id] })
  }
  return ways
}

function extentOf(project: Project, agent: Agent, id: string, input?: string): Extent {
  if (input !== undefined) {
    const { action } = project.access.call(agent, id, input)
    return action === "allow" ? "any" : action === "ask" ? "prompts" : "none"
  }
  const { outcome, exceptions } = standingOf(project, agent, id)
  if (outcome === "runs") return "any"
  if (exceptions.some(({ action }) => action === "allow")) return "some"
  return outcome === "prompts" || exceptions.some(({ action }) => action === "ask") ? "prompts" : "none"
}

function toolOf({ opencode }: Project, route: Route): string {
  if (route.kind === "tool") return route.tool.id
  if (route.kind === "search") return "grep"
  return route.kind === "attachment" || route.kind === "subagent" ? opencode.subagentTool : opencode.shellTool
}
