import type { Project } from "../../facts/project.js"
import type { Span } from "../../facts/source.js"
import { subjectOf } from "../../facts/surfaces.js"
import { groupsOf } from "../groups.js"
import { code } from "../wording.js"
import { mapSides, unpaired, type ChangeKind, type Difference, type Sides } from "./change.js"

/** A danger that the analysis states outright, and that is no matter of what is started or written. */
interface Hazard {
  readonly kind: ChangeKind
  readonly subject: string
  /** Tells it from the others of its kind and subject. */
  readonly key: string
  readonly span: Span
  readonly message: string
}

function hazardsOf({ surfaces, toolset }: Project): Hazard[] {
  const exposures = [...surfaces.exposures, ...toolset.plugins.exposures].map(
    ({ kind: key, span, message }): Hazard => {
      return { kind: "secret", subject: key, key, span, message }
    },
  )
  const placeholders = groupsOf(surfaces.placeholders, ({ part }) => part.name).map(
    ([{ part, text, span }]): Hazard => {
      const message = `${subjectOf(part)} puts ${code(text)} into a shell line, so its arguments can run any command.`
      return { kind: part.kind, subject: part.name, key: "placeholder", span, message }
    },
  )
  return [...exposures, ...placeholders]
}

/** Compares the secrets that are sent away, and the commands whose arguments reach a shell. */
export function hazardChanges(projects: Sides): Difference[] {
  const { before, after } = unpaired(
    mapSides(projects, hazardsOf),
    ({ kind, subject, key }) => `${kind} ${subject} ${key}`,
  )
  return [
    ...after.map(({ key: _key, ...hazard }): Difference => ({ ...hazard, direction: "looser", side: "after" })),
    ...before.map(({ key: _key, message, ...hazard }): Difference => {
      return { ...hazard, message: `This no longer holds: ${message}`, direction: "tighter", side: "before" }
    }),
  ]
}
