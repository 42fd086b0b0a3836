import { ts } from "ts-morph"
import { remember } from "../util/remember.js"
import type { Site } from "./domain/code.js"
import type { Closure, Scope } from "./domain/values.js"

const K = ts.SyntaxKind

/** Parentheses, or type syntax around an expression. */
export function isWrapper(node: ts.Node): node is ts.Expression & { readonly expression: ts.Expression } {
  switch (node.kind) {
    case K.ParenthesizedExpression:
    case K.AsExpression:
    case K.SatisfiesExpression:
    case K.NonNullExpression:
    case K.TypeAssertionExpression:
    case K.ExpressionWithTypeArguments:
      return true
    default:
      return false
  }
}

export function unwrap(node: ts.Expression): ts.Expression {
  while (isWrapper(node)) node = node.expression
  return node
}

export const isAssignment = (operator: ts.SyntaxKind): boolean =>
  operator >= K.FirstAssignment && operator <= K.LastAssignment

/** What `=`, `+=`, `++` and their like write to. */
export function assignedTarget(node: ts.Node): ts.Node | undefined {
  if (ts.isBinaryExpression(node)) return isAssignment(node.operatorToken.kind) ? node.left : undefined
  if (!ts.isPrefixUnaryExpression(node) && !ts.isPostfixUnaryExpression(node)) return undefined
  return node.operator === K.PlusPlusToken || node.operator === K.MinusMinusToken ? node.operand : undefined
}

/** The names that a parameter or a variable declaration binds. */
export function boundNames(name: ts.BindingName): ts.Identifier[] {
  if (ts.isIdentifier(name)) return [name]
  return name.elements.flatMap((element) => (ts.isOmittedExpression(element) ? [] : boundNames(element.name)))
}

export const hasModifier = (node: ts.Node, kind: ts.SyntaxKind): boolean =>
  (node as ts.HasModifiers).modifiers?.some((modifier) => modifier.kind === kind) ?? false

/** A table to index by a node's kind, which is quicker than a `Map`. */
export function byKind<Row>(rows: readonly [ts.SyntaxKind, Row][]): readonly (Row | undefined)[] {
  const table = new Array<Row | undefined>(K.Count).fill(undefined)
  for (const [kind, row] of rows) table[kind] = row
  return table
}

export const siteOf = (node: ts.Node, { source }: Scope): Site => ({ source, node })

declare module "./domain/code.js" {
  interface Languages {
    javascript: {
      source: ts.SourceFile
      node: ts.Node
      definition: ts.FunctionLikeDeclaration | ts.ClassLikeDeclaration
      annotation: ts.TypeNode
    }
  }
}

const argumentUses = new WeakMap<ts.Node, boolean>()

/** Whether a function may read `arguments`. */
export const usesArguments = (node: ts.Node, { text }: ts.SourceFile): boolean =>
  remember(argumentUses, node, () => text.slice(node.pos, node.end).includes("arguments"))

/** Whether a function sees more arguments than it names, through a rest parameter or `arguments`. */
export const takesAllArguments = ({ node, scope }: Closure): boolean =>
  ts.isClassLike(node) || node.parameters.at(-1)?.dotDotDotToken !== undefined || usesArguments(node, scope.source)
