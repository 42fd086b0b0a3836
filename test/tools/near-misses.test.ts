import { describe, expect, it } from "vitest"
import {
  definition,
  definition2,
  IMPORT,
  plugin2,
  PLUGIN_FILE,
  rulesOf,
  TOOL_FILE,
  toolProject2,
  WITH_ZOD,
} from "./sources.js"

describe("an export that is nearly a tool", () => {
  it.each([
    `const make = async () => (${definition()}); export default make()`,
    'export default class { description = "Gives a fact"; args = {}; async execute() { return "ok" } }',
    'export const description = "Gives a fact", args = {}, execute = async () => "ok"',
    `export default ${definition({ execute: undefined, exectue: 'async () => "ok"' })}`,
    `export default ${definition({ execute: undefined, args: "{ a: tool.schema.string() }" })}`,
    `export default { id: "a", setup: (ctx) => ctx.tool.transform((tools) => tools.add(${definition({ name: '"a"' })})) }`,
  ])("is reported: %s", (source) => {
    expect(rulesOf({ [TOOL_FILE]: IMPORT + source })).toEqual(["tool-not-loaded"])
  })

  it("is not plain data", () => {
    expect(rulesOf({ [TOOL_FILE]: 'export const list = { description: "Lists files", args: ["-l"] }' })).toEqual([])
  })
})

it.each([
  [1, `export default { tool: { a: ${definition()} } }`, "tool-not-loaded"],
  [1, 'export default async () => { throw new Error("no") }', "load-failure"],
  [2, `export default { id: "a", setup: () => ({ tool: { a: ${definition()} } }) }`, "tool-not-loaded"],
  [2, 'export default { id: "a", setup() { throw new Error("no") } }', "load-failure"],
])("reports a plugin that gives %i.x no tools: %s", (opencode, source, rule) => {
  expect(rulesOf({ [PLUGIN_FILE]: source }, { opencode })).toEqual([rule])
})

describe("one 2.x name in two calls", () => {
  const [first, second] = [definition2(), definition2()].map((tool) => `tools.add(${tool})`)
  const rulesIn = (body: string) => rulesOf({ ...WITH_ZOD, [PLUGIN_FILE]: plugin2(body) })

  it.each([`if (process.env.A) ${first}; else ${second}`, `if (process.env.A) return ${first}; ${second}`])(
    "is no duplicate where only one of them runs (%#)",
    (body) => {
      expect(rulesIn(body)).toEqual(["unanalyzed"])
    },
  )

  it.each([
    `if (process.env.A) ${first}; ${second}`,
    `const add = (text) => tools.add(${definition2({ description: "text" })}); add("Gives a fact"); add("Gives a date")`,
  ])("is a duplicate where both can run (%#)", (body) => {
    expect(rulesIn(body)).toEqual(["duplicate-tool-id"])
  })
})

describe("a 2.x input before a shell", () => {
  const json = (keywords: string) => `{ type: "object", properties: { a: { description: "A word", ${keywords} } } }`
  const zod = (field: string) => `z.object({ a: ${field}.describe("A word") })`
  const execute = "async ({ a }) => ({ content: execSync(`echo ${a}`).toString() })"
  const rulesWith = (input: string) =>
    rulesOf(toolProject2({ input, execute }, 'import { execSync } from "node:child_process"'))

  it.each([
    [json('allOf: [{ enum: ["a"] }]'), json('allOf: [{ type: "string" }]')],
    [
      json('type: "string", anyOf: [{ const: "a" }]'),
      json('type: "string", anyOf: [{ const: "a" }, { minLength: 1 }]'),
    ],
    ['{ type: "object", additionalProperties: false }', '{ type: "object" }'],
    ["z.object({})", "z.object({}).passthrough()"],
    [zod("z.string().check(z.regex(/^[a-z]+$/))"), zod("z.string().check(z.regex(/[a-z]+/))")],
  ])("is a guard as %s", (safe, flawed) => {
    expect(rulesWith(safe)).toEqual([])
    expect(rulesWith(flawed)).toContain("shell-injection")
  })

  it("has no default filled in by JSON Schema", () => {
    const input = json('type: "string", default: "a"')
    expect(rulesOf(toolProject2({ input, execute: "async ({ a }) => ({ content: a.trim() })" }))).toEqual([
      "unvalidated-args",
    ])
  })
})
