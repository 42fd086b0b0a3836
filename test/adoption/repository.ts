import { spawnSync } from "node:child_process"
import { devNull } from "node:os"
import { expect } from "vitest"
import { writeFiles, writeProject, type FileMap } from "../support/index.js"

const IMPORTS = 'import { execSync } from "node:child_process"\nimport { tool } from "@opencode-ai/plugin"\n'

/** A tool file whose `execute` returns the expression. */
export const toolReturning = (expression: string, schema = 'string().describe("Name of the author")') => `${IMPORTS}
export default tool({
  description: "Lists the latest commits of one author",
  args: { author: tool.schema.${schema} },
  async execute(args) {
    return ${expression}
  },
})
`

export const TOOL = ".opencode/tools/log.ts"
export const SAFE = toolReturning('execSync("git log -10").toString()')
/** It gets a `shell-injection` that no fix can clear. */
export const FLAWED = toolReturning("execSync(`git log --author=${args.author} | head`).toString()")

/** The same for everyone: no settings of the user's, and nothing from a hook or an npm script that runs the tests. */
const ENVIRONMENT = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(GIT_|GITHUB_|LINT_|npm_(?!config_))/.test(name)),
  ),
  npm_config_local_prefix: undefined,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.com",
}

/** A real git repository in a temporary folder. */
export class Repository {
  readonly root = writeProject({}, { git: false })

  constructor(
    files: FileMap = {},
    private readonly env: NodeJS.ProcessEnv = {},
  ) {
    this.must("git init --quiet --initial-branch=main")
    this.write(files)
  }

  write(files: FileMap) {
    writeFiles(this.root, files)
    return this
  }

  /** Runs lines as a user would type them. `output` holds both streams. */
  run(lines: string, env: NodeJS.ProcessEnv = {}) {
    // Node's pipes are sockets, which bash takes for a remote login: it would read the user's `.bashrc` every time.
    const { status, stdout, stderr } = spawnSync("bash", ["--norc", "-eo", "pipefail", "-c", lines], {
      cwd: this.root,
      env: { ...ENVIRONMENT, ...this.env, ...env },
      encoding: "utf8",
      timeout: 900_000,
    })
    return { status, stdout, output: stdout + stderr }
  }

  /** Runs lines that have to succeed, and gives what they print. */
  must(lines: string, env: NodeJS.ProcessEnv = {}) {
    const { status, stdout, output } = this.run(lines, env)
    expect(status, `${lines}\n${output}`).toBe(0)
    return stdout.trim()
  }

  /** Commits everything, and gives the commit's hash. */
  commit(files: FileMap = {}) {
    return this.write(files).must(
      "git add --all && git commit --quiet --allow-empty -m Change >&2 && git rev-parse HEAD",
    )
  }

  /** Expects a hook to refuse the commit, and gives what it printed. */
  refusedCommit(files: FileMap = {}) {
    const count = () => this.must("git rev-list --all --count")
    const before = count()
    const { status, output } = this.write(files).run("git add --all && git commit --quiet -m Change")
    expect(status, output).toBe(1)
    expect(count()).toBe(before)
    return output
  }
}
