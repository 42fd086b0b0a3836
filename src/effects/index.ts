import type { Evaluator, Observer, ToolEntry, ToolRun } from "../evaluate/evaluator.js"
import type { AnalysisSettings } from "../facts/settings.js"
import type { Behaviour, Effect } from "../facts/tool.js"
import { displayName, readerOf } from "./apis/index.js"
import { judge } from "./judge.js"
import { Recorder } from "./recorder.js"
import { newMemory } from "./scan.js"

/** Runs a tool on arguments that the model controls. `file` is the one that OpenCode loads it from. */
export function analyseTool(
  evaluator: Evaluator,
  entry: ToolEntry,
  file: string,
  settings: AnalysisSettings,
): { behaviour: Behaviour; run: ToolRun } {
  const recorder = new Recorder(file, settings)
  const run = evaluator.run(entry, (call) => recorder.observe(call))
  return { behaviour: recorder.finish(run), run }
}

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
    return actions.length > 0 ? { kind: "clean" } : undefined
  }
}
