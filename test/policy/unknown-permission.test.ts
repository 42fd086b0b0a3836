import { expect, it } from "vitest"
import { findingsOf, lintFiles } from "../support/index.js"
import { agentFile, ask, config, expectMended, messages, permission, permissions, toolFile } from "./support.js"

const RULE = "unknown-permission"
const MATH = {
  ".opencode/tools/math.ts": ["add", "multiply"]
    .map(
      (name) => `export const ${name} = { description: "Does ${name} two numbers", args: {}, execute: async () => "" }`,
    )
    .join("\n"),
}
const project = (key) => ({
  ...config({ mcp: { "issue-tracker": { type: "local", command: ["tracker"] } }, permission: { [key]: "deny" } }),
  ...MATH,
  ...toolFile("db-reset", ask("destructive")),
})

it.each([
  ["write", "edit"],
  ["apply_patch", "edit"],
  ["shell", "bash"],
  ["Bash", "bash"],
  ["web_fetch", "webfetch"],
  ["external_directories", "external_directory"],
  ["edti", "edit"],
  ["multiedit", "edit"],
  ["terminal", "bash"],
  ["db_reset", "db-reset"],
  ["db-reset.ts", "db-reset"],
  ["math", "math_*"],
  ["multiply", "math_multiply"],
  ["math.add", "math_add"],
  ["issue-tracker", "issue-tracker_*"],
  ["mcp__issue-tracker__close", "issue-tracker_close"],
  ["issue_tracker_*", "issue-tracker_*"],
])("reports %s, and names %s", (key, meant) => {
  expectMended(RULE, { flawed: project(key), says: `Use \`${meant}\``, level: "error", mended: project(meant) })
})

it.each([
  {
    kind: "a command as a key",
    flawed: permission({ "Bash(git push:*)": "deny" }),
    says: '`"bash": { "git push *": "deny" }`',
    mended: permission({ bash: { "git push *": "deny" } }),
  },
  {
    kind: "a key for all MCP tools",
    flawed: project("mcp"),
    says: "there is no key for a whole sort of tools",
    mended: project("issue-tracker_*"),
  },
  {
    kind: "a dead key beside the one that works",
    flawed: agentFile("review", "permission:", "  edit: deny", "  write: deny"),
    says: "Remove it: `edit` already gets that verdict.",
    level: "warning",
    mended: agentFile("review", "permission:", "  edit: deny"),
  },
  {
    kind: "a dead key that cannot take the name of the one beside it",
    flawed: permission({ edit: { "*": "deny", "docs/*": "allow" }, patch: "deny" }),
    says: "say what it was meant to say under `edit`",
    level: "error",
    mended: permission({ edit: "deny" }),
  },
  {
    kind: "a key that may belong to a global tool",
    flawed: permission({ calendar_book: "deny" }),
    says: "`externalTools`",
    level: "note",
    mended: {
      ...permission({ calendar_book: "deny" }),
      ...config({ externalTools: ["calendar_*"] }, ".opencode-lintrc.json"),
    },
  },
  {
    kind: "a 1.x name in a 2.x list",
    opencode: 2,
    flawed: permissions(["task", "*", "deny"]),
    says: "Use `subagent`",
    level: "error",
    mended: permissions(["subagent", "*", "deny"]),
  },
])("reports $kind", (example) => expectMended(RULE, example))

it.each(["*", "math_*", "destructive", "issue-tracker_anything", "doom_loop", "list", "lsp", "todoread"])(
  "accepts %s",
  (key) => expect(messages(RULE, project(key))).toEqual([]),
)

it("accepts `write` under the legacy `tools`", () => {
  expect(messages(RULE, config({ tools: { write: false, patch: false } }))).toEqual([])
})

it("gathers the allows that match nothing in one note", () => {
  const findings = findingsOf(RULE, permission({ calendar_list: "allow", weather: "allow" }))
  expect(findings.map(({ severity, related }) => [severity, related.length])).toEqual([["note", 1]])
})

it("reports each dead entry of a 2.x list", () => {
  expect(messages(RULE, permissions(["bash", "*", "ask"], ["bash", "rm *", "deny"]), 2)).toHaveLength(2)
})

it("gathers a long run of allows that change nothing in one finding", () => {
  const allows = { Bash: "allow", Grep: "allow", Read: "allow", WebFetch: "allow" }
  const levels = (rules) => findingsOf(RULE, permission(rules)).map(({ severity }) => severity)
  expect(levels(allows)).toEqual(["warning"])
  expect(levels({ "*": "ask", ...allows })).toEqual(["warning", "warning", "warning", "warning"])
})

it("passes an allow that repeats the right key beside it, and no other rule", () => {
  expect(messages(RULE, permission({ edit: "allow", write: "allow" }))).toEqual([])
  expect(messages(RULE, permission({ edit: "ask", write: "allow" }))).toHaveLength(1)
  expect(messages(RULE, permission({ edit: "deny", write: "deny" }))).toHaveLength(1)
})

it("passes an allow for an MCP server that may be the user's own, and no other rule", () => {
  expect(messages(RULE, permission({ "calendar_*": "allow" }))).toEqual([])
  expect(messages(RULE, permission({ "calendar_*": "deny" }))).toHaveLength(1)
  const misspelt = {
    mcp: { calendar: { type: "local", command: ["calendar"] } },
    permission: { "calender_*": "allow" },
  }
  expect(messages(RULE, config(misspelt))).toHaveLength(1)
})

it("finds no fault with a comment that suppresses a harmless allow", () => {
  const text = `{ "permission": {
    // opencode-lint-disable-next-line unknown-permission -- a global server
    "calendar_*": "allow"
  } }`
  expect(lintFiles({ "opencode.jsonc": text }).findings).toEqual([])
})
