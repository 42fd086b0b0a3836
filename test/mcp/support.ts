import { brief, lintFiles, type FileMap } from "../support/index.js"

export const SERVER = "mcp/server.mjs"

export const configWith = (rest: object = {}, command = ["node", SERVER]) =>
  JSON.stringify({ mcp: { repo: { type: "local", command } }, ...rest }, null, 2)

/** Five lines, so that a server's own code starts on line 6. */
const IMPORTS = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js"
import { Server } from "@modelcontextprotocol/sdk/server/index.js"
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js"
import { execSync } from "node:child_process"
import { z } from "zod"
`

/** A project whose config starts the server `repo` with this code. */
export const projectWith = (code: string, others: FileMap = {}): FileMap => ({
  "opencode.json": configWith(),
  [SERVER]: IMPORTS + code,
  ...others,
})

export const NEW_SERVER = 'new McpServer({ name: "repo", version: "1.0.0" })'
export const ANY_TEXT = 'z.string().describe("A branch")'
export const ONE_WORD = String.raw`z.string().regex(/^\w+$/).describe("A branch")`
export const RUN_LOG = "({ branch }) => execSync(`git log ${branch}`)"

/** The statement that gives `server` the tool `log`. */
export const logTool = (schema = ANY_TEXT, server = "server") =>
  `${server}.tool("log", "Shows the commits of a branch", { branch: ${schema} }, ${RUN_LOG})`

/** The ids of the tools, and the findings as `rule tool`, without the advice to add a permission rule. */
export function outcomeOf(files: FileMap, paths?: string[]) {
  const { projects, findings, complete } = lintFiles(files, { paths, rules: { "ungated-tool": "off" } })
  return {
    tools: projects.flatMap(({ tools }) => tools.map(({ id }) => id)),
    findings: findings.map(({ rule, tools = [] }) => [rule, ...tools].join(" ")),
    places: brief(findings),
    complete,
  }
}

export const FLAWED = { tools: ["repo_log"], findings: ["shell-injection repo_log"], complete: true }
export const CLEAN = { tools: ["repo_log"], findings: [], complete: true }
