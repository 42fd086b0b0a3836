import type { Text } from "../../evaluate/text.js"
import { allows, failedGuard, quoting, type Attempt } from "../guards.js"
import { canHold, canStartWith, slotsOf, type Slot } from "../parts.js"
import type { CommandSyntax } from "../programs/program.js"
import type { Action, Scan } from "../scan.js"

interface Syntax {
  /** A word that runs a command, for the message. */
  readonly example: string
  readonly isReachedBy: (slot: Slot) => boolean
}

const SYNTAXES: Record<CommandSyntax, Syntax> = {
  // A variable's value is expanded for every recipe, and most recipes then hand it to a shell without quotes.
  "make-goal": {
    example: "X=$(shell …)",
    isReachedBy: ({ part, before }) => canHold(part, before.includes("=") ? "$;&|`\n" : "="),
  },
  // Perl opens these with the two-argument `open`, even where the name is an absolute path.
  "perl-file": {
    example: "command|",
    isReachedBy: ({ part, before, after }) =>
      (after === "" && canHold(part, "|")) || (before === "" && canStartWith(part, "|> \t")),
  },
  "editor-file": { example: "+!command", isReachedBy: ({ part, before }) => before === "" && canStartWith(part, "+") },
  "tmux-format": { example: "#(command)", isReachedBy: ({ part }) => canHold(part, "#") && canHold(part, "(") },
}

const ATTEMPTS: readonly Attempt[] = [
  {
    is: (check) => allows(check) && check.kind === "pattern",
    name: quoting("The pattern"),
    flaw: "admits that syntax",
  },
]

export function exposeCommandSyntax(
  scan: Scan,
  action: Action,
  word: Text,
  syntax: CommandSyntax,
  program: string,
): void {
  const { example, isReachedBy } = SYNTAXES[syntax]
  for (const { part } of slotsOf(word, "shell").filter(isReachedBy)) {
    scan.expose(action, part, { kind: "command-syntax", program, example }, failedGuard(part, ATTEMPTS))
  }
}
