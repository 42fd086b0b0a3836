import type { Action, PermissionRule } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import type { Span } from "../../facts/source.js"
import type { Route } from "../routes/index.js"
import { capitalised, code } from "../wording.js"

/** One way in which an agent can do what the policy does not accept. */
export interface Breach {
  /** What the agent does: continues "it can". */
  readonly how: string
  readonly advice: string
  /** The deciding line. Absent where OpenCode's defaults decide. */
  readonly span?: Span
  readonly tool?: string
  /** The call itself is limited as the policy asks, and only a respelling of it gets past. */
  readonly mild?: boolean
}

export const breachBy = ({ how, cure, span, tool }: Route): Breach => ({
  how: `${how}, with no prompt`,
  advice: `${capitalised(cure)}.`,
  span,
  tool: tool?.id,
})

export const manner = (action: Action): string => (action === "allow" ? "with no prompt" : "after a prompt")

/** How to give calls the verdict that the policy asks for, when `decider` gives them a looser one. */
export function tighten(
  { opencode }: Project,
  decider: PermissionRule | undefined,
  key: string,
  pattern: string,
  limit: Action,
): string {
  const rule = code(opencode.ruleText(key, pattern, limit))
  if (!decider?.span) return `Add the rule ${rule}.`
  if (decider.origin === "legacy-tools") return `Replace this \`tools\` entry with the rule ${rule}.`
  return decider.key === key && decider.pattern === pattern
    ? `Change this rule to ${code(limit)}.`
    : `Add ${rule} after this rule.`
}
