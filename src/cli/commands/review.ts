import { review } from "../../engine/review/index.js"
import type { Review } from "../../engine/review/result.js"
import { toJson } from "../../report/escape.js"
import { formatReviewMarkdown } from "../../report/review-markdown.js"
import { formatReview } from "../../report/review.js"
import type { ProjectFlags } from "../options.js"
import { withProgress } from "../progress.js"
import { print, wantsColour, type ExitCode } from "../terminal.js"

const FORMATS = {
  text: (result: Review) => formatReview(result, { colour: wantsColour() }),
  json: (result: Review) => toJson({ version: 1, ...result }),
  markdown: formatReviewMarkdown,
}

export interface ReviewFlags extends ProjectFlags {
  readonly format: keyof typeof FORMATS
  readonly failOn: "looser" | "never"
  readonly baseline?: string
}

export function runReview(ref: string, paths: readonly string[], flags: ReviewFlags): ExitCode {
  const result = withProgress((listeners) => review(ref, { ...flags, ...listeners, paths }))
  print(FORMATS[flags.format](result))
  return result.changes.some(({ direction }) => direction === flags.failOn) ? 1 : 0
}
