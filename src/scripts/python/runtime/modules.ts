import { basename, dirname, join } from "node:path"
import type { Cell } from "../../../evaluate/domain/cell.js"
import type { Site } from "../../../evaluate/domain/code.js"
import { concat } from "../../../evaluate/domain/concat.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import { anyOf } from "../../../evaluate/domain/union.js"
import {
  constantOf,
  FALSE,
  literal,
  MISSING,
  NULL,
  type ObjectValue,
  Scope,
  SOME_STRING,
  stringOf,
  TRUE,
  type Value,
} from "../../../evaluate/domain/values.js"
import { executeAll } from "../../../evaluate/language/blocks.js"
import { ownCell, ownKeys } from "../../../evaluate/runtime/properties.js"
import { amended } from "../../../util/quick.js"
import { remember } from "../../../util/remember.js"
import type { ScriptFile } from "../../front-end.js"
import { type Program, programIn } from "../lowering/index.js"
import { globalNamed, variableNamed } from "../lowering/names.js"
import { apiNameOf, slotIn } from "./kinds.js"
import { fileOfModule, rootOfModule } from "./module-paths.js"
import type { Body, Python } from "./python.js"

interface Module {
  readonly namespace: ObjectValue
  readonly program: Program
  readonly scope: Scope
  /** Whether the current path has run the module's code. */
  readonly hasRun: Cell<Value>
}

/** The modules of one running script. Their variables are as old as the script, so a branch can undo an import. */
export class Modules {
  private readonly byFile = new Map<string, Module | undefined>()
  private readonly folders = new Map<string, ObjectValue>()

  constructor(
    private readonly python: Python,
    private readonly operations: (source: Program["source"]) => Scope,
  ) {}

  /** Runs a file unless the current path already has. Undefined if it cannot be parsed. */
  run(file: ScriptFile, name: string): ObjectValue | undefined {
    const { machine } = this.python
    const module = remember(this.byFile, name === "__main__" ? name : file.path, () => this.create(file, name))
    if (module && refresh(module.hasRun.value) === FALSE) {
      machine.state.write(module.hasRun, TRUE)
      machine.task.unrepeatables++
      executeAll(machine, module.program.statements, module.scope)
    }
    return module?.namespace
  }

  /** The module that some code stands in. */
  around({ source }: Site): Module | undefined {
    const modules = [...this.byFile.values()].filter((module) => module?.program.source === source)
    return modules.findLast((module) => refresh(module?.hasRun.value ?? FALSE) !== FALSE)
  }

  /** The module at a path with no extension: a file, a package, or a folder that only holds modules. */
  private at(path: string, name: string, site: Site): Value {
    const { python } = this
    const { process } = python
    const file = fileOfModule(process, path)
    const script = file === undefined ? undefined : process.read(file)
    const namespace = script && this.run(script, name)
    if (namespace) return namespace
    if (file || process.files.kind(path) !== "folder")
      return amended(python.api(name || "?"), { unresolved: `\`${name}\`` })
    return remember(this.folders, path, () => python.make("module", site, { path: literal(path) }, python.owner))
  }

  /** A module inside a package of the project, if there is one of that name. */
  child(parent: Value, name: string, site: Site): Value | undefined {
    const { machine, process } = this.python
    const path = join(stringOf(slotIn(parent, "path")) ?? "", name)
    if (parent.kind !== "object" || !slotIn(parent, "path")) return undefined
    if (!fileOfModule(process, path) && process.files.kind(path) !== "folder") return undefined
    const module = this.at(path, `${basename(dirname(path))}.${name}`, site)
    const cell = ownCell(machine, parent, name)
    if (cell.value === MISSING) machine.state.write(cell, module)
    return module
  }

  /** Each module on the way to a dotted name. `member` is a name that will be imported from the last. */
  along(dotted: string, site: Site, member?: string): Value[] {
    const { python } = this
    const dots = /^\.*/.exec(dotted)?.[0].length ?? 0
    const parts = dotted.slice(dots).split(".").filter(Boolean)
    const importer = site.source.fileName
    const root = dots ? undefined : rootOfModule(python, member ? [...parts, member] : parts, importer)
    const top = dots ? "" : (parts.shift() ?? "")
    const path = dots ? join(importer, ...Array<string>(dots).fill("..")) : root && join(root, top)
    const modules = [path === undefined ? python.api(top) : this.at(path, top || basename(path), site)]
    for (const part of parts) {
      const parent = modules.at(-1) as Value
      const missing = amended(python.api(part), { unresolved: `\`${dotted}\`` })
      modules.push(
        parent.kind === "api" ? python.attribute(parent, part, site) : (this.child(parent, part, site) ?? missing),
      )
    }
    return modules
  }

  private create(file: ScriptFile, name: string): Module | undefined {
    const { python } = this
    const { machine, owner } = python
    const program = programIn(file)
    if ("message" in program) return void python.process.fail(program)
    const site = { source: program.source, node: program.source }
    const path = basename(file.path) === "__init__.py" ? literal(dirname(file.path)) : undefined
    const namespace = python.make("module", site, { path }, owner)
    const scope = Object.assign(new Scope(program.source, owner.born, this.operations(program.source)), {
      made: owner.made,
    })
    const given = new Map<string, Value>([
      ["__name__", literal(name)],
      ["__file__", concat(amended(SOME_STRING, { api: "__dirname" }), `/${basename(file.path)}`)],
    ])
    for (const text of new Set([...program.mentioned, ...given.keys()])) {
      const isOwn = program.bound.has(text) || given.has(text)
      const builtIn = (): Value => python.api(`builtins.${text}`)
      if (!isOwn && !program.importsAll) {
        scope.declare(variableNamed(text), { read: builtIn })
        scope.declare(globalNamed(text), { read: builtIn })
        continue
      }
      const cell = ownCell(machine, namespace, text)
      cell.current =
        given.get(text) ?? (!isOwn || python.library.libraryFunction(`builtins.${text}`) ? builtIn() : MISSING)
      scope.declare(variableNamed(text), { cell })
      scope.declare(globalNamed(text), { cell })
    }
    return { namespace, program, scope, hasRun: machine.state.cell(FALSE, owner) }
  }
}

const modulesByScript = new WeakMap<Python, Modules>()

export const keepModules = (python: Python, modules: Modules): void => void modulesByScript.set(python, modules)

export const modulesOf = (python: Python): Modules => modulesByScript.get(python) as Modules

export const importModule = (python: Python, name: string, site: Site): Value =>
  modulesOf(python).along(name, site).at(-1) as Value

/** `import a.b` binds `a`, and `import a.b as c` binds `a.b`. */
export const importNamed: Body = (python, args) =>
  modulesOf(python)
    .along(stringOf(args.first) ?? "", args)
    .at(constantOf(args.at(1)) ? 0 : -1) as Value

const isPlaceholder = (value: Value, name: string): boolean =>
  value === MISSING || apiNameOf(value) === `builtins.${name}`

export const importFrom: Body = (python, args) => {
  const [source = "", name = ""] = args.values.map(stringOf)
  const modules = modulesOf(python)
  const module = modules.along(source, args, name).at(-1) as Value
  const isUnset =
    module.kind === "object" && isPlaceholder(refresh(module.properties.get(name)?.value ?? MISSING), name)
  return (isUnset ? modules.child(module, name, args) : undefined) ?? python.attribute(module, name, args)
}

/** A package's names are not known, so each that the file uses and never binds may be one of them. */
export const importAll: Body = (python, args) => {
  const { machine } = python
  const module = importModule(python, stringOf(args.first) ?? "", args)
  const own = modulesOf(python).around(args)
  if (!own) return NULL
  const isFree = (name: string): boolean =>
    !own.program.bound.has(name) && !python.library.libraryFunction(`builtins.${name}`)
  const names = module.kind === "object" ? ownKeys(module) : [...own.program.mentioned].filter(isFree)
  for (const name of names.filter((each) => !each.startsWith("_"))) {
    const [cell, value] = [ownCell(machine, own.namespace, name), python.attribute(module, name, args)]
    if (isPlaceholder(value, name)) continue
    const isGuess = module.kind !== "object" && !isPlaceholder(cell.value, name)
    if (!isGuess) machine.state.write(cell, value)
    else if (cell.value.kind === "api" || cell.value.kind === "union")
      machine.state.write(cell, anyOf([cell.value, value]))
  }
  return NULL
}
