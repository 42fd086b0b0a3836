import { join, sep } from "node:path"
import { remember } from "../util/remember.js"
import type { Files } from "../workspace/files.js"

const MOST_FOLDERS = 3000
/** These hold installed, copied or generated code. */
const NOT_SEARCHED = /^(?:node_modules|venv|site-packages|__pycache__|vendor|target|\.(?!opencode$|claude$|agents$).*)$/

const listings = new WeakMap<Files, Map<string, readonly string[]>>()

function filesBelow(files: Files, root: string): string[] {
  const found: string[] = []
  const folders = [root]
  for (const folder of folders)
    for (const { name, kind } of files.list(folder)) {
      if (kind === "file") found.push(join(folder, name))
      else if (kind === "folder" && folders.length < MOST_FOLDERS && !NOT_SEARCHED.test(name))
        folders.push(join(folder, name))
    }
  return found
}

/** The files below a folder whose path ends in these whole segments, nearest first. */
export function filesEndingIn(files: Files, root: string, ending: string): string[] {
  const byRoot = remember(listings, files, () => new Map<string, readonly string[]>())
  const suffix = join(sep, ending)
  return remember(byRoot, root, () => filesBelow(files, root)).filter((file) => file.endsWith(suffix))
}
