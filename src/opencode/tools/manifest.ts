import { dirname, join } from "node:path"
import { parse } from "jsonc-parser"
import type { Files } from "../../workspace/files.js"
import { ancestry } from "../../workspace/paths.js"
import { remember } from "../../workspace/remember.js"

const DEPENDENCY_KEYS = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"]

export type Manifest = Readonly<Record<string, unknown>>

export const asRecord = (value: unknown): Manifest | undefined =>
  typeof value === "object" && value !== null ? (value as Manifest) : undefined

/** A project's `package.json` files, each read once. */
export class Manifests {
  private readonly byFolder = new Map<string, Manifest | undefined>()

  constructor(private readonly files: Files) {}

  in(folder: string): Manifest | undefined {
    return remember(this.byFolder, folder, () => {
      const path = join(folder, "package.json")
      const content = this.files.kind(path) === "file" ? this.files.read(path) : undefined
      return content && "text" in content ? asRecord(parse(content.text)) : undefined
    })
  }

  /** The range that the nearest manifest above a file, up to the folder `last`, gives a package. */
  rangeOf(name: string, file: string, last?: string): string | undefined {
    for (const folder of ancestry(dirname(file), last)) {
      const manifest = this.in(folder)
      if (manifest?.name === name) return "*"
      const range = DEPENDENCY_KEYS.map((key) => asRecord(manifest?.[key])?.[name]).find((it) => typeof it === "string")
      if (range !== undefined) return range
    }
    return undefined
  }
}

/** The file that `exports` maps a subpath such as `.` or `./server` to, relative to the package. */
export function exportedPath(manifest: Manifest | undefined, subpath: string): string | undefined {
  const exports = manifest?.exports
  return conditionTarget(asRecord(exports)?.[subpath] ?? (subpath === "." ? exports : undefined))
}

function conditionTarget(entry: unknown, depth = 0): string | undefined {
  if (typeof entry === "string") return entry
  const conditions = asRecord(entry)
  if (!conditions || depth > 3) return undefined
  return conditionTarget(conditions.bun ?? conditions.import ?? conditions.default, depth + 1)
}
