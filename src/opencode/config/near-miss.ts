import { distance } from "fastest-levenshtein"
import { dropped, type Mistake } from "./reading.js"
import { ACTION } from "./shapes.js"
import { entriesOf, entryOf, type ConfigNode, type Entry } from "./tree.js"

export const IGNORED = dropped("OpenCode ignores it without a word, and nothing in it applies")

const BUILT_IN_KEYS = new Set(["bash", "shell", "edit", "write", "read", "webfetch", "task", "external_directory"])

const sortedLetters = (word: string): string => [...word].sort().join("")

export function isNearMiss(written: string, meant: string): boolean {
  const word = written.toLowerCase().trim()
  if (Math.abs(word.length - meant.length) > 2 || !/^[a-z]/.test(word)) return false
  return distance(word, meant) <= (meant.length >= 8 ? 2 : 1) || sortedLetters(word) === sortedLetters(meant)
}

export interface KeyNames {
  /** The keys whose misspellings matter, each with the kind of value that it takes. */
  readonly meant: Readonly<Record<string, "object" | "list">>
  /** Keys that are read here or reported elsewhere, although they are close to one of those. */
  readonly known?: readonly string[]
}

/** Keys that were plainly meant to hold rules and are not read. Any other unknown key is fine. */
export function* findStrayKeys(node: ConfigNode, names: KeyNames, prefix: string): Iterable<Mistake> {
  for (const entry of entriesOf(node)) {
    if (Object.hasOwn(names.meant, entry.key) || names.known?.includes(entry.key)) continue
    const candidates = Object.keys(names.meant).filter((meant) => isNearMiss(entry.key, meant))
    const meant = candidates.find((name) => names.meant[name] === entry.value.kind) ?? candidates[0]
    if (meant && holdsSettings(entry.value)) yield misspelt(node, entry, meant, prefix, names.meant[meant])
    else if (BUILT_IN_KEYS.has(entry.key) && holdsActions(entry.value)) yield misplaced(entry, prefix)
  }
}

const holdsSettings = (node: ConfigNode): boolean =>
  node.kind === "list" ? node.items.length > 0 : entriesOf(node).length > 0 || ACTION.accepts(node)

const holdsActions = (node: ConfigNode): boolean =>
  node.kind === "object" ? entriesOf(node).some(({ value }) => ACTION.accepts(value)) : ACTION.accepts(node)

function misspelt(parent: ConfigNode, entry: Entry, meant: string, prefix: string, kind?: string): Mistake {
  const sameShape = entry.value.kind === kind || (entry.value.kind === "scalar" && kind === "object")
  const renameIsEnough = sameShape && !entryOf(parent, meant)
  return {
    kind: `near-miss ${prefix}${entry.key}`,
    span: entry.keySpan,
    what: `The key here is \`${meant}\`, not \`${entry.key}\``,
    advice: renameIsEnough
      ? `Rename it to \`${meant}\`.`
      : `Move its contents to \`${meant}\`, written as ${kind === "list" ? "a list" : "a map"}.`,
    replacement: renameIsEnough ? meant : undefined,
  }
}

const misplaced = (entry: Entry, prefix: string): Mistake => ({
  kind: `misplaced ${prefix}${entry.key}`,
  span: entry.span,
  what: `The rule for \`${entry.key}\` stands outside \`permission\``,
  advice: "Move it into `permission`.",
})
