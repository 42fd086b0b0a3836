import { posix } from "node:path"
import type { Command } from "unbash"
import type { Site } from "../../evaluate/domain/code.js"
import { flatItems, possibleOptions } from "../../evaluate/domain/items.js"
import { hasTaint } from "../../evaluate/domain/text-taints.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import {
  type Item,
  literal,
  SOME_BOOLEAN,
  SOME_STRING,
  stringOf,
  TRUE,
  type Value,
} from "../../evaluate/domain/values.js"
import { assign, declare, expandAssignment } from "./assignments.js"
import { builtinNamed } from "./builtins.js"
import { callFunction } from "./calls.js"
import { redirected } from "./files.js"
import { runFilter } from "./filters.js"
import type { Shell } from "./shell.js"
import { reportCommand } from "./sinks.js"
import { isSame, mapItems } from "./texts.js"
import { UNSET } from "./variables.js"
import { fieldsOfWord, itemsOfWord, textOfWord } from "./words.js"

const DECLARES = /^(?:declare|typeset|local|export|readonly)$/

function runProgram(shell: Shell, first: Value, rest: readonly Item[], site: Site): Value {
  reportCommand(shell, [first, ...rest], site)
  return runFilter(shell, posix.basename(stringOf(first) ?? ""), flatItems(mapItems(rest, (word) => word)), site)
}

/** The words after the options of `command` or `exec`. */
function afterOptions(words: readonly Item[]): readonly Item[] {
  const [first] = words
  const option = first?.kind === "segment" ? undefined : stringOf(first)
  return option?.startsWith("-") ? afterOptions(words.slice(option === "-a" ? 2 : 1)) : words
}

function runNamed(shell: Shell, name: string, rest: readonly Item[], site: Site): Value {
  if (name === "exec") return rest.length ? shell.exit(runWords(shell, afterOptions(rest), site, false)) : TRUE
  if (name !== "command" && name !== "builtin")
    return builtinNamed(name)?.(shell, rest, site) ?? runProgram(shell, literal(name), rest, site)
  if (
    !flatItems(rest)
      .slice(0, 1)
      .some((word) => /^-p?[vV]$/.test(stringOf(word) ?? ""))
  )
    return runWords(shell, afterOptions(rest), site, false)
  // `command -v python3` prints a path that ends in the name.
  shell.print(SOME_STRING, "/", ...flatItems(afterOptions(rest)).slice(0, 1), "\n")
  return SOME_BOOLEAN
}

/** A name that is computed, as in `"cmd_$1"`, may be that of any function which fits it. */
function runComputed(shell: Shell, first: Value, rest: readonly Item[], site: Site): Value {
  const { machine } = shell
  const choices = first.kind === "taint" ? first.known.oneOf : undefined
  const names =
    choices ??
    (hasTaint(first) || first.kind === "text" || (first.kind === "unknown" && !first.api) ? shell.functionNames() : [])
  const from = (index: number): Value => {
    const name = names[index]
    if (name === undefined) return choices ? TRUE : runProgram(shell, refresh(first), rest, site)
    return machine.branch(
      isSame(refresh(first), literal(name), site),
      () => runWords(shell, [literal(name), ...rest], site),
      () => from(index + 1),
    )
  }
  return from(0)
}

function runWords(shell: Shell, words: readonly Item[], site: Site, seesFunctions = true): Value {
  const { machine, state } = shell
  const [first, ...rest] = words
  if (!first) return shell.substituted
  if (first.kind === "segment")
    return state.fork(possibleOptions(first), (items) => runWords(shell, [...items, ...rest], site, seesFunctions))
  return machine.forEachOption(refresh(first), (word) => {
    const name = stringOf(word)
    if (name === undefined)
      return seesFunctions ? runComputed(shell, word, rest, site) : runProgram(shell, word, rest, site)
    return machine.forEachOption(seesFunctions ? refresh(shell.functionNamed(name).value) : UNSET, (index) =>
      index === UNSET ? runNamed(shell, name, rest, site) : callFunction(shell, index, rest, site),
    )
  })
}

export function runSimpleCommand(shell: Shell, node: Command): Value {
  const { variables, state } = shell
  const { name, args, redirects } = node
  const site = shell.siteOf(node)
  const assignments = node.prefix.filter((each) => each.type === "Assignment")
  shell.substituted = TRUE
  if (!name) {
    for (const each of assignments) assign(shell, expandAssignment(shell, each))
    // `$(< file)` prints the file.
    return redirected(
      shell,
      redirects,
      () => (assignments.length || shell.print(refresh(shell.context.input.value)), shell.substituted),
    )
  }
  if (DECLARES.test(name.text)) return redirected(shell, redirects, () => declare(shell, name.text, args, site))
  const words = [name, ...args].flatMap((word) =>
    word.type === "Word"
      ? (name.text === "set" ? itemsOfWord : fieldsOfWord)(shell, word)
      : word.value.type === "Word"
        ? textOfWord(shell, word.value)
        : [],
  )
  const run = (): Value =>
    state.isDead()
      ? TRUE
      : redirected(shell, redirects, () => runWords(shell, words, site), name.text === "exec" && !args.length)
  if (!assignments.length) return run()
  // The assignments before a command are exported to it, and last no longer than it does.
  const added = assignments.map((each) => each.name).filter((each) => !variables.exported.has(each))
  const status = variables.scoped(() => {
    for (const each of assignments) {
      const assigned = expandAssignment(shell, each)
      variables.localize(each.name, true)
      variables.exported.add(each.name)
      assign(shell, assigned)
    }
    return run()
  })
  for (const each of added) variables.exported.delete(each)
  return status
}
