import type { Change, Review, ReviewNote } from "../engine/review/result.js"
import { defuseCommands, printable } from "./escape.js"
import { changesOf, conclusionOf, detailsOf, HEADINGS, UNANALYZED_HEADING } from "./review.js"

/** With these limits the whole stays under the 65,536 characters that GitHub allows a comment. */
const MOST_LOOSER = 30
const MOST_OTHERS = 10
const LONGEST_MESSAGE = 400
const LONGEST_DETAIL = 130

/** Words that no renderer turns into markup, a link, a mention or an emoji. */
const PLAIN_WORDS = /^(?!.*(?:www\.|:\S))[\p{L}\d ,.;:'()·-]*$/u

/** The output of `review` for a pull request: the looser changes in the open, and the harmless ones folded away. */
export function formatReviewMarkdown(review: Review): string {
  const list = (notes: readonly (Change | ReviewNote)[], most: number): string[] => [
    ...notes.slice(0, most).flatMap((note) => [
      `- ${inline(note.message, LONGEST_MESSAGE)}<br>`,
      `  ${detailsOf(note, review)
        .map((detail) => inline(detail, LONGEST_DETAIL))
        .join(" · ")}`,
    ]),
    ...(notes.length > most ? [`- And ${notes.length - most} more, which \`opencode-lint review\` lists.`] : []),
  ]
  const open = (heading: string, notes: readonly ReviewNote[], most: number): string[] =>
    notes.length > 0 ? [`### ${heading} (${notes.length})`, "", ...list(notes, most), ""] : []
  const folded = (heading: string, notes: readonly ReviewNote[]): string[] =>
    notes.length > 0
      ? [
          `<details><summary>${heading} (${notes.length})</summary>`,
          "",
          ...list(notes, MOST_OTHERS),
          "",
          "</details>",
          "",
        ]
      : []
  const lines = [
    "## What this change lets the agents do",
    "",
    inline(conclusionOf(review), LONGEST_MESSAGE),
    "",
    ...open(HEADINGS.looser, changesOf(review, "looser"), MOST_LOOSER),
    ...open(UNANALYZED_HEADING, review.unanalyzed, MOST_OTHERS),
    ...open(HEADINGS.changed, changesOf(review, "changed"), MOST_OTHERS),
    ...folded(HEADINGS.tighter, changesOf(review, "tighter")),
  ]
  return defuseCommands(lines.join("\n"))
}

/**
 * A message has users' text between backticks, which Markdown shows as it is. Users' text may hold a backtick of its own,
 * though. So unless all that is outside the code spans is plain words, the whole becomes one span with a longer fence.
 */
function inline(message: string, longest: number): string {
  const characters = [...printable(message)]
  const text = characters.slice(0, longest).join("") + (characters.length > longest ? "…" : "")
  const pieces = text.split("`")
  const isSound = pieces.length % 2 === 1 && !text.includes("``")
  if (isSound && pieces.every((piece, index) => index % 2 === 1 || PLAIN_WORDS.test(piece))) return text
  const fence = "`".repeat(Math.max(0, ...Array.from(text.matchAll(/`+/g), ([run]) => run.length)) + 1)
  return `${fence} ${text} ${fence}`
}
