import { expect, it } from "vitest"
import { brief, findingsOf } from "../support/index.js"
import { definition, PLUGIN_FILE, TOOL_FILE, toolProject, toolProject2 } from "../tools/sources.js"

const IMPORTS = 'import fs from "node:fs"; import { execSync } from "node:child_process"; '
const effects = (files) => brief(findingsOf("load-time-effect", files))

it.each([
  'execSync("make")',
  "const branch = await Bun.$`git branch`.text()",
  'await fetch("https://example.com")',
  'fs.writeFileSync("a.txt", "")',
  'function prepare() { Bun.spawn(["make"]) } prepare()',
  'void (async () => { await Bun.write("a.txt", "") })()',
  'try { if (process.env.WARM) execSync("make") } catch {}',
  'class Cache { constructor() { fs.rmSync("cache") } } const cache = new Cache()',
  'setTimeout(() => execSync("make"), 10)',
])("reports %s", (code) => {
  expect(effects(toolProject({}, IMPORTS + code))).toEqual([`load-time-effect ${TOOL_FILE}:3`])
})

it.each([
  'const text = fs.readFileSync("a.txt", "utf8")',
  'const prepare = () => execSync("make")',
  "const major = /\\d+/.exec(process.version)",
  'if (import.meta.main) execSync("make")',
  'if (require.main === module) execSync("make")',
  'process.on("exit", () => fs.rmSync("cache"))',
  'import { promisify } from "node:util"; const run = promisify(execSync)',
])("accepts %s", (code) => {
  expect(effects(toolProject({}, IMPORTS + code))).toEqual([])
})

it("reports an imported helper once, in the helper", () => {
  const source = () => `import "../lib/setup"\nexport default ${definition()}`
  const files = {
    [TOOL_FILE]: source(),
    ".opencode/tools/b.ts": source(),
    ".opencode/lib/setup.ts": `${IMPORTS}execSync("make")`,
  }
  expect(effects(files)).toEqual(["load-time-effect .opencode/lib/setup.ts:1"])
})

it("reports a script in the tools folder, and none in a subfolder", () => {
  const script = `${IMPORTS}execSync("make")`
  expect(effects({ ".opencode/tools/build.ts": script, ".opencode/tools/scripts/build.ts": script })).toEqual([
    "load-time-effect .opencode/tools/build.ts:1",
  ])
})

it("reports the top level of a plugin with tools, and not its start-up", () => {
  expect(effects(toolProject2({}, `${IMPORTS}execSync("make")`))).toEqual([`load-time-effect ${PLUGIN_FILE}:3`])
  const plugin = `${IMPORTS}export default async () => { execSync("make"); return { tool: { a: ${definition()} } } }`
  expect(effects({ [PLUGIN_FILE]: plugin })).toEqual([])
})
