import { join } from "node:path"
import type { Ignore } from "ignore"
import { DiskFiles } from "./disk.js"
import { fileSystem, isPresent } from "./file-system.js"
import { ancestry, relativePath } from "./paths.js"

export interface Gitignore {
  readonly folder: string
  readonly patterns: Ignore
}

/** The folder's own `.gitignore`, if it has one that can be read. Git does not follow a link by that name. */
export function gitignoreIn(folder: string): Gitignore[] {
  const file = join(folder, ".gitignore")
  const content = new DiskFiles({ root: folder }).read(file)
  if (!("text" in content) || fileSystem().lstat(file)?.isSymbolicLink()) return []
  const ignore = require("ignore") as typeof import("ignore")
  return [{ folder, patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(content.text) }]
}

/** Those of the folders above a path, from `top` down. */
export function gitignoresAbove(path: string, top: string): Gitignore[] {
  return ancestry(path, top).slice(1).filter(isPresent).reverse().flatMap(gitignoreIn)
}

/** The nearest `.gitignore` with something to say decides. The path is taken for a folder. */
export function isGitignored(path: string, gitignores: readonly Gitignore[]): boolean {
  const verdicts = gitignores.map(({ folder, patterns }) => patterns.test(`${relativePath(folder, path)}/`))
  const isListed = verdicts.findLast((verdict) => verdict.ignored || verdict.unignored)?.ignored ?? false
  return isListed && !fileSystem().isVersioned(path)
}
