import { basename, dirname, join, resolve } from "node:path"
import { exists } from "../../workspace/discovery.js"
import { UsageError } from "../../workspace/errors.js"
import { runGit } from "../../workspace/git-process.js"
import { ancestry, isInside, relativePath } from "../../workspace/paths.js"

/** Where a repository keeps the hooks that people write for husky. */
export interface HuskyFolder {
  readonly folder: string
  /** Whether git has been pointed at husky in this clone. */
  readonly isOn: boolean
  /** Up to husky 8, git runs these hooks itself, so they have to be executable. */
  readonly isRunByGit: boolean
}

/** Only git knows where its hooks are: worktrees and `core.hooksPath` move them. */
export function gitPath(root: string, ...question: string[]): string {
  const answer = runGit(root, ["rev-parse", ...question], "Cannot ask git where its hooks are")
  return resolve(root, answer.toString().trimEnd())
}

/** Husky may be set up in any subfolder. Version 9 points git at a folder `_` in it, which each install rewrites. */
export function huskyFolderOf(root: string): HuskyFolder | undefined {
  const hooks = unlessGitFails(() => gitPath(root, "--git-path", "hooks"))
  if (hooks !== undefined && isInside(root, hooks)) {
    const isGenerated = basename(hooks) === "_"
    const folder = isGenerated ? dirname(hooks) : hooks
    if (basename(folder) === ".husky" || exists(join(folder, "_", "husky.sh"))) {
      return { folder, isOn: exists(hooks), isRunByGit: !isGenerated }
    }
  }
  const near = ancestry(resolve("."), root).map((above) => join(above, ".husky"))
  const folder = near.findLast(exists) ?? committedHuskyFolder(root)
  return folder === undefined ? undefined : { folder, isOn: false, isRunByGit: false }
}

/** A deeper one more likely belongs to an example or a template than to the repository. */
function committedHuskyFolder(root: string): string | undefined {
  const listing = unlessGitFails(() => runGit(root, ["ls-files", "-z", "--", ":(glob)*/.husky/*"], "").toString())
  const [file] = listing?.split("\0") ?? []
  return file ? join(root, dirname(file)) : undefined
}

/** A dev dependency's command, from the git root, where hooks run. A monorepo may have it in a subfolder. */
export function installedBin(root: string, name: string, ...near: string[]): string | undefined {
  const bin = [resolve("."), ...near, __dirname]
    .filter((start) => isInside(root, start))
    .flatMap((start) => ancestry(start, root).reverse())
    .map((folder) => join(folder, "node_modules", ".bin", name))
    .find(exists)
  return bin && relativePath(root, bin)
}

/** A hook manager's files can be written without git. */
function unlessGitFails<Answer>(ask: () => Answer): Answer | undefined {
  try {
    return ask()
  } catch (error) {
    if (error instanceof UsageError) return undefined
    throw error
  }
}
