import type { PermissionRule } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import { matchesWildcard, withSlashes } from "../../opencode/wildcard.js"
import { isInside, relativePath } from "../../workspace/paths.js"
import { isLooser, isWritten, OUTSIDE_KEY, rulebooks, type WrittenRule } from "../rulebook.js"
import { sampleOf } from "../wildcards/sample.js"
import { hasWildcard } from "../wildcards/search.js"
import { callText, code, HAPPENS } from "../wording.js"
import { writeAs, type PatternCheck, type PatternMistake, type Suspect } from "./mistake.js"

const HOME = /^(~|\$HOME)(?=\/|$)/
const ABSOLUTE = /^(\/|[A-Za-z]:\/)/

/** These live in the home folder, where the leading `**` finds them. */
const HOME_FILES =
  /^(\*?id_(rsa|ed25519|ecdsa|dsa)|\.(ssh|aws|gnupg|kube|docker|azure|gcloud|config|netrc|pgpass|\w*_history|bashrc|zshrc)\b)/

/** Any other leading slash stands for the project's root, as it does in a `.gitignore`. */
const SYSTEM_FOLDERS =
  /^([A-Za-z]:|\/(etc|home|Users|root|usr|var|tmp|opt|srv|mnt|proc|sys|dev|private|Library|Volumes|workspaces?))(\/|$)/

/** Names that are folders wherever they are met. */
const FOLDERS =
  /(^|[/*])(\.(git|github|ssh|aws|gnupg|kube|opencode)|node_modules|secrets|src|docs|dist|migrations|vendor|tests)$/

export const PATH_CHECKS: readonly PatternCheck[] = [
  variable,
  notRelative,
  dotSlash,
  negation,
  folderOnly,
  fromSubfolder,
  globstar,
]

export const FOLDER_CHECKS: readonly PatternCheck[] = [variable, notAbsolute, notFolder]

function notRelative(suspect: Suspect): PatternMistake | undefined {
  const { project, rule } = suspect
  const pattern = withSlashes(rule.pattern)
  const { opencode, layout } = project
  const root = `${withSlashes(layout.gitRoot ?? layout.root)}/`
  const start = pattern.startsWith(root) ? root : opencode.matchesOutsidePathsAbsolutely && isAnchored(suspect) && "/"
  if (start) {
    const why = "never matches: a file in the project is checked by its relative path"
    return { why, ...writeAs(pattern.slice(start.length)) }
  }
  if (opencode.matchesOutsidePathsAbsolutely) {
    if (!pattern.startsWith("../") || root !== `${withSlashes(layout.root)}/`) return undefined
    const why = `never matches: ${opencode.name} checks a file outside the project by its absolute path`
    return { why, advice: "Write the absolute path." }
  }
  if (!HOME.test(pattern) && !ABSOLUTE.test(pattern)) return undefined
  return {
    why: `never matches: ${opencode.name} checks a file by its path relative to the git root`,
    ...mendAbsolute(suspect),
  }
}

const firstSegment = (pattern: string): string => pattern.split("/", 1)[0] ?? ""

/** Whether a leading slash stands for the project's root. */
function isAnchored({ project, rule: { pattern } }: Suspect): boolean {
  if (!pattern.startsWith("/") || SYSTEM_FOLDERS.test(pattern)) return false
  const name = firstSegment(pattern.slice(1))
  return name.startsWith(".env") || project.entries.root.includes(name)
}

/** A config below the git root whose patterns count from its own folder. */
function fromSubfolder({ project, rule, book }: Suspect): PatternMistake | undefined {
  const { opencode, layout, entries } = project
  const folder = relativePath(layout.gitRoot ?? layout.root, layout.root)
  const pattern = withSlashes(rule.pattern)
  if (opencode.matchesOutsidePathsAbsolutely || folder === "." || !isInside(layout.root, rule.span.file))
    return undefined
  const isIn = (names: readonly string[]): boolean => names.some((name) => matchesWildcard(firstSegment(pattern), name))
  const meansGitRoot = isIn([firstSegment(folder)]) || (isIn(entries.gitRoot) && !isIn(entries.root))
  if (meansGitRoot || /^([*?]|\.\.\/|mcp:)/.test(pattern)) return undefined
  const meant = `${folder}/${pattern}`
  if (book.decide(rule.key, sampleOf(meant, "path"))?.action === rule.action) return undefined
  return {
    why: `misses the files in ${code(folder)}: ${opencode.name} checks a file by its path relative to the git root`,
    ...writeAs(meant),
    partial: true,
  }
}

/** Where the home folder is filled in only under the keys that take paths, a wildcard key is not one of them. */
export function homeUnderWildcard({ project, rule }: Suspect): PatternMistake | undefined {
  if (!project.opencode.matchesOutsidePathsAbsolutely || !HOME.test(rule.pattern)) return undefined
  return {
    why: "never matches: the home folder is filled in only under `read`, `edit` and `external_directory`",
    advice: "Write one rule for each of those.",
  }
}

/** Whether written rules for folders outside the project give every agent the rule's verdict on all of its files. */
function isGuardedOutside(project: Project, rule: WrittenRule): boolean {
  const pattern = withSlashes(rule.pattern)
  const folder = pattern.replace(/[^/*?]*(?:[*?].*)?$/s, "*")
  const isWeak = (other: PermissionRule): boolean =>
    !other.housekeeping && (!isWritten(other) || isLooser(other.action, rule.action))
  const books = rulebooks(project)
  return books.agents.every((agent) => {
    const book = books.of(agent)
    if (!book.has(rule)) return true
    if (hasWildcard(pattern)) return !book.find(OUTSIDE_KEY, folder, isWeak)
    const guard = book.decide(OUTSIDE_KEY, folder)
    return guard !== undefined && !isWeak(guard)
  })
}

function mendAbsolute({ project, rule }: Suspect): Omit<PatternMistake, "why"> {
  const pattern = withSlashes(rule.pattern)
  const outside = code(OUTSIDE_KEY)
  const isOutside = HOME.test(pattern) || SYSTEM_FOLDERS.test(pattern)
  if (!isOutside) return { advice: `For a file in the project, write it as ${code(pattern.slice(1) || "*")}.` }
  if (rule.action === "allow") return { advice: `Allow the folder under ${outside} in its place.` }
  if (isGuardedOutside(project, rule)) return { advice: "Remove it.", needless: true }
  if (/\/\*+$/.test(pattern)) return { advice: `Move it to ${outside}, which is checked by absolute path.` }
  return writeAs(pattern.replace(HOME, "").replace(/^(\w:)?/, "*"))
}

function variable({ rule: { pattern } }: Suspect): PatternMistake | undefined {
  const name = /^(\$\{\w+\}|\$(?!HOME\b)[A-Z_]+|%\w+%)(?=[/\\]|$)/.exec(pattern)?.[0]
  if (name === undefined) return undefined
  return {
    why: `never matches: ${code(name)} is not expanded`,
    advice: "Write the path out: relative for a file in the project, and with `~/` for the home folder.",
  }
}

function dotSlash({ rule: { pattern } }: Suspect): PatternMistake | undefined {
  if (!/^\.[/\\]/.test(pattern)) return undefined
  return {
    why: "never matches: paths are checked without a leading `./`",
    ...writeAs(pattern.slice(2)),
  }
}

function negation({ rule: { pattern } }: Suspect): PatternMistake | undefined {
  if (!pattern.startsWith("!")) return undefined
  const advice = `Write a rule for \`*\` first, and after it the exception for ${code(pattern.slice(1))}.`
  return { why: "is no negation: `!` is matched as a letter", advice }
}

function folderOnly({ rule, book }: Suspect): PatternMistake | undefined {
  const pattern = withSlashes(rule.pattern)
  if (!pattern.endsWith("/") && !FOLDERS.test(pattern)) return undefined
  const meant = `${pattern.replace(/\/$/, "")}/*`
  // Beside a rule for the files, one for the folder itself governs its listing.
  if (!pattern.endsWith("/") && book.decide(rule.key, sampleOf(meant, "path"))?.action === rule.action) return undefined
  return {
    why: "matches no file in that folder: a pattern must match the whole path",
    ...writeAs(meant),
    // A bare name still matches the folder's own listing.
    isAdded: !pattern.endsWith("/"),
  }
}

/** In a glob, `**` and a slash may stand for no folder at all. Here the slash must be there. */
function globstar({ project, rule, book }: Suspect): PatternMistake | undefined {
  const direct = rule.pattern.replace(/(?<=^|\/)\*\*\//g, "")
  if (direct === rule.pattern || HOME_FILES.test(direct)) return undefined
  const missed = sampleOf(direct, "path")
  const instead = book.decide(rule.key, missed)
  if (!instead || instead.action === rule.action) return undefined
  const isException = isWritten(instead) && book.isAfter(instead, rule)
  if (isException || (rule.action !== "allow" && !isLooser(instead.action, rule.action))) return undefined
  const call = callText(project.opencode, rule.key, missed)
  const mend = /(?<=^|\/)\*\*\/\*/.test(rule.pattern)
    ? writeAs(direct, ": one star crosses folders")
    : { advice: `Add the same rule for ${code(direct)}.`, meant: direct, isAdded: true }
  return {
    why: `needs a folder in the place of \`**\`, so ${call} ${HAPPENS[instead.action]}`,
    ...mend,
    partial: true,
  }
}

function notAbsolute({ rule }: Suspect): PatternMistake | undefined {
  const pattern = withSlashes(rule.pattern)
  if (HOME.test(pattern) || ABSOLUTE.test(pattern) || /^[*?]/.test(pattern)) return undefined
  const why = "never matches: an outside folder is checked by its absolute path"
  return { why, advice: "Write the absolute path, and end it in `/*`." }
}

function notFolder({ rule: { pattern } }: Suspect): PatternMistake | undefined {
  if (/[*?]$/.test(pattern)) return undefined
  const isFile = /[^/\\]\.\w+$|\*[^/\\]+$/.test(pattern)
  const advice = isFile
    ? "Name the folder and end it in `/*`, as rules for single files belong under `read` and `edit`."
    : `For a folder, write ${code(`${pattern.replace(/[/\\]$/, "")}/*`)}.`
  return { why: "never matches: what is checked is the folder around a file, as `<folder>/*`", advice }
}
