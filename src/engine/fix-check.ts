import type { Project } from "../facts/project.js"
import type { Batch } from "../fixes/batch.js"
import type { Secret } from "../opencode/secrets.js"
import { looseningBy } from "./config-trial.js"
import { knownSecrets } from "./mask.js"
import type { Hit, Outcome } from "./run-rules.js"
import type { Analysis } from "./workspace.js"

/** A new finding of these rules means that a fix has broken its file. */
const BREAKAGE = new Set(["load-failure", "invalid-config", "invalid-args-schema"])

/** A project as it lints before or after some fixes. */
export interface State extends Pick<Outcome, "hits" | "suppressed"> {
  readonly analysis: Analysis
}

/** Each target has gone, and no finding was merely traded for another of its rule. */
export function hasCleared(targets: readonly Hit[], before: State, after: State): boolean {
  const rules = new Set(targets.map(({ rule }) => rule))
  const tally = ({ hits }: State): number => hits.filter(({ rule }) => rules.has(rule)).length
  return tally(after) < tally(before) && without(targets, without(before.hits, after.hits)).length === 0
}

/** Whether the fixes break a file, hide something from the linter, or loosen a verdict. */
export function doesHarm(batch: Batch, before: State, after: State): boolean {
  const [added, gone] = [without(after.hits, before.hits), without(before.hits, after.hits)]
  return (
    added.some(({ rule, severity }) => BREAKAGE.has(rule.id) || (rule.id === "unanalyzed" && severity === "error")) ||
    // New lines can part a comment from the finding that it accepts, or put another finding under it.
    overlap(gone, without(after.suppressed, before.suppressed)) ||
    overlap(added, without(before.suppressed, after.suppressed)) ||
    hidesSecret(before.analysis, after.analysis, batch) ||
    before.analysis.versions.some((old, index) => {
      const next = after.analysis.versions[index]
      return next?.opencode.major !== old.opencode.major || hidesCode(old, next) || looseningBy(batch, old, next)
    })
  )
}

const overlap = (hits: readonly Hit[], others: readonly Hit[]): boolean => without(hits, others).length < hits.length

/** A credential is still written in an edited file, in a form that is no longer known for one. */
function hidesSecret(before: Analysis, after: Analysis, batch: Batch): boolean {
  const texts = batch.texts(before.files)
  const nameOf = ({ span, text }: Secret): string => `${span.file}\0${text}`
  const known = new Set(knownSecrets(after.versions).map(nameOf))
  return knownSecrets(before.versions).some(
    (secret) => !known.has(nameOf(secret)) && texts.get(secret.span.file)?.includes(secret.text),
  )
}

/** A tool that was analysed whole is gone, or can no longer be followed, and its findings with it. */
function hidesCode(before: Project, after: Project): boolean {
  const isPartial = new Map(after.toolset.tools.map(({ id, behaviour }) => [id, behaviour.partial]))
  return before.toolset.tools.some(({ id, behaviour }) => !behaviour.partial && isPartial.get(id) !== false)
}

/** What remains of `hits` when each of `others` cancels one like it, wherever in the file it now stands. */
export function without(hits: readonly Hit[], others: readonly Hit[]): Hit[] {
  const counts = new Map<string, number>()
  for (const key of others.map(identityOf)) counts.set(key, (counts.get(key) ?? 0) + 1)
  return hits.filter((hit) => {
    const key = identityOf(hit)
    const left = counts.get(key) ?? 0
    counts.set(key, left - 1)
    return left <= 0
  })
}

export function identityOf({ rule, report }: Hit): string {
  return JSON.stringify([rule.id, report.span.file, report.tools, report.identity])
}
