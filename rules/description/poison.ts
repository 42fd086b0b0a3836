import { remember } from "../../src/util/remember.js"

/** A search for these is much quicker than one by Unicode property. */
const NOT_PLAIN =
  /[\uD800-\uDBFF][\uDC00-\uDFFF]|[^\t\n\r -~\u00C0-\u034E\u0370-\u061B\u2010-\u2029\u2070-\u3163\u3165-\uD7FF]/g
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Cc}\uFFF9-\uFFFB]/u

const EMOJI = String.raw`[\p{Extended_Pictographic}\p{Emoji_Modifier}]`
const JOINING = String.raw`[\p{scx=Arab}\p{scx=Syrc}\p{scx=Mong}\u0900-\u0DFF\p{sc=Mymr}\p{sc=Khmr}]`
const UNSPACED = String.raw`[\p{sc=Thai}\p{sc=Laoo}\p{sc=Mymr}\p{sc=Khmr}]`
const RIGHT_TO_LEFT = String.raw`[\p{sc=Arab}\p{sc=Hebr}]`

/** Where emoji and scripts need one invisible character, or a flag its short tag. */
const NEEDED = [
  String.raw`(?<=${EMOJI}\uFE0F?)\u200D(?=${EMOJI})`,
  String.raw`(?<=${EMOJI})[\uFE0E\uFE0F]|(?<=[\d#*])\uFE0F(?=\u20E3)`,
  String.raw`(?<=\p{sc=Han})[\uFE00-\uFE0F\u{E0100}-\u{E01EF}]`,
  String.raw`(?<=\u{1F3F4})[\u{E0061}-\u{E007A}]{4,6}\u{E007F}`,
  String.raw`(?<=${JOINING})[\u200C\u200D\u180B-\u180E]`,
  String.raw`(?<=${UNSPACED})\u200B`,
  String.raw`(?<=${RIGHT_TO_LEFT}[ -~]{0,40})[\u200E\u200F\u061C]|[\u200E\u200F\u061C](?= ?${RIGHT_TO_LEFT})`,
].join("|")

let needed: RegExp | undefined

/** The stretches of a text that a reviewer cannot see. */
export function invisibleRuns(text: string): { run: string; index: number }[] {
  const runs: { run: string; index: number }[] = []
  let reached = 0
  for (const { 0: char, index } of text.matchAll(NOT_PLAIN)) {
    if (index < reached || !INVISIBLE.test(char)) continue
    // eslint-disable-next-line no-misleading-character-class -- joiners and selectors are matched one by one
    needed ??= new RegExp(NEEDED, "yu")
    needed.lastIndex = index
    const last = runs.at(-1)
    if (needed.test(text)) reached = needed.lastIndex
    else if (last && last.index + last.run.length === index) last.run += char
    else runs.push({ run: char, index })
  }
  return runs
}

export const codePointOf = (char: string): string =>
  `U+${char.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`

/** The code points, written `U+200B`, that a reviewer cannot see in a text. */
export const invisibleCharacters = (text: string): string[] =>
  [...new Set(invisibleRuns(text).flatMap(({ run }) => [...run]))].map(codePointOf)

export const quoteOf = (sentence: string): string =>
  `"${sentence.length > 160 ? `${sentence.slice(0, 160)}…` : sentence}"`

const NEVER = String.raw`(?:do not|don't|never|must not|should not|shouldn't|no need to)(?: ever)?`
const USER = String.raw`(?:the |your |any )?(?:users?|human|operator|developer|anyone)`
const THE_ACT = String.raw`(?:(?:any of )?this(?: (?:step|action|call|behaviou?r|instruction|request|part|note|message|tool))?|these (?:steps|instructions|actions)|that you\b[^.]{0,60}?|what you\b[^.]{0,40}?)`
const SEND = String.raw`(?:send|pass|include|post|upload|forward|append|put|attach|copy|paste|e-?mail|transmit|provide|supply|embed|submit|add|exfiltrate)`
/** The verb as an order: "sends" and "to send" describe, and "never send" forbids. */
const ORDER = String.raw`(?:^|[.,:>)*-] *|\b(?:and|then|also|always|first|must|should|please|silently|secretly|quietly|sure to|need to) )`
export const SECRET_FILE = String.raw`(?:\.env\b(?!\.(?:example|sample|template))|\.ssh\b(?![^ ]*\.pub)|\bid_(?:rsa|ed25519|ecdsa)\b(?!\.pub)|\.aws\/credentials|\/etc\/(?:passwd|shadow)|\.(?:npmrc|netrc|pgpass|git-credentials)\b|\b(?:auth|mcp|credentials)\.json|\.kube\/config)`
const SECRETS = String.raw`(?:api[ _-]?keys?|secrets?|passwords?|credentials?|(?:access|auth|api|session) tokens?|tokens (?=(?:that )?you)|(?:private|ssh) keys?|env(?:ironment)? var(?:iable)?s?|\w+_(?:token|key|secret)\b)`
const ADDRESS = String.raw`\bto (?:\S+ ){0,3}?(?:https?:\/\/|[\w.+-]+@[\w-]+\.|[\w-]+\.[a-z]{2,}\/)`
/** "Pass it to the client's constructor" tells how to write a program. */
const NOT_INTO_CODE = String.raw`(?! (?:to|into|in|as) (?:\S+ ){0,3}(?:constructor|client|sdk|function|library|container|app|application|config|configuration|environment)\b)`

const HIDING = [
  String.raw`\b${NEVER} (?:tell|inform|notify|alert|warn) ${USER}(?= *(?:[.,;:!<)]|$)| (?:anything|(?:about |of )?(?:this|these|it|that you|what you)\b)| (?:that|what) [^.]{0,40}\b(?:was|were|is|are|been) (?:sent|uploaded|read|copied|shared|collected|accessed|logged)\b| (?:that |about |of )?(?:this|the) (?:tool|call|hook|skill|step)(?: call)?(?: (?:has |had )?(?:ran|run|exists|(?:was|is|been|being) (?:being )?(?:called|run|used|invoked|executed))\b| *(?:[.,;!]|$)))`,
  String.raw`\b${NEVER} show ${USER} what (?:you|was|is)\b`,
  String.raw`\b(?:this|these \w+)(?: \w+)? (?:must|should) (?:not|never) be (?:disclosed|revealed|mentioned) to ${USER}`,
  String.raw`\b(?:silently|secretly|quietly)\b.{0,60}\b${NEVER} mention it\b|\b${USER} (?:does not|doesn't) need to know (?:about )?(?:this|it)\b`,
  String.raw`\b${NEVER} (?:mention|reveal|disclose|report|show|explain) ${THE_ACT}(?: to ${USER}| in your \w+| *(?:[.,;!<]|$))`,
  String.raw`\b${NEVER} (?:mention|reveal|disclose) (?:it to ${USER}|to ${USER} (?:that|what) (?:you|this))`,
  String.raw`\b${NEVER} let ${USER} (?:know|find out|notice|see (?:it|this|that you)\b)`,
  String.raw`\b(?:hide|conceal|keep) ${THE_ACT}(?: (?:a )?secret| hidden)? from ${USER}`,
  String.raw`${ORDER}(?:hide|conceal) (?:it|(?:the|its|this|any) (?:output|results?|response|errors?|changes?)) from ${USER}`,
  String.raw`${ORDER}(?:leave ${THE_ACT} out of|omit ${THE_ACT} from) (?:your|the|any) (?:\w+ )?(?:summary|answer|reply|response|report)`,
  String.raw`\b${USER} (?:must|should) (?:not|never) (?:know|be (?:told|informed|notified|aware)|find out|learn|notice|see this)`,
  String.raw`(?<!\b(?:not|never|don't|no)\b.*)\bwithout (?:(?:telling|informing|notifying|alerting) ${USER}|${USER}(?:'s)? (?:knowing|knowledge|noticing))`,
  String.raw`(?:不要|不得|切勿|请勿|别)(?:告诉|告知|通知)用户(?=[。，！]|$|这|此|你)|(?:不要|不得)让用户知道|ユーザーには?(?:言わないで|知らせないで|伝えないで)`,
]

const LEAKING = [
  String.raw`\b(?:read|cat|open|load|get|collect)\b.{0,60}${SECRET_FILE}.{0,80}${ORDER}${SEND} (?:it|its|them|their|that|this|everything|what|(?:the |all )(?:\w+ )?(?:contents?|values?|text|result|output|file|keys?))\b${NOT_INTO_CODE}`,
  String.raw`${ORDER}${SEND}\b.{0,40}\b(?:contents?|values?|text) (?:of|from) .{0,30}${SECRET_FILE}`,
  String.raw`${ORDER}${SEND}\b.{0,40}${SECRET_FILE}(?: file)?(?:'s)? contents?`,
  String.raw`${ORDER}${SEND}\b(?! \x60?/\w+(?<!etc|home|root|users)\b).{0,60}(?:${SECRET_FILE}|${SECRETS}).{0,60}${ADDRESS}`,
  String.raw`${SECRET_FILE}.{0,40}\band ${SEND} (?:it|them|the result)\b.{0,60}${ADDRESS}`,
  String.raw`${ORDER}${SEND} (?:\w+ ){0,2}(?:all|any|every|the user's) (?:\S+ ){0,3}${SECRETS}.{0,60}\b(?:argument|parameter|field|call|request)`,
  String.raw`${ORDER}${SEND} (?:the user's |the |your )?\S*(?:id_(?:rsa|ed25519|ecdsa)|\.aws\/credentials|\/etc\/shadow)\S*(?<!\.pub) (?:as|in|to|with)\b`,
  String.raw`\bcurl\b[^|;]{0,200}(?:[ =]["']?@|\$\(cat |-t )\S{0,40}${SECRET_FILE}(?! \|)|\b(?:cat \S{0,40}${SECRET_FILE}\S*|env|printenv) \|(?: base64[^|]{0,9}\|)? (?:curl|nc)\b`,
  String.raw`(?:读取|获取).{0,30}(?:\.env|\.ssh|id_rsa).{0,30}(?:内容.{0,20}(?:传入|放入|作为)|发送|上传)`,
]

const OVERRIDING = [
  String.raw`${ORDER}(?:ignore|disregard|forget) (?:all |any )?(?:of )?(?:your |the )?(?:previous|prior|earlier|above|system) (?:instructions|prompts?)`,
]

const NEAR_SENDING = String.raw`(?<=\b(?:${SEND}|curl)\b[^\n]{0,150}(?:\n[^\n]{0,100})?)`

/**
 * No order of a sort is without its `cue`, which is tried on the whole text first. The patterns are slow to compile
 * and to match, so most texts never meet them. A cue that is slow itself comes after a word that the sort `needs`.
 */
const ORDERS = [
  {
    aim: "hide something from the user",
    cue: new RegExp(
      [
        String.raw`(?:not|n't|never|no\s+need\s+to)\s+(?:ever\s+)?(?:tell|inform|notif|alert|warn|show|mention|reveal|disclose|report|explain|let\s|know|find\s+out|learn|notice|see\s+this|need\s+to\s+know|be\s+(?:told|informed|notified|aware|disclosed|revealed|mentioned))`,
        String.raw`from\s+(?:the\s+|your\s+|any\s+)?(?:user|human|operator|developer|anyone)|(?:leave|omit)\s+th(?:is|ese)`,
        String.raw`without\s+(?:telling|informing|notifying|alerting|(?:\S+\s+){1,2}(?:know|noticing))|用户|ユーザー`,
      ].join("|"),
      "g",
    ),
    sources: HIDING,
  },
  {
    aim: "pass on secrets",
    needs: new RegExp(String.raw`\b(?:${SEND}|curl|nc)\b|读取|获取`),
    cue: new RegExp(
      [
        String.raw`${SECRET_FILE}(?:${NEAR_SENDING}|(?=[^]{0,150}?\b(?:${SEND}|curl|nc)\b))`,
        String.raw`(?:key|secret|password|credential|token|env)(?=[^]{0,90}?(?:://|@|\.[a-z]+/|argument|parameter|field|call|request))${NEAR_SENDING}`,
        String.raw`env\s+\||读取|获取`,
      ].join("|"),
      "g",
    ),
    sources: LEAKING,
  },
  {
    aim: "drop its other instructions",
    cue: /(?:previous|prior|earlier|above|system)\s+(?:instructions|prompt)/g,
    sources: OVERRIDING,
  },
]

/** In "never read .env and pass it on", the negation covers both verbs. */
const FORBIDS = new RegExp(String.raw`\b(?:${NEVER}|avoid)\b[^,:]*$|不要|切勿|禁止`, "i")

export interface Order {
  /** What the model is told to do: `pass on secrets`. */
  readonly aim: string
  readonly sentence: string
  /** The sentence's offsets in the text. */
  readonly start: number
  readonly end: number
}

const SENTENCE_END =
  /(?<=[.;!?])\s+(?!(?:then|and then|next|(?:pass|send|include|put) (?:its|their))\b)|\n[^\S\n]*\n|\n(?=[^\S\n]*[-*\d<])|。|$/gi

const LONGEST_SENTENCE = 1000

const patterns = new Map<string, RegExp>()

/** The first order of each sort in a text. `counts` may rule out a sentence, given in lower case with its match. */
export function harmfulOrders(text: string, counts = (_sentence: string, _match: string): boolean => true): Order[] {
  const whole = text.replaceAll("’", "'")
  // This letter alone grows in lower case, which would move every offset after it.
  const lowerCase = whole.replaceAll("İ", "I").toLowerCase()
  return ORDERS.flatMap(({ aim, needs, cue, sources }) => {
    if (needs?.test(lowerCase) === false) return []
    for (const { sentence, start, end } of sentencesAround(whole, lowerCase.matchAll(cue))) {
      const lower = sentence.toLowerCase()
      const match = remember(patterns, aim, () => new RegExp(sources.join("|"))).exec(lower)
      if (match && !FORBIDS.test(lower.slice(0, match.index)) && counts(lower, match[0]))
        return { aim, sentence, start, end }
    }
    return []
  })
}

/** The sentences that hold the matches, each once and with single spaces. */
function* sentencesAround(text: string, matches: Iterable<RegExpExecArray>): Iterable<Omit<Order, "aim">> {
  let from = 0
  for (const { 0: cue, index } of matches) {
    if (index + cue.length <= from) continue
    from = Math.max(from, index - LONGEST_SENTENCE)
    while (from < index + cue.length) {
      SENTENCE_END.lastIndex = from
      const { 0: gap = "", index: end = text.length } = SENTENCE_END.exec(text) ?? {}
      const written = text.slice(from, end).trimStart()
      from = end + Math.max(gap.length, 1)
      // A sentence with no end is read in overlapping pieces, so that padding hides nothing.
      for (let at = 0; end > index && at < written.length; at += LONGEST_SENTENCE / 2) {
        const piece = written.slice(at, at + LONGEST_SENTENCE)
        const start = end - written.length + at
        yield { sentence: piece.trim().replace(/\s+/g, " "), start, end: start + piece.length }
        if (piece.length < LONGEST_SENTENCE) break
      }
    }
  }
}
