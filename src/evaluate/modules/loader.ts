import { extname, isAbsolute } from "node:path"
import { type ParseError, parse as parseJson } from "jsonc-parser"
import type { ts } from "ts-morph"
import { type Note, startOf } from "../../facts/source.js"
import { amended } from "../../util/quick.js"
import { isScript } from "../../workspace/paths.js"
import type { Site } from "../domain/code.js"
import { type ApiValue, literal, type ObjectValue, Scope, TRUE, UNKNOWN, type Value } from "../domain/values.js"
import type { EvaluatorOptions, Import } from "../evaluator.js"
import { executeBody } from "../language/blocks.js"
import { requireFunction } from "../library/globals.js"
import { fromJson } from "../library/json.js"
import { STOPS_AT } from "../limits.js"
import { type Machine, spanAt } from "../machine.js"
import { type Content, parseSource } from "../parse.js"
import { globalNamed, packageApi, unknownApi } from "../runtime/api-names.js"
import { getMember } from "../runtime/members.js"
import { isOpen, ownKeys } from "../runtime/properties.js"
import { spreadInto } from "../runtime/spreading.js"
import { Task } from "../task.js"
import { unbundle } from "./bundles.js"
import { withKnownHelpers } from "./helpers.js"
import { type Imported, Linker } from "./linking.js"
import type { ModuleRecord } from "./record.js"
import { Resolver } from "./resolve.js"
import { survey } from "./survey.js"

const isFollowedByCatch = ({ source, node }: Site): boolean =>
  /^\s*\.catch\b/.test(source.text.slice(node.end, node.end + 80))

const DATA_FILE = /\.(?:json[c5]?|toml|ya?ml|txt|text|md|html|css|sh|wasm|node|sqlite|db)$/i

/** Bun runs a file that has no extension, one that `require` has no loader for, and any `with { type: "js" }`. */
function runsAsCode(file: string, { source, node }: Site, form: Import["form"]): boolean {
  if (isScript(file)) return true
  const options =
    form === "import"
      ? /^\s*(?:with|assert)\s*\{[^}]*/.exec(source.text.slice(node.end, node.end + 80))?.[0]
      : source.text.slice(node.pos, node.end)
  const type = /\btype["']?\s*:\s*["'`](\w+)/.exec(options ?? "")?.[1]
  if (type !== undefined) return /^[jt]sx?$/.test(type)
  return extname(file) === "" || (form === "require" && !DATA_FILE.test(file))
}

/** Only in the file that a process is started with is `import.meta.main` true. */
function declareMain(machine: Machine, scope: Scope): void {
  const meta = amended(machine.object(undefined, { main: TRUE }), { spread: globalNamed(machine, "import.meta") })
  scope.declare("import.meta", { read: () => meta })
}

/** The host reports a syntax error in its own files. In a script, nothing would. */
const asLost = ({ kind, span, message }: NonNullable<ModuleRecord["failure"]>): Note => ({
  span,
  message: kind === "syntax" ? `it has a syntax error: ${message.replace(/\.$/, "")}` : message,
})

const loaders = new WeakMap<Machine, ModuleLoader>()

/** The loader of the files that the host itself imports. */
export const loaderOf = (machine: Machine): ModuleLoader => loaders.get(machine) as ModuleLoader

/** Loads the project's files, each once, and what they import. */
export class ModuleLoader {
  readonly records = new Map<string, ModuleRecord>()
  private readonly resolver: Resolver
  /** The files that an import runs as code, whatever their names say. */
  private readonly scripts = new Set<string>()
  private depth = 0

  constructor(
    private readonly machine: Machine,
    readonly options: EvaluatorOptions,
    /** For a script, the file that it starts with. Its modules are part of the running task, as they see its input. */
    private readonly script?: string,
  ) {
    const declared = options.asApis.map(({ module }) => module)
    this.resolver = script ? loaderOf(machine).resolver : new Resolver(options.files, declared)
    if (script) this.scripts.add(script)
    else loaders.set(machine, this)
  }

  load(file: string): ModuleRecord {
    const known = this.records.get(file)
    if (known) return known
    const record: ModuleRecord = {
      file,
      namespace: this.machine.object(),
      imports: [],
      typeNames: new Set(),
      isLoaded: false,
    }
    this.records.set(file, record)
    const content = this.options.files.read(file)
    const giveUp = (message: string): void => void (record.failure = { kind: "gap", span: startOf(file), message })
    if ("problem" in content) giveUp(content.problem)
    else if (this.depth >= STOPS_AT.importDepth)
      giveUp(`it is imported through more than ${STOPS_AT.importDepth} other files`)
    else if (this.script) {
      this.depth++
      this.evaluate(record, content)
      this.depth--
    } else {
      this.depth++
      const task = new Task("load", this.options.onLoad, this.machine.state.clock)
      const problem = this.machine.perform(
        task,
        (this.options.main ? STOPS_AT.stepsPerRun : STOPS_AT.stepsPerLoad) +
          Math.ceil(content.text.length / STOPS_AT.charactersPerLoadStep),
        () => {
          this.evaluate(record, content)
        },
      )
      this.depth--
      if (problem) giveUp(`its top-level code ${problem}`)
      else record.gaps = [...task.gaps.values()].filter(({ extent }) => extent === "value")
    }
    if (this.script && record.failure) this.machine.task.noteFailure(asLost(record.failure))
    record.isLoaded = true
    return record
  }

  /** What `require` or `import()` gives. Only a call that loading makes counts as one of the file's imports. */
  importAt(specifier: string, site: Site, form: "require" | "dynamic"): Value {
    const { task } = this.machine
    const isAtLoad = task.kind === "load" && (form === "require" || task.frames.length === 0)
    const { size } = this.records
    const load = (): Imported => this.import(specifier, site, form, [], isAtLoad)
    const { namespace, record } = task.kind === "run" && !this.script ? this.machine.state.backdated(load) : load()
    // What loading a file does happens once, so no summary may replay it.
    if (this.records.size > size || isAtLoad) task.unrepeatables++
    if (record?.failure && !isAtLoad && !this.script) task.noteFailure(record.failure)
    return form === "require" && record?.commonJs && !record.failure ? record.commonJs : namespace
  }

  private import(
    specifier: string,
    site: Site,
    form: Import["form"],
    names: readonly string[] | undefined,
    isListed = true,
  ): Imported {
    const from = site.source.fileName
    const target = this.resolver.resolve(specifier, from)
    if (!names && target !== "package") return { namespace: UNKNOWN }
    const unread = !isListed && target === "package" && this.resolver.whyUnread(specifier, from)
    if (unread) this.machine.task.noteFailure({ span: spanAt(site), message: unread })
    if (typeof target === "object" && runsAsCode(target.file, site, form)) this.scripts.add(target.file)
    const record = typeof target === "object" ? this.load(target.file) : undefined
    const isClosed =
      record?.isLoaded && record.source && !record.failure && !record.commonJs && !isOpen(record.namespace)
    const missingNames = isClosed
      ? (names ?? []).filter(
          (name) => name !== "*" && !record.namespace.properties.has(name) && !record.typeNames.has(name),
        )
      : []
    const guarded = this.machine.task.openCatches > 0 || (form === "dynamic" && isFollowedByCatch(site))
    if (names && isListed)
      this.records.get(from)?.imports.push({ specifier, span: spanAt(site), form, target, guarded, missingNames })
    if (target === "package") return { namespace: this.packageNamed(this.resolver.packageNamed(specifier, from)) }
    const unresolved: ApiValue = amended(unknownApi(this.machine), { unresolved: `\`${specifier}\`` })
    return record && !record.failure
      ? { namespace: record.namespace, record, missingNames }
      : { namespace: unresolved, record }
  }

  private packageNamed(name: string): Value {
    const model = this.options.models?.get(name)
    return model === undefined ? packageApi(this.machine, name) : this.load(model).namespace
  }

  private evaluate(record: ModuleRecord, content: Content): void {
    const extension = extname(record.file)
    if (!isScript(extension) && !this.scripts.has(record.file)) {
      this.exportData(record, extension, content.text)
      return
    }
    const parsed = parseSource(record.file, content)
    if ("failure" in parsed) {
      record.failure = parsed.failure
      return
    }
    const { namesRead, syntaxError, literals } = survey(parsed.source)
    record.literals = literals
    if (syntaxError) record.failure = { ...syntaxError, kind: "syntax" }
    else this.run(record, parsed.source, namesRead)
  }

  /** Bun imports JSON as data and text files as a string. Any other format is not read here. */
  private exportData(record: ModuleRecord, extension: string, text: string): void {
    const { machine } = this
    const errors: ParseError[] = []
    const value = /^\.jsonc?$/.test(extension)
      ? fromJson(machine, parseJson(text, errors, { allowTrailingComma: true, allowEmptyContent: true }))
      : /^\.(?:toml|ya?ml)$/.test(extension)
        ? UNKNOWN
        : literal(text.replaceAll("\r\n", "\n"))
    for (const { offset: start, length } of errors.slice(0, 1))
      record.failure = {
        kind: "syntax",
        span: { file: record.file, start, end: start + length },
        message: "this is not valid JSON",
      }
    record.commonJs = value
    record.namespace.properties.set("default", machine.state.cell(value))
    if (value.kind !== "literal") record.namespace.spread = value
  }

  private run(record: ModuleRecord, source: ts.SourceFile, namesRead: ReadonlySet<string>): void {
    const { machine } = this
    const { state, task } = machine
    record.source = source
    const site = { source, node: source }
    const exports = machine.object()
    const module = machine.object(undefined, { exports })
    const outer = new Scope(source, state.clock)
    for (const [name, value] of Object.entries({ module, exports, require: requireFunction(machine) }))
      outer.declare(name, { cell: state.cell(value) })
    if (record.file === (this.script ?? this.options.main)) declareMain(machine, outer)
    const scope = (record.scope = machine.scope(outer))
    new Linker(machine, record, scope, namesRead, (node, names) =>
      this.import(node.text, { source, node }, "import", names),
    ).link()
    const { statements, bundled } = unbundle(machine, scope, (name) => this.packageNamed(name))
    record.bundled = bundled
    executeBody(machine, withKnownHelpers(machine, statements, scope), scope)
    const lastThrow = task.throws.at(-1)
    if (state.isDead() && lastThrow) record.throws = spanAt(lastThrow.site)
    if (!this.script) state.dead = false
    const exported = getMember(machine, module, "exports", site)
    if (exported !== exports || ownKeys(exports).length) this.exportCommonJs(record, exported, module, site)
    this.markApis(record, site)
  }

  private exportCommonJs(record: ModuleRecord, exported: Value, module: ObjectValue, site: Site): void {
    const { namespace } = record
    record.commonJs = exported
    if (exported.kind === "object") spreadInto(this.machine, namespace, exported, site)
    if (namespace.properties.has("default")) return
    namespace.properties.set("default", this.machine.state.cell(exported))
    const place = module.places.get("exports")
    if (place) namespace.places.set("default", place)
  }

  private markApis({ file, namespace }: ModuleRecord, site: Site): void {
    for (const { module, export: name } of this.options.asApis) {
      const target = isAbsolute(module) ? this.resolver.resolve(module, file) : "package"
      const value =
        typeof target === "object" && target.file === file ? getMember(this.machine, namespace, name, site) : undefined
      if (value?.kind === "function")
        value.asApi = amended(unknownApi(this.machine), { name: `${module}.${name}`, module })
    }
  }
}
