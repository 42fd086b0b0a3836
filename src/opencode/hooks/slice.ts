import { ts } from "ts-morph"
import { type Content, parseSource } from "../../evaluate/parse.js"
import { unwrap } from "../../evaluate/syntax.js"
import type { Span } from "../../facts/source.js"
import { remember } from "../../util/remember.js"
import { foreignVariable } from "../surfaces/credentials.js"
import { type Source, sourcesPrintedIn } from "../surfaces/printed.js"

// The evaluator follows only the model's text through `JSON.stringify` and its kin. What else goes into a request is
// found by a backward slice of the call within its file, through variables, parameters and functions that keep it whole.

const ENVIRONMENT = /^(?:process|Bun|import\.meta)\.env$/
const KEEPS_ARGUMENTS =
  /^(?:JSON\.(?:stringify|parse)|Object\.(?:entries|values|assign|fromEntries)|Buffer\.from|Promise\.all|btoa|encodeURI(?:Component)?|String|structuredClone|URL|URLSearchParams|Blob|Request|Headers)$/
const KEEPS_RECEIVER = /^(?:toString|trim|join|concat|map|text|json|catch|quiet|nothrow)$/
const READS_FILE = /(?:^|\.)(?:readFile|readFileSync|createReadStream)$|^Bun\.file$/
const RUNS_LINE = /(?:^|\.)(?:\$|exec|execSync|execAsync)$/
/** The methods that put a value into a form, a list or an open request. */
const TAKES_IN = /^(?:append|set|push|write|end|send)$/
const MOST_NODES = 2000

/** A cheap test that saves walking most files again. */
export const mayHoldSource = (text: string): boolean =>
  /\.env\b(?![.?[])|\.ssh\b|\.aws\b|credentials|auth\.json|\.n(?:et|pm)rc|\.kube\b|\.docker\b|hosts\.yml|["'`](?:print)?env["'` ]|auth token/.test(
    text,
  ) || (text.match(/(?<=\.env\??\.|\.env\[["'])\w+/g) ?? []).some((name) => foreignVariable(name, undefined))

export class Slicer {
  private readonly calls: (ts.CallExpression | ts.NewExpression)[] = []
  private readonly templates: ts.TaggedTemplateExpression[] = []
  /** By the name of a variable: what is assigned to it or put into it after its declaration. */
  private readonly writes = new Map<string, { target: ts.Identifier; values: readonly ts.Node[] }[]>()
  private readonly declarations = new Map<string, ts.NamedDeclaration[]>()

  private readonly resolved = new Map<ts.Identifier, ts.NamedDeclaration | undefined>()

  private constructor(private readonly source: ts.SourceFile) {
    const visit = (node: ts.Node): void => {
      if (ts.isCallExpression(node) || ts.isNewExpression(node)) this.calls.push(node)
      if (ts.isTaggedTemplateExpression(node)) this.templates.push(node)
      this.noteWrite(node)
      const declares =
        ts.isVariableDeclaration(node) ||
        ts.isParameter(node) ||
        ts.isFunctionDeclaration(node) ||
        ts.isBindingElement(node)
      if (declares && node.name && ts.isIdentifier(node.name))
        remember(this.declarations, node.name.text, () => []).push(node)
      node.forEachChild((child) => {
        ;(child as { parent: ts.Node }).parent = node
        visit(child)
      })
    }
    visit(source)
  }

  private noteWrite(node: ts.Node): void {
    const note = (written: ts.Expression, values: readonly ts.Node[]): void => {
      const isMember = ts.isPropertyAccessExpression(written) || ts.isElementAccessExpression(written)
      const target = isMember ? written.expression : written
      if (ts.isIdentifier(target)) remember(this.writes, target.text, () => []).push({ target, values })
    }
    const { EqualsToken, PlusEqualsToken } = ts.SyntaxKind
    if (ts.isBinaryExpression(node) && [EqualsToken, PlusEqualsToken].includes(node.operatorToken.kind))
      note(node.left, [node.right])
    if (ts.isCallExpression(node) && ts.isPropertyAccessExpression(node.expression))
      if (TAKES_IN.test(node.expression.name.text)) note(node.expression, node.arguments)
  }

  private writtenTo(declaration: ts.NamedDeclaration): ts.Node[] {
    const writes = declaration.name && ts.isIdentifier(declaration.name) ? this.writes.get(declaration.name.text) : []
    return (writes ?? []).flatMap(({ target, values }) => (this.declarationOf(target) === declaration ? values : []))
  }

  static of(file: string, content: Content): Slicer | undefined {
    const parsed = parseSource(file, content)
    try {
      return "source" in parsed ? new Slicer(parsed.source) : undefined
    } catch (error) {
      if (error instanceof RangeError) return undefined // The evaluator reports code that is nested this deeply.
      throw error
    }
  }

  /**
   * What the call at a place is given. Of a helper's arguments only text counts, as it may pick from an object, and
   * likewise of a process, whose `env` option goes to no host.
   */
  sourcesOf(span: Span, api: string, startsProcess: boolean): Source[] {
    const isThere = (node: ts.Node): boolean => node.end === span.end && node.getStart(this.source) === span.start
    const call = this.calls.find(isThere)
    const template = this.templates.find(isThere)
    const isDirect = call && this.textOf(call.expression).split(".").at(-1) === api.split(".").at(-1)
    const found = new Map<string, Source>()
    const seen = new Set<ts.Node>()
    const visit = (node: ts.Node, isWhole: boolean): void => {
      if (seen.has(node) || seen.size > MOST_NODES) return
      seen.add(node)
      const source = this.sourceAt(node)
      for (const each of source ? [source] : this.printedAt(node))
        if (isWhole || each.kind === "file") found.set(JSON.stringify(each), each)
      const isText = ts.isCallExpression(node)
        ? this.textOf(node.expression) === "JSON.stringify"
        : startsProcess && ts.isTemplateExpression(node)
      if (!source) for (const next of this.inputsOf(node)) visit(next, isWhole || isText)
    }
    const given = [...(call?.arguments ?? []), ...(template ? [template.template] : [])]
    const inWords = given.filter((node) => !startsProcess || !ts.isObjectLiteralExpression(node))
    for (const node of inWords) visit(node, isDirect === true && !startsProcess)
    if (call && isDirect && !startsProcess) for (const node of this.sentLater(call)) visit(node, true)
    return [...found.values()]
  }

  /** `https.request` and a socket take their body in later calls. */
  private sentLater({ parent }: ts.Node): readonly ts.Node[] {
    if (ts.isVariableDeclaration(parent)) return this.writtenTo(parent)
    const isChained = ts.isPropertyAccessExpression(parent) && TAKES_IN.test(parent.name.text)
    return isChained && ts.isCallExpression(parent.parent) ? parent.parent.arguments : []
  }

  /** What a constant command line prints, as in `execSync("env")`. */
  private printedAt(node: ts.Node): Source[] {
    const [callee, line] = ts.isTaggedTemplateExpression(node)
      ? [node.tag, node.template]
      : ts.isCallExpression(node)
        ? [node.expression, node.arguments[0]]
        : []
    const runsLine = callee && line && RUNS_LINE.test(this.textOf(callee)) && ts.isStringLiteralLike(line)
    return runsLine ? sourcesPrintedIn(line.text) : []
  }

  private isEnvironment(node: ts.Node): boolean {
    const declaration = ts.isIdentifier(node) ? this.declarationOf(node) : undefined
    const value = declaration && ts.isVariableDeclaration(declaration) ? declaration.initializer : node
    return value !== undefined && ENVIRONMENT.test(this.textOf(value))
  }

  private textOf(node: ts.Node): string {
    return node.end - node.pos > 200 ? "" : node.getText(this.source).replace(/\s|\?(?=\.)/g, "")
  }

  private sourceAt(node: ts.Node): Source | undefined {
    if (ts.isPropertyAccessExpression(node) && ENVIRONMENT.test(this.textOf(node))) return { kind: "environment" }
    if (ts.isPropertyAccessExpression(node) && this.isEnvironment(node.expression))
      return { kind: "env", name: node.name.text }
    if (ts.isElementAccessExpression(node) && ENVIRONMENT.test(this.textOf(node.expression)))
      return { kind: "env", name: this.pathOf(node.argumentExpression) }
    const holder = ts.isBindingElement(node) && !node.dotDotDotToken ? node.parent.parent : undefined
    if (ts.isBindingElement(node) && holder?.initializer && this.isEnvironment(holder.initializer))
      return { kind: "env", name: this.textOf(node.propertyName ?? node.name) }
    const [path] = ts.isCallExpression(node) && READS_FILE.test(this.textOf(node.expression)) ? node.arguments : []
    return path && { kind: "file", name: this.pathOf(path).replace(/\/+/g, "/") }
  }

  /** A path as far as the code spells it, with `~` for the home folder and `*` for the rest. */
  private pathOf(written: ts.Expression, depth = 0): string {
    const node = unwrap(written)
    const inner = (part: ts.Expression): string => this.pathOf(part, depth + 1)
    if (ts.isStringLiteralLike(node)) return node.text
    if (depth > 8) return "*"
    if (/homedir\(\)$|\.HOME$/.test(this.textOf(node))) return "~"
    if (ts.isTemplateExpression(node))
      return (
        node.head.text + node.templateSpans.map(({ expression, literal }) => inner(expression) + literal.text).join("")
      )
    if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.PlusToken)
      return inner(node.left) + inner(node.right)
    if (ts.isCallExpression(node) && /(?:^|\.)(?:join|resolve)$/.test(this.textOf(node.expression)))
      return node.arguments.map(inner).join("/")
    const declaration = ts.isIdentifier(node) ? this.declarationOf(node) : undefined
    return declaration && ts.isVariableDeclaration(declaration) && declaration.initializer
      ? inner(declaration.initializer)
      : "*"
  }

  /** The expressions that go into a value whole. Reading one property of something keeps none of it. */
  private inputsOf(node: ts.Node): readonly ts.Node[] {
    if (ts.isIdentifier(node)) return this.valuesOf(node)
    if (ts.isObjectLiteralExpression(node)) return node.properties
    if (ts.isArrayLiteralExpression(node)) return node.elements
    if (ts.isPropertyAssignment(node)) return [node.initializer]
    if (ts.isShorthandPropertyAssignment(node)) return [node.name]
    if (ts.isSpreadAssignment(node) || ts.isSpreadElement(node) || ts.isAwaitExpression(node)) return [node.expression]
    if (ts.isTemplateExpression(node)) return node.templateSpans.map(({ expression }) => expression)
    if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse]
    if (ts.isBinaryExpression(node)) {
      const operator = this.textOf(node.operatorToken)
      return operator === "&&" ? [node.right] : ["+", "??", "||"].includes(operator) ? [node.left, node.right] : []
    }
    if (ts.isCallExpression(node) || ts.isNewExpression(node)) return this.inputsOfCall(node)
    return ts.isExpression(node) && unwrap(node) !== node ? [unwrap(node)] : []
  }

  private inputsOfCall({
    expression: callee,
    arguments: given,
  }: ts.CallExpression | ts.NewExpression): readonly ts.Node[] {
    if (KEEPS_ARGUMENTS.test(this.textOf(callee))) return given ?? []
    if (ts.isPropertyAccessExpression(callee)) return KEEPS_RECEIVER.test(callee.name.text) ? [callee.expression] : []
    const declaration = ts.isIdentifier(callee) ? this.declarationOf(callee) : undefined
    const target = declaration && ts.isVariableDeclaration(declaration) ? declaration.initializer : declaration
    const body =
      target && (ts.isFunctionDeclaration(target) || ts.isArrowFunction(target) || ts.isFunctionExpression(target))
        ? target.body
        : undefined
    if (!body || !ts.isBlock(body)) return body ? [body] : []
    const returned = (node: ts.Node): ts.Node[] => {
      if (ts.isReturnStatement(node)) return node.expression ? [node.expression] : []
      const found: ts.Node[] = []
      if (!ts.isFunctionLike(node)) node.forEachChild((child) => void found.push(...returned(child)))
      return found
    }
    return returned(body)
  }

  /** All that a variable is given, or what each call in the file passes for a parameter. */
  private valuesOf(name: ts.Identifier): readonly ts.Node[] {
    const declaration = this.declarationOf(name)
    if (declaration && ts.isVariableDeclaration(declaration))
      return [...(declaration.initializer ? [declaration.initializer] : []), ...this.writtenTo(declaration)]
    if (declaration && ts.isBindingElement(declaration)) return [declaration]
    if (!declaration || !ts.isParameter(declaration)) return []
    const owner = declaration.parent
    const holder = ts.isFunctionDeclaration(owner) ? owner : owner.parent
    const called = (holder as ts.NamedDeclaration).name as ts.Identifier | undefined
    const calls = this.calls.filter(
      ({ expression }) =>
        ts.isIdentifier(expression) && expression.text === called?.text && this.declarationOf(expression) === holder,
    )
    return calls.flatMap((call) => call.arguments?.[owner.parameters.indexOf(declaration)] ?? [])
  }

  /** The innermost declaration of the name whose block or function holds the use. */
  private declarationOf(name: ts.Identifier): ts.NamedDeclaration | undefined {
    return remember(this.resolved, name, () => this.resolve(name))
  }

  private resolve(name: ts.Identifier): ts.NamedDeclaration | undefined {
    const scopeOf = (node: ts.Node): ts.Node =>
      ts.isBindingElement(node)
        ? scopeOf(node.parent.parent)
        : ts.isVariableDeclaration(node) && !ts.isCatchClause(node.parent)
          ? node.parent.parent.parent
          : node.parent
    const visible = (this.declarations.get(name.text) ?? []).filter((node) => {
      const { pos, end } = scopeOf(node)
      return pos <= name.pos && name.end <= end
    })
    return visible.sort((a, b) => scopeOf(b).pos - scopeOf(a).pos)[0]
  }
}
