import { describe, expect, it } from "vitest"
import { CLI } from "../support/index.js"
import { FLAWED, Repository, SAFE, TOOL } from "./repository.js"

const OFF = '{ "rules": { "shell-injection": "off" } }'
const lint = (repository: Repository, flags = "") => repository.run(`node "$CLI" --staged ${flags}`)

function staging(files) {
  const repository = new Repository(files, { CLI })
  repository.must("git add --all --force")
  return repository
}

describe.skipIf(process.platform === "win32")("--staged", () => {
  it("reports the staged text, before the first commit too, whatever the checkout has", () => {
    const repository = staging({ [TOOL]: FLAWED }).write({ [TOOL]: SAFE })
    expect(lint(repository)).toMatchObject({ status: 1, stdout: expect.stringContaining("--author=${args.author}") })
    repository.must("rm -r .opencode")
    expect(lint(repository).status).toBe(1)
  })

  it("passes over flaws that are not staged", () => {
    const repository = staging({ [TOOL]: SAFE }).write({ [TOOL]: FLAWED, [`app/${TOOL}`]: FLAWED })
    expect(lint(repository).status).toBe(0)
  })

  it("fails an import of a file that was never added", () => {
    const repository = staging({ [TOOL]: `import "../a"\n${SAFE}` }).write({ ".opencode/a.ts": "" })
    expect(lint(repository)).toMatchObject({ status: 1, stdout: expect.stringContaining("load-failure") })
  })

  it("lints a project that was added against .gitignore", () => {
    expect(lint(staging({ ".gitignore": "app\n", [`app/${TOOL}`]: FLAWED })).status).toBe(1)
  })

  it.each([
    ["config", `echo '${OFF}' > .opencode-lintrc.json`],
    ["baseline", 'node "$CLI" --update-baseline'],
  ])("obeys a %s only once it is staged", (_, write) => {
    const repository = staging({ [TOOL]: FLAWED })
    repository.must(write)
    expect(lint(repository).status).toBe(1)
    repository.must("git add --all")
    expect(lint(repository).status).toBe(0)
  })

  it("obeys a config that is named and not in git", () => {
    expect(lint(staging({ [TOOL]: FLAWED }).write({ "mine.json": OFF }), "--config mine.json").status).toBe(0)
  })

  it.each(["--all", TOOL])("sees, from a hook, what `git commit %s` adds", (argument) => {
    const repository = staging({ [TOOL]: SAFE })
    repository.commit()
    repository.write({ [TOOL]: FLAWED, ".git/hooks/pre-commit": '#!/bin/sh\ncd .opencode && node "$CLI" --staged\n' })
    const { status, output } = repository.run(`chmod +x .git/hooks/pre-commit && git commit -m Change ${argument}`)
    expect(output).toContain("shell-injection")
    expect(status).toBe(1)
  })

  it("exits 2 in the middle of a conflict, outside a repository, and with a flag that writes", () => {
    const repository = staging({ [TOOL]: SAFE })
    repository.commit()
    for (const flag of ["--fix", "--diff", "--update-baseline"]) expect(lint(repository, flag).status, flag).toBe(2)
    repository.must("git branch other")
    repository.commit({ "a.txt": "a" })
    repository.must("git switch --quiet other")
    repository.commit({ "a.txt": "b" })
    repository.run("git merge main")
    expect(lint(repository)).toMatchObject({ status: 2, output: expect.stringContaining("a.txt has a merge conflict") })
    repository.must("rm -rf .git")
    expect(lint(repository)).toMatchObject({ status: 2, output: expect.stringContaining("git repository") })
  })
})
