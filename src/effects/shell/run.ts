import type { ModelPart, Text } from "../../evaluate/text.js"
import { amended, flatMap } from "../../util/quick.js"
import { movesIn, packageScriptOf, startFile, startModule, startProgram, textsGivenTo } from "../launches.js"
import {
  canHold,
  constantOf,
  dropLead,
  isModel,
  itemsOf,
  joinWords,
  leadOf,
  literal,
  outline,
  sketch,
} from "../parts.js"
import { interpreterOf, launchedBy, programName, programNamed } from "../programs/index.js"
import type { Program, Role } from "../programs/program.js"
import { FORWARDED, UNLISTED } from "../programs/rows.js"
import type { Action, Scan } from "../scan.js"
import { evaluate } from "../sinks/code.js"
import { choosingSlots, escapingSlots, isJoinedToRoot, usePath } from "../sinks/path.js"
import { runSql } from "../sinks/sql.js"
import { readArguments } from "./arguments.js"
import { exposeCommandSyntax } from "./command-syntax.js"
import { noteSavedDownload, runsDownload } from "./downloads.js"
import { type Command, lex, type Piece, type Splice } from "./lex.js"
import { exposeOptions, exposeSubcommand } from "./options.js"
import { scriptCallIn } from "./package-scripts.js"
import { useResource } from "./resources.js"
import { addsShellSyntax, type Shell, shellGuard, splitsIntoWords } from "./splice.js"
import { inputOf, noteSavedText, outputOf, substitutionOf } from "./streams.js"
import { commandsForInput } from "./xargs.js"

/** What a process gets besides its arguments. */
export interface Surroundings {
  readonly input: readonly Text[]
  readonly variables: ReadonlyMap<string, Text>
  /** The model text that a shell has split at spaces. */
  readonly splitting?: ReadonlySet<ModelPart>
  /** The programs that led here, outermost first. */
  readonly parents?: readonly string[]
  /** The changes of the working folder, in order. */
  readonly moves?: readonly Text[]
}

export const NO_SURROUNDINGS: Surroundings = { input: [], variables: new Map() }

/** A known program that is being started. */
interface Process {
  readonly scan: Scan
  readonly action: Action
  readonly name: string
  readonly program: Program
  readonly surroundings: Surroundings
  /** Its arguments. */
  readonly words: readonly Text[]
}

const DEEPEST_NESTING = 12
const BUILT_INS = new Set(["cd", "set", "export", "exit", "true", "false", ":", "test", "[", "[[", "for", "case"])
/** The settings of ssh, git, hg and tar whose value goes to a shell. */
const COMMAND_SETTING =
  /^(?:(?:[\w.]*command|[\w.]+\.(?:pager|editor|askpass|fsmonitor|external|textconv|cmd|helper|clean|smudge|driver|ssh|uploadpack)|(?:pager|hooks)\.[\w.-]+|exec)[= ]|alias\.[\w-]+=!)/i
const SCRIPT_FILE = /\.(?:[cm]?[jt]s|py|rb|pl|php|sh|bash|ps1)$|^\.\.?\/|\/scripts?\//

/** Follows shell text to every command in it. */
export function runLine(scan: Scan, pieces: readonly Piece[], shell: Shell, surroundings: Surroundings): void {
  const substitute = (last: Command): Text => substitutionOf(scan, last, surroundings.input)
  const { commands, splices, expansions } = lex(pieces, surroundings.variables, scan, substitute)
  const splitting = new Set([
    ...splices.filter(splitsIntoWords).map(({ unquoted }) => unquoted),
    ...expansions.filter((part) => shell === "posix" && canHold(part, " \t\n")),
  ])
  const via = surroundings.parents?.find((name) => name === "ssh") ?? surroundings.parents?.at(-1)
  const busy = commands.filter(({ words }) => words.length > 0)
  const compound = busy.length > 1 || busy.some(({ redirects, input }) => redirects.length + input.length > 0)
  let { moves = [] } = surroundings
  const outputs = new Map<Command, readonly Text[]>()
  for (const command of commands) {
    const { pipedFrom, words, variables = surroundings.variables } = command
    const input = inputOf(scan, command, pipedFrom ? (outputs.get(pipedFrom) ?? []) : surroundings.input)
    const started = runCommand(scan, words, amended(surroundings, { input, splitting, variables, moves }))
    if (constantOf(words[0] ?? []) === "cd") moves = [...moves, ...words.slice(-1)]
    const output = outputOf(scan, command, input)
    outputs.set(command, output)
    noteSavedText(scan, command, output)
    noteSavedDownload(scan, command)
    for (const splice of splices) {
      if (splice.command === command && addsShellSyntax(splice, shell))
        exposeSplice(scan, splice, started, { via, compound })
    }
    for (const { writes, target } of command.redirects) {
      if (!leadOf(target).startsWith("/dev/") || target.length > 1)
        usePath(scan, target, { access: writes ? "write" : "read" })
    }
  }
}

function exposeSplice(
  scan: Scan,
  splice: Splice,
  started: Action | undefined,
  line: { via?: string; compound: boolean },
): void {
  const { part, unquoted, quoting, command } = splice
  const action = started?.steeredBy.includes(part.argument) ? started : scan.act("shell", [[part]], started?.target)
  const isCommand = command.words[0]?.[0] === unquoted && quoting === "none"
  const hazard = isCommand
    ? ({ kind: "command" } as const)
    : ({ kind: "shell-text", quoting, program: action.target, ...line } as const)
  scan.expose(action, part, hazard, shellGuard(part))
}

/** These only print or compare their arguments, so they are no handoff. */
const PRINTS = /^(?:echo|printf|test|\[|true|false|sleep)$/

/** Follows a program and its arguments to whatever it runs, opens or calls. */
export function runCommand(
  scan: Scan,
  words: readonly Text[],
  outer: Surroundings,
  fallback?: Program,
): Action | undefined {
  const [first, ...rest] = words
  const { parents = [] } = outer
  if (!first || parents.length > DEEPEST_NESTING || (scan.budget < 0 && parents.length > 0)) return undefined
  scan.budget -= words.length
  const [part] = first
  if (first.length === 1 && part && isModel(part) && part.limits.oneOf?.length) {
    return part.limits.oneOf.map((name) => runCommand(scan, [[literal(name)], ...rest], outer))[0]
  }

  const target = programName(first)
  if (target && BUILT_INS.has(target)) return undefined
  const action = Object.assign(scan.act("shell", words, target), { subcommand: rest[0] && constantOf(rest[0]), words })
  for (const { part } of choosingSlots(first, "shell")) {
    scan.expose(action, part, { kind: "program" })
  }

  const name = target ?? interpreterOf(rest) ?? ""
  const surroundings = amended(outer, { parents: [...parents, name] })
  const program = programNamed(name) ?? (target ? fallback : undefined)
  // A wrapper of the project's own, such as `./bin/git`, takes the place of the program that it is named after.
  const mayBeOwn = !programNamed(name) || (outline(first).includes("/") && !frameworkBehind(first))
  const isFollowed = mayBeOwn && startProgram({ scan, words: rest, surroundings: outer }, first, target)
  if (program && !isFollowed) runProgram({ scan, action, name, program, surroundings, words: rest })
  else if (isFollowed || SCRIPT_FILE.test(outline(first)) || scan.memory.written.has(sketch(first))) {
    runScript({ scan, action, name, program: { stdin: "shell" }, surroundings, words: rest }, first, rest, isFollowed)
  } else runCommand(scan, launchedBy(rest), surroundings)
  // A program that the model picks is a finding. One that a setting names, as in `$EDITOR`, is as unknown as any other.
  const receiver = target ?? (first.some(isModel) ? undefined : sketch(first))
  if (receiver && !isFollowed && !programNamed(name) && !SCRIPT_FILE.test(receiver) && !PRINTS.test(receiver))
    scan.handOff("program", receiver, textsGivenTo({ scan, words: rest, surroundings: outer }))
  return action
}

/** Runs the script of `package.json` that a package manager is asked for. Says whether that starts the project's code. */
function runPackageScript({ scan, name, program, surroundings, words }: Process): boolean {
  const { names = [], words: added = [] } = scriptCallIn(name, program, words) ?? {}
  const { length } = scan.launches
  for (const script of flatMap(names, (each) => packageScriptOf({ scan, surroundings }, each) ?? [])) {
    const moves = [[literal(script.folder)]]
    runLine(
      scan,
      [literal(`${script.line} `), { kind: "words", words: added }],
      "posix",
      amended(surroundings, { moves }),
    )
  }
  return scan.launches.length > length
}

/** The variables that `env` and `cross-env` set for the program after them. */
function withAssignments({ name, words, surroundings }: Process): Surroundings["variables"] {
  const assigned = flatMap(/^(?:cross-)?env$|^sudo$/.test(name) ? words : [], (word) => {
    const variable = /^(\w+)=/.exec(leadOf(word))?.[1]
    return variable ? [[variable, dropLead(word, variable.length + 1)] as const] : []
  })
  return assigned.length ? new Map([...surroundings.variables, ...assigned]) : surroundings.variables
}

function runProgram(started: Process): void {
  const { scan, action, name, words } = started
  const moves = [...(started.surroundings.moves ?? []), ...movesIn(name, words)]
  const surroundings = amended(started.surroundings, { moves, variables: withAssignments(started) })
  const process = amended(started, { surroundings })
  // Once the script is known, only npm reads options of its own among the words for it, and only before `--`.
  const isFollowed = runPackageScript(process)
  const found = readArguments(name, process.program, words).filter(
    ({ afterSeparator }) => !isFollowed || (name === "npm" && !afterSeparator),
  )
  if (isFollowed && !found.length) return
  const line = { words, splitting: surroundings.splitting ?? new Set<ModelPart>() }
  for (const argument of found) {
    const { role, program, word, tail } = argument
    exposeOptions(scan, action, argument, line)
    if (role === "subcommand") exposeSubcommand(scan, action, argument, line)
    else if (role === "command-for-input") {
      const emptied = amended(surroundings, { input: [] })
      for (const command of commandsForInput(argument, found, surroundings.input)) runCommand(scan, command, emptied)
    } else if (role !== "option-name") take(amended(process, { program }), role, word, tail)
  }
  for (const variable of itemsOf(process.program.commandVariables)) {
    const command = surroundings.variables.get(variable)
    if (command) runLine(scan, command, "posix", amended(NO_SURROUNDINGS, { parents: surroundings.parents }))
  }
  const hasOwnCode = found.some(
    ({ role, word, isOperand }) =>
      (/code|script|line|shell|command|module|package/.test(role) || (isOperand && role === "source")) &&
      constantOf(word) !== "-",
  )
  const innermost = found.at(-1)?.program
  const program = innermost?.stdin ? innermost : process.program
  if (program.stdin && !hasOwnCode) takeInput(amended(process, { program }), surroundings.input)
}

function takeInput(process: Process, input: readonly Text[]): void {
  const emptied = amended(process, { surroundings: amended(process.surroundings, { input: [] }) })
  for (const text of input) take(emptied, process.program.stdin ?? "data", text, [])
}

function take(process: Process, role: Role, word: Text, tail: readonly Text[]): void {
  const { scan, action, name, program, surroundings, words } = process
  if (runsDownload(scan, role === "command" && program.fetchesScripts ? "script" : role, word)) return
  switch (role) {
    case "shell":
      return runLine(scan, word, "posix", surroundings)
    case "shell-script":
      return runLine(scan, word, "posix", withParameters(surroundings, tail))
    case "shell-parameters": {
      const parameters = [[literal(name)], word, ...tail]
      return takeInput(amended(process, { surroundings: withParameters(surroundings, parameters) }), surroundings.input)
    }
    case "posix-line":
      return runLine(scan, joinWords([word, ...tail]), "posix", surroundings)
    case "powershell-line":
      return runLine(scan, joinWords([word, ...tail]), "powershell", surroundings)
    case "cmd-line":
      return runLine(scan, withoutOuterQuotes(joinWords([word, ...tail])), "cmd", surroundings)
    case "line-or-command":
      return take(process, tail.length > 0 ? "command" : "shell", word, tail)
    case "command":
      return void runCommand(scan, [word, ...tail], surroundings)
    case "module":
      if (!startModule({ scan, words: tail, surroundings }, word)) runCommand(scan, [word, ...tail], surroundings)
      return
    case "package":
      return void runCommand(scan, [word, ...tail], surroundings, UNLISTED)
    case "script":
      return runScript(
        process,
        word,
        tail,
        !frameworkBehind(word) && startFile({ scan, words: tail, surroundings }, word, name),
      )
    case "source":
      return runScript(process, word, [], false)
    case "code":
    case "code-script":
      return evaluate(scan, word, name)
    case "sql":
      return runSql(scan, word, { program: name, dialect: program.dialect })
    case "make-goal":
    case "editor-file":
    case "tmux-format":
    case "perl-file":
      return exposeCommandSyntax(scan, action, word, role, name)
    case "input":
      takeInput(process, scan.writtenTo(word))
      return take(process, "read", word, [])
    case "setting": {
      const key = COMMAND_SETTING.exec(leadOf(word))?.[0]
      return key ? take(process, "shell", dropLead(word, key.length), []) : undefined
    }
    default:
      return useResource(scan, role, word, { name, program, words })
  }
}

/** The first word is `$0`. */
function withParameters(surroundings: Surroundings, words: readonly Text[]): Surroundings {
  const parameters = words.map((word, index) => [String(index), word] as const)
  return amended(surroundings, { variables: new Map([...surroundings.variables, ...parameters]) })
}

/** `cmd /c` takes off the quotes around a whole line before it parses it. */
function withoutOuterQuotes(line: Text): Text {
  const last = line.at(-1)
  if (!leadOf(line).startsWith('"') || last?.kind !== "literal" || !last.text.endsWith('"')) return line
  return dropLead([...line.slice(0, -1), literal(last.text.slice(0, -1))], 1)
}

/** A framework's own script, such as `php artisan`, is a program like any other. */
function frameworkBehind(script: Text): Program | undefined {
  const program = programNamed(programName(script) ?? "")
  return program?.unlisted ? program : undefined
}

/** Where a script is not followed, an argument that is plainly a path will at least be read. */
function runScript(process: Process, script: Text, words: readonly Text[], isFollowed: boolean): void {
  const { scan, action } = process
  for (const { part } of escapingSlots(script, "shell")) scan.expose(action, part, { kind: "program" })
  if (isFollowed || (process.surroundings.parents?.length ?? 0) > DEEPEST_NESTING) return
  takeInput(process, scan.writtenTo(script))
  const name = programName(script) ?? ""
  const program = frameworkBehind(script)
  if (program) return runProgram(amended(process, { name, program, words }))
  if (process.program.runsPackageScripts && /^[\w:-]+$/.test(outline(script))) {
    const handedOn = constantOf(words[0] ?? []) === "--" ? words.slice(1) : words
    return runProgram(amended(process, { program: FORWARDED, words: handedOn }))
  }
  scan.handOff("script", name || sketch(script), textsGivenTo({ scan, words, surroundings: process.surroundings }))
  for (const word of words.filter(isJoinedToRoot)) usePath(scan, word, { access: "read", program: name || undefined })
}
