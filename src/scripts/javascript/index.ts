import { basename } from "node:path"
import type { Site } from "../../evaluate/domain/code.js"
import { concat } from "../../evaluate/domain/concat.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import { storedAround } from "../../evaluate/domain/stored.js"
import { anyOf } from "../../evaluate/domain/union.js"
import { type ApiValue, type Call, SOME_STRING, stringOf, type Value } from "../../evaluate/domain/values.js"
import { loaderOf, ModuleLoader } from "../../evaluate/modules/loader.js"
import { runJobs } from "../../evaluate/runtime/jobs.js"
import type { ScriptRuntime } from "../../evaluate/task.js"
import type { FrontEnd, ScriptProcess } from "../front-end.js"
import { newCommand } from "./commander.js"
import { readInput, withInput } from "./input.js"
import { parseOptions, parsedByYargs } from "./parsers.js"

const VARIABLE = /^(?:process|bun|import\.meta)\.env\.([\w?]+)$/

/** Node, Bun or Deno, as a script sees it: with its own arguments, input, environment and modules. */
class Runtime implements ScriptRuntime {
  readonly loader: ModuleLoader
  private readonly argv: Value
  private readonly supplied = new Map<string, Value>()

  constructor(private readonly process: ScriptProcess) {
    const { machine, script } = process
    this.loader = new ModuleLoader(machine, loaderOf(machine).options, script.path)
    const self = concat({ ...SOME_STRING, api: "__dirname" }, "/", basename(script.path))
    this.argv = machine.array([{ ...SOME_STRING, api: "process.execPath" }, self, ...process.arguments])
    this.supplied.set("Deno.args", machine.array(process.arguments))
    this.supplied.set("commander.program", newCommand(process))
  }

  member(api: ApiValue): Value | undefined {
    return this.counted(this.ownMember(api))
  }

  call(api: ApiValue, made: Call): Value | undefined {
    if (api.name === "Deno.env.get") return this.counted(this.variable(stringOf(made.args[0]) ?? "?"))
    return this.counted(readInput(this.process, api, made) ?? parseOptions(this.process, api, made))
  }

  /** A function that has seen this process's input must not be summarized for another. */
  private counted(value: Value | undefined): Value | undefined {
    if (value) this.process.machine.task.events++
    return value
  }

  private ownMember(api: ApiValue): Value | undefined {
    const { name } = api
    if (name === "process.argv" || name === "bun.argv") return this.argv
    const variable = this.variable(VARIABLE.exec(name)?.[1])
    if (variable) return refresh(anyOf([variable, ...storedAround(api).map(({ value }) => value)]))
    return this.supplied.get(name) ?? withInput(this.process, api) ?? parsedByYargs(this.process, api)
  }

  importModule(specifier: string, site: Site, form: "require" | "dynamic"): Value {
    return this.loader.importAt(specifier, site, form)
  }

  /** `?` stands for a name that is computed. */
  private variable(name: string | undefined): Value | undefined {
    const { variables } = this.process
    if (name !== "?") return name === undefined ? undefined : variables.get(name)
    return variables.size ? anyOf([...variables.values(), SOME_STRING]) : undefined
  }
}

/** Runs a script's top level, and that of the modules which it imports, with the evaluator itself. */
export const javascriptFrontEnd: FrontEnd = {
  run(process) {
    const { machine, script } = process
    const runtime = new Runtime(process)
    machine.task.script = runtime
    runtime.loader.load(script.path)
    runJobs(machine)
  },
}
