import { createHash } from "node:crypto"
import type { Project } from "../../facts/project.js"
import { blindSpotsOf, type BlindSpot } from "../../policy/blind-spots.js"
import { mapSides, unpaired, type Difference, type Side, type Sides } from "../../policy/changes/change.js"
import { groupsOf } from "../../policy/groups.js"
import { remember } from "../../util/remember.js"
import { relativePath } from "../../workspace/paths.js"
import { essenceOf } from "./code.js"
import { filesAround, type ReadProject } from "./probes.js"

type Gap = Omit<BlindSpot, "cause">

/** All that makes a reading less than the whole truth. */
export function gapsOf(project: Project): Gap[] {
  const { permissions, surfaces, layout } = project
  const all = [
    ...blindSpotsOf(project).filter(({ cause }) => cause === "lost"),
    ...(layout.unsearched ?? []),
    ...[...permissions.problems, ...surfaces.problems].filter(({ fatal }) => fatal),
  ]
  return [...new Map(all.map((gap) => [JSON.stringify([gap.span, gap.message]), gap])).values()]
}

/**
 * Code that cannot be analysed may do anything, so a new gap is looser: else a change could hide behind one. An old gap
 * counts as changed once the code around it is no longer the same.
 */
export function gapChanges(sides: Sides<ReadProject>): Difference[] {
  const gaps = mapSides(sides, ({ project }) => gapsOf(project))
  if (gaps.after.length === 0) return []
  const nameOf = ({ span }: Gap, side: Side): string => relativePath(sides[side].project.layout.root, span.file)
  const digests = mapSides(sides, digester)
  const changed = unpaired(gaps, ({ span }, side) => digests[side](span.file))
  const added = new Set(unpaired(changed, (gap, side) => `${nameOf(gap, side)} ${gap.message}`, nameOf).after)
  return groupsOf(changed.after, (gap) => `${added.has(gap)} ${gap.span.file}`).map(([gap]) => ({
    direction: added.has(gap) ? "looser" : "changed",
    kind: "unanalyzed",
    subject: gap.tools?.[0] ?? nameOf(gap, "after"),
    message: added.has(gap)
      ? "Something new here could not be analysed, so it may do anything."
      : "This could not be analysed in full, and its code has changed.",
    side: "after",
    span: gap.span,
  }))
}

/** Gives a digest of a file's code and of all that is imported along with it. */
function digester({ project, files }: ReadProject): (file: string) => string {
  const hash = (text: string): string => createHash("sha256").update(text).digest("hex")
  const [alone, together] = [new Map<string, string>(), new Map<string, string>()]
  const ofOne = (file: string): string => remember(alone, file, () => hash(essenceOf(files, file).shape))
  return (file) => remember(together, file, () => hash(filesAround(project, [file]).map(ofOne).sort().join()))
}
