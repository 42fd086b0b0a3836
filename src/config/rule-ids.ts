import { rules } from "../../rules/index.js"
import type { Rule } from "../../rules/rule.js"
import { UsageError } from "../workspace/errors.js"
import { nearest } from "./suggest.js"

/** @throws {UsageError} if no rule has that id. */
export function ruleNamed(id: string): Rule {
  const rule = rules.find((candidate) => candidate.id === id)
  if (rule) return rule
  const meant = nearestRuleId(id)
  throw new UsageError(`There is no rule "${id}".${meant ? ` Did you mean "${meant}"?` : ""}`, [
    "`opencode-lint explain` lists the rules.",
  ])
}

export function nearestRuleId(id: string): string | undefined {
  return nearest(
    id.replace(/^opencode-lint\//, ""), // As ESLint names it.
    rules.map((rule) => rule.id),
  )
}
