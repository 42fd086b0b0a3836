import { withSlashes } from "../../opencode/wildcard.js"
import { isLooser, isWritten, OUTSIDE_KEY } from "../rulebook.js"
import { sampleOf } from "../wildcards/sample.js"
import { callText, capitalised, code, HAPPENS } from "../wording.js"
import type { PatternCheck, PatternMistake, Suspect } from "./mistake.js"

const HOME = /^(~|\$HOME)(?=\/|$)/
const ABSOLUTE = /^(\/|[A-Za-z]:\/)/

/** These live in the home folder, where the leading `**` finds them. */
const HOME_FILES = /^\.(ssh|aws|gnupg|kube|docker|azure|config|netrc|pgpass|\w*_history|bashrc|zshrc)\b/

export const PATH_CHECKS: readonly PatternCheck[] = [notRelative, dotSlash, negation, folderOnly, globstar]

export const FOLDER_CHECKS: readonly PatternCheck[] = [notAbsolute, notFolder]

function notRelative({ project, rule }: Suspect): PatternMistake | undefined {
  const pattern = withSlashes(rule.pattern)
  const { opencode, layout } = project
  const root = `${withSlashes(layout.gitRoot ?? layout.root)}/`
  if (pattern.startsWith(root)) {
    const why = "never matches: a file in the project is checked by its relative path"
    return { why, advice: `Write it as ${code(pattern.slice(root.length))}.` }
  }
  if (opencode.matchesOutsidePathsAbsolutely) {
    if (!pattern.startsWith("../") || root !== `${withSlashes(layout.root)}/`) return undefined
    const why = `never matches: ${opencode.name} checks a file outside the project by its absolute path`
    return { why, advice: "Write the absolute path, or start it with `~/`." }
  }
  if (!HOME.test(pattern) && !ABSOLUTE.test(pattern)) return undefined
  const tail = pattern.replace(HOME, "").replace(ABSOLUTE, "")
  const advice =
    rule.action === "allow"
      ? `Remove it. To open a folder outside the project, allow it under \`${OUTSIDE_KEY}\`.`
      : `Write it as ${code(`*${tail}`)}, which matches wherever the file is.`
  return { why: `never matches: ${opencode.name} checks a file by its path relative to the git root`, advice }
}

function dotSlash({ rule: { pattern } }: Suspect): PatternMistake | undefined {
  if (!/^\.[/\\]/.test(pattern)) return undefined
  return {
    why: "never matches: paths are checked without a leading `./`",
    advice: `Write it as ${code(pattern.slice(2))}.`,
  }
}

function negation({ rule: { pattern } }: Suspect): PatternMistake | undefined {
  if (!pattern.startsWith("!")) return undefined
  const advice = `Write a rule for \`*\` first, and after it the exception for ${code(pattern.slice(1))}.`
  return { why: "is no negation: `!` is matched as a letter", advice }
}

function folderOnly({ rule: { pattern } }: Suspect): PatternMistake | undefined {
  if (!/[/\\]$/.test(pattern)) return undefined
  return {
    why: "matches no file in that folder: a pattern must match the whole path",
    advice: `Write it as ${code(`${pattern}*`)}.`,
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
  const call = capitalised(callText(project.opencode, rule.key, missed))
  const advice = /(?<=^|\/)\*\*\/\*/.test(rule.pattern)
    ? `Write it as ${code(direct)}: one star crosses folders.`
    : `Add the same rule for ${code(direct)}.`
  return {
    why: `misses ${code(missed)}, as the slash after \`**\` must be in the path. ${call} ${HAPPENS[instead.action]}`,
    advice,
  }
}

function notAbsolute({ rule }: Suspect): PatternMistake | undefined {
  const pattern = withSlashes(rule.pattern)
  if (HOME.test(pattern) || ABSOLUTE.test(pattern) || /^[*?]/.test(pattern)) return undefined
  const why = "never matches: an outside folder is checked by its absolute path"
  return { why, advice: "Write the absolute path, or start it with `~/`, and end it in `/*`." }
}

function notFolder({ rule: { pattern } }: Suspect): PatternMistake | undefined {
  if (/[*?]$/.test(pattern)) return undefined
  const isFile = /[^/\\]\.\w+$|\*[^/\\]+$/.test(pattern)
  const advice = isFile
    ? "Name the folder and end it in `/*`. Rules for single files belong under `read` and `edit`."
    : `For a folder, write ${code(`${pattern.replace(/[/\\]$/, "")}/*`)}.`
  return { why: "never matches: what is checked is the folder around a file, as `<folder>/*`", advice }
}
