import { join } from "node:path"
import { asData, readData } from "./data.js"
import type { Files } from "./files.js"
import { DEPENDENCY_KEYS, entryAt, exportedPath, importedScripts } from "./plugin-package.js"

/** An import of an SDK for servers, or the name of a request that only a server answers. */
const SERVER_CODE =
  /@modelcontextprotocol\/(?:sdk\/(?:dist\/\w+\/)?)?server|["'](?:fastmcp|litemcp)["']|CallToolRequestSchema|["']tools\/call["']/

/** Whether a script, by its text, is part of an MCP server. */
export const showsServerCode = (text: string): boolean => SERVER_CODE.test(text)

/** Whether a script, or one that it imports, is part of an MCP server. */
export function leadsToServer(files: Files, entry: string): boolean {
  for (const file of importedScripts(files, entry)) {
    const script = files.read(file)
    if ("text" in script && showsServerCode(script.text)) return true
  }
  return false
}

/** The entry file of the MCP server package in a folder; undefined if there is none. */
export function serverEntryOf(
  files: Files,
  folder: string,
  isBuildOutput: (file: string) => boolean,
): string | undefined {
  const manifest = readData(files, join(folder, "package.json"))
  if (!manifest) return undefined
  const commands = Object.values(asData(manifest.bin) ?? { only: manifest.bin })
  const declared = [...commands, exportedPath(manifest, "."), manifest.main, manifest.module, "index", "server"]
  const entries = declared.flatMap(
    (path) => (typeof path === "string" && entryAt(files, folder, path, isBuildOutput)) || [],
  )
  const packages = DEPENDENCY_KEYS.flatMap((key) => Object.keys(asData(manifest[key]) ?? {}))
  const labels = JSON.stringify([manifest.name, manifest.keywords, manifest.mcpName && "mcp"])
  // A package that says what it is counts even if its code shows nothing, so that it does not pass unseen.
  const isAdvertised =
    /mcp/i.test(labels) &&
    (manifest.bin !== undefined || packages.some((name) => /mcp|modelcontextprotocol/.test(name)))
  return entries.find((entry) => leadsToServer(files, entry)) ?? (isAdvertised ? entries[0] : undefined)
}
