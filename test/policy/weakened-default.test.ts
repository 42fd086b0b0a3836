import { expect, it } from "vitest"
import { findingsOf } from "../support/index.js"
import { agentFile, config, expectMended, messages, permission, permissions } from "./support.js"

const RULE = "weakened-default"
const readOnly = { permission: { edit: "deny" } }

it.each([
  {
    kind: "an allow for read",
    flawed: permission({ read: "allow" }),
    says: "`.env` is read unasked",
    level: "warning",
    mended: permission({ read: { "*": "allow", "*.env": "ask", "*.env.*": "ask" } }),
  },
  {
    kind: "a protection that is only half restated",
    flawed: permission({ read: { "*": "allow", "*.env": "deny" } }),
    says: "`.env.local` is read unasked",
    mended: permission({ read: { "*": "allow", "*.env": "deny", "*.env.*": "deny" } }),
  },
  {
    kind: "a legacy switch",
    flawed: config({ tools: { write: true } }),
    says: "the plan agent's read-only mode",
    mended: config({ tools: { write: true }, agent: { plan: readOnly, explore: readOnly } }),
  },
  {
    kind: "every outside folder",
    flawed: permission({ external_directory: "allow" }),
    says: "the prompt for paths outside the project",
    mended: permission({ external_directory: { "*": "ask", "~/notes/*": "allow" } }),
  },
  {
    kind: "an allow inside an agent",
    flawed: agentFile("docs", "permission:", "  read: allow"),
    says: "For agent `docs`",
    level: "note",
    mended: agentFile("docs"),
  },
  {
    kind: "an allow in a 2.x list",
    opencode: 2,
    flawed: permissions(["edit", "*", "allow"]),
    says: "the plan agent's read-only mode",
    mended: permissions(),
  },
])("reports $kind", (example) => expectMended(RULE, example))

it.each([
  ["an allow that names env files", permission({ read: { "*.env": "allow" } }), 1],
  ["one outside folder", permission({ external_directory: { "/etc/*": "allow" } }), 1],
  ["an allow with no plan agent", config({ permission: { edit: "allow" }, agent: { plan: { disable: true } } }), 1],
  ["outside folders on 2.x, which are open anyway", permissions(["external_directory", "*", "allow"]), 2],
])("accepts %s", (_, files, opencode) => expect(messages(RULE, files, opencode)).toEqual([]))

it("reports each protection once", () => {
  expect(findingsOf(RULE, config({ permission: "allow" }))).toHaveLength(3)
})
