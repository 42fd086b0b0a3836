import { matchesWildcard } from "../../opencode/wildcard.js"
import { askedKeys } from "../behaviour.js"
import { rulebooks } from "../rulebook.js"
import { sampleOf } from "../wildcards/sample.js"
import { code } from "../wording.js"
import { writeAs, type PatternCheck, type PatternMistake, type Suspect } from "./mistake.js"

/** Commands that do their harm with operands, so that a rule on the bare command cannot be what was meant. */
const TAKES_OPERANDS =
  /^(sudo|rm( -\w+)?|rmdir|mv|cp|dd|mkfs|chmod|chown|kill|pkill|curl|wget|ssh|scp|rsync|npx|docker|kubectl( \w+)?|terraform (apply|destroy)|(npm|pnpm|yarn|bun|pip|cargo) (install|add|publish)|git (push|commit|reset|rebase|checkout|clean|merge)( --?[\w-]+)?)$/

/** Task names such as `test:unit` hold a real colon. */
const COLON_STAR =
  /^(?!.*\brun\b|(?:yarn|pnpm|bun|rake|rails|mvn|gradle|task|just|mise|make|nx|turbo|php|composer|bin\/|bundle|\.\/))([\w -]+):\*$/

const SHELL_WORDS = /^(cd|export|declare|local|readonly|unset|pushd|popd)\b/

export const COMMAND_CHECKS: readonly PatternCheck[] = [
  strayBlank,
  severalCommands,
  colonStar,
  bareCommand,
  neverChecked,
]

function strayBlank({ rule: { pattern } }: Suspect): PatternMistake | undefined {
  const trimmed = pattern.trim()
  if (trimmed === pattern || trimmed === "") return undefined
  const meant = pattern.endsWith(" ") && !trimmed.endsWith("*") ? `${trimmed} *` : trimmed
  return {
    why: "never matches: a command is checked without the spaces around it",
    ...writeAs(meant),
  }
}

function severalCommands({ project, rule }: Suspect): PatternMistake | undefined {
  const unquoted = rule.pattern.replace(/"[^"]*"|'[^']*'|\\./g, "")
  // Inside `$(…)`, or as the operand of a program that takes code, an operator stays in the checked text.
  if (/\$\(|`|<<| -[ce] |^\*?(eval|ssh|psql|mysql|sqlite3)\b/.test(unquoted)) return undefined
  const operator = /&&|\|\||(?<!>)\||;/.exec(unquoted)?.[0]
  const isAskedUnsplit = project.toolset.tools.some((tool) => askedKeys(tool).includes(rule.key))
  if (operator === undefined || isAskedUnsplit) return undefined
  return {
    why: `cannot match that line: it is split at ${code(operator)}, and each command is checked alone`,
    advice: "Write a rule for each single command in its place, such as `sh *` for `curl … | sh`.",
  }
}

function colonStar({ rule }: Suspect): PatternMistake | undefined {
  const command = COLON_STAR.exec(rule.pattern)?.[1]
  if (command === undefined) return undefined
  return {
    why: `misses ${code(command)}: the colon is matched as a letter`,
    ...writeAs(`${command} *`),
  }
}

function bareCommand({ rule, book }: Suspect): PatternMistake | undefined {
  if (rule.action === "allow" || !TAKES_OPERANDS.test(rule.pattern)) return undefined
  const meant = `${rule.pattern} *`
  const sample = sampleOf(meant, "command")
  const missed = sample === rule.pattern ? `${sample} example` : sample
  const instead = book.decide(rule.key, missed)
  if (instead?.action !== "allow" || instead.pattern.startsWith(rule.pattern)) return undefined
  return {
    why: `matches only the command with no arguments, so ${code(missed)} is allowed`,
    ...writeAs(meant, ", which matches with and without arguments"),
    partial: true,
  }
}

/** Some of the shell's own words never reach the rules. Which ones is left to the model of OpenCode. */
function neverChecked({ project, rule }: Suspect): PatternMistake | undefined {
  if (rule.action === "allow" || !SHELL_WORDS.test(rule.pattern)) return undefined
  const command = sampleOf(rule.pattern, "command").replace(/^\w+$/, "$& x")
  const books = rulebooks(project)
  const agent = books.agents.find((one) => books.of(one).decide(rule.key, command) === rule)
  const isReplaced = project.toolset.tools.some(({ id }) => id === rule.key)
  if (!agent || isReplaced || !matchesWildcard(rule.pattern, command)) return undefined
  if (project.access.call(agent, rule.key, command).action !== "allow") return undefined
  return { why: `is never consulted: ${code(command)} is not checked against the rules`, advice: "Remove it." }
}
