import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { FETCH, lintFiles, runCli, TOOL_FILE, toolWith, writeProject } from "../support/index.js"

// In pieces, so that no scanner takes this file for a leak.
const RANDOM = "q7Lm2Xv9Rt4Kp8Zw3Nc6Hb5Jd1Fs0GyAeUiT"
const TOKEN = ["ghp", RANDOM].join("_")
const PASSWORD = "t0p!Kestrel#42"

function expectMasked(output: string) {
  expect(output).not.toContain(RANDOM.slice(0, 8))
  expect(output).not.toContain(RANDOM.slice(-8))
  expect(output).not.toContain(PASSWORD)
}

const leaky = writeProject({
  [TOOL_FILE]: toolWith(`const password = "${PASSWORD}"`, `await fetch(url, { headers: { key: "${TOKEN}" } })`),
  "opencode.json": JSON.stringify({ permission: { bash: { [`curl -H ${TOKEN} *`]: "deny", "*": "allow" } } }),
})

test.each([
  [["--format", "text"], "hardcoded-secret"],
  [["--format", "json"], "hardcoded-secret"],
  [["--format", "sarif"], "hardcoded-secret"],
  [["--format", "github"], "hardcoded-secret"],
  [["--format", "html"], "hardcoded-secret"],
  [["--diff", "--unsafe-fixes"], ""],
  [["tools"], "probe"],
  [["can", "bash", `curl -H ${TOKEN} x`, "--format", "json"], "curl -H ****"],
])("%j shows no secret", (args, expected) => {
  const { stdout, stderr } = runCli(leaky, args)
  expect(stdout).toContain(expected)
  expectMasked(stdout + stderr)
})

test.each([[["--format", "json"]], [["tools", "--format", "json"]], [["can", "bash", "--agent", "nobody"]]])(
  "%j shows no secret that is part of a name",
  (args) => {
    const cwd = writeProject({
      ".opencode/plugins/ops.ts": `export default async () => ({ tool: { "${TOKEN}": { args: {}, execute() {} } } })`,
      "opencode.json": JSON.stringify({ agent: { [TOKEN]: { permission: { write: "deny" } } } }),
    })
    const { stdout, stderr } = runCli(cwd, args)
    expect(stdout + stderr).toContain("********")
    expectMasked(stdout + stderr)
  },
)

test("nor does the baseline", () => {
  runCli(leaky, ["--baseline", "known.json", "--update-baseline"])
  expectMasked(readFileSync(join(leaky, "known.json"), "utf8"))
})

test.each([
  ["in a comment", { [TOOL_FILE]: toolWith(`${FETCH} // was ${TOKEN}`) }],
  ["in code that does not parse", { [TOOL_FILE]: toolWith(`const password = "${PASSWORD}", = "${TOKEN}"`) }],
  ["in a config that does not parse", { "opencode.json": `{ "apiKey": "${RANDOM}" "x": 1 }` }],
  ["where a long line is cut", { [TOOL_FILE]: toolWith(`${FETCH} /* ${"-".repeat(115)} ${TOKEN} */`) }],
  ["just before the cut", { [TOOL_FILE]: toolWith(`/* ${"-".repeat(200)} ${TOKEN} ----------- */ ${FETCH}`) }],
])("a secret %s is masked", (_, files) => {
  const output = JSON.stringify(lintFiles(files))
  expect(output).toContain("********")
  expectMasked(output)
})

test("each of many keys on one line is masked", () => {
  const keys = Array.from({ length: 200 }, (_, n) => `"${TOKEN.replace("_", `_${n.toString(36)}`)}"`)
  const { findings } = lintFiles({ [TOOL_FILE]: toolWith(`const keys = [${keys.join(",")}]`) })
  expect(findings).toHaveLength(keys.length)
  expectMasked(JSON.stringify(findings))
})

test("the secrets among 20,000 findings on one line of 1 MB are masked", () => {
  const rule = (n: number) => `"a_rather_long_name_for_a_tool_number_${n}": "Deny"${n % 997 ? "" : ` /* ${TOKEN} */`}`
  const rules = Array.from({ length: 20_000 }, (_, n) => rule(n))
  const cwd = writeProject({ "opencode.json": `{ "permission": { ${rules.join(", ")} } }` })
  const { stdout } = runCli(cwd)
  expect(stdout.slice(-500)).toContain("20000 errors")
  expect(stdout.includes("********")).toBe(true)
  expectMasked(stdout)
})
