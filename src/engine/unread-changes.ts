import { dirname, join } from "node:path"
import type { Project } from "../facts/project.js"
import { startOf, type Gap } from "../facts/source.js"
import { configFoldersOf } from "../opencode/places.js"
import { packageNameOf } from "../opencode/tools/load-failures.js"
import { isPresent } from "../workspace/file-system.js"
import type { Files } from "../workspace/files.js"
import type { GitTree } from "../workspace/git.js"
import { ancestry, isInside, isScript } from "../workspace/paths.js"
import type { AddedPaths } from "./other-case.js"

/** Bun takes a single file for a package too. */
const PACKAGE_ENDINGS = ["", ".tsx", ".jsx", ".mts", ".ts", ".mjs", ".js", ".cts", ".cjs"]

interface Change {
  readonly base: GitTree
  readonly index: GitTree
  readonly added: AddedPaths
}

/** The code that a change commits where OpenCode would run it and the linter does not read it. */
export function unreadChanges(change: Change, project: Project, files: Files, lookedAt: Iterable<string>): Gap[] {
  const paths = [...lookedAt]
  return [
    ...committedPackages(change, project, files),
    ...absentSubmodules(change, project, files, paths),
    ...change.added.gapsIn(project.layout, paths),
  ]
}

function isAddedOrChanged({ base, index }: Change, path: string): boolean {
  const version = index.versionOf(path)
  return version !== undefined && version !== base.versionOf(path)
}

function* committedPackages(change: Change, { toolset }: Project, files: Files): Iterable<Gap> {
  for (const { specifier, span } of toolset.packageImports) {
    const name = packageNameOf(specifier)
    const places = ancestry(dirname(files.realPath(span.file)), change.index.root).flatMap((folder) =>
      PACKAGE_ENDINGS.map((ending) => join(folder, "node_modules", name + ending)),
    )
    if (!places.some((place) => isAddedOrChanged(change, place))) continue
    const message = `This change commits code for \`${name}\` under \`node_modules\`, which is never read.`
    yield { span, extent: "file", message }
  }
}

function* absentSubmodules(change: Change, { layout }: Project, files: Files, lookedAt: string[]): Iterable<Gap> {
  const absent = change.index.submodules.filter((folder) => !isPresent(join(folder, ".git")))
  if (absent.length === 0) return
  const wanted = lookedAt.filter((path) => isScript(path) || configFoldersOf(layout).some((own) => isInside(own, path)))
  for (const submodule of absent.filter((folder) => isAddedOrChanged(change, folder))) {
    // Nothing is in the folder, so a path that leads into it through a link is known by its nearest part that exists.
    const path = wanted.find((each) => ancestry(each).some((above) => files.realPath(above) === submodule))
    if (path === undefined) continue
    const message = "This change adds or moves a submodule that OpenCode loads from, and it is not checked out."
    yield { span: startOf(submodule), extent: "file", message }
  }
}
