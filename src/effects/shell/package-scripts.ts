import type { Text } from "../../evaluate/text.js"
import { constantOf, isModel, itemsOf, leadOf, outline } from "../parts.js"
import type { Program } from "../programs/program.js"

/** A script of `package.json` by its name, and the words that the package manager adds to its line. */
export interface ScriptCall {
  readonly names: readonly string[]
  readonly words: readonly Text[]
}

const RUNS = /^(?:run|run-script|task)$/
const NPM_SHORTHANDS = /^(?:test|start|stop|restart)$/
const TAKES_VALUE = "--prefix --cwd --dir --filter --workspace --loglevel --env-file -C -F -w"

/** The script that a command line of npm, pnpm, Yarn, Bun or Deno asks for. */
export function scriptCallIn(
  name: string,
  { subcommands = {} }: Program,
  words: readonly Text[],
): ScriptCall | undefined {
  if (!/^(?:npm|pnpm|yarn|bun|deno)$/.test(name)) return undefined
  const skipOptions = (from: number): number => {
    const word = outline(words[from] ?? [])
    return word.startsWith("-") ? skipOptions(from + (itemsOf(TAKES_VALUE).includes(word) ? 2 : 1)) : from
  }
  const first = skipOptions(0)
  const verb = constantOf(words[first] ?? []) ?? ""
  const isBuiltIn = Object.keys(subcommands).some((names) => itemsOf(names).includes(verb))
  const isShorthand =
    name === "npm" ? NPM_SHORTHANDS.test(verb) : !isBuiltIn || (name !== "bun" && NPM_SHORTHANDS.test(verb))
  if (name === "deno" ? verb !== "task" : !RUNS.test(verb) && !isShorthand) return undefined
  const at = RUNS.test(verb) ? skipOptions(first + 1) : first
  const [part, more] = words[at] ?? []
  const names = !part || more ? [] : isModel(part) ? (part.limits.oneOf ?? []) : [outline([part])]
  const rest = words.slice(at + 1)
  const separator = rest.findIndex((word) => constantOf(word) === "--")
  // npm keeps for itself each option that comes before `--`.
  const isKept = (word: Text, index: number): boolean =>
    name === "npm" && (separator < 0 || index < separator) && leadOf(word).startsWith("-")
  const isDropped = (index: number): boolean => index === separator && (name === "npm" || index === 0)
  return {
    names: names.filter((each) => /^[\w:.-]+$/.test(each)),
    words: rest.filter((word, index) => !isKept(word, index) && !isDropped(index)),
  }
}
