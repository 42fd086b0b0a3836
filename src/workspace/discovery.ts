import { homedir } from "node:os"
import { basename, dirname, join, resolve } from "node:path"
import type { Layout } from "../facts/project.js"
import { startOf, type Gap } from "../facts/source.js"
import { compare } from "../util/compare.js"
import { remember } from "../util/remember.js"
import { isConfigFolder, showsOpenCodeCode } from "./config-folder.js"
import { readData } from "./data.js"
import { DiskFiles } from "./disk.js"
import { causeOf, UsageError } from "./errors.js"
import { fileSystem, isPresent, UNDECODED } from "./file-system.js"
import { gitignoresAbove, isGitignored } from "./gitignore.js"
import { ancestry, isInside, isScript, relativePath } from "./paths.js"
import { dependsOnPluginApi, importedScripts, pluginEntryOf } from "./plugin-package.js"
import { MARKERS, OTHER_SIGNS, ProjectSearch, SHARED_SKILLS } from "./search.js"
import { leadsToServer, serverEntryOf } from "./server-package.js"

export interface SearchOptions {
  readonly cwd: string
  /** Add the user's own OpenCode config to every project. */
  readonly global?: boolean
  /** Whether the linter's config leaves a folder out. */
  readonly ignores?: (folder: string) => boolean
}

/** Every project at or below the paths, or else the one that a path lies in. Outer projects come first. */
export function findProjects(paths: readonly string[], options: SearchOptions): Layout[] {
  const entries = new Map<string, Set<string>>()
  const add = (root: string, named = shapeOf(root).pluginEntries): unknown =>
    entries.set(root, new Set([...(entries.get(root) ?? []), ...named]))
  const servers = new Map<string, string[]>()
  const given = new Map(paths.map((path) => [resolve(options.cwd, path), path]))
  const search = new ProjectSearch((folder) => isUnmarkedRoot(folder, given.has(folder)), options.ignores)

  for (const [path, written] of given) {
    const isNamedFolder = isFolder(path, written)
    const server = isNamedFolder ? serverIn(path) : serverAt(path)
    if (server) {
      add(server.root)
      remember(servers, server.root, () => []).push(server.entry)
    }
    if (isNamedFolder) {
      const below = search.rootsIn(path, gitRootOf(path))
      for (const root of below) add(root)
      const owner = below.length === 0 && (ownerOf(path) ?? holderOfSkills(path) ?? (options.global && path))
      if (owner) add(owner)
    } else if (!server) {
      const owner = ownerOf(dirname(path)) ?? (isScript(path) ? undefined : holderOfSkills(dirname(path)))
      if (isPluginEntry(path, owner)) add(owner ?? packageFolderOf(path), [path])
      else if (owner) add(owner)
    }
  }
  const roots = [...entries.keys()].sort(compare)
  const instructions = search.instructionFoldersOf(roots, gitRootOf)
  const layouts = roots.map((root) => ({
    ...layoutOf(root, options),
    pluginEntries: [...(entries.get(root) ?? [])],
    serverEntries: servers.get(root),
    instructionFolders: instructions.get(root),
  }))
  return withUnsearched(layouts, search.unsearched, options.cwd)
}

/** A folder is reported by the nearest project around it, or else by each, since the config may leave any out. */
function withUnsearched(layouts: Layout[], causes: ReadonlyMap<string, string>, cwd: string): Layout[] {
  if (causes.size === 0) return layouts
  if (layouts.length === 0) {
    throw new UsageError("No OpenCode files were found, but some folders could not be searched.", [
      ...Array.from(causes, ([folder, cause]) => `${relativePath(cwd, folder)}: ${cause}.`),
      "Remove the cause, or list the folder in .gitignore or under `ignore` in the linter's config.",
    ])
  }
  const gaps = Array.from(causes, ([folder, cause]): { gap: Gap; around?: Layout } => ({
    gap: { span: startOf(folder), extent: "file", message: `This folder was not searched for projects: ${cause}.` },
    around: layouts.findLast(({ root }) => isInside(root, folder)),
  }))
  return layouts.map((layout) => ({
    ...layout,
    unsearched: gaps.filter(({ around = layout }) => around === layout).map(({ gap }) => gap),
  }))
}

/** The project that OpenCode would load if it were started in a folder, or in the folder of a file. */
export function findProjectAt(given: string, options: SearchOptions): Layout | undefined {
  const path = resolve(options.cwd, given)
  if (!isFolder(path, given) || serverIn(path)) return findProjects([given], options)[0]
  const root = ownerOf(path) ?? holderOfSkills(path) ?? (options.global ? path : undefined)
  return root === undefined ? undefined : layoutOf(root, options)
}

/** The disk as a project may see it. */
export function filesOf(layout: Layout, overlay?: ReadonlyMap<string, string>): DiskFiles {
  const { global } = layout
  const trusted = global && [global.configFolder, join(global.home, ".opencode")]
  return new DiskFiles({ root: topOf(layout), trusted, overlay })
}

/** The outermost folder that a project inherits from: its git root, if it has one. */
export function topOf(layout: Layout): string {
  return layout.folders.at(-1) ?? layout.root
}

/** Found by looking for `.git`: running git would run what the checkout's git config tells it to. */
export function gitRootOf(folder: string): string | undefined {
  return ancestry(folder).find((candidate) => isPresent(join(candidate, ".git")))
}

export function holdsOpenCodeFiles(folder: string): boolean {
  return MARKERS.some((name) => exists(join(folder, name)))
}

/** True for a link that leads nowhere too. */
export function exists(path: string): boolean {
  try {
    return fileSystem().lstat(path) !== undefined
  } catch {
    return false
  }
}

/** A folder and those above it, up to the git root. With no git, up to the home folder, whose files are global. */
export function foldersAbove(folder: string): string[] {
  const gitRoot = gitRootOf(folder)
  if (gitRoot) return ancestry(folder, gitRoot)
  const home = homedir()
  return ancestry(folder).filter((above) => above === folder || !isInside(above, home))
}

/** What a folder is besides a place for `.opencode`: a plugin package, or else a config folder. */
function shapeOf(folder: string): Pick<Layout, "pluginEntries" | "isConfigFolder"> {
  if (!OTHER_SIGNS.some((name) => exists(join(folder, name)))) return { pluginEntries: [] }
  const files = new DiskFiles({ root: folder })
  const entry = pluginEntryOf(files, folder, isIgnoredByGit)
  if (entry) return { pluginEntries: [entry] }
  return { pluginEntries: [], ...(isConfigFolder(files, folder) && { isConfigFolder: true }) }
}

export const pluginEntriesOf = (folder: string): readonly string[] => shapeOf(folder).pluginEntries

/** A package's `src/` has a `tools/` too, so a config folder with no config file counts only where one is expected. */
function isUnmarkedRoot(folder: string, isNamed = false): boolean {
  const isExpected = isNamed || basename(folder) === "opencode" || exists(join(folder, ".git"))
  if (!isExpected && !exists(join(folder, "package.json"))) return false
  const shape = shapeOf(folder)
  return shape.pluginEntries.length > 0 || (isExpected && shape.isConfigFolder === true)
}

/** The project that a folder is, or would be if it had an OpenCode config. */
export function layoutOf(root: string, options: SearchOptions): Layout {
  const gitRoot = gitRootOf(root)
  const top = gitRoot ?? foldersAbove(root).findLast(holdsOpenCodeFiles) ?? root
  return {
    root,
    gitRoot,
    folders: ancestry(root, top),
    ...shapeOf(root),
    ...(options.global && { global: userFolders() }),
  }
}

function userFolders(): Layout["global"] {
  const home = homedir()
  return { home, configFolder: join(process.env.XDG_CONFIG_HOME || join(home, ".config"), "opencode") }
}

/** The root of the project that a folder belongs to. */
export function ownerOf(folder: string): string | undefined {
  const inside = foldersAbove(folder).findLast((above) => basename(above) === ".opencode")
  if (inside) return dirname(inside)
  return foldersAbove(folder).find((above) => holdsOpenCodeFiles(above) || isUnmarkedRoot(above))
}

/** OpenCode loads the skills of other clients too, so a repository with no project may still give it something to run. */
const holderOfSkills = (folder: string): string | undefined =>
  foldersAbove(folder).find((above) => SHARED_SKILLS.some((skills) => exists(join(above, skills))))

function isFolder(path: string, given: string): boolean {
  try {
    return fileSystem().stat(path).isDirectory()
  } catch (error) {
    const cause = path.includes(UNDECODED) ? "a name in its path is not valid UTF-8" : causeOf(error)
    throw new UsageError(`Cannot lint ${given}: ${cause}.`)
  }
}

/** A script that its project does not load anyway is an entry of its own, unless it looks like any other file. */
function isPluginEntry(file: string, owner: string | undefined): boolean {
  if (!isScript(file)) return false
  if (owner === undefined) return true
  if (isInside(join(owner, ".opencode"), file)) return false
  const { pluginEntries, isConfigFolder } = shapeOf(owner)
  if (isConfigFolder && /^(?:tool|plugin)s?\//.test(relativePath(owner, file))) return false
  const folder = packageFolderOf(file)
  const files = new DiskFiles({ root: folder })
  if (pluginEntries.some((entry) => [...importedScripts(new DiskFiles({ root: owner }), entry)].includes(file)))
    return false
  const content = files.read(file)
  if ("text" in content && showsOpenCodeCode(content.text)) return true
  return dependsOnPluginApi(readData(files, join(folder, "package.json")))
}

/** An MCP server that was named on the command line, and the project that it is linted in. */
interface NamedServer {
  readonly root: string
  readonly entry: string
}

/** A folder that is a project stands for that project, whose config says which servers its agents have. */
function serverIn(folder: string): NamedServer | undefined {
  if (!exists(join(folder, "package.json")) || holdsOpenCodeFiles(folder) || isUnmarkedRoot(folder, true))
    return undefined
  const entry = serverEntryOf(new DiskFiles({ root: folder }), folder, isIgnoredByGit)
  return entry === undefined ? undefined : { root: ownerOf(folder) ?? folder, entry }
}

function serverAt(entry: string): NamedServer | undefined {
  if (!isScript(entry)) return undefined
  const root = ownerOf(dirname(entry)) ?? packageFolderOf(entry)
  const files = new DiskFiles({ root })
  const content = files.read(entry)
  if (!("text" in content) || showsOpenCodeCode(content.text)) return undefined
  return leadsToServer(files, entry) ? { root, entry } : undefined
}

function packageFolderOf(file: string): string {
  return foldersAbove(dirname(file)).find((folder) => isPresent(join(folder, "package.json"))) ?? dirname(file)
}

/** Whether git would leave out a file at this path, which need not exist. */
export function isIgnoredByGit(path: string): boolean {
  return isGitignored(path, gitignoresAbove(path, gitRootOf(path) ?? dirname(path)))
}
