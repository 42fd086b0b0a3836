import type { TestExpression } from "unbash"
import type { Site } from "../../evaluate/domain/code.js"
import { meetConditions } from "../../evaluate/domain/conditions.js"
import { ALWAYS, NOTHING } from "../../evaluate/domain/constraints.js"
import { isFixed, repeated } from "../../evaluate/domain/items.js"
import { judge, MAYBE, narrows, negated, type Outcomes, truthOf, verdict } from "../../evaluate/domain/outcomes.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import { FALSE, type Item, SOME_BOOLEAN, stringOf, TRUE, type Value } from "../../evaluate/domain/values.js"
import { capturedFrom } from "../../evaluate/library/text/matching.js"
import { matches, matchesUnknown } from "../../evaluate/library/text/tests.js"
import { compare, numberOf, spelledNumber } from "./arithmetic.js"
import { matchesGlob, type Pattern, posixRegex } from "./patterns.js"
import type { Shell } from "./shell.js"
import { reportSubscript } from "./sinks.js"
import { isSame, madeFrom } from "./texts.js"
import { patternOfWord, textOfWord } from "./words.js"

// `[[ … ]]`, `[ … ]` and `test`. Each gives a status that tells, when it is tested, what the test has shown.

const NUMERIC: Readonly<Record<string, string>> = {
  "-eq": "==",
  "-ne": "!=",
  "-lt": "<",
  "-le": "<=",
  "-gt": ">",
  "-ge": ">=",
}

export const not = (status: Value): Value => verdict(negated(truthOf(status)))

export const and = (shell: Shell, status: Value, next: () => Value): Value =>
  shell.machine.when(status, next, () => FALSE)

export const or = (shell: Shell, status: Value, next: () => Value): Value =>
  shell.machine.when(status, () => TRUE, next)

function unary(shell: Shell, operator: string, operand: Value, site: Site): Value {
  if (operator === "-v") reportSubscript(shell, operand, site)
  if (operator !== "-n" && operator !== "-z") return SOME_BOOLEAN
  return verdict(operator === "-n" ? truthOf(operand) : negated(truthOf(operand)))
}

function matchesRegex(shell: Shell, text: Value, pattern: Pattern, site: Site): Value {
  const { machine, variables } = shell
  const regex = pattern.holes.length ? undefined : posixRegex(pattern.text)
  const groups = regex ? capturedFrom(text, regex) : [repeated(madeFrom([text], `match @${site.node.pos}`))]
  variables.set("BASH_REMATCH", machine.array(groups, site))
  return regex ? verdict(matches(machine, text, regex, site)) : matchesUnknown(text, site)
}

export function evaluateTest(shell: Shell, node: TestExpression): Value {
  const site = shell.siteOf(node)
  switch (node.type) {
    case "TestGroup":
      return evaluateTest(shell, node.expression)
    case "TestNot":
      return node.negations.reduce(not, evaluateTest(shell, node.operand))
    case "TestUnary":
      return unary(shell, node.operator, textOfWord(shell, node.operand), site)
    case "TestLogical": {
      const [first, ...rest] = node.operands
      const combine = node.operator === "&&" ? and : or
      return rest.reduce(
        (status, next) => combine(shell, status, () => evaluateTest(shell, next)),
        first ? evaluateTest(shell, first) : TRUE,
      )
    }
    case "TestBinary": {
      const { operator, right } = node
      const left = textOfWord(shell, node.left)
      if (operator === "=~") return matchesRegex(shell, left, patternOfWord(shell, right), site)
      if (/^[=!]?=$/.test(operator)) {
        const outcomes = matchesGlob(shell.machine, left, patternOfWord(shell, right), site)
        return verdict(operator === "!=" ? negated(outcomes) : outcomes)
      }
      const [other, comparison] = [textOfWord(shell, right), NUMERIC[operator]]
      return comparison
        ? verdict(compare(comparison, numberOf(shell, left, site), numberOf(shell, other, site)))
        : SOME_BOOLEAN
    }
  }
}

/** Unlike `[[`, `test` evaluates nothing, and fails on text that is no number. */
function comparesNumbers(operator: string, left: Value, right: Value): Outcomes {
  const isNumber = (text: Value): Outcomes =>
    judge(text, (option) => (option.kind === "taint" ? narrows(option, { chosen: true }, NOTHING) : MAYBE))
  const { yes, no } = compare(operator, spelledNumber(left), spelledNumber(right))
  return { yes: yes && [left, right].map((text) => isNumber(text).yes ?? ALWAYS).reduce(meetConditions, yes), no }
}

function testWords(shell: Shell, words: readonly Value[], site: Site): Value {
  const [first, second, third] = words.map((word) => refresh(word))
  const operator = stringOf(second) ?? ""
  if (!first) return FALSE
  if (!second) return verdict(truthOf(first))
  if (third && words.length === 3) {
    const comparison = NUMERIC[operator]
    if (comparison) return verdict(comparesNumbers(comparison, first, third))
    if (/^[=!]?=$/.test(operator))
      return verdict(operator === "!=" ? negated(isSame(first, third, site)) : isSame(first, third, site))
  }
  const at = (name: string): number => words.findIndex((word, index) => index > 0 && stringOf(word) === name)
  const joiner =
    words.length > 2 && !words.some((word) => stringOf(word) === "(")
      ? [at("-o"), at("-a")].find((index) => index > 0)
      : undefined
  if (joiner !== undefined) {
    const combine = stringOf(words[joiner]) === "-o" ? or : and
    return combine(shell, testWords(shell, words.slice(0, joiner), site), () =>
      testWords(shell, words.slice(joiner + 1), site),
    )
  }
  if (stringOf(first) === "!") {
    const status = testWords(shell, words.slice(1), site)
    // Text that is no number fails with or without the `!`, so this failure shows nothing.
    const isNumeric = words.length === 4 && (stringOf(third) ?? "") in NUMERIC
    return isNumeric ? verdict({ yes: truthOf(status).no, no: truthOf(status).yes && ALWAYS }) : not(status)
  }
  return words.length === 2 ? unary(shell, stringOf(first) ?? "", second, site) : SOME_BOOLEAN
}

/** Where the shell may split a word, the model can add `-o` and so pass any test. */
export const runTest = (shell: Shell, words: readonly Item[], site: Site): Value =>
  isFixed(words) ? testWords(shell, words, site) : SOME_BOOLEAN
