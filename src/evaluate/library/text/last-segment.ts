import { verdict } from "../../domain/outcomes.js"
import { refresh } from "../../domain/refresh.js"
import { taintsInText } from "../../domain/text-taints.js"
import { type Call, identityOf, literal, optionsOf, SOME_NUMBER, stringOf, type Value } from "../../domain/values.js"
import type { Machine } from "../../machine.js"
import { basename } from "../paths.js"
import { includes } from "./tests.js"

// The ways in which code takes a file's name from a path without `path.basename`.

/** A greedy run of any characters, and then a slash or a class that holds one. */
const UP_TO_LAST_SLASH = /^\^?(\.|\[\\s\\S\]|\[\^\])\*(?:\\\/|\[[\\/]*\/[\\/]*\])$/

/** Whether a pattern takes all up to the last slash. Without the `s` flag, a dot stops at a line break. */
export function findsFolders(pattern: Value): boolean {
  const anyCharacter = pattern.kind === "regex" && UP_TO_LAST_SLASH.exec(pattern.pattern)?.[1]
  return Boolean(anyCharacter && (anyCharacter !== "." || pattern.flags.includes("s")))
}

export function lastIndexOf(text: Value, call: Call): Value {
  const [needle, from] = call.args
  if (!needle || from || stringOf(needle) !== "/" || !taintsInText(text).length) return SOME_NUMBER
  const found: Value = { kind: "unknown", type: "number", positive: true, lastSlash: { of: text, offset: 0 } }
  return verdict(includes(text, needle, call), found, literal(-1))
}

/** `text.slice(start)`, where `start` may be just after the text's last slash. */
export function fromLastSlash(machine: Machine, text: Value, call: Call): Value | undefined {
  const [start, end] = call.args
  const isAfterSlash = (index: Value): boolean =>
    index.kind === "unknown" && index.lastSlash?.offset === 1 && identityOf(index.lastSlash.of) === identityOf(text)
  const isWhole = (index: Value): boolean => index.kind === "literal" && index.value === 0
  const indexes = start && !end ? optionsOf(start).map(({ value }) => value) : []
  if (!start || !indexes.some(isAfterSlash) || !indexes.every((index) => isAfterSlash(index) || isWhole(index)))
    return undefined
  return machine.forEachOption(start, (index) => (isWhole(index) ? refresh(text) : basename(text)))
}
