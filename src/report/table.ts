import { widthOf } from "./width.js"

/** The lines of one cell. They may hold colours. */
export type Cell = readonly string[]

const GAP = "  "

/** Lines up rows whose cells have any number of lines. */
export function tableLines(rows: readonly (readonly Cell[])[], indent = GAP): string[] {
  const widths: number[] = []
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, ...cell.map(widthOf))
  }
  const padded = (text: string, column: number): string => text + " ".repeat((widths[column] ?? 0) - widthOf(text))
  return rows.flatMap((row) =>
    Array.from({ length: Math.max(...row.map((cell) => cell.length)) }, (_, line) =>
      (indent + row.map((cell, column) => padded(cell[line] ?? "", column)).join(GAP)).trimEnd(),
    ),
  )
}

/** The first few names, and a count of the others. */
export function shortList(names: readonly string[], most: number): string {
  return names.length > most
    ? `${names.slice(0, most - 1).join(", ")} and ${names.length - most + 1} more`
    : names.join(", ")
}
