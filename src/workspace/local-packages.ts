import { join, resolve } from "node:path"
import { asData, readData, type Data } from "./data.js"
import type { Files } from "./files.js"
import { ancestry } from "./paths.js"
import { DEPENDENCY_KEYS } from "./plugin-package.js"

/** A version that is a folder's path, as in `"helpers": "file:../helpers"`. */
const FOLDER_VERSION = /^(?:file:|link:|(?=\.\.?\/))(.*)/

/** A package whose code lies in the project, although it is imported by a name. */
export interface LocalPackage {
  readonly folder: string
  readonly exports: unknown
}

/** The packages that a file in a folder can import by name and that no registry supplies: its own, and linked ones. */
export function localPackagesAt(files: Files, folder: string): ReadonlyMap<string, LocalPackage> {
  const manifestIn = (place: string): Data | undefined => readData(files, join(place, "package.json"))
  const places = ancestry(folder).filter((above) => files.kind(join(above, "package.json")) === "file")
  const packages = new Map<string, LocalPackage>()
  // The nearest manifest comes last, so that its word on a name stands.
  for (const place of places.toReversed()) {
    const manifest = manifestIn(place)
    for (const [name, version] of DEPENDENCY_KEYS.flatMap((key) => Object.entries(asData(manifest?.[key]) ?? {}))) {
      const path = FOLDER_VERSION.exec(String(version))?.[1]
      if (path === undefined) packages.delete(name)
      else packages.set(name, { folder: resolve(place, path), exports: manifestIn(resolve(place, path))?.exports })
    }
    if (place === places[0] && typeof manifest?.name === "string" && manifest.exports) {
      packages.set(manifest.name, { folder: place, exports: manifest.exports })
    }
  }
  return packages
}
