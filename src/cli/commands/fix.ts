import { planFixes, type FixPlan } from "../../engine/fix.js"
import type { LintOptions } from "../../engine/lint.js"
import { withSources } from "../../engine/sources.js"
import { bomOf, save } from "../../fixes/save.js"
import { formatDiff } from "../../report/diff.js"
import { count } from "../../report/summary.js"
import { UsageError } from "../../workspace/errors.js"
import { deliverSignals, holdSignals } from "../../workspace/signals.js"
import { withProgress } from "../progress.js"
import { nameOf, print, warn } from "../terminal.js"

export interface FixFlags {
  readonly fix?: boolean
  readonly unsafeFixes?: boolean
  readonly diff?: boolean
}

/** Writes the fixes, or with `--diff` prints them. Returns false when a file that has fixes could not be written. */
export async function runFixes(options: LintOptions, { fix, unsafeFixes = false, diff }: FixFlags): Promise<boolean> {
  if (!fix && !diff) {
    if (unsafeFixes) throw new UsageError("--unsafe-fixes needs --fix to write them, or --diff to show them.")
    return true
  }
  const plan = withProgress((listeners) =>
    withSources({ ...options, ...listeners }, (sourced) => planFixes(sourced, unsafeFixes)),
  )
  const skipped = new Map(plan.skipped)
  if (diff) plan.rewrites.forEach(preview)
  else await saveAll(plan, skipped)
  for (const [file, cause] of skipped) warn(`error: Cannot fix ${nameOf(file)}: ${cause}.`)
  // The counts would be wrong after a failed write, and "Nothing to fix" after a refusal.
  const isSummaryRight = skipped.size === (plan.fixed > 0 ? plan.skipped.size : 0)
  if (isSummaryRight) warn(summaryOf(plan, diff ? "Would fix" : "Fixed"))
  return skipped.size === 0
}

/** Ctrl-C ends the run between two files. A file that cannot be written is added to `skipped`. */
async function saveAll({ rewrites }: FixPlan, skipped: Map<string, string>): Promise<void> {
  const release = holdSignals()
  for (const rewrite of rewrites) {
    const obstacle = save(rewrite)
    if (obstacle) skipped.set(rewrite.file, obstacle)
    await deliverSignals()
  }
  await release()
}

function preview({ file, before, after, mask }: FixPlan["rewrites"][number]): void {
  const bom = before === undefined ? "" : bomOf(file)
  print(formatDiff(nameOf(file), before && bom + mask(before), bom + mask(after)))
}

function summaryOf({ fixed, dropped, rewrites }: FixPlan, verb: string): string {
  const done = `${verb} ${count(fixed, "finding")} in ${count(rewrites.length, "file")}.`
  if (dropped === 0) return rewrites.length === 0 ? "Nothing to fix." : done
  return `${done} Left ${count(dropped, "finding")} whose fix failed or did harm when it was tried.`
}
