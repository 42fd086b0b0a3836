import type { Action, PermissionRule } from "../facts/permissions.js"
import type { Dialect, Project } from "../facts/project.js"
import type { Capability, Tool } from "../facts/tool.js"
import { OUTSIDE_KEY, rulebooks, subjectOf } from "./rulebook.js"
import { isCatchAll } from "./wildcards/search.js"

const LONGEST_LIST = 4

export const code = (text: string): string => `\`${text}\``

/** For a sentence: "the custom tool `deploy`". */
export const toolName = ({ id, source }: Tool): string => `the ${source === "mcp" ? "MCP" : "custom"} tool ${code(id)}`

/** `a`, `b` and `c`; a long list ends in a count. */
export function codeList(names: readonly string[]): string {
  const isLong = names.length > LONGEST_LIST
  const shown = names.slice(0, isLong ? LONGEST_LIST - 1 : LONGEST_LIST).map(code)
  return wordList(isLong ? [...shown, `${names.length - shown.length} more`] : shown)
}

export const wordList = (words: readonly string[]): string =>
  words.length > 1 ? `${words.slice(0, -1).join(", ")} and ${words.at(-1) ?? ""}` : words.join("")

export const agentList = (names: readonly string[]): string =>
  `${names.length > 1 ? "agents" : "agent"} ${codeList(names)}`

/** Some of the project's agents, as the subject of a sentence. */
export const who = (project: Project, names: readonly string[]): string =>
  names.length > 1 && names.length === rulebooks(project).agents.length ? "every agent" : agentList(names)

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1)

/** Joins two sentences that are steps of one fix. */
export const andThen = (first: string, second: string): string =>
  `${first.replace(/\.$/, "")}; then ${second.charAt(0).toLowerCase()}${second.slice(1)}`

/** What happens to a call. */
export const HAPPENS: Record<Action, string> = { allow: "is allowed", ask: "prompts", deny: "is denied" }

/** What a rule does to a call. */
export const RULE_DOES: Record<Action, string> = { allow: "allows it", ask: "asks about it", deny: "denies it" }

export const DOING: Record<Capability, string> = {
  shell: "start a process",
  code: "evaluate code",
  "sql-read": "read from a database",
  "sql-write": "change a database",
  "file-read": "read files",
  "file-write": "write files",
  network: "use the network",
}

/** A call in a few words: "`git push`", "reading `.env`". */
export function callText(opencode: Dialect, key: string, input: string): string {
  if (isCatchAll(key)) return "every tool"
  if (key === OUTSIDE_KEY) return `access to ${code(input)}`
  const subject = subjectOf(opencode, key)
  if (subject === "command") return code(input)
  if (subject === "url") return `fetching ${code(input)}`
  if (subject === "path") return `${key === "read" ? "reading" : "changing"} ${code(input)}`
  return input === "*" || input === "example" ? code(key) : `${code(key)} with ${code(input)}`
}

/** A rule in a few words, whichever syntax it was written in: "`deny` for `rm *` under `bash`". */
export function ruleName({ writtenKey, pattern, action, origin }: PermissionRule): string {
  if (origin === "legacy-tools") return `${code(`${writtenKey}: ${String(action === "allow")}`)} under \`tools\``
  return `${code(action)} for ${pattern === "*" ? "" : `${code(pattern)} under `}${code(writtenKey)}`
}
