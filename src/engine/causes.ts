import { createHash } from "node:crypto"
import { groupsOf } from "../policy/groups.js"
import { remember } from "../util/remember.js"
import type { Finding } from "./result.js"

/** A finding before it has been compared with the others, and the names of the edits that would each clear it. */
export interface Draft {
  readonly finding: Omit<Finding, "cause">
  readonly edits: readonly string[]
}

/**
 * Gives the findings that one edit clears the same `cause`. Where several edits would clear a finding, it goes with the
 * one that clears the most, so a cause never needs two edits.
 */
export function withCauses(drafts: readonly Draft[]): Finding[] {
  const uses = drafts.flatMap((draft) => draft.edits.map((edit) => ({ draft, edit })))
  const widestFirst = groupsOf(uses, ({ edit }) => edit).sort((a, b) => b.length - a.length)
  const chosen = new Map<Draft, string>()
  for (const { draft, edit } of widestFirst.flat()) remember(chosen, draft, () => edit)

  const ids = new Map<unknown, string>()
  const timesUsed = new Map<string, number>()
  // An id comes from the fingerprint of the first finding, so it stays when lines move. Fingerprints can repeat.
  const newId = (fingerprint: string): string => {
    const times = timesUsed.get(fingerprint) ?? 0
    timesUsed.set(fingerprint, times + 1)
    return createHash("sha256").update(`${fingerprint}:${times}`).digest("hex").slice(0, 16)
  }
  return drafts.map((draft) => ({
    ...draft.finding,
    cause: remember(ids, chosen.get(draft) ?? draft, () => newId(draft.finding.fingerprint)),
  }))
}
