import { describe, expect, it } from "vitest"
import { analyseFiles } from "../support/index.js"
import { definition, definition2, outcome, PLUGIN_FILE, plugin2, rulesOf, toolProject2, WITH_ZOD } from "./sources.js"

const add = (parts = {}) => `tools.add(${definition2(parts)})`
const on2 = (files) => outcome({ ...WITH_ZOD, ...files }, { opencode: 2 })

describe("the ids of 2.x tools", () => {
  it.each([
    ["a namespace", add({ options: '{ namespace: "my.db" }' }), ["my_db_demo"]],
    ["odd characters", add({ name: '"a.b c-d"' }), ["a_b_c-d"]],
    [
      "a loop",
      `for (const name of ["a", "b"]) ${add({ name: "name", description: "`Gives the letter ${name}`" })}`,
      ["a", "b"],
    ],
    [
      "forEach",
      `[${definition2({ name: '"a"' })}, ${definition2({ name: '"b"' })}].forEach((t) => tools.add(t))`,
      ["a", "b"],
    ],
    ["a helper", `const register = ({ add }) => add(${definition2()}); register(tools)`, ["demo"]],
    ["an optional call", `tools?.add?.(${definition2()})`, ["demo"]],
    ["a spread base", `const base = ${definition2()}; tools.add({ ...base, name: "b" })`, ["b"]],
    ["a removed tool", `${add()}; ${add({ name: '"b"' })}; tools.remove("demo")`, ["b"]],
  ])("%s", (_, body, tools) => {
    expect(on2({ [PLUGIN_FILE]: plugin2(body) })).toEqual({ tools, findings: [] })
  })

  it("notes a name that is computed", () => {
    const { tools, findings } = on2({ [PLUGIN_FILE]: plugin2(add({ name: "process.env.NAME" })) })
    expect({ tools, findings }).toEqual({ tools: [], findings: [`unanalyzed ${PLUGIN_FILE}:8`] })
  })
})

describe("the 2.x plugins that start", () => {
  it.each([".opencode/plugin/a.js", ".opencode/plugins/a/index.ts", ".opencode/plugins/a/server.ts"])("%s", (file) => {
    expect(on2({ [file]: plugin2(add()) })).toEqual({ tools: ["demo"], findings: [] })
  })

  it("starts a listed folder, and no listed file", () => {
    const files = { "package.json": WITH_ZOD[".opencode/package.json"], "team/index.ts": plugin2(add()) }
    expect(on2({ ...files, "opencode.json": '{ "plugins": ["./team"] }' })).toEqual({ tools: ["demo"], findings: [] })
    expect(on2({ ...files, "opencode.json": '{ "plugins": ["./team/index.ts"] }' })).toEqual({
      tools: [],
      findings: ["tool-not-loaded team/index.ts:8"],
    })
  })

  it("leaves out a plugin that the config switches off", () => {
    expect(on2({ [PLUGIN_FILE]: plugin2(add()), "opencode.json": '{ "plugins": ["-demo"] }' }).tools).toEqual([])
  })

  it.each([
    ["tool-not-loaded", ".opencode/plugins/a.mjs", plugin2(add())],
    ["tool-not-loaded", ".opencode/tools/a.ts", plugin2(add())],
    ["tool-not-loaded", PLUGIN_FILE, plugin2(add()).replace("export default", "export const plugin =")],
    ["tool-not-loaded", PLUGIN_FILE, plugin2(add({ options: '{ namespace: "a b" }' }))],
    ["tool-not-loaded", PLUGIN_FILE, plugin2(add({ name: '"execute"', options: "{ codemode: false }" }))],
    ["tool-not-loaded", PLUGIN_FILE, plugin2(add()).replace('"zod"', '"zod/v3"')],
    ["missing-description", PLUGIN_FILE, plugin2(add({ description: undefined }))],
    ["load-failure", PLUGIN_FILE, plugin2(add()).replace('id: "demo",', "")],
    ["load-failure", PLUGIN_FILE, plugin2(add({ name: undefined }))],
    ["load-failure", PLUGIN_FILE, plugin2(add({ input: 'z.object({ at: z.date().describe("When") })' }))],
  ])("reports a lost tool as %s (%#)", (rule, file, source) => {
    expect(on2({ [file]: source })).toEqual({ tools: [], findings: [expect.stringContaining(`${rule} ${file}`)] })
  })

  it("skips the second plugin with one id", () => {
    expect(
      on2({ ".opencode/plugins/a.ts": plugin2(add()), ".opencode/plugins/b.ts": plugin2(add({ name: '"b"' })) }),
    ).toEqual({
      tools: ["demo"],
      findings: ["load-failure .opencode/plugins/b.ts:4"],
    })
  })

  it("gives each version its own half of a plugin for both", () => {
    const source = `import { z } from "zod"
export default {
  id: "demo",
  server: async () => ({ tool: { old: ${definition()} } }),
  setup: (ctx) => ctx.tool.transform((tools) => ${add()}),
}`
    expect(on2({ [PLUGIN_FILE]: source })).toEqual({ tools: ["demo"], findings: [] })
    expect(outcome({ [PLUGIN_FILE]: source }, { opencode: 1 })).toEqual({ tools: ["old"], findings: [] })
  })

  it.each([
    `export default { id: "a", setup: ({ tool }) => tool.transform((tools) => ${add({ input: "{}" })}) }`,
    `function register(tools) { ${add({ input: "{}" })} }
const plugin = { id: "a", async setup(ctx) { if (ctx?.tool?.transform) await ctx.tool.transform(register) } }
export { plugin as default }`,
    `import * as sdk from "@opencode/plugin"
export default sdk.Plugin.define({ id: "a", async setup(ctx) { try { await ctx.tool.transform((tools) => ${add({ input: "{}" })}) } catch {} } })`,
  ])("starts the plugin %#, and tells the version from it", (source) => {
    expect(outcome({ [PLUGIN_FILE]: source })).toEqual({ tools: ["demo"], findings: [] })
  })

  it("records hooks", () => {
    const source = 'export default { id: "a", async setup(ctx) { await ctx.tool.hook("execute.before", () => {}) } }'
    expect(analyseFiles({ [PLUGIN_FILE]: source }).toolset.hooks).toMatchObject([{ name: "tool.execute.before" }])
  })
})

describe("a 2.x input in front of a shell", () => {
  const imports = 'import { Schema } from "effect"; import { execSync } from "node:child_process"'
  const execute = "async ({ word }) => ({ content: execSync(`echo ${word}`).toString() })"
  const json = (word: string, rest = "") =>
    `{ type: "object", properties: { word: { description: "A word", ${word} }${rest} }, required: ["word"] }`
  const effect = (word: string) => `Schema.Struct({ word: ${word}.annotate({ description: "A word" }) })`
  const verdict = (input: string) =>
    rulesOf(toolProject2({ input, execute }, imports)).filter((rule) => rule !== "ungated-tool")

  it.each([
    'z.object({ word: z.enum(["a", "b"]).describe("A word") })',
    'z.strictObject({ word: z.string().describe("A word").regex(/^[a-z]+$/) })',
    json('type: "string", enum: ["a", "b"]'),
    'z.toJSONSchema(z.object({ word: z.number().int().min(1).describe("A word") }))',
    json('const: "a"'),
    json('type: "integer"'),
    json('anyOf: [{ const: "a" }, { type: "number" }]'),
    json('enum: ["a"]', ', not: { type: "string", description: "Merely named so" }'),
    `{ ...${json('$ref: "#/$defs/word"')}, $defs: { word: { enum: ["a", "b"] } } }`,
    effect('Schema.Literals(["a", "b"])'),
    effect("Schema.Number"),
    effect("Schema.String.check(Schema.isPattern(/^[a-z]+$/))"),
    effect('Schema.optional(Schema.Literal("a"))'),
  ])("is a guard: %s", (input) => {
    expect(verdict(input)).toEqual([])
  })

  it.each([
    'z.object({ word: z.string().max(9).describe("A word") })',
    'z.object({ word: z.string().regex(/[a-z]+/).describe("A word") })',
    json('type: "string", format: "uuid"'),
    json('anyOf: [{ const: "a" }, { type: "string" }]'),
    effect("Schema.String.check(Schema.isMaxLength(9))"),
  ])("admits shell text: %s", (input) => {
    expect(verdict(input)).toEqual(["shell-injection"])
  })

  it.each([
    json('type: "string", pattern: "^[a-z]+$"'),
    'z.toJSONSchema(z.object({ word: z.string().regex(/^[a-z]+$/).describe("A word") }))',
    json('enum: ["a"]', ', tags: { description: "Tags", type: "array", items: { type: "string", pattern: "^a" } }'),
    json('enum: ["a"]', ', other: { description: "Other", not: { const: 1 } }'),
  ])("is not enforced: %s", (input) => {
    expect(verdict(input)).toEqual(["unvalidated-args"])
  })
})

describe("a plugin written with Effect", () => {
  const project = (execute: string) => ({
    [PLUGIN_FILE]: `import { Plugin } from "@opencode/plugin/effect"
import { Effect, Schema } from "effect"
import { execSync } from "node:child_process"
export default Plugin.define({
  id: "demo",
  effect: Effect.fn(function* (ctx) {
    yield* ctx.tool.transform((tools) => tools.add(${definition2({
      input: 'Schema.Struct({ word: Schema.String.annotate({ description: "A word" }) })',
      execute,
    })}))
  }),
})`,
  })

  it("has its tools found", () => {
    expect(outcome(project("({ word }) => Effect.succeed({ content: word })"))).toEqual({
      tools: ["demo"],
      findings: [],
    })
  })

  it("is approved by an assert that it yields", () => {
    const config = { "opencode.json": '{ "permissions": [{ "action": "demo", "resource": "*", "effect": "ask" }] }' }
    const run = (start: string) =>
      `({ word }, { sessionID, agent }) => Effect.gen(function* () { ${start} ctx.permission.assert({ sessionID, agent, action: "demo", resources: [word] }); return { content: execSync(word).toString() } })`
    expect(rulesOf({ ...project(run("yield*")), ...config })).toEqual([])
    expect(rulesOf({ ...project(run("")), ...config })).toContain("shell-injection")
  })

  it("has its results judged", () => {
    expect(rulesOf(project("({ word }) => Effect.succeed(word)"))).toEqual(["invalid-result"])
  })

  it.each([
    "({ word }) => Effect.sync(() => ({ content: execSync(word).toString() }))",
    "({ word }) => Effect.gen(function* () { return { content: execSync(word).toString() } })",
    'Effect.fn("run")(function* ({ word }) { return { content: execSync(word).toString() } })',
  ])("has its flows followed: %s", (execute) => {
    expect(rulesOf(project(execute)).sort()).toEqual(["shell-injection", "ungated-tool"])
  })
})
