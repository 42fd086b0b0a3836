import { describe, expect, test } from "vitest"
import { lint } from "../../src/index.js"
import { writeProject, type FileMap } from "../support/index.js"
import {
  ANY_TEXT,
  CLEAN,
  configWith,
  FLAWED,
  logTool,
  NEW_SERVER,
  ONE_WORD,
  outcomeOf,
  projectWith,
  SERVER,
} from "./support.js"

const serverWith = (schema = ANY_TEXT) => projectWith(logTool(schema, NEW_SERVER))[SERVER] as string
const manifest = (fields: object) => JSON.stringify({ name: "@team/repo", ...fields })

describe("the config starts a server", () => {
  const COMMANDS: [string[], string, FileMap?][] = [
    [["node", "--no-warnings", "./my servers/repo.mjs", "--port", "1"], "my servers/repo.mjs"],
    [["npx", "-y", "tsx@4.0.0", "mcp/repo.ts"], "mcp/repo.ts"],
    [["deno", "run", "-A", "mcp/repo.ts"], "mcp/repo.ts"],
    [["sh", "-c", "cd mcp && node repo.mjs"], "mcp/repo.mjs"],
    [
      ["npm", "run", "serve"],
      "mcp/repo.mjs",
      { "package.json": manifest({ scripts: { serve: "node mcp/repo.mjs" } }) },
    ],
    [["node", "mcp/dist/index.js"], "mcp/src/index.ts", { "mcp/package.json": manifest({}) }],
  ]

  test.each(COMMANDS)("with %j", (command, file, others) => {
    const project = (schema: string) => ({
      "opencode.json": configWith({}, command),
      [file]: serverWith(schema),
      ...others,
    })
    expect(outcomeOf(project(ANY_TEXT))).toMatchObject(FLAWED)
    expect(outcomeOf(project(ONE_WORD))).toMatchObject(CLEAN)
  })

  test("unless it is switched off", () => {
    const config = JSON.stringify({ mcp: { repo: { type: "local", command: ["node", SERVER], enabled: false } } })
    expect(outcomeOf({ "opencode.json": config, [SERVER]: serverWith() })).toMatchObject({ tools: [], findings: [] })
  })

  test("and odd characters in the two names become underscores", () => {
    const config = JSON.stringify({ mcp: { "my.repo": { type: "local", command: ["node", SERVER] } } })
    const code = serverWith().replace('"log"', '"git/log-all"')
    expect(outcomeOf({ "opencode.json": config, [SERVER]: code }).tools).toEqual(["my_repo_git_log-all"])
  })

  test("from a file with a BOM and CRLF", () => {
    const saved = `\uFEFF${serverWith().replaceAll("\n", "\r\n")}`
    expect(outcomeOf(projectWith("", { [SERVER]: saved }))).toEqual(
      outcomeOf(projectWith("", { [SERVER]: serverWith() })),
    )
  })

  test("which is analysed once if its file is named too", () => {
    expect(outcomeOf(projectWith(logTool(ANY_TEXT, NEW_SERVER)), [SERVER])).toMatchObject(FLAWED)
  })
})

describe("a server package", () => {
  const packageWith = (schema: string) => ({
    "package.json": manifest({ bin: { setup: "setup.js", repo: "cli.js" } }),
    "setup.js": 'console.log("Add the server to your config")',
    "cli.js": '#!/usr/bin/env node\nimport "./dist/server.js"',
    "dist/server.js": serverWith(schema),
  })

  test.each([".", "cli.js", "dist/server.js"])("is named by %s", (path) => {
    expect(outcomeOf(packageWith(ANY_TEXT), [path])).toMatchObject(FLAWED)
    expect(outcomeOf(packageWith(ONE_WORD), [path])).toMatchObject(CLEAN)
  })

  test("needs no permission rule of its own", () => {
    const { findings } = lint({ cwd: writeProject(packageWith(ANY_TEXT)) })
    expect(findings.map(({ rule }) => rule)).toEqual(["shell-injection"])
  })

  test("is no part of a project whose config does not start it", () => {
    expect(outcomeOf({ ...packageWith(ANY_TEXT), "opencode.json": "{}" })).toMatchObject({ tools: [], findings: [] })
  })

  test("is not what a client of the protocol is", () => {
    const client = {
      "package.json": manifest({ main: "index.js" }),
      "index.js": 'import "@modelcontextprotocol/sdk/client/index.js"',
    }
    expect(() => lint({ cwd: writeProject(client) })).toThrow("No OpenCode files")
  })

  test("may be a bundle with the SDK and zod inside, of more than 5 MiB", () => {
    const bundle = (schema: string) => ({
      "package.json": manifest({ main: "index.js" }),
      "index.js": `// node_modules/zod/v4/classic/external.js
var exports_external = {}
// node_modules/@modelcontextprotocol/sdk/dist/esm/server/mcp.js
var McpServer = class { tool(name, ...rest) { return this._createRegisteredTool(name, rest) } }
var table = "${"x".repeat(5 * 2 ** 20)}"
// src/index.ts
import { execSync } from "node:child_process"
${logTool(schema.replace("z.", "exports_external."), NEW_SERVER)}`,
    })
    expect(outcomeOf(bundle(ANY_TEXT))).toMatchObject(FLAWED)
    expect(outcomeOf(bundle(ONE_WORD))).toMatchObject(CLEAN)
  })
})
