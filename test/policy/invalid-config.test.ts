import { expect, it } from "vitest"
import { findingsOf } from "../support/index.js"
import { agentFile, config, expectMended, permission, permissions } from "./support.js"

const RULE = "invalid-config"

it.each([
  {
    kind: "a near miss for a key that holds rules",
    flawed: config({ permision: { bash: "deny" } }),
    says: "`permision`",
    mended: config({ permission: { bash: "deny" }, "x-team-notes": "reviewed" }),
  },
  {
    kind: "front matter that is not YAML",
    flawed: agentFile("review", "permission:", "  *: deny"),
    says: "not valid YAML",
    mended: agentFile("review", "permission:", '  "*": deny'),
  },
  {
    kind: "rules in a file that OpenCode does not read",
    flawed: { ...permission({}), ...config({ permission: { bash: "deny" } }, "config.json") },
    says: "reads no project file of this name",
    mended: { ...permission({ bash: "deny" }), ...config({ permission: { edit: "admin" } }, "config.json") },
  },
  {
    kind: "the new key with the old shape",
    opencode: 2,
    flawed: config({ permissions: { shell: "deny" } }),
    says: "drops it",
    mended: permissions(["shell", "*", "deny"]),
  },
])("reports $kind", (example) => expectMended(RULE, { ...example, level: "error" }))

it("reports each wrong action on its own line", () => {
  const findings = findingsOf(RULE, permission({ bash: "Deny", edit: "Deny", read: "Deny", grep: "Deny" }))
  expect(findings.map(({ line, related }) => [line, related.length])).toEqual([3, 4, 5, 6].map((line) => [line, 0]))
})

it("reports a long run of missing files once, with the others as related places", () => {
  const findings = findingsOf(RULE, config({ instructions: [..."abcd"].map((name) => `{file:prompts/${name}.md}`) }))
  expect(findings.map(({ line, related }) => [line, related.map((other) => other.line)])).toEqual([[3, [4, 5, 6]]])
})
