import { describe, expect, it } from "vitest"
import { analyseFiles, lintFiles } from "../support/index.js"
import { definition, IMPORT, outcome, PLUGIN_FILE } from "./sources.js"

const hooks = (id = "a") => `({ tool: { ${id}: ${definition()} } })`
const plugin = (id = "a") => `export const Demo = async () => ${hooks(id)}\n`

describe("a 1.x plugin", () => {
  it.each([
    ["a named function", plugin(), ["a"]],
    ["a default function", `export default function () { return ${hooks()} }`, ["a"]],
    ["one function under two names", `${plugin()}export default Demo`, ["a"]],
    ["two functions", `${plugin()}export const Other = async () => ${hooks("b")}`, ["a", "b"]],
    [
      "an object with a server",
      `export default { id: "demo", server: async () => ${hooks()} }; export const n = 1`,
      ["a"],
    ],
    ["a factory", `const make = () => async () => ${hooks()}; export default make()`, ["a"]],
    ["computed ids", `const p = "db"; export default async () => ${hooks("[`${p}_read`]")}`, ["db_read"]],
    [
      "tools added in a loop",
      'export default async () => { const tool = {}; for (const id of ["up", "down"]) tool[id] = { description: `Moves one page ${id}`, args: {}, execute: async () => id }; return { tool } }',
      ["down", "up"],
    ],
    [
      "a tool that depends on a setting",
      `export default async (_, options) => ({ tool: { a: ${definition()}, ...(options?.more ? { b: ${definition()} } : {}) } })`,
      ["a", "b"],
    ],
    ["an exported class beside it", `${plugin()}export class Failure extends Error {}`, ["a"]],
    ["a helper that gives text", `${plugin()}export const label = (id) => String(id).trim()`, ["a"]],
    ["a helper that merges its arguments", `${plugin()}export const merge = (a, b) => ({ ...a, ...b })`, ["a"]],
    [
      "a helper that throws",
      `${plugin()}export function last(id, more, lines) { if (!lines) throw new Error() }`,
      ["a"],
    ],
    ["an early way out", `export default async () => { if (!process.env.KEY) return {}; return ${hooks()} }`, ["a"]],
    ["hooks alone", "export default async ({ $ }) => ({ event: async () => { await $`say done` } })", []],
  ])("%s", (_, source, tools) => {
    expect(outcome({ [PLUGIN_FILE]: source })).toEqual({ tools, findings: [] })
  })

  it.each([
    ['"./team/plugin.ts"', "team/plugin.ts"],
    ['["./team/plugin.mjs", { "verbose": true }]', "team/plugin.mjs"],
    ['"./team"', "team/index.ts"],
  ])("is loaded from the entry %s", (entry, file) => {
    const files = { "opencode.json": `{ "plugin": [${entry}] }`, [file]: plugin() }
    expect(outcome(files)).toEqual({ tools: ["a"], findings: [] })
  })

  it("is loaded once when it is both found and listed", () => {
    const files = {
      "opencode.json": `{ "plugin": ["./${PLUGIN_FILE}", "some-package@1.0.0"] }`,
      [PLUGIN_FILE]: plugin(),
    }
    expect(outcome(files)).toEqual({ tools: ["a"], findings: [] })
  })

  it("gives its tools the shell that OpenCode hands it", () => {
    const run = definition({
      args: '{ line: tool.schema.string().describe("Command") }',
      execute: "async ({ line }) => $`sh -c ${line}`.text()",
    })
    const source = `${IMPORT}export default async ({ $ }) => ({ tool: { run: tool(${run}) } })`
    expect(outcome({ [PLUGIN_FILE]: source }).findings).toContain(`shell-injection ${PLUGIN_FILE}:2`)
  })

  it("has its hooks recorded, unless it fails to load", () => {
    const source = 'export default async () => ({ "tool.execute.before": async () => {} })\n'
    const hooksOf = (text) => analyseFiles({ [PLUGIN_FILE]: text }).toolset.hooks.map(({ name }) => name)
    expect(hooksOf(source)).toEqual(["tool.execute.before"])
    expect(hooksOf(`${source}export const limit = 3`)).toEqual([])
  })

  it.each([
    ["an export that is no function", `${plugin()}export const limit = 3`, 2],
    ["no id", `export default { server: async () => ${hooks()} }`, 1],
    ["a missing import", `import "./gone"\n${plugin()}`, 1],
    ["a syntax error", `${plugin()}const = 1`, 2],
  ])("is skipped alone for %s", (_, source, line) => {
    const files = { [PLUGIN_FILE]: source, ".opencode/plugins/sound.ts": plugin("b") }
    expect(outcome(files)).toEqual({ tools: ["b"], findings: [`load-failure ${PLUGIN_FILE}:${line}`] })
  })

  it("is one finding where a constant is exported too, since no function is called then", () => {
    const helpers = "export function log() {}\nexport function reset() {}\nexport const limit = 3"
    expect(lintFiles({ [PLUGIN_FILE]: plugin() + helpers }).findings).toMatchObject([
      { rule: "load-failure", line: 4, advice: expect.stringContaining("Export only the plugin") },
    ])
  })

  it("fails every prompt when an exported function returns nothing", () => {
    const { findings } = lintFiles({ [PLUGIN_FILE]: `${plugin()}export function log(text) { console.log(text) }` })
    expect(findings).toMatchObject([
      { rule: "load-failure", line: 2, message: expect.stringContaining("every prompt") },
    ])
  })

  it("is told when a tool's arguments have another key", () => {
    const source = `export default async () => ({ tool: { a: ${definition({ args: undefined, parameters: "{}" })} } })`
    expect(outcome({ [PLUGIN_FILE]: source })).toEqual({
      tools: ["a"],
      findings: [`invalid-args-schema ${PLUGIN_FILE}:1`],
    })
  })
})

describe("a plugin package", () => {
  const files = {
    "package.json": '{ "name": "opencode-demo", "dependencies": { "@opencode-ai/plugin": "1.19.5" } }',
    "src/index.ts": 'import { run } from "./run"\nexport default { server: async () => ({ tool: { run } }) }',
    "src/run.ts": `${IMPORT}import { execSync } from "node:child_process"
const shell = (line) => execSync(line).toString()
export const run = tool(${definition({ args: "{ line: tool.schema.string() }", execute: "async ({ line }) => shell(line)" })})`,
  }

  it("is linted by naming its entry, with findings where the tool is written", () => {
    const { tools, findings } = outcome(files, { paths: ["src/index.ts"] })
    expect(tools).toEqual(["run"])
    expect(findings).toEqual(expect.arrayContaining(["shell-injection src/run.ts:3", "missing-describe src/run.ts:4"]))
    expect(findings.filter((finding) => finding.startsWith("load-failure"))).toEqual([])
  })

  it("keeps its tools when OpenCode would refuse the entry", () => {
    const entry = 'import { run } from "./run"\nexport default async () => ({ tool: { run } })\nexport const n = 1'
    const { tools, findings } = outcome({ ...files, "src/index.ts": entry }, { paths: ["src/index.ts"] })
    expect(tools).toEqual(["run"])
    expect(findings).toContain("load-failure src/index.ts:3")
  })
})
