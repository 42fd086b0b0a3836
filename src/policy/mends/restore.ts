import type { RuleChange, RulesIntent } from "../../facts/fix.js"
import type { Project } from "../../facts/project.js"
import { unique } from "../groups.js"
import type { Override } from "../overrides.js"
import { isWritten, rulebooks, type WrittenRule } from "../rulebook.js"
import type { Protection, Removal, Weakening } from "../weakenings.js"
import { hasWildcard } from "../wildcards/search.js"
import { changesFor, isPortable, type Tightening } from "./tighten.js"

/** Removes the broad allows that nothing counts on, and says the default again after the others. */
export function restoreDefault(project: Project, { protection, removals }: Weakening): RulesIntent | undefined {
  // Whoever lets the plan agent write in its own entry means that.
  if (protection.onlyFor !== undefined && removals[0].rule.agent !== undefined) return undefined
  const needed = removals.filter(({ needless }) => needless.length === 0)
  const restated = changesFor(
    project,
    needed.map((removal) => restating(project, protection, removal)),
  )
  if (!restated) return undefined
  const description = needed.length > 0 ? "Restate OpenCode's default" : "Remove the broad allow"
  const removed = removing(removals.flatMap(({ needless }) => needless))
  return { kind: "change-rules", description, changes: [...removed, ...restated] }
}

function restating(project: Project, { key, onlyFor }: Protection, { rule, defaults }: Removal): Tightening {
  const agent = rulebooks(project).agents.find(({ name }) => name === (onlyFor ?? rule.agent))
  const patterns = defaults.filter(isPortable).map(({ pattern, action }) => [pattern, action] as const)
  return { agent, key, decider: rule, patterns }
}

/** Removes the `true` entries of agents' `tools` that cancel a top-level rule, unless an agent would be left with no tool. */
export function removeSwitches(project: Project, { by }: Override): RulesIntent | undefined {
  const { written } = project.permissions
  const switches = written.filter(isWritten).filter(({ span }) => by.includes(span))
  const twins = switches.flatMap((on) => written.filter(({ agent, key }) => agent === on.agent && key === on.key))
  const isOnlyOn = twins.every(({ origin, action }) => origin === "legacy-tools" && action === "allow")
  const liftsOwnRule = (on: WrittenRule): boolean =>
    rulebooks(project)
      .around(on)
      ?.under(on.key)
      .some(({ agent, key }) => agent !== undefined && key !== on.key) ?? true
  if (!isOnlyOn || switches.some((on) => hasWildcard(on.key) || liftsOwnRule(on))) return undefined
  return {
    kind: "change-rules",
    description: "Remove the entry from `tools`",
    changes: removing(twins.filter(isWritten)),
  }
}

const removing = (rules: readonly WrittenRule[]): RuleChange[] =>
  unique(rules).map(({ span }) => ({ kind: "remove", rule: span }))
