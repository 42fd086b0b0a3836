import type { Site } from "../evaluate/domain/code.js"
import type { Value } from "../evaluate/domain/values.js"
import { callApi } from "../evaluate/library/apis.js"
import { callAt, type Machine, spanAt } from "../evaluate/machine.js"
import { globalApi, packageApi } from "../evaluate/runtime/api-names.js"
import { type Note, startOf } from "../facts/source.js"
import { amended } from "../util/quick.js"
import type { Files } from "../workspace/files.js"
import type { ScriptFile, ScriptProcess } from "./front-end.js"
import type { Launch } from "./launch.js"
import type { OptionalFlags } from "./optional-flags.js"
import { scriptFile } from "./script-file.js"

export type Inputs = Pick<ScriptProcess, "arguments" | "input" | "variables" | "written">

export function readScript(machine: Machine, files: Files, path: string): ScriptFile | undefined {
  const content = files.read(path)
  if ("text" in content) return scriptFile(path, content)
  machine.task.noteFailure({ span: startOf(path), message: content.problem })
  return undefined
}

/** What a front end is given for one launch. */
export function processOf(
  machine: Machine,
  launch: Launch,
  script: ScriptFile,
  inputs: Inputs,
  optionalFlags: OptionalFlags,
): ScriptProcess {
  const { place, module, entry } = launch
  const { files, folder } = place
  return {
    ...inputs,
    machine,
    files,
    script,
    module,
    entry,
    optionalFlags,
    folder,
    read: (path) => readScript(machine, files, path),
    call(name, args, site, earlier = []) {
      const api = amended(packageApi(machine, /^[^.(]*/.exec(name)?.[0] ?? name), { name, earlier })
      return callApi(machine, api, callAt(site, args))
    },
    parseJson: (text: Value, site: Site) => callApi(machine, globalApi(machine, "JSON.parse"), callAt(site, [text])),
    gap(site: Site, message: string) {
      const { file, start } = spanAt(site)
      machine.noteGap(`${file}:${start}`, site, message)
    },
    fail: (failure: Note) => machine.task.noteFailure(failure),
  }
}
