/** Plain text, the marks that messages use, and the common ideographs, kana and full-width forms. */
const NARROW = /^[ -~…]*$/
const WIDE = /[\u3000-\u3029\u3041-\u3096\u30a1-\u30ff\u4e00-\u9fff\uff01-\uff60]/g

/** The columns that a text takes on a terminal. */
export function widthOf(text: string): number {
  // Loading the library's Unicode tables takes a tenth of a small project's run.
  const widened = text.replace(WIDE, "  ")
  if (NARROW.test(widened)) return widened.length
  return (require("string-width") as typeof import("string-width")).default(text)
}

/** Breaks a line at spaces. A word that is wider than `width` stays whole. */
export function wrap(text: string, width: number | undefined): string[] {
  if (width === undefined) return [text]
  const lines: string[] = []
  for (const word of text.split(" ")) {
    const last = lines.pop()
    if (last === undefined) lines.push(word)
    else lines.push(...(widthOf(`${last} ${word}`) <= width ? [`${last} ${word}`] : [last, word]))
  }
  return lines
}
