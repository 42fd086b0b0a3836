import { amended } from "../util/quick.js"
import { remember } from "../util/remember.js"
import { UNKNOWN, type Value } from "./domain/values.js"
import type { Evaluator, EvaluatorOptions, Module, Observer, Parameter, ToolEntry, ToolRun } from "./evaluator.js"
import { call } from "./language/calls.js"
import { evaluate, evaluateAwaited } from "./language/expressions.js"
import { execute } from "./language/statements.js"
import { readVariable } from "./language/variables.js"
import { builtInItems, builtInMember } from "./library/built-in-members.js"
import { setUrlPart } from "./library/urls.js"
import { callAt, Machine, type Semantics, spanAt } from "./machine.js"
import { ModuleLoader } from "./modules/loader.js"
import type { ModuleRecord } from "./modules/record.js"
import { emptySource } from "./parse.js"
import { replayTool } from "./replay/index.js"
import type { ReplayRequest } from "./replay/request.js"
import { runTool } from "./run.js"
import { hostApi, unknownApi } from "./runtime/api-names.js"
import { awaitValue } from "./runtime/awaiting.js"
import { drivenResult } from "./runtime/generators.js"
import { Persistence } from "./runtime/persistence.js"
import { Task } from "./task.js"
import type { View } from "./view.js"
import { ValueView } from "./views.js"

class Interpreter implements Evaluator {
  private readonly machine: Machine
  private readonly persistence: Persistence
  private readonly loader: ModuleLoader
  private readonly shown = new Map<ModuleRecord, Module>()

  constructor(options: EvaluatorOptions) {
    const semantics: Semantics = {
      evaluate,
      evaluateAwaited,
      execute,
      call,
      builtInMember,
      setBuiltInMember: setUrlPart,
      builtInItems,
      importModule: (...request) =>
        this.machine.task.script?.importModule(...request) ?? this.loader.importAt(...request),
    }
    this.machine = new Machine(semantics, options.host)
    this.persistence = new Persistence(this.machine)
    this.loader = new ModuleLoader(this.machine, options)
  }

  load(file: string): Module {
    return this.show(this.loader.load(file))
  }

  modules(): Module[] {
    return [...this.loader.records.values()].map((record) => this.show(record))
  }

  call(callee: View, apis: readonly Parameter[], observer: Observer, self?: View): ReturnType<Evaluator["call"]> {
    const { machine } = this
    const { value, site: importSite } = callee as ValueView
    const site = value.kind === "function" ? { source: value.scope.source, node: value.node } : importSite
    const task = new Task("call", observer, machine.state.clock)
    let result = UNKNOWN as Value | undefined
    const problem = machine.performFor(site.source.fileName, task, () => {
      const made = callAt(
        site,
        apis.map((api) => (typeof api === "string" ? hostApi(machine, api) : amended(unknownApi(machine), api))),
        { isAwaited: true },
      )
      result = drivenResult(
        machine,
        awaitValue(machine, machine.call(value, made, (self as ValueView | undefined)?.value)),
      )
      if (machine.state.isDead()) result = undefined
    })
    if (problem) task.noteFailure({ span: spanAt(site), message: `the code that this function runs ${problem}` })
    return { result: result && new ValueView(machine, result, site), gaps: [...task.gaps.values()] }
  }

  run(tool: ToolEntry, observer: Observer): ToolRun {
    return runTool(this.machine, this.persistence, tool, observer)
  }

  replay(tool: ToolEntry, request: ReplayRequest, observer: Observer): number {
    return replayTool(this.machine, tool, request, observer)
  }

  private show(record: ModuleRecord): Module {
    return remember(this.shown, record, () => {
      const { file, namespace, failure, throws, imports, bundled, source, literals = [], gaps = [] } = record
      const home = source ?? emptySource(file)
      const exports = new ValueView(this.machine, failure ? this.machine.object() : namespace, {
        source: home,
        node: home,
      })
      const variable = (name: string): View | undefined => {
        const { scope } = record
        if (!scope?.own(name)) return undefined
        const value = this.machine.inspect(() => readVariable(this.machine, name, scope))
        return new ValueView(this.machine, value, exports.site)
      }
      return { file, exports, failure, throws, gaps, imports, bundled, literals, variable }
    })
  }
}

export const createEvaluator = (options: EvaluatorOptions): Evaluator => new Interpreter(options)
