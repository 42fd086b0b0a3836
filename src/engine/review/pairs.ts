import { basename, resolve } from "node:path"
import type { Layout } from "../../facts/project.js"
import { mapSides, type Side, type Sides } from "../../policy/changes/change.js"
import { exists } from "../../workspace/discovery.js"
import type { Workspace } from "../workspace.js"

/** The files of the base commit, or of the checkout. */
export interface Tree {
  readonly workspace: Workspace
  /** Runs an action that reads these files. */
  within<Result>(action: () => Result): Result
}

/** A project on both sides. Where its whole folder is gone, there is nothing after. */
export interface Pair {
  readonly before: Layout
  readonly after?: Layout
}

/**
 * Finds the projects of both sides, and pairs them. A folder that is a project on one side only is still compared: on
 * the other, OpenCode would run there with what the folder inherits, or with its defaults.
 */
export function pairProjects(trees: Sides<Tree>, paths: readonly string[]): Pair[] {
  const isOn = (side: Side, path: string): boolean => trees[side].within(() => exists(path))
  const layouts = mapSides(trees, ({ workspace, within }, side) => {
    const isHere = (path: string, on: Side): boolean => isOn(on, resolve(workspace.cwd, path))
    // A path that is on neither side is left to the search, which reports it.
    const own = paths.filter((path) => isHere(path, side) || (side === "after" && !isHere(path, "before")))
    return new Map(within(() => workspace.projects(own)).map((layout) => [layout.root, layout]))
  })
  const left = [...layouts.before.values()].filter(({ root }) => !layouts.after.has(root))
  const vanished = new Set(left.filter(({ root }) => !isOn("after", root)))
  const appeared = [...layouts.after.values()].filter(({ root }) => !isOn("before", root))
  const isLoneMove = vanished.size === 1 && appeared.length === 1
  const moved = new Set<Layout>()
  const originOf = (layout: Layout): Layout | undefined => {
    if (!appeared.includes(layout)) return undefined
    const origin = [...vanished].find(
      (old) => !moved.has(old) && (isLoneMove || basename(old.root) === basename(layout.root)),
    )
    if (origin) moved.add(origin)
    return origin
  }
  const present = Array.from(layouts.after.values(), (after) => {
    return { before: layouts.before.get(after.root) ?? originOf(after) ?? asPlainFolder(after), after }
  })
  const absent = left.filter((old) => !moved.has(old))
  return [
    ...present,
    ...absent.map((before) => ({ before, after: vanished.has(before) ? undefined : asPlainFolder(before) })),
  ]
}

const asPlainFolder = ({ root, gitRoot, folders, global }: Layout): Layout => ({
  root,
  gitRoot,
  folders,
  global,
  pluginEntries: [],
})
