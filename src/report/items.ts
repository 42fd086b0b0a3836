import { rules } from "../../rules/index.js"
import { LEVELS } from "../config/choices.js"
import type { Finding } from "../engine/result.js"
import { groupsOf, type Group } from "../policy/groups.js"

/** What the text report shows as one entry. */
export interface Item {
  /** The most dangerous finding, which is shown in full. */
  readonly lead: Finding
  /** The other findings with its cause: its fix clears them too. */
  readonly cleared: readonly Finding[]
  /** The same mistake in other places, where the same fix has to be made again: one group for each cause. */
  readonly repeats: readonly Group<Finding>[]
}

const SECURITY_SEVERITY = new Map(rules.map(({ id, securitySeverity }) => [id, securitySeverity]))

const dangerOf = ({ rule }: Finding): number => SECURITY_SEVERITY.get(rule) ?? 0

/** By level, then by the harm that the rule stands for. Findings of equal danger keep their order. */
const byDanger = (a: Finding, b: Finding): number =>
  LEVELS.indexOf(a.severity) - LEVELS.indexOf(b.severity) || dangerOf(b) - dangerOf(a)

/** Every finding is in exactly one item, and the most dangerous item comes first. */
export function itemsOf(findings: readonly Finding[]): Item[] {
  const causes = groupsOf(findings.toSorted(byDanger), ({ cause }) => cause)
  return groupsOf(causes, mistakeOf).map(([[lead, ...cleared], ...repeats]) => ({ lead, cleared, repeats }))
}

const CODE = /`[^`]*`/g

/** The names and the code that a text quotes. */
export const namesIn = (text: string): string[] => text.match(CODE) ?? []

/** What is left of a text without them. */
export const proseOf = (text: string): string => text.replace(CODE, "")

/** Only the lead's trace is shown, and it would not help to find a flow in another file. */
function mistakeOf([{ project, rule, advice, trace, file }]: Group<Finding>): string {
  return JSON.stringify([project, rule, proseOf(advice), trace && file])
}
