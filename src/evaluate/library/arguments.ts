import { type Call, UNDEFINED, type Value } from "../domain/values.js"
import { toText } from "../language/to-text.js"
import type { Machine } from "../machine.js"

export const firstOf = ({ args }: Call): Value => args[0] ?? UNDEFINED

export const firstText = (machine: Machine, call: Call): Value => toText(machine, firstOf(call))
