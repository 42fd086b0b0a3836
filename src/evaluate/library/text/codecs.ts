import { amended } from "../../../util/quick.js"
import { remember } from "../../../util/remember.js"
import { ALL_CHARS, charsOf, WORD_CHARS } from "../../charset.js"
import { admitsAny, type Constraints, isFinite, NOTHING } from "../../domain/constraints.js"
import type { Derivation } from "../../domain/derivation.js"
import { taintsIn } from "../../domain/heap.js"
import { mapTaints } from "../../domain/refresh.js"
import { derive, throughUnknown } from "../../domain/taint.js"
import { taintsInText } from "../../domain/text-taints.js"
import { anyOf } from "../../domain/union.js"
import {
  type ApiValue,
  type Call,
  constantOf,
  isNullish,
  type Item,
  type Origin,
  SOME_NUMBER,
  SOME_STRING,
  stringOf,
  type Taint,
  type Value,
} from "../../domain/values.js"
import { charLimits, deriveText, mapParts, somePart, structureLimits } from "./parts.js"

// Decoding brings back whatever an earlier check ruled out. The check still holds only where it ruled out the escapes
// too, or where the decoder merely undoes the code's own encoding.

const UNRESERVED = "-.!~*'()"

/** Percent-encoding that leaves letters, digits and `kept` as they are. */
export function encoded(text: Value, kept = UNRESERVED): Value {
  const plain = WORD_CHARS | charsOf(kept)
  const narrowed = (set = ALL_CHARS): bigint => (set & ~plain ? (set & plain) | charsOf("%") : set)
  const down = (known: Constraints): Constraints =>
    amended(structureLimits(known), {
      alphabet: narrowed(known.alphabet) | ((known.alphabet ?? ALL_CHARS) & ~plain ? charsOf("0123456789ABCDEF") : 0n),
      first: narrowed(known.first ?? known.alphabet),
    })
  const onConstant = (constant: string): string =>
    constant.replace(/\W/g, (char) =>
      kept.includes(char) ? char : Buffer.from(char).toString("hex").toUpperCase().replace(/../g, "%$&"),
    )
  return mapParts(text, onConstant, (taint) => deriveText(taint, { key: `encode ${kept}`, down, encoding: "%" }))
}

/** Text in base64 or hex, which no sink takes for more than a word until it is decoded. */
export function encodedAs(text: Value, encoding: string): Value {
  const down = ({ sample }: Constraints): Constraints => ({
    chosen: true,
    sample: sample && Buffer.from(sample).toString(encoding as BufferEncoding),
  })
  const result = somePart(text, { key: `encode ${encoding}`, down, encoding })
  for (const { origin } of taintsInText(result)) remember(encodedTexts, origin, () => new Set()).add(text)
  return result
}

const encodedTexts = new WeakMap<Origin, Set<Value>>()

/** Each whole text that this model text has been encoded as a part of. */
export const textsEncodedWith = ({ origin }: Taint): Value[] => [...(encodedTexts.get(origin) ?? [])]

/** What was encoded, if `taint` is still that and nothing else in the given encoding. */
export function beforeEncoding(taint: Taint, encoding: string): Taint | undefined {
  let current: Taint | undefined = taint
  // Turning bytes into a string, or passing them on, keeps the encoding.
  while (current?.origin.derivation?.encoding === encoding && /^(?:\?|String$)/.test(current.origin.derivation.key))
    current = current.parent
  return current?.origin.derivation?.encoding === encoding ? current.parent : undefined
}

/** `escapes` are the characters that start an escape. Without them, any text may stand for any other. */
export function decodedTaint(taint: Taint, encoding: string, escapes?: string): Taint {
  const down = (known: Constraints): Constraints => {
    if (known.absent ?? known.oneOf) return { type: "string", defined: true, chosen: true }
    const isUnchanged = escapes !== undefined && !admitsAny(known.alphabet, escapes)
    return amended(isUnchanged ? structureLimits(known) : NOTHING, {
      type: "string",
      defined: true,
      sample: escapes && known.sample && !admitsAny(charsOf(known.sample), escapes) ? known.sample : undefined,
      chosen: escapes && isFinite(known) && !taint.origin.derivation?.encoding ? true : undefined,
    })
  }
  return beforeEncoding(taint, encoding) ?? derive(taint, { key: `decode ${encoding}`, down, isText: true })
}

export function decoded(text: Value, encoding: string, escapes?: string): Value {
  const onConstant = (constant: string): Value | string =>
    escapes && !admitsAny(charsOf(constant), escapes) ? constant : SOME_STRING
  return mapParts(text, onConstant, (taint) => decodedTaint(taint, encoding, escapes))
}

/** The encoding that a `Buffer` method is given, unless it only turns text into its bytes. */
export function byteEncoding(name: Value | undefined): string | undefined {
  if (!name || isNullish(name) || name.kind === "object" || constantOf(name) === 0) return undefined
  const encoding = stringOf(name)?.toLowerCase().replace("base64url", "base64") ?? "any"
  return /^(?:utf-?8|latin1|binary|ascii)$/.test(encoding) ? undefined : encoding
}

const CHARACTER_CODE: Derivation = {
  key: "character code",
  down: () => ({ type: "number", defined: true }),
  encoding: "code",
}

/** `text.charCodeAt(index)`. */
export function characterCode(text: Value): Value {
  const codes = taintsInText(text).map((taint) => derive(taint, CHARACTER_CODE))
  return codes.length ? anyOf(codes) : SOME_NUMBER
}

/** `String.fromCharCode(…)`. */
export function fromCharacterCodes(codes: readonly Item[]): Value {
  const characters = taintsIn(codes).map((code) => {
    const text = beforeEncoding(code, "code")
    return text ? deriveText(text, { key: "character", on: "part", down: charLimits }) : decodedTaint(code, "code")
  })
  return characters.length ? anyOf(characters) : SOME_STRING
}

/** The names that packages give to a function which unpacks, and to one which only resolves escapes. */
const UNPACKS = /decode|decrypt|decipher|decompress|inflate|unzip|deseriali[sz]e|from(?:Base64|Hex)|atob/i
const UNESCAPES = /unescape|unquote|parse|load|\.formData$|(?:he|entities|querystring)\.decode/i
const PACKS = /^\?.*(?:encode|encrypt|compress|deflate|zip|seriali[sz]e|to(?:Base64|Hex)|escape|stringify|dump)/i
/** These turn bytes into the text that they already spell. */
const READS_BYTES = /(?:Text|String)Decoder/

/** What an unknown call may return of its arguments, once its name has told whether it decodes. */
export function decodedIfDecoder({ name }: ApiValue, { args }: Call, echo: Value | undefined): Value | undefined {
  if (!echo) return undefined
  const encoding = /(?:^|\.)Buffer(?:\.from)?$/.test(name) ? byteEncoding(args[1]) : undefined
  const unescapes = UNESCAPES.test(name)
  // Bytes that the code has computed from character codes are text again once they are read as such.
  const asText = (taint: Taint): Taint =>
    taint.origin.derivation?.encoding?.endsWith("code") ? throughUnknown(decodedTaint(taint, "code"), name) : taint
  if (!encoding && /(?:^|\.)Buffer(?:\.from)?$|Decoder\(\)\.decode$/.test(name)) return mapTaints(echo, asText)
  if (!encoding && ((!unescapes && !UNPACKS.test(name)) || READS_BYTES.test(name))) return echo
  return mapTaints(echo, (taint) => {
    const isRoundTrip = !encoding && isPacked(taint.parent)
    return isRoundTrip
      ? taint
      : throughUnknown(decodedTaint(taint, encoding ?? name, unescapes ? "%&\\+" : undefined), name)
  })
}

const isPacked = (taint: Taint | undefined): boolean =>
  taint !== undefined &&
  /^(?:\?|String$)/.test(taint.origin.derivation?.key ?? "") &&
  (PACKS.test(taint.origin.derivation?.key ?? "") || isPacked(taint.parent))
