import { ts } from "ts-morph"
import { parseSource } from "../../evaluate/parse.js"
import { remember } from "../../util/remember.js"
import type { Files } from "../../workspace/files.js"
import { isScript } from "../../workspace/paths.js"
import { matchingTexts } from "./regex-samples.js"

/** What is left of a file without its layout, comments, types and names of variables. */
export interface Essence {
  /** Equal for two files that differ in nothing else. */
  readonly shape: string
  /** Its strings, and texts that its regular expressions match, in the order of the file. */
  readonly constants: readonly string[]
}

export function essenceOf(files: Files, file: string): Essence {
  const content = files.read(file)
  if (!("text" in content)) return { shape: content.problem, constants: [] }
  const parsed = isScript(file) || file.endsWith(".json") ? parseSource(file, content) : undefined
  if (!parsed || !("source" in parsed)) return { shape: content.text.trim().replace(/\s+/g, " "), constants: [] }

  const shape: string[] = []
  const constants: string[] = []
  const variables = new Map<string, number>()
  const pending: { node: ts.Node; parent?: ts.Node }[] = [{ node: parsed.source }]
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { node, parent } = next
    if (isType(node)) continue
    const children: ts.Node[] = []
    node.forEachChild((child) => void (isType(child) || children.push(child)))
    if (ts.isIdentifier(node)) {
      shape.push(
        parent && isMemberName(node, parent) ? node.text : `$${remember(variables, node.text, () => variables.size)}`,
      )
    } else if (ts.isLiteralExpression(node) || ts.isTemplateLiteralToken(node)) {
      shape.push(JSON.stringify(node.text))
      constants.push(...(ts.isRegularExpressionLiteral(node) ? matchingTexts(node.text) : [node.text]))
    } else if (!ts.isParenthesizedExpression(node)) {
      shape.push(`${node.kind}:${children.length}${"operator" in node ? `:${String(node.operator)}` : ""}`)
    }
    for (const child of children.reverse()) pending.push({ node: child, parent: node })
  }
  return { shape: shape.join(" "), constants }
}

const isType = (node: ts.Node): boolean =>
  (ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node)) ||
  ts.isInterfaceDeclaration(node) ||
  ts.isTypeAliasDeclaration(node) ||
  ts.isEmptyStatement(node)

/** The name of a property or of an import is a part of what the code means, unlike that of a variable. */
function isMemberName(name: ts.Identifier, parent: ts.Node): boolean {
  if (ts.isBindingElement(parent) || ts.isImportSpecifier(parent)) return (parent.propertyName ?? parent.name) === name
  const isMember =
    ts.isPropertyAccessExpression(parent) || ts.isObjectLiteralElement(parent) || ts.isClassElement(parent)
  return isMember && parent.name === name
}
