import type { Part, Text } from "../../evaluate/text.js"
import { outputOrigin } from "../../scripts/shell/sinks.js"
import { flatMap } from "../../util/quick.js"
import { canHold, constantOf, isModel, leadOf, sketch, slotsOf } from "../parts.js"
import type { Reader, Scan } from "../scan.js"
import { noteSavedDownload, printedDownload } from "../shell/downloads.js"
import { runCommand } from "../shell/run.js"
import { shellGuard } from "../shell/splice.js"
import { usePath } from "../sinks/path.js"
import { row, type ApiRow } from "./row.js"

// What the shell front end reports. Its words are already expanded and split, so no shell reads them again.

/** Of all that earlier programs printed, only a download keeps its origin. */
function withOutputs({ memory }: Scan, text: Text): Text {
  return text.map((part): Part =>
    part.kind === "opaque" && part.api?.startsWith("output:")
      ? (memory.downloads.get(part.api) ?? { kind: "opaque" })
      : part,
  )
}

const matters = (text: Text): boolean =>
  text.some((part) => isModel(part) || (part.kind === "opaque" && part.api?.startsWith("download:")))

const startsProgram: Reader = (scan) => {
  const [list, options] = scan.call.arguments
  if (!list || !options) return
  const textsOf = (key: string, holder = options): Text[] =>
    scan.texts(holder.get(key)).map((text) => withOutputs(scan, text))
  const env = options.get("env")
  const variables = new Map(
    flatMap(env.keys(), (key) =>
      textsOf(key, env)
        .filter(matters)
        .map((text) => [key, text] as const),
    ),
  )
  const surroundings = { variables, input: textsOf("input").filter(matters), moves: textsOf("cwd").slice(0, 1) }
  for (const written of scan.wordLists(list)) {
    const command = { words: written.map((word) => withOutputs(scan, word)), redirects: [], input: [] }
    runCommand(scan, command.words, surroundings)
    noteSavedDownload(scan, command)
    const download = printedDownload(command)
    if (download) scan.memory.downloads.set(outputOrigin(scan.call.span), download)
  }
}

const opensFile: Reader = (scan) => {
  const [path, access, content] = scan.call.arguments
  const contents = scan
    .texts(content)
    .map((text) => withOutputs(scan, text))
    .filter(matters)
  for (const text of scan.texts(path).map((each) => withOutputs(scan, each))) {
    if (!leadOf(text).startsWith("/dev/") || constantOf(text) === undefined)
      usePath(scan, text, { access: access?.constant() === "read" ? "read" : "write" })
    if (contents.length && /\w/.test(sketch(text))) scan.memory.written.set(sketch(text), contents)
  }
}

const evaluatesSubscript: Reader = (scan) => {
  for (const text of scan.texts(scan.call.arguments[0]))
    for (const { part, before } of slotsOf(text, "shell"))
      if ((before.includes("[") || canHold(part, "[")) && canHold(part, "$`"))
        scan.expose(scan.act("shell", [[part]]), part, { kind: "subscript" }, shellGuard(part))
}

export const shellScriptApis = (): ApiRow[] => [
  row("shell:program", "*", startsProgram),
  row("shell:file", "*", opensFile),
  row("shell:subscript", "*", evaluatesSubscript),
]
