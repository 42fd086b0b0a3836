import { dirname, join } from "node:path"
import { remember } from "../../util/remember.js"
import { type Data, readData, asData } from "../../workspace/data.js"
import type { Files } from "../../workspace/files.js"
import { ancestry } from "../../workspace/paths.js"
import { DEPENDENCY_KEYS } from "../../workspace/plugin-package.js"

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
