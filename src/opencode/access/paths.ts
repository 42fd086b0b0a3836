import { join, resolve } from "node:path"
import type { Check } from "../../facts/permissions.js"
import type { Layout } from "../../facts/project.js"
import { expandTilde } from "../places.js"
import { withSlashes } from "../wildcard.js"

/** Where a path in a call leads. */
export const absolutePath = (layout: Layout, path: string): string => resolve(layout.root, expandTilde(layout, path))

/** What OpenCode asks before a call enters a folder outside the project. */
export const outsideCheck = (folder: string): Check => ({
  key: "external_directory",
  subject: withSlashes(join(folder, "*")),
})
