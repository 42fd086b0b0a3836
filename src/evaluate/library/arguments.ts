import { type Call, UNDEFINED, type Value } from "../domain/values.js"
import type { Machine } from "../machine.js"
import { toText } from "../runtime/to-text.js"

export const firstOf = ({ args }: Call): Value => args[0] ?? UNDEFINED

export const firstText = (machine: Machine, call: Call): Value => toText(machine, firstOf(call))

export type LibraryFunction = (machine: Machine, call: Call) => Value

/** Each key lists API names, with spaces between them. */
export type Functions = Readonly<Record<string, LibraryFunction>>
