import { partsOf, textOf } from "../evaluate/domain/concat.js"
import { admitsAny, type Constraints, isFinite } from "../evaluate/domain/constraints.js"
import { anyOf } from "../evaluate/domain/union.js"
import { literal, optionsOf, stringOf, type Taint, type Value } from "../evaluate/domain/values.js"
import { deriveText, structureLimits } from "../evaluate/library/text/parts.js"
import { amended } from "../util/quick.js"

// Reads a script's arguments as the usual option parsers do. A word of the model's that can start with a dash may be
// any option, so `--out=../x` in the place of a name sets an option that the tool never meant to pass.

export interface Grammar {
  /** Whether an option, written with its dashes, takes the word after it. */
  takesValue(name: string, next: Value | undefined): boolean
  /** It reads no option after its first operand. */
  readonly optionsFirst?: boolean
  /** It takes an option's value for another option if that starts with a dash, as minimist does. */
  readonly refusesDashedValues?: boolean
}

export interface CommandLine {
  /** In order, each with its dashes. */
  readonly options: readonly { readonly name: string; readonly value?: Value }[]
  readonly operands: readonly Value[]
  /** If the model can add options of its own, the value that it can give them. */
  readonly injected?: Value
}

const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

export function leadOf(word: Value): string {
  const [first] = partsOf(word)
  return typeof first === "string" ? first : ""
}

export const dropLead = (word: Value, count: number): Value =>
  textOf([leadOf(word).slice(count), ...partsOf(word).slice(leadOf(word) ? 1 : 0)])

const canSpellOption = ({ known }: Taint): boolean => !isFinite(known) && admitsAny(known.alphabet, LETTERS)

const canStartWithDash = ({ known }: Taint): boolean => admitsAny(known.alphabet, "-") && admitsAny(known.first, "-")

/** What follows the name in `--name=value` or `-nvalue`. Nothing is known of how it starts. */
const afterName = (known: Constraints): Constraints =>
  amended(structureLimits(known), {
    first: undefined,
    fixedHost: undefined,
    hosts: undefined,
    contained: undefined,
    rooted: undefined,
    noLeadingParent: undefined,
  })

/** The value that the model can give an option of its choice through this word, if it can. */
export function injectedBy(word: Value): Value | undefined {
  const values = optionsOf(word).flatMap(({ value }): Value[] => {
    const isInName = /^--?[^=]*$/.test(leadOf(value))
    const [first, ...rest] = partsOf(value).slice(isInName ? 1 : 0)
    if (typeof first !== "object" || first.kind === "unknown") return []
    if (first.kind === "union") return [injectedBy(first) ?? []].flat()
    const isOption = isInName ? /^--?$|^--/.test(leadOf(value)) : canStartWithDash(first)
    return isOption && canSpellOption(first)
      ? [textOf([deriveText(first, { key: "option value", down: afterName }), ...rest])]
      : []
  })
  return values.length ? anyOf(values) : undefined
}

/** The options in one word. A cluster such as `-vo` ends with the first letter that takes a value. */
function optionsIn(
  word: Value,
  next: Value | undefined,
  grammar: Grammar,
): { found: CommandLine["options"]; usesNext: boolean } {
  const lead = leadOf(word)
  const assigned = /^--[^=]+=|^-\w=/.exec(lead)?.[0]
  if (assigned)
    return { found: [{ name: assigned.slice(0, -1), value: dropLead(word, assigned.length) }], usesNext: false }
  const names = lead.startsWith("--") ? [lead] : [...lead.slice(1)].map((letter) => `-${letter}`)
  const found: { name: string; value?: Value }[] = []
  for (const [index, name] of names.entries()) {
    const rest = lead.startsWith("--") ? literal("") : dropLead(word, index + 2)
    const isLast = stringOf(rest) === ""
    if (!grammar.takesValue(name, isLast ? next : undefined)) found.push({ name })
    else return { found: [...found, { name, value: isLast ? next : rest }], usesNext: isLast }
  }
  return { found, usesNext: false }
}

export function readCommandLine(words: readonly Value[], grammar: Grammar): CommandLine {
  const options: CommandLine["options"][number][] = []
  const operands: Value[] = []
  const injected: Value[] = []
  const noteInjection = (word: Value | undefined): void =>
    void injected.push(...[(word && injectedBy(word)) ?? []].flat())
  let index = 0
  for (; index < words.length && !(grammar.optionsFirst && operands.length); index++) {
    const word = words[index] as Value
    if (stringOf(word) === "--") {
      index++
      break
    }
    noteInjection(word)
    if (!/^--?[^\d]/.test(leadOf(word))) {
      operands.push(word)
      continue
    }
    const { found, usesNext } = optionsIn(word, words[index + 1], grammar)
    options.push(...found)
    if (usesNext && grammar.refusesDashedValues) noteInjection(words[index + 1])
    if (usesNext) index++
  }
  return {
    options,
    operands: [...operands, ...words.slice(index)],
    injected: injected.length ? anyOf(injected) : undefined,
  }
}
