import type { FixIntent } from "../../src/facts/fix.js"
import type { Action } from "../../src/facts/permissions.js"
import type { Project } from "../../src/facts/project.js"
import type { Span } from "../../src/facts/source.js"
import { groupsOf, type Group } from "../../src/policy/groups.js"
import { removeSwitches } from "../../src/policy/mends/restore.js"
import { findOverrides, type Override } from "../../src/policy/overrides.js"
import { identityOf, isLooser } from "../../src/policy/rulebook.js"
import { isCatchAll } from "../../src/policy/wildcards/search.js"
import { agentList, callText, capitalised, code, RULE_DOES } from "../../src/policy/wording.js"
import { editAt } from "../edits.js"
import type { Report, Rule, RuleContext } from "../rule.js"
import { permission } from "./examples.js"

export const overriddenPermission: Rule = {
  id: "overridden-permission",
  family: "permission",
  level: "error",
  summary: "A permission rule never decides, because something later cancels it.",
  help: {
    why: [
      "The last matching rule wins, not the most specific one. A catch-all at the end therefore cancels every rule before it. So do a repeated key, another file that sets the same key, and an agent's legacy `tools: { bash: true }`, which is a full allow.",
      "The finding is a proof: no input is left for the rule. It is an error where a call gets a looser verdict than the rule says, and a warning where it gets a stricter one. A rule that is only said twice is fine, and so is an agent's own `permission` overriding the top level.",
    ].join("\n\n"),
    fix: "Put broad rules first and exceptions after them. Keep the rules for one key in one place, and use `permission` rather than `tools`. If an agent is meant to be free of a rule, say so under its `permission`.",
  },
  examples: {
    bad: permission(`"bash": { "git push *": "deny", "*": "ask" }`),
    good: permission(`"bash": { "*": "ask", "git push *": "deny" }`),
  },
  cwe: 696,
  securitySeverity: 7.5,
  precision: "very-high",
  check(project, context) {
    const overrides = findOverrides(project)
    const fixes = new Map(groupsOf(overrides.filter(isLateCatchAll), ({ by }) => by[0]).flatMap(sharedMove))
    return overrides.map((found) => {
      const move = fixes.get(found)
      const moved = move && { fix: move, clearedBy: [editAt("move", found.by[0])] }
      const removal = found.cause === "agent-tools" ? removeSwitches(project, found) : undefined
      return { ...report(project, found, context), fix: removal, ...moved }
    })
  },
}

const DECIDED_BY: Record<Action, string> = { allow: "is allowed by", ask: "prompts because of", deny: "is denied by" }

function report(project: Project, found: Override, context: RuleContext<unknown>): Report {
  const { rule, outcome, by, agents, key } = found
  const place = (span: Span): string => context.place(span, rule.span)
  const call = capitalised(callText(project.opencode, key, outcome.input))
  const decider = outcome.rule.span ? place(outcome.rule.span) : "OpenCode's defaults"
  const [why, advice] = explain(found, place)
  return {
    span: rule.span,
    message: `${call} ${DECIDED_BY[outcome.rule.action]} ${decider}${agents ? ` for ${agentList(agents)}` : ""}, although ${place(rule.span)} ${RULE_DOES[rule.action]}: ${why}.`,
    advice,
    identity: identityOf(rule),
    ...(found.cause === "agent-tools" && { clearedBy: [by.map((span) => editAt("remove", span)).join()] }),
    related: by.map((span) => ({ span, message: "This cancels it" })),
    ...(!isLooser(outcome.rule.action, rule.action) && { level: "warning" }),
  }
}

function explain(found: Override, place: (span: Span) => string): [why: string, advice: string] {
  const { rule, cause, outcome, by, orderedBy } = found
  const winner = outcome.rule
  const there = place(by[0])
  if (cause === "repeated-key")
    return [`the key is repeated at ${there}, and only its last value counts`, "Join the two into one entry."]
  if (cause === "plugin-disabled")
    return [`${there} switches off the plugin that applies configured rules`, "Remove that entry from `plugins`."]
  if (cause === "agent-tools") {
    const advice = `Remove ${code(`${winner.writtenKey}: true`)} from the agent's \`tools\`.`
    return ["`true` under an agent's `tools` is a full allow, placed after the top-level rules", advice]
  }
  const isSameRule = winner.key === rule.key && winner.pattern === rule.pattern
  const why = whyCancelled(found)
  if (rule.origin === "legacy-tools" && winner.origin !== rule.origin && !isSameRule)
    return [
      why,
      `Remove this entry from \`tools\`, and set ${code(rule.key)} under \`permission\`, after any catch-all.`,
    ]
  if (isSameRule) return [why, "Remove the one that is not meant."]
  if (cause === "merge") return [why, `Write both under the one key at ${there}, broad rules first.`]
  if (orderedBy) {
    const first = place(orderedBy.span)
    return [`${why}, as a key keeps the place of its first mention, at ${first}`, `Remove the entry at ${first}.`]
  }
  if (by[0].file !== rule.span.file) return [why, `Move this rule to after the one at ${there}.`]
  if (by[0].start > rule.span.start) return [why, `Move the rule at ${there} before this one.`]
  return rule.keySpan?.start === winner.keySpan?.start || /^\d+$/.test(rule.key)
    ? [`${why}, and a key that is a whole number goes first`, "Add a wildcard to it, so that it stays where it is."]
    : [`${why}, and \`permissions\` is applied after \`permission\``, "Move this rule to the end of `permissions`."]
}

function whyCancelled({ rule, cause, outcome: { rule: winner }, by }: Override): string {
  if (winner.key === rule.key && winner.writtenKey !== rule.writtenKey)
    return `${code(rule.writtenKey)} and ${code(winner.writtenKey)} are the same permission, and the later one wins`
  if (rule.origin === "legacy-tools" && winner.origin !== rule.origin)
    return "`tools` is applied before `permission`, and the last match wins"
  if (cause === "merge") return "a later definition of the key replaces this one"
  return by[0].file === rule.span.file ? "the last match wins" : "that file is merged later, and the last match wins"
}

/** One move mends all the rules that a catch-all cancels: to before the first of them. */
function sharedMove(group: Group<Override>): [Override, FixIntent][] {
  const first = group.reduce((one, other) => (other.rule.span.start < one.rule.span.start ? other : one))
  return group.map((found) => [found, { kind: "move-first", entry: first.by[0], cancelled: first.rule.span }])
}

function isLateCatchAll({ rule, cause, outcome: { rule: winner }, by: [span], orderedBy }: Override): boolean {
  const isBeside = cause === "later-rule" && !orderedBy && rule.origin === winner.origin && span.file === rule.span.file
  if (!isBeside || span.start < rule.span.start || !isCatchAll(winner.pattern)) return false
  return winner.key === rule.key
    ? winner.writtenKey === rule.writtenKey && !isCatchAll(rule.pattern)
    : isCatchAll(winner.key)
}
