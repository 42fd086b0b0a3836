import { ALL_CHARS, listChars, NO_CHARS } from "../../evaluate/charset.js"
import type { Site } from "../../evaluate/domain/code.js"
import { concat } from "../../evaluate/domain/concat.js"
import { NOTHING } from "../../evaluate/domain/constraints.js"
import { verdict } from "../../evaluate/domain/outcomes.js"
import { hasTaint } from "../../evaluate/domain/text-taints.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import { mapOptions } from "../../evaluate/domain/union.js"
import { EMPTY_STRING, literal, SOME_BOOLEAN, SOME_STRING, stringOf, type Value } from "../../evaluate/domain/values.js"
import { basename, resolvedPath } from "../../evaluate/library/paths.js"
import { constraintsFrom } from "../../evaluate/library/patterns/constraints.js"
import { recased } from "../../evaluate/library/text/changes.js"
import { decoded, encodedAs } from "../../evaluate/library/text/codecs.js"
import { structureLimits } from "../../evaluate/library/text/parts.js"
import { replaced } from "../../evaluate/library/text/replace.js"
import { matches } from "../../evaluate/library/text/tests.js"
import { callAt } from "../../evaluate/machine.js"
import { type CommandLine, readCommandLine } from "../options.js"
import { folderOf } from "./edits.js"
import { contentOf, store } from "./files.js"
import { getoptOutput } from "./getopts.js"
import { jqOutput } from "./jq.js"
import { WORKING_FOLDER } from "./lookup.js"
import { classOf, posixRegex } from "./patterns.js"
import type { Shell } from "./shell.js"
import { outputAt } from "./sinks.js"
import { escaped, madeFrom, regex, withoutFinalNewlines } from "./texts.js"

// What programs print. As in a tool, a program's output is not the model's text, except for the programs listed here,
// which print what they are given.

/** A program that has been started. */
export interface Run extends CommandLine {
  readonly shell: Shell
  readonly name: string
  readonly words: readonly Value[]
  readonly site: Site
  has(option: RegExp): boolean
}

interface Filter {
  /** The letters of its options that take a value. */
  readonly values?: string
  readonly prints: (run: Run) => Value
  readonly status?: (run: Run) => Value
}

/** What it reads: the files among its operands from this one on, or else its standard input. */
const inputOf = ({ shell, operands }: Run, from = 0): Value =>
  concat(...(operands.length > from ? operands.slice(from) : [literal("-")]).map((path) => contentOf(shell, path)))

const keyOf = ({ name, site }: Run): string => `${name} @${site.node.pos}`

/** Text that is not the model's keeps its origin, so that a download is still one behind a filter. */
const changed = (input: Value, change: (text: Value) => Value): Value =>
  hasTaint(input) ? change(input) : input.kind === "unknown" ? input : SOME_STRING

const someLines = (run: Run, from = 0): Value =>
  changed(inputOf(run, from), (text) => madeFrom([text], keyOf(run), structureLimits))

/** Any piece of its input or of its arguments. */
const somePieces = (run: Run): Value => {
  const texts = [inputOf({ ...run, operands: [] }), inputOf(run), ...run.words]
  return texts.some(hasTaint) ? madeFrom(texts, keyOf(run)) : changed(texts[0] ?? SOME_STRING, () => SOME_STRING)
}

const fromWords = (run: Run): Value => madeFrom(run.words, keyOf(run))

function cat(run: Run): Value {
  const text = inputOf(run)
  // It leaves nothing for the commands after it to read.
  if (!run.operands.length) run.shell.state.write(run.shell.context.input, EMPTY_STRING)
  return text
}

function translated(run: Run, text: Value): Value {
  const [from, to] = run.operands.map(stringOf)
  const sets = `${from} ${to}`.replace(/\[?\[:upper:\]\]?|\[?A-Z\]?/, "U").replace(/\[?\[:lower:\]\]?|\[?a-z\]?/, "l")
  if (sets === "U l" || sets === "l U") return recased(text, sets === "U l" ? "toLowerCase" : "toUpperCase")
  if (from === undefined || (run.operands.length > 1 && to === undefined))
    return madeFrom([text, ...run.operands], keyOf(run), () => NOTHING)
  if (to === undefined && !run.has(/^-d$/)) return text
  const found = regex(`[${run.has(/^-[cC]$/) ? "^" : ""}${classOf(from)}]`, "gs")
  const targets = run.has(/^-d$/) ? NO_CHARS : constraintsFrom(regex(`^[${classOf(to ?? "")}]+$`)).matched.alphabet
  const added = listChars(targets ?? ALL_CHARS)
    .reverse()
    .join("")
  return replaced(run.shell.machine, withoutFinalNewlines(text), found, literal(added), false, run.site)
}

/** A script that is a list of `s///` commands with plain replacements is followed. */
function sed(run: Run): Value {
  const given = run.options.flatMap(({ name, value }) => (name === "-e" && value ? [value] : []))
  const scripts = (given.length ? given : run.operands.slice(0, 1)).map(stringOf)
  const commands = scripts.flatMap((script) => script?.split(/;\s*(?=s\W)/) ?? [""])
  const parsed = commands.map((command) =>
    /^s([^\w\\])((?:\\.|(?!\1).)+)\1((?:\\\D|(?!\1)[^\\])*)\1(g?)$/.exec(command),
  )
  if (run.has(/^-[nzf]$/) || !parsed.every((each) => each !== null)) return somePieces(run)
  return changed(inputOf(run, given.length ? 0 : 1), (input) =>
    parsed.reduce((text, [, , pattern = "", replacement = "", flags]) => {
      const search = posixRegex(pattern, { isBasic: !run.has(/^-[Er]$/), byLines: true, flags })
      const template = replacement.replace(/\\(.)|&|\$/g, (whole, char?: string) =>
        whole === "&" ? "$&" : char === "n" ? "\n" : (char ?? whole),
      )
      return replaced(run.shell.machine, text, search, literal(template), false, run.site)
    }, withoutFinalNewlines(input)),
  )
}

/** `grep` tests each line by itself, so that a match says nothing of a text with a second line. */
function grepStatus(run: Run): Value {
  const given = run.options.find(({ name }) => name === "-e")?.value
  const pattern = stringOf(given ?? run.operands[0])
  const text = withoutFinalNewlines(inputOf(run, given ? 0 : 1))
  if (
    pattern === undefined ||
    !hasTaint(text) ||
    run.has(/^-[vfw]$/) ||
    run.options.filter(({ name }) => name === "-e").length > 1
  )
    return SOME_BOOLEAN
  const core = run.has(/^-F$/) ? escaped(pattern) : pattern
  const isBasic = run.name === "grep" && !run.has(/^-[EPF]$/)
  const search = posixRegex(core, { isBasic, byLines: !run.has(/^-z$/), flags: run.has(/^-i$/) ? "i" : "" })
  const whole = run.has(/^-x$/) ? { ...search, pattern: `^(?:${search.pattern})$` } : search
  return verdict(matches(run.shell.machine, text, whole, run.site))
}

const eachOperand =
  (change: (path: Value, run: Run) => Value) =>
  (run: Run): Value =>
    concat(
      ...run.operands
        .slice(0, run.name === "basename" && !run.has(/^-[as]$/) ? 1 : undefined)
        .flatMap((path) => [change(path, run), "\n"]),
    )

function realPath(path: Value, { shell, site, has }: Run): Value {
  if (has(/^--relative/)) return madeFrom([path], "relative path")
  return mapOptions(path, (option) => (hasTaint(option) ? resolvedPath(shell.machine, callAt(site, [option])) : option))
}

function tee(run: Run): Value {
  const text = refresh(run.shell.context.input.value)
  for (const path of run.operands) store(run.shell, path, text, run.has(/^-a$/))
  return text
}

function copy(run: Run): Value {
  const [from, to] = run.operands
  if (from && to) store(run.shell, to, contentOf(run.shell, from), false)
  return EMPTY_STRING
}

const coded = (encoding: string, decodes: RegExp): Filter => ({
  values: "w",
  prints: (run) =>
    changed(inputOf(run), (text) =>
      run.has(decodes) ? decoded(withoutFinalNewlines(text), encoding) : encodedAs(text, encoding),
    ),
})

const FILTERS: Readonly<Record<string, Filter>> = {
  cat: { prints: cat },
  tee: { prints: tee },
  "cp mv": { prints: copy },
  "head tail sort uniq tac": { values: "nckt", prints: someLines },
  "grep egrep": {
    values: "emfABC",
    prints: (run) => (run.has(/^-[cql]$/) ? SOME_STRING : somePieces(run)),
    status: grepStatus,
  },
  tr: { prints: (run) => changed(inputOf({ ...run, operands: [] }), (text) => translated(run, text)) },
  "sed gsed": { values: "ef", prints: sed },
  "jq yq": { prints: ({ shell, words, site }) => jqOutput(shell, words, site) },
  base64: coded("base64", /^-[dD]$|^--decode/),
  xxd: coded("hex", /^-r$/),
  basename: {
    values: "s",
    prints: eachOperand((path, run) => (run.operands.length > 1 && !hasTaint(path) ? SOME_STRING : basename(path))),
  },
  dirname: { prints: eachOperand((path, { site }) => folderOf(path, site)) },
  "realpath readlink grealpath greadlink": { prints: eachOperand(realPath) },
  mktemp: {
    values: "p",
    prints: (run) =>
      run.words.some(hasTaint)
        ? fromWords(run)
        : concat({ ...SOME_STRING, api: "os.tmpdir()" }, `/tmp.${run.site.node.pos}\n`),
  },
  getopt: { prints: ({ words }) => getoptOutput(words) },
  git: { prints: (run) => (run.has(/^--show-toplevel$/) ? WORKING_FOLDER : outputAt(run.site)) },
  "expr seq yes date echo printf": { prints: fromWords },
  "printenv env envsubst": {
    prints: (run) =>
      madeFrom(
        [...run.shell.variables.exported]
          .map((name) => run.shell.variables.get(name))
          .concat(inputOf({ ...run, operands: [] })),
        keyOf(run),
      ),
  },
  "cut rev xargs paste column fold fmt nl expand iconv strings dd gzip gunzip zcat rg": { prints: somePieces },
  "awk gawk mawk perl ruby node python python3": {
    prints: (run) => (run.name.endsWith("awk") || run.has(/^-[cep]$/) ? somePieces(run) : outputAt(run.site)),
  },
}

const BY_NAME = new Map(
  Object.entries(FILTERS).flatMap(([names, filter]) => names.split(" ").map((name) => [name, filter] as const)),
)

/** Prints what a program would, and gives its status. */
export function runFilter(shell: Shell, name: string, words: readonly Value[], site: Site): Value {
  const filter = BY_NAME.get(name)
  if (!filter) {
    shell.print(outputAt(site))
    return SOME_BOOLEAN
  }
  const line = readCommandLine(
    words.filter((word) => !/^-\d+$/.test(stringOf(word) ?? "")),
    {
      takesValue: (option) => option.length === 2 && Boolean(filter.values?.includes(option.charAt(1))),
    },
  )
  const run: Run = {
    ...line,
    shell,
    name,
    words,
    site,
    has: (option) => line.options.some((each) => option.test(each.name)),
  }
  shell.print(filter.prints(run))
  return filter.status?.(run) ?? SOME_BOOLEAN
}
