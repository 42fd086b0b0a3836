import { posix } from "node:path"
import { amended, flatMap } from "../../util/quick.js"
import { ALL_CHARS, charsOf } from "../charset.js"
import { asNormalized, concat, isNormalized, partsOf, textOf } from "../domain/concat.js"
import { admitsAny, type Constraints, isFinite, NOTHING } from "../domain/constraints.js"
import type { Derivation } from "../domain/derivation.js"
import { judge, MAYBE, type Outcomes, verdict } from "../domain/outcomes.js"
import { mapTaints } from "../domain/refresh.js"
import { type FlatPart, outlineOfShape, textShapes } from "../domain/shapes.js"
import { narrowing } from "../domain/taint.js"
import { hasTaint, taintsInText } from "../domain/text-taints.js"
import { allOf, anyOf, mapOptions } from "../domain/union.js"
import {
  type Call,
  literal,
  NULL,
  SOME_STRING,
  stringOf,
  type Taint,
  UNDEFINED,
  type Unknown,
  type Value,
} from "../domain/values.js"
import type { Machine } from "../machine.js"
import { resolved } from "../runtime/settling.js"
import { joinText, toText } from "../runtime/to-text.js"
import { firstText, type Functions } from "./arguments.js"
import { decoded } from "./text/codecs.js"
import { charLimits, deriveText, somePart, structureLimits } from "./text/parts.js"
import { startsWith } from "./text/tests.js"

const SLASH = charsOf("/")
const CONTAINED: Constraints = { contained: true }
/** What a contained path shows of a name that was joined to a folder. By itself, that name may still be absolute. */
const STAYS_BELOW: Constraints = { noParentSegment: true }
/** Marks the start of each argument of `resolve`, where an absolute path takes over. */
const NEW_ARGUMENT = "\uE000"

/** A folder that is not constant keeps the name of its source, which tells a project's root from any other text. */
const someFolder = (path: Value): Unknown => {
  const [lead] = textShapes(path)[0]?.filter((part) => typeof part !== "string") ?? []
  return lead?.kind === "unknown" && lead.api ? lead : amended(SOME_STRING, { api: "process.cwd()" })
}

const NORMALIZED: Derivation = {
  key: "normalize",
  normalized: true,
  down: structureLimits,
  // `/../x` normalizes to `/x`, and still climbs once it is joined to a folder.
  up: (known) =>
    isFinite(known)
      ? CONTAINED
      : amended(structureLimits(known), { noParentSegment: undefined, climbsOnlyIfAbsolute: known.noParentSegment }),
}

/** Normalizing under `/` leaves no `..`, as the root is its own parent. */
const UNDER_ROOT: Derivation = {
  key: "under root",
  down: (known) => amended(structureLimits(known), { noParentSegment: true }),
}

const BELOW_HERE: Derivation = {
  key: "below here",
  normalized: true,
  down: (known) => {
    // Normalizing brings a later segment to the front in `./-x`, `/-x` and `a/../-x`.
    const { first = ALL_CHARS, alphabet, noParentSegment } = known
    const mayMove =
      admitsAny(alphabet, "/") && (admitsAny(first, "./") || (admitsAny(alphabet, ".") && !noParentSegment))
    return amended(structureLimits(known), { first: (mayMove ? ALL_CHARS : first) & ~SLASH })
  },
  up: ({ alphabet, contained, noParentSegment }) => ({ alphabet, noParentSegment: noParentSegment ?? contained }),
}

function normalized(path: Value): Value {
  return mapOptions(path, (option) => {
    const constant = stringOf(option)
    if (constant !== undefined) return literal(posix.normalize(constant))
    if (option.kind === "taint") return deriveText(option, NORMALIZED)
    const [lead, ...rest] = partsOf(option)
    // `join(".", name)` is `name`, which may start with a dash.
    if (lead === "./" && rest.length === 1 && typeof rest[0] === "object" && rest[0].kind === "taint")
      return deriveText(rest[0], BELOW_HERE)
    return asNormalized(
      typeof lead === "string" && /^\/+$/.test(lead)
        ? mapTaints(option, (taint) => deriveText(taint, UNDER_ROOT))
        : option,
    )
  })
}

function canLeave(known: Constraints, before: string, after: string): boolean {
  const startsArgument = before.endsWith(NEW_ARGUMENT)
  if (startsArgument && admitsAny(known.alphabet, "/") && admitsAny(known.first, "/") && !known.rooted) return true
  if (known.noParentSegment || !admitsAny(known.alphabet, ".")) return false
  const isWholeSegment = (startsArgument || before.endsWith("/")) && /^[/\uE000]/.test(after)
  return admitsAny(known.alphabet, "/") || (isWholeSegment && admitsAny(known.first, "."))
}

/** The arguments of `resolve` as one path, with `*` for model text and the source of each unknown part. */
const sketchOf = (parts: readonly FlatPart[]): string =>
  parts
    .map((part) => (typeof part === "string" ? part : part.kind === "unknown" ? (part.api ?? "?") : "*"))
    .join("")
    .replaceAll(NEW_ARGUMENT, "/")
    .slice(1)

/** The first piece of a split at `/`, where the whole may start with one. */
const isFirstSegment = ({ origin, parent }: Taint): boolean =>
  origin.derivation?.key === "first" &&
  parent?.origin.derivation?.key === "split /" &&
  admitsAny(parent.parent?.known.first, "/")

function resolvedPart(taint: Taint, shape: readonly FlatPart[], index: number, shown: Constraints): Taint {
  const [before, after] = [outlineOfShape(shape.slice(0, index)), outlineOfShape(shape.slice(index + 1))]
  // The first piece of `"/etc".split("/")` is empty, so the pieces make an absolute path again when they are joined.
  const mayBeEmptyStart = ({ truthy, first, isNot }: Constraints): boolean =>
    before.endsWith(NEW_ARGUMENT) &&
    after.startsWith("/") &&
    isFirstSegment(taint) &&
    !truthy &&
    first === undefined &&
    !isNot?.includes("")
  const down = (known: Constraints): Constraints =>
    amended(structureLimits(known), {
      alphabet: known.alphabet && known.alphabet | SLASH,
      first: SLASH,
      noParentSegment: undefined,
      noLeadingParent: undefined,
      rooted: undefined,
      contained: known.contained ?? (canLeave(known, before, after) || mayBeEmptyStart(known) ? undefined : true),
    })
  const up = (known: Constraints): Constraints =>
    known.contained || known.rooted || isFinite(known) ? shown : { alphabet: known.alphabet }
  const base = before.length > NEW_ARGUMENT.length ? sketchOf(shape) : taint.origin.derivation?.base
  return deriveText(taint, {
    key: `resolve ${before} ${after} ${base ?? ""} ${shown === CONTAINED}`,
    normalized: true,
    on: "resolved-path",
    base,
    down,
    up,
  })
}

/** Any model text among the segments can decide the whole result, so each stands for it. */
function absolute(segments: Value): Value {
  const shapes = textShapes(segments)
  // If an argument also starts a segment in another shape, as with Python's `join`, a test covers an absolute value too.
  const starting = flatMap(shapes, (shape) =>
    flatMap(shape, (part, index) =>
      typeof part !== "string" && part.kind === "taint" && outlineOfShape(shape.slice(0, index)).endsWith(NEW_ARGUMENT)
        ? [part.origin.argument]
        : [],
    ),
  )
  const shownOf = ({ origin }: Taint): Constraints => (starting.includes(origin.argument) ? CONTAINED : STAYS_BELOW)
  const results = flatMap(shapes, (shape) =>
    flatMap(shape, (part, index) =>
      typeof part !== "string" && part.kind === "taint" ? resolvedPart(part, shape, index, shownOf(part)) : [],
    ),
  )
  if (results.length) return allOf(results)
  const constant = stringOf(segments)?.split(NEW_ARGUMENT).slice(1)
  if (constant?.some((segment) => segment.startsWith("/"))) return literal(posix.resolve(...constant))
  const tail = partsOf(segments).at(-1)
  const rest = typeof tail === "string" ? tail.replaceAll(NEW_ARGUMENT, "/").replace(/\/$/, "") : ""
  return asNormalized(concat(someFolder(segments), rest))
}

/** Any segment but a string has thrown by the time that the call returns. */
function joined(machine: Machine, { args, items }: Call, separator: string): Value {
  const text = joinText(machine, items, literal(separator))
  for (const value of args) if (value.kind === "taint") machine.state.assume(narrowing(value, { type: "string" }))
  return text
}

export const resolvedPath = (machine: Machine, call: Call): Value =>
  absolute(concat(NEW_ARGUMENT, joined(machine, call, NEW_ARGUMENT)))

const realPath = (machine: Machine, call: Call): Value => absolute(concat(NEW_ARGUMENT, firstText(machine, call)))

function relative(machine: Machine, call: Call): Value {
  const [from, to] = [firstText(machine, call), toText(machine, call.args[1] ?? UNDEFINED)]
  const isRootChosen = (taint: Taint): boolean =>
    taintsInText(from).some(({ origin }) => origin.argument === taint.origin.argument)
  const isJoined = to.kind === "text" && !hasTaint(to.parts[0] ?? "")
  const down = (known: Constraints): Constraints => {
    const contained = known.contained ?? (isJoined ? known.noParentSegment : undefined)
    return amended(charLimits(known), { first: ALL_CHARS & ~SLASH, contained })
  }
  const shown = isJoined ? STAYS_BELOW : CONTAINED
  const up = (known: Constraints): Constraints =>
    known.contained ||
    known.noLeadingParent ||
    known.noParentSegment ||
    (isFinite(known) && !known.oneOf?.includes("..")) ||
    !admitsAny(known.first, ".")
      ? shown
      : NOTHING
  const parts = taintsInText(to).map((taint) =>
    deriveText(
      taint,
      isRootChosen(taint)
        ? { key: "relative to itself", down }
        : { key: `relative ${isJoined}`, normalized: true, on: "resolved-path", down, up },
    ),
  )
  return parts.length ? allOf(parts) : SOME_STRING
}

const BASENAME: Derivation = {
  key: "basename",
  on: "part",
  down: (known) => {
    const { alphabet = ALL_CHARS, first, noParentSegment, contained } = known
    return amended(structureLimits(known), {
      alphabet: alphabet & ~SLASH,
      first: alphabet & SLASH ? undefined : first,
      noParentSegment: noParentSegment ?? contained,
      contained: undefined,
    })
  },
}

export function basename(path: Value, suffix?: Value): Value {
  return mapOptions(path, (option) => {
    const constant = stringOf(option)
    if (constant !== undefined) return literal(posix.basename(constant, stringOf(suffix)))
    const parts = partsOf(option)
    const last = parts.findLastIndex((part) => typeof part === "string" && part.includes("/"))
    const name = parts
      .slice(Math.max(last, 0))
      .map((part) =>
        typeof part === "string" ? part.slice(part.lastIndexOf("/") + 1) : part.kind === "unknown" ? SOME_STRING : part,
      )
    const [end, cut] = [name.at(-1), stringOf(suffix)]
    if (typeof end === "string" && cut && end.endsWith(cut)) name[name.length - 1] = end.slice(0, -cut.length)
    return mapTaints(textOf(name), (taint) => deriveText(taint, BASENAME))
  })
}

function dirname(path: Value): Value {
  return mapOptions(path, (option) => {
    const constant = stringOf(option)
    if (constant !== undefined) return literal(posix.dirname(constant))
    if (!taintsInText(option).length) return someFolder(option)
    if (option.kind !== "taint") {
      const tail = partsOf(option).at(-1)
      const shorter =
        typeof tail === "string" && tail.includes("/")
          ? textOf([...partsOf(option).slice(0, -1), tail.slice(0, tail.lastIndexOf("/"))])
          : option
      return isNormalized(option) ? asNormalized(shorter) : shorter
    }
    const { normalized, base } = option.origin.derivation ?? {}
    return deriveText(option, {
      key: "dirname",
      normalized,
      base,
      down: structureLimits,
      up: (known) => (known.contained || isFinite(known) ? CONTAINED : NOTHING),
    })
  })
}

function extname(path: Value): Value {
  const down = (known: Constraints): Constraints =>
    amended(BASENAME.down(known), { first: charsOf("."), noParentSegment: true })
  return mapOptions(path, (option) =>
    option.kind === "literal"
      ? literal(posix.extname(String(option.value)))
      : somePart(option, { key: "extname", on: "part", down }),
  )
}

function parse(machine: Machine, call: Call): Value {
  const path = firstText(machine, call)
  return machine.object(call, {
    dir: dirname(path),
    base: basename(path),
    name: basename(path, extname(path)),
    ext: extname(path),
    root: SOME_STRING,
  })
}

/** The result of `resolve` is absolute whatever went in, and nothing follows from seeing that. */
const isAbsolute = (path: Value, call: Call): Outcomes =>
  judge(path, (option) =>
    option.kind === "taint" && option.known.first === SLASH ? MAYBE : startsWith(option, literal("/"), call),
  )

export const pathFunctions = (): Functions => ({
  "path.join": (machine, call) => normalized(joined(machine, call, "/")),
  "path.normalize": (machine, call) => normalized(firstText(machine, call)),
  "path.resolve": resolvedPath,
  "path.relative": relative,
  "path.basename": (machine, call) => basename(firstText(machine, call), call.args[1]),
  "path.dirname": (machine, call) => dirname(firstText(machine, call)),
  "path.extname": (machine, call) => extname(firstText(machine, call)),
  "path.parse": parse,
  "path.isAbsolute": (machine, call) => verdict(isAbsolute(firstText(machine, call), call)),
  "fs.realpathSync fs.realpathSync.native fs-extra.realpathSync": realPath,
  "fs/promises.realpath fs.promises.realpath fs.realpath fs-extra.realpath": (machine, call) =>
    resolved(machine, realPath(machine, call)),
  "bun.which which.sync": (machine, call) => anyOf([concat(SOME_STRING, "/", firstText(machine, call)), NULL]),
  "url.fileURLToPath bun.fileURLToPath": (machine, call) => decoded(firstText(machine, call), "%", "%"),
})
