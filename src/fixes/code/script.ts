import { ts } from "ts-morph"
import { parseSource, type Content } from "../../evaluate/parse.js"
import type { Span } from "../../facts/source.js"
import { nodesHolding } from "../../util/nodes.js"
import type { Edit } from "../fix.js"
import { Sheet } from "../sheet.js"
import { descendants, variablesByName } from "./syntax.js"

/** A TypeScript or JavaScript file, with the habits that new code in it should keep to. */
export class Script extends Sheet {
  readonly nodes: readonly ts.Node[]
  private usesSemicolons?: boolean
  private prefersSingleQuotes?: boolean

  private constructor(
    file: string,
    text: string,
    readonly tree: ts.SourceFile,
  ) {
    super(file, text)
    // This also gives the nodes their parents, which the parser leaves out.
    this.nodes = descendants(tree)
  }

  /** Undefined when the text has a syntax error or is past the parser's limits. */
  static parse(file: string, content: Content): Script | undefined {
    const parsed = parseSource(file, content)
    return "source" in parsed ? new Script(file, content.text, parsed.source) : undefined
  }

  /** `;`, or nothing where the file does without. */
  get semicolon(): string {
    this.usesSemicolons ??= this.mostEndIn(";", takesSemicolon)
    return this.usesSemicolons ? ";" : ""
  }

  holds(node: ts.Node, span: Span | undefined): boolean {
    return span?.file === this.file && node.pos <= span.start && span.end <= node.end
  }

  /** The innermost node of a kind that holds the span. */
  find<Found extends ts.Node>(span: Span, is: (node: ts.Node) => node is Found): Found | undefined {
    return this.around(span).findLast(is)
  }

  /** The nodes that hold the span, outermost first. */
  around(span: Span | undefined): ts.Node[] {
    return span?.file === this.file ? nodesHolding(this.tree, span) : []
  }

  quote(text: string): string {
    const quoted = JSON.stringify(text)
    this.prefersSingleQuotes ??= this.mostEndIn("'", ts.isStringLiteral)
    if (!this.prefersSingleQuotes || text.includes("'")) return quoted
    return `'${quoted.slice(1, -1).replaceAll('\\"', '"')}'`
  }

  replaceNode(node: ts.Node, text: string): Edit {
    const start = node.getStart()
    // In `return(run)(…)`, only the bracket parts the node from the keyword.
    const touchesWord = /\w/.test(this.text.charAt(start - 1)) && /^[\w$]/.test(text)
    return this.replace(start, node.end, touchesWord ? ` ${text}` : text)
  }

  /** Takes one of the item's commas with it. */
  removeFromList(item: ts.Node, list: readonly ts.Node[]): Edit {
    const index = list.indexOf(item)
    const next = list[index + 1]
    return next
      ? this.remove(item.getStart(), next.getStart())
      : this.remove(list[index - 1]?.end ?? item.pos, item.end)
  }

  /** The node's text, for a line at `indent`. The lines inside a string or a template stay as they are. */
  moved(node: ts.Node, indent: string): string {
    const start = node.getStart()
    const oldIndent = this.indentAt(start)
    const literals = descendants(node).filter((part) => ts.isTemplateLiteralToken(part) || ts.isStringLiteral(part))
    return node.getText().replace(/\n([ \t]*)(?=\S)/g, (whole, blanks: string, at: number) => {
      const isQuoted = literals.some((literal) => literal.getStart() < start + at && start + at < literal.end)
      return isQuoted || !blanks.startsWith(oldIndent) ? whole : `\n${indent}${blanks.slice(oldIndent.length)}`
    })
  }

  /** Where the line goes on after `offset`, past any comments that follow it. */
  pastComments(offset: number): number {
    return ts.getTrailingCommentRanges(this.text, offset)?.at(-1)?.end ?? offset
  }

  /** Where a statement starts, with the comments that belong to it. */
  startWithComments(statement: ts.Node): number {
    let start = statement.getStart()
    for (const comment of ts.getLeadingCommentRanges(this.text, statement.pos)?.reverse() ?? []) {
      if (/\n\s*\n/.test(this.text.slice(comment.end, start))) break
      start = comment.pos
    }
    return start
  }

  /** Puts a statement, and a blank line, above another and above its comments. */
  insertAbove(statement: ts.Node, code: string): Edit {
    const start = this.startWithComments(statement)
    if (!this.startsLine(start)) return this.insert(start, `${code}; `)
    return this.insert(start, code + this.semicolon + this.newline.repeat(2) + this.indentAt(start))
  }

  private mostEndIn(mark: string, is: (node: ts.Node) => boolean): boolean {
    const nodes = this.nodes.filter(is)
    return nodes.filter(({ end }) => this.text[end - 1] === mark).length * 2 > nodes.length
  }
}

/** The first of the names that `scope` does not use, or the last with a number. `skip` passes over that many free ones. */
export function unusedName(scope: ts.Node, names: readonly [string, ...string[]], skip = 0): string {
  const used = variablesByName(scope)
  for (let index = 0; ; index++) {
    const name = names[index] ?? `${names.at(-1)}${index - names.length + 2}`
    if (!used.has(name) && skip-- === 0) return name
  }
}

function takesSemicolon(node: ts.Node): boolean {
  return (
    ts.isImportDeclaration(node) ||
    ts.isExportAssignment(node) ||
    ts.isVariableStatement(node) ||
    ts.isExpressionStatement(node) ||
    ts.isReturnStatement(node)
  )
}
