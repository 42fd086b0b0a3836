import { execFileSync, spawnSync } from "node:child_process"
import { copyFileSync } from "node:fs"
import { join } from "node:path"
import { beforeAll, describe, expect, test } from "vitest"
import { fixture, REPOSITORY, writeFiles, writeProject } from "../support/index.js"
import { cloneOfLinter, read } from "./support.js"

const NPM_12 = "npm@12.2.3"
const QUIET = ["--no-audit", "--no-fund", "--prefer-offline"]
const run = (cwd: string, program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" })

function expectToLint(command: string) {
  const { status, stdout } = spawnSync(command, { cwd: writeProject(fixture("flawed")), encoding: "utf8" })
  expect({ status, stdout }).toEqual({ status: 1, stdout: expect.stringContaining("shell-injection") })
}

describe("installed from npm pack", () => {
  const user = writeProject({ ...fixture("flawed"), "package.json": '{ "type": "module" }' })

  const [tarball] = /\.\/opencode-lint-\S+\.tgz/.exec(read("README.md"))

  beforeAll(() => {
    run(user, "npx", "--yes", NPM_12, "pack", cloneOfLinter().root)
    run(user, "npx", "--yes", NPM_12, "install", ...QUIET, "--save-dev", tarball)
  })

  // The walk of a new user installs it with the machine's own npm.
  test.each([
    ["npm@10.9.11", "install --save-dev"],
    ["pnpm@12.31.0", "add --save-dev"],
    ["bun@1.5.0", "add --dev"],
  ])("%s installs it as the README says", (manager, command) => {
    expect(read("README.md")).toContain(`${manager.split("@")[0]} ${command}`)
    const project = writeProject({ "package.json": "{}" })
    copyFileSync(join(user, tarball), join(project, tarball))
    run(project, "npx", "--yes", manager, ...command.split(" "), tarball)
    expectToLint(join(project, "node_modules/.bin/opencode-lint"))
  })

  test("the command lints a project", () => expectToLint(join(user, "node_modules/.bin/opencode-lint")))

  test("lint() can be imported and required", () => {
    const print = "console.log(lint().findings.map(({ rule }) => rule))"
    const imported = run(user, "node", "--input-type=module", "-e", `import { lint } from "opencode-lint"; ${print}`)
    expect(imported).toContain("shell-injection")
    expect(
      run(user, "node", "--input-type=commonjs", "-e", `const { lint } = require("opencode-lint"); ${print}`),
    ).toBe(imported)
  })

  test("its types are whole, and need no other package's", () => {
    writeFiles(user, {
      "use.ts": `import { lint, type Finding } from "opencode-lint"
export const findings: readonly Finding[] = lint({ opencode: "both" }).findings
// @ts-expect-error: there is no such version
lint({ opencode: 3 })
`,
    })
    const tsc = join(REPOSITORY, "node_modules/typescript/bin/tsc")
    const checked = spawnSync("node", [tsc, "--noEmit", "--strict", "--module", "nodenext", "use.ts"], { cwd: user })
    expect({ status: checked.status, errors: String(checked.stdout) }).toEqual({ status: 0, errors: "" })
  })
})

test("installed globally from a git URL, the command lints a project", () => {
  const prefix = writeProject({}, { git: false })
  run(
    prefix,
    "npm",
    "install",
    ...QUIET,
    "--global",
    "--install-links",
    "--prefix",
    prefix,
    `git+${cloneOfLinter().url}`,
  )
  expectToLint(join(prefix, "bin/opencode-lint"))
})
