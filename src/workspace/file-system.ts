import { lstatSync, readdirSync, readFileSync, realpathSync, statSync, type Stats } from "node:fs"
import { isInside } from "./paths.js"

export type FileType = Pick<Stats, "isFile" | "isDirectory" | "isSymbolicLink">
export type FileStats = FileType & { readonly size: number }
export type Listed<Name = string> = FileType & { readonly name: Name }

/** The calls that read files, with no limits on them. Each fails as its namesake in `node:fs` does. */
export interface FileSystem {
  /** Undefined when nothing is there. */
  lstat(path: string): FileStats | undefined
  stat(path: string): FileStats
  realPath(path: string): string
  list(folder: string): Listed[]
  /** For a folder that has names which are not valid UTF-8. */
  listAsBytes(folder: string): Listed<Buffer>[]
  read(file: string): Buffer
  /** Whether the path is known to be under version control, in which case `.gitignore` does not apply to it. */
  isVersioned(path: string): boolean
}

/** A file system that stands in for one folder of the disk, as a commit does for the checkout. */
export interface Mountable extends FileSystem {
  readonly root: string
}

export const DISK: FileSystem = {
  lstat: (path) => lstatSync(path, { throwIfNoEntry: false }),
  stat: (path) => statSync(path),
  realPath: (path) => realpathSync.native(path),
  list: (folder) => readdirSync(folder, { withFileTypes: true }),
  listAsBytes: (folder) => readdirSync(folder, { withFileTypes: true, encoding: "buffer" }),
  read: (file) => readFileSync(file),
  isVersioned: () => false,
}

let current = DISK

/** The disk, with whatever is mounted on it now. */
export const fileSystem = (): FileSystem => current

/**
 * Runs a synchronous action that sees a tree in place of the folder at its root, or with no tree the plain disk. Paths
 * stay the same, so the search for projects, the config and the analysis need not know where their files come from.
 */
export function withMounted<Result>(tree: Mountable | undefined, action: () => Result): Result {
  const before = current
  current = tree ? mounted(tree) : DISK
  try {
    return action()
  } finally {
    current = before
  }
}

function mounted(tree: Mountable): FileSystem {
  const at = (path: string): FileSystem => (isInside(tree.root, path) ? tree : DISK)
  return {
    lstat: (path) => at(path).lstat(path),
    stat: (path) => at(path).stat(path),
    realPath: (path) => at(path).realPath(path),
    list: (folder) => at(folder).list(folder),
    listAsBytes: (folder) => at(folder).listAsBytes(folder),
    read: (file) => at(file).read(file),
    isVersioned: (path) => at(path).isVersioned(path),
  }
}

/** Follows links, so it is undefined for one that leads nowhere. */
export function statIfAny(path: string): FileStats | undefined {
  try {
    return current.lstat(path) && current.stat(path)
  } catch {
    return undefined
  }
}

export const isPresent = (path: string): boolean => statIfAny(path) !== undefined

/** What Node puts in a name for bytes that are not UTF-8. No call finds the file by that name. */
export const UNDECODED = "\uFFFD"
export const NOT_UTF_8 = "its name is not valid UTF-8"
