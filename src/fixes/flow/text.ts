import { ts } from "ts-morph"
import { unwrap } from "../../evaluate/syntax.js"
import type { Script } from "../code/script.js"
import type { Edit } from "../fix.js"

/** One character of a string that the code builds, or one value that it puts there. */
export interface Item {
  readonly char?: string
  /** The character as a template literal spells it, or the value's code. */
  readonly code: string
  readonly value?: ts.Expression
  /** The operand of `+` that it comes from. */
  readonly operand?: ts.Expression
}

/** The items from `start` up to `end`. */
export interface Range {
  readonly start: number
  readonly end: number
}

export interface Replacement extends Range {
  readonly items: readonly Item[]
}

const isSum = (node: ts.Node): node is ts.BinaryExpression =>
  ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.PlusToken

export const isConcatenation = (node: ts.Node): boolean => ts.isTemplateExpression(node) || isSum(node)

export function operandsOf(node: ts.Expression): ts.Expression[] {
  const operands: ts.Expression[] = []
  for (; isSum(node); node = node.left) operands.push(node.right)
  return [node, ...operands.reverse()]
}

/** The text of a string literal, through parentheses and type assertions. */
export function literalText(node: ts.Expression | undefined): string | undefined {
  const inner = node && unwrap(node)
  return inner && ts.isStringLiteralLike(inner) ? inner.text : undefined
}

export function inTemplate(text: string): string {
  return JSON.stringify(text)
    .slice(1, -1)
    .replaceAll('\\"', '"')
    .replace(/`|\$(?=\{)/g, "\\$&")
}

/** The characters of a literal. A template that is laid out on several lines keeps its line breaks and tabs. */
export function charsOf(text: string, source = ""): Item[] {
  const newline = /\r?\n/.exec(source.startsWith('"') || source.startsWith("'") ? "" : source)?.[0]
  return [...text].map((char, index, all) => {
    if (newline && /[\n\t]/.test(char)) return { char, code: char === "\n" ? newline : char }
    return { char, code: char === "$" && all[index + 1] === "{" ? "\\$" : inTemplate(char) }
  })
}

export const computed = (code: string): Item => ({ code })

/** Reads a literal, a template or a chain of `+`. Any other expression is one value. */
export function itemsOf(expression: ts.Expression): Item[] {
  return operandsOf(unwrap(expression)).flatMap((operand) => {
    const valueItem = (value: ts.Expression): Item => ({ code: value.getText(), value })
    const source = operand.getText()
    const items = ts.isStringLiteralLike(operand)
      ? charsOf(operand.text, source)
      : ts.isTemplateExpression(operand)
        ? [
            ...charsOf(operand.head.text, source),
            ...operand.templateSpans.flatMap((span) => [
              valueItem(span.expression),
              ...charsOf(span.literal.text, source),
            ]),
          ]
        : [valueItem(operand)]
    return items.map((item) => ({ ...item, operand }))
  })
}

/** The characters, with U+FFFC for each value. It has one UTF-16 unit for each item, so their indexes agree. */
export const outlineOf = (items: readonly Item[]): string => items.map(({ char }) => char?.[0] ?? "\uFFFC").join("")

export const templateOf = (items: readonly Item[]): string =>
  `\`${items.map(({ char, code }) => (char === undefined ? `\${${code}}` : code)).join("")}\``

/** The simplest expression for the items: one value, a plain string or a template. */
export function codeOf(items: readonly Item[], script: Script): string {
  const [only] = items
  if (only && items.length === 1 && only.char === undefined) return only.code
  const isPlain = items.every(({ char, code }) => char !== undefined && !code.endsWith("\n"))
  return isPlain ? script.quote(items.map(({ char }) => char).join("")) : templateOf(items)
}

/** Makes replacements in a string's items. Only the operands of `+` that they touch are written anew. */
export function rewrite(items: readonly Item[], replacements: readonly Replacement[], script: Script): Edit[] {
  const pending = replacements.toSorted((a, b) => a.start - b.start)
  const edits: Edit[] = []
  for (let next = pending.shift(); next; next = pending.shift()) {
    const first = items[next.start]?.operand
    const result = items.slice(0, next.start).filter(({ operand }) => operand === first)
    result.push(...next.items)
    let { end } = next
    while (end < items.length && items[end]?.operand === items[end - 1]?.operand) {
      const joined: Replacement | undefined = pending[0]?.start === end ? pending.shift() : undefined
      result.push(...(joined?.items ?? items.slice(end, end + 1)))
      end = joined?.end ?? end + 1
    }
    const last = items[end - 1]?.operand
    if (!first || !last) continue
    const code = ts.isTaggedTemplateExpression(first.parent) ? templateOf(result) : codeOf(result, script)
    edits.push(script.replace(first.getStart(), last.end, code))
  }
  return edits
}

/** A quoted stretch of a string, from its opening quote to past its closing one. */
export interface Quoted extends Range {
  readonly quote: string
}

/** The quoted stretches, as `tokens` finds them in its group 1. Undefined when a quote is left open. */
export function quotedIn(items: readonly Item[], tokens: RegExp): Quoted[] | undefined {
  const outline = outlineOf(items)
  if (/['"]/.test(outline.replace(tokens, ""))) return undefined
  return [...outline.matchAll(tokens)].flatMap(({ 1: text, index }) =>
    text ? { quote: text.charAt(0), start: index, end: index + text.length } : [],
  )
}

export const holding = <Found extends Range>(ranges: readonly Found[], index: number): Found | undefined =>
  ranges.find(({ start, end }) => start <= index && index < end)

/** The code of an expression, fit to stand before `.method()` or `?`. */
export function asOperand(node: ts.Expression): string {
  return ts.isLeftHandSideExpression(node) ? node.getText() : `(${node.getText()})`
}
