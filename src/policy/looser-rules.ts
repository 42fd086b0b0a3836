import type { PermissionRule } from "../facts/permissions.js"
import type { Dialect } from "../facts/project.js"
import { RuleIndex } from "./rule-index.js"
import { isLooser, Rulebook, subjectOf } from "./rulebook.js"
import { isCatchAll, type Query, type Search } from "./wildcards/search.js"

/** The rules before a change and after it. */
export type Books = readonly [before: Rulebook, after: Rulebook]

/** A rule of the later book, and a stricter one of the earlier book. Whether any input meets both is still open. */
export interface RulePair {
  readonly rule: PermissionRule
  readonly limit: PermissionRule
}

export const ANY_INPUT: Query = { all: [], none: [] }

/** How many rules may stand in the way of one search before it gives up. */
const MOST_DETOURS = 64
/** A stretch of more rules than this is worth loading the library that finds the unchanged ones in it. */
const FEW_RULES = 32
const MOST_EDITS = 500

export const textOf = ({ key, pattern, action }: PermissionRule): string => `${key}\0${pattern}\0${action}`

/** The rules of both lists that are not in a sequence which the two share. */
export function changedPart(one: readonly PermissionRule[], other: readonly PermissionRule[]): Set<PermissionRule> {
  const [a, b] = [one.map(textOf), other.map(textOf)]
  const shortest = Math.min(a.length, b.length)
  let start = 0
  while (start < shortest && a[start] === b[start]) start++
  let end = 0
  while (start + end < shortest && a.at(-1 - end) === b.at(-1 - end)) end++
  const [old, next] = [one.slice(start, one.length - end), other.slice(start, other.length - end)]
  if (shortest - start - end <= FEW_RULES) return new Set([...old, ...next])
  const { diffArrays } = require("diff") as typeof import("diff")
  const comparator = (x: PermissionRule, y: PermissionRule): boolean =>
    x.pattern === y.pattern && x.action === y.action && x.key === y.key
  const edits = diffArrays(old, next, { comparator, maxEditLength: MOST_EDITS })
  return new Set(edits?.flatMap(({ added, removed, value }) => (added || removed ? value : [])) ?? [...old, ...next])
}

/** A rule with a variable counts as `can` shows it: with its text as written, and an unknown action as `ask`. */
export function bookOf(rules: readonly PermissionRule[], opencode: Dialect): Rulebook {
  const plain = rules.map((rule) => (rule.symbolic ? { ...rule, symbolic: false } : rule))
  return new Rulebook(plain, new RuleIndex(plain, (key) => subjectOf(opencode, key)), opencode)
}

/** The rules of one key that can still decide something. */
export function sinceCatchAll(rules: readonly PermissionRule[]): PermissionRule[] {
  const start = rules.findLastIndex(({ pattern }) => isCatchAll(pattern))
  return rules.slice(Math.max(start, 0))
}

/** Two rules that kept their order decide no input differently, so only pairs with a changed one are given. */
export function* looserPairs([before, after]: Books, key: string): Iterable<RulePair> {
  const changed = changedPart(before.under(key), after.under(key))
  const limits = sinceCatchAll(before.under(key)).filter(({ action }) => action !== "allow")
  const changedLimits = limits.filter((rule) => changed.has(rule))
  for (const rule of sinceCatchAll(after.under(key))) {
    for (const limit of changed.has(rule) ? limits : changedLimits) {
      if (isLooser(rule.action, limit.action)) yield { rule, limit }
    }
  }
}

/** An input that `rule` decides after the change, and that `limit` or a rule as strict decided before it. */
export function inputDecidedBy(
  { rule, limit }: RulePair,
  [before, after]: Books,
  key: string,
  among = ANY_INPUT,
): Search {
  const except = [...among.none]
  for (let detours = 0; detours < MOST_DETOURS; detours++) {
    const found = after.searchDecidedBy(rule, key, [limit.pattern, ...among.all], except)
    if (typeof found === "string") return found
    const decider = before.decide(key, found.text) ?? limit
    if (isLooser(rule.action, decider.action)) return found
    except.push(decider.pattern)
  }
  return "undecided"
}
