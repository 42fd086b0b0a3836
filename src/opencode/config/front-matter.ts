import type { Span } from "../../facts/source.js"
import { indexAt } from "../../util/sorted.js"
import { objectOf, type Parsed } from "./tree.js"
import { parseYaml, type Locate } from "./yaml.js"

const FENCE = "---"
const LANGUAGES = new Set(["", "yaml", "yml", "json"])

/** `repaired` is set when OpenCode rewrote the text for a second attempt. */
export type FrontMatter = Parsed & { readonly repaired?: boolean }

/** Reads front matter as both versions do: as YAML, and on failure once more with colons in values made harmless. */
export function parseFrontMatter(file: string, text: string): FrontMatter {
  const first = parseFenced(text, (start, end) => ({ file, start, end }))
  if (!("error" in first)) return first
  const repair = repairColons(text)
  if (repair.text === text) return first
  const locate = (start: number, end: number): Span => ({ file, start: repair.origin(start), end: repair.origin(end) })
  return { ...parseFenced(repair.text, locate), repaired: true }
}

/** Where the front matter ends: 0 if there is none, and the end of the text if it is never closed. */
export function frontMatterEnd(text: string): number {
  if (!text.startsWith(FENCE) || text[FENCE.length] === "-") return 0
  const fence = text.indexOf(`\n${FENCE}`)
  return fence < 0 ? text.length : fence
}

function parseFenced(text: string, locate: Locate): Parsed {
  const end = frontMatterEnd(text)
  if (end === 0) return { tree: objectOf(locate(0, 0), []) }
  const start = /^[^\r\n]*/.exec(text)?.[0].length ?? 0
  const language = text.slice(FENCE.length, start).trim().toLowerCase()
  if (language === "js" || language === "javascript")
    return { unknown: "its front matter is JavaScript, which OpenCode runs", span: locate(0, start) }
  if (!LANGUAGES.has(language)) return { error: "text follows the opening `---` on its line", span: locate(0, start) }
  return parseYaml(text.slice(start, end), (from, to) => locate(start + from, start + to))
}

const BLOCK_INDICATOR = " |-\n  "

/**
 * Each unquoted top-level value that holds a colon becomes a block scalar, and line ends become LF.
 * `origin` maps an offset in the new text back to the old one.
 */
function repairColons(text: string): { text: string; origin(offset: number): number } {
  const [, opening = "", body = ""] = /^(---\r?\n)([\s\S]*?)\r?\n---/.exec(text) ?? []
  const pieces: { at: number; from: number; length: number }[] = []
  let result = ""
  const copy = (from: number, length: number): void => {
    pieces.push({ at: result.length, from, length })
    result += text.slice(from, from + length)
  }
  copy(0, opening.length)
  let offset = opening.length
  for (const rawLine of body.split("\n")) {
    if (offset > opening.length) result += "\n"
    const line = rawLine.replace(/\r$/, "")
    const [, key = "", separator = "", value = ""] = /^([a-zA-Z_]\w*)(\s*:\s*)(.*)$/.exec(line) ?? []
    if (value.includes(":") && !/^["']/.test(value)) {
      copy(offset, key.length)
      result += `:${BLOCK_INDICATOR}`
      copy(offset + key.length + separator.length, value.trimEnd().length)
    } else copy(offset, line.length)
    offset += rawLine.length + 1
  }
  copy(offset - 1, text.length)
  return { text: result, origin: (position) => originIn(pieces, position) }
}

function originIn(pieces: readonly { at: number; from: number; length: number }[], position: number): number {
  const piece = pieces[indexAt(pieces, position, ({ at }) => at)]
  return piece ? piece.from + Math.min(position - piece.at, piece.length) : position
}
