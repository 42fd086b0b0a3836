import { expect, test } from "vitest"
import { lint } from "../../src/index.js"
import { brief, writeFiles, writeProject } from "../support/index.js"

/** Each denied program stands on a line of its own, from line 4 on, and `find *` can start them all. */
const denying = (...lines: string[]) => ({
  "opencode.jsonc": `{ "permission": { "bash": {
    "*": "ask",
    "find *": "allow",
    ${lines.map((line) => (line.startsWith("//") ? line : `"${line} *": "deny",`)).join("\n")}
  } } }`,
})

test("a long run of findings with one cause is one finding that names every place", () => {
  const { findings } = lint({ cwd: writeProject(denying("rm", "mv", "dd")) })
  expect(brief(findings)).toEqual(["permission-bypass opencode.jsonc:2"])
  expect(findings[0].message).toContain("The same cause undoes 3 more rules.")
  expect(findings[0].related.map(({ line }) => line)).toEqual([3, 4, 5, 6])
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
