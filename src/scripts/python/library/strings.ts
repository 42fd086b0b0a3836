import type { Site } from "../../../evaluate/domain/code.js"
import { concat, partsOf } from "../../../evaluate/domain/concat.js"
import { taintThrough } from "../../../evaluate/domain/heap.js"
import { ALWAYS } from "../../../evaluate/domain/constraints.js"
import { type Outcomes, verdict } from "../../../evaluate/domain/outcomes.js"
import { hasTaint } from "../../../evaluate/domain/text-taints.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import { anyOf, mapOptions } from "../../../evaluate/domain/union.js"
import {
  constantOf,
  EMPTY_STRING,
  isNullish,
  literal,
  POSITIVE,
  SOME_BOOLEAN,
  SOME_NUMBER,
  SOME_STRING,
  stringOf,
  type Value,
} from "../../../evaluate/domain/values.js"
import { compatibilityForm, recased, reshaped, sliced, trimmed } from "../../../evaluate/library/text/changes.js"
import { decoded, encodedAs } from "../../../evaluate/library/text/codecs.js"
import { charLimits, deriveText, mapParts, somePart } from "../../../evaluate/library/text/parts.js"
import { replaced } from "../../../evaluate/library/text/replace.js"
import { endsWith, includes, matches, startsWith } from "../../../evaluate/library/text/tests.js"
import { entriesOf } from "../../../evaluate/runtime/iteration.js"
import { alternativesOf, isDict, isSequence } from "../runtime/kinds.js"
import type { Body, Method, Python, Table } from "../runtime/python.js"
import { somePasses } from "../runtime/tests.js"
import { escapedForRegex, evaluatorMethod, firstArgument, regex, returns, textAt } from "./shared.js"

/** `startswith` and `endswith` take one text, or a tuple of which any may match. */
const affixTest =
  (test: typeof startsWith): Method =>
  (python, text, args) => {
    if (args.values.length > 1) return SOME_BOOLEAN
    const passes = (affix: Value): Outcomes => test(refresh(text), python.text(affix, args), args)
    const isSeveral = alternativesOf(args.first).some(isSequence)
    return verdict(isSeveral ? somePasses(python, python.items(args.first, args), args, passes) : passes(args.first))
  }

const removed = ({ machine }: Python, text: Value, pattern: string, site: Site): Value =>
  replaced(machine, text, regex(pattern, "g"), EMPTY_STRING, false, site)

/** Any stretch of a text, where the code cuts it in a way that is not known. */
const somewhatShorter = (text: Value, { node }: Site): Value =>
  mapParts(
    text,
    (part) => part,
    (taint) => deriveText(taint, { key: `cut @${node.pos}-${node.end}`, down: charLimits }),
  )

const strip =
  (sides: "trim" | "trimStart" | "trimEnd"): Method =>
  (python, text, args) => {
    const given = args.given(0)
    const chars = stringOf(given)
    if (!given) return trimmed(text, sides)
    if (chars === undefined) return hasTaint(text) ? somewhatShorter(text, args) : SOME_STRING
    const run = `[${escapedForRegex(chars)}]+`
    const ends = [...(sides === "trimEnd" ? [] : [`^${run}`]), ...(sides === "trimStart" ? [] : [`${run}$`])]
    return chars ? removed(python, text, ends.join("|"), args) : text
  }

const removeAffix =
  (anchored: (pattern: string) => string): Method =>
  (python, text, args) => {
    const affix = stringOf(args.first)
    if (affix === undefined) return hasTaint(text) ? somewhatShorter(text, args) : SOME_STRING
    const pattern = anchored(escapedForRegex(affix))
    return mapOptions(text, (option) => {
      const [lead] = partsOf(option)
      const isKnown = pattern.startsWith("^") && typeof lead === "string" && lead.startsWith(affix)
      return isKnown ? sliced(option, [literal(affix.length)], "slice", "") : removed(python, option, pattern, args)
    })
  }

/** The evaluator reads `$&` in a replacement, where Python does not. */
const withPlainDollars = (text: Value): Value =>
  mapOptions(text, (option) =>
    option.kind === "literal" ? literal(String(option.value).replace(/\$(?=[$&\d])/g, "$$$$")) : option,
  )

const replace: Method = (python, text, args) => {
  const replacement = withPlainDollars(textAt(python, args, 1))
  const count = args.at(2, "count")
  return python.machine.forEachOption(textAt(python, args), (old) => {
    const all = replaced(python.machine, text, old, replacement, true, args)
    if (!count) return all
    const first = replaced(python.machine, text, old, replacement, false, args)
    return constantOf(count) === 1 ? first : anyOf([first, all, ...(hasTaint(text) ? [] : [SOME_STRING])])
  })
}

/** A table whose keys are known is applied as one replacement for each. With any other, a character may become any. */
const translate: Method = (python, text, args) => {
  const entries = isDict(args.first) ? entriesOf(python.machine, args.first, args) : undefined
  const isRemoval = ({ key, value }: { key: Value; value: Value }): boolean =>
    key.kind === "literal" && (isNullish(value) || /^[\w-]*$/.test(stringOf(value) ?? "?"))
  if (!entries?.every(isRemoval)) return concat(decoded(text, "translation"), taintThrough([args.first], "table") ?? "")
  return entries.reduce((result, { key, value }) => {
    const name = String(constantOf(key))
    const char = /^\d\d+$/.test(name) ? String.fromCodePoint(Math.min(Number(name), 0x10ffff)) : name
    return replaced(python.machine, result, literal(char), literal(stringOf(value) ?? ""), true, args)
  }, text)
}

const makeTable: Body = (python, args) => {
  if (args.values.length === 1) return args.first
  const [from, to, gone] = [0, 1, 2].map((index) => stringOf(args.at(index) ?? EMPTY_STRING))
  if (from === undefined || to === undefined || gone === undefined) return SOME_STRING
  const pairs = [...[...from].map((char, index) => [char, to.charAt(index)]), ...[...gone].map((char) => [char, ""])]
  return python.machine.object(args, Object.fromEntries(pairs.map(([char = "", by]) => [char, literal(by)])))
}

/** A test of each character. Python's classes also take letters and digits outside ASCII, which no sink acts on. */
const consistsOf =
  (pattern: string): Method =>
  ({ machine }, text, args) => {
    const { yes = ALWAYS, no } = matches(machine, text, regex(pattern), args)
    return verdict(/^[\0-\x7f]*$/.test(stringOf(text) ?? "é") ? { yes: no ? undefined : yes, no } : { yes, no: ALWAYS })
  }

const inAnyCase: Method = (_, text) => (hasTaint(text) ? recased(text, "toLowerCase") : SOME_STRING)

/** Most encodings leave the text as it is, and a few read escapes in it. */
export function recoded(text: Value, encoding: Value | undefined): Value {
  const name = encoding ? (stringOf(encoding) ?? "") : ""
  return /escape|rot|16|32|utf.?7|punycode|idna|base64|hex|zip|zlib/i.test(name) ? decoded(text, name) : text
}

export const stringMethods = (): Table<Method> => ({
  startswith: affixTest(startsWith),
  endswith: affixTest(endsWith),
  strip: strip("trim"),
  lstrip: strip("trimStart"),
  rstrip: strip("trimEnd"),
  removeprefix: removeAffix((pattern) => `^${pattern}`),
  removesuffix: removeAffix((pattern) => `${pattern}$`),
  "lower casefold": (_, text) => recased(text, "toLowerCase"),
  upper: (_, text) => recased(text, "toUpperCase"),
  "title capitalize swapcase": inAnyCase,
  replace,
  translate,
  "ljust rjust center zfill expandtabs": (_, text) => reshaped(text, "pad"),
  "encode decode": (_, text, args) => recoded(text, args.at(0, "encoding")),
  "__str__ __format__ tobytes": (_, text) => text,
  hex: (_, text) => encodedAs(text, "hex"),
  find: (python, text, args) => evaluatorMethod(python, text, "indexOf", [...args.values], args),
  "rfind index rindex": returns(SOME_NUMBER),
  count: (python, text, args) => verdict(includes(text, textAt(python, args), args), POSITIVE, literal(0)),
  isalnum: consistsOf("^[A-Za-z0-9]+$"),
  isalpha: consistsOf("^[A-Za-z]+$"),
  "isdigit isdecimal isnumeric": consistsOf("^[0-9]+$"),
  isidentifier: consistsOf("^[A-Za-z_][A-Za-z0-9_]*$"),
  "isascii isprintable isspace islower isupper istitle": returns(SOME_BOOLEAN),
})

const anyStretch: Body = (python, args) =>
  somePart(textAt(python, args), { key: `wrapped @${args.node.pos}`, down: charLimits })

export const stringFunctions = (): Table<Body> => ({
  "builtins.str.maketrans builtins.bytes.maketrans": makeTable,
  "textwrap.dedent inspect.cleandoc sys.intern gettext.gettext click.style": firstArgument,
  "textwrap.indent": (python, args) => concat(textAt(python, args, 1, "prefix"), textAt(python, args)),
  "textwrap.shorten textwrap.fill string.capwords": anyStretch,
  "unicodedata.normalize": (python, args) =>
    /^NF[CD]$/.test(stringOf(args.first) ?? "") ? textAt(python, args, 1) : compatibilityForm(textAt(python, args, 1)),
})
