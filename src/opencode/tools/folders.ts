import { basename, dirname, extname, join } from "node:path"
import type { Layout } from "../../facts/project.js"
import type { Files } from "../../workspace/files.js"
import { configFoldersOf } from "../places.js"

export const TOOL_FOLDERS = ["tool", "tools"]
export const PLUGIN_FOLDERS = ["plugin", "plugins"]

/** The only extensions that OpenCode looks for in those folders. */
export const isLoadedScript = (name: string): boolean => /\.[jt]s$/.test(name)

/** Where OpenCode looks for tools and plugins: the user's config folder, then the project's, then `~/.opencode`. */
export function configFolders(layout: Layout, files: Files, order: "nearest-first" | "outermost-first"): string[] {
  const { global } = layout
  const project = configFoldersOf(layout)
  const own = order === "nearest-first" ? project : project.toReversed()
  const all = global ? [global.configFolder, ...own, join(global.home, ".opencode")] : own
  return [...new Set(all)].filter((folder) => files.kind(folder) === "folder")
}

/** The scripts that OpenCode imports from some subfolders of a config folder. */
export function loadedScripts(files: Files, configFolder: string, subfolders: readonly string[]): string[] {
  return subfolders.flatMap((name) =>
    files
      .list(join(configFolder, name))
      .filter((entry) => entry.kind !== "folder" && isLoadedScript(entry.name))
      .map((entry) => join(configFolder, name, entry.name)),
  )
}

/** The id that OpenCode 1.x gives an export of a tool file. */
export function exportedId(file: string, exportName: string): string {
  const stem = basename(file, extname(file))
  return exportName === "default" ? stem : `${stem}_${exportName}`
}

/** The id that a misplaced file's author had in mind: `day/index.ts` stands for `day.ts`. */
export function intendedId(file: string, exportName: string): string {
  const isIndex = exportedId(file, "default") === "index" && !TOOL_FOLDERS.includes(basename(dirname(file)))
  return exportedId(isIndex ? `${dirname(file)}.ts` : file, exportName)
}

export function firstFile(files: Files, folder: string, names: readonly (string | undefined)[]): string | undefined {
  return names.flatMap((name) => (name ? join(folder, name) : [])).find((path) => files.kind(path) === "file")
}
