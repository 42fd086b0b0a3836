import { ts } from "ts-morph"
import type { Site } from "../domain/code.js"
import { type Scope, UNDEFINED, type Value } from "../domain/values.js"
import type { Module } from "../evaluator.js"
import type { Machine } from "../machine.js"
import { spanOf } from "../parse.js"
import { getMember } from "../runtime/members.js"
import { boundNames, hasModifier, siteOf } from "../syntax.js"

/** Bun and esbuild put the path of each bundled file above its code. */
const HEADING = /^\/\/ (\S+\.(?:[cm]?[jt]sx?|json))\r?$/gm
const IN_PACKAGE = /^(?:.*\/)?node_modules\/((?:@[^/]+\/)?[^/]+)\/(.*)$/
const NAMESPACE = /^exports_(\w+)$|^(\w+)_exports$/

/** The file of a package that a statement was copied from. */
interface Origin {
  readonly name: string
  readonly path: string
}

export interface Unbundled {
  readonly statements: readonly ts.Statement[]
  readonly bundled?: Module["bundled"]
}

/**
 * Leaves out the copies of packages in a bundle, and declares their names as those packages' APIs. A bundled `zod` or
 * `execa` is then known for what it is, and costs no more than an import.
 */
export function unbundle(machine: Machine, scope: Scope, packageNamed: (name: string) => Value): Unbundled {
  const { source } = scope
  if (!source.text.includes("node_modules/")) return { statements: source.statements }
  const own: ts.Statement[] = []
  const packages = new Map<string, ts.Statement>()
  const acting = actingCode(source)
  let origin: Origin | undefined
  let hasCopies = false
  for (const statement of source.statements) {
    const heading = [...source.text.slice(statement.pos, statement.getStart(source)).matchAll(HEADING)].at(-1)?.[1]
    if (heading) origin = originOf(heading)
    const isKnown = origin !== undefined && (origin.name === "zod" || machine.host.sdk.includes(origin.name))
    // Anyone can write a heading, so code under a known package's is read after all if it could have an effect.
    const mayAct = (): boolean => acting.test(source.text.slice(statement.pos, statement.end))
    if (!origin || isExport(statement) || (isKnown && mayAct())) own.push(statement)
    else {
      hasCopies = true
      if (!isKnown && !packages.has(origin.name)) packages.set(origin.name, statement)
      for (const name of declaredBy(statement))
        declare(scope, name, standIn(machine, name, origin, packageNamed, siteOf(statement, scope)))
    }
  }
  if (!hasCopies) return { statements: own }
  // The bundler's interop helper copies a module's members, which an API does not list.
  declare(scope, "__toESM", { kind: "native", run: ({ args }) => args[0] ?? UNDEFINED })
  const statements = own.filter((statement) => !declaredBy(statement).includes("__toESM"))
  const [first] = packages.values()
  if (!first) return { statements }
  const { file, start } = spanOf(source, first)
  return { statements, bundled: { packages: [...packages.keys()], span: { file, start, end: start } } }
}

const ACTING_MODULE = /^(?:node:)?(?:child_process|fs|vm|net|https?|worker_threads|bun)\b/

/** Matches a use of the runtime's means to run code or reach a file, or of a name that the file imports for that. */
function actingCode({ statements }: ts.SourceFile): RegExp {
  const names = statements.filter(ts.isImportDeclaration).flatMap(({ importClause, moduleSpecifier }) => {
    if (!ACTING_MODULE.test((moduleSpecifier as ts.StringLiteral).text)) return []
    const bindings = importClause?.namedBindings
    const named = bindings && (ts.isNamedImports(bindings) ? bindings.elements : [bindings])
    return [importClause?.name, ...(named ?? []).map(({ name }) => name)].flatMap((name) => name?.text ?? [])
  })
  const words = ["Bun", "eval", "require", "__require", "import", ...names].map((name) => name.replaceAll("$", "\\$"))
  return new RegExp(`(?<![\\w$.])(?:${words.join("|")})(?:[(\`[]|\\.\\w)`)
}

function originOf(heading: string): Origin | undefined {
  const [, name, path = ""] = IN_PACKAGE.exec(heading) ?? []
  return name === undefined ? undefined : { name, path }
}

const isExport = (statement: ts.Statement): boolean =>
  ts.isExportAssignment(statement) || hasModifier(statement, ts.SyntaxKind.ExportKeyword)

function declaredBy(statement: ts.Statement): string[] {
  if (ts.isVariableStatement(statement))
    return statement.declarationList.declarations.flatMap(({ name }) => boundNames(name).map(({ text }) => text))
  const isNamed = ts.isFunctionDeclaration(statement) || ts.isClassDeclaration(statement)
  return isNamed && statement.name ? [statement.name.text] : []
}

function declare(scope: Scope, name: string, value: Value): void {
  scope.declare(name, { read: () => value })
}

/** Bundlers number the names that clash, and name a module's namespace, loader and default export after its file. */
function standIn(
  machine: Machine,
  declared: string,
  { name, path }: Origin,
  packageNamed: (name: string) => Value,
  site: Site,
): Value {
  const api = packageNamed(name === "zod" && !/^v4\//.test(path) ? "zod/v3" : name)
  const member = declared.replace(/\d+$/, "")
  if (member.startsWith("require_")) return { kind: "native", run: () => api }
  if (member.endsWith("_default")) return api
  const namespace = NAMESPACE.exec(member)
  const stem = namespace ? (namespace[1] ?? namespace[2] ?? "") : member.replace(/^_(?=[a-z]+$)/, "")
  return namespace && /^(?:external|index|dist|src|lib|esm)$/.test(stem) ? api : getMember(machine, api, stem, site)
}
