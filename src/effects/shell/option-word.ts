import type { Text } from "../../evaluate/text.js"
import { constantOf, dropLead, itemsOf, leadOf } from "../parts.js"
import { lookUp } from "../programs/index.js"
import type { Program, Role } from "../programs/program.js"

/** One word of options, such as `-xzf` or `--file=a.tar`. */
interface OptionWord {
  readonly names: readonly string[]
  /** The role of the value. Without one, the word holds only switches. */
  readonly role?: Role | "option-name"
  /** The value, when it is in the same word. */
  readonly glued?: Text
}

const SWITCH_PREFIXES = "no allow delete disable enable ignore show skip without"
const SWITCH_NAMES = `all check debug detach diff dry-run dryrun fix follow force global help hidden interactive json
  list local long offline overwrite pretty quiet raw recursive reverse short silent stdin strict tty verbose version-sort
  watch write yes`

const SWITCH_NAME = new RegExp(
  `^--?(?:(?:${itemsOf(SWITCH_PREFIXES).join("|")})-.*|.*-only|${itemsOf(SWITCH_NAMES).join("|")})$`,
)

/** The `of=` of `dd`. */
const keyOf = (word: Text): string => /^\w+=/.exec(leadOf(word))?.[0] ?? leadOf(word)

/** A word with no dash is an option only where the row lists it: `/c`, `+x`, `of=`. */
export const isOption = (program: Program, word: Text): boolean =>
  leadOf(word).startsWith("-")
    ? constantOf(word) !== "-"
    : listedRole(program, keyOf(word)) !== undefined || itemsOf(program.switches).includes(leadOf(word))

export function readOption(program: Program, word: Text, next: Text | undefined): OptionWord {
  const lead = leadOf(word)
  const isWhole = !/^-(?!-)/.test(lead) || program.singleDash || (lead.length > 2 && listedRole(program, lead))
  if (!isWhole && !(program.unlisted && word.length === 1)) return readCluster(program, word)

  const equals = lead.indexOf("=")
  if (equals >= 0) {
    const name = lead.startsWith("-") ? lead.slice(0, equals) : keyOf(word)
    return { names: [name], role: listedRole(program, name) ?? "data", glued: dropLead(word, equals + 1) }
  }
  const names = [lead]
  if (/\s/.test(lead)) return { names, role: "data", glued: word }
  const role = listedRole(program, lead)
  if (word.length > 1)
    return { names, role: role && !lead.startsWith("--") ? role : "option-name", glued: word.slice(1) }
  if (itemsOf(program.attached).includes(lead)) return { names }
  return { names, role: role ?? (next && seemsToTakeValue(program, lead, next) ? "data" : undefined) }
}

/** In `-xzf`, the first letter that takes a value takes the rest of the word, or else the next word. */
function readCluster(program: Program, word: Text): OptionWord {
  const lead = leadOf(word)
  const names: string[] = []
  for (let index = 1; index < lead.length; index++) {
    const name = `-${lead[index]}`
    names.push(name)
    const role = listedRole(program, name)
    const rest = dropLead(word, index + 1)
    if (itemsOf(program.attached).includes(name))
      return rest.length > 0 ? { names, role: role ?? "data", glued: rest } : { names }
    if (role) return { names, role, glued: rest.length > 0 ? rest : undefined }
  }
  if (word.length === 1) return { names }
  return { names, role: lead === "-" ? "option-name" : "data", glued: word.slice(1) }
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
