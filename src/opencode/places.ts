import { homedir } from "node:os"
import { join, parse } from "node:path"
import type { Layout } from "../facts/project.js"
import { isInside } from "../workspace/paths.js"

export const homeOf = (layout: Layout): string => layout.global?.home ?? homedir()

/** What 1.x makes paths relative to: the git root, or the root of the file system outside a repository. */
export const worktreeOf = (layout: Layout): string => layout.gitRoot ?? parse(layout.root).root

/** Whether `external_directory` has no say about an absolute path. Links are not resolved. */
export const isInProject = (layout: Layout, path: string): boolean => isInside(layout.gitRoot ?? layout.root, path)

/** Expands a leading `~`, as a shell does. */
export const expandTilde = (layout: Layout, text: string): string =>
  text === "~" || text.startsWith("~/") ? homeOf(layout) + text.slice(1) : text

/** The project's own config folders, nearest first. They need not exist. */
export const configFoldersOf = ({ root, folders, isConfigFolder }: Layout): string[] => [
  ...(isConfigFolder ? [root] : []),
  ...folders.map((folder) => join(folder, ".opencode")),
]
