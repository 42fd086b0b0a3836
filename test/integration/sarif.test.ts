import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { fixture, FIXTURES, runCli, writeProject } from "../support/index.js"

const VALIDATOR = "@microsoft/sarif-multitool@5.7.0"

test("Microsoft's validator finds no error under the rules of SARIF and of GitHub", () => {
  const files = FIXTURES.flatMap((name) =>
    Object.entries(fixture(name)).map(([path, text]) => [`é ${name}/${path}`, text]),
  )
  const cwd = writeProject(Object.fromEntries(files))
  expect(runCli(cwd, ["--sarif", "ours.sarif"]).status).toBe(1)

  // It exits 0 whatever it finds. Its launcher hands the arguments to a shell, hence the inner quotes.
  const validate = ["validate", "ours.sarif", "--rule-kind", '"Sarif;Ghas"', "--output", "verdict.sarif"]
  const env = { ...process.env, DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1" }
  const output = execFileSync("npx", ["--yes", VALIDATOR, ...validate], { cwd, env, encoding: "utf8" })
  expect(output).toContain("1 files scanned")
  expect(output).not.toMatch(/: error /)
  expect(JSON.parse(readFileSync(join(cwd, "verdict.sarif"), "utf8")).runs[0].invocations[0].executionSuccessful).toBe(
    true,
  )
})
