// Reads commits and the index. `withMounted(commitTree(cwd, "main"), action)` runs an action on the files of `main`:
// the search for projects, the config and every `DiskFiles` that is made inside it see that commit.
import { existsSync } from "node:fs"
import { basename, join, resolve } from "node:path"
import { gitRootOf } from "./discovery.js"
import { UsageError } from "./errors.js"
import { withMounted } from "./file-system.js"
import { complaintOf, runGit, tryGit } from "./git-process.js"
import { GitTree, type TreeEntry } from "./git-tree.js"

export { withMounted, type GitTree }

/**
 * The files of a commit, in the repository that holds a folder.
 * @throws {UsageError} with the cause, if the ref names no commit that is there.
 */
export function commitTree(folder: string, ref: string): GitTree {
  const root = repositoryOf(folder)
  return new GitTree(root, listCommit(root, commitNamed(root, ref)), listSubmodule)
}

/** The files that the next commit will have. In a hook, git names the index of that very commit in the environment. */
export function stagedTree(folder: string): GitTree {
  const root = repositoryOf(folder)
  const failure = "Cannot read what is staged"
  const nothing = runGit(root, ["hash-object", "-t", "tree", "--stdin"], failure).toString().trim()
  // Unlike `ls-files`, this leaves out what `git add --intent-to-add` has only announced.
  const options = ["--cached", "--raw", "-z", "--no-renames", "--ita-invisible-in-index", "--ignore-submodules=none"]
  const listing = runGit(root, ["diff-index", ...options, nothing, "--"], failure).toString()
  const entries = Array.from(listing.matchAll(/:\d+ (\d+) \w+ (\w+) (\w)\0([^\0]*)\0/gy), (match) => {
    const [, mode = "", id = "", status, name = ""] = match
    if (status === "U") throw new UsageError(`${failure}: ${name} has a merge conflict.`)
    return { mode, id, name }
  })
  return new GitTree(root, entries, listSubmodule)
}

function repositoryOf(folder: string): string {
  const root = withMounted(undefined, () => gitRootOf(resolve(folder)))
  if (root === undefined) throw new UsageError("The working folder is not in a git repository.")
  return root
}

/** The full hash of the commit that a branch, a tag or any other revision names. */
function commitNamed(root: string, ref: string): string {
  const verify = (name: string): ReturnType<typeof tryGit> =>
    tryGit(root, ["rev-parse", "--verify", "--end-of-options", name])
  const named = verify(ref)
  // Git would take the tag, and whoever may push one could call it `origin/main`.
  if (named.messages.includes("is ambiguous")) {
    throw new UsageError(`"${ref}" is ambiguous in this repository.`, [
      "Give a full commit hash, or a full name such as refs/remotes/origin/main.",
    ])
  }
  const id = named.output.toString().trim()
  const commit = named.succeeded && /^\w+$/.test(id) ? verify(`${id}^{commit}`) : undefined
  if (commit?.succeeded) return commit.output.toString().trim()

  const shallow = tryGit(root, ["rev-parse", "--is-shallow-repository"])
  if (!shallow.succeeded) throw new UsageError(`Cannot read the git repository: ${complaintOf(shallow)}`)
  throw shallow.output.toString().trim() === "true"
    ? new UsageError(`The commit "${ref}" is not in this checkout, which is a shallow clone.`, [
        "Fetch the history first: `git fetch --unshallow`, or `fetch-depth: 0` on GitHub, or `GIT_DEPTH: 0` on GitLab.",
      ])
    : new UsageError(`The commit "${ref}" is not in this checkout: git knows no commit by that name.`, [
        "Check the spelling, or fetch it first (`fetch-depth: 0` on GitHub).",
      ])
}

function listCommit(root: string, commit: string, failure = `Cannot read the commit ${commit}`): TreeEntry[] {
  const listing = runGit(root, ["ls-tree", "-r", "-z", "--full-tree", commit], failure).toString()
  return Array.from(listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/gy), ([, mode = "", id = "", name = ""]) => {
    return { mode, id, name }
  })
}

function listSubmodule(folder: string, commit: string): TreeEntry[] | undefined {
  if (!existsSync(join(folder, ".git"))) return undefined
  return listCommit(folder, commit, `Fetch the commit ${commit} in the submodule ${basename(folder)}`)
}
