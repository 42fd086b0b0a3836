import { subjectOf } from "../../src/facts/surfaces.js"
import { groupsOf } from "../../src/policy/groups.js"
import { code } from "../../src/policy/wording.js"
import type { Rule } from "../rule.js"
import { command } from "./examples.js"

const MOST_RELATED = 10

export const commandArgumentInjection: Rule = {
  id: "command-argument-injection",
  family: "surface",
  level: "warning",
  summary: "A slash command pastes its arguments into a shell block.",
  help: {
    why: [
      "OpenCode replaces `$ARGUMENTS`, `$1`, `$2` and so on in the whole template, and only then hands each shell block to the shell. Quotes do not help, and no permission rule or hook applies. An issue title or a branch name that the user pastes can so run any command.",
      "A block runs inside a code fence or an HTML comment too, and awk's `$2` is replaced like any other placeholder. On OpenCode 1.x a skill is a slash command as well. The rule reports each command once.",
    ].join("\n\n"),
    fix: "Keep the shell blocks constant. Put the placeholder in the prose and tell the model what to run, so that the call goes through the permission rules. For awk's fields, write `$(2)`.",
  },
  examples: {
    bad: command(
      "issue",
      "Plans the work for an issue",
      'Plan the work for this issue:\n\n!`gh issue view "$ARGUMENTS"`',
    ),
    good: command(
      "issue",
      "Plans the work for an issue",
      "Read issue $ARGUMENTS with `gh issue view`, and plan the work.",
    ),
  },
  cwe: 78,
  securitySeverity: 6.5,
  precision: "very-high",
  check: ({ surfaces }) =>
    groupsOf(surfaces.placeholders, ({ part }) => part).map(([{ part, text, span }, ...others]) => ({
      span,
      message: `${subjectOf(part)} pastes ${code(text)} into a shell block before the shell parses it, so a quote, \`;\` or \`$(…)\` in the arguments runs any command, whatever the permissions say.`,
      advice: `Move the placeholder into the prose, and let the model run the command${text === "$ARGUMENTS" ? "" : " (a field of awk is written `$(2)`)"}.`,
      identity: [part.name],
      related: others
        .slice(0, MOST_RELATED)
        .map((other) => ({ span: other.span, message: `${code(other.text)} is pasted in here too` })),
    })),
}
