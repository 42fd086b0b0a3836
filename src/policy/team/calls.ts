import type { Action, Agent, PermissionRule } from "../../facts/permissions.js"
import { unlistedServers, type Project } from "../../facts/project.js"
import type { Ask, Effect, Tool } from "../../facts/tool.js"
import { matchesWildcard } from "../../opencode/wildcard.js"
import { isGated } from "../approval.js"
import { askToAdd, faultOf } from "../asking.js"
import { unique } from "../groups.js"
import { isMcpKey } from "../keys.js"
import type { Tightening } from "../mends/tighten.js"
import { keepDenies } from "../new-rules.js"
import { aimOf, routesTo } from "../routes/index.js"
import { shellOf } from "../routes/shell.js"
import { isLooser, rulebooks, subjectOf, type Decision } from "../rulebook.js"
import { findText } from "../wildcards/sample.js"
import { covers, hasWildcard, isCatchAll, overlaps } from "../wildcards/search.js"
import { andThen, code } from "../wording.js"
import { breachBy, causeOf, manner, tighten, type Breach } from "./breach.js"
import type { CallDemand } from "./demands.js"

/** The ways in which the agent can make the calls, or get their result, more easily than the policy accepts. */
export function breachesOfCall(project: Project, agent: Agent, demand: CallDemand): Breach[] {
  const keys = keysNamed(project, demand.tool)
  const custom = project.toolset.tools.filter(
    ({ id, source }) => source !== "mcp" && (matchesWildcard(demand.tool, id) || standsIn(project, id, keys)),
  )
  return [
    ...keys.flatMap((key) => breachesOfKey(project, agent, key, demand)),
    ...custom.flatMap((tool) => breachOfCustomTool(project, agent, tool, demand) ?? []),
  ]
}

/** The keys that OpenCode itself checks: those of built-in and MCP tools, and those that belong to no tool. */
function keysNamed(project: Project, name: string): string[] {
  const { builtIns, otherKeys } = project.opencode
  const own = builtIns.filter(({ id, conditional }) => id === name || (!conditional && matchesWildcard(name, id)))
  const mcp = project.access.kindOf(name) === "custom" ? [] : mcpKeysNamed(project, name)
  return unique([...own.map(({ key }) => key), ...otherKeys.filter((key) => key === name), ...mcp])
}

/** Where an MCP server's tools are not known, a wildcard stands for itself and for the keys that the rules name. */
function mcpKeysNamed(project: Project, name: string): string[] {
  if (!isMcpKey(project, name)) return []
  if (!hasWildcard(name)) return [name]
  const servers = unlistedServers(project)
  const keys = [
    name,
    ...servers.map(({ prefix }) => `${prefix}*`),
    ...project.permissions.written.map(({ key }) => key),
  ]
  const unknown = keys.filter((key) => servers.some(({ prefix, disabled }) => !disabled && key.startsWith(prefix)))
  const known = project.toolset.tools.filter(({ source }) => source === "mcp").map(({ id }) => id)
  return [...known, ...unknown].filter((key) => matchesWildcard(name, key))
}

const standsIn = ({ opencode }: Project, id: string, keys: readonly string[]): boolean =>
  opencode.builtIns.some((builtIn) => builtIn.id === id && keys.includes(builtIn.key))

function breachesOfKey(project: Project, agent: Agent, key: string, demand: CallDemand): Breach[] {
  const direct = directBreach(project, agent, key, demand)
  if (direct) return [direct]
  const aim = aimOf(project, key)
  const call = findText({ all: [demand.pattern], none: demand.except }, subjectOf(project.opencode, key))
  if (!aim || typeof call === "string") return []
  const routes = routesTo(project, agent, aim, call.text).map((route) => breachBy(project, route))
  return aim === "run" ? [...routes, ...respelling(project, agent, call.text, demand.limit)] : routes
}

/** A call of the built-in or MCP tool itself that the rules let through. */
export function directBreach(
  project: Project,
  agent: Agent,
  key: string,
  demand: Omit<CallDemand, "tool" | "writtenTool">,
  counts: (rule: PermissionRule) => boolean = () => true,
): Breach | undefined {
  const { access, opencode } = project
  const { pattern, limit } = demand
  const except = [...demand.except, ...blockedByPolicies(project, key)]
  const builtIns = opencode.builtIns.filter((tool) => tool.key === key)
  const tool = builtIns.find(({ id }) => access.kindOf(id) === "built-in" && access.offered(agent, id))
  if (builtIns.length > 0 && !tool) return undefined
  const usual = builtIns.length > 0 ? builtIns.filter(({ conditional }) => !conditional).map(({ id }) => id) : [key]
  if (usual.length > 0 && usual.every((id) => project.toolset.plugins.refusesAll(id, pattern))) return undefined
  const isTooLoose = (rule: PermissionRule): boolean =>
    isLooser(rule.action, limit) && !rule.housekeeping && counts(rule)
  const book = rulebooks(project).of(agent)
  const last = book.findLast(key, pattern, isTooLoose, except)
  // The mend goes after the last written rule. Among defaults, the plainest input is the best example.
  const found = last && !last.rule.span ? book.find(key, pattern, isTooLoose, except) : last
  if (!found || !isLooser(access.match(agent, key, found.input).action, limit)) return undefined
  return {
    how: `${doing(project, key, found.input)} ${manner(found.rule.action)}`,
    advice: tighten(project, found.rule, key, pattern, demand),
    cause: [key, ...causeOf(found.rule)],
    span: found.rule.span,
    tightening: tighteningFor(agent, key, found.rule, demand),
  }
}

/** The rules that put the limit on the calls which `decider` lets through, and keep the policy's exceptions to it. */
function tighteningFor(
  agent: Agent,
  key: string,
  decider: PermissionRule,
  { pattern, limit, except, isOwn }: Omit<CallDemand, "tool" | "writtenTool">,
): Tightening {
  const limited = covers(pattern, decider.pattern) ? decider.pattern : pattern
  const kept = except.filter((other) => decider.action === "allow" && overlaps(other, limited))
  const patterns = [[limited, limit] as const, ...kept.map((other) => [other, "allow"] as const)]
  return { agent: isOwn || decider.agent !== undefined ? agent : undefined, key, decider, patterns }
}

/** The inputs that OpenCode's own policies deny whatever the rules say. */
function blockedByPolicies({ permissions: { policies } }: Project, key: string): string[] {
  const final = policies.slice(policies.findLastIndex(({ action }) => action === "allow") + 1)
  return final.flatMap(({ pattern }) => (pattern.startsWith(`${key}:`) ? pattern.slice(key.length + 1) : []))
}

function doing({ opencode }: Project, key: string, input: string): string {
  const subject = subjectOf(opencode, key)
  if (subject === "command") return `run ${code(input)}`
  if (subject === "path") return `${key === "read" ? "read" : "change"} ${code(input)}`
  if (subject === "url") return `fetch ${code(input)}`
  if (subject === "folder") return `reach ${code(input)}`
  return subject === "none" || input === "example" ? `call ${code(key)}` : `call ${code(key)} with ${code(input)}`
}

/** In an open shell a rule holds only for the spelling that it names. */
function respelling(project: Project, agent: Agent, command: string, limit: Action): Breach[] {
  const { shellTool } = project.opencode
  const line = `env ${command}`
  const { openedBy } = shellOf(project, agent)
  if (project.toolset.plugins.refusesAll(shellTool, line)) return []
  if (!openedBy || !isLooser(project.access.match(agent, shellTool, line).action, limit)) return []
  const how = `write it as ${code(line)}`
  return [{ ...breachBy(project, { kind: "open-shell", how, rule: openedBy }), mild: true }]
}

function breachOfCustomTool(project: Project, agent: Agent, tool: Tool, demand: CallDemand): Breach | undefined {
  if (!project.access.offered(agent, tool.id) || project.toolset.plugins.refusesAll(tool.id, demand.pattern))
    return undefined
  const { effects } = tool.behaviour
  if (demand.limit === "ask" && isCatchAll(demand.pattern) && isPromptedByBranch(project, agent, effects))
    return undefined
  const asks = tool.behaviour.asks.filter(
    ({ protects, permission }) => protects === "always" && permission !== undefined,
  )
  const leaks = asks.map((ask) => ({ ask, leak: leakOf(project, agent, ask, demand) }))
  if (leaks.some(({ leak }) => !leak)) return undefined
  const [first] = leaks
  if (!first?.leak) {
    const fault = tool.behaviour.asks.map(faultOf).find(Boolean)
    const key = project.access.keyOf(tool.id)
    const rule = code(project.opencode.ruleText(key, demand.pattern, demand.limit))
    const isBlanket = demand.limit === "deny" && isCatchAll(demand.pattern)
    const denies = demand.limit === "ask" ? keepDenies(project, key, demand.pattern) : ""
    const advice = isBlanket
      ? `Make ${rule} the last rule that matches the tool.`
      : andThen(fault?.[1] ?? askToAdd(project, tool, key), `Add the rule ${rule}${denies}.`)
    return {
      how: `call the custom tool ${code(tool.id)}, which ${fault?.[0] ?? "can run without asking"}`,
      advice,
      cause: [],
      span: tool.span,
      tool: tool.id,
    }
  }
  const { ask, leak } = first
  const isFixed = ask.patterns.every(({ constant }) => constant)
  return {
    how: `call the custom tool ${code(tool.id)}${isFixed || isCatchAll(demand.pattern) ? "" : ` with ${code(leak.input)}`} ${manner(leak.rule.action)}`,
    advice: tighten(project, leak.rule, ask.permission ?? tool.id, isFixed ? "*" : demand.pattern, demand),
    cause: causeOf(leak.rule),
    span: leak.rule.span ?? ask.span,
    tool: tool.id,
  }
}

/** Asks on separate branches each protect only some paths, and together all of them. */
const isPromptedByBranch = (project: Project, agent: Agent, effects: readonly Effect[]): boolean =>
  effects.length > 0 && effects.every((effect) => isGated(project, agent, effect))

/** An ask is as strict as the strictest of its patterns, so it leaks only if each of them does. */
function leakOf(
  project: Project,
  agent: Agent,
  { permission = "", patterns }: Ask,
  demand: CallDemand,
): Decision | undefined {
  const book = rulebooks(project).of(agent)
  const isTooLoose = (rule: PermissionRule): boolean => isLooser(rule.action, demand.limit)
  const leaks = patterns.map(({ text, constant }) => {
    if (!constant)
      return book.find(
        permission,
        text.replace("*", () => demand.pattern),
        isTooLoose,
        demand.except,
      )
    const rule = book.decide(permission, text)
    return rule && isTooLoose(rule) ? { input: text, rule } : undefined
  })
  return leaks.every(Boolean) ? leaks[0] : undefined
}
