import type { Action, PermissionRule } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import type { Span } from "../../facts/source.js"
import type { Tightening } from "../mends/tighten.js"
import { keepDenies } from "../new-rules.js"
import { curesFor, keysWithPatterns } from "../routes/cures.js"
import { spanOf, type Route, type RuleRoute } from "../routes/index.js"
import { identityOf } from "../rulebook.js"
import { isCatchAll } from "../wildcards/search.js"
import { capitalised, code } from "../wording.js"
import type { Limit } from "./demands.js"

/** One way in which an agent can do what the policy does not accept. */
export interface Breach {
  /** What the agent does: continues "it can". */
  readonly how: string
  readonly advice: string
  /** What opens the way, in words that stay the same when lines move. */
  readonly cause: readonly string[]
  /** The deciding line. Absent where OpenCode's defaults decide. */
  readonly span?: Span
  readonly tool?: string
  /** Where a change of the rules would end it: the route to close, or the rules to write. */
  readonly route?: RuleRoute
  readonly tightening?: Tightening
  /** It goes through a shell that runs any program. */
  readonly isThroughShell?: boolean
  /** The call itself is limited as the policy asks, and only a respelling of it, or an attachment, gets past. */
  readonly mild?: boolean
}

export function breachBy(project: Project, route: Route): Breach {
  const [cure = ""] = curesFor(project, [route], () => "this line")
  return {
    how: `${route.how}, with no prompt`,
    advice: `${capitalised(cure)}.`,
    span: spanOf(route),
    mild: route.kind === "attachment",
    isThroughShell: route.kind === "open-shell" || route.kind === "escape",
    ...(route.kind === "tool"
      ? { cause: [], tool: route.tool.id }
      : { cause: [route.kind, ...causeOf(route.rule)], route }),
  }
}

/** One added rule mends all the defaults that are equally loose. */
export const causeOf = (rule: PermissionRule): string[] => (rule.span ? identityOf(rule) : ["default", rule.action])

export const manner = (action: Action): string => (action === "allow" ? "with no prompt" : "after a prompt")

/** How to give calls the verdict that the policy asks for, when `decider` gives them a looser one. */
export function tighten(
  project: Project,
  decider: PermissionRule,
  key: string,
  pattern: string,
  { limit, isOwn }: Limit,
): string {
  const rule = code(project.opencode.ruleText(key, pattern, limit))
  if (decider.origin === "plugin") return "Take this out of the plugin."
  if (isOwn && decider.agent === undefined) return `Give the agent the rule ${rule}.`
  const goesFirst = isCatchAll(pattern) && keysWithPatterns(project).has(key)
  const denies = limit === "ask" && decider.agent === undefined ? keepDenies(project, key, pattern) : ""
  if (!decider.span) return `Add the rule ${rule}${goesFirst ? `, before the others for ${code(key)}` : ""}${denies}.`
  if (decider.origin === "legacy-tools") return `Replace this \`tools\` entry with the rule ${rule}.`
  return decider.key === key && decider.pattern === pattern
    ? `Change this rule to ${code(limit)}.`
    : `Put ${rule} after this rule${denies}.`
}
