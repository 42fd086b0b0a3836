import type { Text } from "../../evaluate/text.js"
import { constantOf, dropLead, itemsOf, leadOf, literal } from "../parts.js"
import { lookUp, programNamed } from "../programs/index.js"
import type { Program, Role, TailRole } from "../programs/program.js"

/** A word of a command line, as the program takes it. */
export interface Argument {
  readonly role: Role | "option-name"
  readonly word: Text
  /** For a `TailRole`, the words after it. */
  readonly tail: readonly Text[]
  /** The program is still reading options here. */
  readonly optionsOpen: boolean
  readonly isOperand: boolean
  /** The innermost subcommand, and its words: `git log`. */
  readonly program: Program
  readonly name: string
}

const TAIL_ROLES: Record<TailRole, true> = {
  command: true,
  package: true,
  script: true,
  "shell-script": true,
  "shell-parameters": true,
  "code-script": true,
  "posix-line": true,
  "powershell-line": true,
  "cmd-line": true,
  "line-or-command": true,
}

const SWITCH_NAME = new RegExp(
  `^--?(?:(?:no|allow|delete|disable|enable|ignore|show|skip|without)-.*|.*-only|${itemsOf(`all check debug detach diff dry-run fix follow force help hidden interactive json list local long
    quiet raw recursive silent stdin tty verbose watch write yes`).join("|")})$`,
)

const isTail = (role: Argument["role"]): boolean => role in TAIL_ROLES

/** Gives each word its role, as the program's option parser would. Switches and subcommands are left out. */
export function readArguments(name: string, program: Program, words: readonly Text[]): Argument[] {
  const found: Argument[] = []
  let operands = program.operands ?? []
  let operandCount = 0
  let optionsOpen = true

  for (let index = 0; index < words.length && !isTail(found.at(-1)?.role ?? "data"); index++) {
    const written = words[index] ?? []
    const word = index === 0 && program.dashOptional ? withDash(written) : written
    const constant = constantOf(word)
    const add = (role: Argument["role"], value: Text, isOperand = false): void => {
      const tail = isTail(role) ? words.slice(index + 1) : []
      found.push({ role, word: value, tail, optionsOpen, isOperand, program, name })
    }

    if (optionsOpen && (constant === "--" || constant === "--end-of-options")) {
      optionsOpen = program.ignoresSeparator ?? false
      continue
    }
    if (optionsOpen && isOption(program, word)) {
      if (itemsOf(program.pairs).includes(leadOf(word))) {
        index += 2
        continue
      }
      const { role, glued } = readOption(program, word, words[index + 1])
      if (role) add(role, glued ?? words[++index] ?? [])
      // With the code given by an option, the operands are its input.
      if (role === "code") operands = []
      if (role === "source" && operands[0] === "code") operands = []
      continue
    }
    const subcommand = operandCount === 0 && constant ? lookUp(program.subcommands, constant) : undefined
    if (subcommand) return [...found, ...readArguments(`${name} ${constant}`, subcommand, words.slice(index + 1))]

    const isInstalled = operandCount === 0 && program.runsInstalled && programNamed(constant ?? "")
    const role = isInstalled ? "package" : (operands[Math.min(operandCount, operands.length - 1)] ?? "data")
    if (role === "command" && /^\w+=/.test(leadOf(word))) continue
    if (operands[operandCount + 1] === "command" && areUnknownOptions(word, words[index + 2])) continue
    add(role, word, true)
    const entrypoint = found.find((argument) => argument.role === "entrypoint")
    if (entrypoint) return [...found, { ...entrypoint, role: "command", tail: words.slice(index + 1) }]
    operandCount++
    if (program.optionsFirst) optionsOpen = false
  }
  return found
}

/** In `docker run …extra image python`, the known program shows that `extra` is not the image. */
const areUnknownOptions = (word: Text, nextButOne: Text = []): boolean =>
  word.every(({ kind }) => kind === "opaque") && programNamed(constantOf(nextButOne) ?? "") !== undefined

const withDash = (word: Text): Text => (/^\w+$/.test(constantOf(word) ?? "") ? [literal(`-${leadOf(word)}`)] : word)

const isOption = (program: Program, word: Text): boolean =>
  leadOf(word).startsWith("-") ? constantOf(word) !== "-" : listedRole(program, leadOf(word)) !== undefined

/** No role means a switch. `glued` is the value when it is in the same word as the option. */
interface Option {
  readonly role?: Argument["role"]
  readonly glued?: Text
}

function readOption(program: Program, word: Text, next: Text | undefined): Option {
  const lead = leadOf(word)
  const isLong = lead.startsWith("--") || program.singleDash || listedRole(program, lead)
  if (!isLong && !(program.unlisted && word.length === 1)) return readCluster(program, word)

  const equals = lead.indexOf("=")
  if (equals >= 0)
    return { role: listedRole(program, lead.slice(0, equals)) ?? "data", glued: dropLead(word, equals + 1) }
  if (/\s/.test(lead)) return { role: "data", glued: word }
  const role = listedRole(program, lead)
  if (word.length > 1) return { role: role && !lead.startsWith("--") ? role : "option-name", glued: word.slice(1) }
  return { role: role ?? (next && seemsToTakeValue(program, lead, next) ? "data" : undefined) }
}

/** In `-xzf`, the first letter that takes a value takes the rest of the word, or else the next word. */
function readCluster(program: Program, word: Text): Option {
  const lead = leadOf(word)
  for (let index = 1; index < lead.length; index++) {
    const role = listedRole(program, `-${lead[index]}`)
    if (!role) continue
    const rest = dropLead(word, index + 1)
    // A shell's `-c` and `-s` are switches that may stand anywhere in the cluster.
    return { role, glued: rest.length > 0 && !role.startsWith("shell-") ? rest : undefined }
  }
  if (word.length === 1) return {}
  return { role: lead === "-" ? "option-name" : "data", glued: word.slice(1) }
}

function listedRole(program: Program, written: string): Role | undefined {
  const option = program.singleDash ? written.toLowerCase().replace(/^--/, "-") : written
  return lookUp(program.roles, option) ?? (itemsOf(program.values).includes(option) ? "data" : undefined)
}

function seemsToTakeValue(program: Program, option: string, next: Text): boolean {
  if (program.complete || leadOf(next).startsWith("-") || lookUp(program.subcommands, leadOf(next))) return false
  const switches = itemsOf(program.switches)
  return !SWITCH_NAME.test(option) && !switches.includes(program.singleDash ? option.toLowerCase() : option)
}
