import { lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { homedir } from "node:os"
import { basename, isAbsolute, join } from "node:path"
import { crc32 } from "node:zlib"
import { gitRootOf } from "../workspace/discovery.js"
import { isInside } from "../workspace/paths.js"

/** A checksum of the source and the code, then the workload. */
const HEADER_BYTES = 8

export interface CachedCode {
  readonly data: Buffer
  /** How much work the run that saved it did. V8 saves only the functions that have run. */
  readonly workload: number
}

/** V8's compiled code, kept between runs. Every failure is silent, and costs only time. */
export class CodeCache {
  private readonly folder = cacheFolder()

  read(file: string, source: Buffer): CachedCode | undefined {
    try {
      if (!this.folder || !isPrivate(this.folder)) return undefined
      const entry = entryOf(this.folder, file)
      if (!lstatSync(entry).isFile()) return undefined
      const bytes = readFileSync(entry)
      // V8 checks only the length of the source, and crashes on damaged code.
      if (bytes.readUInt32LE(0) !== checksum(source, bytes)) return undefined
      return { data: bytes.subarray(HEADER_BYTES), workload: bytes.readUInt32LE(4) }
    } catch {
      return undefined
    }
  }

  write(file: string, source: Buffer, compile: () => CachedCode): void {
    try {
      if (!this.folder) return
      mkdirSync(this.folder, { recursive: true, mode: 0o700 })
      if (!isPrivate(this.folder)) return
      const { data, workload } = compile()
      const bytes = Buffer.concat([Buffer.alloc(HEADER_BYTES), data])
      bytes.writeUInt32LE(workload, 4)
      bytes.writeUInt32LE(checksum(source, bytes), 0)
      replace(entryOf(this.folder, file), bytes)
    } catch {
      // The next run compiles the source again.
    }
  }
}

/** The cache holds code that runs, so there is none where a checkout could have put files in it. */
function cacheFolder(): string | undefined {
  try {
    const home = homedir()
    const base = process.env.XDG_CACHE_HOME || process.env.LOCALAPPDATA || join(home, ".cache")
    const folder = join(base, "opencode-lint")
    const isInCheckout = isInside(gitRootOf(process.cwd()) ?? process.cwd(), folder)
    return isAbsolute(base) && !isInCheckout && (gitRootOf(folder) ?? home) === home ? folder : undefined
  } catch {
    return undefined // The user has no home folder.
  }
}

function isPrivate(folder: string): boolean {
  const stats = lstatSync(folder)
  // Windows has no owner bits; its local application data is private as it stands.
  return stats.isDirectory() && (!process.getuid || (stats.uid === process.getuid() && (stats.mode & 0o077) === 0))
}

/** One entry for each installed file and build of Node, so that an upgrade replaces it. */
function entryOf(folder: string, file: string): string {
  return join(folder, `${basename(file, ".js")}-${crc32(file + process.version + process.arch).toString(16)}.v8`)
}

function checksum(source: Buffer, entry: Buffer): number {
  return crc32(entry.subarray(4), crc32(source))
}

/** Not write-file-atomic: flushing to disk would slow the first run, and the checksum catches a torn file. */
function replace(entry: string, bytes: Buffer): void {
  const draft = `${entry}.${process.pid}`
  try {
    writeFileSync(draft, bytes, { flag: "wx", mode: 0o600 })
    renameSync(draft, entry)
  } finally {
    rmSync(draft, { force: true })
  }
}
