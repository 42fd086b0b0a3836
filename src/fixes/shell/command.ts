import { ts } from "ts-morph"
import { unwrap } from "../../evaluate/syntax.js"
import type { Script } from "../code/script.js"
import { constantValue, declarationOf, keyOf, methodOf } from "../code/syntax.js"
import { inTemplate } from "../flow/text.js"
import { splitCommand, type Hole, type Word } from "./words.js"

/** A command line as code: the program's name, and one expression for each of its arguments. */
export interface Command {
  readonly program: string
  readonly arguments: readonly string[]
}

/** Outside quotes, a value with such a name is most likely meant to be split into several words. */
const MANY_WORDS = /(args?|arguments|flags?|opt(ion)?s|command|cmd|params|extra|files|paths|packages|list)$/i

/** Calls that give one plain value. Any other may quote or escape it, which a program would take literally. */
const PLAIN_CALLS = /^(String|Number|parseInt|parseFloat|(path\.)?(join|resolve|basename|dirname|relative)|Math\.\w+)$/
const PLAIN_METHODS = new Set(["trim", "toString", "toLowerCase", "toUpperCase"])
const MAX_ALIASES = 8

/**
 * Reads a template or a concatenation as one simple command, or as the words that follow `program`. Undefined unless it
 * is clear what its words are.
 */
export function commandOf(line: ts.Expression, script: Script, program = ""): Command | undefined {
  const split = splitCommand([`${program} `, ...piecesOf(line)])
  const words = split?.words.map((word) => wordAsCode(word, script))
  if (!split || !words?.every((word) => word !== undefined)) return undefined
  return { program: script.quote(split.program), arguments: words }
}

function piecesOf(expression: ts.Expression): (string | ts.Expression)[] {
  const operands: ts.Expression[] = []
  let rest = unwrap(expression)
  for (; ts.isBinaryExpression(rest) && rest.operatorToken.kind === ts.SyntaxKind.PlusToken; rest = rest.left) {
    operands.unshift(unwrap(rest.right))
  }
  return [rest, ...operands].flatMap((operand) => {
    if (ts.isStringLiteralLike(operand)) return [operand.text]
    if (!ts.isTemplateExpression(operand)) return [operand]
    return [operand.head.text, ...operand.templateSpans.flatMap((span) => [span.expression, span.literal.text])]
  })
}

function wordAsCode(word: Word<ts.Expression>, script: Script): string | undefined {
  const [only] = word.length === 1 ? word : []
  if (typeof only === "string") return script.quote(only)
  const spread = only && !only.quoted ? listJoinedBySpaces(only.value) : undefined
  if (spread) return `...${spread.getText()}.map(String)`

  const parts = word.map((part) => (typeof part === "string" ? part : valueIn(part)))
  if (!parts.every((part) => part !== undefined)) return undefined
  const [value] = parts
  if (only && typeof value === "object") {
    return /^String\([^()]*\)$/.test(value.getText()) ? value.getText() : `String(${value.getText()})`
  }
  return `\`${parts.map((part) => (typeof part === "string" ? inTemplate(part) : `\${${part.getText()}}`)).join("")}\``
}

function listJoinedBySpaces(value: ts.Expression): ts.Expression | undefined {
  if (!ts.isCallExpression(value) || !ts.isPropertyAccessExpression(value.expression)) return undefined
  const [separator] = value.arguments
  const list = value.expression.expression
  const isJoin = methodOf(value) === "join" && separator && ts.isStringLiteralLike(separator) && separator.text === " "
  return isJoin && isPlain(list, true) ? list : undefined
}

function valueIn({ value, quoted }: Hole<ts.Expression>): ts.Expression | undefined {
  const isJson = ts.isCallExpression(value) && value.expression.getText() === "JSON.stringify"
  // Outside quotes, `JSON.stringify` is there to quote the value for the shell.
  const inner = isJson && !quoted && value.arguments.length === 1 ? value.arguments[0] : undefined
  if (inner) return isPlain(inner, true) ? inner : undefined
  return (isJson && quoted) || isPlain(value, quoted) ? value : undefined
}

/** Whether the value is meant as one word, and reaches the command line as it is. */
function isPlain(expression: ts.Expression, quoted: boolean, aliases = 0): boolean {
  const node = unwrap(expression)
  const plain = (part: ts.Expression): boolean => isPlain(part, quoted, aliases + 1)
  if (aliases > MAX_ALIASES) return false
  if (ts.isNumericLiteral(node)) return true
  if (ts.isStringLiteralLike(node)) return quoted || /^[\w./:@=+,-]+$/.test(node.text)
  if (ts.isPropertyAccessExpression(node)) return quoted || !MANY_WORDS.test(node.name.text)
  if (ts.isConditionalExpression(node)) return plain(node.whenTrue) && plain(node.whenFalse)
  if (ts.isBinaryExpression(node)) return isFallback(node) && plain(node.left) && plain(node.right)
  if (ts.isCallExpression(node)) {
    const callee = node.expression
    if (ts.isPropertyAccessExpression(callee) && PLAIN_METHODS.has(callee.name.text)) return plain(callee.expression)
    const isOnePath = (part: ts.Expression): boolean => isPlain(part, true, aliases + 1)
    return PLAIN_CALLS.test(callee.getText()) && node.arguments.every(callee.getText() === "String" ? plain : isOnePath)
  }
  if (!ts.isIdentifier(node) || (!quoted && MANY_WORDS.test(node.text))) return false
  const constant = constantValue(node)
  return constant ? plain(constant) : isPlainBinding(node, quoted)
}

function isFallback({ operatorToken: { kind } }: ts.BinaryExpression): boolean {
  return kind === ts.SyntaxKind.QuestionQuestionToken || kind === ts.SyntaxKind.BarBarToken
}

/** A helper's parameter, outside quotes, may get several words from any of its callers. */
function isPlainBinding(use: ts.Identifier, quoted: boolean): boolean {
  const declaration = declarationOf(use.text, use)
  if (!declaration || ts.isParameter(declaration)) return quoted
  if (!ts.isBindingElement(declaration)) return false
  return quoted || !MANY_WORDS.test(keyOf({ name: declaration.propertyName }) ?? "")
}
