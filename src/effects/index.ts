import type { Evaluator, Observer, ToolEntry, ToolRun } from "../evaluate/evaluator.js"
import type { AnalysisSettings } from "../facts/settings.js"
import type { Behaviour, Effect } from "../facts/tool.js"
import { displayName, readerOf } from "./apis/index.js"
import { sanitize } from "./apis/sanitizers.js"
import { exampleFinder } from "./examples/index.js"
import { judge } from "./judge.js"
import { Recorder } from "./recorder.js"
import { newMemory } from "./scan.js"

export interface Analysis {
  readonly behaviour: Behaviour
  readonly run: ToolRun
}

/** `file` is the one that OpenCode loads the tool from. With `isInHarness`, its entry method is no code of the project. */
type Entry = ToolEntry & { readonly file: string; readonly isInHarness?: boolean }

function analyseTool(evaluator: Evaluator, entry: Entry, settings: AnalysisSettings): Analysis {
  settings.onFile?.(entry.file)
  const recorder = new Recorder(entry.file, settings, entry.isInHarness, exampleFinder(evaluator, entry, settings))
  const run = evaluator.run(entry, (call) => recorder.observe(call))
  return { behaviour: recorder.finish(run), run }
}

/** Code that the host calls with model text, such as a tool or a hook, and its latest analysis. */
export class EntryPoint {
  analysis: Analysis

  /** `analyse` is given the earlier run, if this one is to start with what other runs have stored. */
  constructor(private readonly analyse: (after?: ToolRun) => Analysis) {
    this.analysis = analyse()
  }

  get isStale(): boolean {
    return !hasStopped(this.analysis) && this.analysis.run.isStale()
  }

  repeat(): void {
    const earlier = this.analysis
    const later = this.analyse(earlier.run)
    // A run that was stopped must not take away what an earlier one found.
    const hasLostFlows = hasStopped(later) && later.behaviour.flows.length < earlier.behaviour.flows.length
    this.analysis = hasLostFlows ? { ...later, behaviour: { ...earlier.behaviour, partial: true } } : later
  }
}

/** Runs a tool on arguments that the model controls. */
export const toolEntryPoint = (evaluator: Evaluator, entry: Entry, settings: AnalysisSettings): EntryPoint =>
  new EntryPoint((after) => analyseTool(evaluator, { ...entry, after }, settings))

/**
 * What one call leaves in a module's variable is model text for the next. So an entry point that reads such a place runs
 * again, until nothing new is left anywhere.
 */
export function rerunUntilStable(entryPoints: readonly EntryPoint[]): void {
  while (entryPoints.some(({ isStale }) => isStale)) for (const each of entryPoints) if (each.isStale) each.repeat()
}

export function analyseTools(evaluator: Evaluator, entries: readonly Entry[], settings: AnalysisSettings): Analysis[] {
  const entryPoints = entries.map((entry) => toolEntryPoint(evaluator, entry, settings))
  rerunUntilStable(entryPoints)
  return entryPoints.map(({ analysis }) => analysis)
}

const hasStopped = ({ run }: Analysis): boolean => run.gaps.some(({ extent }) => extent === "file")

/** Reports the effects of code that runs outside any tool, each at the outermost call that leads to it. */
export function observeLoading(record: (effect: Effect) => void): Observer {
  const memory = newMemory()
  return (call) => {
    const read = readerOf(call)
    const actions = read ? judge(call, read, memory).actions : []
    for (const action of actions)
      record({
        ...action,
        api: displayName(call),
        span: call.stack[0] ?? call.span,
        depth: call.stack.length,
        gates: [],
      })
    return actions.length > 0 ? { kind: "clean" } : sanitize(call)
  }
}
