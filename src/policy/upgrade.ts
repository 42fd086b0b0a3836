import type { Agent, Verdict } from "../facts/permissions.js"
import type { Project } from "../facts/project.js"
import type { Tool, Toolset } from "../facts/tool.js"
import { toolNamed } from "../opencode/access/names.js"
import { groupsOf, unique } from "./groups.js"
import { mcpIds } from "./keys.js"
import { isBuiltInId, isLooser, OUTSIDE_KEY, rulebooks, subjectOf } from "./rulebook.js"
import { sampleOf } from "./wildcards/sample.js"

/** A custom tool that the newer version does not load. */
export interface VanishedTool {
  readonly tool: Tool
  /** The built-in that the model gets in its place. */
  readonly builtIn?: string
}

/** A call that the newer version lets through more easily. */
export interface Loosening {
  /** As the newer version names it. */
  readonly tool: string
  readonly input: string
  readonly agents: readonly string[]
  readonly before: Verdict
  readonly after: Verdict
}

export interface Upgrade {
  readonly vanished: readonly VanishedTool[]
  /** Plugin hooks that stop running, with any guard in them. */
  readonly lostHooks: Toolset["hooks"]
  readonly lostAgents: readonly Agent[]
  readonly loosened: readonly Loosening[]
}

/** What a project loses when it moves from one version of OpenCode to the next. */
export function compareVersions(old: Project, next: Project): Upgrade {
  const successorOf = ({ name }: Agent): Agent | undefined => rulebooks(next).agents.find((one) => one.name === name)
  const { agents } = rulebooks(old)
  const loosened = agents.flatMap((agent) => {
    const successor = successorOf(agent)
    return successor ? looseningsFor({ project: old, agent }, { project: next, agent: successor }) : []
  })
  const stillLoaded = new Set(next.toolset.hooks.map(({ span }) => span.file))
  return {
    vanished: old.toolset.tools
      .filter(({ id, source }) => source !== "mcp" && next.access.kindOf(id) !== "custom")
      .map((tool) => ({ tool, builtIn: builtInFor(old, next, tool) })),
    lostHooks: old.toolset.hooks.filter(({ span }) => !stillLoaded.has(span.file)),
    lostAgents: agents.filter((agent) => !successorOf(agent)),
    loosened: groupsOf(loosened, causeOf).map((same) => ({
      ...same[0],
      agents: unique(same.flatMap((one) => one.agents)),
    })),
  }
}

function builtInFor(old: Project, next: Project, { id }: Tool): string | undefined {
  const name = toolNamed(id, next.opencode)
  const wasReplacement = isBuiltInId(old.opencode, id)
  return wasReplacement && next.access.kindOf(name) === "built-in" ? name : undefined
}

/** Calls that the same two rules decide are one change. */
function causeOf({ tool, before, after }: Loosening): string {
  const deciders = [before, after].map(({ action, decidedBy }) => [action, decidedBy?.span, decidedBy?.pattern])
  return JSON.stringify([tool, before.check?.key, deciders])
}

interface Side {
  readonly project: Project
  readonly agent: Agent
}

function looseningsFor(old: Side, next: Side): Loosening[] {
  return toolsToCompare(old.project, next.project).flatMap((id) => {
    const isKept = next.project.access.kindOf(id) === "custom"
    const tool = isKept ? id : toolNamed(id, next.project.opencode)
    return inputsToTry(old, id, next, tool).flatMap((input) => {
      const [before, after] = [verdictOn(old, id, input), verdictOn(next, tool, input)]
      return isLooser(after.action, before.action) ? { tool, input, agents: [old.agent.name], before, after } : []
    })
  })
}

const verdictOn = ({ project: { access }, agent }: Side, tool: string, input: string): Verdict =>
  tool === OUTSIDE_KEY ? access.match(agent, tool, input) : access.call(agent, tool, input)

/** What both versions offer: one built-in for each key, the custom tools, and the MCP tools that a rule tells apart. */
function toolsToCompare(old: Project, next: Project): string[] {
  const builtIns = groupsOf(
    old.opencode.builtIns.filter(({ conditional }) => !conditional),
    ({ key }) => key,
  ).map(([{ id }]) => id)
  const named = [...old.permissions.written, ...next.permissions.written].map(({ key }) => key)
  const mcp = mcpIds(old, named)
  const isInNext = (id: string): boolean =>
    next.access.kindOf(id) === "custom" ||
    next.access.kindOf(id) === "mcp" ||
    next.opencode.builtIns.some((tool) => tool.id === toolNamed(id, next.opencode) && !tool.conditional)
  return [...unique([...builtIns, ...old.toolset.tools.map(({ id }) => id), ...mcp]).filter(isInNext), OUTSIDE_KEY]
}

/** The versions differ in which commands they notice leaving the project. */
const OUTSIDE_COMMAND = "cat /etc/passwd"

/** One input for each rule that decides something in either version. */
function inputsToTry(old: Side, oldTool: string, next: Side, nextTool: string): string[] {
  const [oldKey, nextKey] = [old.project.access.keyOf(oldTool), next.project.access.keyOf(nextTool)]
  const [oldBook, nextBook] = [rulebooks(old.project).of(old.agent), rulebooks(next.project).of(next.agent)]
  const subject = subjectOf(old.project.opencode, oldKey)
  const witnesses = [
    ...oldBook.under(oldKey).flatMap((rule) => (rule.action === "allow" ? [] : (oldBook.witness(rule, oldKey) ?? []))),
    ...nextBook
      .under(nextKey)
      .flatMap((rule) => (rule.action === "deny" || rule.housekeeping ? [] : (nextBook.witness(rule, nextKey) ?? []))),
  ]
  // A whole call costs a pass over the rules, so it is made only where the rules alone show a change, or cannot tell.
  const mayDiffer = (input: string): boolean =>
    (subject === "path" && input.startsWith("../")) ||
    isLooser(nextBook.decide(nextKey, input)?.action ?? "ask", oldBook.decide(oldKey, input)?.action ?? "ask")
  const isGuardedOutside = subject === "command" && verdictOn(next, OUTSIDE_KEY, "/etc/*").action !== "allow"
  return unique([
    sampleOf("*", subject),
    ...witnesses.filter(mayDiffer),
    ...(isGuardedOutside ? [OUTSIDE_COMMAND] : []),
  ])
}
