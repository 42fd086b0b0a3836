import type { Text } from "../../evaluate/text.js"
import { amended, flatMap } from "../../util/quick.js"
import { constantOf, isFree, isModel, itemsOf, leadOf, literal, outline } from "../parts.js"
import { lookUp, programNamed } from "../programs/index.js"
import type { Program, Role, TailRole } from "../programs/program.js"
import { FORWARDED } from "../programs/rows.js"
import { isOption, readOption } from "./option-word.js"

/** A word of a command line, as the program takes it. */
export interface Argument {
  /** The model writes an `option-name` or a `subcommand`, so that the word has no role to go by. */
  readonly role: Role | "option-name" | "subcommand"
  readonly word: Text
  /** For a `TailRole` or a `subcommand`, the words after it. */
  readonly tail: readonly Text[]
  /** The program is still reading options here. */
  readonly optionsOpen: boolean
  /** A `--` came before it and did not end the options. */
  readonly afterSeparator: boolean
  readonly isOperand: boolean
  /** The innermost subcommand, and its words: `git log`. */
  readonly program: Program
  readonly name: string
}

const TAIL_ROLES: Record<TailRole, true> = {
  command: true,
  module: true,
  package: true,
  script: true,
  "command-for-input": true,
  "shell-script": true,
  "shell-parameters": true,
  "code-script": true,
  "posix-line": true,
  "powershell-line": true,
  "cmd-line": true,
  "line-or-command": true,
}

export const isTail = (role: Argument["role"]): boolean => role in TAIL_ROLES

/** Gives each word its role, as the program's option parser would. Switches and subcommands are left out. */
export function readArguments(name: string, program: Program, words: readonly Text[]): Argument[] {
  const first = new ArgumentReader(name, program, words).read()
  // An option can follow the operands whose role it changes, so the line is read again once the options are known.
  const modes = Object.entries(program.modes ?? {}).filter(([options]) =>
    itemsOf(options).some((option) => first.options.has(option)),
  )
  if (modes.length === 0) return first.found
  const changed = modes.reduce((row, [, mode]) => amended(row, mode), program)
  return new ArgumentReader(name, changed, words).read().found
}

class ArgumentReader {
  readonly found: Argument[] = []
  readonly options = new Set<string>()
  private index = 0
  private operands: readonly Role[]
  private operandCount = 0
  private optionsOpen = true
  private afterSeparator = false

  constructor(
    private readonly name: string,
    private readonly program: Program,
    private readonly words: readonly Text[],
  ) {
    this.operands = program.operands ?? []
  }

  read(): this {
    const { program, words, found } = this
    for (; this.index < words.length; this.index++) {
      const written = words[this.index] ?? []
      const word = this.index === 0 && program.dashOptional ? withDash(written) : written
      if (this.optionsOpen && /^--(?:end-of-options)?$/.test(constantOf(word) ?? "")) this.readSeparator()
      else if (this.optionsOpen && isOption(program, word)) this.readOption(word)
      else if (!this.readSubcommand(word)) this.readOperand(word)
    }
    const last = found.findLast((argument) => argument.isOperand)
    if (last && program.lastOperand) found[found.indexOf(last)] = amended(last, { role: program.lastOperand })
    return this
  }

  private add(role: Argument["role"], word: Text, isOperand = false): void {
    const { optionsOpen, afterSeparator, program, name, words } = this
    const tail = isTail(role) || role === "subcommand" ? words.slice(this.index + 1) : []
    // The options of `find` and `fd` go on after the `;` that ends a command.
    const end = role === "command" && !isOperand ? tail.findIndex((each) => constantOf(each) === ";") : -1
    const own = end < 0 ? tail : tail.slice(0, end)
    this.found.push({ role, word, tail: own, optionsOpen, afterSeparator, isOperand, program, name })
    if (isTail(role)) this.index += own.length + 1 - Number(end < 0)
  }

  private readSeparator(): void {
    const { separator } = this.program
    this.options.add("--")
    this.optionsOpen = this.afterSeparator = separator === "none"
    if (separator !== "forwards") return
    const handedOn = readArguments(this.name, FORWARDED, this.words.slice(this.index + 1))
    this.found.push(...handedOn.map((argument) => amended(argument, { afterSeparator: true })))
    this.index = this.words.length
  }

  private readOption(word: Text): void {
    if (itemsOf(this.program.pairs).includes(leadOf(word))) return void (this.index += 2)
    const { names, role, glued } = readOption(this.program, word, this.words[this.index + 1])
    for (const name of names) this.options.add(name)
    if (role) this.add(role, glued ?? this.words[++this.index] ?? [])
    const [code, implied] = this.program.implies ?? []
    if (role === "code" && implied && code?.test(outline(this.found.at(-1)?.word ?? []))) this.options.add(implied)
    // With the code given by an option, the first operand is no longer the code or its file.
    const [first] = this.operands
    const givesCode = role === "code" ? first === "script" || first === "source" : false
    if (givesCode || (first === "code" && (role === "code" || role === "source")))
      this.operands = this.operands.slice(1)
  }

  private readSubcommand(word: Text): boolean {
    const { subcommands, otherSubcommands, runsInstalled } = this.program
    if (this.operandCount > 0 || !subcommands) return false
    const [part] = word
    const isPicked = word.length === 1 && part && isModel(part)
    if (isPicked && isFree(part, "shell")) this.add("subcommand", word)
    const rest = this.words.slice(this.index + 1)
    const names = (isPicked ? part.limits.oneOf : undefined) ?? [constantOf(word) ?? ""]
    const rowOf = (name: string): Program | undefined =>
      lookUp(subcommands, name) ?? (name && !(runsInstalled && programNamed(name)) ? otherSubcommands : undefined)
    if (!names.some(rowOf)) return false
    const inSubcommand = (name: string): Argument[] =>
      readArguments(`${this.name} ${name}`, rowOf(name) ?? amended(this.program, { subcommands: undefined }), rest)
    this.found.push(...flatMap(names, inSubcommand))
    this.index = this.words.length
    return true
  }

  private readOperand(word: Text): void {
    const { operands, operandCount, program } = this
    const isInstalled = operandCount === 0 && program.runsInstalled && programNamed(constantOf(word) ?? "")
    const role = isInstalled ? "package" : (operands[Math.min(operandCount, operands.length - 1)] ?? "data")
    if (role === "command" && /^\w+=/.test(leadOf(word))) return
    if (operands[operandCount + 1] === "command" && areUnknownOptions(word, this.words[this.index + 2])) return
    // BSD sed takes the empty word after `-i` as the suffix of its backup.
    if (role === "code" && word.length === 0) return
    this.add(role, word, true)
    const entrypoint = this.found.find((argument) => argument.role === "entrypoint")
    if (entrypoint) this.add("command", entrypoint.word)
    this.operandCount++
    if (program.optionsFirst) this.optionsOpen = false
  }
}

/** In `docker run …extra image python`, the known program shows that `extra` is not the image. */
const areUnknownOptions = (word: Text, nextButOne: Text = []): boolean =>
  word.every(({ kind }) => kind === "opaque") && programNamed(constantOf(nextButOne) ?? "") !== undefined

const withDash = (word: Text): Text => (/^\w+$/.test(constantOf(word) ?? "") ? [literal(`-${leadOf(word)}`)] : word)
