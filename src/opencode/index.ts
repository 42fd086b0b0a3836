import type { Layout, Project } from "../facts/project.js"
import type { AnalysisSettings } from "../facts/settings.js"
import type { Files } from "../workspace/files.js"
import { readSurfaces } from "./surfaces/index.js"
import { v1 } from "./v1/index.js"
import { v2 } from "./v2/index.js"
import type { OpenCodeVersion } from "./version.js"

export { chooseVersion, type VersionChoice } from "./choose.js"

export const versions: Record<1 | 2, OpenCodeVersion> = { 1: v1, 2: v2 }

/** Reads one project as the given major version of OpenCode would. */
export function analyseProject(layout: Layout, files: Files, major: 1 | 2, settings: AnalysisSettings): Project {
  const version = versions[major]
  const { documents, ...permissions } = version.readPermissions(layout, files)
  const toolset = version.loadTools(layout, files, permissions, settings)
  const access = version.access(layout, permissions, toolset)
  const { dialect: opencode, habits } = version
  const namesIn = (folder: string): string[] => files.list(folder).map(({ name }) => name)
  return {
    layout,
    entries: { root: namesIn(layout.root), gitRoot: namesIn(layout.gitRoot ?? layout.root) },
    opencode,
    toolset,
    permissions,
    surfaces: readSurfaces({ layout, files, opencode, habits, documents, permissions, access }),
    access,
  }
}

/** The same project and tools, with the config read again from other files. */
export function withConfigFrom(files: Files, project: Project): Project {
  const { layout, toolset, opencode } = project
  const version = versions[opencode.major]
  const permissions = version.readPermissions(layout, files)
  return { ...project, permissions, access: version.access(layout, permissions, toolset) }
}
