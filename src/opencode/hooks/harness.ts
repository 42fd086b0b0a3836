import { join } from "node:path"
import type { Evaluator, Observer, ToolEntry, ToolRun } from "../../evaluate/evaluator.js"
import type { View } from "../../evaluate/view.js"
import type { Span } from "../../facts/source.js"
import type { Files, FileText, FolderEntry } from "../../workspace/files.js"

// A harness is a few lines of JavaScript that call a hook as OpenCode would. The evaluator runs it like a tool, so a
// hook is analysed by the same code as everything else, and nothing that it does in one run is left for the next.

/** No real path holds this name. */
const FOLDER = "\0harness"

/** In a harness, `host` is whatever OpenCode supplies and the model does not control. */
export const HOST = "opencode:host"
/** In a harness, `probe.name(…)` shows values to the observer. */
export const PROBE = "opencode:probe"

export const isInHarness = ({ file }: Pick<Span, "file">): boolean => file.includes(FOLDER)

/** A project's files, with the harnesses beside them. */
export class HarnessFiles implements Files {
  private readonly texts = new Map<string, string>()

  constructor(
    private readonly files: Files,
    private readonly root: string,
  ) {}

  add(text: string): string {
    const path = join(this.root, FOLDER, `${this.texts.size}.js`)
    this.texts.set(path, text)
    return path
  }

  read(path: string): FileText {
    const text = this.texts.get(path)
    return text === undefined ? this.files.read(path) : { text }
  }

  kind(path: string): FolderEntry["kind"] | undefined {
    return this.texts.has(path) ? "file" : this.files.kind(path)
  }

  realPath(path: string): string {
    return this.texts.has(path) ? path : this.files.realPath(path)
  }

  list(folder: string): readonly FolderEntry[] {
    return this.files.list(folder)
  }
}

export interface Harness {
  /** Values of the project, by the names that the body knows them by. */
  readonly values: Readonly<Record<string, View>>
  /** Statements. They may use `sent`, which the model controls, and `context`, `host`, `probe` and `plugin`. */
  readonly body: string
  readonly entry?: Omit<ToolEntry, "definition">
}

export function runHarness(evaluator: Evaluator, files: HarnessFiles, harness: Harness, observer: Observer): ToolRun {
  // The evaluator takes one value a call, as `this`, so each value gets a function of its own.
  const inner = `function (host, probe, plugin) { return { async execute(sent, context) {\n${harness.body}\n} } }`
  const bindings = Object.entries(harness.values)
  const text = bindings.reduceRight((rest, [name]) => `function () { const ${name} = this; return ${rest} }`, inner)
  let current = evaluator.load(files.add(`export default ${text}`)).exports.get("default")
  const call = (apis: readonly string[], self?: View): void => {
    current = evaluator.call(current, apis, () => undefined, self).result ?? current
  }
  for (const [, value] of bindings) call([], value)
  call([HOST, PROBE, "opencode:plugin"])
  return evaluator.run({ schemaEnforced: false, ...harness.entry, definition: current }, observer)
}
