import fc from "fast-check"
import { expect, it } from "vitest"
import { matchesWildcard } from "../../src/opencode/wildcard.js"
import { findOverrides } from "../../src/policy/overrides.js"
import { isLooser } from "../../src/policy/rulebook.js"
import { findViolations } from "../../src/policy/team/violations.js"
import { analyseFiles } from "../support/index.js"
import { permission, permissions } from "./support.js"

// The rules' answers are compared with trying every short input on the plain evaluator.
const seeded = { seed: 11, numRuns: 120 }
const action = fc.constantFrom("allow", "ask", "deny")
const pattern = fc.string({ unit: fc.constantFrom(..."ab**?"), minLength: 1, maxLength: 3 })
const rules = fc.uniqueArray(fc.tuple(pattern, action), {
  minLength: 1,
  maxLength: 5,
  selector: ([written]) => written,
})

const textsUpTo = (length) =>
  length === 0 ? [""] : ["", ...textsUpTo(length - 1).flatMap((rest) => [..."abc"].map((first) => first + rest))]
const INPUTS = textsUpTo(5)

function analyse(written, opencode) {
  const files =
    opencode === 1
      ? permission({ skill: Object.fromEntries(written) })
      : permissions(...written.map((rule) => ["skill", ...rule]))
  const project = analyseFiles(files, { opencode })
  return { project, verdictOn: (input) => project.access.match(project.permissions.agents[0], "skill", input) }
}

const forAnyRules = (check, ...more) => fc.assert(fc.property(rules, fc.constantFrom(1, 2), ...more, check), seeded)

it("an overridden rule decides no input, and its witness gets the verdict that the message gives", () => {
  forAnyRules((written, opencode) => {
    const { project, verdictOn } = analyse(written, opencode)
    for (const { rule, outcome } of findOverrides(project)) {
      expect(INPUTS.filter((input) => verdictOn(input).decidedBy === rule)).toEqual([])
      expect(matchesWildcard(rule.pattern, outcome.input)).toBe(true)
      expect(verdictOn(outcome.input).decidedBy).toBe(outcome.rule)
      expect(outcome.rule.action).not.toBe(rule.action)
    }
  })
})

it("a rule that never decides, and whose verdict no input gets, is reported", () => {
  forAnyRules((written, opencode) => {
    const { project, verdictOn } = analyse(written, opencode)
    const reported = findOverrides(project).map(({ rule }) => rule)
    for (const [rank, rule] of project.permissions.written.entries()) {
      const own = INPUTS.filter((input) => matchesWildcard(rule.pattern, input))
      const isSaidAgain = written.slice(rank + 1).some(([, later]) => later === rule.action)
      if (!isSaidAgain && own.every((input) => verdictOn(input).action !== rule.action))
        expect(reported).toContain(rule)
    }
  })
})

it("a policy is broken exactly when some input gets a looser verdict", () => {
  forAnyRules(
    (written, opencode, limited, limit) => {
      const { project, verdictOn } = analyse(written, opencode)
      const isBroken = INPUTS.some(
        (input) => matchesWildcard(limited, input) && isLooser(verdictOn(input).action, limit),
      )
      const violations = findViolations(project, { calls: { skill: { [limited]: limit } } })
      expect(violations.some(({ agents }) => agents.includes("build"))).toBe(isBroken)
    },
    pattern,
    fc.constantFrom("ask", "deny"),
  )
})
