import { amended, flatMap } from "../../../util/quick.js"
import { remember } from "../../../util/remember.js"
import { charsOf } from "../../charset.js"
import type { Site, Source } from "../../domain/code.js"
import { isNormalized, partsOf } from "../../domain/concat.js"
import { meetConditions } from "../../domain/conditions.js"
import { ALWAYS, type Constraints, meet, NOTHING, type PathCondition } from "../../domain/constraints.js"
import { decided, judge, MAYBE, NO, ofEachPart, type Outcomes, verdict, YES } from "../../domain/outcomes.js"
import { refreshUnder } from "../../domain/refresh.js"
import { outlineOfShape, textShapes } from "../../domain/shapes.js"
import { narrowing } from "../../domain/taint.js"
import { hasTaint, taintsInText } from "../../domain/text-taints.js"
import { union } from "../../domain/union.js"
import {
  literal,
  POSITIVE,
  type RegexValue,
  SOME_NUMBER,
  SOME_STRING,
  stringOf,
  type Taint,
  type Value,
} from "../../domain/values.js"
import { type Machine, spanAt } from "../../machine.js"
import { globalApi } from "../../runtime/api-names.js"
import { setMember } from "../../runtime/stores.js"
import type { Check } from "../../text.js"
import { constraintsFrom, containing, lacking } from "../patterns/constraints.js"
import { runnable } from "../patterns/run.js"
import { END, START } from "../patterns/words.js"
import { charLimits, somePart } from "./parts.js"
import { isOneCharacter } from "./split.js"

/** What each side of a test shows of the text that was tested. */
interface Finding {
  readonly yes: Constraints
  readonly no: Constraints
  readonly check: Pick<Check, "kind" | "operand">
}

/** What holds of each model part when `known` holds of the whole string. */
function ofPart(known: Constraints, text: Value, isFirst: boolean): Constraints {
  const { alphabet, first, noLeadingParent, contained, fixedHost, hosts, chosen, oneOf } = known
  // Normalizing folds `..` away, so its absence shows something only at the start of a relative path.
  const isRelative = typeof partsOf(text)[0] === "string" || isFirst
  const noParentSegment = isNormalized(text)
    ? isRelative && (noLeadingParent ?? known.noParentSegment)
    : known.noParentSegment
  if (text.kind === "taint") return noParentSegment ? amended(known, { noParentSegment }) : known
  return {
    alphabet,
    // `join(root, name)` stays in the root for an absolute name too, so only climbing has been ruled out.
    ...(isFirst ? { contained } : contained && { noParentSegment: true }),
    fixedHost,
    hosts,
    chosen: chosen ?? (oneOf && true),
    ...(isFirst && { first }),
    ...(noParentSegment && { noParentSegment }),
  }
}

function applied(text: Value, { yes, no, check }: Finding, site: Site, except: readonly Taint[] = []): Outcomes {
  const [lead] = partsOf(text)
  const leading = typeof lead === "object" ? taintsInText(lead).map(({ origin }) => origin) : []
  const on = isNormalized(text) ? "resolved-path" : undefined
  const side = (known: Constraints, matched: boolean): PathCondition =>
    ofEachPart(text, (taint) => {
      if (except.some(({ origin }) => origin.argument === taint.origin.argument)) return ALWAYS
      const checks: Check[] = [{ kind: check.kind, operand: check.operand, span: spanAt(site), matched, on }]
      return narrowing(taint, meet(ofPart(known, text, leading.includes(taint.origin)), { checks }))
    })
  return { yes: side(yes, true), no: side(no, false) }
}

const outlineOf = (text: Value): string => outlineOfShape(textShapes(text)[0] ?? [])

const isConstantLike = (text: Value): boolean => text.kind === "literal" || text.kind === "unknown"

function prefixFinding(text: Value, prefix: Value): Finding {
  const constant = stringOf(prefix)
  const shapes = textShapes(prefix)
  const outlines = shapes.map(outlineOfShape)
  const [operand = ""] = outlines
  // In `root.endsWith("/") ? root : root + "/"`, the bare root is the one that has its separator already.
  const namesFolder = outlines.every(
    (each) => (/.[/\\]$/s.test(each) || outlines.includes(`${each}/`)) && !/^\.\.[/\\]$/.test(each),
  )
  const lead = shapes.length === 1 && typeof shapes[0]?.[0] === "string" ? shapes[0][0] : ""
  const address =
    /^[^:]+\/$/.test(operand) && operand.startsWith("*") ? { fixedHost: true } : containing([START + lead])
  const started = lead ? amended<Constraints>(address, { first: charsOf(lead.charAt(0)) }) : address
  const yes = namesFolder && isNormalized(text) ? amended<Constraints>(started, { contained: true }) : started
  // A path that starts with a folder stays inside it, provided that another test rules out `..`.
  const rooted = namesFolder ? { rooted: true } : NOTHING
  return {
    yes: meet(yes, rooted),
    no: constant ? lacking([START + constant]) : NOTHING,
    check: { kind: "prefix", operand },
  }
}

export function startsWith(value: Value, prefix: Value, site: Site): Outcomes {
  return judge(value, (text) => {
    const [lead = ""] = partsOf(text)
    const constant = stringOf(prefix)
    // `path.join("notes", name)` loses its first folder where the name climbs out of it.
    const mayLoseLead = isNormalized(text) && hasTaint(text)
    if (constant !== undefined && typeof lead === "string" && !mayLoseLead) {
      if (lead.startsWith(constant)) return YES
      if (text.kind === "literal" || !constant.startsWith(lead)) return NO
    }
    return isConstantLike(text) ? MAYBE : applied(text, prefixFinding(text, prefix), site, taintsInText(prefix))
  })
}

export function endsWith(value: Value, suffix: Value, site: Site): Outcomes {
  const constant = stringOf(suffix)
  const operand = outlineOf(suffix)
  // `"." + domain`, with the domain from a list that the model does not write.
  const yes = operand === ".*" && !taintsInText(suffix).length ? { inDomain: true } : containing([operand + END])
  return judge(value, (text) => {
    const last = partsOf(text).at(-1) ?? ""
    if (
      constant !== undefined &&
      typeof last === "string" &&
      (text.kind === "literal" || last.length >= constant.length)
    )
      return decided(last.endsWith(constant))
    return applied(text, { yes, no: NOTHING, check: { kind: "suffix", operand } }, site)
  })
}

/** `"<>/".includes(char)` tests one character against a list. An item of an unknown call's result counts as a character. */
function isPartOf(constant: string, needle: Value): Outcomes {
  return judge(needle, (option) => {
    if (option.kind !== "taint") return MAYBE
    return isOneCharacter(option) || option.origin.derivation?.key === "?[]"
      ? { yes: narrowing(option, { alphabet: charsOf(constant) }), no: narrowing(option, lacking([...constant])) }
      : { yes: narrowing(option, { chosen: true }), no: ALWAYS }
  })
}

export function includes(value: Value, needle: Value, site: Site): Outcomes {
  const constant = stringOf(needle)
  const check = { kind: "substring", operand: needle.kind === "unknown" ? undefined : outlineOf(needle) } as const
  return judge(value, (text) => {
    if (constant !== undefined && partsOf(text).some((part) => typeof part === "string" && part.includes(constant)))
      return YES
    if (text.kind === "literal" && constant !== undefined) return decided(constant === "")
    if (text.kind === "literal" && taintsInText(needle).length) return isPartOf(String(text.value), needle)
    return applied(text, { yes: NOTHING, no: constant ? lacking([constant]) : NOTHING, check }, site)
  })
}

export function indexOf(value: Value, needle: Value, site: Site): Value {
  const [text, constant] = [stringOf(value), stringOf(needle)]
  if (text !== undefined && constant !== undefined) return literal(text.indexOf(constant))
  if (!taintsInText(value).length) return SOME_NUMBER
  const [atStart, anywhere] = [startsWith(value, needle, site), includes(value, needle, site)]
  const later = anywhere.yes && atStart.no && meetConditions(anywhere.yes, atStart.no)
  const nowhere = anywhere.no && meetConditions(anywhere.no, atStart.no ?? ALWAYS)
  const ways = [[literal(0), atStart.yes] as const, [POSITIVE, later] as const, [literal(-1), nowhere] as const]
  return union(flatMap(ways, ([index, condition]) => (condition ? [{ value: index, condition }] : [])))
}

const readsLastMatch = new WeakMap<Source, boolean>()

/** Every match also fills `RegExp.$1` and its like. That is recorded only in a file that reads one of them. */
function keepLastMatch(machine: Machine, text: Value, matched: PathCondition, site: Site): void {
  if (
    !hasTaint(text) ||
    !remember(readsLastMatch, site.source, () =>
      /\bRegExp(?: as \w+\))?(?:\.(?:\$|last|input|left|right)|\[)/.test(site.source.text),
    )
  )
    return
  setMember(
    machine,
    globalApi(machine, "RegExp"),
    SOME_STRING,
    somePart(refreshUnder(text, matched), { key: "last match", on: "part", down: charLimits }),
    site,
  )
}

export function matches(machine: Machine, value: Value, regex: RegexValue, site: Site): Outcomes {
  const outcomes = matchOutcomes(machine, value, regex, site)
  if (outcomes.yes) keepLastMatch(machine, value, outcomes.yes, site)
  return outcomes
}

function matchOutcomes(machine: Machine, value: Value, regex: RegexValue, site: Site): Outcomes {
  return judge(value, (text) => {
    const constant = stringOf(text)
    const real = constant === undefined ? undefined : runnable(machine, regex, constant)
    // A global or sticky regex goes on from its last match, so it may miss what a fresh one finds.
    if (real)
      return real.test(constant ?? "")
        ? /[gy]/.test(regex.flags)
          ? MAYBE
          : YES
        : regex.flags.includes("y")
          ? MAYBE
          : NO
    if (!taintsInText(text).length) return MAYBE
    const { unmatched } = constraintsFrom(regex)
    const { matched } = constraintsFrom(
      isOneCharacter(text) ? amended(regex, { pattern: `^(?:${regex.pattern})$` }) : regex,
    )
    return applied(text, { yes: matched, no: unmatched, check: { kind: "pattern", operand: regex.pattern } }, site)
  })
}

/** A test against a pattern that is not known clears nothing. It is recorded so that a finding can mention it. */
export const matchesUnknown = (value: Value, site: Site): Value =>
  verdict(judge(value, (text) => applied(text, { yes: NOTHING, no: NOTHING, check: { kind: "pattern" } }, site)))
