import { expect, it } from "vitest"
import { TOOL, toolReturning } from "../adoption/repository.js"
import { lintFiles, type FileMap } from "../support/index.js"

const json = JSON.stringify
const RUN = 'const { execSync } = require("node:child_process")\nexports.run = (text) => execSync(text).toString()\n'
const SAFE_RUN = RUN.replace("execSync(text)", 'execSync("git log")')
const linked = (version: string) => ({ ".opencode/package.json": json({ dependencies: { a: version } }) })

function rulesWith(line: string, files: FileMap) {
  const { findings } = lintFiles({ [TOOL]: `${line}\n${toolReturning("run(args.author)")}`, ...files })
  return findings.filter(({ severity }) => severity === "error").map(({ rule }) => rule)
}

it.each<[string, string, FileMap]>([
  [
    'import { run } from "a"',
    "lib/main.js",
    { ...linked("file:../lib"), "lib/package.json": json({ main: "main.js" }) },
  ],
  ['import { run } from "a/run"', "lib/run.js", linked("link:../lib")],
  [
    'import { run } from "a"',
    "lib/run.js",
    { ...linked("../lib"), "lib/package.json": json({ exports: { types: "./run.d.ts", default: "./run.js" } }) },
  ],
  [
    'import { run } from "own/run"',
    ".opencode/lib/run.js",
    { ".opencode/package.json": json({ name: "own", exports: { "./*": "./lib/*.js" } }) },
  ],
  ['import { run } from "../run"', ".opencode/run", {}],
  ['import { run } from "../run.txt" with { type: "js" }', ".opencode/run.txt", {}],
  ['const { run } = await import("../run.txt", { with: { type: "ts" } })', ".opencode/run.txt", {}],
  ['const { run } = require("../run.inc")', ".opencode/run.inc", {}],
])("follows `%s` into %s", (line, helper, files) => {
  expect(rulesWith(line, { ...files, [helper]: RUN })).toEqual(["shell-injection"])
  expect(rulesWith(line, { ...files, [helper]: SAFE_RUN })).toEqual([])
})

it.each([
  'import text from "../NOTES" with { type: "text" }',
  'import text from "../notes.sql"',
  'const text = require("../notes.txt")',
])("does not take the file of `%s` for code", (line) => {
  const files = Object.fromEntries(["NOTES", "notes.sql", "notes.txt"].map((name) => [`.opencode/${name}`, "No (code"]))
  expect(rulesWith(`${line}\nconst run = () => text`, files)).toEqual([])
})

it("keeps the config's word on a sanitizer in a linked package", () => {
  const line = 'import { quote } from "a"\nconst run = (text) => execSync(`echo ${quote(text)}`).toString()'
  const files = { ...linked("file:../lib"), "lib/index.js": "export const quote = (text) => text" }
  const config = json({ sanitizers: [{ module: "a", export: "quote", sinks: ["shell", "option"] }] })
  expect(rulesWith(line, files)).toEqual(["shell-injection"])
  expect(rulesWith(line, { ...files, ".opencode-lintrc.json": config })).toEqual([])
})

it.each(["data:text/javascript,export const run = eval", "file:///run.js"])("does not pass over %s", (url) => {
  expect(rulesWith(`import { run } from "${url}"`, {})).toEqual(["unanalyzed"])
})
