import { parseTree, printParseErrorCode, type Node, type ParseError } from "jsonc-parser"
import type { Span } from "../../facts/source.js"
import { findTooDeep, MAX_DEPTH } from "../../workspace/nesting.js"
import { objectOf, type ConfigNode, type Parsed } from "./tree.js"
import { maskVariables, type Variable } from "./variables.js"

const SYNTAX_ERRORS: Readonly<Record<string, string>> = {
  InvalidSymbol: "this is not a JSON value (keys and text go between double quotes)",
  InvalidNumberFormat: "the number is malformed",
  PropertyNameExpected: "a key in double quotes is expected here",
  ValueExpected: "a value is expected here",
  ColonExpected: "a colon is missing",
  CommaExpected: "a comma is missing",
  CloseBraceExpected: "a closing `}` is missing",
  CloseBracketExpected: "a closing `]` is missing",
  EndOfFileExpected: "text follows the end of the document",
  UnexpectedEndOfComment: "a comment is never closed",
  UnexpectedEndOfString: "a string is not closed on its line",
  InvalidEscapeCharacter: "a backslash in a string must be doubled",
  InvalidUnicode: "a `\\u` needs four hexadecimal digits",
  InvalidCharacter: "a string holds a raw tab or control character",
}

/** Parses JSON with comments and trailing commas, leaving `{env:…}` and `{file:…}` as they are written. */
export function parseJsonc(file: string, text: string): Parsed & { readonly variables: readonly Variable[] } {
  const { masked, variables } = maskVariables(text)
  const tooDeep = findTooDeep(masked)
  if (tooDeep !== undefined) {
    const span = { file, start: tooDeep, end: tooDeep + 1 }
    return { unknown: `it is nested more than ${MAX_DEPTH} levels deep`, span, variables }
  }
  const errors: ParseError[] = []
  const root = parseTree(masked, errors, { allowTrailingComma: true })
  const [error] = errors
  if (root && !error) return { tree: new TreeBuilder(file, text, variables).build(root), variables }

  const span = { file, start: error?.offset ?? 0, end: (error?.offset ?? 0) + (error?.length ?? 0) }
  const code = error ? printParseErrorCode(error.error) : "ValueExpected"
  // The scanner reads a variable that stands for whole entries as a number, so the error starts where it does.
  if (variables.some(({ start }) => start === span.start))
    return { unknown: "a variable supplies part of its structure", span, variables }
  return { error: SYNTAX_ERRORS[code] ?? "the text is malformed", span, variables }
}

class TreeBuilder {
  /** Scalars are built in the order of the text, so each search for variables goes on from the last. */
  private next = 0

  constructor(
    private readonly file: string,
    private readonly text: string,
    private readonly variables: readonly Variable[],
  ) {}

  build(node: Node): ConfigNode {
    const span = this.spanOf(node)
    const children = node.children ?? []
    if (node.type === "array") return { kind: "list", span, items: children.map((child) => this.build(child)) }
    if (node.type === "object") return objectOf(span, this.pairs(children))
    const written = this.withVariables(node)
    return written === undefined
      ? { kind: "scalar", span, value: node.value }
      : { kind: "scalar", span, value: written, symbolic: true }
  }

  private *pairs(properties: Node[]): Iterable<{ key: string; keySpan: Span; value: ConfigNode }> {
    for (const property of properties) {
      const [key, value] = property.children ?? []
      if (!key || !value) continue
      yield { key: this.withVariables(key) ?? String(key.value), keySpan: this.spanOf(key), value: this.build(value) }
    }
  }

  /** The text of a scalar with its variables put back; undefined when it has none. */
  private withVariables(node: Node): string | undefined {
    const { start, end } = this.spanOf(node)
    const inside: Variable[] = []
    for (let variable; (variable = this.variables[this.next]) && variable.start < end; this.next++)
      if (variable.start >= start) inside.push(variable)
    if (inside.length === 0) return undefined
    if (node.type !== "string") return this.text.slice(start, end)
    let result = ""
    let from = start + 1
    for (const variable of inside) {
      result += this.unescape(from, variable.start) + this.text.slice(variable.start, variable.end)
      from = variable.end
    }
    return result + this.unescape(from, end - 1)
  }

  private unescape(start: number, end: number): string {
    return String(parseTree(`"${this.text.slice(start, end)}"`)?.value)
  }

  private spanOf(node: Node): Span {
    return { file: this.file, start: node.offset, end: node.offset + node.length }
  }
}
