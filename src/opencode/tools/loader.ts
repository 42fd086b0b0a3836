import { type Analysis, EntryPoint, observeLoading, rerunUntilStable, toolEntryPoint } from "../../effects/index.js"
import type { Evaluator, Module, Observer, ToolRun } from "../../evaluate/evaluator.js"
import { createEvaluator } from "../../evaluate/index.js"
import { Resolver } from "../../evaluate/modules/resolve.js"
import type { Part, Text } from "../../evaluate/text.js"
import type { View } from "../../evaluate/view.js"
import type { Schema } from "../../facts/schema.js"
import type { AnalysisSettings } from "../../facts/settings.js"
import type { Gap, Span } from "../../facts/source.js"
import type { Defect, Effect, SkippedTool, Tool, Toolset } from "../../facts/tool.js"
import { remember } from "../../util/remember.js"
import type { Files } from "../../workspace/files.js"
import type { RegisteredHook, Start } from "../hooks/protocol.js"
import { OPENCODE_HOST } from "./host.js"
import {
  failuresOf,
  gapsOf,
  type Importer,
  importGraph,
  isRuntimeModule,
  isTestCall,
  missingImport,
  testFileFailure,
  testRunnerImport,
  withConsequence,
} from "./load-failures.js"
import { Manifests } from "./manifest.js"
import { describeTool, functionKeyOf, functionsOf, isMadeAlike, isOpaque, textOf, valueSpan } from "./values.js"
import { placeTool } from "./wrappers.js"

/** An object that is handed to OpenCode as a tool. */
export interface Registration extends Pick<Tool, "id" | "idSpan" | "file" | "source"> {
  readonly value: View
}

/** What one version of OpenCode makes of a registration. */
export interface Definition
  extends Registration, Pick<Tool, "schema" | "schemaEnforced" | "schemaSpan" | "schemaDefect" | "permissionKey"> {
  /** The API that `execute` gets as its second parameter, where that is not the context which can ask. */
  readonly context?: string
  judgeResults(run: ToolRun): Defect[]
}

/** What importing an entry file did, apart from giving exports. */
interface Loading {
  readonly effects: Effect[]
  testCall?: Span
  failure?: Defect
}

/** Collects what a version's loader finds, in OpenCode's load order, and makes the toolset of it. */
export class ToolLoader {
  readonly manifests: Manifests
  readonly hooks: RegisteredHook[] = []
  readonly starts: Start[] = []
  /** Some local file or plugin may define tools that were not found. */
  incomplete = false
  private interpreter?: Evaluator
  private loading?: Loading
  private readonly loadings = new Map<string, Loading>()
  private readonly definitions = new Map<string, Definition>()
  private readonly duplicates: Toolset["duplicates"][number][] = []
  private readonly skipped: { readonly tool: SkippedTool; readonly value?: View }[] = []
  private readonly withheldIds: string[] = []
  private readonly failures = new Map<string, Defect>()
  private readonly gaps: Gap[] = []
  /** Entries with a load failure. It explains what is unknown in them, so their gaps are left out. */
  private readonly broken = new Set<string>()
  private readonly toolEntries = new Set<string>()
  private readonly entries = new Map<string, string[]>()
  readonly resolver: Resolver

  constructor(
    readonly files: Files,
    private readonly settings: AnalysisSettings,
  ) {
    this.manifests = new Manifests(files)
    this.resolver = new Resolver(files)
  }

  /** Made on first use, as many projects have no code. */
  get evaluator(): Evaluator {
    return (this.interpreter ??= this.createInterpreter())
  }

  load(file: string): Module {
    this.settings.onFile?.(file)
    if (!this.loadings.has(file)) this.loadings.set(file, (this.loading = { effects: [] }))
    const module = this.evaluator.load(file)
    this.loading = undefined
    return module
  }

  /** Whether a file has been evaluated, as an entry or as an import. */
  evaluatedFiles(): Set<string> {
    return new Set(this.interpreter?.modules().map(({ file }) => file))
  }

  /** Records what goes wrong when OpenCode imports an entry. */
  checkImport(entry: Module, importer: Importer): void {
    const reached = importGraph(entry, this.evaluator, { withGuarded: true })
    this.entries.set(
      entry.file,
      reached.map(({ file }) => file),
    )
    const { testCall, failure: thrown } = this.loadings.get(entry.file) ?? {}
    const test = testRunnerImport(entry) ?? testCall
    if (test) {
      this.loadings.delete(entry.file)
      return this.failEntry(entry.file, testFileFailure(test, importer))
    }
    if (thrown) this.failEntry(entry.file, withConsequence(thrown, importer))
    for (const module of reached) this.gaps.push(...gapsOf(module, this.resolver))
    for (const module of importGraph(entry, this.evaluator)) {
      this.incomplete ||= module.failure !== undefined
      for (const failure of failuresOf(module, importer, this.manifests)) this.failEntry(entry.file, failure)
    }
  }

  /** Marks an entry whose top-level code a user would expect a tool's permission to govern. */
  holdsTools(file: string): void {
    this.toolEntries.add(file)
  }

  fail(failure: Defect): void {
    const key = `${failure.span.file}\0${failure.kind}`
    if (!this.failures.has(key)) this.failures.set(key, failure)
  }

  failEntry(entry: string, failure: Defect): void {
    this.fail(failure)
    if (!failure.mild) this.broken.add(entry)
  }

  isBroken(entry: string): boolean {
    return this.broken.has(entry)
  }

  /** Leaves out a tool whose loss a load failure already explains. */
  withhold(id: string): void {
    this.withheldIds.push(id)
  }

  /** A later definition takes the id of an earlier one. */
  add(definition: Definition): void {
    const { id, idSpan, file } = definition
    const earlier = this.definitions.get(id)
    if (earlier && !isSameTool(earlier, definition))
      this.duplicates.push({ id, span: earlier.idSpan, replacedBy: idSpan })
    this.definitions.set(id, definition)
    this.holdsTools(file)
  }

  remove(id: string): void {
    this.definitions.delete(id)
  }

  skip(tool: SkippedTool, value?: View): void {
    this.skipped.push({ tool, value })
  }

  /** Something in an entry may be a tool, and could not be evaluated. */
  mayHideTools(entry: string, span: Span, message: string): void {
    this.incomplete = true
    this.addGaps(entry, [{ span, message, extent: "value" }])
  }

  addGaps(entry: string, gaps: readonly Gap[]): void {
    this.gaps.push(...gaps.filter(({ extent }) => extent === "file" || !this.broken.has(entry)))
  }

  definitionOf(id: string): View | undefined {
    return this.definitions.get(id)?.value
  }

  /** `others` gives the entry points that are no tools. They share the plugins' variables with the tools. */
  finish(others: () => readonly EntryPoint[] = () => []): Omit<Toolset, "hooks" | "plugins"> {
    const definitions = [...this.definitions.values()]
    const skipped = this.skipped.filter(({ tool, value }) => !isLoadedAnyway(tool, value, definitions))
    // An alias was made in the same file as its original, so only those are compared.
    const byFile = new Map<string | undefined, Definition[]>()
    const entryPoints = definitions.map(({ value, schema, schemaEnforced, context, file }) =>
      toolEntryPoint(this.evaluator, { definition: value, schema, schemaEnforced, context, file }, this.settings),
    )
    rerunUntilStable(entryPoints)
    // The code that calls the other entry points is loaded like a module, but is none of the project's.
    const modules = this.interpreter?.modules() ?? []
    rerunUntilStable([...entryPoints, ...others()])
    const tools = definitions.map((definition, index) => {
      const neighbours = remember(byFile, definition.value.span?.file, () => [])
      neighbours.push(definition)
      return this.describe(definition, (entryPoints[index] as EntryPoint).analysis, neighbours)
    })
    return {
      files: modules.map(({ file }) => file),
      entries: this.entries,
      packageImports: modules
        .flatMap(({ imports }) => imports)
        .filter(
          ({ target, specifier }) => target === "package" && !/^[./]/.test(specifier) && !isRuntimeModule(specifier),
        ),
      tools,
      skipped: skipped.map(({ tool }) => tool),
      skippedIds: [...skipped.flatMap(({ tool }) => tool.id ?? []), ...this.withheldIds],
      duplicates: this.duplicates,
      loadFailures: [...this.failures.values()],
      loadEffects: [...this.toolEntries].flatMap((file) => this.loadings.get(file)?.effects ?? []),
      incomplete: this.incomplete,
      literals: modules.flatMap((module) => module.literals),
      gaps: mergeGaps(this.gaps.map(asSentence)),
    }
  }

  private createInterpreter(): Evaluator {
    const observe = observeLoading((effect) => this.loading?.effects.push(effect))
    return createEvaluator({
      files: this.files,
      host: OPENCODE_HOST,
      asApis: [...this.settings.sanitizers, ...this.settings.sinks],
      onLoad: (call) => {
        if (this.loading && isTestCall(call)) this.loading.testCall ??= call.span
        if (this.loading) this.loading.failure ??= missingImport(call)
        return observe(call)
      },
    })
  }

  private describe(definition: Definition, { behaviour, run }: Analysis, neighbours: readonly Definition[]): Tool {
    const { id, idSpan, file, source, value, judgeResults } = definition
    const { schema, schemaEnforced, schemaSpan, schemaDefect, permissionKey } = definition
    // Only calls that keep to the schema count, so a `switch` over an enum needs no `default`, and `a + b` is a number.
    const defects = judgeResults(run)
    const dependsOnTypes = defects.length > 0 || run.returns.some(({ value }) => mayBeNoText(value, schema))
    const needsValidCall = dependsOnTypes && !run.isCutShort && !schemaEnforced && schema?.fields?.size
    const resultDefects = needsValidCall
      ? judgeResults(this.evaluator.run({ definition: value, schema, schemaEnforced: true }, ignoreEffects))
      : defects
    const first = neighbours.find((other) => other.value.is(value))
    const gaps = [...unknownParts(definition), ...run.gaps]
    this.addGaps(
      file,
      gaps.map((gap) => ({ ...gap, tools: [id] })),
    )
    return {
      id,
      idSpan,
      file,
      source,
      schema,
      schemaEnforced,
      schemaSpan,
      schemaDefect,
      permissionKey,
      ...placeTool(value, idSpan, this.files),
      aliasOf: first === definition ? undefined : first?.id,
      description: describeTool(value, idSpan),
      executeSpan: value.get("execute").span,
      resultDefects,
      behaviour: gaps.length > 0 ? { ...behaviour, partial: true } : behaviour,
    }
  }
}

/** For code that is run only to learn what it returns or registers. */
export const ignoreEffects: Observer = (call) => observeLoading(() => {})(call)

/** A plugin that is started twice makes its tools twice. */
const isSameTool = (a: Definition, b: Definition): boolean =>
  a.value.is(b.value) ||
  (a.source === "plugin" && b.source === "plugin" && a.file !== b.file && isMadeAlike(a.value, b.value))

/** Whether a result is made of digits and of arguments that are not declared as text. */
function mayBeNoText(result: View, schema: Schema | undefined): boolean {
  const isNoText = (part: Part): boolean =>
    part.kind === "model"
      ? /^(?:number|boolean|array|object)$/.test(schema?.fields?.get(part.argument)?.type ?? "")
      : part.kind === "literal" && /^[\d.]+$/.test(part.text)
  const isSum = (parts: Text): boolean => parts.some(({ kind }) => kind === "model") && parts.every(isNoText)
  return result.modelParts().some(isNoText) && result.texts().some(isSum)
}

function* unknownParts({ value, schema, schemaSpan, schemaDefect, idSpan }: Definition): Iterable<Gap> {
  if (!schema && !schemaDefect) {
    const message = "The tool's arguments could not be evaluated, so their schema was not checked."
    yield { span: schemaSpan ?? idSpan, message, extent: "value" }
  }
  const execute = value.get("execute")
  if (execute.options().some((option) => isOpaque(option) && functionsOf(option).length === 0)) {
    const message = "The tool's `execute` could not be evaluated, so what it does was not checked."
    yield { span: valueSpan(value, "execute", idSpan), message, extent: "value" }
  }
}

/** Shared parts, copies and ports of a loaded tool are no loss. */
function isLoadedAnyway(tool: SkippedTool, value: View | undefined, loaded: readonly Definition[]): boolean {
  if (!value) return false
  const code = value.get(functionKeyOf(value) ?? "execute")
  if (loaded.some((other) => other.value.is(value) || other.value.get("execute").is(code))) return true
  if (tool.cause !== "location" && tool.cause !== "version") return false
  const description = textOf(value.get("description"))
  return loaded.some(
    (other) => other.id === tool.id || (description && textOf(other.value.get("description")) === description),
  )
}

/** The evaluator gives the cause of a lost file as a clause. */
export function asSentence(gap: Gap): Gap {
  if (gap.extent !== "file") return gap
  const start = gap.span.end === 0 ? "This file was not analysed" : "The analysis stopped here"
  return { ...gap, message: `${start}: ${gap.message}.` }
}

/** One gap for each place and message, naming all the tools that meet it. */
export function mergeGaps(gaps: readonly Gap[]): Gap[] {
  const merged = new Map<string, Gap>()
  for (const gap of gaps) {
    const key = `${gap.span.file}\0${gap.span.start}\0${gap.message}`
    const tools = [...new Set([...(merged.get(key)?.tools ?? []), ...(gap.tools ?? [])])]
    merged.set(key, tools.length > 0 ? { ...gap, tools } : gap)
  }
  return [...merged.values()]
}
