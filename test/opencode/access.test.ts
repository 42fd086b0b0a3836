import fc from "fast-check"
import { describe, expect, test } from "vitest"
import { splitCommands } from "../../src/opencode/access/shell.js"
import { enforcement as v1 } from "../../src/opencode/v1/enforcement.js"
import { enforcement as v2 } from "../../src/opencode/v2/enforcement.js"
import { matchesWildcard } from "../../src/opencode/wildcard.js"
import { analyseFiles } from "../support/index.js"
import { COMMAND_LINES } from "./samples/command-lines.js"

test("wildcards match as the regular expression that OpenCode builds from them", () => {
  const reference = (pattern: string, subject: string) => {
    const source = pattern.replaceAll("\\", "/").replace(/[.[]/g, "\\$&").replaceAll("*", ".*").replaceAll("?", ".")
    return new RegExp(`^${source.replace(/ \.\*$/, "( .*)?")}$`, "s").test(subject.replaceAll("\\", "/"))
  }
  const text = fc.string({ unit: fc.constantFrom(..."aab **?/\\.[\n"), maxLength: 6 })
  const agrees = fc.property(text, text, (pattern, subject) => {
    expect(matchesWildcard(pattern, subject)).toBe(reference(pattern, subject))
  })
  fc.assert(agrees, { seed: 1, numRuns: 20_000 })
})

describe("command lines", () => {
  const layout = { root: "/project", folders: ["/project"], pluginEntries: [] }
  test.each(COMMAND_LINES)("%j", (line, first, second = first) => {
    const subjects = [v1, v2].map((version) =>
      version.shellChecks(layout, splitCommands(line))?.map(({ subject }) => subject),
    )
    expect(subjects).toEqual([first, second])
  })
})

/** Asks about the calls of one agent in a project with only this `opencode.json`. */
function caller(opencode: 1 | 2, config: object, name = "build") {
  const { access, permissions } = analyseFiles({ "opencode.json": JSON.stringify(config) }, { opencode })
  const agent = permissions.agents.find((candidate) => candidate.name === name)!
  return (tool: string, input = "") => access.call(agent, tool, input)
}

describe("defaults", () => {
  test.each([
    ["build", "read", "src/a.ts", "allow", "allow"],
    ["build", "read", "api/.env.local", "ask", "ask"],
    ["build", "read", ".env.example", "allow", "allow"],
    ["build", "read", "../other/a.txt", "ask", "allow"],
    ["build", "bash", "cat /etc/hosts", "ask", "allow"],
    ["build", "bash", "head /etc/hosts", "allow", "allow"],
    ["plan", "write", "src/a.ts", "deny", "deny"],
    ["plan", "write", ".opencode/plans/a.md", "allow", "deny"],
    ["plan", "bash", "touch a", "allow", "allow"],
    ["explore", "read", ".env", "allow", "ask"],
    ["explore", "write", "a", "deny", "deny"],
    ["general", "task", "explore", "allow", "deny"],
    ["build", "task", "plan", "allow", "deny"],
  ])("%s %s %s", (agent, tool, input, ...verdicts) => {
    expect(([1, 2] as const).map((version) => caller(version, {}, agent)(tool, input).action)).toEqual(verdicts)
  })
})

describe.each([1, 2] as const)("on OpenCode %i", (version) => {
  test("the strictest command of a line decides", () => {
    const call = caller(version, { permission: { bash: { "*": "ask", pwd: "allow", "rm *": "deny" } } })
    expect(call("bash", "pwd && pwd").action).toBe("allow")
    expect(call("bash", "pwd | wc").action).toBe("ask")
    expect(call("bash", "ls; echo $(rm a)")).toMatchObject({ action: "deny", check: { subject: "rm a" } })
  })

  test("only a last deny of exactly `*` hides a tool", () => {
    const hidden = (bash: unknown) => caller(version, { permission: { bash } })("bash", "ls").hidden
    expect(["deny", { x: "allow", "*": "deny" }].map(hidden)).toEqual([true, true])
    expect([{ "*": "deny", x: "allow" }, { "**": "deny" }].map(hidden)).toEqual([false, false])
  })

  test("MCP tools prompt, and go with their server", () => {
    const server = { type: "remote", url: "https://example.com" }
    const call = caller(version, { mcp: { "my.db": server, off: { ...server, enabled: false } }, permission: "ask" })
    expect(call("my_db_query").action).toBe("ask")
    expect(call("off_query").hidden).toBe(true)
  })

  test("a verdict is uncertain only where a variable could change it", () => {
    const call = caller(version, { permission: { bash: { "*": "ask", "git {env:VERB}": "allow", pwd: "{env:A}" } } })
    expect(["git push", "pwd", "ls"].map((line) => call("bash", line).uncertain)).toEqual([true, true, false])
  })

  test("a verdict on syntax that OpenCode cuts in its own way is uncertain", () => {
    expect(caller(version, {})("bash", "coproc ls").uncertain).toBe(true)
  })
})

test("a malformed line is refused by 2.x, and checked by 1.x as far as it goes", () => {
  expect(caller(1, {})("bash", "echo 'a")).toMatchObject({ action: "allow", uncertain: true })
  expect(caller(2, {})("shell", "echo 'a").action).toBe("deny")
})

test("an absolute pattern under `read` matches an outside path only on 2.x", () => {
  const config = { permission: { external_directory: "allow", read: { "/srv/*": "deny" } } }
  expect(caller(1, config)("read", "/srv/a").action).toBe("allow")
  expect(caller(2, config)("read", "/srv/a").action).toBe("deny")
})

test("2.x can switch off the plugin behind a built-in tool", () => {
  const call = caller(2, { plugins: ["-opencode.tool.*", "opencode.tool.read"] })
  expect(["shell", "read"].map((tool) => call(tool, "a").hidden)).toEqual([true, false])
})

test("a policy of 2.x outranks every rule, and survives the switch that drops them", () => {
  const policies = [{ action: "tool.use", resource: "shell:rm *", effect: "deny" }]
  const call = caller(2, { policies, permission: { bash: "ask" }, plugins: ["-opencode.config.agent"] })
  expect(call("shell", "rm a")).toMatchObject({ action: "deny", decidedBy: { origin: "policy" } })
  expect(call("shell", "ls").action).toBe("allow")
})
