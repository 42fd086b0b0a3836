import type { Layout } from "../facts/project.js"
import type { Files } from "../workspace/files.js"

export interface VersionChoice {
  readonly major: 1 | 2
  /** A clause that follows "because". */
  readonly reason: string
}

export function chooseVersion(_layout: Layout, _files: Files): VersionChoice {
  return { major: 1, reason: "nothing in the project is particular to OpenCode 2" }
}
