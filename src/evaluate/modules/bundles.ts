import { ts } from "ts-morph"
import { type Scope, UNDEFINED, type Value } from "../domain/values.js"
import type { Module } from "../evaluator.js"
import type { Machine } from "../machine.js"
import { spanOf } from "../parse.js"
import { apiMember, packageApi } from "../runtime/api-names.js"
import { boundNames, hasModifier } from "../syntax.js"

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
export function unbundle(machine: Machine, scope: Scope): Unbundled {
  const { source } = scope
  if (!source.text.includes("node_modules/")) return { statements: source.statements }
  const own: ts.Statement[] = []
  const packages = new Map<string, ts.Statement>()
  let origin: Origin | undefined
  for (const statement of source.statements) {
    const heading = [...source.text.slice(statement.pos, statement.getStart(source)).matchAll(HEADING)].at(-1)?.[1]
    if (heading) origin = originOf(heading)
    if (!origin || isExport(statement)) own.push(statement)
    else {
      if (!packages.has(origin.name)) packages.set(origin.name, statement)
      for (const name of declaredBy(statement)) declare(scope, name, standIn(machine, name, origin))
    }
  }
  const [first] = packages.values()
  if (!first) return { statements: own }
  // The bundler's interop helper copies a module's members, which an API does not list.
  declare(scope, "__toESM", { kind: "native", run: ({ args }) => args[0] ?? UNDEFINED })
  const { file, start } = spanOf(source, first)
  return {
    statements: own.filter((statement) => !declaredBy(statement).includes("__toESM")),
    bundled: { packages: [...packages.keys()], span: { file, start, end: start } },
  }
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
function standIn(machine: Machine, declared: string, { name, path }: Origin): Value {
  const api = packageApi(machine, name === "zod" && !/^v4\//.test(path) ? "zod/v3" : name)
  const member = declared.replace(/\d+$/, "")
  if (member.startsWith("require_")) return { kind: "native", run: () => api }
  if (member.endsWith("_default")) return api
  const namespace = NAMESPACE.exec(member)
  const stem = namespace ? (namespace[1] ?? namespace[2] ?? "") : member.replace(/^_(?=[a-z]+$)/, "")
  return namespace && /^(?:external|index|dist|src|lib|esm)$/.test(stem) ? api : apiMember(machine, api, stem)
}
