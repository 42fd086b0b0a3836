import { flatMap } from "../../util/quick.js"
import { WIDENS_AT } from "../limits.js"
import { partsOf } from "./concat.js"
import { isFixed, possibleOptions } from "./items.js"
import { spend } from "./steps.js"
import type { Item, Taint, TextPart, Unknown, Value } from "./values.js"

export type FlatPart = string | Taint | Unknown

let variesChoices = false

/**
 * Lays out a sequence with choices in it. The nth shape takes the nth alternative of every choice, so that each
 * alternative occurs, and choices made by the same test tend to stay together.
 */
function diagonal<T>(choices: readonly (readonly T[])[][]): T[][] {
  const count = choices.reduce((most, alternatives) => Math.max(most, alternatives.length), 1)
  spend(((count - 1) * choices.length) / 4)
  const shapes: T[][] = []
  for (let nth = 0; nth < count; nth++)
    shapes.push(flatMap(choices, (alternatives) => alternatives[nth % alternatives.length] ?? []))
  return variesChoices && count > 1 ? [...shapes, ...oneAtATime(choices)] : shapes
}

/** Each choice in turn takes its alternatives, once with all the others at their longest and once at their shortest. */
function oneAtATime<T>(choices: readonly (readonly T[])[][]): T[][] {
  const open = choices.filter((alternatives) => alternatives.length > 1)
  if (open.length < 2 || open.length > WIDENS_AT.variedChoices) return []
  const byLength = choices.map((alternatives) => alternatives.toSorted((a, b) => a.length - b.length))
  return flatMap([0, -1], (end) =>
    flatMap(byLength, (varied) =>
      varied
        .filter((alternative) => alternative !== varied.at(end))
        .map((alternative) => flatMap(byLength, (each) => (each === varied ? alternative : (each.at(end) ?? [])))),
    ),
  )
}

/** Gives more shapes while `body` runs. A script may act on `--name` only where `--dry-run` is absent. */
export function withChoicesVaried<Result>(body: () => Result): Result {
  variesChoices = true
  try {
    return body()
  } finally {
    variesChoices = false
  }
}

const isFlat = (part: TextPart): part is FlatPart => typeof part === "string" || part.kind !== "union"

function shapesOfParts(parts: readonly TextPart[]): (readonly FlatPart[])[] {
  if (parts.every(isFlat)) return [parts]
  return diagonal(
    parts.map((part) =>
      typeof part !== "string" && part.kind === "union"
        ? flatMap(part.options, ({ value }) => textShapes(value))
        : [[part]],
    ),
  )
}

/** The shapes of a value that is already a string, with neighbouring constants merged. */
export function textShapes(text: Value): FlatPart[][] {
  return shapesOfParts(partsOf(text)).map((shape) => {
    const merged: FlatPart[] = []
    for (const part of shape) {
      const last = merged.at(-1)
      if (typeof part === "string" && typeof last === "string") merged[merged.length - 1] = last + part
      else merged.push(part)
    }
    return merged
  })
}

export function listShapes(items: readonly Item[]): (readonly Value[])[] {
  if (isFixed(items)) return [items]
  return diagonal(
    items.map((item) =>
      item.kind === "segment" ? flatMap(possibleOptions(item), ({ value }) => listShapes(value)) : [[item]],
    ),
  )
}

/** The text with `*` for each part that is not constant. */
export const outlineOfShape = (shape: readonly FlatPart[]): string =>
  shape.map((part) => (typeof part === "string" ? part : "*")).join("")
