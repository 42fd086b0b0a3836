import { symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { lint } from "../../src/index.js"
import { findingsOf, lintFiles, writeProject } from "../support/index.js"
import { definition, outcome, rulesOf, TOOL_FILE, toolProject, toolProject2 } from "../tools/sources.js"

const HELPER = { ".opencode/lib/helper.ts": "export const known = 1\nexport type Known = number" }
const withCode = (code: string, files = {}) => ({ ...toolProject({}, code), ...HELPER, ...files })

it.each([
  "const = 1",
  'import "./gone"',
  'import { a } from "../lib/gone"; console.log(a)',
  'import text from "./gone.txt"; console.log(text)',
  'import { unknown } from "../lib/helper"; console.log(unknown)',
  'const { tool: old } = require("@opencode-ai/plugin")',
  'throw new Error("not ready")',
  "const home = os.homedir()",
  'import { z as zod } from "@opencode-ai/plugin"; zod.string()',
  "const twice = 1; const twice = 2",
  'function get() { return await fetch("https://example.com") }',
])("reports %s, and nothing else", (code) => {
  expect(lintFiles(withCode(code)).findings).toMatchObject([{ rule: "load-failure", severity: "error", line: 3 }])
})

it.each([
  'import { known } from "../lib/helper.js"; console.log(known)',
  'const pad = await import("left-pad").catch(() => null)',
  'const get = async () => [1].map(async () => await fetch("https://example.com"))',
  'import text from "../lib/helper.ts?raw"',
  'import { Known } from "../lib/helper"; const n: Known = 1',
  'import type { Gone } from "./gone"',
  'import { Gone } from "some-types"; let value: Gone',
  'import path from "path"; import { $ } from "bun"; import { z as own } from "zod"; console.log(path, $, own)',
  'try { require("optional-package") } catch {}',
  'if (!process.env.KEY) throw new Error("Set KEY")',
])("accepts %s", (code) => {
  expect(rulesOf(withCode(code))).toEqual([])
})

it("takes a path into node_modules for code that was not read, and not for a missing file", () => {
  expect(rulesOf(withCode('import "../node_modules/@opencode-ai/plugin/dist/index.js"'))).toEqual(["unanalyzed"])
})

it("reports a broken helper once, in the helper", () => {
  const source = () => `import "../lib/broken"\nexport default ${definition()}`
  const files = {
    [TOOL_FILE]: source(),
    ".opencode/tools/other.ts": source(),
    ".opencode/lib/broken.ts": "\nlet = = 1",
  }
  expect(outcome(files).findings).toEqual(["load-failure .opencode/lib/broken.ts:2"])
})

it("does not blame loading for an import that only `execute` makes", () => {
  const execute = 'async () => String((await import("some-package")).version)'
  expect(findingsOf("load-failure", toolProject({ execute }))).toEqual([])
})

it("warns of a package until a manifest above the file declares it", () => {
  const code = 'import { parse } from "@scope/kit/sub"; console.log(parse)'
  expect(lintFiles(withCode(code)).findings).toMatchObject([{ rule: "load-failure", severity: "warning" }])
  for (const path of ["package.json", ".opencode/package.json"])
    expect(rulesOf(withCode(code, { [path]: '\uFEFF{ "devDependencies": { "@scope/kit": "1" } }' }))).toEqual([])
})

it("knows that 2.x supplies no zod", () => {
  expect(rulesOf({ ...toolProject2(), ".opencode/package.json": "{}" })).toEqual(["load-failure"])
})

it.each([
  'import { test } from "bun:test"\ntest("a", () => {})',
  'import { it } from "vitest"\nit("a", () => {})',
  'describe("a", () => {})',
])("reports the test file %j in the folder, and not in a subfolder", (source) => {
  expect(outcome({ ".opencode/tools/a.test.ts": source }).findings).toEqual([
    "load-failure .opencode/tools/a.test.ts:1",
  ])
  expect(rulesOf({ ".opencode/tools/__tests__/a.test.ts": source })).toEqual([])
})

it.each([
  "z.date()",
  "z.coerce.date().optional()",
  "z.bigint()",
  "z.set(z.string())",
  "z.instanceof(URL)",
  "z.record(z.string())",
  "z.array(z.object({ at: z.date() }))",
  "z.union([z.string(), z.undefined()])",
])("reports the argument %s", (field) => {
  expect(rulesOf(toolProject({ args: `{ a: ${field}.describe("A") }` }))).toEqual(["load-failure"])
})

it.each([
  "z.iso.date()",
  "z.string().date()",
  "z.string().pipe(z.coerce.date())",
  "z.string().transform((text) => new Date(text))",
  "z.record(z.string(), z.any())",
])("accepts the argument %s", (field) => {
  expect(rulesOf(toolProject({ args: `{ a: ${field}.describe("A") }` }))).toEqual([])
})

it("reports a listed plugin that is not there", () => {
  expect(outcome({ "opencode.json": '{ "plugin": ["./gone.ts"] }' }).findings).toEqual(["load-failure opencode.json:1"])
})

it.each(["../../dist/index.js", "./generated.js"])("only warns of %s, which a build may make", (path) => {
  const files = withCode(`import "${path}"`, { ".gitignore": "generated.js" })
  expect(lintFiles(files).findings).toMatchObject([{ rule: "load-failure", severity: "warning" }])
})

it.each([
  ["js", ["load-failure"]],
  ["ts", []],
])("judges a type annotation in a .%s file", (extension, rules) => {
  const source = `export default ${definition({ execute: 'async (args: object) => "ok"' })}`
  expect(rulesOf({ [`.opencode/tools/a.${extension}`]: source })).toEqual(rules)
})

it("reports imported JSON that is broken", () => {
  const files = withCode('import data from "../lib/a.json"; console.log(data)', { ".opencode/lib/a.json": '{ "a" 1 }' })
  expect(rulesOf(files)).toEqual(["load-failure"])
})

it("finds a folder's entry by its manifest", () => {
  const folder = { ".opencode/lib/package.json": '{ "main": "helper.ts" }' }
  expect(rulesOf(withCode('import { known } from "../lib"; console.log(known)', folder))).toEqual([])
})

it("starts the imports of a linked file at its target", () => {
  const cwd = writeProject({
    ".opencode/tools/notes.md": "",
    "src/text.ts": 'export const description = "Gives the motto"',
    "src/motto.ts": `import { description } from "./text"\nexport default ${definition({ description: "description" })}`,
  })
  symlinkSync("../../src/motto.ts", join(cwd, TOOL_FILE))
  expect(lint({ cwd })).toMatchObject({ findings: [], projects: [{ tools: [{ id: "demo" }] }] })
})
