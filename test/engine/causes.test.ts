import { expect, test } from "vitest"
import { lint } from "../../src/index.js"
import { groupsOf } from "../../src/policy/groups.js"
import { toolAround } from "../flow/tool.js"
import { brief, lintFiles, writeFiles, writeProject } from "../support/index.js"

const ONLY_BYPASSES = { ".opencode-lintrc.json": '{ "rules": { "self-modification": "off" } }' }

/** Each denied program stands on a line of its own, from line 4 on, and `find *` can start them all. */
const denying = (...lines: string[]) => ({
  "opencode.jsonc": `{ "permission": { "bash": {
    "*": "ask",
    "find *": "allow",
    ${lines.map((line) => (line.startsWith("//") ? line : `"${line} *": "deny",`)).join("\n")}
  } } }`,
  ...ONLY_BYPASSES,
})

const causesOf = (findings) => groupsOf(findings, ({ cause }) => cause).map(brief)

const TOOL = ".opencode/tools/job.ts"
const job = (...lines: string[]) => ({
  [TOOL]: toolAround(
    `\n${lines.join("\n")}`,
    'import * as fs from "node:fs"; import { execSync } from "node:child_process"',
  ),
})
const sizesOf = (files, rule: string) =>
  groupsOf(
    lintFiles(files).findings.filter((one) => one.rule === rule),
    ({ cause }) => cause,
  ).map(({ length }) => length)

test("the rules that one route undoes share a cause, and each keeps its finding", () => {
  const { findings } = lintFiles(denying("rm", "mv", "dd"))
  expect(causesOf(findings)).toEqual([[2, 4, 5, 6].map((line) => `permission-bypass opencode.jsonc:${line}`)])
  expect(new Set(findings.map(({ fingerprint }) => fingerprint)).size).toBe(4)
})

test("the calls that one argument reaches share a cause, and another argument has its own", () => {
  const files = job("fs.readFileSync(text)", "fs.readdirSync(text)", "fs.readFileSync(other)")
  expect(sizesOf(files, "path-traversal")).toEqual([2, 1])
})

test("the arguments of one command line share a cause, and another line has its own", () => {
  const files = job("execSync(`echo ${text} ${other}`)", "execSync(`echo ${text}`)")
  expect(sizesOf(files, "shell-injection")).toEqual([2, 1])
})

test("a finding that two edits would clear goes with one of them", () => {
  const alone = lintFiles(job("execSync(`echo ${text}`)")).findings
  expect(groupsOf(alone, ({ cause }) => cause).map((group) => group.map(({ rule }) => rule))).toEqual([
    ["ungated-tool", "shell-injection"],
  ])
  const twice = lintFiles(job("execSync(`echo ${text}`)", "execSync(`echo ${other}`)")).findings
  expect(causesOf(twice)).toHaveLength(3)
})

test("a cause stays when lines move, and equal projects do not share one", () => {
  const [[name, text]] = Object.entries(denying("rm"))
  const causes = (files) => [...new Set(lintFiles({ ...files, ...ONLY_BYPASSES }).findings.map(({ cause }) => cause))]
  expect(causes({ [name]: `\n\n${text}` })).toEqual(causes({ [name]: text }))
  expect(causes({ [`a/${name}`]: text, [`b/${name}`]: text })).toHaveLength(2)
})

test("a suppression still answers for its own place", () => {
  const comment = "// opencode-lint-disable-next-line permission-bypass -- only a hint"
  const { findings, suppressed } = lint({ cwd: writeProject(denying("rm", comment, "mv", "dd")) })
  expect(suppressed).toBe(1)
  expect(findings.map(({ rule, line }) => [rule, line])).toEqual([2, 4, 7].map((line) => ["permission-bypass", line]))
})

test("a baseline holds each place, so that one more is new", () => {
  const cwd = writeProject(denying("rm", "mv", "dd"))
  lint({ cwd, updateBaseline: true })
  writeFiles(cwd, denying("rm", "mv", "dd", "cp"))
  const { findings, baselines } = lint({ cwd })
  expect(baselines).toMatchObject([{ accepted: 4, stale: [] }])
  expect(brief(findings)).toEqual(["permission-bypass opencode.jsonc:7"])
})
