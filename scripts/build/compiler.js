// The linter only parses, but TypeScript ships as one script that sets up a whole compiler and language service when it
// loads. This cuts it down to the top-level statements that the exports in use can reach.
import { readdirSync, readFileSync } from "node:fs"
import { createRequire } from "node:module"
import { dirname, join } from "node:path"
import { ROOT } from "./settings.js"

const require = createRequire(import.meta.url)

/** Gives nodes their methods, such as `getStart`. It is the one call at the top level that parsing needs. */
const SET_UP = "setObjectAllocator"
/** It names these too, which only a type checker makes, and which lead on to the whole language service. */
const NEVER_MADE = ["SymbolObject", "TypeObject", "SignatureObject"]

/** The names that our source reads as `ts.name`, or as `const { name } = ts`. */
export function compilerNamesInUse() {
  const texts = ["src", "rules"].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true })
      .filter((name) => name.endsWith(".ts"))
      .map((name) => readFileSync(join(ROOT, folder, name), "utf8")),
  )
  const uses = texts.flatMap((text) => [...text.matchAll(/\bts\s*\.(\w+)|\{([\w\s,:]+)\} = ts\b/g)])
  return [...new Set(uses.flatMap(([, member, list]) => member ?? list.match(/\w+/g)))].sort()
}

/** The source of a module that exports `ts` as ts-morph does, with only these names in it. */
export function compilerModule(names) {
  const file = join(dirname(createRequire(require.resolve("ts-morph")).resolve("@ts-morph/common")), "typescript.js")
  const ts = require(file)
  const text = readFileSync(file, "utf8")
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest)
  // The script is `var ts = {}; ((module) => { … })(…)`.
  const { statements } = source.statements[1].expression.expression.expression.body

  const fields = names.filter((name) => name in ts)
  const bindings = fields.map((name) => new RegExp(`^ {2}${name}: \\(\\) => (\\w+)`, "m").exec(text)[1])
  const kept = reachable(ts, statements, [SET_UP, ...bindings])
  const parser = statements.filter((statement) => kept.has(statement)).map((statement) => statement.getText(source))
  return [
    `${text.slice(0, text.indexOf("*/") + 2)}\n"use strict"`,
    parser.join("\n"),
    `exports.ts = { ${fields.map((name, index) => `${name}: ${bindings[index]}`).join(", ")} }`,
  ].join("\n")
}

/** By name alone, which is exact here: the bundler that wrote the script has let no local name shadow a top-level one. */
function reachable(ts, statements, roots) {
  const byName = new Map()
  for (const statement of statements) {
    for (const name of ownersOf(ts, statement)) byName.set(name, [...(byName.get(name) ?? []), statement])
  }
  for (const name of NEVER_MADE) byName.delete(name)
  const names = new Set(roots)
  const kept = new Set()
  const visit = (node) => {
    if (ts.isIdentifier(node)) names.add(node.text)
    else if (ts.isPropertyAccessExpression(node)) visit(node.expression)
    else if (ts.isPropertyAssignment(node) && ts.isIdentifier(node.name)) visit(node.initializer)
    else node.forEachChild(visit)
  }
  for (const name of names) {
    for (const statement of byName.get(name) ?? []) {
      kept.add(statement)
      visit(statement)
    }
  }
  return kept
}

/** The names that a statement declares or adds to. None for one that only registers an editor feature. */
function ownersOf(ts, statement) {
  if (ts.isFunctionDeclaration(statement) || ts.isClassDeclaration(statement)) return [statement.name.text]
  if (ts.isVariableStatement(statement)) return statement.declarationList.declarations.map(({ name }) => name.text)
  const expression = statement.expression
  if (!ts.isExpressionStatement(statement) || ts.isStringLiteral(expression)) return []
  // `X.field = …`
  if (ts.isBinaryExpression(expression)) return [expression.left.expression?.text]
  const [first] = expression.arguments
  // `((X) => { … })(X || (X = {}))`
  if (ts.isParenthesizedExpression(expression.expression)) return [first.left.text]
  if (expression.expression.text === "__export") return [first.text]
  return expression.expression.text === SET_UP ? [SET_UP] : []
}
