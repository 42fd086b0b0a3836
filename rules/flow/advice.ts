import type { Hook } from "../../src/facts/hooks.js"
import type { Project } from "../../src/facts/project.js"
import type { Flow, Hazard, Tool } from "../../src/facts/tool.js"
import { keepDenies } from "../../src/policy/new-rules.js"

// Advice follows the hazard, not the rule: a sink's own rule and `weak-guard` recommend the same fix.

type Of<Kind> = Extract<Hazard, { kind: Kind }>

const RESOLVE_PATH = "Take `path.resolve(root, value)`, and refuse the result unless it starts with `root + path.sep`."

export const CONTAIN_PATH = `${RESOLVE_PATH} For the name of a file, but not of a folder, \`path.basename(value)\` is enough.`

export const CHECK_HOST =
  "Parse the address with `new URL(…)`, and refuse it unless its `hostname` is in a list of the hosts that you trust."

export const ENCODE_SEGMENT =
  'Pass the value through `encodeURIComponent`, and refuse the value `..`, which that leaves as it is: `if (value === "..") throw new Error(…)`.'

export const CONVERT_TO_TEXT = "Write `${String(value)}` for each argument in a `$` template."

const MATCH_PATTERN = "refuse every value that does not match a pattern such as `/^\\w[\\w.-]*$/`"
const SEGMENTS = String.raw`/^\w[\w.-]*(\/\w[\w.-]*)*$/`
const REFUSE_DASH =
  'a value that starts with a dash, after any trimming or cutting: `if (value.startsWith("-")) throw new Error(…)`.'
const REFUSE_DASHES =
  'each word that starts with a dash, as a test of the first misses the others: `if (words.some((word) => word.startsWith("-"))) throw new Error(…)`.'
const TAKES_NO_DATA = /^g?sed$/
const LIST_NAMES = "Check the name against a list of the ones that you mean to allow."
const POSIX_SHELL = /^(?:ba|z|da|k|a)?sh$/

export function adviceOn(flow: Flow, tool: Tool | Hook, project: Project): string {
  const askFirst = "id" in tool ? approval(tool, project) : "make it a tool that asks first, as a hook cannot ask."
  return [flow.hazard, flow.beneath].flatMap((hazard) => (hazard ? remedy(hazard, askFirst) : [])).join(" ")
}

function remedy(hazard: Hazard, askFirst: string): string {
  switch (hazard.kind) {
    case "command":
    case "program":
      return `Look the command up in a table of constants. If running any command is this tool's purpose, ${askFirst}`
    case "shell-text":
      return keepShellOut(hazard)
    case "subcommand":
      return "Write the subcommand in the code, or check it against a list of the ones that you mean to allow."
    case "command-syntax":
      return `An argument array does not help: ${MATCH_PATTERN}.`
    case "raw-object":
      return CONVERT_TO_TEXT
    case "option":
      return endOptions(hazard)
    case "statement":
      return limitStatement(hazard, askFirst)
    case "sql-text":
      return hazard.place === "query" ? limitStatement(hazard, askFirst) : bindValue(hazard)
    case "path":
      // A program would take a base name that starts with a dash for an option.
      return hazard.program ? `${RESOLVE_PATH} Pass on the resolved path.` : CONTAIN_PATH
    case "host":
      return fixHost(hazard, askFirst)
    case "url-path":
      return `${ENCODE_SEGMENT} For a value of several segments, refuse it unless it matches \`${SEGMENTS}\`.`
    case "code":
      return hazard.whole
        ? `Offer fixed operations instead. If running code is this tool's purpose, ${askFirst}`
        : passAsData(hazard)
    case "module":
      return LIST_NAMES
  }
}

/** For a tool whose purpose is the dangerous thing itself. It completes a sentence. */
function approval(tool: Tool, project: Project): string {
  const { opencode } = project
  const statement = opencode.askStatement(tool.id, "String(value)")
  return `let the user approve each value: put \`${statement}\` before the call, and add the permission rule \`${opencode.ruleText(tool.id, "*", "ask")}\`.${keepDenies(project, tool.id)}`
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
  if (position === "name") return LIST_NAMES
  const refusal = position === "list" ? REFUSE_DASHES : REFUSE_DASH
  if (position === "words") return `Pass it as one item of an argument array, and refuse ${refusal}`
  const place = position === "list" ? "the words" : "the value"
  return separator
    ? `Put \`${separator}\` before ${place}, after the last option, or refuse ${refusal}`
    : `Refuse ${refusal}`
}

function fixHost({ whole, form, program }: Of<"host">, askFirst: string): string {
  if (form === "relative")
    return "Start the address with a constant folder, and pass the value through `encodeURIComponent`."
  if (form === "server") return "Check the server against a list of constants."
  if (form === "database") return `The name of a database can carry a \`host\` setting too: ${MATCH_PATTERN}.`
  if (!whole)
    return "Put a constant `/` between the host and the value, and pass the value through `encodeURIComponent`. If the value is meant to be part of the host, check it against a list of constants."
  const parsed = program
    ? ` Pass on the parsed URL's \`href\`, because \`${program}\` can read the raw text in another way.`
    : ""
  return `${CHECK_HOST}${parsed} If any host is meant to be reachable, ${askFirst}`
}

function passAsData({ program = "" }: Of<"code">): string {
  return TAKES_NO_DATA.test(program)
    ? `\`${program}\` has no safe way to put a value into its code: do the work in JavaScript, or refuse every value that does not match \`/^\\w+$/\`.`
    : "Keep the code constant, and pass the value to it as data: a parameter, or for a program an environment variable."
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
