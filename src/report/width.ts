/** The columns that a text takes on a terminal. */
export function widthOf(text: string): number {
  // The library's Unicode tables take longer to load than a small project takes to lint.
  if (/^[ -~]*$/.test(text)) return text.length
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
