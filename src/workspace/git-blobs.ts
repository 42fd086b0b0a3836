import { UsageError } from "./errors.js"
import { DISK } from "./file-system.js"
import { runGit, tryGit } from "./git-process.js"

/** Larger files are read only when they are asked for by name. */
const SMALL_BYTES = 256 * 2 ** 10
const MAX_BATCH = 500

export interface Blob {
  readonly id: string
  /** Where the checkout may have the same content. */
  readonly path: string
}

/** The contents of one repository's files. Starting git takes longer than reading a file, so it is seldom started. */
export class Blobs {
  private readonly sizes = new Map<string, number>()
  private readonly contents = new Map<string, Buffer>()

  constructor(private readonly root: string) {}

  /** `neighbours` are likely to be wanted next, and are fetched by the same run of git. */
  size(blob: Blob, neighbours: () => readonly Blob[]): number {
    if (!this.sizes.has(blob.id) && !this.takeFromCheckout(blob)) this.fetch(blob, neighbours())
    const size = this.sizes.get(blob.id)
    if (size !== undefined) return size
    throw new UsageError(`Git does not have the content of ${blob.path.slice(this.root.length + 1)}.`, [
      "The linter fetches nothing, so a partial clone is not enough. Clone without --filter.",
    ])
  }

  content(blob: Blob, neighbours: () => readonly Blob[]): Buffer {
    this.size(blob, neighbours)
    return this.contents.get(blob.id) ?? runGit(this.root, ["cat-file", "blob", blob.id], "Cannot read a file from git")
  }

  /** The id is a hash of the content, so a file that has the same hash is the blob. */
  private takeFromCheckout({ id, path }: Blob): boolean {
    const content = smallFileAt(path)
    if (!content) return false
    const { createHash } = require("node:crypto") as typeof import("node:crypto")
    const hash = createHash(id.length === 40 ? "sha1" : "sha256")
    if (hash.update(`blob ${content.length}\0`).update(content).digest("hex") !== id) return false
    this.sizes.set(id, content.length)
    this.contents.set(id, content)
    return true
  }

  private fetch(blob: Blob, neighbours: readonly Blob[]): void {
    const others = neighbours.filter(({ id }) => !this.sizes.has(id)).slice(0, MAX_BATCH)
    // In a partial clone, git stops at the first object that it lacks, so the one that is needed goes first.
    const ids = [...new Set([blob, ...others].map(({ id }) => id))]
    const { output } = tryGit(this.root, ["cat-file", "--batch-check"], linesOf(ids))
    const found = Array.from(output.toString().matchAll(/^(\w+) blob (\d+)$/gm), ([, id = "", size]) => ({
      id,
      size: Number(size),
    }))
    for (const { id, size } of found) this.sizes.set(id, size)

    const small = found.filter(({ size }) => size <= SMALL_BYTES)
    const input = linesOf(small.map(({ id }) => id))
    const batch = runGit(this.root, ["cat-file", "--batch"], "Cannot read a file from git", input)
    let offset = 0
    for (const { id, size } of small) {
      const start = batch.indexOf("\n", offset) + 1
      this.contents.set(id, batch.subarray(start, start + size))
      offset = start + size + 1
    }
  }
}

const linesOf = (ids: readonly string[]): string => ids.map((id) => `${id}\n`).join("")

function smallFileAt(path: string): Buffer | undefined {
  try {
    const stats = DISK.lstat(path)
    return stats?.isFile() && stats.size <= SMALL_BYTES ? DISK.read(path) : undefined
  } catch {
    return undefined
  }
}
