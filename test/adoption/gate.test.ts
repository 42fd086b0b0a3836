import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { CONFIG_PLACES } from "../../src/config/load.js"
import { REPOSITORY, runCli, writeProject, type FileMap } from "../support/index.js"
import { runStep, STEPS } from "./action.js"
import { FLAWED, Repository, SAFE, TOOL } from "./repository.js"

const LINT_STEP = STEPS.find(({ name }) => name === "Lint")
const OFF = { rules: { "shell-injection": "off" } }
const SUPPRESSED = FLAWED.replace(
  "    return",
  "    // opencode-lint-disable-next-line shell-injection -- trust me\n$&",
)

/** A pull request that changes some files of its base, and a way to run the action's last step on it. */
function pullRequest(baseFiles: FileMap, changed: FileMap) {
  const repository = new Repository(baseFiles)
  const base = repository.commit()
  repository.commit(changed)
  const gate = (inputs = {}) => runStep(LINT_STEP, repository, REPOSITORY, { base, ...inputs })
  return { repository, gate }
}

describe.skipIf(process.platform === "win32")("the action's gate", () => {
  it("passes a safe change", () => {
    expect(pullRequest({}, { [TOOL]: SAFE }).gate().status).toBe(0)
  })

  it("fails a flaw, annotates it, and still writes SARIF", () => {
    const file = join(writeProject({}), "with space.sarif")
    const { status, stdout } = pullRequest({}, { [TOOL]: FLAWED }).gate({ "sarif-file": file })
    expect(status).toBe(1)
    expect(stdout).toMatch(/^::error .*file=\.opencode\/tools\/log\.ts,line=8/m)
    expect(JSON.parse(readFileSync(file, "utf8")).runs[0].results.map(({ ruleId }) => ruleId)).toContain(
      "shell-injection",
    )
  })

  it.each<[string, FileMap]>([
    ["a config", { [TOOL]: FLAWED, ".opencode-lintrc.json": JSON.stringify(OFF) }],
    ["a key in package.json", { [TOOL]: FLAWED, "package.json": JSON.stringify({ "opencode-lint": OFF }) }],
    ["a nested config", { [`app/${TOOL}`]: FLAWED, "app/.opencode-lintrc.json": JSON.stringify(OFF) }],
  ])("is not relaxed by %s that the change adds", (_, files) => {
    const { repository, gate } = pullRequest({ "opencode.json": "{}" }, files)
    expect(runCli(repository.root).status).toBe(0)
    expect(gate().status).toBe(1)
  })

  it("is not relaxed by a line that the change adds to .gitignore", () => {
    const { repository, gate } = pullRequest({ [TOOL]: SAFE }, { [`app/${TOOL}`]: FLAWED })
    repository.commit({ ".gitignore": "app\n" })
    expect(runCli(repository.root).status).toBe(0)
    expect(gate().status).toBe(1)
  })

  it("takes the baseline from the base, and not from the change", () => {
    const { repository, gate } = pullRequest({}, { [TOOL]: FLAWED })
    expect(runCli(repository.root, ["init", "--baseline"]).status).toBe(0)
    const recorded = repository.commit()
    expect(gate().status).toBe(1)
    expect(gate({ base: recorded }).status).toBe(0)
    expect(gate({ base: "" }).status).toBe(0)

    repository.commit({ ".opencode/tools/other.ts": FLAWED })
    expect(runCli(repository.root, ["--update-baseline"]).status).toBe(0)
    const { status, stdout } = gate({ base: recorded })
    expect(status).toBe(1)
    expect(stdout).toContain("file=.opencode/tools/other.ts")
    expect(stdout).not.toContain(`file=${TOOL}`)
  })

  it.each(CONFIG_PLACES)("obeys the base's %s, with paths that count from the repository", (place) => {
    const config = { ignore: ["legacy/old"] }
    const text = JSON.stringify(place === "package.json" ? { "opencode-lint": config } : config)
    const base = { "package.json": '{ "devDependencies": { "opencode-lint": "*" } }', [place]: text, [TOOL]: SAFE }
    const { status, output } = pullRequest(base, { [place]: "{}", [`legacy/old/${TOOL}`]: FLAWED }).gate()
    expect(status, output).toBe(0)
  })

  it("obeys a config that is named, and refuses a name that the base does not have", () => {
    const { gate } = pullRequest({ "ci/lint.json": JSON.stringify(OFF) }, { [TOOL]: FLAWED })
    expect(gate({ config: "ci/lint.json" }).status).toBe(0)
    expect(gate({ config: "ci/lnt.json" })).toMatchObject({
      status: 2,
      output: expect.stringContaining("no such config"),
    })
  })

  it("honours a suppression unless inline-config is false", () => {
    const { gate } = pullRequest({}, { [TOOL]: SUPPRESSED })
    expect(gate().status).toBe(0)
    expect(gate({ "inline-config": "false" }).status).toBe(1)
    expect(gate({ "inline-config": "no" }).status).toBe(2)
  })

  it("lints only the paths that it is given, one a line", () => {
    const { gate } = pullRequest({}, { [`my app/${TOOL}`]: SAFE, [`other/${TOOL}`]: FLAWED })
    expect(gate({ paths: "my app\n" }).status).toBe(0)
    expect(gate({ paths: "my app\nother\n" }).status).toBe(1)
  })

  it("does not pass when the base commit was not fetched", () => {
    const { status, output } = pullRequest({}, { [TOOL]: SAFE }).gate({ base: "1".repeat(40) })
    expect(status).toBe(2)
    expect(output).toContain("fetch-depth: 0")
  })

  it("judges a pull request by the tip of its target branch, where the checkout has it", () => {
    const repository = new Repository({ ".opencode-lintrc.json": JSON.stringify(OFF) })
    const lax = repository.commit()
    const strict = repository.commit({ ".opencode-lintrc.json": "{}" })
    repository.must(`git switch --quiet --detach ${lax}`)
    repository.commit({ [TOOL]: FLAWED })
    const gate = () => runStep(LINT_STEP, repository, REPOSITORY, { base: lax }, "main")
    expect(gate().status).toBe(0)
    repository.must(`git update-ref refs/remotes/origin/main ${strict}`)
    expect(gate().status).toBe(1)
  })

  it("takes every input as text", () => {
    const { repository, gate } = pullRequest({}, { [TOOL]: FLAWED })
    for (const input of ["paths", "base", "config", "baseline", "fail-on", "inline-config"]) {
      expect(gate({ [input]: '"$(touch ran)" --fail-on=never' }).status, input).not.toBe(0)
    }
    expect(gate({ paths: "--fail-on=never" }).status).toBe(2)
    expect(existsSync(join(repository.root, "ran"))).toBe(false)
    for (const { run } of STEPS) expect(run).not.toContain("${{")
  })
})
