import type { Action, Agent, Check, PermissionRule, Verdict } from "../../facts/permissions.js"
import { remember } from "../../util/remember.js"
import { withWildVariables } from "../config/variables.js"
import { matchesWildcard } from "../wildcard.js"
import { rulesByKey } from "./by-key.js"

export const STRICTNESS: Record<Action, number> = { allow: 0, ask: 1, deny: 2 }
const PARTICIPLES: Record<Action, string> = { allow: "is allowed", ask: "needs a yes", deny: "is denied" }

/** Of equally strict verdicts, the first. */
export const strictest = (verdicts: readonly Verdict[]): Verdict | undefined =>
  verdicts.reduce<Verdict | undefined>((a, b) => (a && STRICTNESS[a.action] >= STRICTNESS[b.action] ? a : b), undefined)

export const loosest = (verdicts: readonly Verdict[]): Verdict | undefined =>
  verdicts.reduce<Verdict | undefined>((a, b) => (a && STRICTNESS[a.action] <= STRICTNESS[b.action] ? a : b), undefined)

/** A verdict that no rule decides. */
export const unruled = (action: Action, reason: string): Verdict => ({ action, hidden: false, reason, overrode: [] })

/** Evaluates agents' lists of rules: the last one that matches both key and subject wins. */
export class Rules {
  private readonly byKey = new WeakMap<Agent, ReturnType<typeof rulesByKey>>()

  /** `patternOf` gives a rule's pattern with the home folder filled in. */
  constructor(
    private readonly policies: readonly PermissionRule[],
    private readonly patternOf: (rule: PermissionRule) => string,
  ) {}

  match(agent: Agent, check: Check): Verdict {
    const rules = this.under(agent, check.key)
    const matches = (rule: PermissionRule): boolean => matchesWildcard(this.patternOf(rule), check.subject)
    const mayMatch = (rule: PermissionRule): boolean =>
      matchesWildcard(withWildVariables(rule.key), check.key) &&
      matchesWildcard(withWildVariables(this.patternOf(rule)), check.subject)
    const ruled = rules.findLastIndex(matches)
    const policy = rules[ruled]?.action === "deny" ? undefined : this.blockingPolicy(check)
    const decidedBy = policy ?? rules[ruled]
    const action = decidedBy?.action ?? "ask"
    const under = check.subject === "*" ? `\`${check.key}\`` : `\`${check.subject}\` under \`${check.key}\``
    return {
      action,
      hidden: false,
      reason: `${under} ${PARTICIPLES[action]}${policy ? " by a policy, which outranks every rule" : ""}.`,
      decidedBy,
      check,
      // Most callers want only the action, so these two scan the list when they are read.
      get overrode() {
        return rules.slice(0, policy ? undefined : ruled).filter(matches)
      },
      get uncertain() {
        const deciding = Math.max(0, agent.rules.lastIndexOf(rules[ruled] as PermissionRule))
        return agent.rules.slice(deciding).some((rule) => rule.symbolic && mayMatch(rule))
      },
    }
  }

  /** A tool is hidden when the last rule for its key, whatever its pattern, is a deny of exactly `*`. */
  hiding(agent: Agent, key: string): Verdict | undefined {
    const rules = this.under(agent, key)
    const decidedBy = rules.at(-1)
    if (decidedBy?.pattern !== "*" || decidedBy.action !== "deny") return undefined
    const reason = `The last rule for \`${key}\` denies everything, so the tool is not offered to the model.`
    return { action: "deny", hidden: true, reason, decidedBy, overrode: rules.slice(0, -1) }
  }

  private blockingPolicy({ key, subject }: Check): PermissionRule | undefined {
    const policy = this.policies.findLast(({ pattern }) => matchesWildcard(pattern, `${key}:${subject}`))
    return policy?.action === "deny" ? policy : undefined
  }

  private under(agent: Agent, key: string): readonly PermissionRule[] {
    return remember(this.byKey, agent, () => rulesByKey(agent.rules))(key)
  }
}
