import type { Check } from "../../evaluate/text.js"
import type { Effect, Hazard, Json } from "../../facts/tool.js"

/** The flow that an example is wanted for, with what its path has shown of the argument. */
export interface Target {
  readonly hazard: Hazard
  readonly effect: Pick<Effect, "span" | "capability" | "path">
  /** The evaluator's name for the dangerous call. */
  readonly api: string
  readonly checks: readonly Check[]
  /** The constants that a piece of the argument has to equal, such as its first word. */
  readonly constants: readonly string[]
  /** As in `ModelPart`. */
  readonly base?: string
}

/** Where a payload has landed in a replay. */
export interface Arrival {
  readonly hazard: Hazard
  /** The `sketch` of the command line, statement, path, URL or code on each side of the payload. */
  readonly before: string
  readonly after: string
}

/** One way to use a hazard. */
export interface Attack {
  /** The text that has to get to the sink unchanged. */
  readonly payload: string
  /** The argument. */
  readonly sent: Json
  works(arrival: Arrival): boolean
}
