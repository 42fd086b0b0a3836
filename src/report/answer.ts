import type { Answer, Answers, CitedRule } from "../engine/can.js"
import type { Action } from "../facts/permissions.js"
import { defuseCommands, printable } from "./escape.js"
import { paletteOf } from "./palette.js"

const OUTCOMES: Record<Action, string> = { allow: "runs unasked", ask: "waits for a yes", deny: "is refused" }
const COLOURS = { allow: "green", ask: "yellow", deny: "red" } as const
const LABEL_WIDTH = 12

/** The output of `can`: one block for each version of OpenCode. */
export function formatAnswers(answers: Answers, options: { readonly colour: boolean }): string {
  const colours = paletteOf(options.colour)
  const field = (label: string, values: readonly string[]): string[] =>
    values.map((value, index) => `  ${colours.dim((index === 0 ? label : "").padEnd(LABEL_WIDTH))}${printable(value)}`)
  const blocks = (answers.versions ?? [answers]).map((answer) => [
    `${colours.bold(colours[COLOURS[answer.verdict]](answer.verdict))}: ${printable(headline(answers, answer))}`,
    ...field("why", [answer.reason]),
    ...field("decided by", answer.decidedBy ? [describe(answer.decidedBy)] : []),
    ...field("overrode", answer.overrode.toReversed().map(describe)),
    ...field("except", answer.exceptions.map(describe)),
    ...field("caution", cautions(answer)),
    ...field("assumed", [assumption(answer)]),
  ])
  return defuseCommands(`${blocks.map((lines) => lines.join("\n")).join("\n\n")}\n`)
}

function headline({ tool, input }: Answers, { hidden, verdict, agent }: Answer): string {
  if (hidden) return `${tool} is hidden from the ${agent} agent`
  return `${input ? `this ${tool} call` : tool} ${OUTCOMES[verdict]} for the ${agent} agent`
}

function describe({ key, pattern, action, origin, symbolic, agent, file, line }: CitedRule): string {
  const remarks = [
    file === undefined ? "OpenCode's default" : `${file}:${line}`,
    origin === "legacy-tools" && "legacy `tools`",
    origin === "policy" && "policy",
    agent !== undefined && `for ${agent}`,
    symbolic && "holds a variable",
  ]
  return `${key} "${pattern}": ${action}  (${remarks.filter(Boolean).join(", ")})`
}

function cautions({ uncertain, cautions }: Answer): string[] {
  const notes = cautions.map(({ file, line, message }) => `${file}:${line}: ${message}`)
  return uncertain ? ["The answer rests on a variable, or on something that could not be followed.", ...notes] : notes
}

const assumption = ({ opencode, opencodeReason }: Answer): string =>
  `OpenCode ${opencode}.x${opencodeReason ? `, because ${opencodeReason}` : ""}`
