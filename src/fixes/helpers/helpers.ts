import { dirname, extname, join, sep } from "node:path"
import { ts } from "ts-morph"
import type { Project } from "../../facts/project.js"
import { remember } from "../../util/remember.js"
import type { Files } from "../../workspace/files.js"
import { relativePath } from "../../workspace/paths.js"
import { exportedName } from "../code/imports.js"
import { Script, unusedName } from "../code/script.js"
import { addImport, declare, declaredIn, isModule, isTypeScript, quoteSpecifier, type Provision } from "./declare.js"
import { SOURCES, type HelperName } from "./sources.js"

const MODULE_NAME = "guards"

/** Finds a home for the helpers of one project's fixes: the file that calls them, or one module that several share. */
export class Helpers {
  private readonly provisions = new Map<string, Provision>()
  private readonly flawedFiles: readonly string[]

  constructor(
    { toolset }: Project,
    private readonly files: Files,
    private readonly scriptAt: (file: string) => Script | undefined,
  ) {
    const flows = [...toolset.tools, ...toolset.hooks].flatMap(({ behaviour }) => behaviour.flows)
    const open = flows.filter(({ stoppedBySchema, hazard }) => !stoppedBySchema && hazard.kind !== "raw-object")
    this.flawedFiles = [...new Set(open.map(({ effect }) => effect.span.file))]
  }

  provide(name: HelperName, script: Script): Provision {
    return remember(this.provisions, `${name} ${script.file}`, () => {
      const shared = declaredIn(script, name) || !isModule(script) ? undefined : this.sharedModule(script)
      if (!shared) return declare(name, script, script)
      const declared = declare(name, shared, script)
      const imported = importFrom(shared.file, declared.local, script)
      return { local: imported.local, edits: [...declared.edits, ...imported.edits] }
    })
  }

  /** Code outside `.opencode` may be built or published without that folder, so it never imports from there. */
  private sharedModule({ file }: Script): Script | undefined {
    const marker = `${sep}.opencode${sep}`
    if (!file.includes(marker)) return undefined
    const top = file.slice(0, file.lastIndexOf(marker) + marker.length)
    const folder = this.files.kind(join(top, "lib")) === "folder" ? join(top, "lib") : top
    const [typed, plain] = [join(folder, `${MODULE_NAME}.ts`), join(folder, `${MODULE_NAME}.js`)]
    const present = [typed, plain].find((each) => this.files.kind(each) !== undefined)
    if (present) {
      const script = present === file ? undefined : this.scriptAt(present)
      return script && holdsHelpers(script) ? script : undefined
    }
    const users = this.flawedFiles.filter((each) => each.startsWith(top))
    return users.length > 1 ? Script.parse(users.every(isTypeScript) ? typed : plain, { text: "" }) : undefined
  }
}

/** A module of that name that the project wrote for another purpose is left alone. */
const holdsHelpers = (script: Script): boolean =>
  Object.keys(SOURCES).some((name) => declaredIn(script, name as HelperName))

function importFrom(module: string, name: string, script: Script): Provision {
  const imports = script.tree.statements.filter(ts.isImportDeclaration)
  const specifierOf = ({ moduleSpecifier }: ts.ImportDeclaration): string => (moduleSpecifier as ts.StringLiteral).text
  const stem = relativePath(dirname(script.file), module)
    .replace(/^(?!\.\.\/)/, "./")
    .replace(/\.\w+$/, "")
  const bindings = imports.find((each) => specifierOf(each).replace(/\.[jt]s$/, "") === stem)?.importClause
    ?.namedBindings
  const elements = bindings && ts.isNamedImports(bindings) ? bindings.elements : undefined
  const present = elements?.find((element) => exportedName(element) === name)
  if (present) return { local: present.name.text, edits: [] }

  const local = unusedName(script.tree, [name])
  const binding = local === name ? name : `${name} as ${local}`
  const last = elements?.at(-1)
  if (last) return { local, edits: [script.insert(last.end, `,${script.gapLike(last.getStart())}${binding}`)] }
  const habit = imports.flatMap((each) => /^\..*(\.[jt]s)$/.exec(specifierOf(each))?.[1] ?? [])[0]
  const extension = isTypeScript(module) && isTypeScript(script.file) ? (habit ?? "") : extname(module)
  const statement = `import { ${binding} } from ${quoteSpecifier(script, stem + extension)}${script.semicolon}`
  return { local, edits: [addImport(script, statement)] }
}
