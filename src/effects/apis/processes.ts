import type { ModelPart, Text } from "../../evaluate/text.js"
import type { View } from "../../evaluate/view.js"
import { languageOfName } from "../../scripts/languages.js"
import { flat, flatMap } from "../../util/quick.js"
import { canStartWith, constantOf, isFree, isModel, joinWords, literal, outline } from "../parts.js"
import { combinations, type Reader, type Scan } from "../scan.js"
import type { Piece } from "../shell/lex.js"
import { NO_SURROUNDINGS, runCommand, runLine, type Surroundings } from "../shell/run.js"
import type { Shell } from "../shell/splice.js"
import { usesStreams } from "./streams.js"
import { BUN_FILE, contentOf, isApi, isWrapped, objectsIn, row, type ApiRow } from "./row.js"

/** Reads the call that starts a process. `input` is what the code writes to it later. */
export type Starter = (scan: Scan, values: readonly View[], input: readonly Text[]) => void

const textsOf = (scan: Scan, view: View | undefined): Text[] => flatMap(contentOf(view), (item) => scan.texts(item))

const namesScript = (text: Text): boolean => languageOfName(outline(text)) !== undefined

/** A variable that may have several values counts as unknown, since a script could do more with any of the others. */
const isOnly = (name: string, variables: readonly (readonly [string, Text])[]): boolean =>
  variables.filter(([other]) => other === name).length === 1

function surroundingsOf(scan: Scan, values: readonly View[], input: readonly Text[], env?: View): Surroundings {
  const options = flatMap(values, objectsIn)
  const variables = flatMap([env, ...options.map((option) => option.get("env"))], objectsIn)
    .flatMap((table) => flatMap(table.keys(), (key) => scan.texts(table.get(key)).map((text) => [key, text] as const)))
    .filter(([key, text], _, all) => text.some(isModel) || (namesScript(text) && isOnly(key, all)))
  const given = options
    .flatMap((option) => [option.get("input"), option.get("stdin")])
    .flatMap((view) => textsOf(scan, view))
  const moves = flatMap(options, (option) => scan.texts(option.get("cwd")).slice(0, 1))
  return { variables: new Map(variables), input: [...input, ...given.filter((text) => text.some(isModel))], moves }
}

/** With no program the call throws, and its first argument does not take the program's place. */
const isMissing = (program: View | undefined): boolean => program?.kind === "undefined" || program?.kind === "null"

/** A value that is not constant may be true, unless it is only handed on from options that are not known. */
const mayBeOn = (option: View): boolean =>
  !["undefined", "null", "unknown"].includes(option.kind) && option.constant() !== false && !isApi(option, /\.shell$/)

/** The shell that a `shell` option asks for. */
function shellOption(values: readonly View[]): Shell | undefined {
  const choices = flatMap(flatMap(values, objectsIn), (options) => options.get("shell").options())
  const chosen = choices.find(mayBeOn)
  if (!chosen) return undefined
  const name = String(chosen.constant())
  return /powershell|pwsh/i.test(name) ? "powershell" : /cmd(?:\.exe)?$/i.test(name) ? "cmd" : "posix"
}

/** What follows the program, and the options that were bound before, as in `execa({ shell: true })("ls")`. */
const optionsOf = ({ call }: Scan, values: readonly View[]): View[] => [
  ...flat(call.earlierArguments).filter(({ kind }) => kind === "object"),
  ...values.slice(1),
]

export const line =
  (byDefault: Shell): Starter =>
  (scan, values, input) => {
    const options = optionsOf(scan, values)
    const shell = shellOption(options) ?? byDefault
    const surroundings = surroundingsOf(scan, options, input)
    for (const text of scan.texts(values[0])) runLine(scan, text, shell, surroundings)
  }

const fileAndArguments =
  (...interpreter: string[]): Starter =>
  (scan, values, input) => {
    const [file, list] = values
    file?.forEachOption((program) => {
      if (isMissing(program)) return
      const lists = list?.options().filter(({ kind }) => kind !== "object" && kind !== "function") ?? []
      const choices = [scan.texts(program).map((text) => [text]), flatMap(lists, (option) => scan.wordLists(option))]
      const options = optionsOf(scan, values)
      const shell = shellOption(options)
      const surroundings = surroundingsOf(scan, options, input)
      for (const choice of combinations(choices)) {
        const words = [...interpreter.map((name) => [literal(name)]), ...flat(choice)]
        if (shell) runLine(scan, joinWords(words), shell, surroundings)
        else runCommand(scan, words, surroundings)
      }
    })
  }

/** In `[...launcher, "find", text]`, an unknown `launcher` is not taken to be empty. */
function withProgram(lists: readonly Text[][]): Text[][] {
  const isUnknown = ([first]: readonly Text[]): boolean => first?.every(({ kind }) => kind === "opaque") ?? false
  const following = flatMap(lists.filter(isUnknown), ([, second]) => constantOf(second ?? []) ?? [])
  return lists.filter(([first = []]) => !following.some((word) => word === constantOf(first)))
}

export const wordArray: Starter = (scan, values, input) => {
  const surroundings = surroundingsOf(scan, values, input)
  for (const option of values[0]?.options() ?? []) {
    const list = option.kind === "object" ? option.get("cmd") : option
    const run = (): void => withProgram(scan.wordLists(list)).forEach((words) => runCommand(scan, words, surroundings))
    // Where the program is one of several, each goes with the arguments that were chosen for it.
    const program = list.lists()[0]?.[0]
    if (program?.kind === "union") program.forEachOption((each) => isMissing(each) || run())
    else run()
  }
}

interface Tag {
  readonly shell: Shell
  /** It parses the `raw` property of an interpolated object as shell text. */
  readonly takesRaw?: boolean
  readonly byQuoting?: boolean
}

/** The calls of one chain, such as $`…`.quiet().env(…), all start at the same place. */
const chainOf = ({ call: { span } }: Scan): string => `${span.file}:${span.start}`

function runTemplate(scan: Scan, strings: readonly string[], values: readonly View[], tag: Tag, env?: View): void {
  const options = env ? [] : flat(scan.call.earlierArguments)
  scan.memory.templates.set(chainOf(scan), strings)
  const unescaped = tag.shell === "none" ? shellOption(options) : undefined
  const isInput = (index: number): boolean =>
    /<\s*$/.test(strings[index] ?? "") && !!values[index]?.options().some(isWrapped)
  const input = flatMap(values, (value, index) => (isInput(index) ? textsOf(scan, value) : []))
  const choices = flatMap(strings, (text, index): Piece[][][] => {
    const value = values[index]
    if (!value || isInput(index)) return [[[literal(value ? text.replace(/<\s*$/, "") : text)]]]
    return [[[literal(text)]], flatMap(value.options(), (option) => piecesOf(scan, option, tag, !unescaped))]
  })
  const surroundings = surroundingsOf(scan, options, input, env)
  for (const pieces of combinations(choices)) runLine(scan, flat(pieces), unescaped ?? tag.shell, surroundings)
  usesStreams(scan)
  if (tag.takesRaw) exposeRawObjects(scan, values)
}

function piecesOf(scan: Scan, value: View, tag: Tag, escapes: boolean): Piece[][] {
  if (tag.takesRaw && value.kind === "object") return scan.texts(value.get("raw")).map((text) => [...text])
  const file = isApi(value, BUN_FILE) ? value.api()?.earlierArguments[0]?.[0] : undefined
  const lists = scan.wordLists(file ?? value)
  if (lists.length === 0) return [[{ kind: "opaque" }]]
  return lists.map((words) => (escapes ? [{ kind: "words", words, byQuoting: tag.byQuoting }] : [...joinWords(words)]))
}

/** A test of its text sees `[object Object]`, which is no file's name either. */
function canBeObject(part: ModelPart): boolean {
  const { type = "object", checks = [] } = part.limits
  const exists = checks.some(({ kind, matched }) => kind === "exists" && matched)
  return type === "object" && isFree(part, "shell") && canStartWith(part, "[") && !exists
}

function exposeRawObjects(scan: Scan, values: readonly View[]): void {
  for (const value of flatMap(values, (view) => view.options())) {
    const parts = value.kind === "model" ? scan.modelParts(value) : []
    for (const part of parts) {
      if (!canBeObject(part)) continue
      const started = scan.actions.find(
        ({ capability, steeredBy }) => capability === "shell" && steeredBy.includes(part.argument),
      )
      scan.expose(started ?? scan.act("shell", [[part]]), part, { kind: "raw-object" })
    }
    if (value.kind === "array" || parts.some(({ limits }) => limits.type === "array")) {
      exposeRawObjects(scan, flat(value.lists()))
    }
  }
}

const template =
  (tag: Tag, otherwise?: Reader): Reader =>
  (scan) => {
    const { template: written, arguments: values } = scan.call
    if (written) return runTemplate(scan, written, values, tag)
    const forwarded = forwardedStrings(values)
    return forwarded ? runTemplate(scan, forwarded, values.slice(1), tag) : otherwise?.(scan)
  }

/** A tag of the project's own hands its template on as `$(strings, ...values)`. */
function forwardedStrings([first, ...values]: readonly View[]): string[] | undefined {
  const strings = first?.lists()[0]?.map((item) => item.constant()) ?? []
  const fits = strings.length === values.length + 1
  return fits && strings.every((text) => typeof text === "string") ? strings : undefined
}

/** `$({ raw: [text] })` and `$([text])` imitate a template, so the text is its source. */
const imitatedTemplate: Reader = (scan) => {
  if (!scan.call.name.endsWith("$")) return
  const strings =
    scan.call.arguments[0]?.options().map((view) => (view.kind === "object" ? view.get("raw") : view)) ?? []
  for (const words of flatMap(strings, (view) => scan.wordLists(view))) {
    runLine(scan, joinWords(words), "posix", NO_SURROUNDINGS)
  }
}

const starts =
  (starter: Starter): Reader =>
  (scan) => {
    // A call with options alone makes a new function, as in execa({ shell: true }).
    const [first] = scan.call.arguments
    if (!first || (first.kind === "object" && starter !== wordArray)) return
    starter(scan, scan.call.arguments, [])
    usesStreams(scan)
  }

/** A row for the call, and one for what is written to the process's standard input. */
function processRows(from: string, members: string, starter: Starter): ApiRow[] {
  const writes = members
    .replace(/\S+/g, "$&().stdin.write $&().stdin.end $&().terminal.write $&().write")
    .replaceAll(".().", "().")
  const feeds: Reader = (scan) => {
    const input = textsOf(scan, scan.call.arguments[0]).filter((text) => text.some(isModel))
    if (input.length === 0) return
    starter(scan, scan.call.earlierArguments.at(-1) ?? [], input)
    scan.keepOnly(scan.modelParts(scan.call.arguments[0]))
  }
  return [
    row(from, members, starter === wordArray ? starts(starter) : template({ shell: "none" }, starts(starter))),
    row(from, writes, feeds),
  ]
}

/** A method of simple-git is a subcommand, and takes its words as strings or arrays. */
const runsGit: Reader = (scan) => {
  const method = scan.call.name.split(".").at(-1) ?? "raw"
  const lead = (method === "raw" ? ["git"] : ["git", method]).map((word) => [literal(word)])
  const given = scan.call.arguments.filter(({ kind }) => kind !== "object" && kind !== "function")
  for (const choice of combinations(given.map((view) => scan.wordLists(view))))
    runCommand(scan, [...lead, ...flat(choice)], NO_SURROUNDINGS)
}

const startsDenoCommand: Reader = (scan) => {
  const [file, options] = scan.call.arguments
  if (file) fileAndArguments()(scan, options ? [file, options.get("args"), options] : [file], [])
}

/** Bun's `$` gets its environment after its command line, which is therefore read again. */
const setsEnvironment: Reader = (scan) => {
  const {
    arguments: [env],
    earlierArguments: [values = []],
  } = scan.call
  const strings = scan.memory.templates.get(chainOf(scan))
  const parts = scan.modelParts(env)
  if (!strings || parts.length === 0) return
  runTemplate(scan, strings, values, { shell: "posix" }, env)
  scan.keepOnly(parts)
}

const BUN_SHELL = template({ shell: "posix", takesRaw: true }, imitatedTemplate)

export const processApis = (): ApiRow[] => [
  ...processRows("child_process", "exec execSync", line("posix")),
  ...processRows("child_process", "spawn spawnSync execFile execFileSync", fileAndArguments()),
  ...processRows("child_process", "fork", fileAndArguments("node")),
  ...processRows("bun", "spawn spawnSync", wordArray),
  ...processRows(
    "execa",
    ". execa execaSync sync execa() execa()() execaSync() $ $() $()() $.sync $.s $.sync() $.s() $().sync $().s",
    fileAndArguments(),
  ),
  ...processRows(
    "execa",
    "execaCommand execaCommand() execaCommandSync execaCommandSync() command commandSync",
    line("none"),
  ),
  ...processRows("execa", "execaNode execaNode() node", fileAndArguments("node")),
  ...processRows("cross-spawn nano-spawn @expo/spawn-async @npmcli/promise-spawn", ". spawn sync", fileAndArguments()),
  ...processRows("tinyexec node-pty @lydell/node-pty bun-pty", "x xSync exec spawn", fileAndArguments()),
  ...processRows("shelljs", "exec *.exec", line("posix")),
  ...processRows("child-process-promise promisify-child-process sudo-prompt", "exec", line("posix")),
  ...processRows("@actions/exec", "exec getExecOutput", fileAndArguments()),
  ...processRows("ssh2 node-ssh", "*.exec *.execCommand", line("posix")),
  row("Deno", "Command", startsDenoCommand),
  row("bun opencode:input", "$ $() $.*", BUN_SHELL),
  row("bun opencode:input", "$().env $().*.env", setsEnvironment),
  row("zx", "$ $() $()() $.sync $.sync() $().sync", template({ shell: "posix", byQuoting: true })),
  row("dax dax-sh", ". $", template({ shell: "posix" })),
  row(
    "simple-git",
    "*.raw *.add *.branch *.checkout *.clone *.diff *.fetch *.log *.merge *.pull *.push *.rebase *.revert *.show *.stash *.tag",
    runsGit,
  ),
]
