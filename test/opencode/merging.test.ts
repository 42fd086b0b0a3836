import { afterEach, describe, expect, test, vi } from "vitest"
import { Workspace } from "../../src/engine/workspace.js"
import { writeProject } from "../support/index.js"

type Configs = Record<string, string | object>

const write = (configs: Configs, git = true) =>
  writeProject(
    Object.fromEntries(
      Object.entries(configs).map(([path, config]) => [
        path,
        typeof config === "string" ? config : JSON.stringify(config),
      ]),
    ),
    { git },
  )

function read(opencode: 1 | 2, configs: Configs, { dir = ".", global = false } = {}) {
  const workspace = new Workspace({ cwd: write(configs), opencode, global })
  const { permissions } = workspace.analyse(workspace.projectAt(dir)).versions[0]
  const rulesOf = (agent = "build") =>
    permissions.agents
      .find(({ name }) => name === agent)
      ?.rules.filter(({ origin }) => origin !== "default")
      .map(({ key, pattern, action }) => `${key} ${pattern} ${action}`)
  const replaced = permissions.replaced.map(({ rule, cause }) => `${rule.key} ${rule.pattern} ${cause}`)
  return { ...permissions, rulesOf, replaced }
}

/** Each file has one rule whose key is the file's path, so the rules show the order of reading. */
const marked = (...paths: string[]) =>
  Object.fromEntries(paths.map((path) => [path, { permission: { [path]: "ask" } }]))
const keysOf = (rules?: string[]) => rules?.map((rule) => rule.split(" ")[0])

describe("the order of files", () => {
  const PLAIN = ["opencode.json", "opencode.jsonc", "app/opencode.json"]
  const [OUTER, INNER] = [".opencode/opencode.json", "app/.opencode/opencode.json"]
  const files = marked(INNER, OUTER, ...PLAIN)

  test("1.x reads the nearest .opencode first, and 2.x last", () => {
    expect(keysOf(read(1, files, { dir: "app" }).rulesOf())).toEqual([...PLAIN, INNER, OUTER])
    expect(keysOf(read(2, files, { dir: "app" }).rulesOf())).toEqual([...PLAIN, OUTER, INNER])
  })

  afterEach(() => void vi.unstubAllEnvs())

  test("the user's own files count only with `global`", () => {
    const own = [".config/opencode/config.json", ".config/opencode/opencode.json", ".opencode/opencode.json"]
    const home = write(marked(...own), false)
    vi.stubEnv("HOME", home)
    vi.stubEnv("XDG_CONFIG_HOME", `${home}/.config`)
    const keys = (version: 1 | 2, global: boolean) =>
      keysOf(read(version, marked("opencode.json"), { global }).rulesOf())
    expect(keys(1, false)).toEqual(["opencode.json"])
    expect(keys(1, true)).toEqual([own[0], own[1], "opencode.json", own[2]])
    expect(keys(2, true)).toEqual([own[1], "opencode.json"])
  })
})

describe.each([1, 2] as const)("the order of keys on OpenCode %i", (version) => {
  test("a repeated key keeps its first position and its last value", () => {
    const config = '{ "permission": { "read": { "a": "deny" }, "edit": "ask", "read": "allow" } }'
    const { rulesOf, replaced } = read(version, { "opencode.json": config })
    expect(rulesOf()).toEqual(["read * allow", "edit * ask"])
    expect(replaced).toEqual(["read a repeated-key"])
  })

  test("whole numbers jump to the front", () => {
    const config = '{ "permission": { "read": { "*": "ask", "10": "deny", "07": "deny", "9": "deny" } } }'
    expect(read(version, { "opencode.json": config }).rulesOf()).toEqual([
      "read 9 deny",
      "read 10 deny",
      "read * ask",
      "read 07 deny",
    ])
  })
})

describe("1.x merges", () => {
  test("maps deeply, with new keys last", () => {
    const { rulesOf, replaced } = read(1, {
      "opencode.json": { permission: { bash: { a: "deny", b: "deny" }, edit: { c: "deny" } } },
      "opencode.jsonc": { permission: { edit: "ask", bash: { "*": "allow", a: "ask" } } },
    })
    expect(rulesOf()).toEqual(["bash a ask", "bash b deny", "bash * allow", "edit * ask"])
    expect(replaced).toEqual(["edit c merge", "bash a merge"])
  })

  test("legacy tools first, which fixes the position of their keys", () => {
    const config = { permission: { "*": "allow", bash: "deny" }, tools: { bash: true, write: false } }
    expect(read(1, { "opencode.json": config }).rulesOf()).toEqual(["bash * deny", "edit * deny", "* * allow"])
  })

  test("Markdown over JSON, `mode` over both, and all after the shared rules", () => {
    const { rulesOf, agents } = read(1, {
      "opencode.json": {
        mode: { "team/docs": { permission: { grep: "ask" } } },
        agent: { "team/docs": { mode: "subagent", permission: { edit: "deny", read: "deny" } } },
        permission: { bash: "ask" },
      },
      ".opencode/agents/team/docs.md": "---\npermission:\n  edit: allow\n---\n",
    })
    expect(rulesOf("team/docs")).toEqual(["bash * ask", "edit * allow", "read * deny", "grep * ask"])
    expect(agents.at(-1)?.mode).toBe("primary")
  })
})

describe("2.x", () => {
  const rule = (action: string, effect: string) => ({ action, resource: "*", effect })

  test("puts `tools`, `permission` and `permissions` in that order, and renames only in the first two", () => {
    const config = { permissions: [rule("bash", "deny")], permission: { write: "ask" }, tools: { task: false } }
    expect(read(2, { "opencode.json": config }).rulesOf()).toEqual(["subagent * deny", "edit * ask", "bash * deny"])
  })

  test("keeps an agent's legacy tools before a key that is a whole number, unlike 1.x", () => {
    const files = { "opencode.json": { agent: { build: { tools: { read: true }, permission: { 9: "ask" } } } } }
    expect(keysOf(read(1, files).rulesOf())).toEqual(["9", "read"])
    expect(keysOf(read(2, files).rulesOf())).toEqual(["read", "9"])
  })

  test("concatenates files, with every shared rule before an agent's own", () => {
    const { rulesOf } = read(2, {
      "opencode.json": { agents: { build: { permissions: [rule("read", "deny")] } }, permission: { read: "ask" } },
      ".opencode/opencode.json": { permission: { read: "allow" } },
    })
    expect(rulesOf()).toEqual(["read * ask", "read * allow", "read * deny"])
  })

  test.each([
    [["-opencode.config.agent"], []],
    [["-opencode.config.*"], []],
    [["-opencode.config.agent", "opencode.config.agent"], ["shell * deny"]],
    [["-opencode.config.command"], ["shell * deny"]],
  ])("with the plugins %j keeps the rules %j", (plugins, rules) => {
    const config = read(2, { "opencode.json": { plugins, permissions: [rule("shell", "deny")] } })
    expect(config.rulesOf()).toEqual(rules)
    expect(config.replaced).toEqual(rules.length > 0 ? [] : ["shell * plugin-disabled"])
  })
})

test.each([
  [{}, "build"],
  [{ default_agent: "plan" }, "plan"],
  [{ agent: { build: { disable: true } } }, "plan"],
])("a session with %j starts with %s", (config, agent) => {
  for (const version of [1, 2] as const) expect(read(version, { "opencode.json": config }).defaultAgent).toBe(agent)
})
