import { describe, expect, test } from "vitest"
import { analyseFiles, brief, findingsOf, lintFiles } from "../support/index.js"
import { CONFIG_FILES } from "./samples/config-files.js"

describe.each([1, 2] as const)("on OpenCode %i", (opencode) => {
  test.each(CONFIG_FILES)("%s", (_name, files, ...outcomes) => {
    const outcome = outcomes[opencode - 1]
    const { permissions, access, opencode: dialect } = analyseFiles(files, { opencode })
    const { problems } = permissions
    expect(problems.some(({ fatal }) => fatal) ? "refused" : problems.length > 0 ? "dropped" : "holds").toBe(outcome)
    const agent = permissions.agents.find(({ name }) => name === "review")
    if (outcome !== "refused")
      expect(agent !== undefined && !access.offered(agent, dialect.shellTool)).toBe(outcome === "holds")
  })
})

describe("a mistake is placed where it stands", () => {
  test.each([
    ["opencode.json", '\uFEFF{\r\n  "😀": 1,\r\n  "permission": { "edit": "Deny" }\r\n}', 3, 27],
    [".opencode/agents/a.md", "---\r\ndescription: a: b\r\npermission:\r\n  edit: Deny\r\n---\r\n", 4, 9],
    [".opencode/agents/a.md", "---\npermission:\n  bash:\n    *: deny\n---\n", 4, 5],
  ])("%s %j", (file, text, line, column) => {
    expect(findingsOf("invalid-config", { [file]: text })).toMatchObject([{ file, line, column }])
  })
})

describe("variables", () => {
  test("are never looked up or shown", () => {
    const config = '{ "permission": { "bash": { "{file:secret.txt} *": "deny", "*": "allow" }, "edit": "{env:PATH}" } }'
    const report = JSON.stringify(lintFiles({ "opencode.json": config, "secret.txt": "hunter2" }))
    expect(report).not.toContain("hunter2")
    expect(report).not.toContain(process.env.PATH)
    expect(report).not.toContain("invalid-config")
  })

  test("a missing file is reported, unless it differs from machine to machine", () => {
    const naming = (path: string) => ({ "opencode.json": JSON.stringify({ username: `{file:${path}}` }) })
    expect(findingsOf("invalid-config", naming("./name.txt"))).toHaveLength(1)
    expect(findingsOf("invalid-config", { ...naming("./name.txt"), "name.txt": "" })).toEqual([])
    expect(findingsOf("invalid-config", { ...naming("keys/a"), ".gitignore": "keys/\n" })).toEqual([])
    for (const path of ["~/.secrets/key", "../outside.txt", "{env:KEYS}/a"])
      expect(findingsOf("invalid-config", naming(path))).toEqual([])
  })
})

test("front matter cannot make the parser build a function", () => {
  const files = { ".opencode/agents/a.md": '---\npermission: !!js/function "function () {}"\n---\n' }
  expect(findingsOf("invalid-config", files)[0]?.message).toContain("unknown tag")
})

describe("what cannot be read is no clean pass", () => {
  const entries = (value: string) => Array.from({ length: 1000 }, (_, index) => `"k${index}": ${value}`).join(", ")
  test.each([
    ["deep JSON", "opencode.json", `{ "a": ${"[".repeat(5000)}${"]".repeat(5000)} }`],
    ["deep YAML", ".opencode/agents/a.md", `---\na: ${"[".repeat(5000)}${"]".repeat(5000)}\n---\n`],
    [
      "aliases that multiply",
      ".opencode/agents/a.md",
      `---\nx: &p {${entries("deny")}}\npermission: {${entries("*p")}}\n---\n`,
    ],
    ["too many agents", "opencode.json", `{ "agent": {${entries("{}")}} }`],
    ["JavaScript front matter", ".opencode/agents/a.md", "---js\n{ permission: process.exit() }\n---\n"],
    ["a variable that stands for entries", "opencode.json", '{ "a": 1, {env:MORE} }'],
    ["UTF-16", "opencode.json", Buffer.from('\uFEFF{ "permission": "deny" }', "utf16le")],
  ])("%s", (_name, file, content) => {
    const { findings, complete } = lintFiles({ [file]: content })
    expect(brief(findings)).toEqual([expect.stringContaining(`unanalyzed ${file}:`)])
    expect(complete).toBe(false)
  })
})
