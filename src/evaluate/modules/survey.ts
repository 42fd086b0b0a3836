import { ts } from "ts-morph"
import type { Note, StringLiteral } from "../../facts/source.js"
import { spanOf } from "../parse.js"
import { Strings } from "./strings.js"

const K = ts.SyntaxKind

/** Says whether to go on to the children of a node. */
type Visitor = (node: ts.Node, kind: ts.SyntaxKind, parent: ts.Node) => boolean

/** Visits what is below `pending` in a loop, as a tree can be deeper than the stack. */
function walk(pending: ts.Node[], visit: Visitor): void {
  let parent = pending.pop()
  const onChild = (node: ts.Node): void => {
    const { kind } = node
    if (visit(node, kind, parent as ts.Node) && kind > K.LastToken) pending.push(node)
  }
  for (; parent; parent = pending.pop()) ts.forEachChild(parent, onChild)
}

function isTypeOnly(node: ts.Node, kind: ts.SyntaxKind): boolean {
  switch (kind) {
    case K.HeritageClause:
      return (node as ts.HeritageClause).token === K.ImplementsKeyword
    case K.ExportDeclaration:
    case K.ExportSpecifier:
      return (node as ts.ExportSpecifier).isTypeOnly
    case K.InterfaceDeclaration:
    case K.TypeAliasDeclaration:
    case K.ImportDeclaration:
      return true
    default:
      return kind >= K.FirstTypeNode && kind <= K.LastTypeNode
  }
}

export interface Survey {
  /** The names that the file may read as values. Bun drops a TypeScript import that has none of them. */
  readonly namesRead: ReadonlySet<string>
  /** A mistake that TypeScript's parser lets through, and Bun's does not. */
  readonly syntaxError?: Note
  readonly literals: StringLiteral[]
}

export const isTypeScript = (file: string): boolean => /\.[cm]?tsx?$/i.test(file)

const isTypeSyntax = (node: ts.Node): boolean =>
  (ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node)) ||
  node.kind === K.InterfaceDeclaration ||
  node.kind === K.EnumDeclaration ||
  (ts.isImportClause(node) && node.phaseModifier === K.TypeKeyword)

function noteString(strings: Strings, node: ts.Node, kind: ts.SyntaxKind, parent: ts.Node): void {
  switch (kind) {
    case K.StringLiteral:
    case K.NoSubstitutionTemplateLiteral:
      return strings.addWhole(node as ts.LiteralLikeNode, parent)
    case K.TemplateHead:
    case K.TemplateMiddle:
    case K.TemplateTail:
      return strings.add(node as ts.LiteralLikeNode)
    case K.BinaryExpression:
    case K.ConditionalExpression:
    case K.AsExpression:
    case K.ParenthesizedExpression:
      return strings.passThrough(node, parent)
  }
}

const isLabel = (name: ts.Node, parent: ts.Node): boolean =>
  (ts.isPropertyAccessExpression(parent) || ts.isPropertyAssignment(parent)) && parent.name === name

/** All that is asked of a whole file, in one walk. */
export function survey(source: ts.SourceFile): Survey {
  const namesRead = new Set<string>()
  const strings = new Strings(source)
  const looseAwaits: ts.Node[] = []
  const types: ts.Node[] = []
  const takesTypes = isTypeScript(source.fileName)
  const collectStrings: Visitor = (node, kind, parent) => {
    noteString(strings, node, kind, parent)
    return true
  }
  walk([source], (node, kind, parent) => {
    if (kind === K.Identifier && !isLabel(node, parent)) namesRead.add((node as ts.Identifier).text)
    else if (kind === K.AwaitExpression && !(node.flags & ts.NodeFlags.AwaitContext)) looseAwaits.push(node)
    const isType = takesTypes ? isTypeOnly(node, kind) : isTypeSyntax(node)
    if (isType) types.push(node)
    return !isType && collectStrings(node, kind, parent)
  })
  const error = (node: ts.Node | undefined, message: string): Note | undefined =>
    node && { span: spanOf(source, node), message }
  const syntaxError =
    error(takesTypes ? undefined : types[0], "only a `.ts` file may use types") ??
    error(firstInFunction(source, looseAwaits), "`await` stands in a function that is not `async`") ??
    error(declaredTwice(source), "this name is declared twice")
  walk(types, collectStrings)
  return { namesRead, syntaxError, literals: strings.inOrder() }
}

function firstInFunction(source: ts.SourceFile, nodes: readonly ts.Node[]): ts.Node | undefined {
  const functions: ts.Node[] = []
  walk(nodes.length > 0 ? [source] : [], (node) => !(ts.isFunctionLike(node) && functions.push(node)))
  return nodes.find(({ pos }) => functions.some((outer) => outer.pos <= pos && pos < outer.end))
}

function declaredTwice({ statements }: ts.SourceFile): ts.Node | undefined {
  const names = new Set<string>()
  const isRepeated = (name: string): boolean => names.has(name) || !names.add(name)
  for (const statement of statements) {
    if (ts.isExportAssignment(statement) && isRepeated("default")) return statement
    if (!ts.isVariableStatement(statement) || !(statement.declarationList.flags & ts.NodeFlags.BlockScoped)) continue
    const repeated = statement.declarationList.declarations.find(
      ({ name }) => ts.isIdentifier(name) && isRepeated(name.text),
    )
    if (repeated) return repeated.name
  }
  return undefined
}
