import type { PermissionRule } from "../../facts/permissions.js"
import { remember } from "../../util/remember.js"
import { matchesWildcard, withSlashes } from "../wildcard.js"

/** Gives the rules of a list that apply to a key, in order. Only the keys with a wildcard are tried one by one. */
export function rulesByKey(rules: readonly PermissionRule[]): (key: string) => readonly PermissionRule[] {
  const plain = new Map<string, [rank: number, rule: PermissionRule][]>()
  const wild: [rank: number, rule: PermissionRule][] = []
  for (const entry of rules.entries()) {
    const { key } = entry[1]
    const list = /[*?]/.test(key) ? wild : remember(plain, withSlashes(key), () => [])
    list.push(entry)
  }
  const known = new Map<string, readonly PermissionRule[]>()
  return (key) =>
    remember(known, key, () =>
      [...(plain.get(withSlashes(key)) ?? []), ...wild.filter(([, rule]) => matchesWildcard(rule.key, key))]
        .sort(([one], [other]) => one - other)
        .map(([, rule]) => rule),
    )
}
