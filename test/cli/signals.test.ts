import { spawnSync } from "node:child_process"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { CLI, DEAD_DENY, toolWith, writeProject } from "../support/index.js"

const TOOLS = ["a.ts", "b.ts", "c.ts"]
const BEFORE = toolWith().replace('page")', 'page").min(1)')

/** Runs the command, which sends itself the signal just before it renames its first file into place. */
function interrupted(args: string[], signal: string) {
  const cwd = writeProject({
    ...Object.fromEntries(TOOLS.map((name) => [`.opencode/tools/${name}`, BEFORE])),
    "opencode.json": DEAD_DENY,
    "interrupt.cjs": `const fs = require("node:fs"), { renameSync } = fs
      fs.renameSync = (from, to) => {
        if (to.startsWith(__dirname)) process.kill(process.pid, "${signal}")
        renameSync(from, to)
      }`,
  })
  return { cwd, ...spawnSync(process.execPath, ["--require", "./interrupt.cjs", CLI, ...args], { cwd }) }
}

const onPosix = test.skipIf(process.platform === "win32")

onPosix.each(["SIGINT", "SIGTERM"])("--fix finishes the file at hand, and ends by %s", (sent) => {
  const { cwd, signal } = interrupted(["--fix"], sent)
  const folder = join(cwd, ".opencode/tools")
  expect(signal).toBe(sent)
  expect(readdirSync(folder)).toEqual(TOOLS)
  expect(TOOLS.map((name) => readFileSync(join(folder, name), "utf8") === BEFORE)).toEqual([false, true, true])
})

onPosix.each([
  ["--update-baseline", ".opencode-lint-baseline.json"],
  ["--format json --output report.json", "report.json"],
  ["init", ".opencode-lintrc.json"],
])("%s writes its file whole, and ends by the signal", (args, file) => {
  const { cwd, signal } = interrupted(args.split(" "), "SIGINT")
  expect(signal).toBe("SIGINT")
  expect(JSON.parse(readFileSync(join(cwd, file), "utf8"))).toBeTypeOf("object")
})
