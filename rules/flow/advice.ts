import type { Project } from "../../src/facts/project.js"
import type { Flow, Tool } from "../../src/facts/tool.js"
import { askFirst } from "./flows.js"

// A sink's own rule and `weak-guard` recommend the same fix.

export const CONTAIN_PATH =
  "Take `path.resolve(root, value)`, and refuse the result unless it starts with `root + path.sep`. For a plain file name, `path.basename(value)` is enough."

export const CHECK_HOST =
  "Parse the address with `new URL(…)`, and refuse it unless its `hostname` is in a list of the hosts that you trust."

export function limitStatement(flow: Flow, tool: Tool, project: Project): string {
  const readOnly =
    "program" in flow.hazard && flow.hazard.program
      ? "Use a driver with a read-only connection: a command-line client can write files and run commands even with a read-only flag."
      : "With SQLite, open the connection read-only (`{ readonly: true }`)."
  return `${readOnly} Otherwise use fixed statements with bound parameters, or ${askFirst(flow, tool, project)}`
}

export function bindValue({ hazard }: Flow): string {
  if (hazard.kind === "sql-text" && hazard.program) {
    return "Use a driver and bind the value as a parameter, or refuse every value that does not match `/^\\w+$/`."
  }
  const names =
    hazard.kind === "sql-text" && hazard.quoted ? "" : " Pick a table or column name from a list of constants."
  return `Write a placeholder (\`?\` or \`$1\`) in the statement and pass the value as a parameter.${names}`
}
