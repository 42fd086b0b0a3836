import { unlistedServers, type Project } from "../facts/project.js"
import type { Note } from "../facts/source.js"

/** Something that OpenCode runs or reads, and that the analysis has not seen. */
export interface BlindSpot extends Note {
  /** `lost` should have been analysed. `foreign` lies outside the project, and never is. */
  readonly cause: "lost" | "foreign"
  /** The tools that it leaves partly analysed. */
  readonly tools?: readonly string[]
}

export function blindSpotsOf({ toolset, permissions, surfaces }: Project): BlindSpot[] {
  const lost: Note[] = [
    ...permissions.gaps,
    ...toolset.gaps,
    ...surfaces.gaps,
    ...(toolset.incomplete ? toolset.loadFailures.filter(({ mild }) => !mild) : []),
  ]
  const hasGap = ({ span }: Pick<Note, "span">): boolean => lost.some((gap) => gap.span.file === span.file)
  const hooks = toolset.hooks
    .filter((hook) => hook.behaviour.partial && !hasGap(hook))
    .map(({ name, span }) => ({ span, message: `The code of the \`${name}\` hook was not followed to its end.` }))
  const packages = permissions.plugins
    .filter(({ path }) => path === undefined)
    .map(({ specifier, span }) => ({ span, message: `The code of the packaged plugin \`${specifier}\` is not read.` }))
  const servers = unlistedServers({ permissions, toolset })
    .filter(({ disabled }) => !disabled)
    .map(({ name, span }) => ({ span, message: `What the tools of the MCP server \`${name}\` do is not known.` }))
  return [
    ...[...lost, ...hooks].map((note) => ({ ...note, cause: "lost" as const })),
    ...[...packages, ...servers].map((note) => ({ ...note, cause: "foreign" as const })),
  ]
}
