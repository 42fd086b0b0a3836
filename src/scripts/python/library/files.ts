import type { Site } from "../../../evaluate/domain/code.js"
import { concat } from "../../../evaluate/domain/concat.js"
import { repeated } from "../../../evaluate/domain/items.js"
import { hasTaint, taintsInText } from "../../../evaluate/domain/text-taints.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import { anyOf } from "../../../evaluate/domain/union.js"
import {
  EMPTY_STRING,
  FALSE,
  literal,
  MISSING,
  NULL,
  type ObjectValue,
  SOME_NUMBER,
  SOME_STRING,
  type Value,
} from "../../../evaluate/domain/values.js"
import { charLimits, somePart } from "../../../evaluate/library/text/parts.js"
import { ownCell } from "../../../evaluate/runtime/properties.js"
import { fileNamesOf } from "../../written.js"
import { alternativesOf, slot, slotIn, tuple } from "../runtime/kinds.js"
import type { Arguments, Body, Method, Python, Table, TypeTables } from "../runtime/python.js"
import { joinedPath } from "./paths.js"
import { returns, textAt, textFrom } from "./shared.js"
import { joined, splitAt } from "./splitting.js"

/** A file's content is not model text, unless this script or its caller has written some to it. */
function contentAt(python: Python, path: Value): Value {
  const written = fileNamesOf(path).flatMap((key) => [
    python.process.written.get(key) ?? SOME_STRING,
    ...alternativesOf(refresh(ownCell(python.machine, python.system, `file ${key}`).value)),
  ])
  const tainted = written.filter(hasTaint)
  return tainted.length ? anyOf(tainted) : SOME_STRING
}

function keepContent(python: Python, path: Value, text: Value, site: Site): void {
  const { machine, system } = python
  if (!hasTaint(text)) return
  for (const key of fileNamesOf(path)) {
    const cell = ownCell(machine, system, `file ${key}`)
    machine.state.write(cell, cell.value === MISSING ? text : anyOf([cell.value, text]))
  }
  python.report("file.write", python.argumentsAt(site, [path, text]))
}

export const newFile = (python: Python, site: Site, slots: { path?: Value; content?: Value }): ObjectValue => {
  const file = python.make("file", site, slots)
  if (slots.path) ownCell(python.machine, file, "name").current = slots.path
  return file
}

/** A file in memory keeps its own content. One on the disk keeps what was written through it, to pass on as a whole. */
function write(python: Python, file: ObjectValue, text: Value, site: Site): Value {
  const [path, name] = [slotIn(file, "path"), slotIn(file, "content") ? "content" : "written"]
  const all = concat(slotIn(file, name) ?? "", text)
  python.setSlot(file, name, all)
  if (path) keepContent(python, path, all, site)
  return SOME_NUMBER
}

const contentOf = (python: Python, file: Value): Value =>
  slotIn(file, "content") ?? contentAt(python, slot(file, "path"))

/** JSON that the caller has written is one line, or else no single line of it can be parsed. */
const isOneLine = (text: Value): boolean =>
  hasTaint(text) && taintsInText(text).every(({ origin }) => origin.derivation?.encoding === "json")

export const someLine = (text: Value, { node }: Site): Value =>
  isOneLine(text) ? text : somePart(text, { key: `line @${node.pos}`, on: "part", down: charLimits })

const linesOf = (python: Python, text: Value, site: Site): Value =>
  isOneLine(text) ? python.machine.array([text], site) : splitAt(python, text, literal("\n"), site)

const opening =
  (api: string): Body =>
  (python, args) => {
    const path = textAt(python, args, 0, "file")
    python.report(api, args.with([path, ...args.items.slice(1)]))
    return newFile(python, args, { path })
  }

const someEntry = (): Value => concat(SOME_STRING, "/", SOME_STRING)

/** Reports a call on a path, and gives what `result` makes. */
const reported =
  (api: string, result: (python: Python, path: Value, args: Arguments) => Value = () => NULL): Method =>
  (python, path, args) => {
    python.report(`pathlib.Path.${api}`, args.with([path, ...args.items]))
    return result(python, path, args)
  }

const listed = ({ machine }: Python, _: Value, site: Site): Value => machine.array([repeated(someEntry())], site)

const globbing =
  (api: string): Method =>
  (python, path, args) =>
    reported(api, listed)(python, concat(path, "/", textAt(python, args, 0, "pattern")), args.with([]))

const written = (python: Python, path: Value, args: Arguments): Value => {
  keepContent(python, path, textAt(python, args, 0, "data"), args)
  return SOME_NUMBER
}

const CHANGES = "mkdir touch chmod unlink rmdir symlink_to hardlink_to rename replace copy copy_into move move_into"

/** The methods of a `Path` that reach the disk. */
export const fileMethods = (): Table<Method> => ({
  ...Object.fromEntries(CHANGES.split(" ").map((name) => [name, reported(name, (_, __, args) => args.at(0) ?? NULL)])),
  open: reported("open", (python, path, args) => newFile(python, args, { path })),
  read_text: reported("read_text", contentAt),
  read_bytes: reported("read_bytes", contentAt),
  readlink: reported("readlink", returns(SOME_STRING)),
  write_text: reported("write_text", written),
  write_bytes: reported("write_bytes", written),
  iterdir: reported("iterdir", listed),
  walk: reported("walk", ({ machine }) => machine.unknownObject()),
  glob: globbing("glob"),
  rglob: globbing("rglob"),
})

/** A name in the temporary folder. Python does not check a prefix or a suffix for separators. */
function temporaryPath(python: Python, args: Arguments, api: string): Value {
  const [prefix, suffix] = ["prefix", "suffix"].map((name) =>
    python.text(args.given(Infinity, name) ?? EMPTY_STRING, args),
  )
  const folder = args.given(Infinity, "dir") ?? textFrom("os.tmpdir()")
  const path = concat(joinedPath(python, [folder], args), "/", prefix ?? "", textFrom(`${api}()`), suffix ?? "")
  if (hasTaint(path)) python.report(api, python.argumentsAt(args, [path]))
  return path
}

export const fileFunctions = (): Table<Body> => ({
  ...Object.fromEntries(
    "builtins.open io.open codecs.open gzip.open bz2.open lzma.open aiofiles.open"
      .split(" ")
      .map((api) => [api, opening(api)]),
  ),
  "io.StringIO io.BytesIO": (python, args) => newFile(python, args, { content: textAt(python, args) }),
  "io.TextIOWrapper io.BufferedReader": (_, args) => args.first,
  "os.fdopen": (python, args) =>
    python.typeOf(args.first) === "file" ? args.first : newFile(python, args, { path: SOME_STRING }),
  "os.write": (python, args) => python.invokeMethod(args.first, "write", args.items.slice(1), args),
  "tempfile.gettempdir": returns(textFrom("os.tmpdir()")),
  "tempfile.mkdtemp tempfile.mktemp tempfile.TemporaryDirectory": (python, args) =>
    temporaryPath(python, args, "tempfile.mkdtemp"),
  "tempfile.NamedTemporaryFile tempfile.TemporaryFile": (python, args) =>
    newFile(python, args, { path: temporaryPath(python, args, "tempfile.mkstemp") }),
  "tempfile.mkstemp": (python, args) => {
    const path = temporaryPath(python, args, "tempfile.mkstemp")
    return tuple(python, [newFile(python, args, { path }), path], args)
  },
})

export const fileTypes = (): TypeTables => ({
  file: {
    "read getvalue": (python, file, args) =>
      args.given(0) ? someLine(contentOf(python, file), args) : contentOf(python, file),
    readline: (python, file, args) => someLine(contentOf(python, file), args),
    readlines: (python, file, args) => linesOf(python, contentOf(python, file), args),
    write: (python, file, args) => write(python, file, textAt(python, args), args),
    writelines: (python, file, args) => write(python, file, joined(python, args.first, EMPTY_STRING, args), args),
    "close flush seek truncate reconfigure": returns(NULL),
    "tell fileno": returns(SOME_NUMBER),
    isatty: returns(FALSE),
  },
})
