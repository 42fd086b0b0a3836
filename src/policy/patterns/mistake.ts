import type { Project } from "../../facts/project.js"
import type { Rulebook, WrittenRule } from "../rulebook.js"
import { code } from "../wording.js"

/** Why a pattern cannot match what it means to. */
export interface PatternMistake {
  /** Continues a sentence that starts with the pattern. */
  readonly why: string
  readonly advice: string
  /** The pattern that says what was meant, where the advice names just one. */
  readonly meant?: string
  /** That pattern goes beside the old one, which matches the rest. */
  readonly isAdded?: boolean
  /** It does match some of what it means to. */
  readonly partial?: boolean
  /** Another rule already does what it means to. */
  readonly needless?: boolean
}

/** The advice to replace the pattern. `reason` continues its sentence. */
export const writeAs = (meant: string, reason = ""): Pick<PatternMistake, "advice" | "meant"> => ({
  advice: `Write it as ${code(meant)}${reason}.`,
  meant,
})

/** A rule with a pattern, among the rules around it. */
export interface Suspect {
  readonly project: Project
  readonly rule: WrittenRule
  readonly book: Rulebook
}

export type PatternCheck = (suspect: Suspect) => PatternMistake | undefined
