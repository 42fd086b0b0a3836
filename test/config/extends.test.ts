import { symlinkSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { FLAWED, SAFE, TOOL } from "../adoption/repository.js"
import { runCli, writeProject, type FileMap } from "../support/index.js"

const CONFIG = ".opencode-lintrc.json"
const json = JSON.stringify

function levelsIn(files: FileMap, ...flags: string[]) {
  const { stdout, stderr } = runCli(writeProject({ [TOOL]: FLAWED, ...files }), ["--format=json", ...flags])
  expect(stderr).toBe("")
  return Object.fromEntries(JSON.parse(stdout).findings.map(({ rule, severity }) => [rule, severity]))
}

describe("extends", () => {
  it("follows a chain of JSON and YAML files, of which the nearest wins rule by rule", () => {
    const levels = levelsIn({
      [CONFIG]: json({ extends: "./team/web.yaml", rules: { "shell-injection": "warning" } }),
      "team/web.yaml": "extends: all.jsonc\nrules:\n  shell-injection: note\n",
      "team/all.jsonc": '// For all.\n{ "rules": { "shell-injection": "off", "ungated-tool": "error" } }',
      "opencode.json": json({ permission: { bash: "ask" } }),
    })
    expect(levels).toMatchObject({ "shell-injection": "warning", "ungated-tool": "error" })
  })

  it("merges the policy, so that a repository can add to it", () => {
    const calls = (tool: string) => ({ policy: { calls: { [tool]: "deny" } } })
    const root = writeProject({
      [CONFIG]: json({ extends: "team.json", ...calls("webfetch") }),
      "team.json": json(calls("bash")),
      "opencode.json": "{}",
    })
    const { status, stdout } = runCli(root)
    expect(status).toBe(1)
    expect(stdout).toContain("`bash`")
    expect(stdout).toContain("`webfetch`")
  })

  it("counts the extended file's globs from the extending one, and lets a list replace them", () => {
    const files = { "team/base.json": json({ ignore: ["/.opencode/tools/log.ts"] }) }
    expect(levelsIn({ ...files, [CONFIG]: json({ extends: "team/base.json" }) })).toEqual({})
    expect(levelsIn({ ...files, [CONFIG]: json({ extends: "team/base.json", ignore: [] }) })).toHaveProperty(
      "shell-injection",
    )
  })

  it("leaves the repository only from a config given by --config", () => {
    const outside = writeProject({ "team.json": json({ rules: { "shell-injection": "note" } }) }, { git: false })
    const config = json({ extends: join(outside, "team.json") })
    expect(levelsIn({ "ci.json": config }, "--config=ci.json")).toMatchObject({ "shell-injection": "note" })
    expect(runCli(writeProject({ [TOOL]: SAFE, [CONFIG]: config }))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("outside the repository"),
    })

    const root = writeProject({ [TOOL]: SAFE, [CONFIG]: json({ extends: "link/team.json" }) })
    symlinkSync(outside, join(root, "link"), "junction")
    expect(runCli(root)).toMatchObject({ status: 2, stderr: expect.stringContaining("leads out of the repository") })
  })

  it("means the same in a copy of the config that lies elsewhere", () => {
    const copy = join(writeProject({ [CONFIG]: json({ extends: "./team.json" }) }), CONFIG)
    const team = { "team.json": json({ rules: { "shell-injection": "note" } }) }
    expect(levelsIn(team, `--config=${copy}`)).toMatchObject({ "shell-injection": "note" })
  })

  const chain = Array.from({ length: 40 }, (_, index) => [`${index}.json`, json({ extends: `${index + 1}.json` })])

  it.each<[unknown, FileMap, string]>([
    ["none.json", {}, 'cannot extend "none.json": none.json does not exist'],
    [CONFIG, {}, "that makes a cycle"],
    ["a.json", { "a.json": json({ extends: "b.yml" }), "b.yml": "extends: a.json" }, "a.json → b.yml → a.json"],
    ["0.json", Object.fromEntries(chain), "a chain of 32 configs"],
    ["a.json", { "a.json": json({ rule: {} }) }, "a.json is not a valid config"],
    ["a.json", { "a.json": "{" }, "a.json cannot be parsed"],
    ["a.js", { "a.js": "module.exports = {}" }, "never run as code"],
    [".opencode", {}, "it is a folder"],
    ["package.json", { "package.json": "{}" }, 'no "opencode-lint" key'],
    ["https://example.com/a.json", {}, "nothing is fetched"],
    [["a.json"], {}, "extends: must be a string"],
  ])("refuses %j, case %#", (target, files, cause) => {
    const root = writeProject({ [TOOL]: SAFE, [CONFIG]: json({ extends: target }), ...files })
    expect(runCli(root)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) })
  })
})
