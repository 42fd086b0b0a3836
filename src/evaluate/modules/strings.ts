import { ts } from "ts-morph"
import type { StringLiteral } from "../../facts/source.js"
import { spanOf } from "../parse.js"

const K = ts.SyntaxKind

/** The name that an expression is stored under, as in `name = …`, `object["name"] = …` or `headers.set("name", …)`. */
function nameOfHolder(holder: ts.Node, value: ts.Node): string | undefined {
  const written = writtenName(holder)
  return written && written !== value && (ts.isIdentifier(written) || ts.isStringLiteral(written))
    ? written.text
    : undefined
}

function writtenName(holder: ts.Node): ts.Node | undefined {
  if (ts.isBinaryExpression(holder))
    return holder.operatorToken.kind === K.EqualsToken ? writtenName(holder.left) : undefined
  if (ts.isElementAccessExpression(holder)) return holder.argumentExpression
  if (ts.isCallExpression(holder))
    return holder.arguments.length === 2 ? holder.arguments.find(ts.isStringLiteral) : undefined
  return (holder as ts.NamedDeclaration).name ?? holder
}

const isFallback = (node: ts.Node): node is ts.BinaryExpression =>
  ts.isBinaryExpression(node) &&
  (node.operatorToken.kind === K.BarBarToken || node.operatorToken.kind === K.QuestionQuestionToken)

/** In `process.env.API_TOKEN ?? "…"`, the text stands in for that variable. */
function variableBefore(parent: ts.Node): string | undefined {
  if (!isFallback(parent) || !ts.isPropertyAccessExpression(parent.left)) return undefined
  const name = parent.left.name.text
  return /^[A-Z\d_]*(?:KEY|TOKEN|SECRET|PASSWORD)$/.test(name) ? name : undefined
}

/** Collects a file's strings, each with the name that it is stored under. It must see a node before its children. */
export class Strings {
  private readonly found: StringLiteral[] = []
  /** `key = process.env.KEY ?? "…"` stores the text under `key`. */
  private readonly holders = new Map<ts.Node, ts.Node>()

  constructor(private readonly source: ts.SourceFile) {}

  /** For a node that hands on the value of a child. */
  passThrough(node: ts.Node, parent: ts.Node): void {
    if (node.kind !== K.BinaryExpression || isFallback(node)) this.holders.set(node, this.holders.get(parent) ?? parent)
  }

  addWhole(node: ts.LiteralLikeNode, parent: ts.Node): void {
    const isKey = (parent as ts.NamedDeclaration).name === node
    const holder = this.holders.get(parent) ?? parent
    this.add(node, isKey ? undefined : (variableBefore(parent) ?? nameOfHolder(holder, node)))
  }

  add(node: ts.LiteralLikeNode, name?: string): void {
    this.found.push({ span: spanOf(this.source, node), text: node.text, name })
  }

  inOrder(): StringLiteral[] {
    return this.found.sort((a, b) => a.span.start - b.span.start)
  }
}
