import type { Project } from "../facts/project.js"
import { blindSpotsOf } from "../policy/blind-spots.js"
import { unique } from "../policy/groups.js"
import { compare } from "../util/compare.js"
import { relativePath } from "../workspace/paths.js"
import { asCautions, type Caution } from "./cautions.js"
import { filesReadFor } from "./coverage.js"
import { reachOf, type LaunchEntry } from "./launches.js"
import { maskAll } from "./mask.js"
import { overviewOf, type Overview } from "./overview.js"
import { placeOf, type Place } from "./place.js"
import type { Analysis } from "./workspace.js"

const LONGEST_DESCRIPTION = 400

/** What the HTML page shows of one project under one version of OpenCode, besides its findings. */
export interface Dossier extends Overview {
  readonly tools: readonly (Place & {
    readonly id: string
    readonly description: string
    readonly reach: LaunchEntry["reach"]
    readonly partial: boolean
    /** The code that gets model text and was not read. */
    readonly receivers: readonly string[]
  })[]
  readonly files: readonly string[]
  /** What the linter's config keeps out of the findings: some of those files, and whole rules. */
  readonly ignored: readonly string[]
  readonly rulesOff: readonly string[]
  /** They are listed even where their finding is switched off, suppressed or in the baseline. */
  readonly blindSpots: readonly Caution[]
}

export function dossierOf(analysis: Analysis, project: Project, cwd: string): Dossier {
  const overview = overviewOf(analysis, project, cwd)
  const blindSpots = asCautions(analysis, blindSpotsOf(project))
  const unseen = new Set(blindSpots.map(({ file, line }) => `${file}:${line}`))
  const tools = project.toolset.tools.map(({ id, span, description, behaviour }) => {
    // Half a secret would not be known for one, so the text is masked before it is cut.
    const text = analysis.mask(description.text ?? description.fragments.join(" … ")).replace(/[ \t\r\n]+/g, " ")
    return {
      id,
      ...placeOf(analysis, span),
      description: text.length > LONGEST_DESCRIPTION ? `${text.slice(0, LONGEST_DESCRIPTION)}…` : text,
      reach: reachOf(behaviour.effects),
      partial: behaviour.partial,
      receivers: unique(behaviour.handoffs.map(({ to }) => to)),
    }
  })
  const { config } = analysis
  const files = unique(filesReadFor(project)).filter((file) => "text" in analysis.files.read(file))
  const named = (paths: readonly string[]): string[] => paths.map((file) => relativePath(cwd, file)).sort(compare)
  const dossier: Dossier = {
    ...overview,
    cautions: overview.cautions.filter(({ file, line }) => !unseen.has(`${file}:${line}`)),
    tools: tools.sort((a, b) => compare(a.id, b.id)),
    files: named(files),
    ignored: named(files.filter(config.ignores)),
    rulesOff: Object.keys(config.rules).filter((id) => config.rules[id]?.level === "off"),
    blindSpots,
  }
  return maskAll(dossier, analysis.mask)
}
