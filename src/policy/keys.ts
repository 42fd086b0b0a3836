import { distance } from "fastest-levenshtein"
import type { Action } from "../facts/permissions.js"
import { unlistedServers, type Project } from "../facts/project.js"
import { keyNamed, toolNamed } from "../opencode/access/names.js"
import { matchesWildcard } from "../opencode/wildcard.js"
import { askedKeys } from "./behaviour.js"
import { unique } from "./groups.js"
import { oncePerProject } from "./rulebook.js"
import { hasWildcard, overlaps } from "./wildcards/search.js"
import { code, codeList } from "./wording.js"

/** Why a key names nothing, and what to write instead. */
export interface KeyMistake {
  /** A clause that can follow a colon. */
  readonly why: string
  /** The key that was meant, where there is exactly one. */
  readonly meant?: string
  /** What to do, where a new name is not enough. */
  readonly advice?: string
  /** It only resembles the meant key, so it may be some other tool's real id. */
  readonly guessed?: boolean
}

/** Every key that something in the project is checked under, but for the MCP tools whose names are not known. */
const knownKeys = oncePerProject(({ opencode, toolset, access }) =>
  unique([
    ...opencode.builtIns.map(({ key }) => key),
    ...opencode.otherKeys,
    ...toolset.tools.map(({ id }) => access.keyOf(id)),
    ...toolset.tools.flatMap(askedKeys),
  ]),
)

export function isKnownKey(project: Project, key: string): boolean {
  const known = knownKeys(project)
  return (
    (hasWildcard(key) ? known.some((name) => matchesWildcard(key, name)) : known.includes(key)) ||
    isMcpKey(project, key)
  )
}

export const isMcpKey = (project: Project, key: string): boolean =>
  project.toolset.tools.some(({ id, source }) => source === "mcp" && matchesWildcard(key, id)) ||
  unlistedServers(project).some(({ prefix }) =>
    hasWildcard(key) ? overlaps(`${prefix}*`, key) : key.startsWith(prefix),
  )

/** The ids worth telling apart among the MCP tools that are not known: each server's wildcard, then `keys`. */
export function mcpIds({ permissions, access, toolset }: Project, keys: readonly string[]): string[] {
  const servers = permissions.mcpServers.map(({ prefix }) => `${prefix}*`)
  return unique([...servers, ...keys]).filter(
    (id) => access.kindOf(id) === "mcp" && !toolset.tools.some((tool) => tool.id === id),
  )
}

/** Whether the project has tools, or asks, whose names could not be read. */
export function hasUnseenNames({ permissions, toolset }: Project): boolean {
  return (
    toolset.incomplete ||
    permissions.plugins.some(({ path }) => path === undefined) ||
    toolset.tools.some(({ behaviour }) => behaviour.asks.some(({ permission }) => permission === undefined))
  )
}

type Diagnosis = (key: string, project: Project, action: Action) => KeyMistake | undefined

/** The surest first. */
const DIAGNOSES: readonly Diagnosis[] = [
  otherKey,
  otherSpelling,
  mcpServer,
  partOfId,
  sortOfTools,
  patternAsKey,
  synonym,
  typo,
]

export function diagnoseKey(project: Project, key: string, action: Action = "deny"): KeyMistake | undefined {
  for (const diagnose of DIAGNOSES) {
    const mistake = diagnose(key, project, action)
    if (mistake) return mistake
  }
  return undefined
}

/** Whether the key surely names nothing, so that its rules decide nothing in any order. */
export function isDeadKey(project: Project, key: string): boolean {
  const mistake = isKnownKey(project, key) ? undefined : diagnoseKey(project, key)
  return mistake !== undefined && !mistake.guessed
}

function otherKey(key: string, { opencode, toolset, access }: Project): KeyMistake | undefined {
  const isTool = [...opencode.builtIns, ...toolset.tools].some(({ id }) => id === key)
  const meant = isTool ? access.keyOf(key) : keyNamed(key.toLowerCase(), opencode)
  if (!isTool && meant === key.toLowerCase()) return undefined
  return { meant, why: `${opencode.name} checks that under ${code(meant)}` }
}

const letters = (key: string): string => key.toLowerCase().replace(/[-_.:/\s]/g, "")

function otherSpelling(key: string, project: Project): KeyMistake | undefined {
  const bare = letters(key.replace(/\.[jt]s$|_default$/, ""))
  const meant = spellings(project).get(bare)
  return meant === undefined ? undefined : { meant, why: `a key must be spelt exactly, and this one is ${code(meant)}` }
}

const spellings = oncePerProject((project) => new Map(knownKeys(project).map((name) => [letters(name), name])))

function mcpServer(key: string, { permissions }: Project): KeyMistake | undefined {
  for (const { name, prefix } of permissions.mcpServers) {
    const written = [key, key.replace(/^mcp[_.:/-]+/i, "")].find(
      (form) => letters(form.slice(0, name.length)) === letters(name),
    )
    const rest = written?.slice(name.length)
    if (rest === undefined || /^[a-z0-9]/i.test(rest)) continue
    const meant = prefix + (rest.replace(/^[-_.:/]+/, "") || "*")
    if (meant === key) continue
    return { meant, why: `the tools of the MCP server ${code(name)} are named ${code(`${prefix}<tool>`)}` }
  }
  return undefined
}

/** The id of a named export is `<file>_<export>`, and that of a default export is `<file>`. */
function partOfId(key: string, { toolset }: Project): KeyMistake | undefined {
  const ids = toolset.tools.map(({ id }) => id)
  const file = key.replace(/\.[jt]s$|[-_.:/]\*$/, "")
  const inFile = ids.filter((id) => id.startsWith(`${file}_`))
  const found = inFile.length > 0 ? inFile : ids.filter((id) => id === file || id.endsWith(`_${key}`))
  if (found.length === 0) return undefined
  const why = `a key must match a whole id, such as ${codeList(found)}`
  if (found.length === 1) return { why, meant: found[0] }
  return inFile.length > 0 ? { why, meant: `${file}_*` } : { why, advice: "Write one rule for each id." }
}

function sortOfTools(key: string): KeyMistake | undefined {
  if (!/^(mcps?|tools?|custom[-_]?tools?|plugins?)(_?\*)?$/i.test(key)) return undefined
  return {
    why: "there is no key for a whole sort of tools",
    advice: "Give each tool a key of its own, which for those of an MCP server is `<server>_*`.",
  }
}

function patternAsKey(key: string, { opencode }: Project, action: Action): KeyMistake | undefined {
  const call = /^(\w+)\((.*)\)$/.exec(key)
  const isPath = /^\*?\.|\//.test(key)
  if (!call && !isPath && !key.includes(" ")) return undefined
  const named = call?.[1]?.toLowerCase() ?? (key.includes(" ") ? opencode.shellTool : "read")
  const rule = opencode.ruleText(keyNamed(named, opencode), call?.[2]?.replace(/:\*$/, " *") ?? key, action)
  return {
    why: "a key is a tool's name, and a command or path is a pattern below it",
    advice: `Write it as ${code(rule)}.`,
  }
}

/** What other agents call the built-ins, by the key that OpenCode 1.x has for each. */
const SYNONYMS: Readonly<Record<string, RegExp>> = {
  bash: /^(exec|terminal|commands?|run_?(shell_?)?command)$/i,
  edit: /^(multi_?edit|notebook_?edit|(write|edit|create)_?file)$/i,
  read: /^(view|read_?file)$/i,
  webfetch: /^fetch$/i,
}

function synonym(key: string, { opencode }: Project): KeyMistake | undefined {
  const name = Object.keys(SYNONYMS).find((builtIn) => SYNONYMS[builtIn]?.test(key))
  const meant = name && toolNamed(name, opencode)
  return meant ? { meant, guessed: true, why: `${opencode.name} calls that ${code(meant)}` } : undefined
}

function typo(key: string, project: Project): KeyMistake | undefined {
  const servers = project.permissions.mcpServers.map(({ prefix }) => `${prefix}*`)
  const singular = key.replace(/ies$/, "y")
  const meant = [...knownKeys(project), ...servers].find((name) => name === singular || isSlipOf(key, name))
  return meant === undefined ? undefined : { meant, guessed: true, why: `it looks like a slip for ${code(meant)}` }
}

/** One wrong letter makes another word of a short one (`lint`, `list`), so those need a swap or an extra letter. */
export function isSlipOf(written: string, name: string): boolean {
  if (written === name || Math.abs(written.length - name.length) > 2) return false
  const edits = distance(written.toLowerCase(), name.toLowerCase())
  if (edits > 2) return false
  const sorted = (word: string): string => word.toLowerCase().split("").sort().join("")
  if (sorted(written) === sorted(name)) return true
  return edits === 1 ? name.length > 4 || written.length > name.length : name.length > 11
}
