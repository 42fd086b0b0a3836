import { can } from "../../engine/can.js"
import { formatAnswers } from "../../report/answer.js"
import { toJson } from "../../report/escape.js"
import type { ProjectFlags } from "../options.js"
import { print, wantsColour, type ExitCode } from "../terminal.js"

export interface CanFlags extends ProjectFlags {
  readonly format: "text" | "json"
  readonly agent?: string
  readonly dir?: string
}

/** Any answer is a success: the verdict is in the output, not in the exit code. */
export function runCan(tool: string, input: string | undefined, flags: CanFlags): ExitCode {
  const answers = can({ ...flags, tool, input })
  print(flags.format === "json" ? toJson(answers) : formatAnswers(answers, { colour: wantsColour() }))
  return 0
}
