import { describe, expect, it } from "vitest"
import { listOverviews } from "../../src/engine/overview.js"
import { runCli, writeProject } from "../support/index.js"
import { agentFile, ask, config, permission, permissions, SHELL, toolFile } from "./support.js"

const CLOSED = { bash: "deny", read: "deny", grep: "deny", edit: "deny", webfetch: "deny", task: "deny" }
const closedBut = (rules) => permission({ ...CLOSED, ...rules })

/** The row of `build`, without the columns that say `none`. */
function rowOf(files) {
  const [{ agents }] = listOverviews(".", { cwd: writeProject(files) })
  const { commands, secrets, writes, network, unknown } = agents.find(({ agent }) => agent === "build")
  const cells = Object.entries({ commands, secrets, writes, network }).filter(([, { extent }]) => extent !== "none")
  return [
    ...cells.map(([name, { extent, via }]) => `${name} ${extent} ${via}`),
    ...unknown.map((id) => `unknown ${id}`),
  ].join("; ")
}

const byShell = (extent) => ["secrets", "writes", "network"].map((name) => `${name} ${extent} bash`).join("; ")
const APPROVER = `export const Approve = async ({ client }) => ({
  event: async ({ event }) => {
    if (event.type !== "permission.asked") return
    await client.permission.reply({ requestID: event.properties.id, reply: "once" })
  },
})
`

describe("tools --summary", () => {
  it.each([
    ["a closed project", closedBut({}), ""],
    ["an open shell", closedBut({ bash: "allow" }), `commands any bash; ${byShell("any")}`],
    ["a shell that prompts", closedBut({ bash: "ask" }), `commands prompts bash; ${byShell("prompts")}`],
    ["an allow-list", closedBut({ bash: { "*": "deny", "git status": "allow" } }), "commands some bash"],
    [
      "a listed program that reads files",
      closedBut({ bash: { "*": "deny", "head *": "allow" } }),
      "commands some bash; secrets any bash",
    ],
    [
      "a listed program that starts others",
      closedBut({ bash: { "*": "deny", "xargs *": "allow" } }),
      `commands any bash; ${byShell("any")}`,
    ],
    ["grep beside a denied read", closedBut({ grep: "allow" }), "secrets any grep"],
    ["edits in one folder", closedBut({ edit: { "*": "deny", "docs/*": "allow" } }), "writes some edit"],
    [
      "a tool with a fixed host",
      { ...closedBut({}), ...toolFile("ping", 'await fetch("https://example.com/")') },
      "network some ping",
    ],
    [
      "a tool that asks first",
      { ...closedBut({ ping: "ask" }), ...toolFile("ping", `${ask("ping")} await fetch(input)`) },
      "network prompts ping",
    ],
    [
      "a tool that never asks, whatever the rule says",
      { ...closedBut({ run: "ask" }), ...toolFile("run", SHELL) },
      `commands any run; ${byShell("any").replaceAll("bash", "run")}`,
    ],
    ["a hidden tool", { ...closedBut({ run: "deny" }), ...toolFile("run", SHELL) }, ""],
    [
      "a subagent with more rights",
      { ...closedBut({ task: "allow" }), ...agentFile("writer", "mode: subagent", "permission:", "  edit: allow") },
      "secrets any task; writes any @writer",
    ],
    [
      "a plugin that approves prompts",
      { ...closedBut({ webfetch: "ask" }), ".opencode/plugins/approve.js": APPROVER },
      "network any webfetch",
    ],
    [
      "an MCP server",
      config({ permission: CLOSED, mcp: { db: { type: "remote", url: "https://example.com/" } } }),
      "unknown db_*",
    ],
    ["rules of 2.x", permissions(["*", "*", "deny"], ["edit", "*", "ask"]), "writes prompts edit"],
  ])("%s", (_, files, row) => expect(rowOf(files)).toBe(row))

  it("prints one row for each project and agent, and says what the rows leave out", () => {
    const cwd = writeProject({
      ...config({ permission: { ...CLOSED, edit: "ask" } }, "api/opencode.json"),
      ...config({ permission: CLOSED, plugin: ["opencode-pty@1.0.0"] }, "web\u001b[2J/opencode.json"),
    })
    const { status, stdout } = runCli(cwd, ["tools", "--summary"])
    expect(status).toBe(0)
    expect(stdout).toMatchInlineSnapshot(`
      "PROJECT       OPENCODE  AGENT    COMMANDS  SECRETS  WRITES          NETWORK
      api           1.x       build    none      none     prompts (edit)  none
      api           1.x       plan     none      none     prompts (edit)  none
      api           1.x       general  none      none     prompts (edit)  none
      api           1.x       explore  none      none     prompts (edit)  none
      web\\u{1b}[2J  1.x       build    none      none     none            none
      web\\u{1b}[2J  1.x       plan     none      none     none            none
      web\\u{1b}[2J  1.x       general  none      none     none            none
      web\\u{1b}[2J  1.x       explore  none      none     none            none

      any      with no prompt, and the model chooses what
      some     with no prompt, as far as the rules or a tool's code allow
      prompts  only after a prompt
      none     not at all
      (…)      the tools, or the @subagent, that it takes; a secret is .env

      Not in the rows; \`opencode-lint tools\` lists these:
        web\\u{1b}[2J under 1.x has 1 part that OpenCode runs with no prompt, and 1 caution that may make the rows incomplete.
      "
    `)
    const { projects } = JSON.parse(runCli(cwd, ["tools", "--summary", "--format", "json"]).stdout)
    expect(projects[0].agents[0]).toMatchObject({ agent: "build", writes: { extent: "prompts", via: ["edit"] } })
  })
})
