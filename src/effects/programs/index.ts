import type { Text } from "../../evaluate/text.js"
import { constantOf, HOLE, itemsOf, leadOf, outline } from "../parts.js"
import { BUILD_TOOLS } from "./build-tools.js"
import { CONTAINERS } from "./containers.js"
import { DATABASES } from "./databases.js"
import { FORGES } from "./forges.js"
import { GIT } from "./git.js"
import { INTERPRETERS } from "./interpreters.js"
import { MEDIA } from "./media.js"
import { OTHERS } from "./others.js"
import { PACKAGE_MANAGERS } from "./package-managers.js"
import type { Program } from "./program.js"
import { RUNNERS } from "./runners.js"
import { SERVICES } from "./services.js"
import { TERMINALS } from "./terminals.js"
import { UTILITIES } from "./utilities.js"

const PROGRAMS = {
  ...OTHERS,
  ...RUNNERS,
  ...INTERPRETERS,
  ...TERMINALS,
  ...PACKAGE_MANAGERS,
  ...BUILD_TOOLS,
  ...GIT,
  ...FORGES,
  ...CONTAINERS,
  ...DATABASES,
  ...SERVICES,
  ...UTILITIES,
  ...MEDIA,
}

/** Values that are not constant and still say what kind of program they name. */
const KNOWN_BY_ORIGIN: readonly (readonly [RegExp, string])[] = [
  [/\.SHELL$/, "sh"],
  [/\.comspec$/i, "cmd"],
  [/\.\w*PYTHON\w*$/, "python"],
  [/^process\.(?:execPath|argv0)$/, "node"],
]

const KNOWN_BY_FIRST_WORD: readonly (readonly [RegExp, string])[] = [
  [/^-m$|^[^-].*\.py$/, "python"],
  [/^[^-].*\.sh$/, "sh"],
]

const INLINE_FLAG = /^-[il]*c$/
const PYTHON_SOURCE = /^\s*(?:import \w|from [\w.]+ import |print\()/m

const indexes = new WeakMap<object, Map<string, unknown>>()

/** Finds a name in a table whose keys are lists of names. */
export function lookUp<Row>(table: Readonly<Record<string, Row>> | undefined, name: string): Row | undefined {
  if (!table) return undefined
  let index = indexes.get(table)
  if (!index) {
    index = new Map(Object.entries(table).flatMap(([names, row]) => itemsOf(names).map((item) => [item, row])))
    indexes.set(table, index)
  }
  return index.get(name) as Row | undefined
}

/** The name without its folder, `.exe` or `@version`; undefined where the code does not fix it. */
export function programName(word: Text): string | undefined {
  const [first] = word
  if (word.length === 1 && first?.kind === "opaque") {
    return KNOWN_BY_ORIGIN.find(([origin]) => origin.test(first.api ?? ""))?.[1]
  }
  const name = (outline(word).split(/[/\\]/).at(-1) ?? "").replace(/\.(?:exe|cmd)$|(?<=.)@.*$/i, "")
  return name && !name.includes(HOLE) ? name : undefined
}

/** `python3.12` is `python`, and `sqlite3` is `sqlite`. */
export function programNamed(name: string): Program | undefined {
  const lowerCase = name.toLowerCase()
  return lookUp(PROGRAMS, lowerCase) ?? lookUp(PROGRAMS, lowerCase.replace(/[\d.]+$/, ""))
}

const isInlineFlag = (word: Text | undefined): boolean => INLINE_FLAG.test(constantOf(word ?? []) ?? "")

/** Whatever program the code has looked up, `-c` and a text, `-m` or a script's name show what it is. */
export function interpreterOf([flag = [], source = []]: readonly Text[]): string | undefined {
  if (!isInlineFlag(flag)) return KNOWN_BY_FIRST_WORD.find(([word]) => word.test(outline(flag)))?.[1]
  if (leadOf(source).startsWith("-")) return undefined
  return PYTHON_SOURCE.test(outline(source)) ? "python" : "sh"
}

/** A program that is not in the table still runs the `bash -c …` among its arguments, as sandboxes and launchers do. */
export function launchedBy(words: readonly Text[]): readonly Text[] {
  const start = words.findIndex(
    (word, index) =>
      isInlineFlag(words[index + 1]) && programNamed(programName(word) ?? "")?.operands?.[0] === "script",
  )
  return start < 0 ? [] : words.slice(start)
}
