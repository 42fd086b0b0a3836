// Puts the outcomes of a round into words.
import { figuresOf, hasCrashed } from "./score.js"

const MOST_ROWS = 30
const MOST_SEEDS = 12

const hasFailed = ({ flaw, twin }) => flaw !== "found" || twin !== "clean"

export function figureLines({ programs, found, gap, silent, flagged }) {
  const line = (label, count) =>
    `${label.padEnd(14)} ${count} of ${programs} (${((100 * count) / programs).toFixed(1)}%)`
  return [
    line("Flaws silent", silent),
    `${line("Flaws found", found)}, and ${gap} as a gap`,
    line("Twins flagged", flagged),
  ]
}

export const faultLines = (outcomes) =>
  outcomes
    .filter(({ fault }) => fault)
    .map(({ id, pieces, fault }) => `FAULT in ${id} (${pieces.join(", ")}): ${fault}`)

/** Each program that failed, with its verdicts. */
export const failureLines = (outcomes) =>
  outcomes
    .filter((outcome) => !outcome.fault && hasFailed(outcome))
    .map(({ id, flaw, twin }) => `${id.padEnd(50)} flaw ${flaw}, twin ${twin}`)

/** The pieces whose programs fail most often. A piece that is to blame fails in nearly all of its programs. */
export function tallyLines(outcomes) {
  const proved = outcomes.filter(({ fault }) => !fault)
  const names = new Set(proved.filter(hasFailed).flatMap(({ pieces }) => pieces))
  const rows = Array.from(names, (name) => {
    const own = proved.filter(({ pieces }) => pieces.includes(name))
    return { name, share: own.filter(hasFailed).length / own.length, ...figuresOf(own) }
  }).sort((a, b) => b.share - a.share || b.programs - a.programs)
  if (rows.length === 0) return []

  const columns = ["programs", "silent", "gap", "flagged"]
  const line = (name, cells) => name.padEnd(50) + cells.map((cell) => String(cell).padStart(9)).join("")
  const cellsOf = (row) => columns.map((column) => row[column])
  return [
    line("Piece", columns),
    ...rows.slice(0, MOST_ROWS).map((row) => line(row.name, cellsOf(row))),
    ...(rows.length > MOST_ROWS ? [`and ${rows.length - MOST_ROWS} more pieces`] : []),
  ]
}

/** Some seeds for each kind of failure. The shortest chains come first, since they are the easiest to read. */
export function seedLines(outcomes) {
  const kinds = {
    crashed: hasCrashed,
    silent: ({ flaw }) => flaw === "silent",
    gap: ({ flaw }) => flaw === "gap",
    flagged: ({ twin }) => twin === "flagged",
  }
  const shortestFirst = outcomes.toSorted((a, b) => a.pieces.length - b.pieces.length)
  return Object.entries(kinds).flatMap(([kind, test]) => {
    const seeds = shortestFirst.filter(test).map(({ id }) => id)
    return seeds.length > 0 ? `Seeds to --show, ${kind}: ${seeds.slice(0, MOST_SEEDS).join(" ")}` : []
  })
}

/** The files of one program and what the linter said of them. */
export const programLines = (title, files, { findings, failures }) => [
  ...Object.entries(files).map(([path, text]) => `// ${title}: ${path}\n${text}`),
  ...findings.map(({ rule, file, line, message }) => `// ${rule} at ${file}:${line}: ${message}`),
  ...findings.flatMap(({ example }) => (example ? `// Example: ${JSON.stringify(example)}` : [])),
  ...failures.map(({ message }) => `// ${message}`),
]
