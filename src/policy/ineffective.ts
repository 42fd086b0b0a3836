import type { Agent, PermissionRule } from "../facts/permissions.js"
import type { Project } from "../facts/project.js"
import type { Ask, Effect, Flow, Tool } from "../facts/tool.js"
import { matchesWildcard } from "../opencode/wildcard.js"
import { agentsOffered, prompts } from "./approval.js"
import { askedKeys, isWrite, openFlows, protects } from "./behaviour.js"
import { unique } from "./groups.js"
import { denyingPolicies, isBlanketDeny, isWritten, rulebooks, type WrittenRule } from "./rulebook.js"
import { isCatchAll, overlaps } from "./wildcards/search.js"

/** Why a tool's code leaves a rule without effect. */
export type Neglect =
  | { readonly kind: "never-asks" }
  | { readonly kind: "broken-ask" | "other-name" | "other-subject"; readonly ask: Ask }
  | { readonly kind: "skipped"; readonly ask: Ask; readonly effect: Effect }

/** A rule that is meant to limit a custom tool, and does not. */
export interface IdleRule {
  readonly rule: WrittenRule
  readonly tool: Tool
  /** The key that the rule applies to, and that the tool would have to ask under. */
  readonly key: string
  readonly neglect: Neglect
}

export function* findIdleRules(project: Project): Iterable<IdleRule> {
  const { written, policies } = project.permissions
  if ([...written, ...policies].every(({ action }) => action === "allow")) return
  // OpenCode itself consults the rules for an MCP tool.
  for (const tool of project.toolset.tools.filter(({ source }) => source !== "mcp")) {
    yield* idlePolicies(project, tool)
    const seen = new Set<PermissionRule>()
    for (const agent of agentsOffered(project, tool)) {
      for (const key of keysOf(project, tool)) {
        for (const rule of limitsOn(project, agent, tool, key, seen)) {
          const neglect = neglectOf(project, agent, tool, key, rule)
          seen.add(rule)
          if (neglect) yield { rule, tool, key, neglect }
        }
      }
    }
  }
}

/** An `ask` for a built-in that can only be hidden. That for `question` is left alone: a question is a prompt. */
export function findIdleAsks({ opencode, permissions, access }: Project): WrittenRule[] {
  const silent = opencode.builtIns.filter(({ id, neverPrompts }) => neverPrompts && id !== "question")
  const keys = new Set(silent.filter(({ id }) => access.kindOf(id) === "built-in").map(({ key }) => key))
  return permissions.written
    .filter(isWritten)
    .filter(({ key, action, symbolic }) => action === "ask" && !symbolic && keys.has(key))
}

/** A policy of OpenCode's is consulted only when the tool asks, and never hides it. */
function* idlePolicies(project: Project, tool: Tool): Iterable<IdleRule> {
  const key = project.access.keyOf(tool.id)
  const denying = tool.behaviour.asks.length > 0 ? [] : denyingPolicies(project, key)
  if (denying.length === 0 || agentsOffered(project, tool).length === 0) return
  for (const rule of denying) yield { rule, tool, key, neglect: { kind: "never-asks" } }
}

/** Its own key, that of the built-in whose name it has, and those that it asks under. */
function keysOf({ opencode, access }: Project, tool: Tool): string[] {
  const builtIn = opencode.builtIns.find(({ id }) => id === tool.id)?.key
  const former = Object.entries(opencode.renamedKeys).find(([name]) => name === tool.id)?.[1]
  return unique([access.keyOf(tool.id), builtIn, former, ...askedKeys(tool)]).filter((key) => key !== undefined)
}

/** The written rules that would limit the tool for this agent, if it asked under the key. */
function limitsOn(project: Project, agent: Agent, tool: Tool, key: string, seen: Set<PermissionRule>): WrittenRule[] {
  const book = rulebooks(project).of(agent)
  const isOwn = key === project.access.keyOf(tool.id)
  const isMeant = (rule: PermissionRule): boolean => {
    if (isCatchAll(rule.key)) return isOwn && isCatchAll(rule.pattern)
    if (isOwn || rule.writtenKey === tool.id) return true
    const asksUnderKey = askedKeys(tool).includes(key)
    return asksUnderKey || project.opencode.builtIns.some((builtIn) => builtIn.id === tool.id && builtIn.key === key)
  }
  const rules = book.under(key).filter(isWritten)
  return rules
    .filter(
      (rule) => !seen.has(rule) && rule.action !== "allow" && isMeant(rule) && book.witness(rule, key) !== undefined,
    )
    .map((rule) => (isOwn && isBlanketDeny(rule) ? reopening(rules, rule) : rule))
    .filter((rule, at, all) => !seen.has(rule) && all.indexOf(rule) === at)
}

/** A blanket deny works by hiding the tool. The fault is with the narrower rule that brings the tool back. */
function reopening(rules: readonly WrittenRule[], deny: WrittenRule): WrittenRule {
  return rules[rules.indexOf(deny) + 1] ?? deny
}

function neglectOf(project: Project, agent: Agent, tool: Tool, key: string, rule: WrittenRule): Neglect | undefined {
  const { asks } = tool.behaviour
  const heeding = asks.filter(({ permission }) => permission === undefined || matchesWildcard(rule.key, permission))
  const working = heeding.filter(protects)
  if (working[0]) {
    const isShared = key !== tool.id
    const isShown = working.some(({ patterns }) => patterns.some((shown) => canMatch(rule.pattern, shown)))
    if (!isShown && !isShared) return { kind: "other-subject", ask: working[0] }
    // Rules that a built-in still obeys are bypassed, which is another finding.
    const effect = isShared && project.access.kindOf(key) === "built-in" ? undefined : unaskedWork(tool, working)
    return effect && { kind: "skipped", ask: working[0], effect }
  }
  if (rule.action === "ask" && isCatchAll(rule.pattern) && asks.some((ask) => prompts(project, agent, ask)))
    return undefined
  if (heeding[0]) return { kind: "broken-ask", ask: heeding[0] }
  return asks[0] ? { kind: "other-name", ask: asks[0] } : { kind: "never-asks" }
}

/**
 * Work that some path reaches without any of the asks. A branch that only looks, or runs a fixed command, may be left
 * open on purpose, so this is work that model text can turn to harm, or the very work that the asks are there for.
 */
function unaskedWork(tool: Tool, asks: readonly Ask[]): Effect | undefined {
  if (asks.some(({ protects }) => protects === "always")) return undefined
  const { effects, flows } = tool.behaviour
  const asked = effects.filter(({ gates }) => gates.length > 0)
  const isTheWork = (effect: Effect): boolean =>
    asked.length === 0 || asked.some(({ api, path }) => isWrite(effect) && api === effect.api && path === effect.path)
  return effects.find((effect) => {
    if (effect.gates.length > 0 || effect.capability.endsWith("-read")) return false
    const own = flows.filter((flow) => flow.effect === effect)
    // A flow has gates of its own where the ask is skipped only for harmless values.
    if (own.some(({ gates }) => gates.length > 0)) return false
    return openFlows(tool).some((flow) => own.includes(flow)) || (isTheWork(effect) && !isVetted(effect, own))
  })
}

/** The model steers it, but only with values that the code has checked. */
const isVetted = (effect: Effect, flows: readonly Flow[]): boolean => effect.steeredBy.length > 0 && flows.length === 0

const canMatch = (pattern: string, { text, constant }: Ask["patterns"][number]): boolean =>
  constant ? matchesWildcard(pattern, text) : overlaps(pattern, text)
