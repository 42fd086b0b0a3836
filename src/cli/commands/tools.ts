import { listTools } from "../../engine/tools.js"
import { toJson } from "../../report/escape.js"
import { formatTools } from "../../report/tools.js"
import type { ProjectFlags } from "../options.js"
import { print, wantsColour, type ExitCode } from "../terminal.js"

export interface ToolsFlags extends ProjectFlags {
  readonly format: "text" | "json"
}

export function runTools(path: string, flags: ToolsFlags): ExitCode {
  const projects = listTools(path, flags)
  print(flags.format === "json" ? toJson({ version: 1, projects }) : formatTools(projects, { colour: wantsColour() }))
  return 0
}
