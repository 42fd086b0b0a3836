/** Characters that move the cursor, reorder text or cannot be seen. Joiners stay: emoji and some scripts need them. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]|(?![\u200c\u200d])\p{Cf}/gu
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" }

/** Users' text as one harmless line: control and invisible characters are shown as escapes. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => {
    return SHORT_ESCAPES[character] ?? `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`
  })
}

/** Keeps a CI runner that reads the log from taking users' text for a command. */
export function defuseCommands(output: string): string {
  return output.replace(/^([^\S\n]*):(?=:)/gm, "$1\\u{3a}").replace(/##(?=(?:vso)?\[)/g, "#\\u{23}")
}

/** JSON that is safe to print too: it parses to the same value, with no raw control character or log command. */
export function toJson(value: unknown): string {
  const escapeUnits = (text: string): string =>
    text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
  const json = JSON.stringify(value, undefined, 2)
  return `${json.replace(/[\x7f-\x9f\p{Cf}\p{Zl}\p{Zp}]|#(?=#(?:vso)?\[)/gu, escapeUnits)}\n`
}

/** The text of `toJson`, in pieces: the members of a list or an object apart, down to `depth` levels. */
export function* toJsonPieces(value: object, depth: number): Iterable<string> {
  yield* piecesOf(value, depth, "\n")
  yield "\n"
}

function* piecesOf(value: unknown, depth: number, lineStart: string): Iterable<string> {
  const members = depth > 0 && value && typeof value === "object" ? Object.entries(value) : []
  if (members.length === 0) {
    yield toJson(value).trimEnd().replaceAll("\n", lineStart)
    return
  }
  const isList = Array.isArray(value)
  for (const [index, [key, member]] of members.entries()) {
    const opening = index > 0 ? "," : isList ? "[" : "{"
    yield `${opening}${lineStart}  ${isList ? "" : `${JSON.stringify(key)}: `}`
    yield* piecesOf(member, depth - 1, `${lineStart}  `)
  }
  yield lineStart + (isList ? "]" : "}")
}
