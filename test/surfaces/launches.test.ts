import { expect, test } from "vitest"
import { findingsOf, runCli, writeProject } from "../support/index.js"
import { command, config, skill } from "./support.js"

const PROJECT = {
  ...command("!`git status | head`"),
  ...skill("Plain."),
  ...config({
    mcp: { db: { type: "local", command: ["db-mcp"] }, docs: { type: "remote", url: "https://docs.example.com" } },
    formatter: { tidy: { command: ["tidy", "$FILE"] } },
    lsp: { words: { command: ["words-lsp"], extensions: [".txt"] } },
    shell: "./scripts/shell",
    provider: { own: { npm: "file:///opt/own.js", options: { baseURL: "http://localhost:1" } } },
  }),
  ".opencode/package.json": '{ "dependencies": { "@opencode-ai/plugin": "1", "left-pad": "1.3.0" } }',
}

test("`tools` lists what runs with no prompt, and when", () => {
  const cwd = writeProject(PROJECT)
  const [{ launches }] = JSON.parse(runCli(cwd, ["tools", "--format", "json"]).stdout).projects
  const rows = launches.map(({ when, kind, name, reach }) => [when, kind, name, ...reach.flatMap((it) => it.targets)])
  expect(rows.map((row) => row.join(" "))).toEqual([
    "open mcp db db-mcp",
    "open mcp docs docs.example.com",
    "open dependencies .opencode/package.json left-pad",
    "prompt provider own file:///opt/own.js localhost",
    "command command /probe git head",
    "read lsp words words-lsp",
    "write formatter tidy tidy",
    "shell shell ./scripts/shell shell",
  ])
  expect(runCli(cwd, ["tools"]).stdout).toMatch(/formatter tidy +shell: tidy +after a write/)
})

test("the summary counts what was read", () => {
  expect(runCli(writeProject(PROJECT)).stdout).toContain(
    "Checked 0 tools, 1 command, 1 skill, 2 MCP servers, 1 formatter and 1 language server in 1 project",
  )
})

test("the policy's lists cover them only on request", () => {
  const lists = { allowedPrograms: ["git", "head", "*-mcp", "*-lsp", "shell"], allowedHosts: ["localhost"] }
  const breaches = (policy: object) =>
    findingsOf("policy-violation", { ...PROJECT, ".opencode-lintrc.json": JSON.stringify({ policy }) })
  expect(breaches(lists)).toEqual([])
  expect(breaches({ ...lists, listsCover: "everything" }).map(({ message }) => message)).toEqual([
    expect.stringContaining("the MCP server `docs` calls `docs.example.com` when the project opens"),
    expect.stringContaining("the formatter `tidy` starts `tidy` after a write"),
  ])
})
