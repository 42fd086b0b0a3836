/** A stretch of a file. `file` is absolute; the offsets count UTF-16 units in its text, without the BOM. */
export interface Span {
  readonly file: string
  readonly start: number
  readonly end: number
}

/** A place with a few words about it: a step of a trace, or a related location. */
export interface Note {
  readonly span: Span
  readonly message: string
}

/** Something that the analysis could not see into, and why. */
export interface Gap extends Note {
  /** `file` when a whole file is lost, `value` when a tool or a callee is. */
  readonly extent: "file" | "value"
  readonly tools?: readonly string[]
}

/** A string as it stands in code or config, with the name that it is stored under. */
export interface StringLiteral {
  readonly span: Span
  readonly text: string
  readonly name?: string
}

export const startOf = (file: string): Span => ({ file, start: 0, end: 0 })
