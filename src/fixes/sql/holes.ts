import { ts } from "ts-morph"
import { unwrap } from "../../evaluate/syntax.js"
import { receiverOf } from "../flow/calls.js"
import type { Slice } from "../flow/slice.js"
import { holding, isConcatenation, itemsOf, outlineOf, quotedIn, type Item, type Range } from "../flow/text.js"

/** A place where the flow's argument enters a statement. */
export interface Hole extends Range {
  /** The string that it stands in, and that string's items. The range holds the quotes of a quoted value. */
  readonly text: ts.Expression
  readonly items: readonly Item[]
  readonly value: ts.Expression
  /** `list` is an array that is joined for `IN (…)`, and `name` is that of a table or a column. */
  readonly role: "string" | "value" | "count" | "list" | "name" | "unknown"
}

export const SQL_TOKENS = /--.*|('(?:[^']|'')*'|"[^"]*"|`[^`]*`)/g

const ROLES: readonly (readonly [before: RegExp, role: Hole["role"]])[] = [
  [/\b(?:limit|offset)\s+$/i, "count"],
  [/(?:[=<>]|\b(?:like|between|between\s+\S+\s+and)\s|\bvalues\s*\((?:[^()]*,)?)\s*$/i, "value"],
  [
    /(?:\b(?:from|join|into|update|table|exists|describe|by)\s+(?:\S+\s+(?=$))?|\b(?:table|index)_\w+\(|\w\.)$/i,
    "name",
  ],
]

/** Finds the holes of a statement, through variables, helpers and pieces that are added to it. */
export function holesIn(expression: ts.Expression, slice: Slice, seen = new Set<ts.Node>()): Hole[] {
  const text = unwrap(expression)
  if (seen.has(text) || !slice.carries(text)) return []
  seen.add(text)
  if (!isConcatenation(text)) return piecesOf(text, slice).flatMap((piece) => holesIn(piece, slice, seen))
  const items = itemsOf(text)
  const outline = outlineOf(items)
  const quotes = quotedIn(items, SQL_TOKENS)
  return items.flatMap(({ value }, index): Hole[] => {
    if (!value || !slice.carries(value)) return []
    const hole = { text, items, value, start: index, end: index + 1 }
    const quoted = quotes && holding(quotes, index)
    if (!quotes || quoted)
      return [
        quoted?.quote === "'" ? { ...hole, ...quoted, role: "string" } : { ...hole, role: quoted ? "name" : "unknown" },
      ]
    const before = outline.slice(0, index)
    if (/\bin\s*\(\s*$/i.test(before) && receiverOf(value, /^join$/)) return [{ ...hole, role: "list" }]
    const inner = holesIn(value, slice, seen)
    if (inner.length > 0) return inner
    const isWhole = !/^[\w.\uFFFC]/.test(outline.slice(index + 1))
    const role = ROLES.find(([pattern]) => pattern.test(before))?.[1] ?? "unknown"
    return [{ ...hole, role: isWhole || role === "name" ? role : "unknown" }]
  })
}

function piecesOf(node: ts.Expression, slice: Slice): readonly ts.Expression[] {
  if (ts.isArrayLiteralExpression(node)) return node.elements
  const whole = receiverOf(node, /^(?:join|trim|filter)$/)
  return whole ? [whole] : [...slice.originsOf(node), ...slice.additionsTo(node)]
}
