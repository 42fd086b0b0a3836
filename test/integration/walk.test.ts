import { readFileSync } from "node:fs"
import { join } from "node:path"
import { beforeAll, describe, expect, it } from "vitest"
import { FLAWED, Repository, TOOL, toolReturning } from "../adoption/repository.js"
import { cloneOfLinter, codeBlocks, read } from "./support.js"

const MAKE = ".opencode/tools/make.ts"
const UNCHECKED = toolReturning("execSync(`make ${args.author}`).toString()", 'enum(["all"]).describe("Target")')

describe("a new user, with an old project", () => {
  let project: Repository

  /** Runs a command that the README gives. */
  function follow(command: string) {
    expect(read("README.md")).toContain(command)
    return project.run(command)
  }

  beforeAll(() => {
    project = new Repository({
      "package.json": "{}\n",
      ".gitignore": "node_modules\n",
      [TOOL]: FLAWED,
      [MAKE]: UNCHECKED,
    })
    project.commit()
    const [install] = /^npm pack .*\nnpm install .*/m.exec(read("README.md"))
    project.must(install.replace("/path/to/opencode-lint", cloneOfLinter().root))
  })

  it("turns the gate on, and is then stopped by new flaws alone", () => {
    expect(follow("npx opencode-lint").status).toBe(1)
    expect(follow("npx opencode-lint init --hook").status).toBe(0)
    const blocked = project.refusedCommit()
    expect(blocked).toContain("shell-injection")
    expect(blocked).toContain("unvalidated-args")

    const fixed = follow("npx opencode-lint --fix")
    expect(fixed.output).toContain("Fixed 1 finding in 1 file.")
    expect(readFileSync(join(project.root, MAKE), "utf8")).toContain("args = argsSchema.parse(args)")
    expect(project.refusedCommit()).not.toContain("unvalidated-args")

    expect(follow("npx opencode-lint --update-baseline").status).toBe(0)
    project.commit()
    project.commit({ [TOOL]: `// The old flaw moves down.\n${FLAWED}` })

    const stopped = project.refusedCommit({ ".opencode/tools/new.ts": FLAWED.replace("Lists", "Shows") })
    expect(stopped).toContain(".opencode/tools/new.ts")
    expect(stopped).not.toContain(TOOL)
  })

  it.each([10, 9])("sees a new flaw in ESLint %i, set up as its page says", (major) => {
    const [install, config] = codeBlocks(read("docs/eslint.md"))
    project.must(install.replace("eslint@10", `eslint@${major}`))
    expect(project.must("npx eslint --version")).toContain(`v${major}.`)
    project.write({ "eslint.config.mjs": config, ".opencode/tools/newer.ts": FLAWED })
    const { status, output } = project.run("npx eslint .opencode/tools/newer.ts")
    expect(output).toMatch(/error .* opencode-lint\/shell-injection/)
    expect(status).toBe(1)
  })

  it("is warned of `eslint --cache`, which misses a flaw that only a helper has gained", () => {
    const helper = (command) => ({
      ".opencode/lib/run.js": `import { execSync } from "node:child_process"\nexport const run = (text) => execSync(${command})\n`,
    })
    const tool = `import { run } from "../lib/run.js"\n${toolReturning("run(`git log --author=${args.author}`).toString()")}`
    const lint = (flags) => project.run(`npx eslint ${flags} .opencode/tools/cached.ts`).output
    project.write({ ".opencode/tools/cached.ts": tool, ...helper('"git log"') })
    expect(lint("--cache")).not.toContain("shell-injection")
    project.write(helper("text"))
    expect(lint("--cache")).not.toContain("shell-injection")
    expect(lint("")).toContain("shell-injection")
    expect(read("docs/eslint.md")).toContain("Do not use `eslint --cache`")
  })

  it("gets the workflow from the installed package", () => {
    project.must("npx opencode-lint init --workflow")
    expect(project.must("cat .github/workflows/opencode-lint.yml")).toBe(read("examples/github-workflow.yml").trim())
  })
})
