import { expect, it } from "vitest"
import { findingsOf } from "../support/index.js"
import { definition, rulesOf, TOOL_FILE } from "../tools/sources.js"

const described = (text: string) => ({
  ".opencode/tools/build_number.ts": `export default ${definition({ description: JSON.stringify(text) })}`,
})

it.each([
  "TODO",
  "tbd.",
  "...",
  "TODO: describe this",
  "FIXME write a description",
  "A tool",
  "My custom tool",
  "Tool description here",
  "Does stuff",
  "Lorem ipsum dolor sit amet",
  "Replace me",
  "待补充",
  "build_number",
  "Build number",
  "buildNumber",
  "The build number tool",
])("reports %j", (text) => {
  expect(rulesOf(described(text))).toEqual(["vague-description"])
})

it.each([
  "Gives the build number",
  "Lists TODO comments",
  "Todo list manager for the sprint",
  "Runs the test command",
  "Sets the description of a pull request",
  "Updates the ticket description",
  "构建编号",
  "ビルド番号",
  "Номер сборки",
])("accepts %j", (text) => {
  expect(rulesOf(described(text))).toEqual([])
})

it("reports the second of two tools with one text, whatever its spacing and case", () => {
  const source = `export const a = ${definition({ description: '"Encodes a text"' })}
export const b = ${definition({ description: '"encodes  a text "' })}`
  expect(findingsOf("vague-description", { [TOOL_FILE]: source })).toMatchObject([
    { line: 2, tools: ["demo_b"], related: [{ line: 1 }] },
  ])
})
