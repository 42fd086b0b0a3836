import { ts } from "ts-morph"
import type { Module } from "../../evaluate/evaluator.js"
import { parseSource, spanOf } from "../../evaluate/parse.js"
import type { View } from "../../evaluate/view.js"
import type { Span } from "../../facts/source.js"
import { nodesHolding } from "../../util/nodes.js"
import type { Files } from "../../workspace/files.js"
import { READERS } from "./sdk.js"

/** A call that, by its spelling, makes a server or gives it tools. */
export interface Site {
  readonly does: "create" | "register"
  /** The class or the method that it names. */
  readonly name: string
  readonly span: Span
  /** The function, class or object at the top level of the file that it stands in, and the method of that. */
  readonly holder?: View
  readonly method?: string
}

const SERVER_CLASS = /^(?:McpServer|FastMCP|Server)\d*$/
const CANDIDATE = new RegExp(
  String.raw`\b(?:McpServer|FastMCP|Server|${[...READERS.keys()].join("|")})\d*(?=\s*[(<])`,
  "g",
)

const nameOf = (node: ts.Node | undefined): string | undefined => {
  const name = node && (node as ts.NamedDeclaration).name
  return name && ts.isIdentifier(name) ? name.text : undefined
}

function roleOf(node: ts.Node | undefined, name: string, source: ts.SourceFile): Site["does"] | undefined {
  if (!node || !ts.isCallOrNewExpression(node)) return undefined
  const given = node.arguments ?? []
  const firstText = given[0] ? source.text.slice(given[0].pos, given[0].end) : ""
  // Other packages have a `Server` too, but only this one is told a version.
  if (ts.isNewExpression(node))
    return SERVER_CLASS.test(name) && (!name.startsWith("Server") || given.length > 1 || firstText.includes("version"))
      ? "create"
      : undefined
  if (name === "setRequestHandler") return /CallTool|tools\/call/.test(firstText) ? "register" : undefined
  return READERS.has(name) && given.length >= (name.startsWith("add") ? 1 : 2) ? "register" : undefined
}

/** The sites in a server's own code, and the names of the SDK's methods that its own classes have too. */
export function sitesIn(modules: readonly Module[], files: Files): { sites: Site[]; ownMethods: Set<string> } {
  const sites: Site[] = []
  const ownMethods = new Set<string>()
  for (const module of modules) {
    const content = files.read(module.file)
    const parsed = "text" in content && module.literals.length > 0 ? parseSource(module.file, content) : undefined
    if (!parsed || !("source" in parsed)) continue
    const { source } = parsed
    for (const { 0: name, index } of source.text.matchAll(CANDIDATE)) {
      const nodes = nodesHolding(source, { start: index, end: index + name.length })
      const [word, parent] = [nodes.at(-1), nodes.at(-2)]
      // A word in a comment or a string lies in some other node.
      if (!word || !parent || !ts.isIdentifier(word) || word.getStart(source) !== index) continue
      const holder = module.variable(nameOf(nodes.find(isDeclaration)) ?? "default")
      // The packages in a bundle are declared as APIs.
      if (holder?.kind === "api" || (module.bundled && holder?.span === undefined && holder?.kind === "function"))
        continue
      if (ts.isMethodDeclaration(parent)) ownMethods.add(name)
      const call = ts.isPropertyAccessExpression(parent)
        ? nodes.at(-3)
        : ts.isNewExpression(parent)
          ? parent
          : undefined
      const does = roleOf(call, name, source)
      const method = nameOf(nodes.find((node) => ts.isMethodDeclaration(node) || ts.isPropertyDeclaration(node)))
      if (call && does) sites.push({ does, name, span: spanOf(source, call), holder, method })
    }
  }
  return { sites, ownMethods }
}

const isDeclaration = (node: ts.Node): boolean =>
  ts.isFunctionDeclaration(node) || ts.isClassDeclaration(node) || ts.isVariableDeclaration(node)
