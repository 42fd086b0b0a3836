import type { Layout, Project } from "../facts/project.js"
import type { AnalysisSettings } from "../facts/settings.js"
import type { Files } from "../workspace/files.js"
import { withServers } from "./mcp/index.js"
import { readSurfaces } from "./surfaces/index.js"
import { v1 } from "./v1/index.js"
import { v2 } from "./v2/index.js"
import type { OpenCodeVersion } from "./version.js"

export { chooseVersion, type VersionChoice } from "./choose.js"

export const versions: Record<1 | 2, OpenCodeVersion> = { 1: v1, 2: v2 }

/** Reads one project as the given major version of OpenCode would. */
export function analyseProject(layout: Layout, files: Files, major: 1 | 2, settings: AnalysisSettings): Project {
  const version = versions[major]
  const config = version.readPermissions(layout, files)
  const toolset = withServers(version.loadTools(layout, files, config, settings), layout, files, config, settings)
  const namesIn = (folder: string): string[] => files.list(folder).map(({ name }) => name)
  const entries = { root: namesIn(layout.root), gitRoot: namesIn(layout.gitRoot ?? layout.root) }
  return configured({ layout, entries, toolset, opencode: version.dialect }, config, files)
}

/** The same project and tools, with all else read again from other files. */
export function withConfigFrom(files: Files, project: Project): Project {
  return configured(project, versions[project.opencode.major].readPermissions(project.layout, files), files)
}

/** The same for the rules alone, which is all that a verdict needs. */
export function withRulesFrom(files: Files, project: Project): Project {
  const { layout, toolset, opencode } = project
  const version = versions[opencode.major]
  const permissions = version.readPermissions(layout, files)
  return { ...project, permissions, access: version.access(layout, permissions, toolset) }
}

function configured(
  base: Omit<Project, "permissions" | "access" | "surfaces">,
  { documents, ...permissions }: ReturnType<OpenCodeVersion["readPermissions"]>,
  files: Files,
): Project {
  const { layout, toolset, opencode } = base
  const version = versions[opencode.major]
  const access = version.access(layout, permissions, toolset)
  const surfaces = readSurfaces({
    layout,
    files,
    opencode,
    habits: version.habits,
    documents,
    permissions,
    access,
    toolset,
  })
  return { ...base, permissions, access, surfaces }
}
