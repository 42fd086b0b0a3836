import { ts } from "ts-morph"
import type { Site } from "../domain/code.js"
import { type Native, type Scope, UNKNOWN, type Value } from "../domain/values.js"
import { readVariable } from "../language/variables.js"
import type { Machine } from "../machine.js"
import { getMember } from "../runtime/members.js"
import { isOpen, ownKeys } from "../runtime/properties.js"
import { boundNames, hasModifier, siteOf } from "../syntax.js"
import type { ModuleRecord } from "./record.js"
import { isTypeScript } from "./survey.js"

const K = ts.SyntaxKind

/** What a specifier leads to. `record` is set when that is one of the project's files. */
export interface Imported {
  readonly namespace: Value
  readonly record?: ModuleRecord
  readonly missingNames?: readonly string[]
}

/** Loads what an import names. `names` are those that it needs; without them, the import is there for types alone. */
export type Importer = (specifier: ts.StringLiteral, names: readonly string[] | undefined) => Imported

/** A name in this module, and the export that it stands for; `*` is the whole namespace. */
interface Binding {
  readonly local: ts.ModuleExportName
  readonly imported: string
  readonly isTypeOnly: boolean
}

function bindingsOf({ importClause: clause }: ts.ImportDeclaration): Binding[] {
  const isTypeOnly = clause?.phaseModifier === K.TypeKeyword
  const named = clause?.namedBindings
  const bindings = clause?.name ? [{ local: clause.name, imported: "default", isTypeOnly }] : []
  if (!named) return bindings
  if (ts.isNamespaceImport(named)) return [...bindings, { local: named.name, imported: "*", isTypeOnly }]
  return [
    ...bindings,
    ...named.elements.map((each) => ({
      local: each.name,
      imported: (each.propertyName ?? each.name).text,
      isTypeOnly: isTypeOnly || each.isTypeOnly,
    })),
  ]
}

/** The names that a file declares as a type and not as a value too. */
function namesOnlyOfTypes({ statements }: ts.SourceFile): Set<string> {
  const types = statements.filter((node) => ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node))
  const names = new Set(types.map(({ name }) => name.text))
  for (const node of statements) {
    const declarations = ts.isVariableStatement(node)
      ? node.declarationList.declarations
      : ts.isFunctionDeclaration(node)
        ? [node]
        : []
    for (const { name } of declarations) if (name && ts.isIdentifier(name)) names.delete(name.text)
  }
  return names
}

/** Ties one module's imports and exports to its scope, before its code runs. */
export class Linker {
  private onlyTypes?: Set<string>

  constructor(
    private readonly machine: Machine,
    private readonly record: ModuleRecord,
    private readonly scope: Scope,
    private readonly namesRead: ReadonlySet<string>,
    private readonly importer: Importer,
  ) {}

  /** Exports come first, so that a module which imports this one back finds them. */
  link(): void {
    const { statements } = this.scope.source
    for (const statement of statements) this.exportDeclared(statement)
    for (const statement of statements) {
      if (ts.isImportDeclaration(statement)) this.importFrom(statement)
      else if (ts.isExportDeclaration(statement) && statement.moduleSpecifier)
        this.exportFrom(statement, statement.moduleSpecifier)
      else if (ts.isImportEqualsDeclaration(statement)) this.importEquals(statement)
    }
  }

  private site(node: ts.Node): Site {
    return siteOf(node, this.scope)
  }

  private export(name: string, key: ts.Node, value: ts.Node, read: () => Value): void {
    const getter: Native = { kind: "native", isGetter: true, run: read }
    this.record.namespace.properties.set(name, this.machine.state.cell(getter))
    this.record.namespace.places.set(name, { key: this.site(key), value: this.site(value) })
  }

  private exportLocal(name: string, local: string, key: ts.Node, value: ts.Node): void {
    this.export(name, key, value, () =>
      this.scope.own(local) ? readVariable(this.machine, local, this.scope) : UNKNOWN,
    )
  }

  private exportDeclared(statement: ts.Statement): void {
    const { name } = statement as ts.DeclarationStatement
    const isType =
      ts.isInterfaceDeclaration(statement) ||
      ts.isTypeAliasDeclaration(statement) ||
      hasModifier(statement, K.DeclareKeyword)
    if (isType && name) this.record.typeNames.add(name.text)
    if (ts.isExportAssignment(statement))
      this.exportLocal("default", "default", keywordsOf(statement), statement.expression)
    else if (ts.isExportDeclaration(statement) && !statement.moduleSpecifier) this.exportListed(statement)
    else if (isType || !hasModifier(statement, K.ExportKeyword)) return
    else if (ts.isVariableStatement(statement)) {
      for (const { name: pattern, initializer } of statement.declarationList.declarations)
        for (const each of boundNames(pattern)) this.exportLocal(each.text, each.text, each, initializer ?? each)
    } else
      this.exportLocal(
        hasModifier(statement, K.DefaultKeyword) || !name ? "default" : name.text,
        name?.text ?? "default",
        name ?? statement,
        statement,
      )
  }

  private exportListed({ exportClause, isTypeOnly }: ts.ExportDeclaration): void {
    const onlyTypes = (this.onlyTypes ??= namesOnlyOfTypes(this.scope.source))
    for (const each of exportClause && ts.isNamedExports(exportClause) ? exportClause.elements : []) {
      const local = (each.propertyName ?? each.name).text
      if (isTypeOnly || each.isTypeOnly || onlyTypes.has(local)) this.record.typeNames.add(each.name.text)
      else this.exportLocal(each.name.text, local, each.name, each)
    }
  }

  private member({ namespace, missingNames }: Imported, name: string, node: ts.Node): Value {
    if (missingNames?.includes(name)) return UNKNOWN
    return name === "*" ? namespace : getMember(this.machine, namespace, name, this.site(node))
  }

  private importFrom(statement: ts.ImportDeclaration): void {
    const bindings = bindingsOf(statement)
    const isRead = ({ local, isTypeOnly }: Binding): boolean =>
      !isTypeOnly && (!isTypeScript(this.record.file) || this.namesRead.has(local.text))
    const needed = bindings.filter(isRead).map(({ imported }) => imported)
    if (!ts.isStringLiteral(statement.moduleSpecifier)) return
    const target = this.importer(
      statement.moduleSpecifier,
      needed.length || !statement.importClause ? needed : undefined,
    )
    for (const { local, imported } of bindings)
      this.scope.declare(local.text, { read: () => this.member(target, imported, local) })
  }

  private importEquals({ name, moduleReference: reference }: ts.ImportEqualsDeclaration): void {
    if (!ts.isExternalModuleReference(reference) || !ts.isStringLiteral(reference.expression)) return
    const { namespace, record } = this.importer(reference.expression, [])
    this.scope.declare(name.text, { read: () => record?.commonJs ?? namespace })
  }

  private exportFrom({ exportClause: clause, isTypeOnly }: ts.ExportDeclaration, specifier: ts.Expression): void {
    if (!ts.isStringLiteral(specifier)) return
    const listed = clause && ts.isNamedExports(clause) ? clause.elements : undefined
    const values = isTypeOnly ? [] : (listed?.filter((each) => !each.isTypeOnly) ?? [])
    for (const each of listed ?? []) this.record.typeNames.add(each.name.text)
    if (isTypeOnly || (listed && !values.length)) return
    const target = this.importer(
      specifier,
      values.map((each) => (each.propertyName ?? each.name).text),
    )
    for (const each of values) {
      const name = (each.propertyName ?? each.name).text
      const isType = target.record?.typeNames.has(name) && !target.record.namespace.properties.has(name)
      if (!isType) this.export(each.name.text, each.name, each, () => this.member(target, name, each))
    }
    if (clause && ts.isNamespaceExport(clause))
      this.export(clause.name.text, clause.name, clause, () => target.namespace)
    else if (!clause) this.exportAll(target, specifier)
  }

  private exportAll(target: Imported, specifier: ts.Node): void {
    const { namespace, typeNames } = this.record
    for (const name of target.record?.typeNames ?? []) typeNames.add(name)
    if (target.namespace.kind !== "object" || isOpen(target.namespace)) namespace.spread = target.namespace
    for (const name of target.namespace.kind === "object" ? ownKeys(target.namespace) : [])
      if (name !== "default" && !namespace.properties.has(name))
        this.export(name, specifier, specifier, () => this.member(target, name, specifier))
  }
}

/** The words `export default`, which stand for the export's name. */
function keywordsOf(statement: ts.ExportAssignment): ts.Node {
  return ts.setTextRange(ts.factory.createIdentifier("default"), { pos: statement.pos, end: statement.expression.pos })
}
