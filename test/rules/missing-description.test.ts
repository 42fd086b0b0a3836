import { expect, it } from "vitest"
import { rulesOf, toolProject, toolProject2 } from "../tools/sources.js"

it.each(['""', '"  \\n"', "``", "undefined", "null", "EMPTY", '[].join("")', undefined])(
  "reports %s",
  (description) => {
    expect(rulesOf(toolProject({ description }, 'const EMPTY = ""'))).toEqual(["missing-description"])
  },
)

it("reports a blank text file", () => {
  const files = toolProject({ description: "text" }, 'import text from "./demo.txt"')
  expect(rulesOf({ ...files, ".opencode/tools/demo.txt": "\n" })).toEqual(["missing-description"])
})

it("reports a blank description on 2.x", () => {
  expect(rulesOf(toolProject2({ description: '""' }))).toEqual(["missing-description"])
})

it.each([
  "process.env.TEXT",
  'process.env.TEXT ?? ""',
  "`Lists the files in ${process.cwd()}`",
  'await Bun.file("demo.txt").text()',
])("accepts the computed %s", (description) => {
  expect(rulesOf(toolProject({ description }))).toEqual([])
})
