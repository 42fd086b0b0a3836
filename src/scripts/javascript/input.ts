import { CallView } from "../../evaluate/call-view.js"
import { taintThrough } from "../../evaluate/domain/heap.js"
import { hasTaint } from "../../evaluate/domain/text-taints.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import { type ApiValue, type Call, constantOf, isCallable, stringOf, type Value } from "../../evaluate/domain/values.js"
import { callBack } from "../../evaluate/library/unknown-calls.js"
import { apiResult } from "../../evaluate/runtime/api-names.js"
import { startJob } from "../../evaluate/runtime/jobs.js"
import { resolved } from "../../evaluate/runtime/settling.js"
import { toText } from "../../evaluate/runtime/to-text.js"
import { amended } from "../../util/quick.js"
import type { ScriptProcess } from "../front-end.js"
import { writtenByCaller } from "../written.js"

// The ways in which a script reads its standard input, and the files that its caller has written.

const STREAM = /^(?:process|bun|Deno)\.stdin$/
const READS_FILE = /^(?:fs|fs-extra|fs\/promises|fs\.promises)\.readFile(?:Sync)?$/
const OTHER_READERS = /^(?:bun\.file\(\)\.(?:text|json)|fs-extra\.readJson(?:Sync)?|Deno\.readTextFile(?:Sync)?)$/
const OPENS_FILE = /^(?:bun\.file|fs\.createReadStream)$/

const namesInput = (file: Value | undefined): boolean =>
  constantOf(file) === 0 ||
  /^\/dev\/(?:stdin|fd\/0)$/.test(stringOf(file) ?? "") ||
  (file?.kind === "api" && file.name === "process.stdin.fd")

const holding = ({ input }: ScriptProcess, api: ApiValue): ApiValue =>
  amended(api, { taint: taintThrough([refresh(input)], "stdin") })

/** The stream holds the input, so that whatever is made of it by calls that are not modelled holds it too. */
export function withInput(process: ScriptProcess, api: ApiValue): Value | undefined {
  // Bun's `console` gives the lines of the input.
  const isStream = STREAM.test(api.name) || (api.name === "console" && /\bof console\b/.test(process.script.text))
  return isStream ? holding(process, api) : undefined
}

/** The calls that give the whole input as it was sent. */
export function readInput(process: ScriptProcess, api: ApiValue, made: Call): Value | undefined {
  const { machine } = process
  const { name } = api
  const [first, listener] = made.args
  const input = (): Value => refresh(process.input)
  if (name === "bun.stdin.text" || name === "get-stdin") return resolved(machine, input())
  if (name === "bun.stdin.json") return resolved(machine, process.parseJson(input(), made))
  if (/^process\.stdin(?:\.\w+\(\))*\.(?:on|once)$/.test(name) && stringOf(first) === "data" && listener) {
    // The chunks are taken for one, so that what the script puts together is the text that was sent.
    startJob(machine, made, () => machine.state.perhaps(() => machine.invoke(listener, [input()], made)))
    return holding(process, amended(api, { name: "process.stdin" }))
  }
  if (!namesInput(first)) return readWrittenFile(process, api, made)
  if (OPENS_FILE.test(name))
    return holding(process, amended(apiResult(api, [], machine.globals), { name: "process.stdin", module: "" }))
  return READS_FILE.test(name) ? delivered(process, name, made, input) : undefined
}

/** Hands over a file's content as the function of this name does: at once, to a callback, or in a promise. */
function delivered({ machine }: ScriptProcess, name: string, made: Call, content: () => Value): Value {
  const callee = made.args.findLast(isCallable)
  if (callee) callBack(machine, { callee }, made, () => [machine.unknownObject(), content()])
  return name.endsWith("Sync") ? content() : resolved(machine, content())
}

/** The calls that give the whole of a file, where the caller has written model text to it. */
function readWrittenFile(process: ScriptProcess, api: ApiValue, made: Call): Value | undefined {
  const { machine } = process
  const { name } = api
  if (!READS_FILE.test(name) && !OTHER_READERS.test(name)) return undefined
  const [path] = name.startsWith("bun.") ? (api.earlier[0] ?? []) : made.args
  const text = path && writtenByCaller(process, toText(machine, path))
  if (!text) return undefined
  // The read is still an effect of the script.
  machine.task.observer?.(new CallView(machine, api, made, hasTaint(path)))
  return delivered(process, name, made, () => (/json/i.test(name) ? process.parseJson(text, made) : refresh(text)))
}
