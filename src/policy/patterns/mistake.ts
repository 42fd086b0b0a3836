import type { Project } from "../../facts/project.js"
import type { Rulebook, WrittenRule } from "../rulebook.js"

/** Why a pattern cannot match what it means to. */
export interface PatternMistake {
  /** Continues a sentence that starts with the pattern. */
  readonly why: string
  readonly advice: string
  /** It does match some of what it means to. */
  readonly partial?: boolean
  /** Another rule already does what it means to. */
  readonly needless?: boolean
}

/** A rule with a pattern, among the rules around it. */
export interface Suspect {
  readonly project: Project
  readonly rule: WrittenRule
  readonly book: Rulebook
}

export type PatternCheck = (suspect: Suspect) => PatternMistake | undefined
