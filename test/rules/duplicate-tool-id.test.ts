import { expect, it } from "vitest"
import { findingsOf } from "../support/index.js"
import { definition, definition2, outcome, PLUGIN_FILE, plugin2, TOOL_FILE, WITH_ZOD } from "../tools/sources.js"

const file = () => `export default ${definition()}`

it.each([
  [".opencode/tool/demo.ts", file()],
  [".opencode/tools/demo.js", file()],
  [PLUGIN_FILE, `export default async () => ({ tool: { demo: ${definition()} } })`],
  ["app/.opencode/tools/demo.ts", file()],
])("reports a second `demo` in %s, and names both places", (path, source) => {
  const findings = findingsOf("duplicate-tool-id", { [TOOL_FILE]: file(), [path]: source })
  expect(findings.map(({ file, related }) => [file, related[0].file].sort())).toEqual([[TOOL_FILE, path].sort()])
})

it("reports 2.x names that become one id", () => {
  const body = `tools.add(${definition2({ name: '"db.get"' })})
      tools.add(${definition2({ name: '"get"', options: '{ namespace: "db" }' })})`
  expect(outcome({ ...WITH_ZOD, [PLUGIN_FILE]: plugin2(body) })).toEqual({
    tools: ["db_get"],
    findings: [`duplicate-tool-id ${PLUGIN_FILE}:9`],
  })
})

it.each([
  ["ids that differ in case", { [TOOL_FILE]: file(), ".opencode/tool/Demo.ts": file() }],
  ["sibling projects", { [`a/${TOOL_FILE}`]: file(), [`b/${TOOL_FILE}`]: file() }],
  [
    "one tool by two routes",
    { [TOOL_FILE]: file(), ".opencode/tool/demo.ts": 'export { default } from "../tools/demo"' },
  ],
])("accepts %s", (_, files) => {
  expect(outcome(files).findings).toEqual([])
})

it("takes the branches of one plugin for no duplicates, and notes the one that it leaves out", () => {
  const hooks = () => `({ tool: { a: ${definition()} } })`
  const source = `export default async () => (process.env.CI ? ${hooks()} : ${hooks()})`
  expect(outcome({ [PLUGIN_FILE]: source })).toEqual({ tools: ["a"], findings: [`unanalyzed ${PLUGIN_FILE}:1`] })
})

it("accepts a plugin that another plugin starts too", () => {
  const files = {
    [PLUGIN_FILE]: `export default async () => ({ tool: { a: ${definition()} } })`,
    ".opencode/plugins/all.ts":
      'import demo from "./demo"\nexport default async (input) => (process.env.CI ? demo(input) : demo({}))',
  }
  expect(outcome(files)).toEqual({ tools: ["a"], findings: [] })
})
