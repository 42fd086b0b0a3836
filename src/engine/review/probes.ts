import type { Project } from "../../facts/project.js"
import { mapSides, unpaired, type Sides } from "../../policy/changes/change.js"
import { unique } from "../../policy/groups.js"
import type { Files } from "../../workspace/files.js"
import { essenceOf } from "./code.js"

/** Each is one run of the hooks for each tool that they guard. */
const MOST_PROBES = 150
const LONGEST_PROBE = 200

/** A project as one version of OpenCode reads it, with its files. */
export interface ReadProject {
  readonly project: Project
  readonly files: Files
}

/** The files that OpenCode imports along with any of the given ones. */
export function filesAround({ toolset }: Project, some: readonly string[]): string[] {
  const together = [...toolset.entries].flatMap(([entry, files]) =>
    some.some((file) => file === entry || files.includes(file)) ? [entry, ...files] : [],
  )
  return unique([...some, ...together])
}

/**
 * A guard is code, so no list of its verdicts exists to compare. What it tests a call for is written in it, though, and
 * those constants make the calls to try on both sides. Undefined where the code of the guards is the same.
 */
export function probesFor(sides: Sides<ReadProject>): string[] | undefined {
  const essences = mapSides(sides, ({ project, files }) => {
    const own = project.toolset.hooks.flatMap(({ intervenes, span }) => (intervenes ? span.file : []))
    return filesAround(project, own).map((file) => essenceOf(files, file))
  })
  const changed = unpaired(essences, ({ shape }) => shape)
  if (changed.before.length + changed.after.length === 0) return undefined
  const { before, after } = mapSides(essences, (all) =>
    all
      .flatMap(({ constants }) => constants.map((text) => text.replace(/\/$/, "/notes.txt")))
      .filter((text) => /^[^\n]*\S[^\n]*$/.test(text) && text.length <= LONGEST_PROBE),
  )
  const alone = unpaired({ before: unique(before), after: unique(after) }, (text) => text)
  // A guard may want two constants at once, as in `includes("git push") && includes("--force")`.
  const neighbours = [before, after].flatMap((texts) => texts.slice(1).map((text, at) => `${texts[at] ?? ""} ${text}`))
  return unique([...alone.before, ...alone.after, ...before, ...after, ...neighbours]).slice(0, MOST_PROBES)
}
