import { cpSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { lint } from "../../src/index.js"
import { brief, DEAD_DENY, FETCH, runCli, TOOL_FILE, toolWith, writeFiles, writeProject } from "../support/index.js"

const BASELINE = ".opencode-lint-baseline.json"
const read = (root: string, name = BASELINE) => readFileSync(join(root, name), "utf8")

function recorded(files: Record<string, string> = { [TOOL_FILE]: toolWith(FETCH, FETCH), "opencode.json": DEAD_DENY }) {
  const cwd = writeProject(files)
  expect(lint({ cwd, updateBaseline: true }).findings).toEqual([])
  return cwd
}

test("is versioned and sorted, and counts duplicates", () => {
  const fingerprint = expect.stringMatching(/^[\da-f]{32}$/)
  expect(JSON.parse(read(recorded()))).toEqual({
    version: 1,
    findings: [
      { file: TOOL_FILE, rule: "unrestricted-url", tools: ["probe"], code: [FETCH, FETCH], count: 2, fingerprint },
      { file: "opencode.json", rule: "unknown-permission", code: [DEAD_DENY], count: 1, fingerprint },
    ],
  })
})

test("survives moved lines, a changed level and a run from a subfolder", () => {
  const cwd = recorded()
  writeFiles(cwd, { [TOOL_FILE]: toolWith("", FETCH, "", `const page = ${FETCH}`) })
  expect(lint({ cwd: join(cwd, ".opencode"), rules: { "unrestricted-url": "error" } })).toMatchObject({
    findings: [],
    baselines: [{ accepted: 3, stale: [] }],
  })
})

test("catches one more of the same flaw, and points at the new one", () => {
  const cwd = recorded()
  writeFiles(cwd, { [TOOL_FILE]: toolWith('await fetch(url, { method: "POST" })', FETCH, FETCH) })
  expect(brief(lint({ cwd }).findings)).toEqual([`unrestricted-url ${TOOL_FILE}:7`])
})

test("does not cover the same flaw in another project", () => {
  const cwd = recorded({ "a/opencode.json": DEAD_DENY })
  writeFiles(cwd, { "b/opencode.json": DEAD_DENY })
  expect(brief(lint({ cwd }).findings)).toEqual(["unknown-permission b/opencode.json:1"])
})

test("names stale entries without failing, and an update drops them", () => {
  const cwd = recorded()
  rmSync(join(cwd, TOOL_FILE))
  const { status, stdout } = runCli(cwd)
  expect(status).toBe(0)
  expect(stdout).toContain(`${TOOL_FILE}  unrestricted-url (2)`)
  expect(runCli(cwd, ["--update-baseline"]).status).toBe(0)
  expect(read(cwd)).not.toContain(TOOL_FILE)
})

test("the entries of a file that does not load are neither stale nor dropped", () => {
  const cwd = recorded()
  writeFiles(cwd, { [TOOL_FILE]: toolWith(FETCH, "const = 1") })
  expect(lint({ cwd })).toMatchObject({ findings: [{ rule: "load-failure" }], baselines: [{ stale: [] }] })
  lint({ cwd, updateBaseline: true })
  writeFiles(cwd, { [TOOL_FILE]: toolWith(FETCH, FETCH) })
  expect(lint({ cwd })).toMatchObject({ findings: [], baselines: [{ stale: [{ rule: "load-failure" }] }] })
})

test("a run over a part neither calls the rest stale nor drops it", () => {
  const cwd = recorded({ "a/opencode.json": DEAD_DENY, "b/opencode.json": DEAD_DENY })
  const before = read(cwd)
  expect(lint({ cwd, paths: ["a"], updateBaseline: true }).baselines).toMatchObject([{ accepted: 1, stale: [] }])
  lint({ cwd, rules: { "unknown-permission": "off" }, updateBaseline: true })
  expect(read(cwd)).toBe(before)
})

test("a copy outside the repository works, and replaces the one inside", () => {
  const cwd = recorded()
  const baseline = join(writeProject({}, { git: false }), "base.json")
  cpSync(join(cwd, BASELINE), baseline)
  writeFiles(cwd, { [BASELINE]: "damaged" })
  expect(lint({ cwd, baseline }).findings).toEqual([])
})

test("the config may name it, and then it must exist", () => {
  const cwd = writeProject({ "opencode.json": DEAD_DENY, ".opencode-lintrc.json": '{ "baseline": "ci/known.json" }' })
  expect(() => lint({ cwd })).toThrow("Cannot use the baseline ci/known.json: it does not exist")
  lint({ cwd, updateBaseline: true })
  expect(lint({ cwd })).toMatchObject({ findings: [], baselines: [{ file: "ci/known.json", accepted: 1 }] })
})

test.each([
  ['{ "version": 1, "findings": [', "it is not valid JSON"],
  ["<<<<<<< HEAD\n{}", "a merge conflict"],
  ["null", "its top level is missing or wrong"],
  ['{ "version": 1, "findings": [{ "file": "a" }] }', "findings[0].rule is missing or wrong"],
  ['{ "version": 2, "findings": [] }', "needs a newer opencode-lint"],
])("%j exits 2 and is left as it is", (text, cause) => {
  const cwd = writeProject({ "opencode.json": DEAD_DENY, [BASELINE]: text })
  expect(runCli(cwd, ["--update-baseline"])).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) })
  expect(read(cwd)).toBe(text)
})

test("one that is larger than any source file may be is read back", () => {
  const rules = Array.from({ length: 19_000 }, (_, n) => `"a_rather_long_name_for_a_tool_number_${n}": "Deny"`)
  const cwd = writeProject({ "opencode.json": `{ "permission": {\n${rules.join(",\n")}\n} }` })
  expect(runCli(cwd, ["--update-baseline"]).status).toBe(0)
  expect(read(cwd).length).toBeGreaterThan(4 * 2 ** 20)
  expect(runCli(cwd)).toMatchObject({ status: 0, stdout: expect.stringContaining("19000 in the baseline") })
})
