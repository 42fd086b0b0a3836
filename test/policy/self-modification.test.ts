import { describe, expect, test } from "vitest"
import { reviewOf } from "../review/support.js"
import { findingsOf } from "../support/index.js"
import { agentFile, config, expectMended, messages, permission, permissions, toolFile } from "./support.js"

const RULE = "self-modification"
const OWN_FILES = { "*opencode.json*": "ask", "*.opencode/*": "ask" }

describe("an agent that can lift its own restrictions", () => {
  test("through the config", () =>
    expectMended(RULE, {
      flawed: permission({ bash: "ask" }),
      mended: permission({ bash: "ask", edit: OWN_FILES }),
      says: "can write `opencode.json` with no prompt, and so get past the `ask` for `bash`",
      level: "note",
    }))

  test("through a new plugin", () =>
    expectMended(RULE, {
      flawed: permission({ bash: "deny", edit: { "*opencode.json": "deny" } }),
      mended: permission({ bash: "deny", edit: OWN_FILES }),
      says: "`.opencode/plugins/new.js`",
    }))

  test("through its own file", () =>
    expectMended(RULE, {
      flawed: agentFile("writer", "permission:", "  bash: deny"),
      mended: agentFile("writer", "permission:", "  bash: deny", `  edit: ${JSON.stringify(OWN_FILES)}`),
      says: "Agent `writer` can write `.opencode/agents/writer.md`",
    }))

  test("through a tool of a config folder", () => {
    const tool = { "tools/ship.ts": Object.values(toolFile("ship", ""))[0] }
    expectMended(RULE, {
      flawed: { ...tool, ...permission({ bash: "ask", edit: OWN_FILES }) },
      mended: { ...tool, ...permission({ bash: "ask", edit: { ...OWN_FILES, "*tools/*": "ask" } }) },
      says: "`*tools/*`",
    })
  })

  test("on 2.x", () =>
    expectMended(RULE, {
      flawed: permissions(["shell", "*", "ask"]),
      mended: permissions(["shell", "*", "ask"], ...Object.keys(OWN_FILES).map((path) => ["edit", path, "ask"])),
      says: "`opencode.json`",
      opencode: 2,
    }))

  test("is reported once for all agents and rules", () =>
    expect(messages(RULE, { ...permission({ bash: "ask", webfetch: "deny" }), ...agentFile("a") })).toHaveLength(1))
})

describe.each([1, 2])("the advice, followed to the letter on OpenCode %i,", (opencode) => {
  /** The config with the rules that the advice names, at the end of each named agent's own. */
  function follow(settings, advice: string) {
    const [, names, action, patterns] = /^Under the agents? (.*), not at .* with an? `(\w+)` for each of (.*)/.exec(
      advice,
    )
    const quoted = (list: string) => [...list.matchAll(/`(.*?)`/g)].map(([, text]) => text)
    const added = Object.fromEntries(quoted(patterns).map((pattern) => [pattern, action]))
    const agent = { ...settings.agent }
    for (const name of quoted(names)) {
      const own = agent[name]?.permission
      agent[name] = { ...agent[name], permission: { ...own, edit: { ...own?.edit, ...added } } }
    }
    return { ...settings, agent }
  }
  const writer = (rules) => ({ writer: { description: "Writes", permission: rules } })

  test.each([
    ["a closed shell", "an `ask`", { permission: { bash: "ask" } }],
    ["a deny that an ask would lift", "a `deny`", { permission: { bash: "ask", edit: { "*.env": "deny" } } }],
    ["a deny of another folder", "an `ask`", { permission: { bash: "ask", edit: { "yarn.lock": "deny" } } }],
    [
      "agents with different restrictions",
      "an `ask`",
      { permission: { bash: "ask" }, agent: writer({ bash: "deny" }) },
    ],
    ["edits by extension", "a `deny`", { agent: writer({ bash: "deny", edit: { "*": "deny", "*.js": "allow" } }) }],
  ])("clears the finding and loosens nothing, with %s", (_, limit, settings) => {
    const [{ advice }] = findingsOf(RULE, config(settings), { opencode })
    const mended = config(follow(settings, advice))
    expect(advice).toContain(limit)
    expect(messages(RULE, mended, opencode)).toEqual([])
    const { changes } = reviewOf(config(settings), mended, { opencode })
    expect(new Set(changes.map(({ direction }) => direction))).toEqual(new Set(["tighter"]))
  })
})

test.each([
  ["no rules", config({})],
  ["a list of slips in an open shell", permission({ bash: { "rm *": "deny" } })],
  ["a prompt for every edit", permission({ bash: "ask", edit: "ask" })],
  ["edits in one folder only", permission({ bash: "ask", edit: { "*": "deny", "*/src/*": "allow" } })],
  ["a reviewer beside a free agent", agentFile("reviewer", "permission:", "  bash: deny", "  edit: deny")],
])("passes a project with %s", (_, files) => expect(messages(RULE, files)).toEqual([]))
