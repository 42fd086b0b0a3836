import { ALL_CHARS, charsOf } from "../../../evaluate/charset.js"
import type { Site } from "../../../evaluate/domain/code.js"
import { concat, partsOf, textOf } from "../../../evaluate/domain/concat.js"
import { ABSENT, admitsAny, type Constraints, isFinite, NOTHING } from "../../../evaluate/domain/constraints.js"
import type { Derivation } from "../../../evaluate/domain/derivation.js"
import { anyItem, repeated } from "../../../evaluate/domain/items.js"
import { verdict } from "../../../evaluate/domain/outcomes.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import { derive } from "../../../evaluate/domain/taint.js"
import { hasTaint } from "../../../evaluate/domain/text-taints.js"
import { anyOf, mapOptions } from "../../../evaluate/domain/union.js"
import {
  type Item,
  literal,
  SOME_BOOLEAN,
  SOME_STRING,
  stringOf,
  type Taint,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { basename } from "../../../evaluate/library/paths.js"
import { decoded } from "../../../evaluate/library/text/codecs.js"
import { deriveText, structureLimits } from "../../../evaluate/library/text/parts.js"
import { piecesOf } from "../../../evaluate/library/text/split.js"
import { namedOf } from "../../../evaluate/runtime/properties.js"
import { amended } from "../../../util/quick.js"
import { alternativesOf, tuple } from "../runtime/kinds.js"
import type { Body, Method, Python, Table } from "../runtime/python.js"
import { commonPath, isWithin } from "./containment.js"
import { evaluatorFunction, insist, returns, textAt, textFrom } from "./shared.js"

const SLASH = charsOf("/")
const WORKING_FOLDER = textFrom("process.cwd()")
const HOME = textFrom("os.homedir()")

const canStartWith = (known: Constraints, char: string): boolean =>
  !known.absent && admitsAny(known.alphabet, char) && admitsAny(known.first, char)

/** The text where it starts with a slash. It is absent once a test has ruled that out. */
const AS_ABSOLUTE: Derivation = {
  key: "absolute",
  isText: true,
  down: (known) => (canStartWith(known, "/") && !isFinite(known) ? amended(known, { first: SLASH }) : ABSENT),
  up: ({ contained }) => (contained ? { contained } : NOTHING),
}

/** The forms in which a segment is an absolute path. */
function absoluteForms(segment: Value): Value[] {
  const [lead, ...rest] = partsOf(segment)
  if (typeof lead !== "object") return lead?.startsWith("/") ? [segment] : []
  if (lead.kind === "union") return alternativesOf(lead).flatMap((each) => absoluteForms(concat(each, textOf(rest))))
  const absolute = lead.kind === "taint" ? derive(lead, AS_ABSOLUTE) : undefined
  return absolute && !absolute.known.absent ? [textOf([absolute, ...rest])] : []
}

function isSurelyAbsolute(segment: Value): boolean {
  const [lead] = partsOf(segment)
  if (typeof lead !== "object") return lead?.startsWith("/") ?? false
  return lead.kind === "taint" ? lead.known.first === SLASH : lead.kind === "unknown" && /cwd|dir/.test(lead.api ?? "")
}

/** Unlike JavaScript's `path.join`, Python's starts anew at an absolute segment, and leaves `..` in place. */
function joinedPair(folder: Value, segment: Value): Value {
  return mapOptions(segment, (option) => {
    if (isSurelyAbsolute(option) || stringOf(folder) === "") return option
    const separator = stringOf(folder)?.endsWith("/") ? "" : "/"
    return anyOf([concat(folder, separator, option), ...absoluteForms(option)])
  })
}

export function joinedPath(python: Python, segments: readonly Item[], site: Site): Value {
  const texts = segments.flatMap((item) => {
    if (item.kind !== "segment") return python.text(item, site)
    // Segments that repeat can climb together, as none can alone.
    const each = python.text(anyItem([item]), site)
    return [each, each]
  })
  return texts.length ? texts.reduce(joinedPair) : literal(".")
}

const through =
  (name: string) =>
  (python: Python, path: Value, site: Site): Value =>
    evaluatorFunction(python, name, [path], site)

const [resolved, normalized, suffixOf] = [through("path.resolve"), through("path.normalize"), through("path.extname")]

/** The folder of a path that the model does not write keeps its constant parts, so that it can be found again. */
function parentOf(python: Python, path: Value, site: Site): Value {
  return mapOptions(path, (option) => {
    const parts = partsOf(option)
    const last = parts.at(-1)
    const isPlain = !hasTaint(option) && parts.length > 1 && typeof last === "string" && /\/[^/.][^/]*$/.test(last)
    return isPlain
      ? textOf([...parts.slice(0, -1), last.slice(0, last.lastIndexOf("/"))])
      : evaluatorFunction(python, "path.dirname", [option], site)
  })
}

/** A path without its extension is as free as the whole, and one of a few constants only if the whole is. */
function withoutSuffix(path: Value): Value {
  const shortened = (taint: Taint): Taint => {
    const { normalized: isNormal, base } = taint.origin.derivation ?? {}
    return deriveText(taint, { key: "without suffix", normalized: isNormal, base, down: structureLimits })
  }
  return mapOptions(path, (option) => {
    const parts = partsOf(option)
    const last = parts.at(-1) ?? ""
    if (typeof last === "string")
      return textOf([...parts.slice(0, -1), last.replace(/(?<!^|\/)\.\w*$|(?<=^)\.\w+$/, "")])
    return last.kind === "taint" ? textOf([...parts.slice(0, -1), shortened(last)]) : option
  })
}

/** `~/.ssh` becomes an absolute path, although it passed a test for one. */
function withHome(path: Value): Value {
  const down = (known: Constraints): Constraints =>
    canStartWith(known, "~")
      ? amended(structureLimits(known), { first: (known.first ?? ALL_CHARS) | SLASH, rooted: undefined })
      : structureLimits(known)
  return mapOptions(path, (option) => {
    const [lead, ...rest] = partsOf(option)
    if (typeof lead === "string") return /^~(?:\/|$)/.test(lead) ? concat(HOME, lead.slice(1), textOf(rest)) : option
    if (lead?.kind !== "taint" || !canStartWith(lead.known, "~")) return option
    return textOf([deriveText(lead, { key: "expanduser", down, up: structureLimits }), ...rest])
  })
}

const relative = (python: Python, path: Value, folder: Value, site: Site): Value =>
  evaluatorFunction(python, "path.relative", [folder, path], site)

const exists = (python: Python, path: Value, site: Site): Value =>
  evaluatorFunction(python, "fs.existsSync", [path], site)

export function pathAttribute(python: Python, path: Value, name: string, site: Site): Value | undefined {
  const { machine } = python
  switch (name) {
    case "name":
      return basename(path)
    case "stem":
      return withoutSuffix(basename(path))
    case "suffix":
      return suffixOf(python, path, site)
    case "suffixes":
      return machine.array([repeated(suffixOf(python, path, site))], site)
    case "parent":
      return parentOf(python, path, site)
    case "parents": {
      const parents = machine.array([repeated(evaluatorFunction(python, "path.dirname", [path], site))], site)
      python.setSlot(namedOf(machine, parents), "descendant", path)
      return parents
    }
    case "parts":
      return tuple(python, piecesOf(machine, path, literal("/")), site)
    case "anchor":
    case "drive":
    case "root":
      return SOME_STRING
  }
  return undefined
}

/** The methods of a `Path` that only compute. */
export const pathMethods = (): Table<Method> => ({
  resolve: resolved,
  absolute: (python, path, args) => joinedPath(python, [WORKING_FOLDER, path], args),
  expanduser: (_, path) => withHome(path),
  "as_posix __fspath__": (_, path) => path,
  as_uri: (_, path) => concat("file://", path),
  joinpath: (python, path, args) => joinedPath(python, [path, ...args.items], args),
  with_suffix: (python, path, args) => concat(withoutSuffix(path), textAt(python, args)),
  "with_name with_stem": (python, path, args) =>
    concat(parentOf(python, path, args), "/", basename(textAt(python, args))),
  is_absolute: through("path.isAbsolute"),
  is_relative_to: (python, path, args) => verdict(isWithin(python, path, args.first, args)),
  relative_to: (python, path, args) => {
    if (!args.keyword("walk_up")) insist(python, isWithin(python, path, args.first, args), args)
    return relative(python, refresh(path), python.text(args.first, args), args)
  },
  "exists is_file is_dir": exists,
  "is_symlink is_mount is_socket is_fifo samefile match full_match": returns(SOME_BOOLEAN),
  "stat lstat owner group": returns(UNKNOWN),
})

const onPath =
  (run: (python: Python, path: Value, site: Site) => Value): Body =>
  (python, args) =>
    run(python, textAt(python, args, 0, "path"), args)

export const pathFunctions = (): Table<Body> => ({
  "pathlib.Path pathlib.PurePath pathlib.PosixPath pathlib.PurePosixPath pathlib.PureWindowsPath anyio.Path": (
    python,
    args,
  ) => {
    python.hasPaths = true
    return joinedPath(python, args.items, args)
  },
  "os.getcwd pathlib.Path.cwd": returns(WORKING_FOLDER),
  "pathlib.Path.home": returns(HOME),
  "os.path.join": (python, args) => joinedPath(python, args.items, args),
  "os.path.abspath os.path.realpath": onPath(resolved),
  "os.path.normpath": onPath(normalized),
  "os.fspath os.fsencode os.fsdecode os.path.normcase": onPath((_, path) => path),
  "os.path.expanduser": onPath((_, path) => withHome(path)),
  "os.path.expandvars": onPath((_, path) => decoded(path, "variables", "$")),
  "os.path.basename": onPath((_, path) => basename(path)),
  "os.path.dirname": onPath(parentOf),
  "os.path.split": onPath((python, path, site) => tuple(python, [parentOf(python, path, site), basename(path)], site)),
  "os.path.splitext": onPath((python, path, site) =>
    tuple(python, [withoutSuffix(path), suffixOf(python, path, site)], site),
  ),
  "os.path.isabs": onPath(through("path.isAbsolute")),
  "os.path.exists os.path.lexists os.path.isfile os.path.isdir": onPath(exists),
  "os.path.islink os.path.ismount os.path.samefile os.access fnmatch.fnmatch fnmatch.fnmatchcase":
    returns(SOME_BOOLEAN),
  "os.path.getsize os.path.getmtime os.path.getctime os.stat os.lstat shutil.disk_usage mimetypes.guess_type":
    returns(UNKNOWN),
  "os.path.relpath": (python, args) =>
    relative(python, textAt(python, args), python.text(args.at(1, "start") ?? WORKING_FOLDER, args), args),
  "os.path.commonpath": commonPath,
  "shutil.which": (python, args) => evaluatorFunction(python, "bun.which", [textAt(python, args)], args),
})
