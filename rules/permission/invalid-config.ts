import type { ConfigProblem } from "../../src/facts/permissions.js"
import { bundlesOf, type Group } from "../../src/policy/groups.js"
import type { Report, Rule } from "../rule.js"
import { permission } from "./examples.js"

export const invalidConfig: Rule = {
  id: "invalid-config",
  family: "permission",
  level: "error",
  summary: "OpenCode refuses a configuration file, or silently drops part of it.",
  help: {
    why: [
      "Some mistakes stop OpenCode from starting, such as the action `Deny`. The worse ones do not: with a misspelt `permision` key, or front matter that is not valid YAML, OpenCode runs without those rules and says nothing.",
      "Keys that the linter does not know are fine unless they are a near miss for one that holds rules. A dropped part that holds no restriction is a warning.",
      "Commands, skills and MCP entries are checked too, and so are the limits and off switches of other clients, such as `allowed-tools`, `disable-model-invocation` and `disabledTools`, which OpenCode ignores.",
    ].join("\n\n"),
    fix: 'Make the change that the message names. JSON may have comments and trailing commas. A `{file:…}` that each user makes belongs in `.gitignore`. If the project runs on OpenCode 2, pass `--opencode 2`. Actions are `allow`, `ask` and `deny`, in lower case. In front matter, put a key that starts with a star in quotes: `"*": deny`.',
  },
  examples: {
    bad: { "opencode.json": `{\n  "permision": {\n    "bash": "deny"\n  }\n}\n` },
    good: permission(`"bash": "deny"`),
  },
  cwe: 1188,
  securitySeverity: 7,
  precision: "very-high",
  check: ({ permissions, surfaces }) =>
    bundlesOf([...permissions.problems, ...surfaces.problems], missingFilesOf).map(report),
}

/** Files go missing together, with their folder. Every other problem stands alone. */
const missingFilesOf = (problem: ConfigProblem): unknown =>
  problem.kind.startsWith("missing-file") ? problem.span.file : problem

function report(bundle: Group<ConfigProblem>): Report {
  const [{ span, message, advice, mild, replacement }, ...alike] = bundle
  return {
    span,
    message,
    advice,
    identity: bundle.map(({ kind }) => kind),
    related: alike,
    ...(mild && { level: "warning" }),
    ...(replacement !== undefined && { fix: { kind: "rename-key", key: span, to: replacement } }),
  }
}
