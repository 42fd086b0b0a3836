import type { Project } from "../facts/project.js"
import { powersOf, type AgentPowers } from "../policy/powers.js"
import { relativePath } from "../workspace/paths.js"
import { asCautions, doubtsAboutTools, doubtsAboutVerdicts, type Caution } from "./cautions.js"
import { listLaunches, type LaunchEntry } from "./launches.js"
import { maskAll } from "./mask.js"
import { projectsNear } from "./tools.js"
import { Workspace, type Analysis, type WorkspaceOptions } from "./workspace.js"

/** Where one project stands under one version of OpenCode. */
export interface Overview {
  readonly root: string
  readonly opencode: readonly [1 | 2]
  readonly agents: readonly AgentPowers[]
  /** What acts with no prompt, whichever agent is at work. */
  readonly launches: readonly LaunchEntry[]
  /** What makes the rows incomplete or beside the point. */
  readonly cautions: readonly Caution[]
}

/** @throws {UsageError} if there is no project at, below or above the path. */
export function listOverviews(path: string, options: WorkspaceOptions): Overview[] {
  const workspace = new Workspace(options)
  return projectsNear(workspace, path).flatMap((layout) => {
    const analysis = workspace.analyse(layout)
    const overviews = analysis.versions.map((project) => overviewOf(analysis, project, workspace.cwd))
    // A slice of a string keeps the whole file's text alive; a clone does not.
    return structuredClone(maskAll(overviews, analysis.mask))
  })
}

/** Its texts are not masked yet. */
export const overviewOf = (analysis: Analysis, project: Project, cwd: string): Overview => ({
  root: relativePath(cwd, analysis.layout.root),
  opencode: [project.opencode.major],
  agents: powersOf(project),
  launches: listLaunches(analysis, project),
  cautions: asCautions(analysis, [...doubtsAboutTools(project), ...doubtsAboutVerdicts(project)]),
})
