import { rmSync } from "node:fs"
import { join } from "node:path"
import { review, type ReviewOptions } from "../../src/engine/review/index.js"
import { Repository } from "../adoption/repository.js"
import type { FileMap } from "../support/index.js"

/** The files that a change writes, and with `null` those that it deletes. */
export type Edit = Readonly<Record<string, FileMap[string] | null>>

export function apply(repository: Repository, edit: Edit) {
  for (const [path, content] of Object.entries(edit)) {
    if (content === null) rmSync(join(repository.root, path), { recursive: true })
    else repository.write({ [path]: content })
  }
  return repository
}

/** A repository whose last commit has the files, with the edit made in the checkout. */
export function changed(files: FileMap, edit: Edit) {
  const repository = new Repository(files)
  repository.commit()
  return apply(repository, edit)
}

export const reviewOf = (files: FileMap, edit: Edit, options: ReviewOptions = {}) =>
  review("HEAD", { cwd: changed(files, edit).root, ...options })

/** Each change as one line, for comparing whole lists. */
export const changesOf = (files: FileMap, edit: Edit, options: ReviewOptions = {}) =>
  reviewOf(files, edit, options).changes.map(({ direction, kind, message }) => `${direction} ${kind}: ${message}`)

/** What the edit lets through that a rule stopped before. */
export const liftedBy = (files: FileMap, edit: Edit, options: ReviewOptions = {}) =>
  changesOf(files, edit, options).filter((change) => /^looser .* was (denied|hidden) before/.test(change))

export const PLUGIN = ".opencode/plugins/guard.ts"

export const hook = (name: string, body: string) => ({
  [PLUGIN]: `import { execSync } from "node:child_process"

export const Guard = async ({ client }) => ({
  "${name}": async (input, output) => {
    ${body}
  },
})
`,
})

export const guard = (test: string, tool = "bash") =>
  hook("tool.execute.before", `if (input.tool === "${tool}" && (${test})) throw new Error("Blocked")`)
