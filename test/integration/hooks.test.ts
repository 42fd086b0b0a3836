import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { FLAWED, Repository, SAFE, TOOL } from "../adoption/repository.js"
import { CLI, writeProject } from "../support/index.js"
import { cloneOfLinter, documented } from "./support.js"

const HELPER = ".opencode/lib/limit.ts"
const HUSKY = "husky@9.1.7"

function newRepository() {
  return new Repository({ ".gitignore": "node_modules\n" }, { PRE_COMMIT_HOME: writeProject({}, { git: false }) })
}

/** The link that npm makes for a dev dependency. The walk tests a real installation. */
function linkLinter(repository: Repository) {
  repository.must('mkdir -p node_modules/.bin && ln -s "$CLI" node_modules/.bin/opencode-lint', { CLI })
}

function expectToGuardCommits(repository: Repository) {
  repository.commit({ "README.md": "No OpenCode files yet.\n" })
  expect(repository.refusedCommit({ [TOOL]: FLAWED })).toContain("shell-injection")
  const unstagedMend = repository.write({ [TOOL]: SAFE }).run("git commit --quiet -m Change")
  expect(unstagedMend).toMatchObject({ status: 1, output: expect.stringContaining("shell-injection") })
  repository.commit({ [TOOL]: `import "../lib/limit"\n${SAFE}`, [HELPER]: "export const limit = 10\n" })
  // This commit holds no file at all, only a deletion.
  repository.must(`git rm --quiet ${HELPER}`)
  expect(repository.refusedCommit()).toContain("load-failure")
}

describe("pre-commit, installing the linter from a git URL", () => {
  it("guards commits", () => {
    const { url, commit } = cloneOfLinter()
    const config = documented("pre-commit").replace("YOUR-CLONE-URL", url).replace("YOUR-COMMIT", commit)
    // Without the last line, pre-commit downloads a Node.js of its own where the one on the PATH is in a home folder.
    const repository = newRepository().write({
      ".pre-commit-config.yaml": `${config}default_language_version: { node: system }\n`,
    })
    repository.must("pre-commit validate-config && pre-commit install --install-hooks")
    expectToGuardCommits(repository)
  })
})

describe("the hooks that init writes", () => {
  it.each([
    { manager: "git", file: ".git/hooks/pre-commit", heading: "A plain git hook" },
    { manager: "husky", file: ".husky/pre-commit", heading: "husky", install: `npm install --save-dev ${HUSKY}` },
    { manager: "lefthook", file: "lefthook.yml", heading: "lefthook" },
    { manager: "pre-commit", file: ".pre-commit-config.yaml" },
  ])("guard commits with $manager", ({ manager, file, heading, install }) => {
    const repository = newRepository().write({ "package.json": "{}\n" })
    if (install) repository.must(install)
    linkLinter(repository)
    const said = repository.must(`node_modules/.bin/opencode-lint init --hook ${manager}`)
    if (heading) expect(readFileSync(join(repository.root, file), "utf8")).toBe(documented(heading))
    repository.must(/Run `(.*)` once/.exec(said)?.[1] ?? "true")
    expectToGuardCommits(repository)
    if (manager === "husky") return

    const second = join(writeProject({}, { git: false }), "second")
    repository.must(`git worktree add --quiet ${second} && cd ${second} && git commit --allow-empty -m Safe`)
    const { status, output } = repository.run(`cd ${second} && git rm --quiet ${HELPER} && git commit -m Broken`)
    expect({ status, output }).toEqual({ status: 1, output: expect.stringContaining("load-failure") })
  })

  it.each([
    { husky: HUSKY, setUp: "web/node_modules/.bin/husky web/.husky", flag: "--hook" },
    { husky: HUSKY, setUp: "web/node_modules/.bin/husky web/hooks", flag: "--hook git" },
    { husky: HUSKY, setUp: "mkdir web/.husky && touch web/.husky/pre-push && git add web/.husky", flag: "--hook" },
    { husky: "husky@8.0.3", setUp: "web/node_modules/.bin/husky install web/.husky", flag: "--hook husky" },
  ])("guard commits with $husky in a subfolder, after `$setUp`", ({ husky, setUp, flag }) => {
    const repository = newRepository().write({ "web/package.json": "{}\n" })
    repository.must(`(cd web && npm install --save-dev ${husky}) && ${setUp}`)
    repository.must('ln -s "$CLI" web/node_modules/.bin/opencode-lint', { CLI })
    const said = repository.must(`web/node_modules/.bin/opencode-lint init ${flag}`)
    expect(said).toMatch(/^Created web\/[.\w]+\/pre-commit$/m)
    repository.must(/Run `(.*)` once/.exec(said)?.[1] ?? setUp)
    expect(repository.refusedCommit({ [TOOL]: FLAWED })).toContain("shell-injection")
    repository.commit({ [TOOL]: SAFE })
  })
})
