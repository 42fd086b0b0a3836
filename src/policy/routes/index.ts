import type { Agent, PermissionRule } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import type { Span } from "../../facts/source.js"
import type { Flow, Tool } from "../../facts/tool.js"
import { remember } from "../../workspace/remember.js"
import { isGated } from "../approval.js"
import { oncePerProject, OUTSIDE_KEY, rulebooks } from "../rulebook.js"
import { isCatchAll } from "../wildcards/search.js"
import { code } from "../wording.js"
import type { Aim } from "./commands.js"
import { hasBuiltIn, shellOf } from "./shell.js"

/** Another way to the same result, with no prompt. */
export interface Route {
  readonly kind: "open-shell" | "command" | "escape" | "search" | "tool" | "subagent"
  /** What the agent does: continues "it can". */
  readonly how: string
  /** What closes it: an order without its capital or full stop. */
  readonly cure: string
  /** The rule or the code that opens it. Absent where OpenCode's defaults do. */
  readonly span?: Span
  readonly tool?: Tool
}

export function aimOf({ opencode }: Project, key: string): Aim | undefined {
  const aims = new Map<string, Aim>([
    [opencode.shellTool, "run"],
    ["read", "read"],
    ["edit", "write"],
    [OUTSIDE_KEY, "outside"],
    ["webfetch", "fetch"],
  ])
  return aims.get(key)
}

/** The ways to reach `input` that pass by the rules of its own tool. The most direct come first. */
export function routesTo(project: Project, agent: Agent, aim: Aim, input: string): Route[] {
  const operand = aim === "outside" ? outsideFile(input) : input
  const commands = shellOf(project, agent)
    .reaching(aim, operand)
    .map(({ input: line, rule }): Route => ({
      kind: "command",
      how: `run ${code(line)}`,
      cure: narrow(rule),
      span: rule.span,
    }))
  const standing = remember(
    remember(standingRoutes(project), agent, () => new Map<Aim, Route[]>()),
    aim,
    () => routesForAnyInput(project, agent, aim),
  )
  return [...commands, ...standing.filter(({ span }) => !span || !commands.some((other) => other.span === span))]
}

const standingRoutes = oncePerProject(() => new Map<Agent, Map<Aim, Route[]>>())

const outsideFile = (folder: string): string =>
  `${folder.replace(/\/?\*$/, "")}/${folder === "/etc/*" ? "passwd" : "notes.txt"}`

const narrow = (rule: PermissionRule): string =>
  `replace the \`allow\` for ${code(rule.pattern)} with the exact commands that are needed`

function routesForAnyInput(project: Project, agent: Agent, aim: Aim): Route[] {
  const { opencode } = project
  const shell = shellOf(project, agent)
  const set = (key: string): string => `set ${code(opencode.ruleText(key, "*", "ask"))}`
  const routes: Route[] = []
  if (shell.openedBy && aim !== "run") {
    const how = `use ${code(opencode.shellTool)}, which runs unlisted commands unasked`
    routes.push({ kind: "open-shell", how, cure: set(opencode.shellTool), span: shell.openedBy.span })
  }
  const search =
    aim === "read" && hasBuiltIn(project, agent, "grep") && rulebooks(project).of(agent).decide("grep", ".")
  if (search && search.action === "allow") {
    routes.push({
      kind: "search",
      how: "print the file's lines with the `grep` tool",
      cure: set("grep"),
      span: search.span,
    })
  }
  routes.push(...toolRoutes(project, agent, aim))
  for (const { input, rule } of shell.escapes()) {
    routes.push({ kind: "escape", how: `start any program, as in ${code(input)}`, cure: narrow(rule), span: rule.span })
  }
  return routes
}

/** What a flow gives the model, if it serves the aim. */
function gift({ sink, hazard }: Flow, aim: Aim): string | undefined {
  if (sink === "shell") return "run any command"
  if (sink === "code") return "run any code"
  if (sink === "url") return aim === "fetch" ? "fetch any URL" : undefined
  if (hazard.kind !== "path") return undefined
  return aim === "outside" || aim === (hazard.access === "read" ? "read" : "write")
    ? `${hazard.access} any file`
    : undefined
}

function toolRoutes(project: Project, agent: Agent, aim: Aim): Route[] {
  return project.toolset.tools.flatMap((tool): Route[] => {
    const flow = openFlows(tool).find((one) => gift(one, aim) && !isGated(project, agent, one.effect))
    if (!flow || !project.access.offered(agent, tool.id)) return []
    const how = `${gift(flow, aim) ?? ""} through the custom tool ${code(tool.id)}`
    const cure = `deny ${code(tool.id)}, or limit what its ${code(flow.argument)} can be`
    return [{ kind: "tool", how, cure, span: flow.effect.span, tool }]
  })
}

/** The flows that an ordinary call reaches. The others need input that breaks the schema, and have their own rule. */
export const openFlows = (tool: Tool): Flow[] =>
  tool.behaviour.flows.filter(({ stoppedBySchema, hazard }) => !stoppedBySchema && hazard.kind !== "raw-object")

/** A subagent starts from the top-level rules, not from its caller's. Naming it in a rule makes that a choice. */
export function delegations(project: Project, agent: Agent, key: string, input: string): Route[] {
  const { subagentTool } = project.opencode
  const books = rulebooks(project)
  const book = books.of(agent)
  const mayDelegate =
    agent.mode !== "subagent" ||
    book.under(subagentTool).some((rule) => rule.agent !== undefined && rule.key === subagentTool)
  if (!mayDelegate || !hasBuiltIn(project, agent, subagentTool)) return []
  return books.agents.flatMap((worker): Route[] => {
    const rule = worker !== agent && worker.mode !== "primary" ? book.decide(subagentTool, worker.name) : undefined
    if (rule?.action !== "allow" || !isCatchAll(rule.pattern)) return []
    if (books.of(worker).decide(key, input)?.action !== "allow") return []
    const how = `hand the work to the subagent ${code(worker.name)}, which does not inherit the rule`
    const cure = `deny ${code(subagentTool)} for this agent, then allow by name the subagents that it should use`
    return [{ kind: "subagent", how, cure, span: rule.span }]
  })
}
