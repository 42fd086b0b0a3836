import { defuseCommands, printable } from "./escape.js"

/** A file's change as `git apply` takes it. `before` is absent for a new file. */
export function formatDiff(file: string, before: string | undefined, after: string): string {
  const { structuredPatch } = require("diff") as typeof import("diff")
  const { hunks } = structuredPatch(file, file, before ?? "", after, undefined, undefined, { context: 3 })
  const name = printable(file) + (file.includes(" ") ? "\t" : "")
  const lines = hunks.flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines.map(printableCode),
  ])
  return defuseCommands(
    [`--- ${before === undefined ? "/dev/null" : `a/${name}`}`, `+++ b/${name}`, ...lines, ""].join("\n"),
  )
}

/** An empty range is named by the line before it. */
function range(start: number, count: number): string {
  return `${count === 0 ? start - 1 : start},${count}`
}

/** Tabs, a BOM and the CR of a CRLF do no harm, and the patch would not apply without them. */
function printableCode(line: string): string {
  return line
    .split(/(\t|\uFEFF|\r$)/)
    .map((part, index) => (index % 2 === 1 ? part : printable(part)))
    .join("")
}
