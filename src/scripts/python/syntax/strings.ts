import type { Syntax } from "./tree.js"

const ESCAPE = /\\(?:\r?\n|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-7]{1,3}|N\{[^}]*\}|.)/gs
const NAMED: Record<string, string> = { n: "\n", r: "\r", t: "\t", a: "\x07", b: "\b", f: "\f", v: "\v" }

function unescaped(escape: string): string {
  const letter = escape.charAt(1)
  if (escape.endsWith("\n")) return ""
  if (escape.startsWith("\\N{")) return "\uFFFD"
  if (/\d/.test(letter) ? letter < "8" : escape.length > 2) {
    const code = /\d/.test(letter) ? parseInt(escape.slice(1), 8) : parseInt(escape.slice(2), 16)
    return String.fromCodePoint(Math.min(code, 0x10ffff))
  }
  return NAMED[letter] ?? (`\\'"`.includes(letter) ? letter : escape)
}

/** The constant stretches of a string literal, and between them the replacement fields of an f-string. */
export function piecesOfString(node: Syntax): (string | Syntax)[] {
  if (node.type === "ContinuedString") return node.children.flatMap(piecesOfString)
  const [opening = "", prefix = "", quote = ""] = /^(\w*)("""|'''|.)/.exec(node.text) ?? []
  const constant = (from: number, to: number): string => {
    let text = node.text.slice(from, to).replaceAll("\r\n", "\n")
    if (node.type === "FormatString") text = text.replace(/([{}])\1/g, "$1")
    return /r/i.test(prefix) ? text : text.replace(ESCAPE, unescaped)
  }
  const pieces: (string | Syntax)[] = []
  let done = opening.length
  for (const field of node.children.filter(({ type }) => type === "FormatReplacement")) {
    pieces.push(constant(done, field.from - node.from), field)
    done = field.to - node.from
  }
  return [...pieces, constant(done, node.text.length - quote.length)]
}
