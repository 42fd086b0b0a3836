import { constantOf, literal, sketch } from "../../effects/parts.js"
import { programName } from "../../effects/programs/index.js"
import { lex, type Command } from "../../effects/shell/lex.js"
import type { Text } from "../../evaluate/text.js"

/** Something of the user's that a part may give away. A token that a `command` prints goes by its usual variable. */
export type Source =
  { readonly kind: "file" | "env"; readonly name: string; readonly command?: string } | { readonly kind: "environment" }

const PRINTS_FILES = new Set(["cat", "head", "tail", "tac", "nl", "base64", "strings", "xxd", "less", "more", "bat"])
const PASSES_ON = new Set([...PRINTS_FILES, "sort", "tee", "uniq"])
const SEARCHES = /^(?:e?grep|rg)$/
const SECRET_WORD = /key|token|secret|passw|credential/i
const PRINTS_ENVIRONMENT = /^(?:env|printenv|export(?: -p)?|declare -x|set)$/
const PRINTS_TOKEN: ReadonlyMap<string, string> = new Map([
  ["gh auth token", "GH_TOKEN"],
  ["gcloud auth print-access-token", "GOOGLE_OAUTH_ACCESS_TOKEN"],
  ["aws configure export-credentials", "AWS_SECRET_ACCESS_KEY"],
])
/** A variable, a path, or a word of the commands above. This saves reading most lines a second time. */
const MAY_PRINT_SECRET = /[$./]|env|export|declare|set|token|id_/
const VARIABLE = "process.env."
const SUBSTITUTION = /\$\([^()]*\)/g
const DEEPEST_SUBSTITUTION = 5

export const fileAt = (path: string): Source => ({ kind: "file", name: path.replace(`${VARIABLE}HOME`, "~") })

export const variablesOf = (words: readonly Text[]): Source[] =>
  words
    .flat()
    .flatMap((part) =>
      part.kind === "opaque" && part.api?.startsWith(VARIABLE)
        ? { kind: "env", name: part.api.slice(VARIABLE.length) }
        : [],
    )

/** What one program writes to its standard output, of all that may be secret. */
export function sourcesPrintedBy(words: readonly Text[]): Source[] {
  const [first = [], ...rest] = words
  const name = programName(first) ?? ""
  const given = rest.map(sketch)
  if (PRINTS_FILES.has(name)) return given.map(fileAt)
  if (SEARCHES.test(name))
    return keepsSecrets(words)
      ? given
          .filter((it) => !it.startsWith("-"))
          .slice(1)
          .map(fileAt)
      : []
  if (PRINTS_ENVIRONMENT.test([name, ...given].join(" "))) return [{ kind: "environment" }]
  if (name === "printenv") return rest.map((word) => ({ kind: "env", name: constantOf(word) ?? "" }))
  const command = [name, ...given.slice(0, 2)].join(" ")
  const variable = PRINTS_TOKEN.get(command)
  if (variable) return [{ kind: "env", name: variable, command }]
  return name === "echo" || name === "printf" ? variablesOf(rest) : []
}

/** What a whole line prints, once its pipes and redirects have had their turn. */
export function sourcesPrintedIn(line: string): Source[] {
  if (!MAY_PRINT_SECRET.test(line)) return []
  // What a substitution prints goes to the command around it, which may keep it to itself.
  let outer = line
  for (let left = DEEPEST_SUBSTITUTION; left > 0; left--) outer = outer.replace(SUBSTITUTION, "_")
  if (outer.includes("$(")) return []
  const { commands } = lex([literal(outer)], new Map(), { budget: 0 })
  const readers = new Map(commands.map((command) => [command.pipedFrom, command]))
  const reachesOutput = (command: Command): boolean => {
    for (let last: Command | undefined = command; last; last = readers.get(last)) {
      if (last.redirects.some(({ writes, target }) => writes && sketch(target) !== "/dev/null")) return false
      if (last !== command && !keepsSecrets(last.words)) return false
    }
    return true
  }
  // The lexer does not say which stream a redirect takes, and `2>/dev/null` leaves the output alone.
  const isSilenced = (command: Command): boolean =>
    command.redirects.some(({ writes }) => writes) && !/2>\s*\/dev\/null/.test(outer)
  return commands.flatMap((command) => {
    const sources = sourcesPrintedBy(command.words)
    return sources.length > 0 && !isSilenced(command) && reachesOutput(command) ? sources : []
  })
}

/** Whether a filter lets secrets through. A search does if it looks for them and prints whole lines. */
function keepsSecrets([first = [], ...rest]: readonly Text[]): boolean {
  const name = programName(first) ?? ""
  if (!SEARCHES.test(name)) return PASSES_ON.has(name)
  const words = rest.map(sketch)
  const isTerse = words.some((word) => /^-\w*[vcqlLo]|^--(?:quiet|count|files-with|only-m|invert)/.test(word))
  return !isTerse && SECRET_WORD.test(words.find((word) => !word.startsWith("-")) ?? "")
}
