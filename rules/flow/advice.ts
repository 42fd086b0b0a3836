import type { Project } from "../../src/facts/project.js"
import type { Flow, Hazard, Tool } from "../../src/facts/tool.js"

// Advice follows the hazard, not the rule: a sink's own rule and `weak-guard` recommend the same fix.

type Of<Kind> = Extract<Hazard, { kind: Kind }>

export const CONTAIN_PATH =
  "Take `path.resolve(root, value)`, and refuse the result unless it starts with `root + path.sep`. For the name of a file, but not of a folder, `path.basename(value)` is enough."

export const CHECK_HOST =
  "Parse the address with `new URL(…)`, and refuse it unless its `hostname` is in a list of the hosts that you trust."

export const CONVERT_TO_TEXT = "Write `${String(value)}` for each argument in a `$` template."

const MATCH_PATTERN = "refuse every value that does not match a pattern such as `/^\\w[\\w.-]*$/`"
const LIST_NAMES = "Check the name against a list of the ones that you mean to allow."
const POSIX_SHELL = /^(?:ba|z|da|k|a)?sh$/

export function adviceOn(flow: Flow, tool: Tool, project: Project): string {
  const askFirst = approval(tool, project)
  return [flow.hazard, flow.beneath].flatMap((hazard) => (hazard ? remedy(hazard, askFirst) : [])).join(" ")
}

function remedy(hazard: Hazard, askFirst: string): string {
  switch (hazard.kind) {
    case "command":
    case "program":
      return `Look the command up in a table of constants. If running any command is this tool's purpose, ${askFirst}`
    case "shell-text":
      return keepShellOut(hazard)
    case "raw-object":
      return CONVERT_TO_TEXT
    case "option":
      return endOptions(hazard)
    case "statement":
      return limitStatement(hazard, askFirst)
    case "sql-text":
      return hazard.place === "query" ? limitStatement(hazard, askFirst) : bindValue(hazard)
    case "path":
      return CONTAIN_PATH
    case "host":
      return hazard.whole
        ? `${CHECK_HOST} If any host is meant to be reachable, ${askFirst}`
        : "Put a constant `/` between the host and the value, and pass the value through `encodeURIComponent`. If the value is meant to be part of the host, check it against a list of constants."
    case "code":
      return hazard.whole
        ? `Offer fixed operations instead. If running code is this tool's purpose, ${askFirst}`
        : "Keep the code constant, and pass the value to it as data: a parameter, or for a program an environment variable."
    case "module":
      return LIST_NAMES
  }
}

/** For a tool whose purpose is the dangerous thing itself. It completes a sentence. */
function approval(tool: Tool, { opencode }: Project): string {
  const statement = opencode.askStatement(tool.id, "String(value)")
  return `let the user approve each value: put \`${statement}\` before the call, and add the permission rule \`${opencode.ruleText(tool.id, "*", "ask")}\`.`
}

function keepShellOut({ program, via, compound }: Of<"shell-text">): string {
  if (via === "ssh" || via === "adb")
    return `An argument array does not help, as \`${via}\` joins its words: ${MATCH_PATTERN}.`
  if (via && !POSIX_SHELL.test(via)) return `Keep the value out of the text for \`${via}\`, or ${MATCH_PATTERN}.`
  if (via) {
    return `Keep the script constant, write \`"$1"\` in it, and pass the value after it: \`["${via}", "-c", script, "${via}", value]\`.`
  }
  return compound
    ? 'Keep the command line constant, pass the value in the `env` option, and write `"$NAME"` in its place.'
    : `Start ${program ? `\`${program}\`` : "the program"} with an argument array and no shell, as with \`execFile\` or \`Bun.spawn\`.`
}

function endOptions({ position, separator }: Of<"option">): string {
  const refuse = 'a value that starts with a dash: `if (value.startsWith("-")) throw new Error(…)`.'
  if (position === "name") return LIST_NAMES
  if (position === "words") return `Pass it as one item of an argument array, and refuse ${refuse}`
  return separator
    ? `Put \`${separator}\` before the value, after the last option, or refuse ${refuse}`
    : `Refuse ${refuse}`
}

function limitStatement({ program, readOnlyOption }: Of<"statement" | "sql-text">, askFirst: string): string {
  if (readOnlyOption)
    return `Open the connection with \`${readOnlyOption}\`. If the tool is meant to write, ${askFirst}`
  const client = program
    ? " A command-line client can write files and run commands even with a read-only flag."
    : " Where the database role may only read, suppress this finding and say so."
  return `Offer fixed statements with bound parameters, or ${askFirst}${client}`
}

function bindValue({ program, place }: Of<"sql-text">): string {
  if (program)
    return "Use a driver and bind the value as a parameter, or refuse every value that does not match `/^\\w+$/`."
  const names = place === "string" ? "" : " Pick a table or column name from a list of constants."
  return `Write a placeholder (\`?\` or \`$1\`) in the statement and pass the value as a parameter.${names}`
}
