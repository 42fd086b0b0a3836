import type { Project } from "../../src/facts/project.js"
import { findOverrides, type Override } from "../../src/policy/overrides.js"
import { identityOf, isLooser } from "../../src/policy/rulebook.js"
import { isCatchAll } from "../../src/policy/wildcards/search.js"
import { agentList, callText, capitalised, code, HAPPENS, RULES, ruleName } from "../../src/policy/wording.js"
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
    fix: "Put broad rules first and exceptions after them. Keep the rules for one key in one place, and use `permission` rather than `tools`.",
  },
  examples: {
    bad: permission(`"bash": { "git push *": "deny", "*": "ask" }`),
    good: permission(`"bash": { "*": "ask", "git push *": "deny" }`),
  },
  cwe: 696,
  securitySeverity: 7.5,
  precision: "very-high",
  check: (project, context) => findOverrides(project).map((found) => report(project, found, context)),
}

function report(project: Project, found: Override, context: RuleContext<unknown>): Report {
  const { rule, outcome, by, agents, key } = found
  const decider = outcome.rule.span ? context.place(outcome.rule.span, rule.span) : "default"
  const call = capitalised(callText(project.opencode, key, outcome.input))
  const [why, advice] = explain(found, context.place(by[0], rule.span))
  return {
    span: rule.span,
    message: `${call} ${HAPPENS[outcome.rule.action]} by ${decider}${agents ? ` for ${agentList(agents)}` : ""}, although ${context.place(rule.span, rule.span)} ${RULES[rule.action]}: ${why}.`,
    advice,
    identity: identityOf(rule),
    related: by.map((span) => ({ span, message: "This cancels it" })),
    ...(!isLooser(outcome.rule.action, rule.action) && { level: "warning" }),
    ...(isLateCatchAll(found) && { fix: { kind: "move-first", entry: by[0] } }),
  }
}

function explain({ rule, cause, outcome, by, orderedBy }: Override, place: string): [why: string, advice: string] {
  const winner = outcome.rule
  if (cause === "repeated-key")
    return [`the key is repeated at ${place}, and only its last value counts`, "Join the two into one entry."]
  if (cause === "plugin-disabled")
    return [`${place} switches off the plugin that applies configured rules`, `Remove that entry from \`plugins\`.`]
  if (cause === "agent-tools") {
    const advice = `Remove ${code(`${winner.writtenKey}: true`)} from the agent's \`tools\`. If the agent is meant to be free of the rule, say so under its \`permission\`.`
    return ["`true` under an agent's `tools` is a full allow, placed after the top-level rules", advice]
  }
  const why =
    cause === "merge"
      ? `${place} sets the same permission, and takes its place`
      : `the last match wins, and ${ruleName(winner)} matches all that this rule does`
  if (rule.origin === "legacy-tools")
    return [
      why,
      `Remove this entry from \`tools\`, and set ${code(rule.key)} once under \`permission\`, after any catch-all.`,
    ]
  if (orderedBy)
    return [
      `${why}. An earlier mention of the key fixes its place in the order`,
      `Remove the earlier ${code(orderedBy.writtenKey)} entry, or put the catch-all before it.`,
    ]
  if (cause === "merge" || by[0].file !== rule.span.file)
    return [why, `Move this rule to after the one at ${place}, or remove the one that is not meant.`]
  if (by[0].start < rule.span.start)
    return [
      `${why}. \`permissions\` is applied after \`permission\`, wherever it is written`,
      "Move this rule to the end of `permissions`.",
    ]
  return [
    why,
    winner.key === rule.key && winner.pattern === rule.pattern
      ? "Remove the one that is not meant."
      : `Move the rule at ${place} before this one.`,
  ]
}

function isLateCatchAll({ rule, cause, outcome: { rule: winner }, by: [span], orderedBy }: Override): boolean {
  const isBeside = cause === "later-rule" && !orderedBy && rule.origin === winner.origin && span.file === rule.span.file
  if (!isBeside || span.start < rule.span.start || !isCatchAll(winner.pattern)) return false
  return winner.key === rule.key
    ? winner.writtenKey === rule.writtenKey && !isCatchAll(rule.pattern)
    : isCatchAll(winner.key)
}
