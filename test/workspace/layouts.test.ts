import { describe, expect, test } from "vitest"
import { brief, FETCH, lintFiles, runCli, toolWith, writeProject, type FileMap } from "../support/index.js"

const FLAWED = toolWith(FETCH)
const AGENT = "---\nmode: subagent\n---\nReview."
const entry = (tool: string) =>
  `import probe from "${tool}"\nexport const ProbePlugin = async () => ({ tool: { probe } })`
const manifest = (fields: object) => ({
  "package.json": JSON.stringify({ name: "probe", dependencies: { "@opencode-ai/plugin": "1" }, ...fields }),
})
const found = (files: FileMap, ...paths: string[]) => brief(lintFiles(files, { paths, allowEmpty: true }).findings)

describe("a repository that is a config folder", () => {
  test.each([
    [{ "opencode.json": "{}" }],
    [{}],
    [{ "agent/a.md": AGENT, "src/notes.ts": "" }],
    [manifest({ scripts: { test: "bun test" } })],
    [{ ".opencode/commands/release.md": "Release.", "agents/a.md": AGENT }],
  ])("has its tools read beside %j", (others) => {
    expect(found({ ...others, "tool/probe.ts": FLAWED })).toEqual(["unrestricted-url tool/probe.ts:7"])
  })

  test("is found among dotfiles, with its agents, commands and skills", () => {
    const files = {
      "config/opencode/agent/a.md": "---\nmode: subagent\npermission:\n  bash: Deny\n---\n",
      "config/opencode/command/a.md": "!`a $1`",
      "config/opencode/skills/a/SKILL.md": "No name.",
    }
    expect(found(files)).toHaveLength(3)
  })

  test("an app's `tools/` is none, and a tool in it is misplaced", () => {
    const app = {
      "opencode.json": "{}",
      "src/main.ts": "",
      "tools/build.ts": 'require("child_process").execSync("make")',
    }
    expect(found(app)).toEqual([])
    expect(found({ ...app, "tools/probe.ts": FLAWED })).toEqual(["tool-not-loaded tools/probe.ts:3"])
  })

  test("another client's agents make none", () => {
    expect(found({ "opencode.json": "{}", "agents/a.md": "---\ntools: Read, Grep\n---\n" })).toEqual([])
  })
})

describe("a plugin package", () => {
  const source = { "src/index.ts": entry("./probe"), "src/probe.ts": FLAWED }
  const built = { "dist/index.js": entry("./probe.js"), "dist/probe.js": FLAWED }

  test.each([
    [{ ...manifest({ main: "dist/index.js" }), ...built, ...source }, "dist/probe.js"],
    [{ ...manifest({ main: "dist/index.js" }), ...built, ...source, ".gitignore": "dist" }, "src/probe.ts"],
    [{ ...manifest({ main: "./dist/index.js" }), ...source }, "src/probe.ts"],
    [{ ...manifest({ module: "src/index.ts" }), ...source }, "src/probe.ts"],
    [{ ...manifest({ exports: { ".": { types: "x.d.ts", import: "./dist/index.js" } } }), ...built }, "dist/probe.js"],
    [{ ...manifest({ main: "dist/bundle.js" }), ...source }, "src/probe.ts"],
    [{ ...manifest({ exports: { node: "./dist/index.js" } }), ...built }, "dist/probe.js"],
    [{ ...manifest({ peerDependencies: { "@opencode-ai/plugin": "1" } }), ...source }, "src/probe.ts"],
    [{ ...manifest({ name: "opencode-probe" }), ...source }, "src/probe.ts"],
  ])("is found by its folder: %#", (files, file) => {
    expect(found(files)).toEqual([`unrestricted-url ${file}:7`])
    expect(found(files, file)).toEqual([`unrestricted-url ${file}:7`])
  })

  test("is found in a monorepo", () => {
    const files = Object.entries({ ...manifest({ main: "dist/index.js" }), ...source })
    expect(found(Object.fromEntries(files.map(([path, text]) => [`packages/a/${path}`, text])))).toHaveLength(1)
  })

  test("an app that depends on the API is none", () => {
    const files = { ...manifest({ main: "index.js" }), "index.js": 'require("child_process").execSync("make")' }
    expect(lintFiles(files, { allowEmpty: true }).projects).toEqual([])
  })
})

describe("a file that is named", () => {
  const app = { "opencode.json": "{}", "src/main.ts": "export {}", "README.md": "# App", "lib/probe.ts": FLAWED }

  test("is analysed if it is a tool, wherever it lies", () => {
    expect(found(app, "lib/probe.ts")).toEqual(["unrestricted-url lib/probe.ts:7"])
    expect(found({ "lib/probe.ts": FLAWED }, "lib/probe.ts")).toEqual(["unrestricted-url lib/probe.ts:7"])
  })

  test("is otherwise said not to be read, which is no error", () => {
    const { status, stdout } = runCli(writeProject(app), ["README.md", "src/main.ts", "opencode.json"])
    expect(status).toBe(0)
    expect(stdout).toContain("Not read, as OpenCode does not load them from there: README.md, src/main.ts.")
  })
})
