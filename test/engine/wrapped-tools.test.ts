import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { brief, findingsOf, lintFiles } from "../support/index.js"

const PLUGIN = ".opencode/plugins/ops.ts"
const WRAPPER = ".opencode/lib/logged.ts"
const BASELINE = ".opencode-lint-baseline.json"

// Release 0.1.0 wrote this project's baseline, when it reported both tools on the wrapper's line.
const stored = (file: string) => readFileSync(join(import.meta.dirname, "stored/wrapped", file), "utf8")
const project = { [PLUGIN]: stored(PLUGIN), [WRAPPER]: stored(WRAPPER) }
const COMMENT = "// opencode-lint-disable-next-line ungated-tool -- reviewed\n"

test.each([
  ["a spread", stored(WRAPPER)],
  [
    "a copy of each field",
    "export const logged = (t) => ({ description: `${t.description}.`, args: t.args, execute: (a) => t.execute(a) })",
  ],
])("a tool that is wrapped by %s is reported at its own definition", (_, wrapper) => {
  expect(brief(findingsOf("ungated-tool", { ...project, [WRAPPER]: wrapper }))).toEqual([
    `ungated-tool ${PLUGIN}:5`,
    `ungated-tool ${PLUGIN}:11`,
  ])
})

test("a tool that only extends another is reported where it is written", () => {
  const plugin = stored(PLUGIN).replace("logged(deploy)", "{ ...build, execute: (args) => execSync(args.target) + '' }")
  expect(findingsOf("ungated-tool", { ...project, [PLUGIN]: plugin }).map(({ line }) => line)).toEqual([5, 17])
})

test("the baseline of the first release still accepts them, under the same fingerprints", () => {
  const { findings, baselines } = lintFiles({ ...project, [BASELINE]: stored(BASELINE) })
  expect([findings, baselines]).toEqual([[], [{ file: BASELINE, accepted: 4, stale: [] }]])
  for (const { fingerprint } of findingsOf("ungated-tool", project)) expect(stored(BASELINE)).toContain(fingerprint)
})

test("a comment on the wrapper accepts them all, and one on a tool accepts that tool", () => {
  const left = (files: object) =>
    lintFiles({ ...project, ...files }, { rules: { "shell-injection": "off" } }).findings.map(({ tools }) => tools)
  expect(left({ [WRAPPER]: COMMENT + stored(WRAPPER) })).toEqual([])
  expect(left({ [PLUGIN]: stored(PLUGIN).replace("const build", `${COMMENT}$&`) })).toEqual([["deploy"]])
})
