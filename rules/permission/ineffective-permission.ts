import type { Project } from "../../src/facts/project.js"
import type { Span } from "../../src/facts/source.js"
import type { Tool } from "../../src/facts/tool.js"
import { WHY_UNASKED } from "../../src/opencode/access/custom.js"
import { askFix, askToAdd, faultOf } from "../../src/policy/asking.js"
import { groupsOf, unique, type Group } from "../../src/policy/groups.js"
import { findIdleAsks, findIdleRules, type IdleRule } from "../../src/policy/ineffective.js"
import { blockOf, isBuiltInId, type WrittenRule } from "../../src/policy/rulebook.js"
import { isCatchAll } from "../../src/policy/wildcards/search.js"
import { andThen, code, codeList, ruleName } from "../../src/policy/wording.js"
import { editAt } from "../edits.js"
import type { Report, Rule } from "../rule.js"
import { ASKS_FOR_RUN, runTool } from "./examples.js"

export const ineffectivePermission: Rule = {
  id: "ineffective-permission",
  family: "permission",
  level: "error",
  summary: "A rule is meant to limit a custom tool, but the tool's code never consults it.",
  help: {
    why: [
      "For a custom tool, OpenCode only decides whether to offer it. `ask` and patterns work only if the tool's own code awaits `context.ask` (`ctx.permission.assert` on OpenCode 2) under that key. Without that the tool runs at once, for any input. The same goes for the rules of a built-in that a custom tool has replaced.",
      "An ask protects nothing if it is not awaited, if its refusal is caught, if it comes after the work or if it lists nothing. A blanket `deny` needs no code: it hides the tool, unless a narrower rule after it brings the tool back. It is a warning where the ask is skipped on some paths to the work, or may be in code that could not be followed.",
    ].join("\n\n"),
    fix: "Await the ask at the top of `execute`, with the values that the tool acts on as its patterns. Or decide for all calls at once, with a plain `allow` or `deny` for the tool, after any catch-all. Where the tool asks under another key, or about other text, you can also write the rule for that.",
  },
  examples: {
    bad: { ...ASKS_FOR_RUN, ...runTool({ asks: false }) },
    good: { ...ASKS_FOR_RUN, ...runTool({ asks: true }) },
  },
  cwe: 862,
  securitySeverity: 8,
  precision: "very-high",
  check(project) {
    const topic = ({ rule, tool }: IdleRule): string => blockOf(rule) + (isCatchAll(rule.key) ? "" : tool.id)
    const custom = groupsOf(findIdleRules(project), topic).map((group) =>
      isCatchAll(group[0].rule.key) ? reportCatchAll(project, group) : reportTool(project, group),
    )
    return [...custom, ...findIdleAsks(project).map(reportBuiltIn)]
  },
}

const isPartlySeen = ({ behaviour }: Tool): boolean => behaviour.partial || behaviour.mayAskUnseen === true

function reportBuiltIn(rule: WrittenRule): Report {
  return {
    span: rule.span,
    message: `The ${ruleName(rule)} has no effect: that built-in tool never prompts, and can only be hidden.`,
    advice: "Make it `deny`.",
    identity: [rule.agent ?? "", rule.writtenKey],
    level: "warning",
  }
}

function reportTool(project: Project, group: Group<IdleRule>): Report {
  const [idle, ...others] = group
  const { rule, tool, key, neglect } = idle
  const [fault, cure] = explain(project, idle)
  const isReplacement = isBuiltInId(project.opencode, tool.id)
  // The ask may be in the code that could not be followed, and one that is skipped still protects the other paths.
  const isMild = (neglect.kind === "never-asks" && isPartlySeen(tool)) || neglect.kind === "skipped"
  const [failure, outcome] = consequenceOf(idle)
  return {
    span: stretchOf(group),
    message: `The ${ruleName(rule)} ${failure}: the custom tool ${code(tool.id)} ${isReplacement ? "replaces the built-in and " : ""}${fault}, so it ${outcome}.`,
    advice: cure,
    identity: [rule.agent ?? "", rule.writtenKey],
    tools: [tool.id],
    related: [
      { span: "ask" in neglect ? neglect.ask.span : tool.span, message: `${code(tool.id)} ${fault}` },
      ...("effect" in neglect ? [{ span: neglect.effect.span, message: "This is reached without the ask" }] : []),
      ...others
        .slice(0, 1)
        .map(({ rule: { span } }) => ({ span, message: "The key's other rules fail in the same way" })),
    ],
    clearedBy: [editAt("ask", tool.span)],
    fix: askFix(project, tool, key),
    ...(isMild && { level: "warning" }),
  }
}

/** One change to the tool mends all of a key's rules, so their finding covers them all. */
function stretchOf(group: Group<IdleRule>): Span {
  const spans = group.map(({ rule }) => rule.span)
  return spans.reduce((all, { start, end }) => ({
    ...all,
    start: Math.min(all.start, start),
    end: Math.max(all.end, end),
  }))
}

function consequenceOf({ rule, neglect }: IdleRule): [rule: string, tool: string] {
  if (neglect.kind === "skipped")
    return ["does not always hold", `can reach ${code(neglect.effect.api)} without approval`]
  if (rule.action === "allow") return ["offers the tool again, and limits nothing", "runs for any input"]
  return [
    "has no effect",
    rule.action === "ask" && isCatchAll(rule.pattern) ? "runs without approval" : "runs for any input",
  ]
}

function explain(project: Project, { rule, tool, key, neglect }: IdleRule): [fault: string, cure: string] {
  const ask = askToAdd(project, tool, key)
  if (neglect.kind === "never-asks") {
    const isBlanket = rule.action === "deny" && isCatchAll(rule.pattern)
    const hide = `Hide the tool with ${code(project.opencode.ruleText(project.access.keyOf(tool.id), "*", "deny"))}.`
    return [
      `never calls ${code(project.opencode.askFunction)}${isPartlySeen(tool) ? " in the code that could be followed" : ""}`,
      isBlanket ? hide : `${ask}.`,
    ]
  }
  if (neglect.kind === "skipped")
    return [
      WHY_UNASKED.sometimes,
      "Ask on every path that leads there, and let the rules say which inputs need no prompt.",
    ]
  const fault = neglect.kind === "broken-ask" ? faultOf(neglect.ask) : undefined
  if (fault) return fault
  const rename = `Make it ask under ${code(key)}.`
  const alsoNeeded = faultOf(neglect.ask)?.[1]
  return neglect.kind === "other-name"
    ? [`asks under ${code(neglect.ask.permission ?? "")} instead`, alsoNeeded ? andThen(rename, alsoNeeded) : rename]
    : [
        `asks about ${codeList(neglect.ask.patterns.map(({ text }) => text))}, which the pattern cannot match`,
        "Put the input that the pattern is about in the ask's list.",
      ]
}

function reportCatchAll({ opencode }: Project, group: Group<IdleRule>): Report {
  const [{ rule }] = group
  const tools = unique(group.map(({ tool }) => tool))
  const isHarmless = tools.every(({ behaviour }) => behaviour.effects.length === 0 && !behaviour.partial)
  return {
    span: rule.span,
    message: `The ${ruleName(rule)} does not hold for ${codeList(tools.map(({ id }) => id))}: a custom tool runs without approval unless it awaits ${code(opencode.askFunction)}.`,
    advice: `Make each tool await ${code(opencode.askFunction)} under its id.`,
    identity: [rule.agent ?? "", rule.writtenKey],
    tools: tools.map(({ id }) => id),
    related: tools.map(({ id, span }) => ({ span, message: `${code(id)} runs without approval` })),
    ...((isHarmless || tools.every(isPartlySeen)) && { level: "warning" }),
  }
}
