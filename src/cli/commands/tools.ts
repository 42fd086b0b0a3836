import { listOverviews } from "../../engine/overview.js"
import { listTools } from "../../engine/tools.js"
import { toJson } from "../../report/escape.js"
import { formatOverviews } from "../../report/overview.js"
import { formatTools } from "../../report/tools.js"
import type { ProjectFlags } from "../options.js"
import { print, wantsColour, type ExitCode } from "../terminal.js"

export interface ToolsFlags extends ProjectFlags {
  readonly format: "text" | "json"
  readonly summary?: boolean
}

export function runTools(path: string, flags: ToolsFlags): ExitCode {
  const show = <Entry>(projects: Entry[], asText: (projects: Entry[], options: { colour: boolean }) => string): void =>
    print(flags.format === "json" ? toJson({ version: 1, projects }) : asText(projects, { colour: wantsColour() }))
  if (flags.summary) show(listOverviews(path, flags), formatOverviews)
  else show(listTools(path, flags), formatTools)
  return 0
}
