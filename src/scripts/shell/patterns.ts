import type { Site } from "../../evaluate/domain/code.js"
import { concat } from "../../evaluate/domain/concat.js"
import { type Outcomes, truthOf, YES } from "../../evaluate/domain/outcomes.js"
import { literal, type RegexValue, type Value } from "../../evaluate/domain/values.js"
import { endsWith, includes, matches, matchesUnknown, startsWith } from "../../evaluate/library/text/tests.js"
import type { Machine } from "../../evaluate/machine.js"
import { escaped, isSame, regex } from "./texts.js"

// Globs and POSIX regexes are turned into JavaScript's, of which the evaluator knows what a match shows.

/** A pattern's text, in which a backslash quotes the next character, and the values that are not constant in it. */
export interface Pattern {
  readonly text: string
  readonly holes: readonly Value[]
}

/** Stands for one of a pattern's `holes`. */
export const HOLE = "\uFFFC"

const CLASSES: Readonly<Record<string, string>> = {
  alnum: "a-zA-Z0-9",
  alpha: "a-zA-Z",
  blank: " \\t",
  cntrl: "\\x00-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-/:-@\\[-`{-~",
  space: "\\s",
  upper: "A-Z",
  word: "\\w",
  xdigit: "0-9a-fA-F",
}

const BRACKET = String.raw`\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]])*\]`
const GLOB_TOKEN = new RegExp(String.raw`\\.|${BRACKET}|[?*+@!]\(|.`, "gs")
const REGEX_TOKEN = new RegExp(String.raw`\\.|${BRACKET}|.`, "gs")

/** The inside of a bracket expression, or a set of `tr`. */
export const classOf = (members: string): string =>
  members.replace(/\[:(\w+):\]|\\(.)|[[\]^]/gs, (whole, name?: string, quoted?: string) =>
    name ? (CLASSES[name] ?? "\\s\\S") : quoted && /[nt]/.test(quoted) ? whole : escaped(quoted ?? whole),
  )

/** A program that reads by lines never sees a line break, so no bracket of its patterns matches one. */
function bracketOf(token: string, negation: RegExp, byLines: boolean): string {
  const isNegated = negation.test(token)
  return `[${isNegated ? `^${byLines ? "\\n" : ""}` : ""}${classOf(token.slice(isNegated ? 2 : 1, -1))}]`
}

/** The source of a regex that matches what a glob does. There is none for `!(…)`. */
export function globSource(glob: string): string | undefined {
  const closers: string[] = []
  let source = ""
  for (const token of glob.match(GLOB_TOKEN) ?? []) {
    if (token === "!(") return undefined
    if (token.length > 2) source += bracketOf(token, /^\[[!^]/, false)
    else if (token.startsWith("\\")) source += escaped(token.slice(1) || token)
    else if (/^.\($/.test(token)) source += closers.push(token === "@(" ? ")" : `)${token.charAt(0)}`) ? "(?:" : ""
    else if (closers.length && (token === "|" || token === ")")) source += token === "|" ? token : closers.pop()
    else source += token === "*" ? ".*" : token === "?" ? "." : escaped(token)
  }
  return closers.length ? undefined : source
}

export interface Dialect {
  /** In a basic regex, `+`, `?`, `|`, braces and brackets are special only behind a backslash. */
  readonly isBasic?: boolean
  readonly byLines?: boolean
  readonly flags?: string
}

export function posixRegex(pattern: string, { isBasic, byLines = false, flags = "" }: Dialect = {}): RegexValue {
  const source = pattern.replace(REGEX_TOKEN, (token) => {
    if (token.length > 2) return bracketOf(token, /^\[\^/, byLines)
    if (isBasic && /^\\?[+?|(){}]$/.test(token)) return token.length > 1 ? token.slice(1) : `\\${token}`
    return /^\\[<>]$/.test(token) ? "\\b" : token
  })
  return regex(source, (byLines ? "m" : "s") + flags)
}

/** The text that a pattern with no wildcard spells. */
export function plainText({ text, holes }: Pattern): Value | undefined {
  const tokens = text.match(GLOB_TOKEN) ?? []
  if (tokens.some((token) => /^[*?]$|^\[.|^[^\\]\($/s.test(token))) return undefined
  const values = [...holes]
  return concat(...tokens.map((token) => (token === HOLE ? (values.shift() ?? "") : (token.at(-1) ?? ""))))
}

/** Whether a text matches a glob, as in `case` and `[[ … == … ]]`. */
export function matchesGlob(machine: Machine, text: Value, pattern: Pattern, site: Site): Outcomes {
  if (/^\*+$/.test(pattern.text)) return YES
  const tokens = pattern.text.match(GLOB_TOKEN) ?? []
  const [isOpenAtStart, isOpenAtEnd] = [tokens[0] === "*", tokens.at(-1) === "*"]
  const core = tokens.slice(Number(isOpenAtStart), tokens.length - Number(isOpenAtEnd)).join("")
  const plain = plainText({ text: core, holes: pattern.holes })
  if (plain && isOpenAtStart) return (isOpenAtEnd ? includes : endsWith)(text, plain, site)
  if (plain) return (isOpenAtEnd ? startsWith : isSame)(text, plain, site)
  const source = pattern.holes.length ? undefined : globSource(core)
  if (source === undefined) return truthOf(matchesUnknown(text, site))
  return matches(machine, text, regex(`${isOpenAtStart ? "" : "^"}${source}${isOpenAtEnd ? "" : "$"}`), site)
}

/** `${text#glob}` and its kin, for a constant. Undefined where that would be slow. */
export function withoutMatch(
  machine: Machine,
  text: string,
  source: string,
  operator: string,
  site: Site,
): Value | undefined {
  const whole = regex(`^(?:${source})$`)
  const atStart = operator.startsWith("#")
  for (let step = 0; step <= text.length; step++) {
    const length = operator.length > 1 ? text.length - step : step
    const { yes, no } = matches(
      machine,
      literal(atStart ? text.slice(0, length) : text.slice(text.length - length)),
      whole,
      site,
    )
    if (yes) return no ? undefined : literal(atStart ? text.slice(length) : text.slice(0, text.length - length))
  }
  return literal(text)
}
