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
    kind: "the new key with the old shape",
    opencode: 2,
    flawed: config({ permissions: { shell: "deny" } }),
    says: "drops it",
    mended: permissions(["shell", "*", "deny"]),
  },
])("reports $kind", (example) => expectMended(RULE, { ...example, level: "error" }))

it("reports a long run of one mistake once, with the others as related places", () => {
  const findings = findingsOf(RULE, permission({ bash: "Deny", edit: "Deny", read: "Deny", grep: "Deny" }))
  expect(findings.map(({ line, related }) => [line, related.map((other) => other.line)])).toEqual([[3, [4, 5, 6]]])
})
