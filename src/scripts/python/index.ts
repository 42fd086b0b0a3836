import { basename } from "node:path"
import type { Site } from "../../evaluate/domain/code.js"
import type { Value } from "../../evaluate/domain/values.js"
import { runJobs } from "../../evaluate/runtime/jobs.js"
import type { FrontEnd, ScriptProcess } from "../front-end.js"
import { builtInAttribute, constantNamed, hasBuiltInMethod, libraryFunction } from "./library/index.js"
import { setUpSystem } from "./library/system.js"
import { attribute } from "./runtime/attributes.js"
import { call, callMethod } from "./runtime/calls.js"
import { iterated } from "./runtime/iteration.js"
import { importModule, keepModules, Modules } from "./runtime/modules.js"
import { operationsFor } from "./runtime/operations.js"
import { type Library, Python, type Semantics } from "./runtime/python.js"
import { reachIfPure } from "./runtime/reach.js"
import { textOf } from "./runtime/texts.js"

const SEMANTICS: Semantics = { call, callMethod, attribute, items: iterated, text: textOf, importModule }
const LIBRARY: Library = { libraryFunction, constantNamed, hasBuiltInMethod, builtInAttribute }

function run(process: ScriptProcess): void {
  const { machine, script, module, entry } = process
  const python = new Python(process, SEMANTICS, LIBRARY)
  const modules = new Modules(python, operationsFor(python))
  const start: Site = script.site(0, 0)
  keepModules(python, modules)
  machine.task.reachIfPure = (closure, made) => reachIfPure(python, closure, made)
  setUpSystem(python, start)
  // Python runs the packages around a module before the module itself.
  const packages = module?.split(".").slice(0, basename(script.path) === "__main__.py" ? undefined : -1) ?? []
  if (packages.length) importModule(python, packages.join("."), start)
  const namespace = modules.run(script, entry ? (module ?? "") : "__main__")
  if (entry && namespace) {
    const target = entry.split(".").reduce((holder, name) => python.attribute(holder, name, start), namespace as Value)
    const [code] = target.kind === "function" ? [{ source: target.scope.source, node: target.node }] : [start]
    python.invoke(target, [], code)
  }
  runJobs(machine)
}

export const pythonFrontEnd: FrontEnd = { run }
