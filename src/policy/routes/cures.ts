import type { PermissionRule } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import type { Span } from "../../facts/source.js"
import { unique } from "../groups.js"
import { oncePerProject } from "../rulebook.js"
import { isCatchAll } from "../wildcards/search.js"
import { code, codeList } from "../wording.js"
import type { Route } from "./index.js"

/** What closes all of the routes, as orders with no capital or full stop. */
export function curesFor(project: Project, routes: readonly Route[], place: (span: Span) => string): string[] {
  const { shellTool, subagentTool } = project.opencode
  const listed = unique(
    routes.flatMap((one) => (one.kind === "command" || one.kind === "escape" ? one.rule.pattern : [])),
  )
  const tools = unique(routes.flatMap((one) => (one.kind === "tool" ? one.tool.id : [])))
  const cureOf = (route: Route): string => {
    switch (route.kind) {
      case "open-shell":
        return makeAsk(project, shellTool, route.rule, place)
      case "search":
        return makeAsk(project, "grep", route.rule, place)
      case "command":
      case "escape":
        return `replace the \`allow\` for ${codeList(listed)} with the exact commands that are needed`
      case "subagent":
        return `deny ${code(subagentTool)} for this agent, except for the subagents that it needs`
      case "attachment":
        return makeAsk(project, subagentTool, route.rule, place)
      case "tool":
        return tools.length > 1
          ? `deny ${codeList(tools)}, or limit what their arguments can be`
          : `deny ${code(route.tool.id)}, or limit what its ${code(route.argument)} can be`
    }
  }
  return unique(routes.map(cureOf))
}

/** How to make a tool prompt by default, when `opening` allows it, without cancelling its other rules. */
function makeAsk(project: Project, key: string, opening: PermissionRule, place: (span: Span) => string): string {
  const rule = code(project.opencode.ruleText(key, "*", "ask"))
  if (opening.span && opening.key === key) {
    return opening.origin === "legacy-tools"
      ? `replace the \`tools\` entry at ${place(opening.span)} with the rule ${rule}`
      : `change the \`allow\` at ${place(opening.span)} to \`ask\``
  }
  if (keysWithPatterns(project).has(key)) return `start the rules for ${code(key)} with an \`ask\` for \`*\``
  return `add ${rule}${opening.span ? ` after ${place(opening.span)}` : ""}`
}

/** A catch-all that is added after the top-level rules for one of these keys would cancel them. */
export const keysWithPatterns = oncePerProject(({ permissions }) => {
  const shared = permissions.written.filter(({ agent, pattern }) => agent === undefined && !isCatchAll(pattern))
  return new Set(shared.map(({ key }) => key))
})
