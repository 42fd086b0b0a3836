import { spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { existsSync, openSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import manifest from "../../package.json" with { type: "json" }
import { rules } from "../../rules/index.js"
import { CLI, DEAD_ALLOW, DEAD_DENY, fixture, lintFiles, REPOSITORY, runCli, writeProject } from "../support/index.js"

const failing = () => writeProject({ "opencode.json": DEAD_DENY })

test("the command and lint() give the same result", () => {
  const { status, stdout } = runCli(writeProject(fixture("flawed")), ["--format", "json"])
  expect(status).toBe(1)
  expect(JSON.parse(stdout)).toEqual({ version: 1, ...lintFiles(fixture("flawed")) })
})

describe("exit codes", () => {
  test.each(["text", "json", "sarif", "github"])("an error fails with --format %s", (format) => {
    const { status, stdout } = runCli(failing(), ["--format", format])
    expect(status).toBe(1)
    expect(stdout).toContain("unknown-permission")
  })

  test.each([
    [DEAD_ALLOW, [], 0],
    [DEAD_ALLOW, ["--fail-on", "warning"], 1],
    [DEAD_ALLOW, ["--fail-on", "note"], 1],
    [DEAD_ALLOW, ["--rule", "unknown-permission=error"], 1],
    [DEAD_DENY, ["--fail-on", "never"], 0],
    [DEAD_DENY, ["--rule", "unknown-permission=off", "--fail-on", "note"], 0],
  ])("%s with %j exits %i", (config, flags, expected) => {
    expect(runCli(writeProject({ "opencode.json": config }), flags).status).toBe(expected)
  })

  test.each([
    [["--frmat", "json"], "unknown option '--frmat'"],
    [["--format", "xml"], "Allowed choices are text, json, sarif, github"],
    [["--opencode", "3"], "Allowed choices are 1, 2, both, auto"],
    [["--rule", "weak-guard"], "Write it as ID=LEVEL"],
    [["--rule", "weak-gard=off"], 'Did you mean "weak-guard"?'],
    [["explain", "weak-gard"], 'Did you mean "weak-guard"?'],
    [["--opencode", "2", "can", "bash"], "Put flags after `can`"],
    [["--output", "report", "--sarif", "./report"], "name the same file"],
    [["nowhere"], "Cannot lint nowhere: no such file or directory"],
    [["--config", "none.json"], "Cannot use the config none.json: it does not exist"],
    [["--output", "opencode.json/report"], "Cannot write opencode.json/report"],
  ])("%j cannot run", (flags, cause) => {
    const { status, stdout, stderr } = runCli(failing(), flags)
    expect({ status, stdout }).toEqual({ status: 2, stdout: "" })
    expect(stderr).toContain(cause)
    expect(stderr).not.toMatch(/^\s+at /m)
  })

  test("a folder with no OpenCode files passes only with --allow-empty", () => {
    const empty = writeProject({})
    expect(runCli(empty)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("No OpenCode files found in the working folder."),
    })
    expect(runCli(empty, ["--allow-empty"]).status).toBe(0)
  })
})

test.each(["opencode-lint.config.js", ".opencode-lintrc.toml", ".opencode/.opencode-lintrc.json"])(
  "a config in %s, which is never read, gets a warning",
  (name) => {
    const root = writeProject({ "opencode.json": "{}", [name]: "{}", ".config/opencode-lintrc.json": "{}" })
    const { status, stderr } = runCli(root)
    expect(status).toBe(0)
    expect(stderr.match(/(?<=^warning: )\S+(?= is not read)/gm)).toEqual([name])
  },
)

describe("where reports go", () => {
  test.runIf(existsSync("/dev/stdout"))("/dev/stdout adds to the log that it is redirected to", () => {
    const cwd = writeProject({ "opencode.json": DEAD_DENY, log: "earlier\n" })
    const stdout = openSync(join(cwd, "log"), "a")
    spawnSync(process.execPath, [CLI, "--sarif", "/dev/stdout"], { cwd, stdio: ["ignore", stdout] })
    expect(readFileSync(join(cwd, "log"), "utf8")).toMatch(/^earlier\n[^]*1 error\.[^]*"ruleId"/)
  })

  test("--output and --sarif are written when the run fails, into new folders too", () => {
    const root = failing()
    const { status, stdout } = runCli(root, ["--format", "json", "--output", "out/a.json", "--sarif", "out/a.sarif"])
    const read = (name: string) => JSON.parse(readFileSync(join(root, "out", name), "utf8"))
    expect({ status, stdout }).toEqual({ status: 1, stdout: "" })
    expect(read("a.json").findings).toHaveLength(1)
    expect(read("a.sarif").runs[0].results).toHaveLength(1)
  })

  test("a closed pipe changes neither the exit code nor standard error", async () => {
    const child = spawn(process.execPath, [CLI], { cwd: failing() })
    child.stdout.destroy()
    const [stderr, [status]] = await Promise.all([child.stderr.toArray(), once(child, "close")])
    expect({ status, stderr }).toEqual({ status: 1, stderr: [] })
  })

  test.runIf(existsSync("/dev/full"))("a full disk is an error, not a pass", () => {
    const cwd = writeProject({ "opencode.json": "{}" })
    const redirected = spawnSync(process.execPath, [CLI], { cwd, stdio: ["ignore", openSync("/dev/full", "w")] })
    for (const { status, stderr } of [redirected, runCli(cwd, ["--output", "/dev/full"])]) {
      expect(status).toBe(2)
      expect(String(stderr)).toContain("no space left on device")
    }
  })
})

describe("help", () => {
  test("--version and --help succeed", () => {
    expect(runCli(REPOSITORY, ["--version"])).toMatchObject({ status: 0, stdout: `${manifest.version}\n` })
    expect(runCli(REPOSITORY, ["--help"])).toMatchObject({ status: 0, stdout: expect.stringContaining("Exit codes") })
  })

  test("docs/cli.md names every flag", () => {
    const page = readFileSync(join(REPOSITORY, "docs/cli.md"), "utf8")
    const flags = runCli(REPOSITORY, ["--help"]).stdout.match(/--[a-z-]+/g) ?? []
    expect(flags.filter((flag) => !page.includes(flag))).toEqual([])
  })

  test("explain lists the rules, and prints a rule's page", () => {
    expect(runCli(REPOSITORY, ["explain"]).stdout.match(/(?<=^ {2})\S+/gm)).toEqual(rules.map(({ id }) => id))
    const page = readFileSync(join(REPOSITORY, "docs/rules/unanalyzed.md"), "utf8")
    expect(runCli(REPOSITORY, ["explain", "unanalyzed"])).toMatchObject({ status: 0, stdout: page })
  })
})
