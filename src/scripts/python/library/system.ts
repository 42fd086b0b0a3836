import { basename } from "node:path"
import type { Site } from "../../../evaluate/domain/code.js"
import { concat } from "../../../evaluate/domain/concat.js"
import { taintThrough } from "../../../evaluate/domain/heap.js"
import { hasTaint } from "../../../evaluate/domain/text-taints.js"
import { FALSE, literal, NULL, SOME_STRING, stringOf, UNKNOWN, type Value } from "../../../evaluate/domain/values.js"
import { entryOf } from "../../../evaluate/runtime/members.js"
import { initProperty, ownKeys } from "../../../evaluate/runtime/properties.js"
import { amended } from "../../../util/quick.js"
import { apiNameOf, attributesOf } from "../runtime/kinds.js"
import type { Arguments, Body, Python, Table } from "../runtime/python.js"
import { setItem } from "../runtime/subscripts.js"
import { entryOr } from "./dicts.js"
import { parseData } from "./encodings.js"
import { newFile, someLine } from "./files.js"
import { REGEX_FLAGS } from "./regexes.js"
import { raise, textAt, textFrom } from "./shared.js"

// The script's ways in, and the calls that start a program or run code.

export function setUpSystem(python: Python, site: Site): void {
  const { machine, process, system } = python
  const input = newFile(python, site, { content: process.input })
  initProperty(machine, input, "buffer", input)
  const variables = amended(machine.object(site, Object.fromEntries(process.variables)), {
    spread: python.api("os.environ"),
  })
  const script = concat(textFrom("__dirname"), `/${basename(process.script.path)}`)
  const state = {
    "sys.argv": machine.array([script, ...process.arguments], site),
    "sys.path": machine.array([SOME_STRING], site),
    "sys.stdin": input,
    "os.environ": variables,
  }
  for (const [name, value] of Object.entries(state)) initProperty(machine, system, name, value)
}

export const systemValue = (python: Python, name: string, site: Site): Value =>
  entryOf(python.machine, python.system, name, site)

const LOWER_CASE = "abcdefghijklmnopqrstuvwxyz"
const DIGITS = "0123456789"

export const systemConstants = (): Table<Value> => ({
  "os.sep os.path.sep": literal("/"),
  "os.pardir os.path.pardir": literal(".."),
  "os.curdir os.path.curdir": literal("."),
  "os.pathsep": literal(":"),
  "os.linesep": literal("\n"),
  "os.devnull": literal("/dev/null"),
  "sys.executable": literal("python3"),
  "typing.TYPE_CHECKING": FALSE,
  "string.ascii_lowercase": literal(LOWER_CASE),
  "string.ascii_uppercase": literal(LOWER_CASE.toUpperCase()),
  "string.ascii_letters": literal(LOWER_CASE + LOWER_CASE.toUpperCase()),
  "string.digits": literal(DIGITS),
  "string.hexdigits": literal(`${DIGITS}abcdefABCDEF`),
  "string.whitespace": literal(" \t\n\r\v\f"),
  "string.punctuation": literal("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"),
  ...Object.fromEntries(Object.entries(REGEX_FLAGS).map(([names, bit]) => [names, literal(bit)])),
})

const reportAs = (python: Python, api: Value | undefined, args: Arguments): Value =>
  python.report(apiNameOf(api) ?? "", args)

/** A program inherits the script's environment, with whatever model text is in it. */
const startsProgram: Body = (python, args, [api]) => {
  const variables = systemValue(python, "os.environ", args)
  if (args.given(Infinity, "env") || variables.kind !== "object" || !ownKeys(variables).length)
    return reportAs(python, api, args)
  const withVariables = python.argumentsAt(args, args.items, { env: variables })
  if (args.keywords && withVariables.keywords)
    python.invokeMethod(attributesOf(withVariables.keywords), "update", [attributesOf(args.keywords)], args)
  return reportAs(python, api, withVariables)
}

/** Code that the model writes can call every function that it is handed, with any argument. */
const runsCode: Body = (python, args, [api]) => {
  const source = textAt(python, args, 0, "source")
  python.report(apiNameOf(api) ?? "", args.with([source]))
  if (!hasTaint(source) && stringOf(source) !== undefined)
    python.process.gap(args, "This code is held in a string, and was not followed.")
  return python.report("builtins.code", args.with([source, ...args.items.slice(1)]))
}

/** A name that is not constant may be that of one of the project's modules, which was then not read. */
const importsModule: Body = (python, args, [api]) =>
  python.machine.forEachOption(textAt(python, args, 0, "name"), (name) => {
    const constant = stringOf(name)
    const isWhole = apiNameOf(api) !== "builtins.__import__" || args.at(3, "fromlist") !== undefined
    if (constant) return python.semantics.importModule(python, isWhole ? constant : constant.replace(/\..*/, ""), args)
    reportAs(python, api, args.with([name]))
    return hasTaint(name) ? UNKNOWN : computedImport(python)
  })

const computedImport = (python: Python): Value =>
  amended(python.api("importlib.module"), { unresolved: "a computed import" })

const PROCESS_STARTERS = `subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen
  subprocess.getoutput subprocess.getstatusoutput os.system os.popen asyncio.create_subprocess_shell
  asyncio.create_subprocess_exec`

export const systemFunctions = (): Table<Body> => ({
  [PROCESS_STARTERS]: startsProgram,
  "builtins.eval builtins.exec": runsCode,
  "builtins.compile": (python, args) => textAt(python, args, 0, "source"),
  "importlib.import_module builtins.__import__": importsModule,
  "importlib.util.module_from_spec runpy.run_path runpy.run_module": (python, args, [api]) => {
    reportAs(python, api, args)
    return computedImport(python)
  },
  "yaml.load yaml.unsafe_load yaml.full_load": (python, args, [api]) => {
    reportAs(
      python,
      api,
      args.with([
        python.typeOf(args.first) === "file" ? python.invokeMethod(args.first, "read", [], args) : args.first,
        ...args.items.slice(1),
      ]),
    )
    return parseData(python, args, [])
  },
  "os.getenv": (python, args) =>
    entryOr(python, systemValue(python, "os.environ", args), args.first, args.at(1, "default") ?? NULL, args),
  "os.putenv": (python, args) => (
    setItem(python, systemValue(python, "os.environ", args), args.first, args.at(1) ?? UNKNOWN, args),
    NULL
  ),
  "builtins.input getpass.getpass click.prompt typer.prompt": (python, args) =>
    someLine(python.invokeMethod(systemValue(python, "sys.stdin", args), "read", [], args), args),
  "fileinput.input click.get_text_stream click.get_binary_stream": (python, args) =>
    systemValue(python, "sys.stdin", args),
  "sys.exit builtins.exit builtins.quit os._exit os.abort": (python, args) =>
    raise(python, args, taintThrough(args.items, "exit")),
})
