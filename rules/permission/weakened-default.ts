import type { Dialect } from "../../src/facts/project.js"
import { findWeakenings, type Protection, type Weakening } from "../../src/policy/weakenings.js"
import { unique } from "../../src/policy/groups.js"
import { restoreDefault } from "../../src/policy/mends/restore.js"
import { OUTSIDE_KEY } from "../../src/policy/rulebook.js"
import { agentList, capitalised, code, ruleName } from "../../src/policy/wording.js"
import { editAt } from "../edits.js"
import type { Report, Rule } from "../rule.js"
import { permission } from "./examples.js"

type RuleCode = (key: string, pattern: string, action: string) => string

interface Texts {
  loss(input: string): string
  restore(rule: RuleCode): string
}

const TEXTS: Record<Protection["id"], Texts> = {
  "env-files": {
    loss: (input) => `the prompt for env files, so ${code(input)} is read unasked`,
    restore: () => "follow it with an `ask` or `deny` for both `*.env` and `*.env.*` under `read`",
  },
  "outside-folders": {
    loss: () => "the prompt for paths outside the project, so `/etc` is as open as the project's own files",
    restore: () => `follow it with an \`ask\` for ${code(OUTSIDE_KEY)}, and allow single folders after that`,
  },
  "plan-read-only": {
    loss: (input) => `the plan agent's read-only mode, so it changes ${code(input)} unasked`,
    restore: (rule) => `give the agents \`plan\` and \`explore\` their own ${rule("edit", "*", "deny")}`,
  },
}

export const weakenedDefault: Rule = {
  id: "weakened-default",
  family: "permission",
  level: "warning",
  summary: "A broad allow removes a protection that OpenCode has by default.",
  help: {
    why: [
      'Your rules come after OpenCode\'s own, and the last match wins. So `"read": "allow"` removes the prompt for `.env` files, `"edit": "allow"` lets the read-only plan agent write, and `"*": "allow"` does both and removes the prompt for folders outside the project.',
      "Each protection is reported once. It is a warning at the top level, and a note where the rule is inside an agent. A rule that names the protected thing, such as an allow for `*.env`, is a choice and is fine.",
    ].join("\n\n"),
    fix: "Most tools are allowed by default, so the broad allow can usually go. Where it is needed, restate the protection after it.",
  },
  examples: {
    bad: permission(`"bash": "ask"`, `"read": "allow"`),
    good: permission(`"bash": "ask"`),
  },
  cwe: 276,
  securitySeverity: 5,
  precision: "very-high",
  check: (project) =>
    Array.from(findWeakenings(project), (weakening) => ({
      ...report(project.opencode, weakening),
      fix: restoreDefault(project, weakening),
    })),
}

function report(opencode: Dialect, { protection, removals }: Weakening): Report {
  const [{ rule, input }, ...others] = removals
  const texts = TEXTS[protection.id]
  const agents = unique(removals.flatMap((removal) => removal.rule.agent ?? []))
  const restoring = texts.restore((...parts) => code(opencode.ruleText(...parts)))
  const isNeedless = removals.every(({ needless }) => needless.length > 0)
  const isPlansOwn = rule.agent !== undefined && protection.onlyFor !== undefined
  return {
    span: rule.span,
    message: `${agents.length > 0 ? `For ${agentList(agents)}, the` : "The"} ${ruleName(rule)} removes ${texts.loss(input)}.`,
    advice: isNeedless
      ? "Remove the rule."
      : `${capitalised(isPlansOwn ? "allow only the files that plans go in" : restoring)}.`,
    identity: [protection.id, agents.length > 0 ? "agent" : "top level"],
    clearedBy: isNeedless ? [removals.map((one) => editAt("remove", one.rule.span)).join()] : [],
    related: others.map((other) => ({ span: other.rule.span, message: "This rule removes it too" })),
    ...(agents.length > 0 && { level: "note" }),
  }
}
