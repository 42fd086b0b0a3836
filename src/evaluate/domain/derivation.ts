import type { Check } from "../text.js"
import type { Site } from "./code.js"
import type { Constraints, PathCondition } from "./constraints.js"
import type { Taint, Value } from "./values.js"

/** How one tainted value is made from another, and what a constraint on either says of the other. */
export interface Derivation {
  /** Two derivations of one value with the same key give the same value. A leading dot marks a member. */
  readonly key: string
  readonly down: (parent: Constraints) => Constraints
  readonly up?: (child: Constraints) => Constraints
  readonly on?: Check["on"]
  /** A path with its `..` segments folded. */
  readonly normalized?: boolean
  readonly base?: string
  /** It came out of an unknown call, so its shape is not known. */
  readonly isOpaque?: boolean
  /** It is a string, even where what is known of it still says that it spells a number. */
  readonly isText?: boolean
  /** It stands for all the items of a list at once. */
  readonly many?: boolean
  /** It is its parent in this encoding, such as `base64`, so the matching decoder gives the parent back. */
  readonly encoding?: string
  /** What comparing it with another value shows of its parent, where that is more than `up` can say. */
  readonly compare?: (
    parent: Taint,
    other: Value,
    site: Site,
  ) => { yes?: PathCondition; no?: PathCondition } | undefined
}
