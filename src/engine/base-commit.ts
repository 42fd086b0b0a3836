import type { Gap } from "../facts/source.js"
import type { Project } from "../facts/project.js"
import type { Files } from "../workspace/files.js"

/** The commit that a change is judged against. */
export interface BaseCommit {
  /** Runs an action that reads the commit's files in place of the checkout's. */
  within<Result>(action: () => Result): Result
  /** Whether a file is new, or has another content than in the commit. */
  isChanged(file: string): boolean
  /** What the change brings to a project in places that are never read. */
  unreadChanges(project: Project, files: Files, lookedAt: Iterable<string>): Gap[]
}
