import { partsOf, textOf } from "../../evaluate/domain/concat.js"
import { type Constraints, isFinite } from "../../evaluate/domain/constraints.js"
import { itemAt, segment } from "../../evaluate/domain/items.js"
import { judge, MAYBE, NO, type Outcomes } from "../../evaluate/domain/outcomes.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import { textShapes } from "../../evaluate/domain/shapes.js"
import { taintsInText } from "../../evaluate/domain/text-taints.js"
import { allOf, mapOptions } from "../../evaluate/domain/union.js"
import {
  EMPTY_STRING,
  type Item,
  literal,
  POSITIVE,
  type RegexValue,
  SOME_STRING,
  stringOf,
  type Value,
} from "../../evaluate/domain/values.js"
import type { Site } from "../../evaluate/domain/code.js"
import { charLimits, deriveText, mapParts } from "../../evaluate/library/text/parts.js"
import { equals } from "../../evaluate/runtime/operators.js"
import type { Part, Text } from "../../evaluate/text.js"

// Small operations on the strings of a shell.

export const regex = (pattern: string, flags = "s"): RegexValue => ({ kind: "regex", pattern, flags })

export const escaped = (text: string): string => text.replace(/[^\w\s\u0080-\uffff]/g, "\\$&")

/** A variable's value as a word. A list stands for its first item, and `POSITIVE` for any status but 0. */
export function asText(value: Value): Value {
  return mapOptions(value, (option) => {
    if (option.kind === "literal")
      return typeof option.value === "string" ? option : literal(String(option.value ?? ""))
    if (option.kind === "array") return asText(refresh(itemAt(option.items.value, 0)))
    if (option.kind === "unknown") return option.type === "string" || option === POSITIVE ? option : SOME_STRING
    return option.kind === "object" ? EMPTY_STRING : option
  })
}

export function isSame(a: Value, b: Value, site: Site): Outcomes {
  const [status, other] = stringOf(a) === undefined ? [a, b] : [b, a]
  return judge(status, (option) => {
    if (option !== POSITIVE) return equals(option, other, site)
    return stringOf(other) === "0" ? NO : MAYBE
  })
}

export function mapItems(items: readonly Item[], change: (item: Value) => Item | readonly Item[]): Item[] {
  return items.flatMap((item) =>
    item.kind === "segment"
      ? segment(item.options.map(({ value, condition }) => ({ value: mapItems(value, change), condition })))
      : change(refresh(item)),
  )
}

export function withoutFinalNewlines(text: Value): Value {
  return mapOptions(text, (option) => {
    const parts = partsOf(option)
    const last = parts.at(-1) ?? ""
    if (typeof last !== "string")
      return last.kind === "union" ? textOf([...parts.slice(0, -1), ...partsOf(withoutFinalNewlines(last))]) : option
    return last.endsWith("\n") ? textOf([...parts.slice(0, -1), last.replace(/\n+$/, "")]) : option
  })
}

/** The output of a change that is not modelled: any of the model text that went in, with the limits that `down` keeps. */
export function madeFrom(
  texts: readonly Value[],
  key: string,
  down: (known: Constraints) => Constraints = charLimits,
): Value {
  const taints = texts.flatMap(taintsInText).map((taint) => deriveText(taint, { key, down }))
  return taints.length ? allOf(taints) : SOME_STRING
}

/** What `printf %q` makes of a text: one word, wherever a shell reads it bare. */
export function shellQuoted(text: Value): Value {
  const down = (known: Constraints): Constraints =>
    known.shellWord || isFinite(known) ? { safeFor: ["shell"] } : { ...known, checks: undefined, shellWord: true }
  if (stringOf(text) === "") return literal("''")
  return mapParts(
    text,
    (constant) => constant.replace(/[^\w./=:,+@%-]/g, (char) => (char === "\n" ? "$'\\n'" : `\\${char}`)),
    (taint) => deriveText(taint, { key: "shell word", down, encoding: "shell" }),
  )
}

/** The shapes of a path, in the form in which files are looked for. Model text counts as not known. */
export const pathShapes = (path: Value): Text[] =>
  textShapes(path).map((shape) =>
    shape.map((part): Part =>
      typeof part === "string"
        ? { kind: "literal", text: part }
        : { kind: "opaque", api: part.kind === "unknown" ? part.api : undefined },
    ),
  )
