import { expect, test } from "vitest"
import { rules } from "../../rules/index.js"
import { problemOf } from "../../src/engine/wording.js"
import { itemsOf, proseOf } from "../../src/report/items.js"
import { permission, toolFile } from "../policy/support.js"
import { fixture, lintFiles, runCli, writeProject } from "../support/index.js"

const command = (name: string) => ({ [`.opencode/commands/${name}.md`]: "Show it:\n\n!`git show $ARGUMENTS`\n" })
const headings = (report: string) => report.match(/^\S.*:\d+:\d+ {2}.*/gm)
const lastLine = (report: string) => report.trimEnd().split("\n").at(-1)

const MIXED = {
  ...command("a"),
  ...command("b"),
  ...toolFile("zip", "execSync(`echo ${input}`)"),
  ...permission({ "git push": "deny", bash: { "git push": "deny" } }),
}

test("the most dangerous item comes first, with what its edit clears, and a repeated mistake is one item", () => {
  const { stdout } = runCli(writeProject(MIXED))
  expect(headings(stdout)[0]).toBe(".opencode/tools/zip.ts:10:5  error  shell-injection")
  expect(stdout).toMatch(
    /Also: +That edit clears 1 more:\n +\.opencode\/tools\/zip\.ts:5:\d+ {2}warning {2}ungated-tool/,
  )
  expect(headings(stdout).filter((line) => line.endsWith("command-argument-injection"))).toHaveLength(1)
  expect(stdout).toMatch(/Again: .* clears 1 more:\n +\.opencode\/commands\/b\.md:3:\d+ {2}`\/b`\n/)
})

test("every finding is in exactly one item", () => {
  const { findings } = lintFiles(MIXED)
  const listed = itemsOf(findings).flatMap(({ lead, cleared, repeats }) => [lead, ...cleared, ...repeats.flat()])
  expect(listed.map((finding) => findings.indexOf(finding)).sort()).toEqual([...findings.keys()].sort())
})

test("the report ends with the next command, for the same paths and version", () => {
  const cwd = writeProject({ "my app/opencode.json": '{ "permision": { "webfetch": "ask" } }', ...command("a") })
  expect(lastLine(runCli(cwd, ["my app", "--opencode", "1"]).stdout)).toBe(
    "Next: opencode-lint 'my app' --opencode 1 --fix --unsafe-fixes",
  )
  const npx = { npm_lifecycle_event: "npx", npm_lifecycle_script: "opencode-lint" }
  expect(lastLine(runCli(writeProject(command("a")), [], npx).stdout)).toBe(
    "Next: npx opencode-lint explain command-argument-injection",
  )
  expect(runCli(writeProject(fixture("hardened"))).stdout).not.toContain("Next:")
})

test.each(rules)("a message of $id is two sentences: the problem and the fix", ({ examples }) => {
  for (const finding of lintFiles(examples.bad).findings) {
    for (const sentence of [problemOf(finding), finding.advice]) {
      expect(proseOf(sentence)).toMatch(/^(?:(?!\. [A-Z]).)+\.$/)
      expect(sentence.replace(/`.*?`/g, "code").split(" ").length, sentence).toBeLessThanOrEqual(40)
    }
  }
})
