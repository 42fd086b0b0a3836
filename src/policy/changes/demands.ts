import type { Dialect } from "../../facts/project.js"
import { matchesWildcard } from "../../opencode/wildcard.js"
import { isLooser } from "../rulebook.js"
import { isListed, TARGET_LISTS } from "../team/capabilities.js"
import { demandsOn, withPreset, type CallDemand } from "../team/demands.js"
import type { Policy } from "../team/policy.js"
import { covers } from "../wildcards/search.js"
import { code, codeList } from "../wording.js"

/** What `from` demands of an agent and `to` does not, each as the object of "demands". */
export function droppedDemands(from: Policy, to: Policy, agent: string, opencode: Dialect): string[] {
  const [old, next] = [demandsOn(agent, from, opencode), demandsOn(agent, to, opencode)]
  const capabilities = old.capabilities.flatMap(({ capability, limit, exempt }) => {
    const kept = next.capabilities.find((one) => one.capability === capability && !isLooser(one.limit, limit))
    const freed = kept?.exempt.filter((id) => !exempt.some((other) => matchesWildcard(other, id)))
    if (freed?.length === 0) return []
    return `${code(limit)} for the capability ${code(capability)}${freed ? ` of ${codeList(freed)}` : ""}`
  })
  const calls = old.calls
    .filter((demand) => !next.calls.some((other) => implies(other, demand)))
    .map(({ limit, writtenTool, pattern }) => `${code(limit)} for ${code(pattern)} under ${code(writtenTool)}`)
  const shadowing = (policy: Policy): readonly string[] | undefined =>
    withPreset(policy).findLast(({ allowedShadowing }) => allowedShadowing)?.allowedShadowing
  return [
    ...capabilities,
    ...calls,
    ...TARGET_LISTS.flatMap(({ setting }) => widened(setting, old[setting], next[setting])),
    ...widened("allowedShadowing", shadowing(from), shadowing(to)),
    ...(from.listsCover === "everything" && to.listsCover !== "everything" ? ["that its lists cover everything"] : []),
  ]
}

const implies = (one: CallDemand, other: CallDemand): boolean =>
  covers(one.tool, other.tool) &&
  covers(one.pattern, other.pattern) &&
  !isLooser(one.limit, other.limit) &&
  one.except.every((pattern) => other.except.some((known) => covers(known, pattern)))

function widened(setting: string, old: readonly string[] | undefined, next: readonly string[] | undefined): string[] {
  if (!old) return []
  if (!next) return [`a list of ${code(setting)}`]
  const added = next.filter((name) => !isListed(old, name))
  return added.length > 0 ? [`that ${code(setting)} leave out ${codeList(added)}`] : []
}
