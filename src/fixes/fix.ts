import type { Span } from "../facts/source.js"

export interface Edit {
  readonly span: Span
  readonly text: string
}

/** Edits that are made all together or not at all. They do not overlap, and may lie in several files. */
export interface Fix {
  /** What it does, as an order: "Move `.describe()` to the end". */
  readonly description: string
  /** Whether a call that follows the tool's schema is sure to behave as its author meant. */
  readonly safe: boolean
  readonly edits: readonly Edit[]
  /** What it counts on, apart from the text that it edits. Fixes with the same claim take turns. */
  readonly claim?: string
}

/** From the start of a file to its end. Insertions at one place keep their order. */
export function inOrder(edits: readonly Edit[]): Edit[] {
  return edits.toSorted((a, b) => a.span.start - b.span.start || a.span.end - b.span.end)
}

/** Applies edits that all belong to `text`. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let result = ""
  let copied = 0
  for (const edit of inOrder(edits)) {
    result += text.slice(copied, edit.span.start) + edit.text
    copied = edit.span.end
  }
  return result + text.slice(copied)
}

/** Whether two fixes share a claim, touch the same text, or add to it at the same place. */
export function collide(one: Fix, other: Fix): boolean {
  if (one.claim !== undefined && one.claim === other.claim) return true
  return one.edits.some(({ span: a }) =>
    other.edits.some(({ span: b }) => a.file === b.file && a.start <= b.end && b.start <= a.end),
  )
}
