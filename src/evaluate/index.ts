import { remember } from "../util/remember.js"
import { UNKNOWN, type Value } from "./domain/values.js"
import type { Evaluator, EvaluatorOptions, Module, Observer, ToolEntry, ToolRun } from "./evaluator.js"
import { invoke } from "./language/calls.js"
import { packageApi } from "./library/api-names.js"
import { awaitValue } from "./library/promises.js"
import { Machine, spanAt, Task } from "./machine.js"
import { ModuleLoader } from "./modules/loader.js"
import type { ModuleRecord } from "./modules/record.js"
import { emptySource } from "./parse.js"
import { runTool } from "./run.js"
import type { View } from "./view.js"
import { ValueView } from "./views.js"

class Interpreter implements Evaluator {
  private readonly machine: Machine = new Machine((...request) => this.loader.importAt(...request))
  private readonly loader: ModuleLoader
  private readonly shown = new Map<ModuleRecord, Module>()

  constructor(options: EvaluatorOptions) {
    this.loader = new ModuleLoader(this.machine, options)
  }

  load(file: string): Module {
    return this.show(this.loader.load(file))
  }

  modules(): Module[] {
    return [...this.loader.records.values()].map((record) => this.show(record))
  }

  call(callee: View, apis: readonly string[], observer: Observer, self?: View): ReturnType<Evaluator["call"]> {
    const { machine } = this
    const { value, site: importSite } = callee as ValueView
    const site = value.kind === "function" ? { source: value.scope.source, node: value.node } : importSite
    const task = new Task("call", observer, machine.state.clock)
    let result = UNKNOWN as Value | undefined
    const problem = machine.performFor(site.source.fileName, task, () => {
      result = awaitValue(
        machine,
        invoke(machine, value, apis.map(packageApi), site, (self as ValueView | undefined)?.value),
      )
      if (machine.state.isDead()) result = undefined
    })
    if (problem) task.noteFailure({ span: spanAt(site), message: `the code that this function runs ${problem}` })
    return { result: result && new ValueView(machine, result, site), gaps: [...task.gaps.values()] }
  }

  run(tool: ToolEntry, observer: Observer): ToolRun {
    return runTool(this.machine, tool, observer)
  }

  private show(record: ModuleRecord): Module {
    return remember(this.shown, record, () => {
      const { file, namespace, failure, throws, imports, bundled, source, literals = [] } = record
      const home = source ?? emptySource(file)
      const exports = new ValueView(this.machine, failure ? this.machine.object() : namespace, {
        source: home,
        node: home,
      })
      return { file, exports, failure, throws, imports, bundled, literals }
    })
  }
}

export const createEvaluator = (options: EvaluatorOptions): Evaluator => new Interpreter(options)
