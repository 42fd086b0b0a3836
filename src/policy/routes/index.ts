import type { Agent, PermissionRule } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import type { Span } from "../../facts/source.js"
import type { Effect, Flow, Tool } from "../../facts/tool.js"
import { remember } from "../../util/remember.js"
import { isGated } from "../approval.js"
import { openFlows } from "../behaviour.js"
import { firstFew, groupsOf } from "../groups.js"
import { oncePerProject, OUTSIDE_KEY, rulebooks } from "../rulebook.js"
import { sampleOf } from "../wildcards/sample.js"
import { code, toolName } from "../wording.js"
import type { Aim } from "./commands.js"
import { hasBuiltIn, MOST_ROUTES, shellOf } from "./shell.js"

/** Another way to the same result, with no prompt. `how` continues "the agent can". */
export type Route = RuleRoute | ToolRoute

/** A route that an `allow` opens. */
export interface RuleRoute {
  readonly kind: "open-shell" | "search" | "command" | "escape" | "subagent" | "attachment"
  readonly how: string
  readonly rule: PermissionRule
  /** Set where a custom tool asks under a key of its own. */
  readonly key?: string
}

/** A route through the code of a custom tool. */
export interface ToolRoute {
  readonly kind: "tool"
  readonly how: string
  readonly tool: Tool
  readonly effect: Effect
  readonly argument: string
}

/** The key under which the route's call is checked. The rule that allows it may have a wildcard for a key. */
export function keyOfRoute({ opencode }: Project, { kind, key }: RuleRoute): string {
  if (kind === "subagent" || kind === "attachment") return opencode.subagentTool
  if (kind === "search") return "grep"
  return key ?? opencode.shellTool
}

/** The rule or the code that opens a route. Absent where OpenCode's defaults do. */
export const spanOf = (route: Route): Span | undefined => (route.kind === "tool" ? route.effect.span : route.rule.span)

export function aimOf({ opencode }: Project, key: string): Aim | undefined {
  if (key === opencode.shellTool) return "run"
  return AIMS.get(key)
}

const AIMS = new Map<string, Aim>([
  ["read", "read"],
  ["edit", "write"],
  [OUTSIDE_KEY, "outside"],
  ["webfetch", "fetch"],
])

/** The ways to reach `input` that pass by the rules of its own tool. The most direct come first. */
export function routesTo(project: Project, agent: Agent, aim: Aim, input: string): readonly Route[] {
  const shell = shellOf(project, agent)
  const commands = shell
    .reaching(aim, aim === "outside" ? outsideFile(input) : input)
    .filter(({ input: line }) => !project.toolset.plugins.intercept(project.opencode.shellTool, line).refusal?.certain)
    .map(({ input: line, rule }): Route => {
      return { kind: rule === shell.openedBy ? "open-shell" : "command", how: `run ${code(line)}`, rule }
    })
  const byAim = remember(standingRoutes(project), agent, () => new Map<Aim, Route[]>())
  const anywhere = remember(byAim, aim, () => routesForAnyInput(project, agent, aim))
  const isInProject = !/^(\.\.|~|\/|\$HOME)/.test(input)
  const standing = [
    ...anywhere,
    ...(isInProject ? projectWideRoutes(project, agent, aim, anywhere) : []),
    ...attachmentRoutes(project, agent, aim),
  ]
  if (commands.length === 0) return standing
  const opening = new Set(commands.map((route) => route.kind !== "tool" && route.rule))
  const isRepeat = (route: Route): boolean =>
    (route.kind === "escape" || route.kind === "open-shell") && opening.has(route.rule)
  return [...commands, ...standing.filter((route) => !isRepeat(route))]
}

const standingRoutes = oncePerProject(() => new Map<Agent, Map<Aim, Route[]>>())

const outsideFile = (folder: string): string =>
  `${folder.replace(/\/?\*+$/, "")}/${folder === "/etc/*" ? "passwd" : "notes.txt"}`

function routesForAnyInput(project: Project, agent: Agent, aim: Aim): Route[] {
  const shell = shellOf(project, agent)
  // A list of denied commands in an open shell guards against slips, and only a second shell invites those.
  if (shell.openedBy && aim === "run") return toolRoutes(project, agent, aim, isCommandLine)
  const routes = toolRoutes(project, agent, aim)
  const canSearch = aim === "read" && hasBuiltIn(project, agent, "grep")
  const search = canSearch ? rulebooks(project).of(agent).decide("grep", ".") : undefined
  if (search?.action === "allow")
    routes.push({ kind: "search", how: "print the file's lines with the `grep` tool", rule: search })
  if (shell.openedBy)
    routes.push({ kind: "open-shell", how: "run any command that is not listed", rule: shell.openedBy })
  routes.push(...project.toolset.tools.flatMap((tool) => chainedRoutes(project, agent, tool)))
  for (const { input, rule } of shell.escapes())
    routes.push({ kind: "escape", how: `start any program, as in ${code(input)}`, rule })
  return routes
}

/** `@path` in a subagent's prompt attaches the file, and only the rules for starting the subagent are asked. */
function attachmentRoutes(project: Project, agent: Agent, aim: Aim): Route[] {
  const { attachesMentionedFiles, subagentTool } = project.opencode
  const [first] = attachesMentionedFiles && (aim === "read" || aim === "outside") ? delegationsOf(project, agent) : []
  const how = `write \`@\` and the path in a ${code(subagentTool)} prompt, which hands the file to the subagent`
  return first ? [{ kind: "attachment", how, rule: first.rule }] : []
}

/** What a flow gives the model, if it serves the aim. */
function powerOf({ sink, hazard, effect }: Flow, aim: Aim): string | undefined {
  if (sink === "shell") return "run any command"
  if (hazard.kind === "code" && hazard.inBrowser) return aim === "fetch" ? "make a browser fetch any URL" : undefined
  if (sink === "code") return "run any code"
  if (hazard.kind === "host") return aim === "fetch" ? "fetch any URL" : undefined
  if (hazard.kind !== "path") return undefined
  return aim === "outside" || aim === (hazard.access === "read" ? "read" : "write")
    ? `${hazard.access} ${(effect.path ?? "*").endsWith("*") ? "any file" : "files in any folder"}`
    : undefined
}

/** A pattern such as `*.md`, where the code puts an ending after the model's text. */
export const reachableNames = ({ path = "" }: Effect): string | undefined => /\*\.\w+$/.exec(path)?.[0]

const isCommandLine = ({ hazard }: Flow): boolean => hazard.kind === "command"

function toolRoutes(project: Project, agent: Agent, aim: Aim, counts: (flow: Flow) => boolean = () => true): Route[] {
  return project.toolset.tools.flatMap((tool): Route[] => {
    const flows = openFlows(tool).filter(
      (one) => counts(one) && powerOf(one, aim) && !isGated(project, agent, one.effect),
    )
    if (flows.length === 0 || !project.access.offered(agent, tool.id)) return []
    const widest = flows.find(isCommandLine) ?? flows.find(({ effect }) => !reachableNames(effect))
    const chosen = widest ? [widest] : groupsOf(flows, ({ effect }) => reachableNames(effect)).map(([first]) => first)
    return chosen.map((flow) => throughTool(powerOf(flow, aim) ?? "", tool, flow.effect, flow.argument))
  })
}

/** A tool that is kept inside the project still reaches the files there that the rules protect. */
function projectWideRoutes(project: Project, agent: Agent, aim: Aim, known: readonly Route[]): Route[] {
  if (aim !== "read" && aim !== "write") return []
  return project.toolset.tools.flatMap((tool): Route[] => {
    const effect = tool.behaviour.effects.find(
      (one) => one.spansProject && one.capability === `file-${aim}` && !isGated(project, agent, one),
    )
    if (!effect || known.some((route) => route.kind === "tool" && route.tool === tool && !reachableNames(route.effect)))
      return []
    const route = throughTool(`${aim} any file of the project`, tool, effect, effect.steeredBy[0] ?? "")
    return project.access.offered(agent, tool.id) ? [route] : []
  })
}

function throughTool(doing: string, tool: Tool, effect: Effect, argument: string): Route {
  return { kind: "tool", how: `${doing} through ${toolName(tool)}`, tool, effect, argument }
}

/** What a custom tool asks about is not split into commands, so a star in an allow also admits a second one. */
function chainedRoutes(project: Project, agent: Agent, tool: Tool): Route[] {
  const flow = openFlows(tool).find((one) => isCommandLine(one) && isGated(project, agent, one.effect))
  const key = flow?.effect.gates[0]?.[0]?.permission
  if (key === undefined || !project.access.offered(agent, tool.id)) return []
  const listed = rulebooks(project)
    .of(agent)
    .under(key)
    .filter(({ action, pattern }) => action === "allow" && pattern.endsWith("*"))
  return firstFew(listed, MOST_ROUTES, (rule): Route | undefined => {
    const line = `${sampleOf(rule.pattern, "command")} && id`
    if (project.access.call(agent, tool.id, line).decidedBy !== rule) return undefined
    return {
      kind: "escape",
      how: `run ${code(line)} through ${toolName(tool)}, as its ask is not split`,
      rule,
      key,
    }
  })
}

/** A subagent that an agent can start with no prompt, and the rule that lets it. */
export interface Delegation {
  readonly worker: Agent
  readonly rule: PermissionRule
}

/** A subagent starts from the top-level rules, not from its caller's. */
export function delegationsOf(project: Project, agent: Agent): Delegation[] {
  return remember(delegations(project), agent, () => {
    const { subagentTool } = project.opencode
    const book = rulebooks(project).of(agent)
    const isGranted = book.under(subagentTool).some((rule) => rule.agent !== undefined && rule.key === subagentTool)
    if ((agent.mode === "subagent" && !isGranted) || !hasBuiltIn(project, agent, subagentTool)) return []
    return rulebooks(project).agents.flatMap((worker) => {
      const rule = worker !== agent && worker.mode !== "primary" ? book.decide(subagentTool, worker.name) : undefined
      return rule?.action === "allow" ? [{ worker, rule }] : []
    })
  })
}

const delegations = oncePerProject(() => new Map<Agent, Delegation[]>())
