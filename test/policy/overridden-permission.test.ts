import { expect, it } from "vitest"
import { brief, findingsOf } from "../support/index.js"
import { agentFile, config, expectMended, messages, permission, permissions, ruleList } from "./support.js"

const RULE = "overridden-permission"
const inner = (rules) => config({ permission: rules }, ".opencode/opencode.json")

it.each([
  {
    kind: "a closing catch-all",
    flawed: permission({ bash: { "git push --force*": "deny", "*": "allow" } }),
    says: "`git push --force` is allowed by line 5, although line 4 denies it: the last match wins. Move the rule at line 5 before this one.",
    level: "error",
    mended: permission({ bash: { "*": "allow", "git push --force*": "deny" } }),
  },
  {
    kind: "a broader pattern",
    flawed: permission({ bash: { "git push *": "deny", "git *": "ask" } }),
    says: "`git push origin main` prompts because of line 5",
    level: "error",
    mended: permission({ bash: { "git *": "ask", "git push *": "deny" } }),
  },
  {
    kind: "two patterns that cover it only together",
    flawed: permission({ bash: { "rm*": "deny", rm: "allow", "rm?*": "allow" } }),
    says: "although line 4 denies it",
    mended: permission({ bash: { rm: "deny", "rm?*": "deny" } }),
  },
  {
    kind: "a cancelled allow",
    flawed: permission({ edit: { "docs/*": "allow", "*": "deny" } }),
    says: "Changing `docs/notes.txt` is denied by line 5",
    level: "warning",
    mended: permission({ edit: { "*": "deny", "docs/*": "allow" } }),
  },
  {
    kind: "a later wildcard key",
    flawed: permission({ tracker_close: "deny", "tracker_*": "allow" }),
    says: "`tracker_close` is allowed by line 4",
    mended: permission({ "tracker_*": "allow", tracker_close: "deny" }),
  },
  {
    kind: "a repeated pattern",
    flawed: { "opencode.json": `{ "permission": { "bash": {\n"rm *": "deny",\n"rm *": "allow" } } }` },
    says: "the key is repeated at line 3",
    mended: permission({ bash: { "rm *": "deny" } }),
  },
  {
    kind: "a later file's catch-all",
    flawed: { ...permission({ bash: { "rm *": "deny" } }), ...inner({ bash: { "*": "allow" } }) },
    says: "that file is merged later, and the last match wins. Move this rule to after the one at .opencode/opencode.json:4.",
    mended: { ...permission({}), ...inner({ bash: { "*": "allow", "rm *": "deny" } }) },
  },
  {
    kind: "a later file's plain action",
    flawed: { ...permission({ bash: { "rm *": "deny" } }), ...inner({ bash: "ask" }) },
    says: "Write both under the one key at .opencode/opencode.json:3, broad rules first.",
    mended: { ...permission({}), ...inner({ bash: { "*": "ask", "rm *": "deny" } }) },
  },
  {
    kind: "a place in the order that an earlier file fixes",
    flawed: { ...permission({ bash: { "rm *": "ask" } }), ...inner({ bash: { "*": "allow", "rm *": "deny" } }) },
    says: "a key keeps the place of its first mention, at opencode.json:4. Remove the entry at opencode.json:4.",
    mended: { ...permission({}), ...inner({ bash: { "*": "allow", "rm *": "deny" } }) },
  },
  {
    kind: "a place in the order that `tools` fixes",
    flawed: config({ tools: { bash: true }, permission: { "*": "ask", bash: "deny" } }),
    says: "Remove the entry at line 3.",
    mended: permission({ "*": "ask", bash: "deny" }),
  },
  {
    kind: "a legacy switch under a catch-all",
    flawed: config({ permission: { "*": "ask" }, tools: { webfetch: false } }),
    says: "`tools` is applied before `permission`",
    mended: permission({ "*": "ask", webfetch: "deny" }),
  },
  {
    kind: "two legacy names for one permission",
    flawed: agentFile("docs", "tools:", "  write: false", "  edit: true"),
    says: "`write` and `edit` are the same permission, and the later one wins",
    mended: agentFile("docs", "tools:", "  edit: true"),
  },
  {
    kind: "an agent's legacy `true`",
    flawed: { ...permission({ bash: "ask" }), ...agentFile("fixer", "tools:", "  bash: true") },
    says: "is allowed by .opencode/agents/fixer.md:4 for agent `fixer`",
    mended: { ...permission({ bash: "ask" }), ...agentFile("fixer", "permission:", "  bash: allow") },
  },
  {
    kind: "an agent's Markdown over its JSON",
    flawed: {
      ...config({ agent: { docs: { permission: { edit: "deny" } } } }),
      ...agentFile("docs", "permission:", "  edit: allow"),
    },
    says: "a later definition of the key replaces this one. Remove the one that is not meant.",
    mended: agentFile("docs", "permission:", "  edit: deny"),
  },
  {
    kind: "a closing catch-all in a list",
    opencode: 2,
    flawed: permissions(["shell", "rm *", "deny"], ["*", "*", "ask"]),
    says: "`rm notes.txt` prompts because of line 8",
    mended: permissions(["*", "*", "ask"], ["shell", "rm *", "deny"]),
  },
  {
    kind: "the list over the old map",
    opencode: 2,
    flawed: config({ permissions: ruleList(["shell", "*", "allow"]), permission: { bash: { "rm *": "deny" } } }),
    says: "Move this rule to the end of `permissions`.",
    mended: permissions(["shell", "*", "allow"], ["shell", "rm *", "deny"]),
  },
  {
    kind: "`write` after `edit`, once both are translated",
    opencode: 2,
    flawed: permission({ edit: "deny", write: "allow" }),
    says: "`edit` and `write` are the same permission",
    mended: permission({ edit: "deny" }),
  },
  {
    kind: "switching off the plugin that applies rules",
    opencode: 2,
    flawed: config({ plugins: ["-opencode.config.agent"], permissions: ruleList(["shell", "*", "deny"]) }),
    says: "switches off the plugin that applies configured rules",
    mended: permissions(["shell", "*", "deny"]),
  },
])("reports $kind", (example) => expectMended(RULE, example))

it.each([
  ["an exception after a rule", permission({ bash: { "git *": "deny", "git status": "allow" } })],
  ["a rule that is only said twice", permission({ bash: { "rm -rf *": "deny", "rm *": "deny" } })],
  ["a pattern that only looks broader", permission({ bash: { "git*": "deny", "git *": "allow" } })],
  ["a key that is dead in any order", permission({ write: { "docs/*": "allow", "*": "deny" } })],
  ["a key that only looks broader", permission({ "db_*": "deny", "db_?": "allow" })],
  ["an agent's own rule", { ...permission({ bash: "deny" }), ...agentFile("ops", "permission:", "  bash: allow") }],
  [
    "tools that are off for all and on for one",
    config({ tools: { "db_*": false }, agent: { dba: { tools: { "db_*": true } } } }),
  ],
  ["a legacy `true` that a rule refines", config({ tools: { bash: true }, permission: { bash: { "*": "ask" } } })],
  ["a variable, whose value is not known", permission({ bash: { "rm *": "deny", "*": "{env:SHELL_ACTION}" } })],
  [
    "a nested project that tightens",
    { ...permission({ bash: "ask" }), ...config({ permission: { bash: "deny" } }, "app/opencode.json") },
  ],
])("accepts %s", (_, files) => expect(messages(RULE, files)).toEqual([]))

it("sits on the dead rule, and points at the one that cancels it", () => {
  const findings = findingsOf(RULE, permission({ bash: { "rm *": "deny", "*": "ask" } }))
  expect(brief(findings)).toEqual([`${RULE} opencode.json:4`])
  expect(findings[0].related.map(({ line }) => line)).toEqual([5])
})

it("reports each rule that one catch-all cancels, at its own level", () => {
  const rules = { a: "deny", b: "deny", c: "deny", d: "deny", pwd: "allow", "*": "ask" }
  const findings = findingsOf(RULE, permission({ bash: rules }))
  expect(findings.map(({ severity }) => severity)).toEqual(["error", "error", "error", "error", "warning"])
})
