import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { runStep, STEPS } from "../adoption/action.js"
import { FLAWED, Repository, SAFE, TOOL } from "../adoption/repository.js"
import { REPOSITORY, writeProject, type FileMap } from "../support/index.js"

/** Runs the action on a pull request, after an earlier step has written to the job summary. */
function job(change: FileMap, inputs = {}) {
  const file = join(writeProject({ "job summary.md": "Earlier\n" }), "job summary.md")
  const repository = new Repository({ [TOOL]: SAFE }, { GITHUB_STEP_SUMMARY: file })
  const base = repository.commit()
  repository.commit(change)
  const { status } = runStep(
    STEPS.find(({ name }) => name === "Lint"),
    repository,
    REPOSITORY,
    { base, ...inputs },
  )
  return { status, summary: readFileSync(file, "utf8") }
}

describe.skipIf(process.platform === "win32")("the action's job summary", () => {
  it("holds the review, also when the gate fails", () => {
    const { status, summary } = job({ [TOOL]: FLAWED })
    expect(status).toBe(1)
    expect(summary).toMatch(/^Earlier\n## [^]*### Looser[^]*run any command through the argument `author`/)
  })

  it("does not fail the job for a looser change", () => {
    const { status, summary } = job({ [TOOL]: SAFE.replace("git log", "git gc") })
    expect(status).toBe(0)
    expect(summary).toContain("can now start `git gc -10`")
  })

  it("says so when the review cannot run", () => {
    expect(job({ ".opencode-lintrc.json": "{" })).toEqual({
      status: 0,
      summary: expect.stringContaining("could not review"),
    })
  })

  it.each([{ summary: "false" }, { base: "" }])("is left alone with %j", (inputs) => {
    expect(job({}, inputs)).toEqual({ status: 0, summary: "Earlier\n" })
  })
})
