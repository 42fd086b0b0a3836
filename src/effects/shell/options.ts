import type { ModelPart } from "../../evaluate/text.js"
import type { Hazard } from "../../facts/tool.js"
import { allows, failedGuard, quoting, type Attempt } from "../guards.js"
import { canHold, canStartWith, isModel, LETTERS, slotsOf, type Slot } from "../parts.js"
import type { Action, Scan } from "../scan.js"
import type { Argument } from "./arguments.js"

type Position = Extract<Hazard, { kind: "option" }>["position"]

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

/** `splitting` holds the model text that a shell splits at spaces. */
export function exposeOptions(scan: Scan, action: Action, argument: Argument, splitting: ReadonlySet<ModelPart>): void {
  const { program, name, word } = argument
  if (program.harmless || !argument.optionsOpen || !word.some(isModel)) return
  const separator = program.separator === "none" ? undefined : (program.separator ?? "--")
  for (const slot of slotsOf(word, "option")) {
    if (!canHold(slot.part, LETTERS)) continue
    const splits = splitting.has(slot.part) && canHold(slot.part, "-")
    for (const position of [splits ? ("words" as const) : undefined, positionOf(slot, argument)]) {
      if (!position) continue
      const hazard = { kind: "option", program: name, position, separator, example: program.example } as const
      scan.expose(
        action,
        slot.part,
        hazard,
        position === "operand" && !splits ? failedGuard(slot.part, ATTEMPTS) : undefined,
      )
    }
  }
}

function positionOf({ part, before }: Slot, { role, isOperand }: Argument): Position | undefined {
  if ((role === "option-name" || role === "setting") && !before.includes("=")) return "name"
  const readsOptionsHere = isOperand && !role.endsWith("-line")
  return readsOptionsHere && before === "" && canStartWith(part, "-") && !part.limits.fixedHost ? "operand" : undefined
}
