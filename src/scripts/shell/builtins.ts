import type { Site } from "../../evaluate/domain/code.js"
import { concat, partsOf } from "../../evaluate/domain/concat.js"
import { anyItem, flatItems, isFixed, thinnedOut } from "../../evaluate/domain/items.js"
import { truthOf, verdict } from "../../evaluate/domain/outcomes.js"
import { hasTaint } from "../../evaluate/domain/text-taints.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import { mapOptions } from "../../evaluate/domain/union.js"
import {
  type ArrayValue,
  constantOf,
  FALSE,
  type Item,
  literal,
  SOME_BOOLEAN,
  SOME_STRING,
  stringOf,
  TRUE,
  type Value,
} from "../../evaluate/domain/values.js"
import { resolvedPath } from "../../evaluate/library/paths.js"
import { callAt } from "../../evaluate/machine.js"
import { remember } from "../../util/remember.js"
import { leadOf } from "../options.js"
import { Arithmetic, compare, spelledNumber } from "./arithmetic.js"
import { unset } from "./assignments.js"
import { evaluate, runText, source } from "./calls.js"
import { getopts } from "./getopts.js"
import { currentFolder } from "./lookup.js"
import { echo, printf } from "./printing.js"
import { mapfile, read } from "./reading.js"
import type { Loop, Shell } from "./shell.js"
import { reportCommand } from "./sinks.js"
import { runTest } from "./tests.js"
import { textOfParts } from "./words.js"

/** Runs a command of the shell's own on the words after its name, and gives its status. */
type Builtin = (shell: Shell, words: readonly Item[], site: Site) => Value

const numberIn = (words: readonly Item[], otherwise: number): Value =>
  words.length ? spelledNumber(anyItem(words.slice(0, 1))) : literal(otherwise)

/** The status that `exit` or `return` is given, or else that of the last command. */
const statusIn = (shell: Shell, words: readonly Item[]): Value =>
  words.length
    ? verdict(compare("==", numberIn(words, 0), literal(0)))
    : shell.keepsStatus
      ? refresh(shell.status.value)
      : SOME_BOOLEAN

const jump =
  (target: keyof Loop): Builtin =>
  (shell, words) => {
    const { loops } = shell.context
    const count = constantOf(numberIn(words, 1))
    const reachable = typeof count === "number" ? loops.slice(-count).slice(0, 1) : loops
    for (const loop of reachable.slice(1)) shell.state.perhaps(() => shell.state.jump(loop[target], TRUE))
    if (reachable[0]) shell.state.jump(reachable[0][target], TRUE)
    return TRUE
  }

const shifted = new WeakMap<ArrayValue, ArrayValue>()

/** Paths that have shifted equally far get the same list, so that they are joined into one. */
function withoutFirst(shell: Shell, list: ArrayValue): ArrayValue {
  return remember(shifted, list, () => {
    const items = list.items.value
    const isCounted = items[0] !== undefined && items[0].kind !== "segment"
    const rest = { ...list, items: shell.state.itemsCell(isCounted ? items.slice(1) : thinnedOut(items), list.items) }
    // Once any of the items may be gone, a further shift changes nothing.
    if (!isCounted) shifted.set(rest, rest)
    return rest
  })
}

const shift: Builtin = (shell, words, site) => {
  const { machine, state, parameters } = shell
  return machine.forEachOption(numberIn(words, 1), (number) =>
    machine.forEachOption(refresh(parameters.value), (list) => {
      const count = constantOf(number)
      if (list.kind !== "array") return SOME_BOOLEAN
      const items = list.items.value
      const isCounted = typeof count === "number" && isFixed(items)
      if (isCounted && count > items.length) return FALSE
      let rest = typeof count === "number" ? list : machine.array(thinnedOut(items), site)
      for (let left = Math.min(Number(count), items.length + 1); left > 0; left--) rest = withoutFirst(shell, rest)
      state.write(parameters, rest)
      return isCounted ? TRUE : SOME_BOOLEAN
    }),
  )
}

const set: Builtin = (shell, words, site) => {
  const constants = words.map((word) => (word.kind === "segment" ? "" : (stringOf(word) ?? "")))
  let index = 0
  for (; /^[-+]\w/.test(constants[index] ?? ""); index++) {
    const flags = constants[index] ?? ""
    const named = flags.endsWith("o") ? constants[++index] : undefined
    if (flags.includes("e") || named === "errexit")
      shell.state.write(shell.exitsOnError, flags.startsWith("-") ? TRUE : FALSE)
    if (flags.includes("a") || named === "allexport") shell.variables.exportsAll = flags.startsWith("-")
  }
  const isEnded = /^--?$/.test(constants[index] ?? "")
  if (isEnded || index < words.length)
    shell.state.write(shell.parameters, shell.machine.array(words.slice(index + Number(isEnded)), site))
  return TRUE
}

const changeFolder: Builtin = (shell, words, site) => {
  const target = flatItems(words).findLast((word) => !/^-[-LP]$/.test(stringOf(word) ?? "")) ?? SOME_STRING
  const from = currentFolder(shell)
  const moved = mapOptions(target, (path) => {
    if (hasTaint(path) || hasTaint(from)) return resolvedPath(shell.machine, callAt(site, [from, path]))
    return leadOf(path).startsWith("/") || typeof partsOf(path)[0] === "object" ? path : concat(from, "/", path)
  })
  shell.state.write(shell.folder, moved)
  return SOME_BOOLEAN
}

const trap: Builtin = (shell, words, site) => {
  const [action, signal] = flatItems(words).filter((word) => stringOf(word) !== "--")
  if (!action || !signal || stringOf(action) === "-") return TRUE
  if (hasTaint(action)) reportCommand(shell, [literal("eval"), action], site)
  const run = (): void => void runText(shell, action, site)
  // Any other signal can come while a function still has its local variables, which are gone when the shell ends.
  if (!/^(?:EXIT|0)$/.test(stringOf(signal) ?? "")) shell.subshell(() => (shell.with({ output: undefined }, run), TRUE))
  shell.context.traps.push(run)
  return TRUE
}

const leave: Builtin = (shell, words) => {
  const { returnTo, isSubshell } = shell.context
  const status = statusIn(shell, words)
  if (returnTo) shell.state.jump(returnTo, status)
  return isSubshell ? shell.exit(status) : status
}

const BUILTINS: Readonly<Record<string, Builtin>> = {
  ": true": () => TRUE,
  false: () => FALSE,
  "shopt umask ulimit wait hash type disown jobs alias unalias caller times": () => SOME_BOOLEAN,
  echo,
  printf,
  read,
  "mapfile readarray": mapfile,
  test: runTest,
  "[": (shell, words, site) => runTest(shell, words.slice(0, -1), site),
  let: (shell, words, site) => {
    const arithmetic = new Arithmetic(shell, textOfParts, site)
    return verdict(truthOf(flatItems(words).reduce((_, word) => arithmetic.evaluateText(word), FALSE)))
  },
  unset,
  set,
  shift,
  getopts,
  "cd pushd": changeFolder,
  popd: (shell) => (shell.state.write(shell.folder, literal("")), SOME_BOOLEAN),
  pwd: (shell) => (shell.print(currentFolder(shell), "\n"), TRUE),
  eval: evaluate,
  "source .": source,
  trap,
  exit: (shell, words) => shell.exit(statusIn(shell, words)),
  return: leave,
  break: jump("breakTo"),
  continue: jump("continueTo"),
}

const BY_NAME = new Map(
  Object.entries(BUILTINS).flatMap(([names, run]) => names.split(" ").map((name) => [name, run] as const)),
)

export const builtinNamed = (name: string): Builtin | undefined => BY_NAME.get(name)
