import { dirname } from "node:path"
import type { Site } from "../../evaluate/domain/code.js"
import { taintsIn } from "../../evaluate/domain/heap.js"
import { anyItem } from "../../evaluate/domain/items.js"
import { taintKey } from "../../evaluate/domain/keys.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import { textShapes } from "../../evaluate/domain/shapes.js"
import { hasTaint } from "../../evaluate/domain/text-taints.js"
import { admitsAny, ALWAYS, isFinite } from "../../evaluate/domain/constraints.js"
import {
  constantOf,
  type Item,
  literal,
  SOME_BOOLEAN,
  SOME_STRING,
  type Taint,
  TRUE,
  type Unknown,
  type Value,
} from "../../evaluate/domain/values.js"
import { beforeEncoding } from "../../evaluate/library/text/codecs.js"
import { spanAt } from "../../evaluate/machine.js"
import { joinText } from "../../evaluate/runtime/to-text.js"
import { traced } from "../../evaluate/runtime/traces.js"
import { locate, movedTo, type Place, projectOf } from "../locate.js"
import { contentOf } from "./files.js"
import { positionals } from "./lookup.js"
import type { Shell } from "./shell.js"
import { reportCommand } from "./sinks.js"
import { parseFile, parseText, type ShellSource } from "./source.js"
import { madeFrom, mapItems, pathShapes } from "./texts.js"

// The ways in which a script runs more shell code in the same shell: functions, `source` and `eval`.

/** A recursion is followed this deep with its own constants. */
const EXACT_RECURSION = 3
const DEEPEST_CALL = 40

/** Runs code that may be running already. A call with the same model text as one around it can do nothing new. */
function enter(shell: Shell, name: string, args: readonly Item[], site: Site, body: (isDeep: boolean) => Value): Value {
  const { calls } = shell.context
  const depth = calls.filter((call) => call.startsWith(`${name}\0`)).length
  const isDeep = depth >= EXACT_RECURSION
  const keysOf = (taints: readonly Taint[]): string => [...new Set(taints.map(taintKey))].sort().join()
  const forms = isDeep
    ? [
        ...new Set(args.map((item, index) => `${Math.min(index, 8)} ${keysOf(taintsIn([item]))}`)),
        keysOf(shell.variables.taints()),
      ]
    : [depth]
  const key = [name, ...forms].join("\0")
  if (calls.length >= DEEPEST_CALL)
    shell.process.gap(site, `Calls are nested more than ${DEEPEST_CALL} deep here, and were not followed further.`)
  else if (!calls.includes(key)) return shell.with({ calls: [...calls, key] }, () => body(isDeep))
  shell.print(madeFrom(taintsIn(args), `call @${site.node.pos}`))
  return SOME_BOOLEAN
}

/** Runs code that `return` ends, with its own positional parameters if there are any. */
function untilReturn(shell: Shell, args: readonly Item[] | undefined, site: Site, body: () => Value): Value {
  const { state, parameters } = shell
  const outer = parameters.value
  if (args) state.write(parameters, shell.machine.array(args, site))
  const returnTo = state.open()
  const status = state.close(returnTo, shell.with({ returnTo, loops: [] }, body))
  if (args) state.write(parameters, outer)
  return status
}

/** `index` is the function's place among the shell's definitions. */
export function callFunction(shell: Shell, index: Value, words: readonly Item[], site: Site): Value {
  const definition = shell.definitions[Number(constantOf(index))]
  if (!definition) return SOME_BOOLEAN
  const { node, source } = definition
  const name = node.name.value
  return enter(shell, name, words, site, (isDeep) => {
    const args = mapItems(words, (word) =>
      isDeep && !hasTaint(word) ? SOME_STRING : traced(word, site, () => `It is passed to \`${name}\``),
    )
    return shell.variables.scoped(() =>
      untilReturn(shell, args, site, () => shell.with({ source }, () => shell.run(node.body))),
    )
  })
}

/** Whether a file could be parsed. One that could not is recorded. */
export function isReadable(shell: Pick<Shell, "process">, { error }: ShellSource): boolean {
  if (error) shell.process.fail({ span: spanAt(error.site), message: `it has a syntax error: ${error.message}` })
  return !error
}

/** Such text is reported where it is run, and whatever else it could do there is the lesser harm. */
const canBeAnyCode = ({ known }: Taint): boolean =>
  !isFinite(known) &&
  [..."';$"].every((char) => admitsAny(known.alphabet, char)) &&
  !(known.shellWord ?? known.singleQuotesEscaped ?? known.backslashed ?? known.safeFor)

/**
 * Runs text that the script has put together. Each part that is not constant is written as a variable, so that the
 * constant code around it is followed. Whether such a part can add code of its own is for the sink to say.
 */
export function runText(shell: Shell, text: Value, site: Site): Value {
  const { variables, state } = shell
  const run = (shape: readonly (string | Taint | Unknown)[]): Value => {
    const code = shape.map((part, index) => {
      if (typeof part === "string") return part
      const name = `__part_${site.node.pos}_${index}`
      const plain = part.kind === "taint" ? beforeEncoding(part, "shell") : undefined
      variables.set(name, plain ?? (part.kind === "taint" && canBeAnyCode(part) ? SOME_STRING : part))
      const before = shape
        .slice(0, index)
        .filter((each) => typeof each === "string")
        .join("")
      const isSingleQuoted = before.replace(/\\.|"(?:\\.|[^"\\])*"|'[^']*'/gs, "").includes("'")
      return isSingleQuoted ? `'"\${${name}}"'` : plain ? `"\${${name}}"` : `\${${name}}`
    })
    const source = parseText(code.join(""), site)
    if (shape.some((part) => typeof part !== "string" && part.kind === "unknown")) variables.forgetSettings()
    if (!source.error) return enter(shell, `eval ${site.node.pos}`, [text], site, () => shell.runSource(source))
    if (!hasTaint(text) && variables.taints().length)
      shell.process.gap(site, "The code that is put together here could not be parsed.")
    return SOME_BOOLEAN
  }
  return shell.machine.forEachOption(text, (option) =>
    state.fork(
      textShapes(option).map((value) => ({ value, condition: ALWAYS })),
      run,
    ),
  )
}

export function evaluate(shell: Shell, words: readonly Item[], site: Site): Value {
  const text = joinText(shell.machine, words, literal(" "))
  if (text.kind !== "literal") reportCommand(shell, [literal("eval"), text], site)
  return runText(shell, text, site)
}

function placeOf(shell: Shell, site: Site): Place {
  const { files, folder, script } = shell.process
  const callers = [...new Set([spanAt(site).file, script.path])]
  const [moved = []] = pathShapes(refresh(shell.folder.value))
  return movedTo({ files, root: projectOf(files, script.path), folder, callers }, moved)
}

/** A file of settings, or one that a tool installs, is not expected in the repository. */
const isShellCode = (path: string): boolean => /\.(?:ba)?sh$/.test(path)

export function source(shell: Shell, words: readonly Item[], site: Site): Value {
  const { process, variables, state } = shell
  const [first, ...args] = words
  if (!first) return TRUE
  const path = anyItem([first])
  const written = contentOf(shell, path)
  const place = placeOf(shell, site)
  const places = [place, { ...place, folder: dirname(spanAt(site).file) }]
  const located = hasTaint(path)
    ? []
    : pathShapes(path).map(
        (shape) => places.map((each) => locate(each, shape)).find(({ found }) => found.length) ?? locate(place, shape),
      )
  const files = [...new Set(located.flatMap(({ found }) => found))].filter(
    (file) => !/(?:^|[\\/])\.env\b[^\\/]*$/.test(file),
  )
  const sources = files
    .flatMap((file) => process.read(file) ?? [])
    .map(parseFile)
    .filter((each) => isReadable(shell, each))
  const inFile = (body: () => Value): Value =>
    enter(shell, `source ${site.node.pos}`, args, site, () =>
      untilReturn(shell, args.length ? args : undefined, site, body),
    )
  if (sources.length)
    return state.fork(
      sources.map((value) => ({ value, condition: ALWAYS })),
      (each) => inFile(() => shell.runSource(each)),
    )

  const missing = located.map((each) => each.missing ?? "").find(isShellCode)
  if (missing && (variables.taints().length || taintsIn([...args, ...positionals(shell)]).length))
    process.gap(site, `Model text is in reach of \`${missing}\`, which could not be found.`)
  if (!missing) reportCommand(shell, [literal("source"), ...words], site)
  if (written !== SOME_STRING) reportCommand(shell, [literal("eval"), written], site)
  return inFile(() => runText(shell, written, site))
}
