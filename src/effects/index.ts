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

/**
 * Runs each tool on arguments that the model controls. What one call leaves in a module's variable is model text for
 * the next, so a tool that reads such a place runs again until nothing new is left anywhere.
 */
export function analyseTools(evaluator: Evaluator, entries: readonly Entry[], settings: AnalysisSettings): Analysis[] {
  const analyses = entries.map((entry) => analyseTool(evaluator, entry, settings))
  while (analyses.some(isWorthRepeating))
    entries.forEach((entry, index) => {
      const earlier = analyses[index] as Analysis
      if (!isWorthRepeating(earlier)) return
      const later = analyseTool(evaluator, { ...entry, after: earlier.run }, settings)
      // A run that was cut short must not take away what an earlier one found.
      const hasLostFlows = isCutShort(later) && later.behaviour.flows.length < earlier.behaviour.flows.length
      analyses[index] = hasLostFlows ? { ...later, behaviour: { ...earlier.behaviour, partial: true } } : later
    })
  return analyses
}

const isCutShort = ({ run }: Analysis): boolean => run.gaps.some(({ extent }) => extent === "file")

const isWorthRepeating = (analysis: Analysis): boolean => !isCutShort(analysis) && analysis.run.isStale()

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
