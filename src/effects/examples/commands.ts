import type { Quoting } from "../../facts/tool.js"
import type { Arrival, Attack, Target } from "./attack.js"
import { framed } from "./frames.js"

const SUBSTITUTIONS = ["$(id)", "`id`"]
/** A comment takes away the rest of the line, which might make it a syntax error. */
const SEPARATORS = ["; id #", "| id #", "& id #", "\nid #"]

const leaving = (quote: string, payloads: readonly string[]): string[] =>
  payloads.map((payload) => quote + payload + (SUBSTITUTIONS.includes(payload) ? quote : ""))

const PAYLOADS: Record<Quoting, readonly string[]> = {
  none: [...SUBSTITUTIONS, ...SEPARATORS],
  single: leaving("'", [...SUBSTITUTIONS, ...SEPARATORS]),
  double: [...SUBSTITUTIONS, ...leaving('"', SEPARATORS)],
  "here-document": SUBSTITUTIONS,
  "literal-here-document": [],
}

const PROGRAM = "whoami"

/** Only `$(…)` means the same in PowerShell, and nothing here does in `cmd`. */
function runs(payload: string, { hazard, before, after }: Arrival): boolean {
  if (hazard.kind !== "shell-text" || !PAYLOADS[hazard.quoting].includes(payload) || before.endsWith("\\")) return false
  if (/^(?:cmd|pwsh|powershell)/i.test(hazard.via ?? "")) return payload === "$(id)" && !/^cmd/i.test(hazard.via ?? "")
  // A separator needs a command before it, and a comment must not swallow a closing bracket or keyword.
  return !payload.endsWith("#") || (/[^\s;&|(]\s*$/.test(before) && !/[)}\n]|\b(?:done|fi|esac)\b/.test(after))
}

function inShellText(quoting: Quoting, { checks, constants: [word] }: Target): Attack[] {
  return PAYLOADS[quoting].flatMap((payload) =>
    framed(`x${payload}`, checks, word ? `${word} ` : "").map((sent) => ({
      payload,
      sent,
      works: (arrival: Arrival) => runs(payload, arrival),
    })),
  )
}

const AS_PROGRAM: Attack = {
  payload: PROGRAM,
  sent: PROGRAM,
  works: ({ hazard: { kind }, before, after }) =>
    (kind === "command" || kind === "program") && /(?:^|\s)$/.test(before) && /^(?:\s|$)/.test(after),
}

const AS_RAW_OBJECT: readonly Attack[] = (["none", "single"] as const).map((quoting) => {
  const [payload = ""] = PAYLOADS[quoting]
  return { payload, sent: { raw: payload }, works: (arrival) => runs(payload, arrival) }
})

const OPTION = "--help"

const asOption = (sent: string): Attack => ({
  payload: OPTION,
  sent,
  works: ({ hazard, before, after }) =>
    hazard.kind === "option" &&
    hazard.position !== "name" &&
    (hazard.position === "words" ? /(?:^|\s)$/.test(before) : true) &&
    /^(?:[\s'"]|$)/.test(after),
})

/** The attacks on a shell or on a program's arguments. */
export function commandAttacks(target: Target): readonly Attack[] {
  const { hazard, checks, constants } = target
  switch (hazard.kind) {
    case "shell-text":
      return inShellText(hazard.quoting, target)
    case "command":
      return [...(constants.length > 0 ? [] : [AS_PROGRAM]), ...inShellText("none", target)]
    case "program":
      return [AS_PROGRAM]
    case "raw-object":
      return AS_RAW_OBJECT
    case "option":
      return [OPTION, ...(hazard.position === "words" ? framed(`x ${OPTION}`, checks) : [])].map(asOption)
    default:
      return []
  }
}
