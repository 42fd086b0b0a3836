import type { Agent, PermissionRule } from "../facts/permissions.js"
import type { Project } from "../facts/project.js"

/** The project with each agent's rules as they really hold: rewritten by `config` hooks, and with prompts approved. */
export function asPluginsLeaveIt(project: Project): Project {
  const { permissions, toolset } = project
  if (!toolset.hooks.some(({ intervenes }) => intervenes)) return project
  const approved = (agent: Agent, rule: PermissionRule): PermissionRule => {
    const check = { key: rule.key, subject: rule.pattern }
    const answer = rule.action === "ask" ? toolset.plugins.answer(agent, check, "ask") : undefined
    return answer?.action === "allow" ? { ...rule, action: "allow", origin: "plugin", span: answer.span } : rule
  }
  const agents = permissions.agents.map(toolset.plugins.rewritten).map((agent) => ({
    ...agent,
    rules: agent.rules.map((rule) => approved(agent, rule)),
  }))
  return { ...project, permissions: { ...permissions, agents } }
}
