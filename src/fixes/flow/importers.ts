import { basename, join, sep } from "node:path"
import type { Files } from "../../workspace/files.js"

const SCRIPT = /\.[cm]?[jt]sx?$/
const MAX_FILES = 500

export const isScriptFile = (file: string): boolean => SCRIPT.test(file)

/**
 * The files that may import a name from `file`, going by their text. Undefined for a file outside `.opencode`, which any
 * code of the repository, or of its users, may import.
 */
export function importersOf(file: string, name: string, files: Files): string[] | undefined {
  const marker = `${sep}.opencode${sep}`
  if (!file.includes(marker)) return undefined
  const scripts: string[] = []
  const folders = [file.slice(0, file.lastIndexOf(marker) + marker.length)]
  for (const folder of folders) {
    for (const entry of files.list(folder)) {
      if (entry.kind === "folder" && entry.name !== "node_modules") folders.push(join(folder, entry.name))
      else if (isScriptFile(entry.name)) scripts.push(join(folder, entry.name))
    }
    if (scripts.length + folders.length > MAX_FILES) return undefined
  }
  const stem = basename(file).replace(SCRIPT, "")
  return scripts.filter((other) => {
    const content = files.read(other)
    if (other === file || !("text" in content)) return false
    const mentionsModule =
      stem === "index" || new RegExp(`/${stem.replace(/\W/g, "\\$&")}(?:\\.\\w+)?["']`).test(content.text)
    return mentionsModule && (content.text.split(/[^\w$]+/).includes(name) || /export\s*\*/.test(content.text))
  })
}
