import type { Action } from "../../facts/permissions.js"
import type { Mistake } from "./reading.js"
import { entriesOf, flagOf, isSymbolic, itemsOf, textOf, type ConfigNode } from "./tree.js"

/** What OpenCode accepts as the value of a field. */
export interface Shape {
  /** Follows "must be". */
  readonly expected: string
  accepts(node: ConfigNode): boolean
}

export const ACTIONS: readonly Action[] = ["allow", "ask", "deny"]

const numberOf = (node: ConfigNode): number =>
  node.kind === "scalar" && typeof node.value === "number" ? node.value : NaN

const listed = (words: readonly string[]): string =>
  words
    .map((word) => `\`${word}\``)
    .join(", ")
    .replace(/, (?=[^,]*$)/, " or ")

export const oneOf = (words: readonly string[]): Shape => ({
  expected: listed(words),
  accepts: (node) => words.includes(textOf(node) ?? ""),
})

export const TEXT: Shape = { expected: "text", accepts: (node) => textOf(node) !== undefined }
export const FLAG: Shape = { expected: "`true` or `false`", accepts: (node) => flagOf(node) !== undefined }
export const NUMBER: Shape = { expected: "a number", accepts: (node) => Number.isFinite(numberOf(node)) }
export const COUNT: Shape = {
  expected: "a whole number above zero",
  accepts: (node) => Number.isInteger(numberOf(node)) && numberOf(node) > 0,
}
export const OBJECT: Shape = { expected: "an object", accepts: (node) => node.kind === "object" }
export const TEXT_LIST: Shape = {
  expected: "a list of strings",
  accepts: (node) => node.kind === "list" && itemsOf(node).every(TEXT.accepts),
}
export const ACTION = oneOf(ACTIONS)

/** A variable may stand for anything, so it fits every shape. */
export const fits = (node: ConfigNode, shape: Shape): boolean => isSymbolic(node) || shape.accepts(node)

/** `path` names the field in the message: `agent.review.tools`. */
export function* checkValue(node: ConfigNode, shape: Shape, path: string): Iterable<Mistake> {
  if (fits(node, shape)) return
  const what = `\`${path}\` must be ${shape.expected}, and is ${describe(node)}`
  yield { kind: `value ${path}`, span: node.span, what, advice: `Make it ${shape.expected}.` }
}

export function* checkFields(
  node: ConfigNode,
  shapes: Readonly<Record<string, Shape>>,
  prefix: string,
): Iterable<Mistake> {
  for (const { key, value } of entriesOf(node)) {
    const shape = Object.hasOwn(shapes, key) ? shapes[key] : undefined
    if (shape) yield* checkValue(value, shape, prefix + key)
  }
}

/** Quotes only a short plain word, since any other text might be a secret. */
function describe(node: ConfigNode): string {
  if (node.kind !== "scalar") return node.kind === "list" ? "a list" : "an object"
  if (node.value === null) return "empty"
  if (typeof node.value === "string") return /^[a-z]{1,12}$/i.test(node.value) ? `\`"${node.value}"\`` : "other text"
  return typeof node.value === "object" ? "a date" : `\`${node.value as number | boolean}\``
}
