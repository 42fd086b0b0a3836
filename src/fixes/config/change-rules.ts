import type { NewRule, RuleChange } from "../../facts/fix.js"
import type { Agent } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import { groupsOf } from "../../policy/groups.js"
import { inOrder, type Edit } from "../fix.js"
import type { Sheet } from "../sheet.js"
import { addRules, asItems, type RulePath } from "./add-rules.js"
import { containerAt, containerOn, entryAt, entryNamed, type Container, type Entry } from "./entries.js"
import { removeEntries } from "./rearrange.js"
import { actionIn, expand, insertBefore, insertLast, rewriteText } from "./write.js"

/** Opens a config, or with no name the project's own `opencode.json`, which may not be there yet. */
export type OpenSheet = (file?: string) => Sheet | undefined

type Change<Kind> = Extract<RuleChange, { kind: Kind }>

/** The edits for all of the changes, in JSON or in front matter, or none if one of them cannot be written. */
export function changeRules(changes: readonly RuleChange[], project: Project, open: OpenSheet): Edit[] | undefined {
  const sheetOf = (change: RuleChange): Sheet | undefined =>
    open(change.kind === "add" ? agentNamed(change.agent, project)?.span?.file : change.rule.file)
  const parts = groupsOf(changes, (change) => sheetOf(change)?.file).flatMap((inFile) => {
    const sheet = sheetOf(inFile[0])
    if (!sheet) return [undefined]
    const added = inFile.filter((change) => change.kind === "add")
    const removed = inFile.flatMap((change) => (change.kind === "remove" ? change.rule.start : []))
    return [
      ...inFile.map((change) => (change.kind === "add" || change.kind === "remove" ? [] : changeOne(sheet, change))),
      added.length > 0 ? addRules(sheet, added, (rule) => pathOf(rule, sheet, project)) : [],
      removeEntries(sheet, removed),
    ]
  })
  if (!parts.every((edits) => edits !== undefined)) return undefined
  const edits = parts.flat()
  return groupsOf(edits, ({ span }) => span.file).some(overlap) ? undefined : edits
}

const agentNamed = (name: string | undefined, { permissions }: Project): Agent | undefined =>
  permissions.agents.find((agent) => agent.name === name)

const overlap = (edits: readonly Edit[]): boolean =>
  inOrder(edits).some(({ span }, index, all) => span.start < (all[index - 1]?.span.end ?? 0))

function changeOne(sheet: Sheet, change: Change<"set-action" | "set-pattern" | "insert">): Edit[] | undefined {
  const found = entryAt(sheet, change.rule.start)
  if (!found) return undefined
  const { entry, container } = found
  // In a list, a rule is an object with a field for each of its parts.
  const field = (name: string): Entry | undefined => entryNamed(containerAt(sheet, entry.valueStart), name)
  switch (change.kind) {
    case "set-action": {
      const holder = container.isList ? field("effect") : entry
      return holder && actionIn(sheet, holder)
        ? [rewriteText(sheet, holder.valueStart, holder.end, change.action)]
        : undefined
    }
    case "set-pattern": {
      const resource = container.isList && field("resource")
      if (resource) return [rewriteText(sheet, resource.valueStart, resource.end, change.pattern)]
      const isFree = entry.key && !entryNamed(container, change.pattern)
      return isFree ? [rewriteText(sheet, entry.start, entry.key.end, change.pattern)] : undefined
    }
    case "insert":
      return insert(sheet, container, entry, change)
  }
}

function insert(sheet: Sheet, container: Container, entry: Entry, change: Change<"insert">): Edit[] | undefined {
  const { key, patterns, side } = change
  if (entry.key?.text === key) return side === "after" ? expand(sheet, container, entry, new Map(patterns)) : undefined
  // A key that is there twice keeps its first place, so a second one would not stand where it is written.
  if (patterns.some(([pattern]) => entryNamed(container, pattern))) return undefined
  const content = container.isList ? asItems(key, patterns) : new Map(patterns)
  const next = side === "before" ? entry : container.entries[container.entries.indexOf(entry) + 1]
  return next ? insertBefore(sheet, container, next, content) : insertLast(sheet, container, content)
}

/** A new rule is written in the format that its neighbours have, and else in the version's own. */
function pathOf({ agent }: NewRule, sheet: Sheet, project: Project): RulePath {
  const { listsRules } = project.opencode
  const isFrontMatter = sheet.file.endsWith(".md")
  const at = (path: RulePath): Container | undefined => containerOn(sheet, path)
  if (agent !== undefined && !isFrontMatter) {
    const sections = listsRules ? ["agents", "mode", "agent"] : ["mode", "agent"]
    const section = sections.find((name) => at([name, agent])) ?? (listsRules && !at(["agent"]) ? "agents" : "agent")
    return [section, agent, section === "agents" ? "permissions" : "permission"]
  }
  const has = (name: string): boolean => entryNamed(at([]), name) !== undefined
  const isList = listsRules && (has("permissions") || !(isFrontMatter || has("permission")))
  return [isList ? "permissions" : "permission"]
}
