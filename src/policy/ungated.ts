import type { Project } from "../facts/project.js"
import type { Effect, Tool } from "../facts/tool.js"
import { matchesWildcard } from "../opencode/wildcard.js"
import { agentsOffered, isGated } from "./approval.js"
import { unique } from "./groups.js"
import { openFlows } from "./routes/index.js"
import { isCatchAll } from "./wildcards/search.js"

/** A tool that nobody has decided about, and the dangerous effects that the model steers in it with no prompt. */
export interface UngatedTool {
  readonly tool: Tool
  readonly effects: readonly [Effect, ...Effect[]]
  /** Guards limit what the model can choose, such as a file's name inside one folder. */
  readonly isConfined: boolean
}

export function findUngatedTools(project: Project): UngatedTool[] {
  const ungated = project.toolset.tools.flatMap((tool): UngatedTool[] => {
    const steered = steeredEffects(tool)
    if (steered.length === 0 || isNamed(project, tool)) return []
    const agents = agentsOffered(project, tool)
    const [first, ...others] = steered.filter((effect) => agents.some((agent) => !isGated(project, agent, effect)))
    if (!first) return []
    const effects: UngatedTool["effects"] = [first, ...others]
    return [{ tool, effects, isConfined: !openFlows(tool).some(({ effect }) => effects.includes(effect)) }]
  })
  // An ask in the code serves every id that the tool has.
  return ungated.filter(({ tool }) => !ungated.some((other) => other.tool.id === tool.aliasOf))
}

/** An operand of a fixed program is not a shell, and data handed to fixed code is not code. */
function steeredEffects(tool: Tool): Effect[] {
  const runs = openFlows(tool).filter(({ sink }) => sink === "shell" || sink === "code")
  const writes = tool.behaviour.effects.filter(
    ({ capability, steeredBy }) => (capability === "file-write" || capability === "sql-write") && steeredBy.length > 0,
  )
  return unique([...runs.map(({ effect }) => effect), ...writes])
}

function isNamed({ permissions, access }: Project, tool: Tool): boolean {
  const names = [tool.id, access.keyOf(tool.id), ...tool.behaviour.asks.flatMap(({ permission }) => permission ?? [])]
  return permissions.written.some(({ key }) => !isCatchAll(key) && names.some((name) => matchesWildcard(key, name)))
}
