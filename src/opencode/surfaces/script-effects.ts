import type { ConfiguredRun } from "../../effects/configured.js"
import { outline } from "../../effects/parts.js"
import { Recorder } from "../../effects/recorder.js"
import { createEvaluator } from "../../evaluate/index.js"
import type { Span } from "../../facts/source.js"
import type { Effect } from "../../facts/tool.js"
import { remember } from "../../util/remember.js"
import { HarnessFiles, runHarness } from "../hooks/harness.js"
import { OPENCODE_HOST } from "../tools/host.js"
import type { Survey } from "./survey.js"

/** Most shell blocks start only installed programs, and need no evaluator. */
const MAY_NAME_SCRIPT = /\.(?:py|sh|bash|[cm]?[jt]s)$|^\.\.?\/|^(?:-m|run|task)$/

const known = new WeakMap<Survey, Map<string, readonly Effect[]>>()

/** Runs a command line as a tool would that has no arguments. */
function analyse({ setting }: Survey, line: string): readonly Effect[] {
  const files = new HarnessFiles(setting.files, setting.layout.root)
  const evaluator = createEvaluator({ files, host: OPENCODE_HOST, asApis: [], onLoad: () => undefined })
  const recorder = new Recorder("", { sanitizers: [], sinks: [] })
  const body = `require("node:child_process").execSync(${JSON.stringify(line)})`
  const run = runHarness(evaluator, files, { values: {}, body }, (call) => recorder.observe(call))
  return recorder.finish(run).effects.filter(({ inScript }) => inScript)
}

/** What the project's scripts do where a command's shell block starts them. */
export function effectsInScripts(survey: Survey, line: string, run: ConfiguredRun, span: Span): Effect[] {
  if (!run.started.flat().some((word) => MAY_NAME_SCRIPT.test(outline(word)))) return []
  const byLine = remember(known, survey, () => new Map<string, readonly Effect[]>())
  return remember(byLine, line, () => analyse(survey, line)).map((effect) => ({ ...effect, span }))
}
