import { startOf } from "../../facts/source.js"
import { mapSides, unpaired, type Difference, type Side, type Sides } from "../../policy/changes/change.js"
import { groupsOf } from "../../policy/groups.js"
import { code } from "../../policy/wording.js"
import { relativePath } from "../../workspace/paths.js"
import type { Entry } from "../baseline.js"
import { Suppressions, type Suppression } from "../suppressions.js"
import type { Analysis } from "../workspace.js"

/** Compares the comments that switch a rule off. One that only moves with its file, or gets a new reason, is the same. */
export function suppressionChanges(analyses: Sides<Analysis>): Difference[] {
  const all = mapSides(analyses, ({ files, locator }) => new Suppressions([...files.opened()], locator).all)
  const nameOf = ({ span }: Suppression, side: Side): string => relativePath(analyses[side].layout.root, span.file)
  const { before, after } = unpaired(
    all,
    (one, side) => `${one.rule} ${nameOf(one, side)} ${one.reason}`,
    (one, side) => `${one.rule} ${nameOf(one, side)}`,
    (one, side) =>
      side === "before" && analyses.after.files.kind(one.span.file) ? undefined : `${one.rule} ${one.reason}`,
  )
  return [
    ...after.map(({ rule, reason, span }): Difference => {
      const message = `A new comment suppresses ${code(rule)}, for this reason: ${code(reason.replaceAll("`", "'"))}.`
      return { direction: "looser", kind: "suppression", subject: rule, message, side: "after", span }
    }),
    ...before.map(({ rule, span }): Difference => {
      const message = `A comment that suppressed ${code(rule)} is gone.`
      return { direction: "tighter", kind: "suppression", subject: rule, message, side: "before", span }
    }),
  ]
}

export interface Accepted {
  /** The baseline itself. */
  readonly file: string
  readonly entries: readonly Entry[]
}

/** Compares the findings that two baselines accept. */
export function baselineChanges(baselines: Sides<Accepted>, cwd: string): Difference[] {
  const keyOf = ({ file, fingerprint }: Entry): string => `${file}\0${fingerprint}`
  const counts = mapSides(
    baselines,
    ({ entries }) => new Map(groupsOf(entries, keyOf).map((same) => [keyOf(same[0]), total(same)])),
  )
  const onlyOn = (side: Side, other: Side): Difference[] => {
    const extra = groupsOf(baselines[side].entries, keyOf)
      .map((same) => ({ ...same[0], count: total(same) - (counts[other].get(keyOf(same[0])) ?? 0) }))
      .filter(({ count }) => count > 0)
    return groupsOf(extra, ({ rule, file }) => `${rule} ${file}`).map((same) => {
      const [{ rule, file }] = same
      const findings = `${total(same)} ${side === "after" ? "more " : ""}${code(rule)} finding${total(same) === 1 ? "" : "s"}`
      const message = `The baseline ${side === "after" ? "now" : "no longer"} accepts ${findings} in ${code(relativePath(cwd, file))}.`
      const direction = side === "after" ? "looser" : "tighter"
      return { direction, kind: "baseline", subject: rule, message, side, span: startOf(baselines[side].file) }
    })
  }
  return [...onlyOn("after", "before"), ...onlyOn("before", "after")]
}

const total = (entries: readonly Entry[]): number => entries.reduce((sum, { count }) => sum + count, 0)
