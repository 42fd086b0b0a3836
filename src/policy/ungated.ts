import type { Project } from "../facts/project.js"
import type { Effect, Tool } from "../facts/tool.js"
import { matchesWildcard } from "../opencode/wildcard.js"
import { agentsOffered, isGated } from "./approval.js"
import { askedKeys, isWrite, openFlows } from "./behaviour.js"
import { unique } from "./groups.js"
import { isCatchAll } from "./wildcards/search.js"

/** A tool that nobody has decided about, and the dangerous effects that the model steers in it with no prompt. */
export interface UngatedTool {
  readonly tool: Tool
  readonly effects: readonly [Effect, ...Effect[]]
  /** The arguments that reach those effects unguarded, or else all that reach them. */
  readonly through: readonly string[]
  /** Guards limit what the model can choose, such as any path inside the project. */
  readonly isConfined: boolean
}

export function findUngatedTools(project: Project): UngatedTool[] {
  const ungated = project.toolset.tools.flatMap((tool): UngatedTool[] => {
    const steered = steeredEffects(tool)
    if (steered.length === 0 || isNamed(project, tool) || isUnconfigured(project, tool)) return []
    const agents = agentsOffered(project, tool)
    const [first, ...others] = steered.filter((effect) => agents.some((agent) => !isGated(project, agent, effect)))
    if (!first) return []
    const effects: UngatedTool["effects"] = [first, ...others]
    const open = openFlows(tool).filter(({ effect }) => effects.includes(effect))
    const through =
      open.length > 0 ? open.map(({ argument }) => argument) : effects.flatMap(({ steeredBy }) => steeredBy)
    return [{ tool, effects, through: unique(through), isConfined: open.length === 0 }]
  })
  // An ask in the code serves every id that the tool has.
  return ungated.filter(({ tool }) => !ungated.some((other) => other.tool.id === tool.aliasOf))
}

/** A path in which the code fixes no folder of its own and no part of the name. */
const WHOLE_PATH = /^([^/]*(worktree|directory|cwd\(\))\/)?\*$/

/** An operand of a fixed program is not a shell, and naming a file in the tool's own folder is not steering a write. */
function steeredEffects(tool: Tool): Effect[] {
  const open = openFlows(tool).filter(({ sink, effect }) => sink === "shell" || sink === "code" || isWrite(effect))
  const guarded = tool.behaviour.effects.filter(
    (effect) => isWrite(effect) && effect.steeredBy.length > 0 && WHOLE_PATH.test(effect.path ?? "*"),
  )
  return unique([...open.map(({ effect }) => effect), ...guarded])
}

function isNamed({ permissions, access }: Project, tool: Tool): boolean {
  const names = [tool.id, access.keyOf(tool.id), ...askedKeys(tool)]
  return permissions.written.some(({ key }) => !isCatchAll(key) && names.some((name) => matchesWildcard(key, name)))
}

/** The rules for the tools of a server package are written by whoever adds that server to a config. */
const isUnconfigured = ({ permissions }: Project, { id, source }: Tool): boolean =>
  source === "mcp" && !permissions.mcpServers.some(({ prefix }) => id.startsWith(prefix))
