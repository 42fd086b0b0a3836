import type { ModelPart, Text } from "../../evaluate/text.js"
import type { Hazard } from "../../facts/tool.js"
import { flatMap } from "../../util/quick.js"
import { allows, failedGuard, quoting, type Attempt } from "../guards.js"
import { canHold, canStartWith, isModel, itemsOf, LETTERS, slotsOf, type Slot } from "../parts.js"
import type { Program } from "../programs/program.js"
import type { Action, Scan } from "../scan.js"
import { isTail, type Argument } from "./arguments.js"

type Position = Extract<Hazard, { kind: "option" }>["position"]

/** The whole command line, which shows whether the model writes one word of it or any number. */
export interface Line {
  readonly words: readonly Text[]
  /** The model text that a shell splits at spaces. */
  readonly splitting: ReadonlySet<ModelPart>
}

const ATTEMPTS: readonly Attempt[] = [
  {
    is: (check) => allows(check) && check.kind === "pattern",
    name: quoting("The pattern"),
    flaw: "admits a leading dash",
  },
  {
    is: (check) => check.kind === "exists",
    name: "The existence test",
    flaw: "does not help, because a file's name can start with a dash",
  },
]

export function exposeOptions(scan: Scan, action: Action, argument: Argument, line: Line): void {
  const { program, name, word, afterSeparator } = argument
  if (program.harmless || !argument.optionsOpen || !word.some(isModel)) return
  const { separator: known = "--", example } = program
  const separator = known.startsWith("--") ? known : undefined
  for (const slot of slotsOf(word, "option")) {
    if (!canHold(slot.part, LETTERS)) continue
    const splits = line.splitting.has(slot.part) && canHold(slot.part, "-")
    for (const position of [splits ? ("words" as const) : undefined, positionOf(slot, argument, line)]) {
      if (!position) continue
      const guard = position !== "name" && !splits ? failedGuard(slot.part, ATTEMPTS) : undefined
      scan.expose(
        action,
        slot.part,
        { kind: "option", program: name, position, separator, afterSeparator, example },
        guard,
      )
    }
  }
}

function positionOf({ part, before }: Slot, { role, isOperand }: Argument, line: Line): Position | undefined {
  if ((role === "option-name" || role === "setting") && !before.includes("=")) return "name"
  const readsOptionsHere = isOperand && !role.endsWith("-line")
  if (!readsOptionsHere || before !== "" || !canStartWith(part, "-") || part.limits.fixedHost) return undefined
  return isList(part, line.words) ? "list" : "operand"
}

/** A list of unknown length, or a text that the code has split, shows as neighbouring words from one argument. */
function isList({ argument }: ModelPart, words: readonly Text[]): boolean {
  const isFromArgument = ([first]: Text = []): boolean => first?.kind === "model" && first.argument === argument
  return words.some((word, index) => isFromArgument(word) && isFromArgument(words[index + 1]))
}

/** A model that writes the subcommand, and as many words after it as it likes, can pick one that runs a command. */
export function exposeSubcommand(
  scan: Scan,
  action: Action,
  { program, name, word, tail }: Argument,
  line: Line,
): void {
  const [example] = commandRunners(program)
  const isOpenEnded = (part: ModelPart): boolean => line.splitting.has(part) || isList(part, line.words)
  const parts = flatMap([word, ...tail], (each) => slotsOf(each, "shell")).map(({ part }) => part)
  const [chooser] = parts
  if (example && chooser && canHold(chooser, LETTERS) && parts.some(isOpenEnded)) {
    scan.expose(action, chooser, { kind: "subcommand", program: name, example })
  }
}

/** The subcommands that take a command or code as an operand, such as `bisect run`. */
function commandRunners({ subcommands = {} }: Program): string[] {
  return flatMap(Object.entries(subcommands), ([names, row]) => {
    const [name = ""] = itemsOf(names)
    const operands = flatMap([row, ...Object.values(row.modes ?? {})], (form) => form.operands ?? [])
    const runs = operands.some((role) => isTail(role) || role === "shell" || role === "code")
    return runs ? [name] : commandRunners(row).map((inner) => `${name} ${inner}`)
  })
}
