import type { Project } from "../../facts/project.js"
import { matchesWildcard } from "../../opencode/wildcard.js"
import { diagnoseKey, isKnownKey, isMcpKey, isSlipOf } from "../keys.js"
import { isWritten, oncePerProject, rulebooks, subjectOf, type WrittenRule } from "../rulebook.js"
import type { Subject } from "../wildcards/sample.js"
import { hasWildcard, isCatchAll, overlaps } from "../wildcards/search.js"
import { code, codeList } from "../wording.js"
import { COMMAND_CHECKS } from "./commands.js"
import { writeAs, type PatternCheck, type PatternMistake, type Suspect } from "./mistake.js"
import { FOLDER_CHECKS, homeUnderWildcard, PATH_CHECKS } from "./paths.js"

const CHECKS: Record<Subject, readonly PatternCheck[]> = {
  command: [otherSyntax, ...COMMAND_CHECKS],
  path: [otherSyntax, ...PATH_CHECKS],
  folder: [otherSyntax, ...FOLDER_CHECKS],
  "search-text": [fileNames],
  url: [otherSyntax, noScheme],
  name: [otherSyntax, misspeltAgent],
  none: [noSubject],
}

/** The rules whose pattern cannot match what it means to. */
export const patternMistakes = oncePerProject((project) => {
  const mistakes = new Map<WrittenRule, PatternMistake>()
  for (const rule of project.permissions.written.filter(isWritten)) {
    const book = isCatchAll(rule.pattern) ? undefined : rulebooks(project).around(rule)
    if (!book?.has(rule)) continue
    for (const check of checksFor(project, rule.key)) {
      const mistake = mistakes.has(rule) ? undefined : check({ project, rule, book })
      if (mistake) mistakes.set(rule, mistake)
    }
  }
  for (const policy of project.permissions.policies.filter(isWritten)) {
    const mistake = policy.symbolic ? undefined : policyKey(project, policy)
    if (mistake) mistakes.set(policy, mistake)
  }
  return mistakes
})

/** A policy's pattern starts with the key of the tool. */
function policyKey(project: Project, { pattern }: WrittenRule): PatternMistake | undefined {
  const [key = "", ...rest] = pattern.split(":")
  const meant = isKnownKey(project, key) ? key : diagnoseKey(project, key)?.meant
  if (meant === undefined || hasWildcard(key) || (meant === key && rest.length > 0)) return undefined
  return {
    why: `never matches: a call is checked as ${code(`${meant}:<input>`)}`,
    ...writeAs(`${meant}:${rest.join(":") || "*"}`),
  }
}

/** None where a custom tool chooses what the patterns are matched against. */
function checksFor(project: Project, key: string): readonly PatternCheck[] {
  const { opencode, toolset } = project
  if (isCatchAll(key)) return [homeUnderWildcard]
  if (toolset.tools.some(({ id, source }) => source !== "mcp" && matchesWildcard(key, id))) return []
  const subject = subjectOf(opencode, key)
  if (subject !== "name" || opencode.builtIns.some((tool) => tool.key === key)) return CHECKS[subject]
  return !key.startsWith("*") && isMcpKey(project, key) ? CHECKS.none : []
}

/** Globs and regular expressions have more syntax than `*` and `?`. `[id]` and `{}` are real names, and pass. */
function otherSyntax({ rule: { pattern } }: Suspect): PatternMistake | undefined {
  const choice = /(?<!\$)\{([^{}\s"']*,[^{}\s"']*)\}|\(([\w .*-]+\|[\w .*|-]+)\)/.exec(pattern)
  if (choice && !/["']|\$\(/.test(pattern)) {
    const options = (choice[1] ?? choice[2] ?? "").split(/[,|]/)
    const spelt = options.map((option) => pattern.replace(choice[0], () => option).replace(/^\^|\$$/g, ""))
    return {
      why: `is no choice: ${code(choice[0])} is matched letter by letter`,
      advice: `Write one rule for each of ${codeList(spelt)}.`,
    }
  }
  const syntax = /\[[!^]?(\w-\w)+\]|(?<=\*\.)\[\w+\]|\[(?:[A-Z][a-z]|[a-z][A-Z])\]|^\^/.exec(pattern)?.[0]
  if (syntax === undefined || /["']/.test(pattern)) return undefined
  const advice = "Use `*` for any text and `?` for one character, in a pattern that matches from start to end."
  return { why: `is no glob or regular expression: ${code(syntax)} is matched letter by letter`, advice }
}

function fileNames({ project, rule }: Suspect): PatternMistake | undefined {
  if (rule.key === "websearch" || !/\/|^\*?\.\w|\.\w{1,5}\*?$/.test(rule.pattern)) return undefined
  // What `glob` searches for is a path pattern, so an allow for `src/*` does let those searches through.
  if (rule.key === "glob" && rule.action === "allow") return undefined
  const blanket = code(project.opencode.ruleText(rule.key, "*", "ask"))
  return {
    why: "covers no file: it is matched against the text that the model searches for, not the files that are searched",
    advice: rule.action === "allow" ? "Remove it." : `Replace it with ${blanket}.`,
  }
}

function noScheme({ rule: { pattern } }: Suspect): PatternMistake | undefined {
  const isOrigin = /^https?:\/\/[^/*]+$/.test(pattern)
  if (isOrigin) return { why: "matches no page on that host", advice: writeAs(`${pattern}/*`).advice }
  const isHost = /^\*[^/*]*\.[a-z]{2,}$/.test(pattern) && /\.(com|org|net|io|dev|internal|local)$/.test(pattern)
  if (!isHost && overlaps(pattern, "*://*") && /^(\*|\w+:|http)/.test(pattern)) return undefined
  const meant = `https://${pattern}${pattern.includes("/") ? "" : "/*"}`
  return { why: "misses that host's pages: it is matched against the whole URL", ...writeAs(meant), partial: isHost }
}

function misspeltAgent({ project, rule }: Suspect): PatternMistake | undefined {
  const names = project.permissions.agents.map(({ name }) => name)
  if (rule.key !== project.opencode.subagentTool || hasWildcard(rule.pattern) || names.includes(rule.pattern))
    return undefined
  const meant = names.find(
    (name) => isSlipOf(rule.pattern.replace(/^@|\.md$/, ""), name) || `@${name}` === rule.pattern,
  )
  return meant === undefined ? undefined : { why: "names no agent", ...writeAs(meant) }
}

function noSubject({ project, rule }: Suspect): PatternMistake | undefined {
  if (matchesWildcard(rule.pattern, "*")) return undefined
  return {
    why: "never matches: this tool's arguments are not checked against patterns",
    advice: `Give the whole tool one action, as in ${code(project.opencode.ruleText(rule.writtenKey, "*", rule.action))}.`,
  }
}
