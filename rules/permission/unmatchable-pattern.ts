import { bundlesOf, type Group } from "../../src/policy/groups.js"
import { patternMistakes } from "../../src/policy/patterns/index.js"
import type { PatternMistake } from "../../src/policy/patterns/mistake.js"
import { blockOf, identityOf, type WrittenRule } from "../../src/policy/rulebook.js"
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
      "A dead `deny` or `ask` is an error, and a dead `allow` a warning, as is a rule whose work another already does.",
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
  check: (project) =>
    bundlesOf(patternMistakes(project), ([rule, { needless }]) => (needless ? blockOf(rule) : rule)).map(report),
}

function report(bundle: Group<[WrittenRule, PatternMistake]>): Report {
  const [[rule, { why, advice, needless }], ...alike] = bundle
  return {
    span: rule.span,
    message: `The pattern ${code(rule.pattern)} under ${code(rule.writtenKey)} ${why}.${alike.length > 0 ? ` The same goes for ${alike.length} more patterns there.` : ""}`,
    advice,
    identity: bundle.flatMap(([one]) => identityOf(one)),
    related: alike.map(([{ span }]) => ({ span, message: "This pattern never matches either" })),
    ...((rule.action === "allow" || needless) && { level: "warning" }),
  }
}
