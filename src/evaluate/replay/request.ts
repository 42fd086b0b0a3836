import type { Json } from "../../facts/tool.js"
import { OutOfSteps } from "../domain/steps.js"
import type { Limits } from "../text.js"

/** A call of an entry point with concrete arguments. The evaluator follows it like any other, and runs nothing. */
export interface ReplayRequest {
  readonly sent: Json
  /** A string that holds this text counts as tainted, and carries its exact content as `Limits.sample`. */
  readonly tracked: string
  /** A string that stands for any text at all, to learn whether the other arguments pick the right branch. */
  readonly anyText?: string
  /** The path to assume for an API that names a folder, such as `process.cwd()`. */
  folderOf(api: string): string | undefined
  readonly steps: number
}

/** Ends a replay, because its answer is known or because it can no longer be trusted. */
export function endReplay(): never {
  throw new OutOfSteps()
}

/** What the path to some call has shown of the arguments, or of a value inside them. */
export interface ArgumentCondition {
  readonly limits: Limits
  readonly presence?: "present" | "absent"
  /** The constants that something made from it equals, such as its first word or its lower case. */
  readonly constants: readonly string[]
  /** The constants that it is not. */
  readonly excluded: readonly string[]
  /** By name. `[]` stands for the items of a list. */
  readonly members: ReadonlyMap<string, ArgumentCondition>
}
