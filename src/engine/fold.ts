import { LEVELS } from "../config/choices.js"
import { bundlesOf, type Group } from "../policy/groups.js"
import { byPlace } from "./order.js"
import type { Finding, Step } from "./result.js"
import { problemOf } from "./wording.js"

const MOST_NAMED = 50

/**
 * Makes one finding of each long run that has one cause. It comes after suppressions and the baseline, which thus still
 * answer for each place by itself.
 */
export function foldByCause(findings: readonly Finding[], causes: ReadonlyMap<Finding, string>): Finding[] {
  return bundlesOf(findings, (finding) => causes.get(finding) ?? finding)
    .map(folded)
    .sort(byPlace)
}

function folded(bundle: Group<Finding>): Finding {
  const lead = bundle.reduce((best, other) => (rankOf(other) < rankOf(best) ? other : best))
  const others = bundle.filter((finding) => finding !== lead)
  if (others.length === 0) return lead
  return {
    ...lead,
    message: `${problemOf(lead)} The same cause undoes ${others.length} more rules. ${lead.advice}`,
    related: [...lead.related, ...others.slice(0, MOST_NAMED).map(asStep)],
  }
}

/** The most severe speaks for the others, and among equals one in the file that needs the edit. */
const rankOf = ({ severity, file, related }: Finding): number =>
  LEVELS.indexOf(severity) * 2 + Number(file !== related[0]?.file)

function asStep(finding: Finding): Step {
  const { file, line, column, endLine, endColumn } = finding
  return { file, line, column, endLine, endColumn, message: problemOf(finding).replace(/\.$/, "") }
}
