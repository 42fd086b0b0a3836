import type { Span } from "../../facts/source.js"

/**
 * Each front end adds its own syntax types here. The domain only hands them back, and reads no more of them than a
 * node's `pos` and a source's `fileName`.
 */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type -- it is filled in by declaration merging
export interface Languages {}

type Syntax = Languages[keyof Languages]

export type Source = Syntax["source"]
export type SyntaxNode = Syntax["node"]
/** A function or a class, as it is written. */
export type Definition = Syntax["definition"]
/** The type that is written beside a variable. */
export type Annotation = Syntax["annotation"]

/** A node with its file, from which a span can be made when one is needed. */
export interface Site {
  readonly source: Source
  readonly node: SyntaxNode
  /** Takes the place of the node's own span. */
  readonly span?: Span
}
