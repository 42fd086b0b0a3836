import { observeLoading } from "../../effects/index.js"
import type { Part, Trigger } from "../../facts/surfaces.js"
import type { Effect } from "../../facts/tool.js"
import { findLeaks } from "../hooks/leaks.js"
import { gapsOf, importGraph } from "../tools/load-failures.js"
import { ToolLoader } from "../tools/loader.js"
import { functionsOf } from "../tools/values.js"
import type { Survey } from "./survey.js"

/** Follows a file of the project that OpenCode imports and that defines no tools: a TUI plugin, or a provider. */
export function readModule(survey: Survey, part: Part, when: Trigger, path: string | undefined): void {
  const { files } = survey.setting
  if (path === undefined || !survey.covers(path) || files.kind(path) !== "file") return
  const loader = new ToolLoader(files, { sanitizers: [], sinks: [] })
  const module = loader.load(path)
  loader.holdsTools(path)
  loader.addGaps(
    path,
    importGraph(module, loader.evaluator).flatMap((each) => [...gapsOf(each, loader.resolver)]),
  )
  const effects: Effect[] = []
  for (const start of functionsOf(module.exports.get("default").get("tui"))) {
    const observe = observeLoading((effect) => effects.push(effect))
    loader.addGaps(path, loader.evaluator.call(start, ["opencode:tui"], observe).gaps)
  }
  const loaded = loader.finish()
  effects.push(...loaded.loadEffects)
  survey.launch(part, when, effects)
  survey.exposures.push(...findLeaks(files, effects))
  survey.reading.files.push(...loaded.files)
  survey.reading.gaps.push(...loaded.gaps)
  for (const literal of loaded.literals) survey.reading.addLiteral(literal)
}
