import type { Site } from "../../evaluate/domain/code.js"
import { repeated } from "../../evaluate/domain/items.js"
import { anyOf } from "../../evaluate/domain/union.js"
import { SOME_BOOLEAN, TRUE, UNDEFINED, type Value } from "../../evaluate/domain/values.js"
import type { Machine } from "../../evaluate/machine.js"
import type { CommandLine, Grammar } from "../options.js"

/** An option or an operand that a script has declared to its parser. */
export interface Declared {
  /** The name that the script reads it by. */
  readonly key: string
  /** Without their dashes. */
  readonly names: readonly string[]
  readonly takesValue: boolean
  readonly isList?: boolean
  readonly fallback?: Value
  /** What the parser makes of a word, such as a number or one of a few choices. */
  readonly convert?: (text: Value) => Value
}

export const camelCase = (name: string): string => name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase())

const isNamed = ({ names }: Declared, written: string): boolean => names.includes(written.replace(/^-+/, ""))

export const grammarOf = (declared: readonly Declared[]): Grammar => ({
  takesValue: (name) => declared.some((option) => option.takesValue && isNamed(option, name)),
})

/** What an option holds: the value that the tool gives it or else its default, or one that the model slips in. */
export function valueOf(machine: Machine, { options, injected }: CommandLine, option: Declared, site: Site): Value {
  const { takesValue, isList, fallback = UNDEFINED, convert = (text) => text } = option
  const given = options.filter(({ name }) => isNamed(option, name)).map(({ value }) => (value ? convert(value) : TRUE))
  const added = injected ? [takesValue ? convert(injected) : SOME_BOOLEAN] : []
  if (!isList) return anyOf([given.at(-1) ?? fallback, ...added])
  const list = machine.array([...given, ...added.map(repeated)], site)
  return given.length ? list : anyOf([fallback, ...(added.length ? [list] : [])])
}
