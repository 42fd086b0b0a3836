import type { Project } from "../../src/facts/project.js"
import type { Capability } from "../../src/facts/tool.js"
import { askAndRuleFix, askToAdd, faultOf } from "../../src/policy/asking.js"
import { unique } from "../../src/policy/groups.js"
import { keepDenies } from "../../src/policy/new-rules.js"
import { findUngatedTools, type UngatedTool } from "../../src/policy/ungated.js"
import { andThen, code, codeList, wordList } from "../../src/policy/wording.js"
import { editAt } from "../edits.js"
import { soleRewrite } from "../flow/edits.js"
import { isPurpose } from "../flow/remedy.js"
import type { Report, Rule } from "../rule.js"
import { ASKS_FOR_RUN, runTool } from "./examples.js"

const STEERS: Partial<Record<Capability, string>> = {
  shell: "a shell",
  code: "code that is evaluated",
  "file-write": "a file write",
  "sql-write": "a SQL write",
}

export const ungatedTool: Rule = {
  id: "ungated-tool",
  family: "permission",
  level: "warning",
  summary: "The model steers a dangerous effect of a tool that never prompts and that no rule names.",
  help: {
    why: [
      "A custom tool is allowed by default, for every agent that is offered it, the read-only plan agent among them. Rules for `bash` and `edit` do not apply to it. Where the model steers a shell, code, a file write or a SQL write, someone should have decided that.",
      "Each tool is reported once, at its own definition even where a wrapper copies it. A rule that names the tool counts as that decision, whatever its action; the catch-all `*` does not. It is a note where a guard confines the write, say to the project. Choosing a file in a folder that the code keeps for the tool does not count.",
    ].join("\n\n"),
    fix: "Make the tool await an ask that shows what it acts on, and set its id to `ask`. Or record the decision with an `allow` or a `deny` for its id.",
  },
  examples: {
    bad: runTool({ asks: false }),
    good: { ...ASKS_FOR_RUN, ...runTool({ asks: true }) },
  },
  cwe: 862,
  securitySeverity: 6,
  precision: "high",
  check: (project) => Array.from(findUngatedTools(project), (ungated) => report(project, ungated)),
}

function report(project: Project, { tool, effects, through, isConfined }: UngatedTool): Report {
  const steered = ({ capability }: { capability: Capability }): string => STEERS[capability] ?? "a shell"
  const ask = tool.behaviour.asks.find((one) => one.protects === "always" || faultOf(one))
  const key = ask?.permission ?? project.access.keyOf(tool.id)
  const rule = code(project.opencode.ruleText(key, "*", "ask"))
  const addRule = `Add the rule ${rule}${keepDenies(project, key)}.`
  const inCode = ask ? faultOf(ask)?.[1] : askToAdd(project, tool, key)
  return {
    span: tool.span,
    anchor: tool.wrapperSpan,
    message: `The model steers ${wordList(unique(effects.map(steered)))} in ${code(tool.id)}${through.length > 0 ? `, through ${codeList(through)}` : ""}, with no prompt and no permission rule for the tool.`,
    advice: inCode ? andThen(inCode, addRule) : addRule,
    identity: [],
    tools: [tool.id],
    related: effects.map((effect) => ({
      span: effect.span,
      message: `The model steers ${steered(effect)} (${code(effect.api)})`,
    })),
    clearedBy: [editAt("ask", tool.span), ...soleRewrite(tool, effects)],
    // Any other flaw has a fix that removes it, and this finding with it.
    fix: tool.behaviour.flows.some((flow) => isPurpose(flow, tool)) ? askAndRuleFix(project, tool, key) : undefined,
    ...(isConfined && { level: "note" }),
  }
}
