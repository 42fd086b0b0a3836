import { resolve, sep } from "node:path"
import { remember } from "../util/remember.js"
import { gitRootOf, isIgnoredByGit } from "../workspace/discovery.js"
import { UsageError } from "../workspace/errors.js"
import { DISK, isPresent, statIfAny, type Mountable } from "../workspace/file-system.js"
import { commitTree, stagedTree, withMounted, type GitTree } from "../workspace/git.js"
import { isInside, pathInWords } from "../workspace/paths.js"
import type { BaseCommit } from "./base-commit.js"
import type { LintOptions } from "./lint.js"
import { AddedPaths } from "./other-case.js"
import { unreadChanges } from "./unread-changes.js"

/** A larger file counts as changed, unread. */
const MAX_COMPARED_BYTES = 64 * 2 ** 20

/** Runs an action on the files that the options ask for: the checkout or the index, with or without a base commit. */
export function withSources<Result>(options: LintOptions, action: (options: LintOptions) => Result): Result {
  const { base: ref, staged } = options
  if (ref === undefined && !staged) return action(options)
  if (options.updateBaseline) {
    throw new UsageError(
      `The baseline cannot be updated with ${staged ? "--staged" : "--base"}, which reads it from git.`,
    )
  }
  const folder = repositoryOf(options)
  const base = ref === undefined ? undefined : commitTree(folder, ref)
  const index = stagedTree(folder)
  const linted = base && !staged ? checkoutOf(index, base) : index
  return withMounted(linted, () => action({ ...options, baseCommit: base && baseCommitOf(base, index, linted) }))
}

/** One commit or index stands for one repository, so a path elsewhere would be linted as if no flag were given. */
function repositoryOf({ cwd = ".", paths = [] }: LintOptions): string {
  const holdsAll = (root?: string): boolean => paths.every((path) => root && isInside(root, resolve(cwd, path)))
  const root = [".", ...paths.slice(0, 1)].map((path) => gitRootOf(resolve(cwd, path))).find(holdsAll)
  if (root !== undefined) return root
  const names = (paths.length > 0 ? paths : ["."]).map(pathInWords).join(", ")
  throw new UsageError(`--base, --staged and review need one git repository that holds ${names}.`)
}

/** The checkout, in which `.gitignore` hides nothing that is committed, and nothing that it did not hide at the base. */
export function checkoutOf(index: GitTree, base: GitTree): Mountable {
  const isNewlyIgnored = (path: string): boolean =>
    !path.split(sep).includes("node_modules") && isPresent(path) && !withMounted(base, () => isIgnoredByGit(path))
  return { ...DISK, root: index.root, isVersioned: (path) => index.isVersioned(path) || isNewlyIgnored(path) }
}

function baseCommitOf(base: GitTree, index: GitTree, linted: Mountable): BaseCommit {
  const changed = new Map<string, boolean>()
  const added = new AddedPaths(index.paths(), base.paths())
  return {
    within: (action) => withMounted(base, action),
    isChanged: (file) =>
      remember(changed, file, () => {
        const content = contentIn(linted, file)
        return content === undefined || content !== contentIn(base, file)
      }),
    unreadChanges: (project, files, lookedAt) => unreadChanges({ base, index, added }, project, files, lookedAt),
  }
}

/** Git may have changed the line ends when it checked the file out. */
function contentIn(tree: Mountable, file: string): string | undefined {
  const stats = withMounted(tree, () => statIfAny(file))
  if (!stats?.isFile() || stats.size > MAX_COMPARED_BYTES || !isInside(tree.root, file)) return undefined
  try {
    return tree.read(file).toString("latin1").replaceAll("\r\n", "\n")
  } catch {
    return undefined
  }
}
