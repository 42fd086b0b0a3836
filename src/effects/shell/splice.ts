import type { ModelPart } from "../../evaluate/text.js"
import type { FailedGuard, Quoting } from "../../facts/tool.js"
import { allows, denies, failedGuard, quoting, type Attempt } from "../guards.js"
import { canHold, canHoldUndoubled, canHoldUnescaped, isFree } from "../parts.js"
import type { Splice } from "./lex.js"

/** `none` is for libraries that split a line into words and start no shell. */
export type Shell = "posix" | "powershell" | "cmd" | "none"

/** The characters that end the word, or start a command inside it. */
const SPECIAL: Record<Quoting, string> = {
  none: ";&|<>$`\n'\"\\",
  single: "'",
  double: '"$`',
  "here-document": "$`\n",
  "literal-here-document": "\n",
}

const SPECIAL_TO_CMD = '&|<>^%"\n'

const ATTEMPTS: readonly Attempt[] = [
  {
    is: (check) => allows(check) && (check.kind === "part-allow-list" || check.on === "first-word"),
    name: "The allow-list",
    flaw: "checks only the first word, so `;`, `&&`, `|` or `$(…)` can add any command after it",
  },
  {
    is: (check) => check.kind === "json",
    name: "`JSON.stringify`",
    flaw: "is not shell quoting: `$(…)` and backticks still run between its double quotes",
  },
  {
    is: (check) => allows(check) && check.kind === "prefix",
    name: "The `startsWith` test",
    flaw: "checks only how the text begins, and any command can follow",
  },
  {
    is: (check) => allows(check) && check.kind === "pattern",
    name: quoting("The pattern"),
    flaw: "admits shell syntax: it has to match the whole text, with no `m` flag, and only harmless characters",
  },
  {
    is: (check, operand) => denies(check) && (check.operand === undefined || /[;&|`$<>]|\brm\b|sudo/.test(operand)),
    name: "The deny-list",
    flaw: "misses other shell syntax, and a newline, `$(…)` or a backtick is enough",
  },
  {
    is: (check, operand) => check.kind === "replace" && /[;&|`'"]/.test(operand),
    name: "The escaping",
    flaw: "leaves characters that the shell acts on at this place",
  },
  {
    is: (check) => check.kind === "exists",
    name: "The existence test",
    flaw: "does not help, because a file's name can hold shell syntax too",
  },
]

const TEST_OF_TRIMMED: Attempt = {
  is: (check) => check.kind === "pattern",
  name: "The test",
  flaw: "looks at a trimmed copy, so the text itself can start with a newline, after which the rest is a command",
}

export const shellGuard = (part: ModelPart): FailedGuard | undefined =>
  failedGuard(part, part.limits.breaksOnlyAtEdges && !canHold(part, ";&|`$") ? [TEST_OF_TRIMMED] : ATTEMPTS)

export function addsShellSyntax({ part, quoting }: Splice, shell: Shell): boolean {
  if (shell === "none" || !isFree(part, "shell")) return false
  if (shell === "cmd") return canHold(part, quoting === "double" ? '"%' : SPECIAL_TO_CMD)
  if (shell === "powershell") {
    return quoting === "single" ? canHoldUndoubled(part, "'") : canHold(part, `${SPECIAL[quoting]}(`)
  }
  if (part.limits.shellWord) return quoting !== "none" && canHold(part, SPECIAL[quoting])
  if (quoting === "single") return !part.limits.singleQuotesEscaped && canHold(part, "'")
  if (quoting === "literal-here-document") return canHold(part, "\n")
  return canHoldUnescaped(part, SPECIAL[quoting])
}

/** Whether the text can add words of its own to the command. */
export const splitsIntoWords = ({ part, quoting }: Splice): boolean =>
  quoting === "none" && !part.limits.shellWord && canHoldUnescaped(part, " \t")
