import type { ts } from "ts-morph"
import { receiverOf } from "../flow/calls.js"
import type { Patch } from "../flow/patch.js"
import { asOperand, charsOf, computed, outlineOf, type Item, type Replacement } from "../flow/text.js"
import { SQL_TOKENS, type Hole } from "./holes.js"

/** A hole, with the code of the value to bind in its place. */
export interface Binding {
  readonly hole: Hole
  readonly value: string
}

/** The statement's text with its strings blanked out, so that a `?` or a `;` in one is not taken for syntax. */
export const syntaxOf = (items: readonly Item[]): string =>
  outlineOf(items).replace(SQL_TOKENS, (token) => " ".repeat(token.length))

/** It takes in the character before the hole, so that `"id = " + id` becomes one string and not `"id = " + "?"`. */
export function replacementOf({ items, start, end }: Hole, placeholder: readonly Item[]): Replacement {
  const lead = items.slice(Math.max(start - 1, 0), start)
  return { start: start - lead.length, end, items: [...lead, ...placeholder] }
}

export function placeholderFor({ role, value }: Hole, mark: string, patch: Patch): Item[] {
  if (role !== "list") return charsOf(mark)
  const script = patch.slice.scriptOf(value)
  return [computed(`${asOperand(listIn(value))}.map(() => ${script.quote(mark)}).join(${script.quote(", ")})`)]
}

/** The `ids` of `ids.join(",")`, and of `ids.map((id) => `'${id}'`).join(",")`. */
export function listIn(value: ts.Expression): ts.Expression {
  const joined = receiverOf(value, /^join$/) ?? value
  return (/=>\s*`'\$\{\w+\}'`\)$/.test(joined.getText()) && receiverOf(joined, /^map$/)) || joined
}
