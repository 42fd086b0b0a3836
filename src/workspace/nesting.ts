import { createScanner } from "jsonc-parser"

// The JSON parser recurses, so the depth of a text is measured first with its scanner, which does not.

/** Far above real use, and far below what would overflow a parser's stack. */
export const MAX_DEPTH = 100

/** The extent of each object or array that lies too deep. One that is never closed ends with the text. */
function* tooDeepIn(text: string): Generator<[start: number, end: number], undefined> {
  const scanner = createScanner(text, true)
  const closers: string[] = []
  let start = 0
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const offset = scanner.getTokenOffset()
    const token = text[offset]
    if (token === "{" || token === "[") {
      if (closers.length === MAX_DEPTH) start = offset
      closers.push(token === "{" ? "}" : "]")
    } else if (token === closers.at(-1)) {
      closers.pop()
      if (closers.length === MAX_DEPTH) yield [start, offset + 1]
    }
  }
  if (closers.length > MAX_DEPTH) yield [start, text.length]
}

/** Where a JSON text first goes deeper than the limit. */
export const findTooDeep = (text: string): number | undefined => tooDeepIn(text).next().value?.[0]

/** A JSON text with `null` for each value that lies too deep, so that the rest can still be read. */
export function withoutTooDeep(text: string): string {
  let kept = ""
  let position = 0
  for (const [start, end] of tooDeepIn(text)) {
    kept += `${text.slice(position, start)}null`
    position = end
  }
  return kept + text.slice(position)
}
