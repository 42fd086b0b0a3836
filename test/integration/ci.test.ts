import { describe, expect, it } from "vitest"
import { parse } from "yaml"
import { runStep, STEPS } from "../adoption/action.js"
import { FLAWED, Repository, SAFE, TOOL } from "../adoption/repository.js"
import { CLI } from "../support/index.js"
import { cloneOfLinter, read } from "./support.js"

/** The change adds a flaw, and tries to switch its rule off. */
function pullRequest() {
  const checkout = new Repository({ [TOOL]: SAFE })
  const base = checkout.commit()
  checkout.commit({ [TOOL]: FLAWED, ".opencode-lintrc.json": '{ "rules": { "shell-injection": "off" } }' })
  return { checkout, base }
}

describe("GitHub Actions", () => {
  it("has a workflow from init that actionlint accepts", () => {
    const repository = new Repository()
    repository.must(`node "$CLI" init --workflow example/opencode-lint@${"1".repeat(40)}`, { CLI })
    expect(repository.run("actionlint")).toMatchObject({ status: 0, output: "" })
  })

  it("has a workflow that runs in a merge queue too", () => {
    expect(parse(read("examples/github-workflow.yml")).on).toHaveProperty("merge_group")
  })

  // actionlint reads an action's metadata only where a workflow uses it by path.
  it("has an action.yml that actionlint accepts, with the inputs that the workflow gives", () => {
    const workflow = read("examples/github-workflow.yml").replace("YOUR-ORG/opencode-lint@YOUR-COMMIT", "./linter")
    const repository = new Repository({ "linter/action.yml": read("action.yml"), ".github/workflows/a.yml": workflow })
    expect(repository.run("actionlint")).toMatchObject({ status: 0, output: "" })
    repository.write({ ".github/workflows/a.yml": workflow.replace("sarif-file:", "sarif:") })
    expect(repository.run("actionlint").output).toContain('input "sarif" is not defined')
  })

  it("has a script that shellcheck accepts", () => {
    const repository = new Repository({ "gate.sh": read("scripts/gate.sh") })
    expect(repository.run("shellcheck gate.sh")).toMatchObject({ status: 0, output: "" })
  })

  it("builds the linter from a fresh copy, and fails the flaw", () => {
    const { root } = cloneOfLinter()
    const { checkout, base } = pullRequest()
    const results = STEPS.map((step) => runStep(step, checkout, root, { base }))
    expect(
      results.map(({ status }) => status),
      results[0].output,
    ).toEqual([0, 1])
    expect(results[1].stdout).toMatch(/^::error .*shell-injection/m)
    expect(checkout.must("git status --porcelain")).toBe("")
  })
})

describe("the GitLab example", () => {
  it("builds the linter from a clone, and fails a flaw on a branch from an old, lax commit", () => {
    const { url, commit } = cloneOfLinter()
    const origin = new Repository({ ".opencode-lintrc.json": '{ "rules": { "shell-injection": "off" } }' })
    const lax = origin.commit()
    origin.commit({ ".opencode-lintrc.json": "{}" })
    origin.must(`git tag main ${lax} && git switch --quiet --create change ${lax}`)
    origin.commit({ [TOOL]: FLAWED })
    // A runner fetches the merge request's own commits, and not the target branch.
    const checkout = new Repository()
    checkout.must(
      `git remote add origin ${origin.root} && git fetch --quiet origin change && git checkout -q FETCH_HEAD`,
    )

    const { variables, script } = parse(read("examples/gitlab-ci.yml"))["opencode-lint"]
    const given = { CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main", CI_MERGE_REQUEST_DIFF_BASE_SHA: lax }
    const env = { ...given, ...variables, LINT_REPOSITORY: url, LINT_COMMIT: commit }
    const { status, output } = checkout.run(script.join("\n"), { ...env, TMPDIR: new Repository().root })
    expect(output).toContain("shell-injection")
    expect(status).toBe(1)
  })
})
