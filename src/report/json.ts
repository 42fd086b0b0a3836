import type { LintResult } from "../engine/result.js"
import { toJsonPieces } from "./escape.js"

/** How far down a finding is. */
const FINDING_DEPTH = 2

export const formatJson = (result: LintResult): Iterable<string> =>
  toJsonPieces({ version: 1, ...result }, FINDING_DEPTH)
