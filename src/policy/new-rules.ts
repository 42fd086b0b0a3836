import type { NewRule } from "../facts/fix.js"
import type { Action, Agent, PermissionRule } from "../facts/permissions.js"
import type { Project } from "../facts/project.js"
import { sinceCatchAll } from "./looser-rules.js"
import { isBlanketDeny, rulebooks } from "./rulebook.js"
import { wordList } from "./wording.js"

const MOST_NAMED = 4

/**
 * The rules that make a key prompt, and that lift no deny. A new top-level rule outranks the earlier ones and the
 * defaults of the built-in agents, so their denies are said again after it.
 */
export function rulesToAsk(project: Project, key: string): NewRule[] {
  const books = rulebooks(project)
  const shared = asking(books.shared.under(key))
  const isHiddenFromAll = shared.length === 1 && shared[0]?.[1] === "deny"
  const ofAgents = books.agents.flatMap((agent): NewRule[] => {
    const rules = sinceCatchAll(books.of(agent).under(key))
    const [catchAll] = rules
    const patterns = asking(rules)
    // The keys of an agent's own file come after any that the config adds, so a new rule could not outrank them.
    const isNeeded =
      catchAll?.agent === undefined
        ? String(patterns) !== String(shared)
        : catchAll.action === "allow" && !catchAll.span?.file.endsWith(".md")
    return isNeeded ? [{ agent: agent.name, key, patterns }] : []
  })
  return isHiddenFromAll ? ofAgents : [{ key, patterns: shared }, ...ofAgents]
}

/** The same rules with `ask` for `allow`. Of a repeated pattern, only the last counts. */
function asking(rules: readonly PermissionRule[]): NewRule["patterns"] {
  const actions = new Map<string, Action>()
  for (const { pattern, action } of sinceCatchAll(rules)) {
    actions.delete(pattern)
    actions.set(pattern, action === "deny" ? "deny" : "ask")
  }
  return [...actions.values()].includes("deny") ? [...actions] : [["*", "ask"]]
}

/** For advice that adds a top-level `ask`: a clause, after a comma, on the agents that it would let in. */
export function keepDenies(project: Project, key: string, pattern = "*"): string {
  const books = rulebooks(project)
  const isLifted = (rule: PermissionRule): boolean => rule.agent === undefined && isBlanketDeny(rule)
  const isFreed = (agent: Agent): boolean =>
    sinceCatchAll(books.of(agent).under(key)).some(isLifted) &&
    books.of(agent).find(key, pattern, isLifted) !== undefined
  const freed = books.agents.filter(isFreed).map(({ name }) => name)
  if (freed.length === 0) return ""
  const named =
    freed.length > MOST_NAMED ? `${freed.length} agents` : `the ${wordList(freed)} agent${freed.length > 1 ? "s" : ""}`
  return `, restating the deny that it would lift for ${named}`
}
