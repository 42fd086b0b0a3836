import { extname, isAbsolute } from "node:path"
import { type ParseError, parse as parseJson } from "jsonc-parser"
import type { ts } from "ts-morph"
import { startOf } from "../../facts/source.js"
import { isScript } from "../../workspace/paths.js"
import { Scope } from "../domain/scope.js"
import { type ApiValue, literal, type ObjectValue, type Site, UNKNOWN, type Value } from "../domain/values.js"
import type { EvaluatorOptions, Import } from "../evaluator.js"
import { spreadInto } from "../language/literals.js"
import { getMember, ownKeys } from "../language/members.js"
import { executeBlock } from "../language/statements.js"
import { packageApi } from "../library/api-names.js"
import { requireFunction } from "../library/globals.js"
import { fromJson } from "../library/json.js"
import { isOpen } from "../library/objects.js"
import { type Machine, spanAt, Task } from "../machine.js"
import { parseSource, type Content } from "../parse.js"
import { unbundle } from "./bundles.js"
import { type Imported, Linker } from "./linking.js"
import type { ModuleRecord } from "./record.js"
import { Resolver } from "./resolve.js"
import { survey } from "./survey.js"

const BASE_STEPS = 300_000
const CHARACTERS_PER_STEP = 2
const MAX_IMPORT_DEPTH = 200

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

/** Loads the project's files, each once, and what they import. */
export class ModuleLoader {
  readonly records = new Map<string, ModuleRecord>()
  private readonly resolver: Resolver
  /** The files that an import runs as code, whatever their names say. */
  private readonly scripts = new Set<string>()
  private depth = 0

  constructor(
    private readonly machine: Machine,
    private readonly options: EvaluatorOptions,
  ) {
    this.resolver = new Resolver(
      options.files,
      options.asApis?.map(({ module }) => module),
    )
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
    else if (this.depth >= MAX_IMPORT_DEPTH) giveUp(`it is imported through more than ${MAX_IMPORT_DEPTH} other files`)
    else {
      this.depth++
      const task = new Task("load", this.options.onLoad, this.machine.state.clock)
      const problem = this.machine.perform(
        task,
        BASE_STEPS + Math.ceil(content.text.length / CHARACTERS_PER_STEP),
        () => {
          this.evaluate(record, content)
        },
      )
      this.depth--
      if (problem) giveUp(`its top-level code ${problem}`)
    }
    record.isLoaded = true
    return record
  }

  /** What `require` or `import()` gives. Only a call that loading makes counts as one of the file's imports. */
  importAt(specifier: string, site: Site, form: "require" | "dynamic"): Value {
    const { task } = this.machine
    const isAtLoad = task.kind === "load" && (form === "require" || task.frames.length === 0)
    const load = (): Imported => this.import(specifier, site, form, [], isAtLoad)
    const { namespace, record } = task.kind === "run" ? this.machine.state.backdated(load) : load()
    if (record?.failure && !isAtLoad) task.noteFailure(record.failure)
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
    const guarded = this.machine.task.openTries > 0 || (form === "dynamic" && isFollowedByCatch(site))
    if (names && isListed)
      this.records.get(from)?.imports.push({ specifier, span: spanAt(site), form, target, guarded, missingNames })
    if (target === "package") return { namespace: packageApi(specifier) }
    const unresolved: ApiValue = { kind: "api", name: "?", module: "?", earlier: [], unresolved: specifier }
    return record && !record.failure
      ? { namespace: record.namespace, record, missingNames }
      : { namespace: unresolved, record }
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
    const outer = new Scope(source)
    for (const [name, value] of Object.entries({ module, exports, require: requireFunction(machine) }))
      outer.declare(name, { cell: state.cell(value) })
    const scope = outer.child(true)
    new Linker(machine, record, scope, namesRead, (node, names) =>
      this.import(node.text, { source, node }, "import", names),
    ).link()
    const { statements, bundled } = unbundle(scope)
    record.bundled = bundled
    executeBlock(machine, statements, scope)
    if (state.isDead() && task.lastThrow) record.throws = spanAt(task.lastThrow)
    state.dead = false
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
      if (value?.kind === "function") value.asApi = { kind: "api", name: `${module}.${name}`, module, earlier: [] }
    }
  }
}
