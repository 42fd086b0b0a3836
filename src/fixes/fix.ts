import type { NewRule, Turn } from "../facts/fix.js"
import type { Span } from "../facts/source.js"
import type { Sheet } from "./sheet.js"

export interface Edit {
  readonly span: Span
  readonly text: string
  /** It inserts a declaration with a name of its own, so others of the kind may go in at the same place. */
  readonly stacks?: boolean
  /** Other fixes may hold the very same edit, as when they need the same helper. It is then made once. */
  readonly shared?: boolean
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
  /** It waits until no fix of an earlier turn is left. The first turn by default. */
  readonly turn?: Turn
  /** It writes rules of the linter's own choice, so it must leave no new warning or error that has no fix. */
  readonly writesRules?: boolean
  /** The user's rules that it brings into force. They alone may make a verdict looser. */
  readonly mends?: Span
  /** A rule that it rewrites and that could match no call. */
  readonly retires?: Span
  /** What its edits in this config stand for, so that the new rules of many fixes can be written at once. */
  readonly adds?: { readonly sheet: Sheet; readonly rules: readonly NewRule[] }
}

/** A fix that may change behaviour, unless its edits could not be written. */
export function unsafe(
  description: string,
  edits: readonly Edit[] | undefined,
  more?: Pick<Fix, "claim" | "turn" | "writesRules" | "mends" | "retires" | "adds">,
): Fix | undefined {
  return edits && { description, safe: false, edits, ...more }
}

/** Is the same for equal edits. */
export const nameOf = ({ span: { file, start, end }, text }: Edit): string => [file, start, end, text].join("\0")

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

export const isConfigFile = (file: string): boolean => /\.(jsonc?|md)$/.test(file)

export const editsOnlyConfig = ({ edits }: Fix): boolean => edits.every(({ span }) => isConfigFile(span.file))
