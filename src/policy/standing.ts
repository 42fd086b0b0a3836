import type { Action, Agent, PermissionRule } from "../facts/permissions.js"
import type { Project } from "../facts/project.js"
import type { Tool } from "../facts/tool.js"
import { protects } from "./behaviour.js"
import { unique } from "./groups.js"
import { patternMistakes } from "./patterns/index.js"
import { denyingPolicies, isWritten, rulebooks } from "./rulebook.js"
import { isCatchAll } from "./wildcards/search.js"

/** A `refused` tool is offered to the model, and then turns its calls down. */
export type Outcome = "runs" | "prompts" | "refused" | "hidden"

export const OUTCOMES: Record<Action, Outcome> = { allow: "runs", ask: "prompts", deny: "refused" }

/** What happens when one agent calls one tool. */
export interface Standing {
  /** For an input that no narrower pattern names. */
  readonly outcome: Outcome
  readonly decidedBy?: PermissionRule
  /** The narrower rules that give some inputs another outcome. */
  readonly exceptions: readonly PermissionRule[]
}

/** No pattern matches it but by a wildcard. */
const ANY_INPUT = "*"

/** For the id of any tool, or a key that belongs to none, such as `external_directory`. */
export function standingOf(project: Project, agent: Agent, id: string): Standing {
  const { access, toolset } = project
  if (access.kindOf(id) !== undefined && !access.offered(agent, id))
    return { outcome: "hidden", decidedBy: access.call(agent, id, "").decidedBy, exceptions: [] }
  if (access.kindOf(id) !== undefined && toolset.plugins.refusesAll(id, ANY_INPUT))
    return { outcome: "refused", exceptions: [] }
  const tool = toolset.tools.find((one) => one.id === id)
  return tool ? standingOfTool(project, agent, tool) : standingOfKey(project, agent, access.keyOf(id))
}

function standingOfKey(project: Project, agent: Agent, key: string): Standing {
  const { access } = project
  const { action, decidedBy } = access.match(agent, key, ANY_INPUT)
  const exceptions = narrowRules(project, agent, key).flatMap(({ rule }) => (rule.action === action ? [] : rule))
  const blocking = action === "deny" ? [] : denyingPolicies(project, key)
  return { outcome: OUTCOMES[action], decidedBy, exceptions: [...exceptions, ...blocking] }
}

/** The rules count only as far as the tool's code asks them. */
function standingOfTool(project: Project, agent: Agent, tool: Tool): Standing {
  const { access } = project
  const { action, decidedBy } = access.call(agent, tool.id, ANY_INPUT)
  const keys = unique(tool.behaviour.asks.filter(protects).map(({ permission }) => permission ?? tool.id))
  const exceptions = keys
    .flatMap((key) => narrowRules(project, agent, key))
    .filter(({ rule, input }) => rule.action !== action && access.call(agent, tool.id, input).action === rule.action)
  return { outcome: OUTCOMES[action], decidedBy, exceptions: exceptions.map(({ rule }) => rule) }
}

/** The rules with a pattern that have the last word on some input. */
function narrowRules(project: Project, agent: Agent, key: string): { rule: PermissionRule; input: string }[] {
  const book = rulebooks(project).of(agent)
  return book.under(key).flatMap((rule) => {
    const mistake = isWritten(rule) ? patternMistakes(project).get(rule) : undefined
    const isDead = mistake !== undefined && !mistake.partial
    const input = isCatchAll(rule.pattern) || rule.housekeeping || isDead ? undefined : book.witness(rule, key)
    return input === undefined ? [] : { rule, input }
  })
}
