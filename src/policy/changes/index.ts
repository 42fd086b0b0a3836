import type { Note } from "../../facts/source.js"
import { AgentComparison } from "./agents.js"
import type { Difference, Sides } from "./change.js"
import { environmentChanges } from "./environment.js"
import { guardChanges } from "./guards.js"
import { hazardChanges } from "./hazards.js"
import { launchChanges } from "./launches.js"
import { toolChanges } from "./tools.js"
import { configOf } from "./verdicts.js"

/**
 * What one reading of a project can do that the other cannot, and where the later one could not be compared in full.
 * `probes` are inputs on which the two readings' hooks may differ. Without them, the hooks are the same.
 */
export function compareProjects(
  projects: Sides,
  probes?: readonly string[],
): { differences: Difference[]; doubts: Note[] } {
  const agents = new AgentComparison(projects, probes)
  const verdicts = agents.differences()
  const found = [
    ...versionChange(projects),
    ...verdicts,
    ...toolChanges(projects, new Set(verdicts.map(({ subject }) => subject))),
    ...launchChanges(projects),
    ...environmentChanges(projects),
    ...hazardChanges(projects),
  ]
  return { differences: [...found, ...guardChanges(projects, found)], doubts: agents.doubts() }
}

function versionChange({ before, after }: Sides): Difference[] {
  if (before.opencode.major === after.opencode.major) return []
  const message = `The project is now read as one for ${after.opencode.name}, and not for ${before.opencode.name}.`
  return [{ direction: "changed", kind: "project", subject: "opencode", message, side: "after", span: configOf(after) }]
}
