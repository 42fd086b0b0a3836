import type { Span } from "../src/facts/source.js"

/** Names an edit for `Report.clearedBy`: what is done, where, and to what. Rules that mean the same edit agree on it. */
export const editAt = (action: EditKind, { file, start, end }: Span, ...details: readonly string[]): string =>
  JSON.stringify([action, file, start, end, ...details])

/** `ask` and `check` are made in a tool, `rewrite` at a call, and the others at a permission rule. */
type EditKind = "ask" | "check" | "rewrite" | "move" | "remove" | "tighten"
