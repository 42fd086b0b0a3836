import { expect, it } from "vitest"
import { findingsOf } from "../support/index.js"
import { definition, IMPORT, outcome, PLUGIN_FILE, TOOL_FILE, toolProject, toolProject2 } from "../tools/sources.js"

const source = () => `${IMPORT}export default tool(${definition()})`
const lost = (files, options = {}) => findingsOf("tool-not-loaded", files, options)

it.each([
  [{ args: undefined }, "Add `args: {}`."],
  [{ args: undefined, parameters: '{ a: z.string().describe("A") }' }, "Rename `parameters` to `args`."],
  [{ args: undefined, schema: "z.object({})" }, "`.shape`"],
  [{ args: undefined, inputSchema: '{ type: "object", properties: {} }' }, "`properties` alone"],
  [{ execute: undefined, handler: 'async () => "ok"' }, "Rename `handler` to `execute`."],
])("reports the keys %j", (parts, advice) => {
  expect(outcome(toolProject(parts)).tools).toEqual([])
  expect(lost(toolProject(parts))).toMatchObject([{ tools: ["demo"], advice: expect.stringContaining(advice) }])
})

it.each([
  ".opencode/tools/a.mjs",
  ".opencode/tools/a.mts",
  ".opencode/tools/a.tsx",
  ".opencode/tools/a.TS",
  ".opencode/tools/group/a.ts",
  ".opencode/Tools/a.ts",
  ".opencode/custom-tools/a.ts",
  ".opencode/a.ts",
  ".opencode/plugins/a.ts",
])("reports a tool in %s", (path) => {
  expect(outcome({ [path]: source() })).toEqual({ tools: [], findings: [`tool-not-loaded ${path}:2`] })
})

it.each([
  [TOOL_FILE, `export default { a: ${definition()} }`],
  [TOOL_FILE, `export default [${definition()}]`],
  [TOOL_FILE, `export default () => (${definition()})`],
  [TOOL_FILE, `${IMPORT}const forgotten = tool(${definition()})`],
  [TOOL_FILE, `export default async () => ({ tool: { a: ${definition()} } })`],
  [PLUGIN_FILE, `export default async () => ({ tools: { a: ${definition()} } })`],
  [PLUGIN_FILE, `export default async () => ({ tools: [${definition({ name: '"a"' })}] })`],
  [".opencode/plugins/a/index.ts", `export default async () => ({ tool: { a: ${definition()} } })`],
])("reports %s: %s", (path, text) => {
  expect(outcome({ [path]: text })).toEqual({
    tools: [],
    findings: [expect.stringContaining(`tool-not-loaded ${path}`)],
  })
})

it("reports a tool that is written for the other version, and nothing else about it", () => {
  expect(outcome(toolProject(), { opencode: 2 }).findings).toEqual([`tool-not-loaded ${TOOL_FILE}:4`])
  expect(outcome(toolProject2(), { opencode: 1 }).findings).toEqual([`tool-not-loaded ${PLUGIN_FILE}:8`])
})

it("reports a lost guarding hook as an error", () => {
  const hook = (name: string) => ({ [PLUGIN_FILE]: `export default async () => ({ "${name}": async () => {} })` })
  expect(lost(hook("tool.execute.before"), { opencode: 2 })).toMatchObject([{ severity: "error" }])
  expect(lost(hook("chat.message"), { opencode: 2 })).toEqual([])
})

it.each([
  ["re-exported", { ".opencode/tools/a/index.ts": source(), [TOOL_FILE]: 'export { default } from "./a"' }],
  ["set aside", { ".opencode/tools/disabled/a.ts": source(), ".opencode/tools/a.old.mjs": source() }],
  ["the source of a built tool", { ".opencode/tools/src/demo.ts": source(), ".opencode/tools/demo.js": source() }],
  [
    "the base of other tools",
    {
      [TOOL_FILE]: `export const base = ${definition({ description: undefined })}\nexport default { ...base, description: "Gives a fact" }`,
    },
  ],
  [
    "a helper with an `execute` of its own",
    { [TOOL_FILE]: "export const db = { async execute(sql) { return [] }, close() {} }" },
  ],
])("accepts what is %s", (_, files) => {
  expect(outcome(files).findings).toEqual([])
})

it("reports a tool once, however many files export it", () => {
  const files = {
    ...toolProject({ args: undefined, params: "{}" }),
    ".opencode/tools/all.ts": 'export { default as demo } from "./demo"',
  }
  expect(lost(files)).toMatchObject([{ tools: ["all_demo", "demo"] }])
})
