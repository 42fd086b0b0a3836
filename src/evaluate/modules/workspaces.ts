import { join, posix } from "node:path"
import { remember } from "../../util/remember.js"
import { asData, readData } from "../../workspace/data.js"
import type { Files } from "../../workspace/files.js"
import { ancestry } from "../../workspace/paths.js"

// A package manager links the members of a workspace into `node_modules`. The manifests say the same without it.

const DEEPEST_MEMBER = 4
const BUILD_FOLDER = /^(?:dist|build|lib|out)\/(?:(?:esm?|cjs|src)\/)?/
const SOURCE_EXTENSIONS = [".ts", ".tsx", ".mts", ".js", ".mjs"]

type Members = ReadonlyMap<string, string>

/** The folders that a pattern such as `packages/*` matches. */
function foldersMatching(files: Files, folder: string, [segment, ...rest]: readonly string[], depth = 0): string[] {
  if (segment === undefined) return [folder]
  if (!segment.includes("*")) return foldersMatching(files, join(folder, segment), rest, depth)
  const [head = "", tail = ""] = segment.split(/\*+/)
  const inside = (depth < DEEPEST_MEMBER ? files.list(folder) : [])
    .filter(({ name, kind }) => kind === "folder" && name !== "node_modules" && !name.startsWith("."))
    .filter(({ name }) => name.startsWith(head) && name.endsWith(tail))
  const next = segment === "**" ? [segment, ...rest] : rest
  const deeper = inside.flatMap(({ name }) => foldersMatching(files, join(folder, name), next, depth + 1))
  return segment === "**" ? [...foldersMatching(files, folder, rest, depth), ...deeper] : deeper
}

function pnpmPatterns(files: Files, folder: string): unknown {
  const path = join(folder, "pnpm-workspace.yaml")
  const content = files.kind(path) === "file" ? files.read(path) : undefined
  if (!content || !("text" in content)) return undefined
  const { safeLoad, YAMLException } = require("js-yaml") as typeof import("js-yaml")
  try {
    return asData(safeLoad(content.text))?.packages
  } catch (error) {
    if (error instanceof YAMLException) return undefined
    throw error
  }
}

function membersDeclaredIn(files: Files, folder: string): [string, string][] {
  const manifestIn = (home: string): ReturnType<typeof readData> =>
    files.kind(join(home, "package.json")) === "file" ? readData(files, join(home, "package.json")) : undefined
  const { workspaces } = manifestIn(folder) ?? {}
  const patterns = [pnpmPatterns(files, folder), asData(workspaces)?.packages ?? workspaces].flat()
  return patterns
    .filter((pattern): pattern is string => typeof pattern === "string" && !pattern.startsWith("!"))
    .flatMap((pattern) => foldersMatching(files, folder, pattern.split("/")))
    .flatMap((home): [string, string][] => {
      const name = manifestIn(home)?.name
      return typeof name === "string" ? [[name, home]] : []
    })
}

const known = new WeakMap<Files, Map<string, Members>>()

/** The packages of the repository that code in a folder can import by name, each with its own folder. */
export function workspaceMembers(files: Files, folder: string): Members {
  const byFolder = remember(known, files, () => new Map<string, Members>())
  return remember(byFolder, folder, () => {
    const [, parent] = ancestry(folder)
    if (files.kind(folder) !== "folder") return new Map()
    return new Map([...(parent ? workspaceMembers(files, parent) : []), ...membersDeclaredIn(files, folder)])
  })
}

/** A manifest names a build's output, which is seldom committed. This finds the source of `dist/cli.js` in `src`. */
export function sourceOfBuilt(files: Files, home: string, path: string): string | undefined {
  const way = posix.normalize(path)
  if (!BUILD_FOLDER.test(way) || files.kind(join(home, way)) === "file") return undefined
  const stem = way.replace(BUILD_FOLDER, "").replace(/\.[cm]?js$/, "")
  return [join(home, "src", stem), join(home, stem)]
    .flatMap((each) => SOURCE_EXTENSIONS.map((extension) => each + extension))
    .find((file) => files.kind(file) === "file")
}
