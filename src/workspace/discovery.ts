import { existsSync, lstatSync, readdirSync, statSync, type Dirent } from "node:fs"
import { homedir } from "node:os"
import { basename, dirname, join, resolve } from "node:path"
import type { Ignore } from "ignore"
import type { Layout } from "../facts/project.js"
import { compare } from "./compare.js"
import { DiskFiles } from "./disk.js"
import { causeOf, UsageError } from "./errors.js"
import { ancestry, isInside, relativePath, SCRIPT } from "./paths.js"

/** What makes a folder a project. OpenCode ignores the dotted files, which is worth telling their author. */
const MARKERS = [".opencode", "opencode.json", "opencode.jsonc", ".opencode.json", ".opencode.jsonc"]
const NEVER_SEARCHED = new Set([".git", "node_modules", ".opencode"])
const PLUGIN_PACKAGE = /@opencode(-ai)?\/plugin/

export interface SearchOptions {
  readonly cwd: string
  /** Add the user's own OpenCode config to every project. */
  readonly global?: boolean
  /** Whether the linter's config leaves a folder out. */
  readonly ignores?: (folder: string) => boolean
}

interface Gitignore {
  readonly folder: string
  readonly patterns: Ignore
}

/** Every project at or below the paths, or else the one that a path lies in. Outer projects come first. */
export function findProjects(paths: readonly string[], options: SearchOptions): Layout[] {
  const pluginEntries = new Map<string, string[]>()
  const add = (root: string, ...entries: string[]): unknown =>
    pluginEntries.set(root, [...new Set([...(pluginEntries.get(root) ?? []), ...entries])])

  for (const given of paths) {
    const path = resolve(options.cwd, given)
    if (isFolder(path, given)) {
      const below = search(path, inheritedGitignores(path), options)
      for (const root of below) add(root)
      const owner = below.length === 0 && (ownerOf(path) ?? (options.global && path))
      if (owner) add(owner)
    } else {
      const owner = ownerOf(dirname(path))
      if (isPluginEntry(path, owner)) add(owner ?? packageFolderOf(path), path)
      else if (owner) add(owner)
    }
  }
  return [...pluginEntries].sort(([a], [b]) => compare(a, b)).map(([root, entries]) => layoutOf(root, entries, options))
}

/** The project that OpenCode would load if it were started in a folder, or in the folder of a file. */
export function findProjectAt(given: string, options: SearchOptions): Layout | undefined {
  const path = resolve(options.cwd, given)
  if (!isFolder(path, given)) return findProjects([given], options)[0]
  const root = ownerOf(path) ?? (options.global ? path : undefined)
  return root === undefined ? undefined : layoutOf(root, [], options)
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
  return ancestry(folder).find((candidate) => existsSync(join(candidate, ".git")))
}

export function holdsOpenCodeFiles(folder: string): boolean {
  return MARKERS.some((name) => exists(join(folder, name)))
}

/** True for a link that leads nowhere too. */
export function exists(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined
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

function layoutOf(root: string, pluginEntries: readonly string[], options: SearchOptions): Layout {
  const gitRoot = gitRootOf(root)
  const top = gitRoot ?? foldersAbove(root).findLast(holdsOpenCodeFiles) ?? root
  return {
    root,
    gitRoot,
    folders: ancestry(root, top),
    pluginEntries,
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
  return inside ? dirname(inside) : foldersAbove(folder).find(holdsOpenCodeFiles)
}

function isFolder(path: string, given: string): boolean {
  try {
    return statSync(path).isDirectory()
  } catch (error) {
    throw new UsageError(`Cannot lint ${given}: ${causeOf(error)}.`)
  }
}

/** A script outside `.opencode` is a plugin's entry, unless it looks like any other file of a project. */
function isPluginEntry(file: string, owner: string | undefined): boolean {
  if (!SCRIPT.test(file)) return false
  if (owner === undefined) return true
  if (isInside(join(owner, ".opencode"), file)) return false
  const folder = packageFolderOf(file)
  const files = new DiskFiles({ root: folder })
  return [file, join(folder, "package.json")]
    .map((path) => files.read(path))
    .some((content) => "text" in content && PLUGIN_PACKAGE.test(content.text))
}

function packageFolderOf(file: string): string {
  return foldersAbove(dirname(file)).find((folder) => existsSync(join(folder, "package.json"))) ?? dirname(file)
}

/** Links to folders are not followed, so the search ends and stays in the repository. */
function search(folder: string, inherited: readonly Gitignore[], options: SearchOptions): string[] {
  if (basename(folder) === ".opencode") return []
  const entries = entriesOf(folder, options.cwd)
  const has = (name: string): boolean => entries.some((entry) => entry.name === name)
  const gitignores = [...(has(".git") ? [] : inherited), ...(has(".gitignore") ? readGitignore(folder) : [])]
  const nested = entries
    .filter((entry) => entry.isDirectory() && !NEVER_SEARCHED.has(entry.name))
    .map((entry) => join(folder, entry.name))
    .filter((child) => !isGitignored(child, gitignores) && !options.ignores?.(child))
    .flatMap((child) => search(child, gitignores, options))
  return MARKERS.some(has) ? [folder, ...nested] : nested
}

function entriesOf(folder: string, cwd: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
  } catch (error) {
    throw new UsageError(
      `Cannot search ${relativePath(cwd, folder)}: ${causeOf(error)}. List it in .gitignore, or under "ignore" in the linter's config.`,
    )
  }
}

/** Whether git would leave out a file at this path, which need not exist. */
export function isIgnoredByGit(path: string): boolean {
  const folders = ancestry(dirname(path), gitRootOf(path) ?? dirname(path)).filter((folder) => existsSync(folder))
  return isGitignored(path, folders.reverse().flatMap(readGitignore))
}

/** A folder that is asked for by name is searched even if git ignores it. */
function inheritedGitignores(folder: string): Gitignore[] {
  const gitignores = ancestry(folder, gitRootOf(folder) ?? folder)
    .slice(1)
    .reverse()
    .flatMap(readGitignore)
  return isGitignored(folder, gitignores) ? [] : gitignores
}

function readGitignore(folder: string): Gitignore[] {
  const content = new DiskFiles({ root: folder }).read(join(folder, ".gitignore"))
  if (!("text" in content)) return []
  const ignore = require("ignore") as typeof import("ignore")
  return [{ folder, patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(content.text) }]
}

/** The nearest `.gitignore` with something to say decides. */
function isGitignored(folder: string, gitignores: readonly Gitignore[]): boolean {
  const verdicts = gitignores.map((file) => file.patterns.test(`${relativePath(file.folder, folder)}/`))
  return verdicts.findLast((verdict) => verdict.ignored || verdict.unignored)?.ignored ?? false
}
