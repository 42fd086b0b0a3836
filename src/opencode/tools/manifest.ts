import { dirname, join } from "node:path"
import { remember } from "../../util/remember.js"
import { type Data, readData, asData } from "../../workspace/data.js"
import type { Files } from "../../workspace/files.js"
import { ancestry } from "../../workspace/paths.js"

const DEPENDENCY_KEYS = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"]

/** A project's `package.json` files, each read once. */
export class Manifests {
  private readonly byFolder = new Map<string, Data | undefined>()

  constructor(private readonly files: Files) {}

  in(folder: string): Data | undefined {
    return remember(this.byFolder, folder, () => readData(this.files, join(folder, "package.json")))
  }

  /** The range that the nearest manifest above a file, up to the folder `last`, gives a package. */
  rangeOf(name: string, file: string, last?: string): string | undefined {
    for (const folder of ancestry(dirname(file), last)) {
      const manifest = this.in(folder)
      if (manifest?.name === name) return "*"
      const range = DEPENDENCY_KEYS.map((key) => asData(manifest?.[key])?.[name]).find((it) => typeof it === "string")
      if (range !== undefined) return range
    }
    return undefined
  }
}

/** The file that `exports` maps a subpath such as `.` or `./server` to, relative to the package. */
export function exportedPath(manifest: Data | undefined, subpath: string): string | undefined {
  const exports = manifest?.exports
  return conditionTarget(asData(exports)?.[subpath] ?? (subpath === "." ? exports : undefined))
}

function conditionTarget(entry: unknown, depth = 0): string | undefined {
  if (typeof entry === "string") return entry
  const conditions = asData(entry)
  if (!conditions || depth > 3) return undefined
  return conditionTarget(conditions.bun ?? conditions.import ?? conditions.default, depth + 1)
}
