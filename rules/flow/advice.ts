import type { Hook } from "../../src/facts/hooks.js"
import type { Project } from "../../src/facts/project.js"
import type { Flow, Hazard, Tool } from "../../src/facts/tool.js"
import { keepDenies } from "../../src/policy/new-rules.js"
import { andThen } from "../../src/policy/wording.js"
import { remedyIn } from "./script-advice.js"

// Advice follows the hazard, not the rule: a sink's own rule and `weak-guard` recommend the same fix.

type Of<Kind> = Extract<Hazard, { kind: Kind }>

export const CONTAIN_PATH =
  "Take `path.resolve(root, value)`, and refuse the result unless it starts with `root + path.sep`."

export const CHECK_HOST =
  "Parse the address with `new URL(…)`, and refuse it unless its `hostname` is in a list of the hosts that you trust."

export const ENCODE_SEGMENT =
  'Pass the value through `encodeURIComponent`, and refuse `..`, which that leaves as it is: `if (value === "..") throw new Error(…)`.'

export const CONVERT_TO_TEXT = "Write `${String(value)}` for each argument in a `$` template."

const MATCH_PATTERN = "Refuse every value that does not match a pattern such as `/^\\w[\\w.-]*$/`"
const MATCH_WORD = "Refuse every value that does not match `/^\\w+$/`"
const REFUSE_DASH =
  'a value that starts with a dash, after any trimming or cutting: `if (value.startsWith("-")) throw new Error(…)`.'
const REFUSE_DASHES =
  'each word that starts with a dash: `if (words.some((word) => word.startsWith("-"))) throw new Error(…)`.'
const TAKES_NO_DATA = /^g?sed$/
const LIST_NAMES = "Check the name against a list of the ones that you mean to allow."
const POSIX_SHELL = /^(?:ba|z|da|k|a)?sh$/

/** The fix for a flow. Where taking the shell away would leave a second flaw, it has a step for that too. */
export function adviceOn({ hazard, beneath, script }: Flow, tool: Tool | Hook, project: Project): string {
  const stepFor = (one: Hazard): string =>
    "id" in tool && runsAnything(one) ? approval(tool, project) : (remedyIn(script?.language, one) ?? remedy(one))
  return beneath ? andThen(stepFor(hazard), stepFor(beneath)) : stepFor(hazard)
}

/** The model writes the whole command, code or statement, and no setting limits it. That is the tool's purpose. */
export function runsAnything(hazard: Hazard): boolean {
  if (hazard.kind === "code") return hazard.whole
  return hazard.kind === "command" || (isWholeQuery(hazard) && !hazard.readOnlyOption)
}

const isWholeQuery = (hazard: Hazard): hazard is Of<"statement" | "sql-text"> =>
  hazard.kind === "statement" || (hazard.kind === "sql-text" && hazard.place === "query")

function remedy(hazard: Hazard): string {
  switch (hazard.kind) {
    case "command":
    case "program":
      return "Look the command up in a table of constants."
    case "shell-text":
      return keepShellOut(hazard)
    case "subcommand":
      return "Write the subcommand in the code."
    case "command-syntax":
      return `${MATCH_PATTERN}, as an argument array does not help.`
    case "subscript":
      return `${MATCH_WORD}.`
    case "raw-object":
      return CONVERT_TO_TEXT
    case "option":
      return endOptions(hazard)
    case "statement":
      return limitStatement(hazard)
    case "sql-text":
      return hazard.place === "query" ? limitStatement(hazard) : bindValue(hazard)
    case "path":
      // A program would take the unresolved text for an option if it starts with a dash.
      return hazard.program ? andThen(CONTAIN_PATH, "Pass on the resolved path.") : CONTAIN_PATH
    case "host":
      return fixHost(hazard)
    case "url-path":
      return ENCODE_SEGMENT
    case "code":
      return hazard.whole ? "Offer fixed operations instead." : passAsData(hazard)
    case "module":
      return LIST_NAMES
  }
}

function approval(tool: Tool, project: Project): string {
  const { opencode } = project
  if (tool.source === "mcp")
    return `have OpenCode prompt for it with the permission rule \`${opencode.ruleText(tool.id, "*", "ask")}\`, and suppress this finding with that reason.`
  const statement = opencode.askStatement(tool.id, "String(value)")
  return `Put \`${statement}\` before the call, and add the permission rule \`${opencode.ruleText(tool.id, "*", "ask")}\`${keepDenies(project, tool.id)}.`
}

function keepShellOut({ program, via, compound }: Of<"shell-text">): string {
  if (via === "ssh" || via === "adb") return `${MATCH_PATTERN}, as \`${via}\` joins the words of an argument array.`
  if (via && !POSIX_SHELL.test(via)) return `${MATCH_PATTERN}.`
  if (via) {
    return `Keep the script constant, write \`"$1"\` in it, and pass the value after it: \`["${via}", "-c", script, "${via}", value]\`.`
  }
  return compound
    ? 'Keep the command line constant, pass the value in the `env` option, and write `"$NAME"` in its place.'
    : `Start ${program ? `\`${program}\`` : "the program"} with an argument array and no shell, as with \`execFile\`.`
}

function endOptions({ position, separator }: Of<"option">): string {
  if (position === "name") return LIST_NAMES
  const refusal = position === "list" ? REFUSE_DASHES : REFUSE_DASH
  if (position === "words") return `Pass it as one item of an argument array, and refuse ${refusal}`
  const place = position === "list" ? "the words" : "the value"
  return separator ? `Put \`${separator}\` before ${place}, after the last option.` : `Refuse ${refusal}`
}

function fixHost({ whole, form, program }: Of<"host">): string {
  if (form === "relative")
    return "Start the address with a constant folder, and pass the value through `encodeURIComponent`."
  if (form === "server") return "Check the server against a list of constants."
  if (form === "database") return `${MATCH_PATTERN}, as the name of a database can carry a \`host\` setting.`
  if (!whole)
    return "Put a constant `/` between the host and the value, and pass the value through `encodeURIComponent`."
  // A program can find another host in the raw text than `URL` does.
  return program ? andThen(CHECK_HOST, "Pass on the parsed URL's `href`.") : CHECK_HOST
}

function passAsData({ program = "" }: Of<"code">): string {
  return TAKES_NO_DATA.test(program)
    ? `${MATCH_WORD}, as \`${program}\` has no safe way to put a value into its code.`
    : "Keep the code constant, and pass the value to it as data: a parameter, or for a program an environment variable."
}

function limitStatement({ readOnlyOption }: Of<"statement" | "sql-text">): string {
  return readOnlyOption
    ? `Open the connection with \`${readOnlyOption}\`.`
    : "Offer fixed statements with bound parameters."
}

function bindValue({ program, place }: Of<"sql-text">): string {
  if (program) return `${MATCH_WORD}.`
  const names = place === "string" ? "" : ", with any table or column name taken from a list of constants"
  return `Write a placeholder (\`?\` or \`$1\`) in the statement and pass the value as a parameter${names}.`
}
