import type { Text } from "../evaluate/text.js"
import type { Language } from "./front-end.js"
import type { Place } from "./locate.js"

/** A file of the project that a command line starts. */
export interface Target {
  readonly file: string
  readonly language: Language
  readonly module?: string
  readonly entry?: string
}

/** The start of a script, as the tables of programs have read it. */
export interface Launch extends Target {
  readonly place: Place
  readonly words: readonly Text[]
  /** The texts that standard input may be. */
  readonly input: readonly Text[]
  readonly variables: ReadonlyMap<string, Text>
  /** What the run has written to files so far. */
  readonly written: ReadonlyMap<string, readonly Text[]>
}
