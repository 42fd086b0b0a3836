import { Ajv2020 } from "ajv/dist/2020.js"
import { Ajv } from "ajv"
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { CLI, runCli, writeProject } from "../support/index.js"
import { FLAWED, Repository, SAFE, TOOL } from "./repository.js"

const CONFIG = ".opencode-lintrc.json"
const BASELINE = ".opencode-lint-baseline.json"
const WORKFLOW = ".github/workflows/opencode-lint.yml"
const read = (root: string, file: string) => readFileSync(join(root, file), "utf8")

describe("init", () => {
  it("writes, at the git root, a config that the linter and its own schema accept", () => {
    const root = writeProject({ [TOOL]: SAFE })
    expect(runCli(join(root, ".opencode"), ["init"]).status).toBe(0)
    expect(runCli(root).status).toBe(0)

    const config = JSON.parse(read(root, CONFIG))
    const schema = JSON.parse(read(root, config.$schema))
    const accepts = new (schema.$schema.includes("2020") ? Ajv2020 : Ajv)({ strict: false }).compile(schema)
    expect(accepts(config)).toBe(true)
    expect(accepts({ ...config, rules: { "shell-injection": "loud" } })).toBe(false)
  })

  it("writes at the project's root where there is no repository", () => {
    const root = writeProject({ [TOOL]: SAFE }, { git: false })
    expect(runCli(join(root, ".opencode"), ["init"]).stdout).toContain(`Created ../${CONFIG}`)
  })

  it("changes no file that is there", () => {
    const files = {
      "package.json": '{ "opencode-lint": {} }',
      ".husky/pre-commit": "npm test\n",
      [WORKFLOW]: "# ours\n",
      [BASELINE]: "damaged",
      [TOOL]: FLAWED,
    }
    const root = writeProject(files)
    const { status, stdout } = runCli(root, ["init", "--hook", "--workflow", "--baseline"])
    expect(status).toBe(0)
    expect(stdout).toContain(
      "Kept .husky/pre-commit. To run the linter from it, add:\n    opencode-lint --staged --allow-empty",
    )
    for (const [file, text] of Object.entries(files)) expect(read(root, file)).toBe(text)
    expect(existsSync(join(root, CONFIG))).toBe(false)
  })

  it("does not take another command's --allow-empty for the linter", () => {
    const root = writeProject({ ".husky/pre-commit": "npx lint-staged --allow-empty\n" })
    expect(runCli(root, ["init", "--hook"]).stdout).toContain("To run the linter from it, add:")
  })

  it("says that an older hook lacks --staged", () => {
    const root = writeProject({ ".husky/pre-commit": "node_modules/.bin/opencode-lint --allow-empty\n" })
    expect(runCli(root, ["init", "--hook"]).stdout).toContain("Give the linter `--staged` there")
  })

  it.each([".config/lefthook.yml", ".lefthook.toml", "lefthook.jsonc", "lefthook-local.yml"])(
    "sees lefthook's %s, and writes no second config",
    (config) => {
      const root = writeProject({ [config]: "" })
      for (const named of [[], ["lefthook"]]) {
        expect(runCli(root, ["init", "--hook", ...named]).stdout).toContain(`Kept ${config}. To run the linter`)
      }
      expect(existsSync(join(root, "lefthook.yml"))).toBe(false)
    },
  )

  it("points the hook at an installation in a subfolder", () => {
    const root = writeProject({ "web app/node_modules/.bin/opencode-lint": "" })
    runCli(join(root, "web app"), ["init", "--hook", "husky"])
    expect(read(root, ".husky/pre-commit")).toBe("'web app/node_modules/.bin/opencode-lint' --staged --allow-empty\n")
  })

  it("records a baseline that lets old findings pass", () => {
    const root = writeProject({ [TOOL]: FLAWED })
    expect(runCli(root).status).toBe(1)
    expect(runCli(root, ["init", "--baseline"]).stdout).toMatch(/Created \.opencode-lint-baseline\.json.* findings?/)
    expect(runCli(root).status).toBe(0)
  })

  it("puts the action that is named into the workflow, and refuses anything else", () => {
    const root = writeProject({})
    expect(runCli(root, ["init", "--workflow", "a/b@c\n  run: x"]).status).toBe(2)
    expect(readdirSync(root)).toEqual([".git"])
    expect(runCli(root, ["init", "--workflow", "example/linter@v1"]).status).toBe(0)
    expect(read(root, WORKFLOW)).toContain("- uses: example/linter@v1\n")
  })

  it("says what is left to fill in", () => {
    expect(runCli(writeProject({}), ["init", "--workflow"]).stdout).toContain(
      "replace YOUR-ORG/opencode-lint@YOUR-COMMIT",
    )
  })

  it("refuses a hook outside a repository, before it writes anything", () => {
    const root = writeProject({}, { git: false })
    expect(runCli(root, ["init", "--hook"])).toMatchObject({ status: 2, stderr: expect.stringContaining("git init") })
    expect(readdirSync(root)).toEqual([])
  })
})

describe.skipIf(process.platform === "win32")("init, with links and real hooks", () => {
  it("does not write through a link that leads out of the repository", () => {
    const [root, outside] = [writeProject({}), writeProject({}, { git: false })]
    symlinkSync(outside, join(root, ".github"))
    symlinkSync(join(outside, "schema.json"), join(root, ".opencode-lint.schema.json"))
    const { status, stderr } = runCli(root, ["init", "--workflow"])
    expect(status).toBe(2)
    expect(stderr).toContain("a link leads out of the repository")
    expect(readdirSync(outside)).toEqual([])
  })

  it.each([".git/hooks", "tools/hooks"])("writes a git hook in %s that runs this installation", (folder) => {
    const repository = new Repository({}, { CLI })
    repository.must(`git config core.hooksPath ${folder} && node "$CLI" init --hook`)
    repository.commit({ [TOOL]: SAFE })
    expect(repository.refusedCommit({ [TOOL]: FLAWED })).toContain("shell-injection")
    expect(repository.must('node "$CLI" init --hook')).toContain(`Kept ${folder}/pre-commit, which is there already.`)
  })

  it.each(["main", "second"])(
    "writes a git hook for every worktree, with the linter installed in the %s one",
    (one) => {
      const repository = new Repository({ ".gitignore": "node_modules\n", [TOOL]: SAFE }, { CLI, FLAWED, TOOL })
      repository.commit()
      const folders = [repository.root, join(writeProject({}, { git: false }), "second tree")]
      const [installed] = one === "main" ? folders : folders.toReversed()
      repository.must(`git worktree add --quiet -b second "${folders[1]}" && cd "${installed}"
      mkdir -p node_modules/.bin && ln -s "$CLI" node_modules/.bin/opencode-lint && node "$CLI" init --hook`)
      for (const folder of folders) {
        repository.must(`cd "${folder}" && git commit --quiet --allow-empty -m Safe`)
        const { status, output } = repository.run(
          `cd "${folder}" && echo "$FLAWED" > $TOOL && git commit --all -m Flaw`,
        )
        expect({ status, output }).toEqual({ status: 1, output: expect.stringContaining("shell-injection") })
      }
    },
  )

  it("leaves alone a hooks folder that other repositories may share", () => {
    const SHARED = writeProject({}, { git: false })
    const said = new Repository({}, { CLI, SHARED }).must(
      'git config core.hooksPath "$SHARED" && node "$CLI" init --hook',
    )
    expect(said).toContain("other repositories may share it")
    expect(readdirSync(SHARED)).toEqual([])
  })
})
