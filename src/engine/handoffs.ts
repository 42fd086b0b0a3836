import type { Behaviour } from "../facts/tool.js"
import { placeOf } from "./place.js"
import type { HandoffSummary } from "./result.js"
import type { Analysis } from "./workspace.js"

export const listHandoffs = (analysis: Analysis, { handoffs }: Behaviour): HandoffSummary[] =>
  handoffs.map(({ span, kind, to, arguments: names }) => ({
    kind,
    to: analysis.mask(to),
    arguments: names.map(analysis.mask),
    ...placeOf(analysis, span),
  }))
