import { resolve } from "node:path"
import type { LintResult } from "../engine/result.js"
import { gitRootOf } from "../workspace/discovery.js"
import { isInside } from "../workspace/paths.js"

/** The folder that a code host counts paths from: the git root that holds every project, else the working folder. */
export function repositoryOf({ projects }: LintResult, cwd: string): string {
  const roots = projects.map(({ root }) => resolve(cwd, root))
  const candidates = [cwd, ...roots.slice(0, 1)].map(gitRootOf)
  return candidates.find((top) => top && roots.every((root) => isInside(top, root))) ?? cwd
}
