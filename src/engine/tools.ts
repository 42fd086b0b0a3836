import type { Agent, PermissionRule } from "../facts/permissions.js"
import type { Layout, Project } from "../facts/project.js"
import type { Capability, Tool } from "../facts/tool.js"
import { WHY_UNASKED } from "../opencode/access/custom.js"
import { isApproved } from "../policy/approval.js"
import { faultOf } from "../policy/asking.js"
import { groupsOf, unique } from "../policy/groups.js"
import { mcpIds } from "../policy/keys.js"
import { isBuiltInId, OUTSIDE_KEY, rulebooks } from "../policy/rulebook.js"
import { type Outcome, OUTCOMES, standingOf } from "../policy/standing.js"
import { compare } from "../util/compare.js"
import { relativePath } from "../workspace/paths.js"
import { asCautions, type Caution, doubtsAboutTools, doubtsAboutVerdicts } from "./cautions.js"
import { listHandoffs } from "./handoffs.js"
import { type LaunchEntry, listLaunches } from "./launches.js"
import { maskAll } from "./mask.js"
import { type Place, placeOf } from "./place.js"
import type { HandoffSummary } from "./result.js"
import { summariseUpgrade, type UpgradeSummary } from "./upgrade.js"
import { type Analysis, Workspace, type WorkspaceOptions } from "./workspace.js"

/** What happens when one agent calls a tool. The place is that of the deciding rule, where one is written. */
export interface AgentAccess extends Partial<Place> {
  readonly agent: string
  readonly outcome: Outcome
  /** Inputs that get another outcome. */
  readonly except: readonly { readonly pattern: string; readonly outcome: Outcome }[]
}

/** One capability of a tool. */
export interface Reach {
  readonly capability: Capability
  /** The programs or hosts that the code fixes. */
  readonly targets: readonly string[]
  readonly steeredBy: readonly string[]
  /** Of those, the arguments that can do harm there, and that nobody is asked about. */
  readonly unchecked: readonly string[]
}

export interface ToolEntry extends Place {
  readonly id: string
  readonly source: Tool["source"]
  readonly replacesBuiltIn: boolean
  readonly capabilities: readonly Capability[]
  readonly reach: readonly Reach[]
  /** Why an ask in its code does not always stop it. */
  readonly askFault?: string
  /** Some of its code could not be followed. */
  readonly partial: boolean
  readonly handoffs: readonly HandoffSummary[]
  readonly access: readonly AgentAccess[]
}

/** One project's tools under one version of OpenCode. */
export interface Inventory {
  readonly root: string
  readonly opencode: readonly [1 | 2]
  readonly opencodeReason?: string
  readonly agents: readonly string[]
  readonly tools: readonly ToolEntry[]
  /** The built-ins that reach furthest, `external_directory`, and the tools of MCP servers. */
  readonly builtIns: readonly { readonly id: string; readonly access: readonly AgentAccess[] }[]
  /** All else that acts with no prompt: commands, servers, formatters, plugins and their hooks. */
  readonly launches: readonly LaunchEntry[]
  /** What makes the lists incomplete or beside the point: unread files, tools that are not loaded, plugin hooks. */
  readonly cautions: readonly Caution[]
  /** On the newer version's entry, where both were analysed. */
  readonly upgrade?: UpgradeSummary
}

/** @throws {UsageError} if there is no project at, below or above the path. */
export function projectsNear(workspace: Workspace, path: string): Layout[] {
  const below = workspace.projects([path])
  return below.length > 0 ? below : [workspace.projectAt(path)]
}

/** @throws {UsageError} if there is no project at, below or above the path. */
export function listTools(path: string, options: WorkspaceOptions): Inventory[] {
  const workspace = new Workspace(options)
  return projectsNear(workspace, path).flatMap((layout) => {
    const analysis = workspace.analyse(layout)
    const upgrade = summariseUpgrade(analysis)
    const inventories = analysis.versions.map((project): Inventory => ({
      root: relativePath(workspace.cwd, layout.root),
      opencode: [project.opencode.major],
      ...(analysis.reason && { opencodeReason: analysis.reason }),
      ...new InventoryBuilder(analysis, project).lists(),
      ...(upgrade && project === analysis.versions.at(-1) && { upgrade }),
    }))
    // A slice of a string keeps the whole file's text alive; a clone does not.
    return structuredClone(maskAll(inventories, analysis.mask))
  })
}

class InventoryBuilder {
  private readonly agents: readonly Agent[]

  constructor(
    private readonly analysis: Analysis,
    private readonly project: Project,
  ) {
    this.agents = rulebooks(project).agents
  }

  lists(): Pick<Inventory, "agents" | "tools" | "builtIns" | "launches" | "cautions"> {
    const tools = this.project.toolset.tools.toSorted((a, b) => compare(a.id, b.id))
    return {
      agents: this.agents.map(({ name }) => name),
      tools: tools.map((tool) => this.entry(tool)),
      builtIns: this.builtIns(),
      launches: listLaunches(this.analysis, this.project),
      cautions: asCautions(this.analysis, [...doubtsAboutTools(this.project), ...doubtsAboutVerdicts(this.project)]),
    }
  }

  private entry(tool: Tool): ToolEntry {
    const { effects, flows, asks, partial } = tool.behaviour
    const open = flows.filter((flow) => !isApproved(this.project, tool, flow))
    const reach = groupsOf(effects, ({ capability }) => capability).map((same): Reach => {
      const [{ capability }] = same
      const unchecked = unique(open.flatMap((flow) => (flow.effect.capability === capability ? flow.argument : [])))
      const steeredBy = unique([...same.flatMap((effect) => effect.steeredBy), ...unchecked])
      const targets = unique(same.flatMap(({ target }) => target ?? []))
      return { capability, targets, steeredBy, unchecked }
    })
    reach.sort((a, b) => compare(a.capability, b.capability))
    const isPatchy = asks.some(({ protects }) => protects === "sometimes")
    const access = this.access(tool.id)
    const fault = asks.map(faultOf).find(Boolean)?.[0] ?? (isPatchy ? WHY_UNASKED.sometimes : undefined)
    return {
      id: tool.id,
      ...placeOf(this.analysis, tool.span),
      source: tool.source,
      replacesBuiltIn: isBuiltInId(this.project.opencode, tool.id),
      capabilities: reach.map(({ capability }) => capability),
      reach,
      ...(fault !== undefined && access.some(({ outcome }) => outcome === "runs") && { askFault: fault }),
      partial,
      handoffs: listHandoffs(this.analysis, tool.behaviour),
      access,
    }
  }

  private builtIns(): Inventory["builtIns"] {
    const { opencode, permissions, access } = this.project
    const builtIns = [opencode.shellTool, "read", "edit", "grep", "webfetch", opencode.subagentTool]
    const keys = permissions.written.map(({ key }) => key)
    const mcp = mcpIds(this.project, keys)
    const ids = [...builtIns.filter((id) => access.kindOf(id) === "built-in"), OUTSIDE_KEY, ...mcp]
    return ids.map((id) => ({ id, access: this.access(id) }))
  }

  private access(id: string): AgentAccess[] {
    const exception = ({ pattern, action }: PermissionRule): AgentAccess["except"][number] => ({
      pattern,
      outcome: OUTCOMES[action],
    })
    return this.agents.map((agent) => {
      const { outcome, decidedBy, exceptions } = standingOf(this.project, agent, id)
      const place = decidedBy?.span && placeOf(this.analysis, decidedBy.span)
      return { agent: agent.name, outcome, ...place, except: exceptions.map(exception) }
    })
  }
}
