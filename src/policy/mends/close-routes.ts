import type { RuleChange, RulesIntent } from "../../facts/fix.js"
import type { Agent, PermissionRule } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import type { Bypass, Detour } from "../bypasses.js"
import { groupsOf, unique } from "../groups.js"
import { delegationsOf, keyOfRoute, type RuleRoute } from "../routes/index.js"
import { shellOf } from "../routes/shell.js"
import { rulebooks } from "../rulebook.js"
import { sampleOf } from "../wildcards/sample.js"
import { isCatchAll } from "../wildcards/search.js"
import { codeList } from "../wording.js"
import { changesFor, type Tightening } from "./tighten.js"

/**
 * Makes each route prompt, so that all that worked before still does after a yes. The change stays with the agent whose
 * rule is bypassed.
 */
export function closeBypass(project: Project, bypass: Bypass): RulesIntent | undefined {
  const { rule, detours } = bypass
  const asks = detours.flatMap(({ agent, route }) =>
    route.kind === "tool" ? [] : closing(project, agent, route, rule.agent !== undefined),
  )
  const prompts = changesFor(project, asks)
  const denies = toolDenies(project, bypass)
  if (!prompts || !denies) return undefined
  const steps = [
    asks.length > 0 && `Set what gets round the rule to "ask" under ${codeList(unique(asks.map(({ key }) => key)))}`,
    denies.length > 0 && `${asks.length > 0 ? "deny" : "Deny"} the agent ${codeList(denies.map(({ key }) => key))}`,
  ]
  const description = steps.filter(Boolean).join(", and ")
  const turn = denies.length > 0 ? "deny-tools" : rule.agent === undefined ? "close-for-all" : "close-for-one"
  return { kind: "change-rules", description, changes: [...prompts, ...denies], turn }
}

/** The asks that close one route. With `isOwn`, they bind no other agent. */
export function closing(project: Project, agent: Agent, route: RuleRoute, isOwn: boolean): Tightening[] {
  const { shellTool, subagentTool } = project.opencode
  const ask = (key: string, decider: PermissionRule): Tightening => ({
    agent: isOwn || decider.agent !== undefined ? agent : undefined,
    key,
    decider,
    patterns: [[decider.pattern, "ask"]],
  })
  const key = keyOfRoute(project, route)
  const delegations = delegationsOf(project, agent)
  // A finding names only the first few routes of a kind, but all have to be closed.
  if (route.kind === "attachment") return unique(delegations.map(({ rule }) => rule)).map((rule) => ask(key, rule))
  if (key !== shellTool) return [ask(key, route.rule)]
  const inShell = unique([route.rule, ...shellOf(project, agent).escapingRules()]).map((rule) => ask(key, rule))
  // A prompt in this agent's shell is worth nothing if a subagent runs the same command unasked.
  const command = sampleOf(route.rule.pattern, "command")
  const leak = delegations.find(
    ({ worker, rule }) =>
      isCatchAll(rule.pattern) && rulebooks(project).of(worker).decide(key, command)?.action === "allow",
  )
  return leak && inShell[0]?.agent ? [...inShell, { ...ask(subagentTool, leak.rule), agent }] : inShell
}

type Addition = Extract<RuleChange, { kind: "add" }>

/**
 * No rule can make a custom tool prompt, so it has to be hidden. That is right only for an agent that is itself denied
 * what the tool does, and was not given the tool by name.
 */
function toolDenies(project: Project, { rule, detours }: Bypass): Addition[] | undefined {
  const keyOf = ({ route }: Detour): string | undefined =>
    route.kind === "tool" ? project.access.keyOf(route.tool.id) : undefined
  const denies: Addition[] = []
  for (const [detour] of groupsOf(detours, keyOf)) {
    const key = keyOf(detour)
    if (key === undefined) continue
    const rules = rulebooks(project).of(detour.agent).under(key)
    const isGiven = rules.some((one) => one.agent !== undefined && !isCatchAll(one.key))
    if (rule.agent === undefined || rule.action !== "deny" || isGiven) return undefined
    denies.push({ kind: "add", agent: rule.agent, key, patterns: [["*", "deny"]] })
  }
  return denies
}
