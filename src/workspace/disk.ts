import { basename, dirname, join, relative, sep } from "node:path"
import { compare } from "../util/compare.js"
import { remember } from "../util/remember.js"
import { causeOf, UsageError } from "./errors.js"
import { fileSystem, type FileSystem, type Listed, NOT_UTF_8, UNDECODED } from "./file-system.js"
import type { Files, FileText, FolderEntry } from "./files.js"
import { isInside, isScript, leadsOut } from "./paths.js"

const MAX_FILE_MIB = 4
/** A bundle holds all the packages that it uses. */
const MAX_SCRIPT_MIB = 32
const UTF_8 = new TextDecoder()
const MISSING = { problem: "it does not exist", missing: true } as const

export interface DiskOptions {
  /** The repository. Nothing outside it is read, whatever a link or an import says. */
  readonly root: string
  /** The user's own folders, whose links may lead anywhere. */
  readonly trusted?: readonly string[]
  /** Unsaved texts by absolute path, read in place of what is on disk. */
  readonly overlay?: ReadonlyMap<string, string>
  /** The size of the largest file that is read, where the usual limit is too low. */
  readonly maxMiB?: number
}

type Refusal = Extract<FileText, { problem: string }>
type Entry = { readonly kind: "file" | "folder"; readonly size: number; readonly realPath?: string } | Refusal

const refusal = (problem: string): Refusal => ({ problem, missing: false })

/** The disk as one project sees it. Each path is looked at once, so use one instance for one analysis. */
export class DiskFiles implements Files {
  /** Folders that exist and could not be listed, with the cause. */
  readonly unlisted = new Map<string, string>()
  private readonly entries = new Map<string, Entry>()
  private readonly texts = new Map<string, FileText>()
  private readonly listings = new Map<string, readonly FolderEntry[]>()
  private readonly realFolders = new Map<string, string | Refusal>()
  private realRoot?: string
  /** Kept, so that a commit that was mounted at the start is still what a later call reads. */
  private readonly system = fileSystem()

  constructor(private readonly options: DiskOptions) {}

  read(path: string): FileText {
    return remember(this.texts, path, () => {
      const unsaved = this.options.overlay?.get(path)
      const entry: Entry = unsaved === undefined ? this.entry(path) : { kind: "file", size: Buffer.byteLength(unsaved) }
      if ("problem" in entry) return entry
      if (entry.kind === "folder") return refusal("it is a folder")
      const { maxMiB = isScript(path) ? MAX_SCRIPT_MIB : MAX_FILE_MIB } = this.options
      if (entry.size > maxMiB * 2 ** 20) return refusal(`it is larger than the limit of ${maxMiB} MiB`)
      return unsaved === undefined ? readText(this.system, path) : { text: unsaved.replace(/^\uFEFF/, "") }
    })
  }

  kind(path: string): FolderEntry["kind"] | undefined {
    if (this.options.overlay?.has(path)) return "file"
    const entry = this.entry(path)
    if ("kind" in entry) return entry.kind
    return entry.missing ? undefined : "other"
  }

  realPath(path: string): string {
    const entry = this.entry(path)
    return ("kind" in entry ? entry.realPath : undefined) ?? path
  }

  list(folder: string): readonly FolderEntry[] {
    return remember(this.listings, folder, () => {
      const kinds = new Map(this.readFolder(folder).map((entry) => [entry.name, this.kindOfEntry(folder, entry)]))
      for (const path of this.options.overlay?.keys() ?? []) {
        if (dirname(path) === folder) kinds.set(basename(path), "file")
      }
      return [...kinds].map(([name, kind]) => ({ name, kind })).sort((a, b) => compare(a.name, b.name))
    })
  }

  /** The text of every file read so far, by path. */
  *opened(): Iterable<[path: string, text: string]> {
    for (const [path, content] of this.texts) if ("text" in content) yield [path, content.text]
  }

  /** Every path whose state the analysis rests on, missing ones included. */
  lookedAt(): Iterable<string> {
    return this.entries.keys()
  }

  private readFolder(folder: string): Listed[] {
    const entry = this.entry(folder)
    try {
      if ("kind" in entry) return entry.kind === "folder" ? this.system.list(folder) : []
      if (!entry.missing && this.isInScope(folder)) this.unlisted.set(folder, entry.problem)
    } catch (error) {
      this.unlisted.set(folder, unreadable(error).problem)
    }
    return []
  }

  private kindOfEntry(folder: string, entry: Listed): FolderEntry["kind"] {
    if (entry.name.includes(UNDECODED)) this.refuseIfUndecoded(join(folder, entry.name))
    if (entry.isFile()) return "file"
    const path = join(folder, entry.name)
    if (entry.isDirectory()) return this.notePlainFolder(folder, path)
    const kind = this.kind(path) ?? "other"
    // A link to a folder above it would make every recursive walk endless.
    return kind === "folder" && leadsBack(this.system, path) ? "other" : kind
  }

  /** A listing shows that a subfolder is no link, which saves resolving the path of each. */
  private notePlainFolder(parent: string, path: string): "folder" {
    const above = this.entries.get(parent)
    if (above && "kind" in above && above.realPath === parent && basename(path) !== ".git" && !this.entries.has(path)) {
      this.entries.set(path, { kind: "folder", size: 0, realPath: path })
      this.realFolders.set(path, path)
    }
    return "folder"
  }

  /** A listed name that finds nothing has lost bytes, and must not pass for a missing file or an empty folder. */
  private refuseIfUndecoded(path: string): void {
    if (this.entry(path) === MISSING) this.entries.set(path, refusal(NOT_UTF_8))
  }

  private entry(path: string): Entry {
    return remember(this.entries, path, () => {
      if (!this.isInScope(path)) return refusal("it is outside the repository")
      try {
        return this.inspect(path)
      } catch (error) {
        const { code } = error as NodeJS.ErrnoException
        if (code === "ENOENT") return refusal("it is a link that leads nowhere")
        if (code === "ELOOP") return refusal("it is a link that leads back to itself")
        return code === "ENOTDIR" || code === "ENAMETOOLONG" || path.includes("\0") ? MISSING : unreadable(error)
      }
    })
  }

  private inspect(path: string): Entry {
    const own = this.system.lstat(path)
    if (!own) return MISSING
    const realPath = this.isTrusted(path) ? undefined : this.realPathInside(path, own.isFile())
    if (typeof realPath === "object") return realPath
    const stats = own.isSymbolicLink() ? this.system.stat(path) : own
    if (!stats.isFile() && !stats.isDirectory()) return refusal("it is a pipe, a socket or a device, not a file")
    return { kind: stats.isFile() ? "file" : "folder", size: stats.size, realPath }
  }

  private realPathInside(path: string, isFile: boolean): string | Refusal {
    // Most files are neither a link nor behind one, which their folder shows for them all.
    const folder = dirname(path)
    if (
      isFile &&
      basename(path) !== ".git" &&
      remember(this.realFolders, folder, () => this.realPathInside(folder, false)) === folder
    )
      return path
    // Only now, since a commit may lack the folder altogether.
    this.realRoot ??= this.system.realPath(this.options.root)
    const way = relative(this.realRoot, this.system.realPath(path))
    if (leadsOut(way)) return refusal("it is a link that leads out of the repository")
    // CI systems keep their access token in the git config.
    return way.split(sep).includes(".git") ? refusal("it is one of git's own files") : join(this.options.root, way)
  }

  private isInScope(path: string): boolean {
    return isInside(this.options.root, path) || this.isTrusted(path)
  }

  private isTrusted(path: string): boolean {
    return this.options.trusted?.some((folder) => isInside(folder, path)) ?? false
  }
}

function readText(system: FileSystem, path: string): FileText {
  try {
    const bytes = system.read(path)
    return isUtf16(bytes) ? refusal("it is UTF-16, not UTF-8") : { text: UTF_8.decode(bytes) }
  } catch (error) {
    return unreadable(error)
  }
}

/** By its byte order mark, or by the zero half of a first ASCII character. */
function isUtf16([first, second]: Uint8Array): boolean {
  if (first === undefined || second === undefined) return false
  return first + second === 0xff + 0xfe || (first === 0) !== (second === 0)
}

function leadsBack(system: FileSystem, link: string): boolean {
  const target = system.realPath(link)
  for (let folder = dirname(link); folder !== dirname(folder); folder = dirname(folder)) {
    if (isInside(target, system.realPath(folder))) return true
  }
  return false
}

function unreadable(error: unknown): Refusal {
  // Git could not give a file that the commit has, which is no fault of the project.
  if (error instanceof UsageError) throw error
  return refusal(`it cannot be read (${causeOf(error)})`)
}
