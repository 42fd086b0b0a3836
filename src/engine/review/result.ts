import type { JsonObject } from "../../facts/tool.js"
import type { ChangeKind, Direction, WitnessCall } from "../../policy/changes/change.js"
import type { Place } from "../place.js"

/** A place in the checkout or, where `atBase` is set, in the commit that it is compared with. */
export interface ReviewNote extends Place {
  readonly atBase?: true
  readonly message: string
  /** The roots of the projects that it holds for. */
  readonly projects: readonly string[]
}

export interface Change extends ReviewNote {
  readonly direction: Direction
  readonly kind: ChangeKind
  /** The tool, agent, hook, command, server, rule or setting that it is about. */
  readonly subject: string
  /** Empty where it makes no difference which agent is at work. */
  readonly agents: readonly string[]
  /** It holds for each agent of its projects. */
  readonly everyAgent?: true
  /** The major versions of OpenCode that it holds on, of those that were compared. */
  readonly opencode: readonly (1 | 2)[]
  readonly call?: WitnessCall
  /** For a new flow, arguments that take a harmless payload to the sink. */
  readonly example?: JsonObject
  /** All that was gained or lost, of which the message may name only some: "start `git push`". */
  readonly abilities?: readonly string[]
}

export interface Review {
  readonly base: string
  /** Whether all of both sides was analysed. */
  readonly complete: boolean
  readonly projects: readonly { readonly root: string; readonly opencode: readonly (1 | 2)[] }[]
  /** The looser ones first. */
  readonly changes: readonly Change[]
  /** What could not be analysed, and so may have changed unseen. */
  readonly unanalyzed: readonly ReviewNote[]
}
