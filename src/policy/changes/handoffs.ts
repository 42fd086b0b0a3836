import type { Handoff } from "../../facts/tool.js"
import { groupsOf } from "../groups.js"
import { code } from "../wording.js"

/** Continues "hands model text to". */
export const receiverOf = ({ kind, to }: Handoff): string => `the ${kind} ${code(to)}, which was not read`

/** One handoff of `to` for each receiver that `from` hands nothing to. */
export function newHandoffs(from: readonly Handoff[], to: readonly Handoff[]): Handoff[] {
  const known = new Set(from.map(receiverOf))
  return groupsOf(to, receiverOf).flatMap(([first]) => (known.has(receiverOf(first)) ? [] : first))
}
