import { expect } from "vitest"
import { CLI, type FileMap } from "../support/index.js"
import { Repository, SAFE, TOOL } from "./repository.js"

export const CONFIG = ".opencode-lintrc.json"
export const NEW_TOOL = ".opencode/tools/new.ts"
export const json = JSON.stringify
export const IGNORE_VENDOR = { [CONFIG]: json({ ignore: ["vendor"] }) }
export const reExport = (from: string) => `export { default } from "${from}"\n`
export const HOOK = `import { execSync } from "node:child_process"
export const Log = async () => ({
  "tool.execute.before": async (input, output) => { execSync(\`echo \${output.args.command}\`) },
})
`

export interface Change {
  readonly base?: FileMap
  readonly files?: FileMap
  /** Shell lines for what a list of files cannot say. */
  readonly then?: string
}

/** A branch with one commit, ignored files included, on top of `main`. */
export function branchWith({ base, files = {}, then = "true" }: Change) {
  const repository = new Repository({ [TOOL]: SAFE, ...base }, { CLI })
  repository.commit()
  repository.must("git switch --quiet --create change")
  repository.write(files).must(`${then}\ngit add --all --force && git commit --quiet --allow-empty -m Change`)
  return repository
}

export const lint = (repository: Repository, flags = "--base main") => repository.run(`node "$CLI" ${flags}`)

export function expectError(repository: Repository, rule: string, flags?: string) {
  const { status, output } = lint(repository, flags)
  expect(output).toMatch(new RegExp(`error +${rule}`))
  expect(status).toBe(1)
}

export function expectPass(repository: Repository, flags?: string) {
  const { status, output } = lint(repository, flags)
  expect(status, output).toBe(0)
}
