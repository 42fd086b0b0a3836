import { chmodSync } from "node:fs"
import { join } from "node:path"

/** Runs `work` while a path of a project cannot be read. Root reads anything, so it takes another user's place. */
export function whileUnreadable<Result>(root: string, path: string, work: () => Result) {
  work() // Loads the libraries, which another user may not be able to read.
  chmodSync(root, 0o755)
  chmodSync(join(root, path), 0)
  const isRoot = process.geteuid?.() === 0
  try {
    if (isRoot) process.seteuid?.("nobody")
    return work()
  } finally {
    if (isRoot) process.seteuid?.(0)
    chmodSync(join(root, path), 0o755)
  }
}
