import { expect, test } from "vitest"
import { lintFiles, runCli, writeProject } from "../support/index.js"

test("the command and lint() give the same result", () => {
  const files = { "opencode.json": "{}", ".opencode-lintrc.json": '{ /* c */ "ignore": ["x"], }' }
  const { status, stdout } = runCli(writeProject(files), ["--format", "json"])
  expect(status).toBe(0)
  expect(JSON.parse(stdout)).toEqual({ version: 1, ...lintFiles(files) })
})
