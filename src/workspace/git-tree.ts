import { isAbsolute, join, parse, relative, resolve, sep } from "node:path"
import { remember } from "../util/remember.js"
import type { FileStats, FileType, Listed, Mountable } from "./file-system.js"
import { Blobs, type Blob } from "./git-blobs.js"
import { isInside } from "./paths.js"

const LINK_MODE = "120000"
const SUBMODULE_MODE = "160000"
/** As in Linux. */
const MAX_LINKS = 40
const MAX_LINK_BYTES = 4096

/** A file, a link or a submodule, as git lists it. */
export interface TreeEntry {
  readonly mode: string
  readonly id: string
  /** From the root, with `/`. */
  readonly name: string
}

/** Lists a commit of the submodule in a folder. Undefined where the submodule has not been cloned. */
export type SubmoduleReader = (folder: string, commit: string) => readonly TreeEntry[] | undefined

type Node = Leaf | Folder

interface Leaf extends Blob {
  readonly type: "file" | "link"
  readonly folder: Folder
  readonly blobs: Blobs
}

interface Folder {
  readonly type: "folder"
  readonly path: string
  readonly children: Map<string, Node>
  /** Set for a submodule. */
  readonly commit?: string
  /** Whether the submodule has been listed, or why it cannot be. */
  listed?: true | Error
}

/** A commit or the index as a file system. Nothing is written to the disk, and a file is read when it is asked for. */
export class GitTree implements Mountable {
  /** The folders of the repository's own submodules. */
  readonly submodules: readonly string[]
  private readonly top: Folder

  constructor(
    readonly root: string,
    entries: readonly TreeEntry[],
    private readonly readSubmodule: SubmoduleReader,
  ) {
    this.top = folderAt(root)
    fill(this.top, entries)
    this.submodules = entries.filter(({ mode }) => mode === SUBMODULE_MODE).map(({ name }) => join(root, name))
  }

  lstat(path: string): FileStats | undefined {
    const { node } = this.find(path, false)
    return node && statsOf(node)
  }

  stat(path: string): FileStats {
    return statsOf(this.nodeAt(path))
  }

  realPath(path: string): string {
    const found = this.find(path, true)
    if (!found.node && isInside(this.root, found.path)) throw systemError("ENOENT")
    return found.path
  }

  list(folder: string): Listed[] {
    const node = this.nodeAt(folder)
    if (node.type !== "folder") throw systemError("ENOTDIR")
    return Array.from(this.childrenOf(node), ([name, child]) => ({ name, ...typeOf(child) }))
  }

  listAsBytes(folder: string): Listed<Buffer>[] {
    return this.list(folder).map((entry) => ({ ...entry, name: Buffer.from(entry.name) }))
  }

  read(file: string): Buffer {
    const node = this.nodeAt(file)
    if (node.type !== "file") throw systemError("EISDIR")
    return contentOf(node)
  }

  isVersioned(path: string): boolean {
    return this.tryFind(path, false) !== undefined
  }

  /** Equal in two trees if they have the same at a path and below it. Undefined where there is nothing. */
  versionOf(path: string): string | undefined {
    const node = this.tryFind(path, true)
    return node && versionOf(node)
  }

  /** Every file and folder, but for what is inside a submodule. */
  paths(): string[] {
    const nodes: Node[] = [this.top]
    for (const node of nodes) {
      if (node.type === "folder" && !node.commit) for (const child of node.children.values()) nodes.push(child)
    }
    return nodes.map(({ path }) => path)
  }

  private tryFind(path: string, followsLast: boolean): Node | undefined {
    try {
      return isInside(this.root, path) ? this.find(path, followsLast).node : undefined
    } catch {
      return undefined
    }
  }

  private nodeAt(path: string): Node {
    const { node } = this.find(path, true)
    if (!node) throw systemError("ENOENT")
    return node
  }

  /** Walks a path as the kernel does. One that a link leads out of the tree has no node. */
  private find(path: string, followsLast: boolean): { path: string; node?: Node } {
    const steps = relative(this.root, path).split(sep).reverse()
    let trail = [this.top]
    let links = 0
    for (let step = steps.pop(); step !== undefined; step = steps.pop()) {
      const folder = trail.at(-1) ?? this.top
      if (step === "" || step === ".") continue
      let outside: string | undefined
      if (step === "..") {
        if (trail.length > 1) trail.pop()
        else outside = resolve(this.root, "..", ...steps.splice(0).reverse())
      } else {
        const node = this.childrenOf(folder).get(step)
        if (node?.type === "folder") trail.push(node)
        else if (node?.type === "link" && (followsLast || steps.length > 0)) {
          if (++links > MAX_LINKS || statsOf(node).size > MAX_LINK_BYTES) throw systemError("ELOOP")
          const target = contentOf(node).toString()
          if (isAbsolute(target)) outside = resolve(parse(this.root).root, target, ...steps.splice(0).reverse())
          else steps.push(...target.split("/").reverse())
        } else return { path: join(folder.path, step), node: steps.length === 0 ? node : undefined }
      }
      if (outside === undefined) continue
      if (!isInside(this.root, outside)) return { path: outside }
      trail = [this.top]
      steps.push(...relative(this.root, outside).split(sep).reverse())
    }
    const node = trail.at(-1) ?? this.top
    return { path: node.path, node }
  }

  private childrenOf(folder: Folder): ReadonlyMap<string, Node> {
    if (folder.commit !== undefined && !folder.listed) {
      try {
        const entries = this.readSubmodule(folder.path, folder.commit)
        if (entries) fill(folder, entries)
        folder.listed = true
      } catch (error) {
        folder.listed = error as Error
      }
    }
    if (folder.listed instanceof Error) throw folder.listed
    return folder.children
  }
}

const folderAt = (path: string, commit?: string): Folder => ({ type: "folder", path, children: new Map(), commit })

function fill(top: Folder, entries: readonly TreeEntry[]): void {
  const blobs = new Blobs(top.path)
  // The root of a repository is known by this name.
  subfolderOf(top, ".git")
  for (const { mode, id, name } of entries) {
    const steps = name.split("/")
    // Git can store such names, but never checks them out.
    if (steps.some((step) => ["", ".", "..", ".git"].includes(step))) continue
    let last = steps.pop() ?? ""
    const folder = steps.reduce(subfolderOf, top)
    // Two names that are not valid UTF-8 may read the same, and one must not hide the other.
    while (folder.children.has(last)) last = `\uFFFD${last}`
    const path = folder.path + sep + last
    const type = mode === LINK_MODE ? "link" : "file"
    folder.children.set(last, mode === SUBMODULE_MODE ? folderAt(path, id) : { type, id, path, folder, blobs })
  }
}

function subfolderOf(parent: Folder, name: string): Folder {
  const child = remember(parent.children, name, () => folderAt(parent.path + sep + name))
  return child.type === "folder" ? child : subfolderOf(parent, `\uFFFD${name}`)
}

function versionOf(node: Node): string {
  if (node.type !== "folder") return node.id
  return node.commit ?? Array.from(node.children, ([name, child]) => `${name}\0${versionOf(child)}\0`).join("")
}

const neighboursOf = ({ folder }: Leaf): Leaf[] => [...folder.children.values()].filter((node) => "id" in node)

const contentOf = (leaf: Leaf): Buffer => leaf.blobs.content(leaf, () => neighboursOf(leaf))

const typeOf = ({ type }: Node): FileType => ({
  isFile: () => type === "file",
  isDirectory: () => type === "folder",
  isSymbolicLink: () => type === "link",
})

const statsOf = (node: Node): FileStats => ({
  ...typeOf(node),
  get size() {
    return "id" in node ? node.blobs.size(node, () => neighboursOf(node)) : 0
  },
})

const MESSAGES = {
  ENOENT: "no such file or directory",
  ENOTDIR: "not a directory",
  EISDIR: "not a file",
  ELOOP: "too many symbolic links encountered",
}

const systemError = (code: keyof typeof MESSAGES): Error => Object.assign(new Error(MESSAGES[code]), { code })
