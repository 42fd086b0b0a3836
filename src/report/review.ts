import type { Change, Review, ReviewNote } from "../engine/review/result.js"
import { MOST_DOINGS } from "../policy/changes/abilities.js"
import { DIRECTIONS, type Direction } from "../policy/changes/change.js"
import { agentList, code, codeList } from "../policy/wording.js"
import { defuseCommands, printable } from "./escape.js"
import { exampleText } from "./example.js"
import { paletteOf } from "./palette.js"
import { count } from "./summary.js"

export const HEADINGS: Record<Direction, string> = { looser: "Looser", changed: "Changed", tighter: "Tighter" }
export const UNANALYZED_HEADING = "Not analysed"

const COLOURS = { looser: "red", changed: "yellow", tighter: "green" } as const
const SHORT_HASH = 12

/** The output of `review` for a terminal. */
export function formatReview(review: Review, options: { readonly colour: boolean }): string {
  const palette = paletteOf(options.colour)
  const section = (heading: string, notes: readonly (Change | ReviewNote)[]): string[] => {
    const lines = notes.flatMap((note) => [
      `  ${printable(note.message)}`,
      ...untoldOf(note).map((ability) => `    - ${printable(ability)}`),
      palette.dim(`    ${printable(detailsOf(note, review).join(" · "))}`),
    ])
    return notes.length > 0 ? [palette.bold(heading), ...lines, ""] : []
  }
  const lines = [
    ...DIRECTIONS.flatMap((direction) =>
      section(palette[COLOURS[direction]](HEADINGS[direction]), changesOf(review, direction)),
    ),
    ...section(palette.yellow(UNANALYZED_HEADING), review.unanalyzed),
    palette.bold(printable(conclusionOf(review))),
  ]
  return defuseCommands(`${lines.join("\n")}\n`)
}

/** What a message only counts. */
const untoldOf = (note: Change | ReviewNote): readonly string[] =>
  "abilities" in note && note.abilities && note.abilities.length > MOST_DOINGS
    ? note.abilities.filter((it) => !note.message.includes(it))
    : []

export const changesOf = ({ changes }: Review, direction: Direction): Change[] =>
  changes.filter((change) => change.direction === direction)

/** Where it is, whom it concerns, and a call that shows it. Users' text in each is between backticks. */
export function detailsOf(note: Change | ReviewNote, review: Review): string[] {
  const place = `${code(`${note.file}:${note.line}`)}${note.atBase ? " at the base" : ""}`
  const projects = review.projects.length > 1 ? [`in ${codeList(note.projects)}`] : []
  if (!("direction" in note)) return [place, ...projects]
  const { agents, everyAgent, call, opencode, message } = note
  const isOneOfTwo =
    opencode.length === 1 && review.projects.some((it) => it.opencode.length > 1 && note.projects.includes(it.root))
  const example = call?.input === "*" ? call.tool : call?.input
  return [
    place,
    ...projects,
    ...(agents.length > 0 ? [everyAgent ? "every agent" : agentList(agents)] : []),
    ...(isOneOfTwo ? [`on OpenCode ${opencode.join()}.x`] : []),
    ...(example && !message.includes(code(example)) ? [`as with ${code(example)}`] : []),
    ...(note.example ? [`as with ${code(exampleText(note.example))}`] : []),
  ]
}

/** One or two sentences that never call unchanged what was not analysed. */
export function conclusionOf(review: Review): string {
  const base = code(/^[\da-f]{40,}$/.test(review.base) ? review.base.slice(0, SHORT_HASH) : review.base)
  const counts = DIRECTIONS.flatMap((direction) => {
    const { length } = changesOf(review, direction)
    return length > 0 ? `${length} ${direction}` : []
  })
  const scope = `since ${base}, in ${count(review.projects.length, "project")}`
  const gaps = review.complete ? "" : ` ${count(review.unanalyzed.length, "place")} could not be analysed in full.`
  if (counts.length > 0) return `${counts.join(", ")} ${scope}.${gaps}`
  return review.complete ? `No change in what the agents can do ${scope}.` : `No difference was found ${scope}.${gaps}`
}
