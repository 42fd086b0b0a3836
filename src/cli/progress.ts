import type { LintOptions } from "../engine/lint.js"
import { printable } from "../report/escape.js"
import { widthOf } from "../report/width.js"
import { isTerminal, printStatus, STDERR } from "./terminal.js"

const QUIET_MS = 500
const REDRAW_MS = 100
const CLEAR_LINE = "\r\x1b[K"

/** Runs `work`. If that takes long and standard error is a terminal, one line there shows how far it is. */
export function withProgress<Result>(work: (onProgress: LintOptions["onProgress"]) => Result): Result {
  let nextDraw = Date.now() + QUIET_MS
  let isShown = false
  try {
    return work(({ done, total, project }) => {
      if (Date.now() < nextDraw || process.env.TERM === "dumb" || !isTerminal(STDERR)) return
      const line = `Linting project ${done + 1} of ${total}: ${printable(project)}`
      // A line that wraps cannot be cleared, and a character may be two columns wide.
      const room = (process.stderr.columns || 80) - 1
      printStatus(CLEAR_LINE + line.slice(0, widthOf(line) > room ? room / 2 : undefined))
      nextDraw = Date.now() + REDRAW_MS
      isShown = true
    })
  } finally {
    if (isShown) printStatus(CLEAR_LINE)
  }
}
