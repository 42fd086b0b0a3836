import { basename, dirname, join } from "node:path"
import { compare } from "../util/compare.js"
import type { Files } from "./files.js"

/** The same files with some texts replaced or added. Listings leave out the paths that are not `isListed`. */
export function withTexts(
  files: Files,
  texts: ReadonlyMap<string, string>,
  isListed: (path: string) => boolean = () => true,
): Files {
  return {
    read(path) {
      const text = texts.get(path)
      return text === undefined ? files.read(path) : { text }
    },
    kind: (path) => (texts.has(path) ? "file" : files.kind(path)),
    realPath: (path) => files.realPath(path),
    list(folder) {
      const added = [...texts.keys()].filter((path) => dirname(path) === folder && files.kind(path) === undefined)
      return files
        .list(folder)
        .filter(({ name }) => isListed(join(folder, name)))
        .concat(added.map((path) => ({ name: basename(path), kind: "file" })))
        .sort((a, b) => compare(a.name, b.name))
    },
  }
}
