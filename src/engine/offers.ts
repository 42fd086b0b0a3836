import type { Project } from "../facts/project.js"
import type { Span } from "../facts/source.js"
import { Batch } from "../fixes/batch.js"
import { isConfigFile, type Edit, type Fix } from "../fixes/fix.js"
import { groupsOf } from "../policy/groups.js"
import { lossByShadowing, type Loosening } from "../policy/loosening.js"
import { remember } from "../util/remember.js"
import { ConfigTrial } from "./config-trial.js"
import type { State } from "./fix-check.js"
import type { Hit } from "./run-rules.js"
import type { Analysis } from "./workspace.js"

/** Each of up to this many fixes of one file is tried alone. More are tried in this many groups, neighbours apart. */
const GROUPS_PER_FILE = 16
/** A fix that is still untried after this many trials of its file is not offered. */
const TRIALS_PER_FILE = 200

/** What `--fix` would do about a finding, or the harm that keeps it from doing so. */
export type Offer = { readonly fix: Fix; readonly harm?: never } | { readonly fix?: never; readonly harm: Loosening }

/** Decides which findings have a fix. Reports, ESLint and `--fix` all ask here, so that none offers what another refuses. */
export function offersFor({ hits, suppressed, analysis }: State): Map<Hit, Offer> {
  const partsComment = commentGuard(suppressed, analysis)
  const distinct = new Map<string, Fix>()
  const planned = hits.flatMap((hit) => {
    const fix = plan(hit, analysis)
    if (!fix || fix.edits.some(partsComment)) return []
    // Many findings can have the very same fix, as when one catch-all cancels them all.
    return { hit, fix: configOf(fix) ? remember(distinct, JSON.stringify(fix.edits), () => fix) : fix }
  })
  const trial = new ConfigTrial(analysis)
  const tried = new Map(groupsOf(distinct.values(), configOf).flatMap((fixes) => [...tryAll(fixes, trial)]))
  const offers = new Map<Hit, Offer>()
  for (const { hit, fix } of planned) {
    const offer = configOf(fix) ? tried.get(fix) : codeOffer(hit, fix, projectOf(hit, analysis))
    if (offer) offers.set(hit, offer)
  }
  return offers
}

const projectOf = ({ opencode }: Hit, { versions }: Analysis): Project =>
  versions.find((version) => opencode.includes(version.opencode.major)) ?? versions[0]

const configOf = ({ edits }: Fix): string | undefined => edits.find(({ span }) => isConfigFile(span.file))?.span.file

/** None where it would change a file that the config leaves out. */
function plan(hit: Hit, analysis: Analysis): Fix | undefined {
  const fix = hit.report.fix && analysis.fixer.plan(hit.report.fix, projectOf(hit, analysis))
  return fix?.edits.some(({ span }) => analysis.config.ignores(span.file)) ? undefined : fix
}

/** Tells the edits that would move a suppressed finding off the line that its comment speaks of. */
function commentGuard(suppressed: readonly Hit[], { locator }: Analysis): (edit: Edit) => boolean {
  const lineOf = (span: Span): string => `${locator.locate(span).line}:${span.file}`
  const lastStarts = new Map(
    suppressed
      .map(({ report }) => report.span)
      .sort((a, b) => a.start - b.start)
      .map((span) => [lineOf(span), span.start]),
  )
  return ({ span, text }) =>
    lastStarts.size > 0 &&
    text.includes("\n") &&
    !isConfigFile(span.file) &&
    span.start <= (lastStarts.get(lineOf(span)) ?? -1)
}

/** A fix that makes a tool load puts it in the place of whatever answers to its id now. */
function codeOffer({ rule, report }: Hit, fix: Fix, project: Project): Offer {
  const loaded = rule.id === "tool-not-loaded" ? (report.tools ?? []) : []
  const harm = loaded.map((id) => lossByShadowing(project, id)).find(Boolean)
  return harm ? { harm } : { fix }
}

/** Tries the fixes of one config. A group that loosens a verdict is halved until the cause is found. */
function* tryAll(fixes: readonly Fix[], trial: ConfigTrial): Iterable<[Fix, Offer]> {
  const pending: Fix[][] = groupsOf(fixes.entries(), ([index]) => index % GROUPS_PER_FILE).map((group) =>
    group.map(([, fix]) => fix),
  )
  for (let trials = 0; trials < TRIALS_PER_FILE; trials++) {
    const group = pending.shift()
    if (!group?.[0]) return
    const batch = new Batch()
    const taken = group.filter((fix) => batch.add(fix))
    if (taken.length < group.length) pending.push(group.filter((fix) => !taken.includes(fix)))
    const harm = trial.loosening(batch)
    if (!harm) for (const fix of taken) yield [fix, { fix }]
    else if (taken.length === 1) yield [group[0], { harm }]
    else pending.push(taken.slice(0, taken.length >> 1), taken.slice(taken.length >> 1))
  }
}
