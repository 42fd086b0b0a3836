import type { RuleChange, RulesIntent } from "../../src/facts/fix.js"
import type { Agent } from "../../src/facts/permissions.js"
import type { Project } from "../../src/facts/project.js"
import { patternMistakes } from "../../src/policy/patterns/index.js"
import type { PatternMistake } from "../../src/policy/patterns/mistake.js"
import { identityOf, rulebooks, type WrittenRule } from "../../src/policy/rulebook.js"
import { isCatchAll } from "../../src/policy/wildcards/search.js"
import { code } from "../../src/policy/wording.js"
import type { Report, Rule } from "../rule.js"
import { permission } from "./examples.js"

export const unmatchablePattern: Rule = {
  id: "unmatchable-pattern",
  family: "permission",
  level: "error",
  summary: "A pattern cannot match what it means to.",
  help: {
    why: [
      "Patterns look like globs, but have only `*` (any text, slashes included) and `?`, and each tool matches them against something else. A pattern written for the wrong thing loads without a word and never applies:",
      [
        "- under `read` and `edit`: `./src/*`, `secrets/`, `**/.env` for the file at the root, and on OpenCode 1.x any absolute or `~` path, or one that counts from a subfolder and not from the git root;",
        "- under `grep` and `glob`: file names, as the rules see the search text;",
        "- under `bash`: a pipeline, as each command is checked alone, `git push:*`, or `git push` with no star;",
        "- under `external_directory`: a relative path, or one that does not end in `/*`;",
        "- anywhere: `{a,b}`, `[a-z]` and regular expressions.",
      ].join("\n"),
      "A dead `deny` or `ask` is an error, and a dead `allow` a warning. Where mending it would change no verdict, it is not reported: `external_directory` already guards the folder, or every enabled agent has its own rules for the key.",
    ].join("\n\n"),
    fix: "Write the pattern that the message gives, then try a call with `opencode-lint can read .env`.",
  },
  examples: {
    bad: permission(`"bash": "ask"`, `"edit": { "./migrations/*": "deny" }`),
    good: permission(`"bash": "ask"`, `"edit": { "migrations/*": "deny" }`),
  },
  cwe: 185,
  securitySeverity: 7,
  precision: "high",
  check: (project) => Array.from(patternMistakes(project), ([rule, mistake]) => report(project, rule, mistake)),
}

/** Not so a top-level rule that each enabled agent replaces with a catch-all of its own. */
function bindsSomeAgent(project: Project, rule: WrittenRule): boolean {
  const books = rulebooks(project)
  const isReplacedFor = (agent: Agent): boolean =>
    books.of(agent).has(rule) &&
    books
      .of(agent)
      .under(rule.key)
      .some((other) => other.agent !== undefined && isCatchAll(other.pattern))
  return rule.agent !== undefined || !books.agents.every(isReplacedFor)
}

function report(project: Project, rule: WrittenRule, mistake: PatternMistake): Report {
  const { why, advice, needless } = mistake
  return {
    span: rule.span,
    message: `The pattern ${code(rule.pattern)} under ${code(rule.writtenKey)} ${why}.`,
    advice,
    identity: identityOf(rule),
    fix: fixFor(rule, mistake),
    harmless: needless === true || !bindsSomeAgent(project, rule),
    ...(rule.action === "allow" && { level: "warning" }),
  }
}

/** A dead `allow` is left to a person, as mending it would let more through. */
function fixFor(
  { span, writtenKey, action }: WrittenRule,
  { meant, isAdded, partial }: PatternMistake,
): RulesIntent | undefined {
  if (meant === undefined || action === "allow") return undefined
  const change: RuleChange = isAdded
    ? { kind: "insert", rule: span, side: "after", key: writtenKey, patterns: [[meant, action]] }
    : { kind: "set-pattern", rule: span, pattern: meant }
  const description = `${isAdded ? "Add the same rule for" : "Write the pattern as"} ${code(meant)}`
  return { kind: "change-rules", description, changes: [change], retires: partial || isAdded ? undefined : span }
}
