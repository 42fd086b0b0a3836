import { amended, flat, flatMap } from "../../../util/quick.js"
import { ALL_CHARS, type CharSet, charsOf, NO_CHARS } from "../../charset.js"
import type { Site } from "../../domain/code.js"
import { concat, textOf } from "../../domain/concat.js"
import { admitsAny, type Constraints, isFinite, meet, NOTHING } from "../../domain/constraints.js"
import { textShapes } from "../../domain/shapes.js"
import { spend } from "../../domain/steps.js"
import { taintsInText } from "../../domain/text-taints.js"
import { anyOf, mapOptions } from "../../domain/union.js"
import { isCallable, literal, SOME_NUMBER, SOME_STRING, stringOf, type Taint, type Value } from "../../domain/values.js"
import { WIDENS_AT } from "../../limits.js"
import { type Machine, spanAt } from "../../machine.js"
import { toText } from "../../runtime/to-text.js"
import { runnable } from "../patterns/run.js"
import { isAnchored, summarize } from "../patterns/summary.js"
import { nodesIn, patternOf } from "../patterns/syntax.js"
import { certainWords, isExact, outlines, START } from "../patterns/words.js"
import { groupsOf } from "./matching.js"
import { charLimits, deriveText, mapParts, somePart, structureLimits } from "./parts.js"

/** What a replacement is sure to find, and what it may touch. */
interface Search {
  readonly source: string
  readonly words: readonly string[]
  /** The characters of which it leaves none. */
  readonly removed: CharSet
  readonly touched: CharSet
  readonly isGlobal: boolean
  readonly isAnchored: boolean
  readonly repeats: boolean
  /** It finds one of a few constants, such as `www.`. */
  readonly isConstant: boolean
  /** It may find the empty text, and so insert its replacement anywhere. */
  readonly canBeEmpty: boolean
}

const MATCH = "$&"

const QUOTE = charsOf("'")
const BACKSLASH = charsOf("\\")
const SINGLE_QUOTE_ESCAPES = new Set([String.raw`'\''`, `'"'"'`])

function searchFor(pattern: Value, all: boolean): Search {
  const parsed = pattern.kind === "regex" ? patternOf(pattern) : undefined
  const constant = stringOf(pattern)
  const words = parsed ? certainWords(parsed.root, parsed.flags) : constant ? [constant] : []
  const isGlobal = all || Boolean(parsed?.flags.includes("g"))
  return {
    source: pattern.kind === "regex" ? pattern.pattern : (constant ?? ""),
    words,
    removed: isGlobal ? charsOf(words.filter((word) => word.length === 1 && word < START).join("")) : NO_CHARS,
    touched: parsed
      ? summarize(parsed.root, parsed.flags).alphabet
      : constant === undefined
        ? ALL_CHARS
        : charsOf(constant),
    isGlobal,
    canBeEmpty: parsed ? summarize(parsed.root, parsed.flags).canBeEmpty : !constant,
    isConstant: parsed ? outlines(parsed.root, parsed.flags).every(isExact) : constant !== undefined,
    isAnchored:
      parsed?.root.alternatives.every((each) => isAnchored(each, "start") || isAnchored(each, "end")) ?? false,
    repeats:
      parsed !== undefined &&
      [...nodesIn(parsed.root)].some((node) => node.type === "Quantifier" && node.max === Infinity),
  }
}

/** The limits after a replacement that escapes what it finds, if this is one. */
function escaped(known: Constraints, { removed, words }: Search, replacement: string): Constraints | undefined {
  if (!removed) return undefined
  const spelt = words.length === 1 && words[0] ? replacement.replaceAll(MATCH, () => words[0] as string) : replacement
  const isWritten = (form: (match: string) => string): boolean =>
    replacement === form(MATCH) || (words.length === 1 && spelt === form(words[0] ?? ""))
  const kept = amended(structureLimits(known), {
    alphabet: known.alphabet && known.alphabet | (known.alphabet & removed ? charsOf(spelt) : NO_CHARS),
  })
  if (removed === QUOTE && SINGLE_QUOTE_ESCAPES.has(spelt)) return amended(kept, { singleQuotesEscaped: true })
  const doubled = isWritten((match) => match + match) ? removed : NO_CHARS
  if (isWritten((match) => `\\${match}`)) {
    // Escaping the backslashes last undoes the escapes that came before.
    const earlier = removed & BACKSLASH ? NO_CHARS : (known.backslashed ?? NO_CHARS)
    return amended(kept, {
      backslashed: earlier | removed,
      doubled: (known.doubled ?? NO_CHARS) | (removed & BACKSLASH),
    })
  }
  return doubled ? amended(kept, { doubled: (known.doubled ?? NO_CHARS) | doubled }) : undefined
}

function firstAfter(known: Constraints, search: Search, added: string, followsReplace: boolean): CharSet | undefined {
  const first = known.first ?? known.alphabet ?? ALL_CHARS
  const leads = flatMap(search.words, (word) => (word.length === 2 && word.startsWith(START) ? word.charAt(1) : []))
  // A slug collapses runs of dashes first, and then needs to strip only one.
  const stripped = search.repeats || followsReplace || added ? charsOf(leads.join("")) : NO_CHARS
  if (!(first & search.touched)) return known.first
  if (added) return (first & ~search.removed & ~stripped) | charsOf(added.charAt(0))
  return search.isAnchored && !leads.length && !search.words.some((word) => word.startsWith(START))
    ? known.first
    : ALL_CHARS & ~stripped
}

function leavesNoParent(taint: Taint, known: Constraints, search: Search, added: string): boolean {
  if (added.includes("..")) return false
  const removesDots =
    search.isGlobal && search.words.includes("..") && (search.touched === charsOf(".") || /^[^.]+$/.test(added))
  const stripsLeading =
    search.repeats && search.words.includes(`${START}../`) && taint.origin.derivation?.normalized === true
  // Taking characters out can bring two dots together.
  return (
    removesDots || stripsLeading || (known.noParentSegment === true && (search.isAnchored || /^[^.]+$/.test(added)))
  )
}

function replacedInTaint(taint: Taint, search: Search, replacement: string | undefined, site: Site): Taint {
  const down = (known: Constraints): Constraints => {
    // A text that has none of the characters which the search needs gets nothing added.
    const findsNothing = !search.canBeEmpty && !((known.alphabet ?? ALL_CHARS) & search.touched)
    // `replace(/^~/, home)` gives a checked path another start.
    const movesStart = !findsNothing && search.words.includes(`${START}~`) && admitsAny(known.first, "~")
    // Where a backslash is no separator, `..\x` is a name inside the folder until it becomes `../x`.
    const makesSeparators = replacement === "/" && ((known.alphabet ?? ALL_CHARS) & search.touched & BACKSLASH) !== 0n
    const undoesCheck = movesStart
      ? (known.contained ?? !admitsAny(known.first, "/"))
      : makesSeparators && known.contained
    const on = undoesCheck ? "checked-path" : undefined
    const checks = [{ kind: "replace", span: spanAt(site), operand: search.source, matched: false, on } as const]
    if (replacement === undefined)
      return amended(
        structureLimits(known),
        movesStart ? { checks, first: undefined, contained: undefined } : { checks },
      )
    const added = findsNothing ? "" : replacement.replaceAll(MATCH, "")
    const keepsMatch = added !== replacement
    const untouched = (set = NO_CHARS): CharSet => set & ~charsOf(added)
    const limits =
      escaped(known, search, replacement) ??
      amended(structureLimits(known), {
        alphabet: ((known.alphabet ?? ALL_CHARS) & ~(keepsMatch ? NO_CHARS : search.removed)) | charsOf(added),
        first: keepsMatch
          ? known.first
          : firstAfter(known, search, added, Boolean(taint.origin.derivation?.key.startsWith("replace"))),
        backslashed: untouched(known.backslashed) | ((known.backslashed ?? NO_CHARS) & BACKSLASH),
        doubled: untouched(known.doubled) | ((known.doubled ?? NO_CHARS) & BACKSLASH),
        singleQuotesEscaped: known.singleQuotesEscaped && !added.includes("'"),
        noParentSegment: leavesNoParent(taint, known, search, added) || undefined,
        contained: makesSeparators ? undefined : known.contained,
      })
    return meet(limits, { checks })
  }
  // Code often swaps separators or cuts an end off before a test, and means the test for the original.
  const isTidying = replacement === "/" || (replacement === "" && search.isAnchored)
  const up = (known: Constraints): Constraints => {
    const { noParentSegment, contained, fixedHost, inDomain } = known
    if (!isTidying && known.absent) return replacement === "" ? { alphabet: search.touched } : NOTHING
    // Each character of the original is either still there or was among those that the search finds.
    if (!isTidying) return known.alphabet === undefined ? NOTHING : { alphabet: known.alphabet | search.touched }
    const first = replacement === "/" ? known.first && known.first | search.touched : undefined
    return isFinite(known) && search.isConstant
      ? { chosen: true }
      : { first, noParentSegment, contained, fixedHost, inDomain }
  }
  const key = `replace ${search.source} ${search.isGlobal} ${replacement ?? site.node.pos}`
  return deriveText(taint, { key, down, up, normalized: isTidying && taint.origin.derivation?.normalized })
}

/** One match in a constant, as a replacer function is told of it. */
interface Match {
  readonly at: number
  readonly groups: (string | undefined)[]
  readonly named: Record<string, string | undefined> | undefined
}

function replacerArguments(machine: Machine, { at, groups, named }: Match, text: string, site: Site): Value[] {
  const fields = Object.entries(named ?? {}).map(([name, group]) => [name, literal(group)] as const)
  return [...[...groups, at, text].map(literal), ...(named ? [machine.object(site, Object.fromEntries(fields))] : [])]
}

/** A function of the project's, or a global one as in `replace(/%../g, unescape)`. */
const isReplacer = (value: Value): boolean =>
  isCallable(value) || (value.kind === "api" && /^(?:(?:de|en)codeURI(?:Component)?|unescape|atob)$/.test(value.name))

function replacedInConstant(
  machine: Machine,
  text: string,
  pattern: Value,
  all: boolean,
  replacement: Value,
  site: Site,
): Value | undefined {
  const real = pattern.kind === "regex" ? runnable(machine, pattern, text) : stringOf(pattern)
  if (real === undefined || real === "") return undefined
  const found: Match[] = []
  const record = (...details: unknown[]): string => {
    const end = details.findIndex((detail) => typeof detail === "number")
    found.push({
      at: details[end] as number,
      groups: details.slice(0, end) as Match["groups"],
      named: details[end + 2] as Match["named"],
    })
    return ""
  }
  text[all && typeof real === "string" ? "replaceAll" : "replace"](real, record)
  if (found.length > WIDENS_AT.matches) return undefined
  spend(found.length)
  const constant = stringOf(replacement)
  const expand = (match: Match): Value | string =>
    constant?.replace(/\$([$&]|\d)/g, (whole, name: string) =>
      name === "$" ? "$" : (match.groups[name === "&" ? 0 : Number(name)] ?? whole),
    ) ??
    toText(
      machine,
      isReplacer(replacement)
        ? machine.invoke(replacement, replacerArguments(machine, match, text, site), site)
        : replacement,
    )
  let from = 0
  const pieces = flatMap(found, (match) => {
    const before = text.slice(from, match.at)
    from = match.at + (match.groups[0]?.length ?? 0)
    return [before, expand(match)]
  })
  return concat(...pieces, text.slice(from))
}

/** What a replacer function returns. If only the match varies in that, it is given as a template such as `\\$&`. */
function replacerResult(machine: Machine, text: Value, pattern: Value, replacer: Value, site: Site): Value {
  const unknownMatch = (): Value => somePart(text, { key: `match @${site.node.pos}`, on: "part", down: charLimits })
  const captured =
    pattern.kind === "regex"
      ? groupsOf(text, pattern)
      : stringOf(pattern) === undefined
        ? [unknownMatch(), unknownMatch(), unknownMatch()]
        : [pattern]
  const own = new Set(flatMap(captured, taintsInText).map(({ origin }) => origin))
  const groups = machine.object(site)
  groups.others.current = anyOf(captured)
  const results: Value[] = []
  machine.state.perhaps(() =>
    machine.repeat(
      site,
      () =>
        void results.push(toText(machine, machine.invoke(replacer, [...captured, SOME_NUMBER, text, groups], site))),
    ),
  )
  const result = anyOf(results)
  // What the replacer has decoded is no longer the text that it was given.
  const isOwn = ({ origin, parent }: Taint): boolean =>
    own.has(origin) || (parent !== undefined && !origin.derivation?.key.startsWith("decode") && isOwn(parent))
  if (!taintsInText(result).every(isOwn)) return result
  const shapes = textShapes(result).map((shape) =>
    shape.map((part) => (typeof part === "string" ? part : part.kind === "taint" ? MATCH : "")),
  )
  return result.kind === "unknown" ? result : literal(flat(shapes).join(""))
}

const hasAll = (text: Value, part: Value): boolean =>
  taintsInText(part).every(({ origin }) => taintsInText(text).some((taint) => taint.origin === origin))

/** Stands for the parts of a text that are not constant, so that `^` and `$` match only at its real ends. */
const REST = "\uE002"

/** Applies an anchored pattern to the constants at the two ends of a text, as in `` `v${name}`.replace(/^v/, "") ``. */
function withEndsReplaced(text: Value, inConstant: (part: string) => Value | undefined): Value {
  if (text.kind !== "text") return text
  const parts = text.parts.map((part, index) => {
    const [isFirst, isLast] = [index === 0, index === text.parts.length - 1]
    if (typeof part !== "string" || !(isFirst || isLast)) return part
    const changed = stringOf(inConstant(isFirst ? part + REST : REST + part))
    if (changed === undefined || !changed.includes(REST)) return part
    // What was added beyond the marker belongs to the text's other end, as with `replace(/\/?$/, "/")`.
    return isFirst ? changed.slice(0, changed.indexOf(REST)) : changed.slice(changed.indexOf(REST) + REST.length)
  })
  return parts.every((part, index) => part === text.parts[index]) ? text : textOf(parts)
}

/** `text.replace(pattern, replacement)`; with `all`, `replaceAll`. */
export function replaced(
  machine: Machine,
  text: Value,
  pattern: Value,
  replacement: Value,
  all: boolean,
  site: Site,
): Value {
  return mapOptions(text, (option) => {
    const constant = stringOf(option)
    const exact =
      constant === undefined ? undefined : replacedInConstant(machine, constant, pattern, all, replacement, site)
    if (exact) return exact
    const inserted = isReplacer(replacement)
      ? replacerResult(machine, option, pattern, replacement, site)
      : toText(machine, replacement)
    const isTainted = taintsInText(inserted).length > 0
    if (option.kind === "literal" || option.kind === "unknown")
      return isTainted ? concat(SOME_STRING, inserted, SOME_STRING) : SOME_STRING
    const search = searchFor(pattern, all)
    const template = stringOf(inserted)?.replace(/\$(?:\d|<\w+>)/g, () => MATCH)
    // A replacer never really sees a constant part alone, so what it would write then must not replace its other writes.
    const inConstant = (part: string): Value | undefined => {
      const run = (): Value | undefined => replacedInConstant(machine, part, pattern, all, replacement, site)
      if (!isCallable(replacement)) return run()
      let changed: Value | undefined
      machine.state.perhaps(() => (changed = run()))
      return changed
    }
    const result = mapParts(
      search.isAnchored ? withEndsReplaced(option, inConstant) : option,
      (part) => (search.isAnchored ? part : (inConstant(part) ?? part)),
      (taint) => replacedInTaint(taint, search, template, site),
    )
    return isTainted && (option.kind === "taint" || !hasAll(result, inserted)) ? concat(result, inserted) : result
  })
}
