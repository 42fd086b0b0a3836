import type { Access, Agent, Verdict } from "../facts/permissions.js"
import { matchesWildcard } from "./wildcard.js"

function match(agent: Agent, key: string, subject: string): Verdict {
  const matching = agent.rules.filter(
    (rule) => matchesWildcard(rule.key, key) && matchesWildcard(rule.pattern, subject),
  )
  const decidedBy = matching.pop()
  return {
    action: decidedBy?.action ?? "ask",
    hidden: false,
    reason: "The last matching rule decides.",
    decidedBy,
    overrode: matching,
  }
}

function offered(agent: Agent, tool: string): boolean {
  const last = agent.rules.findLast((rule) => matchesWildcard(rule.key, tool))
  return !(last?.pattern === "*" && last.action === "deny")
}

export const createAccess = (): Access => ({ match, offered, call: match })
