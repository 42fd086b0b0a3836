import { join } from "node:path"
import { afterEach, expect, test, vi } from "vitest"
import { lint } from "../../src/index.js"
import { brief, DEAD_DENY, FETCH, lintFiles, TOOL_FILE, toolWith, writeProject } from "../support/index.js"

const rootsOf = (...args: Parameters<typeof lintFiles>) => lintFiles(...args).projects.map(({ root }) => root)

afterEach(() => vi.unstubAllEnvs())

test("finds nested projects, but none in node_modules or in what git or the config ignores", () => {
  const projects = ["a", "a/b", "node_modules/c", "build/d", "old/e"]
  const files = Object.fromEntries(projects.map((folder) => [`${folder}/opencode.json`, "{}"]))
  const ignores = { ".gitignore": "build/\n", ".opencode-lintrc.json": '{ "ignore": ["old"] }' }
  expect(rootsOf({ ...files, ...ignores })).toEqual(["a", "a/b"])
  expect(rootsOf({ ...files, ...ignores }, { paths: ["build"] })).toEqual(["build/d"])
})

test("inside a project, what git ignores is still read", () => {
  const { findings } = lintFiles({ ".gitignore": ".opencode\n", [TOOL_FILE]: toolWith(FETCH) })
  expect(brief(findings)).toEqual([`unrestricted-url ${TOOL_FILE}:7`])
})

test.each(["a/opencode.json", `a/${TOOL_FILE}`, "a/.opencode", "a/.opencode/tools", "a/src", "a/src/main.ts"])(
  "the path %s lints the project that it belongs to",
  (path) => {
    const files = {
      "a/opencode.json": "{}",
      [`a/${TOOL_FILE}`]: toolWith(),
      "a/src/main.ts": "",
      "b/opencode.json": "{}",
    }
    expect(rootsOf(files, { paths: [path] })).toEqual(["a"])
  },
)

test("an inherited finding appears once, with one fingerprint wherever the run starts", () => {
  const cwd = writeProject({ "opencode.json": DEAD_DENY, "a/opencode.json": "{}", "b/opencode.json": "{}" })
  const whole = lint({ cwd }).findings
  const nested = lint({ cwd: join(cwd, "a") }).findings
  expect(brief(whole)).toEqual(["unknown-permission opencode.json:1"])
  expect(brief(nested)).toEqual(["unknown-permission ../opencode.json:1"])
  expect(nested[0].fingerprint).toBe(whole[0].fingerprint)
})

test("nothing is inherited from above the git root", () => {
  const files = { "opencode.json": DEAD_DENY, "inner/.git/HEAD": "", "inner/opencode.json": "{}" }
  expect(lintFiles(files, { paths: ["inner"] }).findings).toEqual([])
})

test("the user's own OpenCode config counts only with `global`", () => {
  vi.stubEnv("HOME", writeProject({ ".config/opencode/opencode.json": DEAD_DENY }, { git: false }))
  vi.stubEnv("XDG_CONFIG_HOME", "")
  const rulesWith = (global: boolean) =>
    lintFiles({ "opencode.json": "{}" }, { global }).findings.map(({ rule }) => rule)
  expect(rulesWith(false)).toEqual([])
  expect(rulesWith(true)).toEqual(["unknown-permission"])
})

test("unsaved texts stand in for files, new ones too", () => {
  const texts = new Map([
    ["opencode.json", DEAD_DENY],
    [TOOL_FILE, toolWith(FETCH)],
  ])
  const { findings } = lintFiles({ "opencode.json": "{}", ".opencode/tools/.keep": "" }, { texts })
  expect(brief(findings)).toEqual([`unrestricted-url ${TOOL_FILE}:7`, "unknown-permission opencode.json:1"])
})
