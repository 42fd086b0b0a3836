import { describe, expect, test } from "vitest"
import { lintFiles, runCli, writeProject, type FileMap } from "../support/index.js"
import { ANY_TEXT, configWith, logTool, NEW_SERVER, ONE_WORD, projectWith } from "./support.js"

const project = (permission: object, schema = ANY_TEXT, others: FileMap = {}) =>
  projectWith(logTool(schema, NEW_SERVER), { "opencode.json": configWith({ permission }), ...others })

const rulesOf = (files: FileMap, opencode: 1 | 2 | "both" = 1) =>
  lintFiles(files, { opencode })
    .findings.map(({ rule }) => rule)
    .toSorted()

describe.each([1, 2] as const)("on OpenCode %i", (major) => {
  const run = (files: FileMap, ...args: string[]) =>
    JSON.parse(runCli(writeProject(files), [...args, "--opencode", String(major), "--format", "json"]).stdout)

  test.each(["allow", "ask", "deny"])("`can` gives the rule's own verdict, %s", (action) => {
    expect(run(project({ "repo_*": action }), "can", "repo_log").verdict).toBe(action)
  })

  test("an ask prompts, so the tool is gated and the rule is not idle", () => {
    expect(rulesOf(project({}), major)).toEqual(["shell-injection", "ungated-tool"])
    expect(rulesOf(project({ repo_log: "ask" }), major)).toEqual(["shell-injection"])
    expect(rulesOf(project({ repo_log: "ask" }, ONE_WORD), major)).toEqual([])
  })
})

test("`tools` lists the tool with its capabilities, and no wildcard for unknown ones", () => {
  const { stdout } = runCli(writeProject(project({ repo_log: "ask" })), ["tools"])
  expect(stdout).toMatch(/repo_log +shell: git +branch! +prompts +every agent/)
  expect(stdout).not.toContain("repo_*")
})

test("the tool is a way round the rules for the shell, until it prompts", () => {
  const bypasses = (permission: object) =>
    lintFiles(project({ bash: "deny", ...permission })).findings.filter(({ rule }) => rule === "permission-bypass")
  expect(bypasses({})[0].message).toContain("through the MCP tool `repo_log`")
  expect(bypasses({ repo_log: "ask" })).toEqual([])
})

test("a key for a tool that the server does not have restricts nothing", () => {
  expect(rulesOf(project({ repo_logs: "deny" }, ONE_WORD))).toEqual(["unknown-permission"])
  expect(rulesOf(project({ repo_log: "deny" }, ONE_WORD))).toEqual([])
})

test("a pattern for an argument never matches", () => {
  expect(rulesOf(project({ repo_log: { "release*": "deny" } }, ONE_WORD))).toEqual(["unmatchable-pattern"])
})

test.each([{ capabilities: { shell: "ask" } }, { calls: { "repo_*": "ask" } }])("the policy %j counts it", (policy) => {
  const violations = (permission: object) => {
    const files = project({ bash: "ask", ...permission }, ONE_WORD, {
      ".opencode-lintrc.json": JSON.stringify({ policy }),
    })
    return lintFiles(files).findings.filter(({ rule }) => rule === "policy-violation")
  }
  expect(violations({}).map(({ message }) => message)).toEqual([expect.stringContaining('"repo_log": "ask"')])
  expect(violations({ repo_log: "ask" })).toEqual([])
})

test("an upgrade does not lose the tool", () => {
  expect(rulesOf(project({ repo_log: "ask" }, ONE_WORD), "both")).toEqual([])
})
