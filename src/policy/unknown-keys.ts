import type { PermissionRule } from "../facts/permissions.js"
import type { Project } from "../facts/project.js"
import { matchesWildcard } from "../opencode/wildcard.js"
import { groupsOf, type Group } from "./groups.js"
import { diagnoseKey, hasUnseenNames, isKnownKey, type KeyMistake } from "./keys.js"
import { blockOf, isLooser, isWritten, rulebooks, type WrittenRule } from "./rulebook.js"
import { isCatchAll, overlaps } from "./wildcards/search.js"

/** One mention of a key that names nothing in the project. */
export interface UnknownKey {
  /** The strictest rule under it. */
  readonly rule: WrittenRule
  readonly mistake?: KeyMistake
  /** It may be the id of a tool that is installed outside the project. */
  readonly mayBeExternal: boolean
  /** The rule would change nothing under the key that was meant, either. */
  readonly isNeedless: boolean
  /** The key that was meant stands beside it already. */
  readonly isTaken: boolean
}

export function findUnknownKeys(project: Project, externalTools: readonly string[]): UnknownKey[] {
  const rules = project.permissions.written.filter(isWritten).filter(({ key }) => !/\{(env|file):/.test(key))
  // A tool that OpenCode does not load is reported where it is defined.
  const isAccountedFor = (key: string): boolean =>
    isKnownKey(project, key) ||
    externalTools.some((external) => overlaps(external, key)) ||
    project.toolset.skippedIds.some((id) => matchesWildcard(key, id))
  return groupsOf(rules, ({ key }) => key).flatMap((sameKey) => {
    const [{ key, action }] = sameKey
    if (isAccountedFor(key)) return []
    const mistake = diagnoseKey(project, key, action)
    const mayBeExternal = mistake
      ? mistake.guessed === true && hasUnseenNames(project)
      : !project.layout.global || hasUnseenNames(project)
    return groupsOf(sameKey, ({ keySpan, span }) => JSON.stringify(keySpan ?? span))
      .map(strictest)
      .map((rule) => ({
        rule,
        mistake,
        mayBeExternal,
        isNeedless: mistake?.meant !== undefined && isAlreadySo(project, rule, mistake.meant),
        isTaken: mistake?.meant !== undefined && isTaken(project, rule, mistake.meant),
      }))
  })
}

/** An allow that leaves nothing to mend: it repeats the right key beside it, or is for an MCP server of the user's. */
export function isHarmless({ rule, mistake, mayBeExternal, isNeedless, isTaken }: UnknownKey): boolean {
  const isForServer = mayBeExternal && !mistake && /^[\w-]+_\*$/.test(rule.key)
  return rule.action === "allow" && (isForServer || (isNeedless && isTaken))
}

const strictest = (rules: Group<WrittenRule>): WrittenRule =>
  rules.reduce((one, other) => (isLooser(one.action, other.action) ? other : one))

function isAlreadySo(project: Project, rule: WrittenRule, meant: string): boolean {
  // An allow for the whole tool is not written to lift a default's exceptions, such as the prompt for `.env`.
  const isBroadAllow = rule.action === "allow" && isCatchAll(rule.pattern)
  const isBesideThePoint = (other: PermissionRule): boolean =>
    other.housekeeping === true || (isBroadAllow && other.origin === "default" && !isCatchAll(other.pattern))
  const book = rulebooks(project).around(rule)
  return (
    book !== undefined &&
    !book.find(meant, rule.pattern, (other) => other.action !== rule.action && !isBesideThePoint(other))
  )
}

/** Renaming the key would then repeat it, and only the last of a repeated key counts. */
function isTaken({ permissions }: Project, rule: WrittenRule, meant: string): boolean {
  const block = blockOf({ ...rule, writtenKey: meant })
  // In a list of rules the key stands inside its rule, and may be repeated.
  const isMapKey = (rule.keySpan?.start ?? 0) <= rule.span.start
  return isMapKey && permissions.written.filter(isWritten).some((other) => blockOf(other) === block)
}
