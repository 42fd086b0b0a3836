import { isAbsolute } from "node:path"
import type { LintOptions } from "../engine/lint.js"
import { printable } from "../report/escape.js"
import { widthOf } from "../report/width.js"
import { relativePath } from "../workspace/paths.js"
import { isTerminal, printStatus, STDERR } from "./terminal.js"

const QUIET_MS = 500
const REDRAW_MS = 100
const CLEAR_LINE = "\r\x1b[K"

type Listeners = Pick<LintOptions, "onProgress" | "onFile">

/** Runs `work`. If that takes long and standard error is a terminal, one line there shows how far it is. */
export function withProgress<Result>(work: (listeners: Listeners) => Result): Result {
  let nextDraw = Date.now() + QUIET_MS
  let isShown = false
  let stage = ""
  const draw = (place: string): void => {
    if (Date.now() < nextDraw) return
    nextDraw = Date.now() + REDRAW_MS
    if (process.env.TERM === "dumb" || !isTerminal(STDERR)) return
    const line = `${stage}: ${printable(isAbsolute(place) ? relativePath(process.cwd(), place) : place)}`
    // A line that wraps cannot be cleared, and a character may be two columns wide.
    const room = (process.stderr.columns || 80) - 1
    printStatus(CLEAR_LINE + line.slice(0, widthOf(line) > room ? room / 2 : undefined))
    isShown = true
  }
  try {
    return work({
      onProgress({ done, total, project }) {
        stage = `Linting project ${done + 1} of ${total}`
        draw(project)
      },
      onFile: draw,
    })
  } finally {
    if (isShown) printStatus(CLEAR_LINE)
  }
}
