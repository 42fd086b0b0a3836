import type { Site } from "../../evaluate/domain/code.js"
import { forEachReachable, taintsIn, taintThrough } from "../../evaluate/domain/heap.js"
import { flatItems, isFixed } from "../../evaluate/domain/items.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import { anyOf } from "../../evaluate/domain/union.js"
import {
  type ApiValue,
  type Call,
  constantOf,
  isCallable,
  SOME_NUMBER,
  SOME_STRING,
  stringOf,
  TRUE,
  UNDEFINED,
  type Value,
} from "../../evaluate/domain/values.js"
import { callUnknown } from "../../evaluate/library/unknown-calls.js"
import type { Machine } from "../../evaluate/machine.js"
import { apiResult } from "../../evaluate/runtime/api-names.js"
import { entriesOf, itemsOf } from "../../evaluate/runtime/iteration.js"
import { getMember } from "../../evaluate/runtime/members.js"
import { amended } from "../../util/quick.js"
import type { ScriptProcess } from "../front-end.js"
import { type CommandLine, leadOf, readCommandLine } from "../options.js"
import { newCommand } from "./commander.js"
import { camelCase, type Declared, grammarOf, valueOf } from "./declared.js"

// The option parsers that take their whole description at once.

/** Parsers that read `process.argv` by themselves, and of which nothing else is modelled. */
const READS_ARGUMENTS =
  /^(?:yargs|cac|sade|meow|citty|cleye|arg|clipanion|command-line-args|nopt|argparse|@oclif\/core|commander)(?:\/(?!helpers)|$)/

const field = (machine: Machine, holder: Value | undefined, key: string, site: Site): Value =>
  holder?.kind === "object" ? getMember(machine, holder, key, site) : UNDEFINED

/** The constants in a string or in a list of them. */
const namesIn = (machine: Machine, value: Value, site: Site): string[] =>
  (value.kind === "array" ? flatItems(itemsOf(machine, value, site)) : [value]).flatMap((item) => stringOf(item) ?? [])

/** The words in a list, where their number is known. */
function wordsIn(process: ScriptProcess, list: Value | undefined, site: Site): readonly Value[] | undefined {
  const items =
    !list || list === UNDEFINED
      ? process.arguments
      : list.kind === "array"
        ? itemsOf(process.machine, list, site)
        : undefined
  return items && isFixed(items) ? items.map((item) => refresh(item)) : undefined
}

/** The entries of a table such as `{ output: { type: "string", short: "o" } }`. */
function declaredIn(machine: Machine, table: Value, site: Site): Declared[] {
  return (table.kind === "object" ? entriesOf(machine, table, site) : []).flatMap(({ key, value }) => {
    const name = stringOf(key)
    return name === undefined ? [] : declaredAs(machine, name, value, site)
  })
}

function declaredAs(machine: Machine, key: string, settings: Value, site: Site): Declared {
  const read = (name: string): Value => field(machine, settings, name, site)
  const type = stringOf(read("type"))
  const choices = read("choices")
  return {
    key,
    names: [key, ...namesIn(machine, read("short"), site), ...namesIn(machine, read("alias"), site)],
    takesValue: type !== "boolean" && type !== "count",
    isList: constantOf(read("multiple")) === true || constantOf(read("array")) === true || type === "array",
    fallback: read("default"),
    convert: (text) =>
      type === "number"
        ? SOME_NUMBER
        : choices.kind === "array"
          ? anyOf(flatItems(itemsOf(machine, choices, site)))
          : text,
  }
}

/** The options of a command line by name. One that is not declared has the name that it is written with. */
function optionsObject(
  machine: Machine,
  line: CommandLine,
  declared: readonly Declared[],
  isOpen: boolean,
  site: Site,
): Value & { kind: "object" } {
  const written = isOpen ? line.options.map(({ name }) => name.replace(/^-+/, "")) : []
  const others = written
    .filter((key) => !declared.some(({ names }) => names.includes(key)))
    .map((key): Declared => ({ key, names: [key], takesValue: true }))
  const entries = [...declared, ...others].flatMap((option) => {
    const value = valueOf(machine, line, option, site)
    return option.names.flatMap((name) => [name, camelCase(name)]).map((name) => [name, value] as const)
  })
  const object = machine.object(site, Object.fromEntries(entries))
  if (isOpen && line.injected) object.others.current = anyOf([line.injected, TRUE])
  return object
}

function parseArgs(process: ScriptProcess, made: Call): Value | undefined {
  const { machine } = process
  const [config] = made.args
  const table = field(machine, config, "options", made)
  const words = wordsIn(process, field(machine, config, "args", made), made)
  if (!words || (table.kind !== "object" && table !== UNDEFINED)) return undefined
  const declared = declaredIn(machine, table, made)
  const line = readCommandLine(words, grammarOf(declared))
  const values = optionsObject(
    machine,
    line,
    declared,
    constantOf(field(machine, config, "strict", made)) === false,
    made,
  )
  return machine.object(made, {
    values,
    positionals: machine.array(line.operands, made),
    tokens: taintThrough(words, "tokens") ?? SOME_STRING,
  })
}

/** minimist and yargs take any option, and give it the next word unless that starts with a dash. */
function parseLoosely(machine: Machine, words: readonly Value[], declared: readonly Declared[], site: Site): Value {
  const isSwitch = (name: string): boolean =>
    declared.some(({ names, takesValue }) => !takesValue && names.includes(name.replace(/^-+/, "")))
  const takesValue = (name: string, next: Value | undefined): boolean =>
    next !== undefined && !isSwitch(name) && !leadOf(next).startsWith("-")
  const line = readCommandLine(words, { takesValue, refusesDashedValues: true })
  const object = optionsObject(machine, line, declared, true, site)
  object.properties.set("_", machine.state.cell(machine.array(line.operands, site)))
  return object
}

function minimist(process: ScriptProcess, made: Call): Value | undefined {
  const { machine } = process
  const [list, settings] = made.args
  const words = wordsIn(process, list, made)
  const read = (name: string): Value => field(machine, settings, name, made)
  const keysOf = (name: string): string[] =>
    read(name).kind === "object" ? entriesOf(machine, read(name), made).flatMap(({ key }) => stringOf(key) ?? []) : []
  const switches = namesIn(machine, read("boolean"), made)
  const groups = keysOf("alias").map((key) => [
    key,
    ...namesIn(machine, field(machine, read("alias"), key, made), made),
  ])
  const singles = [...switches, ...keysOf("default")].filter((key) => !groups.flat().includes(key)).map((key) => [key])
  const declared = [...groups, ...singles].map((names): Declared => ({
    key: names[0] ?? "",
    names,
    takesValue: !names.some((name) => switches.includes(name)),
    fallback: names.map((name) => field(machine, read("default"), name, made)).find((value) => value !== UNDEFINED),
  }))
  // With `boolean: true`, it is not known here which words are values.
  return words && read("boolean") !== TRUE ? parseLoosely(machine, words, declared, made) : undefined
}

/** What a chain of yargs gives at its end, unless it has commands or callbacks, which are not modelled. */
export function parsedByYargs(process: ScriptProcess, { name, module, earlier }: ApiValue): Value | undefined {
  const { machine, script } = process
  const site = script.site(0, 0)
  if (name === "zx.argv") return parseLoosely(machine, process.arguments, [], site)
  if (!/^yargs(?:\/yargs)?$/.test(module) || !/\.(?:argv|parse(?:Sync|Async)?\(\))$/.test(name)) return undefined
  const methods = Array.from(name.matchAll(/(\w*)\(\)/g), ([, method = ""]) => method)
  const isPlain = methods.every((method) =>
    /^(?:yargs|options?|usage|help|version|strict\w*|demand\w*|scriptName|example|epilog\w*|parse\w*)$/.test(method),
  )
  if (!isPlain || !name.includes(".option") || earlier.flat().some(isCallable)) return argumentsIn(process, site)
  const declared = earlier.flatMap(([first = UNDEFINED, second = UNDEFINED], index) => {
    if (!methods[index]?.startsWith("option")) return []
    return stringOf(first) === undefined
      ? declaredIn(machine, first, site)
      : declaredAs(machine, stringOf(first) ?? "", second, site)
  })
  return parseLoosely(
    machine,
    process.arguments.map((word) => refresh(word)),
    declared,
    site,
  )
}

/** An object in which any of the arguments may stand anywhere. */
const argumentsIn = (process: ScriptProcess, site: Site): Value =>
  taintThrough(process.arguments, `arguments @${site.node.pos}`) ?? process.machine.unknownObject()

function reachesFunction({ items }: Call): boolean {
  let found = false
  forEachReachable(items, (value) => void (found ||= isCallable(value)))
  return found
}

export function parseOptions(process: ScriptProcess, api: ApiValue, made: Call): Value | undefined {
  const { machine } = process
  const { name, module } = api
  if (/^(?:commander|@commander-js\/extra-typings)\.(?:Command|createCommand)$/.test(name))
    return newCommand(process, made.args[0])
  if (name === "yargs/helpers.hideBin" && made.args[0]?.kind === "array")
    return machine.array(made.args[0].items.value.slice(2), made)
  const exact =
    name === "util.parseArgs"
      ? parseArgs(process, made)
      : /^(?:minimist|mri|yargs-parser)$/.test(name)
        ? minimist(process, made)
        : undefined
  if (exact ?? (!READS_ARGUMENTS.test(module) && name !== "util.parseArgs")) return exact
  const holdsCode = reachesFunction(made)
  // A call that only describes the options must leave its own arguments, such as a list of choices, as they are.
  const describes = /^(?:commander|yargs)\b/.test(module) && !name.includes(".parse") && !holdsCode
  if (describes) return apiResult(api, made.args, machine.state.cell(UNDEFINED))
  const taint = taintThrough(process.arguments, "arguments")
  const result = callUnknown(machine, {
    api: amended(api, { taint }),
    made,
    taints: taintsIn([...made.items, ...process.arguments]),
    holdsCode,
  })
  return (name.includes(".parse") ? parsedByYargs(process, result) : undefined) ?? result
}
