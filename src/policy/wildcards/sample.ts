import type { BuiltInTool } from "../../facts/permissions.js"
import { homeAsTilde } from "../../opencode/access/names.js"
import { matchesWildcard } from "../../opencode/wildcard.js"
import { hasWildcard, isCatchAll, searchText, type Query, type Search } from "./search.js"

/** What a key's patterns are matched against. */
export type Subject = BuiltInTool["subject"] | "folder"

const takesPaths = (subject: Subject): boolean => subject === "path" || subject === "folder"

/** In a path, `$HOME` and `~` are one folder, so patterns are compared with the second for both. */
export const usualSpelling = (pattern: string, subject: Subject): string =>
  takesPaths(subject) ? homeAsTilde(pattern) : pattern

/** Each way in which a pattern may spell this input. */
export function spellingsOf(input: string, subject: Subject): string[] {
  const usual = usualSpelling(input, subject)
  return takesPaths(subject) && /^~(\/|$)/.test(usual) ? [usual, `$HOME${usual.slice(1)}`] : [input]
}

const ANYTHING: Record<Subject, string> = {
  command: "touch notes.txt",
  path: "src/index.ts",
  folder: "/etc/*",
  url: "https://example.com/",
  "search-text": "password",
  name: "example",
  none: "*",
}

/** Typical operands, for the commands that look odd without any. */
const OPERANDS: readonly (readonly [command: RegExp, operands: string])[] = [
  [/^git (push|pull)$/, "origin main"],
  [/^(rm|rmdir|cat|touch|head|tail|less|tee)( -\w+)*$/, "notes.txt"],
  [/^(curl|wget)$/, "https://example.com/"],
  [/^git (rebase|merge|checkout)$/, "main"],
  [/^git reset( --hard)?$/, "HEAD~1"],
  [/^sudo$/, "id"],
  [/^git$/, "status"],
]

/** A text that the pattern matches and that a person might really type. */
export function sampleOf(pattern: string, subject: Subject): string {
  if (!hasWildcard(pattern)) return pattern
  if (isCatchAll(pattern)) return ANYTHING[subject]
  const glob = pattern.replace(/\*+/g, "*").replaceAll("?", "x")
  if (subject === "command") {
    const command = sampleCommand(glob)
    return matchesWildcard(pattern, command) ? command : glob.replaceAll("*", "x")
  }
  if (subject === "path") return samplePath(glob)
  return subject === "folder" ? glob.replace(/\*(?!$)/g, "home") : glob.replaceAll("*", "example")
}

function sampleCommand(glob: string): string {
  const command = glob
    .replace(/ ?\*$/, "")
    .replace(/(?<=^| )\*(?= )|(?<= )\*/g, "x")
    .replaceAll("*", "")
  const operands = glob.endsWith("*") ? OPERANDS.find(([known]) => known.test(command))?.[1] : undefined
  return operands ? `${command} ${operands}` : command
}

function samplePath(glob: string): string {
  return glob
    .replace(/(?<=^|\/)\*(?=\/)/g, "src")
    .replace(/(?<=\/)\*$/, "notes.txt")
    .replace(/\.\*$/, ".local")
    .replace(/(?<=^|\/)\*(?=\.(?!env|ssh|aws|git|npmrc))/, "example")
    .replaceAll("*", "")
}

/** Like `searchText`, but prefers a natural text to a shortest one, which is also far quicker to find. */
export function findText({ all, none }: Query, subject: Subject): Search {
  const spelt = (pattern: string): string => usualSpelling(pattern, subject)
  const query = { all: all.map(spelt), none: none.map(spelt) }
  const fits = (text: string): boolean =>
    query.all.every((pattern) => matchesWildcard(pattern, text)) &&
    !query.none.some((pattern) => matchesWildcard(pattern, text))
  if (query.none.some(isCatchAll)) return "impossible"
  const samples = query.all.map((pattern) => sampleOf(pattern, subject))
  const text = samples.find(fits) ?? query.all.map((pattern) => pattern.replace(/\*+/g, "example")).find(fits)
  return text === undefined ? searchText(query) : { text }
}
