import { join } from "node:path"
import type { Action, Agent, PermissionRule } from "../facts/permissions.js"
import type { Project } from "../facts/project.js"
import { isInProject } from "../opencode/places.js"
import { unique } from "./groups.js"
import { sinceCatchAll } from "./looser-rules.js"
import { hasBuiltIn, shellOf } from "./routes/shell.js"
import { isWritten, rulebooks, type WrittenRule } from "./rulebook.js"
import { overlaps } from "./wildcards/search.js"

/** A restricted agent's way to lift its own restrictions. */
export interface SelfModification {
  /** The rule that keeps the first of the agents from running any command. */
  readonly restriction: WrittenRule
  readonly agents: readonly Agent[]
  /** The files that the editors may change with no prompt. One may be a plugin that does not exist yet. */
  readonly files: readonly string[]
  /** The rule that allows the first of these edits. Absent where OpenCode's defaults do. */
  readonly allowedBy?: WrittenRule
  /** Every restricted agent that may change such a file, including those whose restriction is another rule. */
  readonly editors: readonly Agent[]
}

export function findSelfModification(project: Project): SelfModification | undefined {
  const { access, layout } = project
  const restricted = rulebooks(project).agents.flatMap((agent) => {
    const restriction = restrictionOf(project, agent)
    return restriction && hasBuiltIn(project, agent, "write") ? [{ agent, restriction }] : []
  })
  const guarded = restricted.length > 0 ? filesThatRestrict(project).filter((file) => isInProject(layout, file)) : []
  const editors = restricted.flatMap(({ agent, restriction }) => {
    const ownFirst = [...guarded.filter((file) => file === restriction.span.file), ...guarded]
    const edits = unique(ownFirst)
      .map((file) => ({ file, verdict: access.call(agent, "write", file) }))
      .filter(({ verdict }) => verdict.action === "allow" && !verdict.uncertain)
    return edits.length > 0 ? [{ agent, restriction, edits }] : []
  })
  const [first] = editors
  if (!first) return undefined
  const rule = first.edits[0]?.verdict.decidedBy
  return {
    restriction: first.restriction,
    agents: editors
      .filter(({ restriction, edits }) => restriction === first.restriction && edits[0]?.file === first.edits[0]?.file)
      .map(({ agent }) => agent),
    files: unique(editors.flatMap(({ edits }) => edits.map(({ file }) => file))),
    editors: editors.map(({ agent }) => agent),
    allowedBy: rule && isWritten(rule) ? rule : undefined,
  }
}

/**
 * The mildest action that can end these agents' `edit` rules and loosen nothing. The last rule wins, so an `ask` for
 * `*.opencode/*` would lift an earlier `deny` for `*.env` from `.opencode/.env`.
 */
export function mildestLimit(project: Project, agents: readonly Agent[], patterns: readonly string[]): Action {
  const isLifted = ({ action, pattern }: PermissionRule): boolean =>
    action === "deny" && patterns.some((added) => overlaps(added, pattern))
  const key = project.access.keyOf("write")
  return agents.some((agent) => sinceCatchAll(rulebooks(project).of(agent).under(key)).some(isLifted)) ? "deny" : "ask"
}

/** An agent with an open shell can already write any file, so no rule under `edit` would hold it back. */
function restrictionOf(project: Project, agent: Agent): WrittenRule | undefined {
  if (shellOf(project, agent).openedBy) return undefined
  const closes = ({ action, pattern }: PermissionRule): boolean => action !== "allow" && pattern === "*"
  return rulebooks(project).of(agent).under(project.opencode.shellTool).filter(isWritten).findLast(closes)
}

/** OpenCode runs any script that appears among the plugins, so a new one undoes as much as a changed config. */
function filesThatRestrict({ layout, permissions, toolset }: Project): string[] {
  return unique([
    ...permissions.written.filter(isWritten).map(({ span }) => span.file),
    ...[...toolset.hooks, ...toolset.tools].map(({ span }) => span.file),
    join(layout.root, ".opencode", "plugins", "new.js"),
  ])
}
