import { describe, expect, it } from "vitest"
import { lintFiles } from "../support/index.js"
import { definition, IMPORT, outcome, TOOL_FILE } from "./sources.js"

const inFile = (source: string) => ({ [TOOL_FILE]: IMPORT + source })

describe("the exports of a tool file", () => {
  it.each([
    ["tool()", `export default tool(${definition()})`, ["demo"]],
    ["a plain object", `export default ${definition()}`, ["demo"]],
    ["named exports", `export const a = ${definition()}, b = ${definition()}`, ["demo_a", "demo_b"]],
    ["a renamed export", `const a = ${definition()}; export { a as b }`, ["demo_b"]],
    ["an export renamed to default", `const a = ${definition()}; export { a as default }`, ["demo"]],
    ["one tool under two ids", `export const a = ${definition()}; export default a`, ["demo", "demo_a"]],
    [
      "destructured exports",
      `export const { a, b } = { a: ${definition()}, b: ${definition()} }`,
      ["demo_a", "demo_b"],
    ],
    ["type assertions", `export default (${definition()} as const satisfies object)!`, ["demo"]],
    ["a frozen object", `export default Object.freeze(${definition()})`, ["demo"]],
    ["Object.assign", `export default Object.assign({}, ${definition({ args: undefined })}, { args: {} })`, ["demo"]],
    ["inherited keys", `export default Object.create(${definition()})`, ["demo"]],
    [
      "keys that are set later",
      `const a = ${definition({ args: undefined })}; a.args = {}; export default a`,
      ["demo"],
    ],
    ["an awaited factory", `const make = async () => tool(${definition()}); export default await make()`, ["demo"]],
    [
      "a class instance",
      'class Clock { description = "Gives the time of day"; args = {}; async execute() { return "noon" } }\nexport default new Clock()',
      ["demo"],
    ],
    [
      "a wrapper",
      `const logged = (t) => ({ ...t, execute: async (...a) => t.execute(...a) }); export default logged(${definition()})`,
      ["demo"],
    ],
    [
      "tools made from a table",
      'export const [a, b] = ["left", "right"].map((side) => tool({ description: `Gives the ${side} margin`, args: {}, execute: async () => side }))',
      ["demo_a", "demo_b"],
    ],
    [
      "a tool that is also in an exported list",
      `export const a = ${definition()}; export const all = [a]; export default { a }`,
      ["demo_a"],
    ],
    [
      "constants, helpers and types",
      'export const limit = 3, info = { description: "x" }; export function f() {} export type T = 1; export enum E { A }',
      [],
    ],
  ])("%s", (_, source, tools) => {
    expect(outcome(inFile(source))).toEqual({ tools, findings: [] })
  })

  it.each([
    [`module.exports = ${definition()}`, ["demo"]],
    [`exports.a = ${definition()}`, ["demo_a"]],
    [`module.exports = { a: ${definition()}, b: ${definition()} }`, ["demo_a", "demo_b"]],
  ])("reads CommonJS: %s", (source, tools) => {
    expect(outcome({ ".opencode/tools/demo.js": source })).toEqual({ tools, findings: [] })
  })

  it.each([
    ['import * as sdk from "@opencode-ai/plugin"', "sdk.tool", "sdk.tool.schema"],
    ['import { tool as define } from "@opencode-ai/plugin/tool"; const { schema } = define', "define", "schema"],
    ['const { tool } = await import("@opencode-ai/plugin")', "tool", "tool.schema"],
    ['import * as z from "zod"', "", "z"],
    ['import z from "zod/v4"', "", "z"],
  ])("knows the builders after %s", (imports, define, z) => {
    const args = `{ a: ${z}.string().describe("A"), b: ${z}.number() }`
    expect(outcome({ [TOOL_FILE]: `${imports}\nexport default ${define}(${definition({ args })})` })).toEqual({
      tools: ["demo"],
      findings: [`missing-describe ${TOOL_FILE}:2`],
    })
  })

  it.each([
    ['import text from "./demo.md" with { type: "text" }', "text", "demo.md", "TODO"],
    ['import texts from "./demo.json"', "texts.demo", "demo.json", '{ "demo": "TODO" }'],
    ['import { Text } from "./texts"', "Text.Demo", "texts.ts", 'export enum Text { Demo = "TODO" }'],
    [
      'import * as texts from "./texts"',
      "String.raw` ${texts.demo} `.trim()",
      "texts.ts",
      'export const demo = "TODO"',
    ],
  ])("reads a description after %s", (imports, description, name, content) => {
    const files = { [TOOL_FILE]: `${imports}\nexport default ${definition({ description })}` }
    expect(outcome({ ...files, [`.opencode/tools/${name}`]: content }).findings).toEqual([
      `vague-description ${TOOL_FILE}:2`,
    ])
  })

  it("takes the id from the file that re-exports a tool, and the place from the one that defines it", () => {
    const { projects, findings } = lintFiles({
      [TOOL_FILE]: 'export * from "./parts"\nexport { default as main } from "./parts/index.js"',
      ".opencode/tools/parts/index.ts": `export const a = ${definition()}\nexport default ${definition()}`,
    })
    expect(projects[0].tools.map(({ id }) => id).sort()).toEqual(["demo_a", "demo_main"])
    expect(findings).toEqual([])
  })
})

describe("the files that are loaded", () => {
  it("keeps all of a name but its last extension", () => {
    const names = ["tool/a.b.ts", "tools/.hidden.js", "tools/_draft.ts", "tools/two words.ts", "tools/时间.ts"]
    const files = Object.fromEntries(names.map((name) => [`.opencode/${name}`, `export default ${definition()}`]))
    expect(outcome(files)).toEqual({ tools: [".hidden", "_draft", "a.b", "two words", "时间"], findings: [] })
  })

  it("finds no tool in declarations, notes and data", () => {
    const files = {
      ".opencode/tools/types.d.ts": 'declare module "*.txt"\nexport declare const limit: number',
      ".opencode/tools/README.md": "execute",
      ".opencode/tools/script.py": "print(1)",
    }
    expect(outcome(files)).toEqual({ tools: [], findings: [] })
  })

  it("inherits the tools of the folders above", () => {
    const files = {
      ...inFile(`export default ${definition()}`),
      "app/.opencode/tools/own.ts": `export default ${definition()}`,
    }
    expect(outcome(files, { paths: ["app"] })).toEqual({ tools: ["demo", "own"], findings: [] })
  })

  it("reads a file with a BOM and CRLF like any other", () => {
    const source = `\uFEFF${IMPORT}\nexport default tool(${definition({ description: '""' })})\n`.replaceAll(
      "\n",
      "\r\n",
    )
    expect(outcome({ [TOOL_FILE]: source })).toEqual({
      tools: ["demo"],
      findings: [`missing-description ${TOOL_FILE}:3`],
    })
  })
})

describe("what cannot be evaluated", () => {
  const manifest = { ".opencode/package.json": '{ "dependencies": { "kit": "1.0.0" } }' }

  it.each([
    ["a package's result", 'import { make } from "kit"; export default make("x")'],
    ["a package's export", 'export { search } from "kit"'],
    ["all of a package's exports", 'export * from "kit"'],
    ["a package's arguments", `import { args } from "kit"; export default ${definition({ args: "args" })}`],
    ["a package's function", `import { run } from "kit"; export default ${definition({ execute: "run" })}`],
  ])("notes %s", (_, source) => {
    const { findings, complete } = lintFiles({ ...manifest, [TOOL_FILE]: source })
    expect(findings).toMatchObject([{ rule: "unanalyzed", severity: "note" }])
    expect(complete).toBe(false)
  })

  it("names the cause when a file cannot be read, and checks the others", () => {
    const { findings, projects } = lintFiles({
      [TOOL_FILE]: Buffer.from(`\uFEFFexport default ${definition()}`, "utf16le"),
      ".opencode/tools/other.ts": `export default ${definition()}`,
    })
    expect(findings).toMatchObject([{ rule: "unanalyzed", message: expect.stringMatching(/^This file .*UTF-16/) }])
    expect(projects[0].tools).toMatchObject([{ id: "other" }])
  })

  it("takes a package's client for no tool", () => {
    const source = 'import { connect } from "kit"; export const client = connect()'
    expect(outcome({ ...manifest, [TOOL_FILE]: source })).toEqual({ tools: [], findings: [] })
  })

  it("checks a tool that a package wraps", () => {
    const source = `import { traced } from "kit"; export default traced(${definition({ description: '"TODO"' })})`
    expect(outcome({ ...manifest, [TOOL_FILE]: source }).findings).toContain(`vague-description ${TOOL_FILE}:1`)
  })
})
