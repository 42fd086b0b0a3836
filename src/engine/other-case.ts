import { basename, dirname } from "node:path"
import type { Layout } from "../facts/project.js"
import { startOf, type Gap } from "../facts/source.js"
import { configFoldersOf } from "../opencode/places.js"
import { remember } from "../util/remember.js"
import { isScript } from "../workspace/paths.js"
import { MARKERS } from "../workspace/search.js"

const folded = (path: string): string => path.normalize().toLowerCase()

/**
 * The paths that a change adds, for a look at how they are spelt. macOS and Windows take `.OpenCode/Tools` for
 * `.opencode/tools`, so OpenCode would load from it there, while a gate on Linux sees an unrelated folder.
 */
export class AddedPaths {
  /** The added paths, by their name in lower case. */
  private readonly added = new Map<string, string>()
  /** All paths that share such a name, of which a checkout on those systems keeps only one. */
  private readonly spellings = new Map<string, string[]>()
  private readonly markers: readonly string[]

  /** Both lists have folders as well as files. */
  constructor(now: readonly string[], before: readonly string[]) {
    const old = new Set(before)
    const added = now.filter((path) => !old.has(path))
    for (const path of added) this.added.set(folded(path), path)
    for (const path of now)
      if (this.added.has(folded(path))) remember(this.spellings, folded(path), () => []).push(path)
    this.markers = added.filter((path) => MARKERS.includes(folded(basename(path))))
  }

  /** Where an added path differs in case alone from one that OpenCode looks for. */
  gapsIn(layout: Layout, lookedAt: readonly string[]): Gap[] {
    const folders = configFoldersOf(layout)
    const twins = new Map(this.markers.map((path) => [path, folded(basename(path))]))
    for (const wanted of lookedAt.filter((path) => isScript(path) || folders.includes(dirname(path)))) {
      const path = this.added.get(folded(wanted))
      const other = [wanted, ...(this.spellings.get(folded(wanted)) ?? [])].find((each) => each !== path)
      if (path !== undefined && other !== undefined) twins.set(path, basename(other))
    }
    return [...twins]
      .filter(([path, name]) => basename(path) !== name)
      .map(([path, name]) => ({
        span: startOf(path),
        extent: "file",
        message: `macOS and Windows take \`${basename(path)}\` for \`${name}\`, so OpenCode may load there what was not read here.`,
      }))
  }
}
