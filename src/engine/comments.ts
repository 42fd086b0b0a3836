import { basename } from "node:path"
import { ts } from "ts-morph"
import { parseSource } from "../evaluate/parse.js"
import type { Span } from "../facts/source.js"
import { frontMatterEnd } from "../opencode/config/front-matter.js"
import { languageOfText } from "../scripts/languages.js"
import { type Extent, quotedExtents } from "../scripts/shell/source.js"
import { isScript } from "../workspace/paths.js"

export interface Comment {
  readonly span: Span
  /** Without the marks that open and close it. */
  readonly text: string
  /** Where the plain comment lines right below it end: the rest of a long reason, or another linter's directive. */
  readonly blockEnd: number
}

const SLASH_COMMENT = /\/\/[^\S\r\n]*(opencode-lint-.*)|\/\*[*\s]{0,200}(opencode-lint-[^]{0,2000}?)\*\//g
const HASH_COMMENT = /(?<=^|\s)#[^\S\r\n]*(opencode-lint-.*)/g
const HTML_COMMENT = /(?<=^[ \t]{0,40})<!--\s{0,200}(opencode-lint-[^]{0,2000}?)-->/gm
const PYTHON_COMMENT_OR_STRING = /#.*|("""|''')(?:\\[^]|[^\\])*?(?:\1|$)|(["'])(?:\\[^]|[^\\\n])*?(?:\2|\n|$)/g
const NO_LINES = /(?:)/y
const SLASH_LINES = /(?:[ \t]*\r?\n[ \t]*\/\/(?!.*opencode-lint-).*){0,100}/y
const HASH_LINES = /(?:\r?\n[ \t]*#(?!.*opencode-lint-).*){0,100}/y

/** The comments that speak to this linter, in code, JSONC or Markdown. Look-alikes inside strings do not count. */
export function directiveComments(file: string, text: string): Comment[] {
  if (!text.includes("opencode-lint-")) return []
  if (basename(file) === ".npmrc") return matches(file, text, HASH_COMMENT, HASH_LINES)
  if (/\.(?:md[cx]?|txt)$/.test(file)) {
    const inFrontMatter = matches(file, text.slice(0, frontMatterEnd(text)), HASH_COMMENT, HASH_LINES)
    return [...inFrontMatter, ...matches(file, text, HTML_COMMENT, NO_LINES)]
  }
  const language = isScript(file) ? "javascript" : languageOfText(file, text)
  if (language === "shell" || language === "python") {
    const quoted = language === "shell" ? quotedExtents(text) : pythonStrings(text)
    const isQuoted = ({ span: { start } }: Comment): boolean =>
      quoted.some(({ pos, end }) => pos <= start && start < end)
    return matches(file, text, HASH_COMMENT, HASH_LINES).filter((comment) => !isQuoted(comment))
  }
  const comments = matches(file, text, SLASH_COMMENT, SLASH_LINES)
  if (comments.length === 0) return []
  if (language === "javascript") {
    const parsed = parseSource(file, { text })
    return "source" in parsed ? comments.filter(({ span }) => isBetweenTokens(parsed.source, span.start)) : comments
  }
  if (!/\.jsonc?$/.test(file)) return []
  const starts = new Set<number>()
  const { createScanner } = require("jsonc-parser") as typeof import("jsonc-parser")
  for (const scanner = createScanner(text); scanner.getPosition() < text.length; scanner.scan()) {
    starts.add(scanner.getPosition())
  }
  return comments.filter(({ span }) => starts.has(span.start))
}

const pythonStrings = (text: string): Extent[] =>
  [...text.matchAll(PYTHON_COMMENT_OR_STRING)]
    .filter(([found]) => !found.startsWith("#"))
    .map(({ 0: found, index }) => ({ pos: index, end: index + found.length }))

function matches(file: string, text: string, comment: RegExp, linesBelow: RegExp): Comment[] {
  return Array.from(text.matchAll(comment), (found) => {
    const end = found.index + found[0].length
    linesBelow.lastIndex = end
    const blockEnd = end + (linesBelow.exec(text)?.[0].length ?? 0)
    return { span: { file, start: found.index, end }, text: (found[1] ?? found[2] ?? "").trim(), blockEnd }
  })
}

function isBetweenTokens(source: ts.SourceFile, offset: number): boolean {
  const childAt = (parent: ts.Node): ts.Node | undefined =>
    parent.forEachChild((child) => (child.pos <= offset && offset < child.end ? child : undefined))
  let innermost: ts.Node = source
  for (let child = childAt(source); child; child = childAt(child)) innermost = child
  const holdsText = ts.isLiteralExpression(innermost) || ts.isTemplateLiteralToken(innermost)
  return !holdsText || offset < innermost.getStart(source)
}
