import type { Layout } from "../../facts/project.js"
import type { AnalysisSettings } from "../../facts/settings.js"
import type { Toolset } from "../../facts/tool.js"
import type { Files } from "../../workspace/files.js"
import type { Configuration } from "../version.js"
import { configuredServers, namedServer, type ServerEntry } from "./entries.js"
import { analyseServer, type ServerAnalysis } from "./server.js"

/** Adds the tools of the MCP servers whose code is in the project. */
export function withServers(
  toolset: Toolset,
  layout: Layout,
  files: Files,
  config: Configuration,
  settings: AnalysisSettings,
): Toolset {
  const servers = new Map<ServerEntry, ServerAnalysis>()
  const add = (server: ServerEntry): unknown => servers.set(server, analyseServer(server, files, layout.root, settings))
  for (const server of configuredServers(layout, files, config)) add(server)
  for (const file of layout.serverEntries ?? [])
    if (![...servers.values()].some((server) => server.files.includes(file))) add(namedServer(file, files))
  if (servers.size === 0) return toolset

  const all = [toolset, ...servers.values()]
  return {
    ...toolset,
    files: [...new Set(all.flatMap((each) => each.files))],
    entries: new Map([...toolset.entries, ...Array.from(servers, ([{ file }, { files }]) => [file, files] as const)]),
    // An MCP tool takes the id of a custom tool.
    tools: [...new Map(all.flatMap(({ tools }) => tools).map((tool) => [tool.id, tool])).values()],
    literals: all.flatMap(({ literals }) => literals),
    gaps: all.flatMap(({ gaps }) => gaps),
    listedServers: [...servers].flatMap(([{ name }, { isListed }]) => (isListed ? name : [])),
  }
}
