import { isOperation, regrouped } from "./precedence.js"
import { around, childAt, childOf, type Syntax } from "./tree.js"

type Parser = typeof import("@lezer/python").parser
type Tree = ReturnType<Parser["parse"]>
type Cursor = ReturnType<Tree["cursor"]>

/** Thrown with the offset at which a file stops being Python. */
export class InvalidSyntax extends Error {
  constructor(readonly at: number) {
    super()
  }
}

const GROUP = String.raw`\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)`

/**
 * Valid Python that Lezer rejects. Where one of these stands at an error, its first group is masked by a name of the
 * same length, and is parsed by itself later.
 */
const REJECTED = [
  String.raw`\b(yield)(?=[ \t]*(?:[)\]},;#\r\n]|$))`,
  String.raw`(?<![\w.])(\d[\d_]*\.(?:[eE][+-]?\d+|j)?)(?![\w.])`,
  String.raw`\bwith[ \t]+(${GROUP})(?!\s*:)`,
  String.raw`\bas[ \t]+(${GROUP}|\[[^\]]*\]|\w+(?:\.\w+|\[[^\]]*\])+)`,
  String.raw`^[ \t]*match[ \t]+(.*,.*):[ \t]*(?:#.*)?$`,
  String.raw`\bfor[ \t]+([\w \t,()]*\*[\w \t,()]*?)[ \t]+in\b`,
  String.raw`^[ \t]*for[ \t].*?[ \t]in[ \t]+((?:.*,[ \t]*)?\*.*):[ \t]*(?:#.*)?$`,
  String.raw`^[ \t]*@(.*[\])]\.\w+.*|[\w.]+\[.*)$`,
  String.raw`(?=[\w.]*\(\)|\[\]|\{\})(?<=^[ \t]*case\b.{0,200})((?<![\w.])[\w.]*\(\)|\[\]|\{\})`,
  String.raw`\[((?:[\w. ]+,[ \t]*)*\*[\w.]+(?:,[\w. ]+)*)\]`,
]

/** After `with (a, b):`, Lezer stays inside the bracket and loses the indentation, so that is masked in any case. */
const WITH_ITEMS = new RegExp(String.raw`^([ \t]*(?:async[ \t]+)?with[ \t]+)(${GROUP})(?=[ \t]*:)`, "gm")

const MOST_REPAIRS = 8
const LONGEST_REPAIR = 2000

function errorsIn(tree: Tree): number[] {
  const errors: number[] = []
  for (const cursor = tree.cursor(); cursor.next();) if (cursor.type.isError) errors.push(cursor.from)
  return errors
}

function withMasks(text: string, errors: readonly number[], masks: Map<number, number>): string {
  const patterns = REJECTED.map((source) => new RegExp(source, "dgm"))
  const pieces: string[] = []
  let done = 0
  const lines = new Set<number>()
  for (const error of errors) {
    const lineStart = text.lastIndexOf("\n", error - 1)
    if (error < done || lines.has(lineStart)) continue
    lines.add(lineStart)
    // The parser may notice only at the end of a bracket that spans lines, so a mask may start on an earlier line.
    const start = Math.max(done, text.lastIndexOf("\n", Math.max(error - LONGEST_REPAIR, 0)))
    const stretch = text.slice(start, error + LONGEST_REPAIR)
    const found = patterns
      .flatMap((pattern) => [...stretch.matchAll(pattern)].map((match) => match.indices?.[1] ?? [0, 0]))
      .map(([from = 0, to = 0]) => [start + from, start + to] as const)
      .find(([from, to]) => from <= error + 1 && to > lineStart && !masks.has(from))
    if (!found) continue
    const [from, to] = found
    masks.set(from, to)
    pieces.push(text.slice(done, from), "_".repeat(to - from))
    done = to
  }
  return pieces.join("") + text.slice(done)
}

class Reader {
  private readonly masks = new Map<number, number>()
  private readonly withItems = new Set<number>()

  /** `offset` is the place of the text in its file. */
  constructor(
    private readonly text: string,
    private readonly offset: number,
    private readonly isWithItems = false,
  ) {}

  read(): Syntax {
    const { parser } = require("@lezer/python") as { parser: Parser }
    // Lezer takes a form feed for indentation, and the `\{` in `f"C:\{name}"` for an escape.
    let text = `${this.text.replaceAll("\f", " ").replaceAll("\\{", " {")}\n`
    if (!this.isWithItems)
      text = text.replace(WITH_ITEMS, (_, head: string, items: string, at: number) => {
        this.withItems.add(at + head.length)
        return head + "_".repeat(items.length)
      })
    for (let round = 0; ; round++) {
      const tree = parser.parse(text)
      const errors = errorsIn(tree)
      if (errors[0] === undefined) return this.convert(tree.cursor(), false)
      const masked = round < MOST_REPAIRS ? withMasks(text, errors.slice(0, 200), this.masks) : text
      if (masked === text) throw new InvalidSyntax(this.offset + Math.min(errors[0], this.text.length))
      text = masked
    }
  }

  private convert(cursor: Cursor, isOperand: boolean): Syntax {
    const { name: type, from, to } = cursor
    const children: Syntax[] = []
    if (type !== "String" && !type.endsWith("Op") && cursor.firstChild()) {
      do if (cursor.name !== "Comment") children.push(this.convert(cursor, isOperation(type)))
      while (cursor.nextSibling())
      cursor.parent()
    }
    const text = children.length && !type.startsWith("Format") ? "" : this.text.slice(from, to)
    const node = { type, from: from + this.offset, to: Math.min(to, this.text.length) + this.offset, text, children }
    if (type === "VariableName" && this.masks.get(from) === to) return unmasked(node)
    if (type === "VariableName" && this.withItems.has(from)) return withItemsIn(node)
    const isMisread = type === "WithStatement" && !this.isWithItems && childOf(node, "(") !== undefined
    if (isMisread || type === "PrintStatement") throw new InvalidSyntax(node.from)
    return isOperation(type) && !isOperand ? regrouped(node) : node
  }
}

function unmasked(node: Syntax): Syntax {
  if (node.text === "yield") return around("YieldExpression", [{ ...node, type: "yield" }])
  if (/^[\d_]+\.\w*(?:[+-]\d+)?$/.test(node.text)) return { ...node, type: "Number" }
  const [statement] = new Reader(`(${node.text})`, node.from - 1).read().children
  const whole = childAt(statement as Syntax, 0)
  return whole.type === "ParenthesizedExpression" ? childAt(whole, -2) : { ...whole, from: node.from, to: node.to }
}

function withItemsIn(node: Syntax): Syntax {
  const [statement] = new Reader(`with ${node.text}:0`, node.from - "with ".length, true).read().children
  return { ...node, type: "WithItems", children: statement?.children.slice(2, -2) ?? [] }
}

/** Parses a file. It throws `InvalidSyntax`, or a `RangeError` if the code is nested too deeply. */
export const parsePython = (text: string): Syntax => new Reader(text, 0).read()
