import type { Span, StringLiteral } from "../facts/source.js"
import { flatMap } from "../util/quick.js"
import { remember } from "../util/remember.js"

export interface Secret {
  /** The whole literal that holds it. */
  readonly span: Span
  /** The credential alone, which no output may show. */
  readonly text: string
  /** For messages: `a GitHub token`. */
  readonly kind: string
}

type Match = Omit<Secret, "span">

const SHORTEST_SECRET = 6
const SHORTEST_PASSWORD = 8

/** Credentials that their issuer marks. The first group, if any, is the secret part. */
const MARKED: readonly (readonly [kind: string, pattern: RegExp])[] = [
  ["a private key", /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s+([A-Za-z0-9+/=\s]{40,})/g],
  ["a GitHub token", /\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})/g],
  ["a GitLab token", /\bglpat-[\w-]{20,}/g],
  ["an npm token", /\bnpm_[A-Za-z0-9]{36}\b/g],
  ["an AWS access key", /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g],
  ["a Google API key", /\bAIza[\w-]{35}/g],
  ["a Slack token", /\b(?:xox[abeprs]|xapp)-\d[\w-]{20,}/g],
  ["a Stripe key", /\b[rs]k_live_[A-Za-z0-9]{16,}/g],
  ["a SendGrid key", /\bSG\.[\w-]{22}\.[\w-]{43}/g],
  ["a Telegram token", /(?<!\d)\d{8,10}:AA[\w-]{33}/g],
  ["a webhook's secret", /hooks\.slack\.com\/services\/\w+\/\w+\/(\w{20,})/g],
  ["a webhook's secret", /discord(?:app)?\.com\/api\/webhooks\/\d+\/([\w-]{40,})/g],
  ["an API key", /(?<![\w-])(?:(?:sk|ctx7sk|tvly|pplx|xai)-|(?:hf|gsk|sbp|lin_api|ntn|figd|sntry[su])_)[\w-]{24,}/g],
  ["a signed token", /(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}/g],
]

const URL_PASSWORD = /:\/\/([^\s:/@]*):([^\s/@]+)@([^\s/:?#]*)/g
/** A token in place of a URL's user, and the options with which `curl` and `mysql` take a password. */
const BARE_CREDENTIAL =
  /:\/\/(\w{24,})@(?![^\s/]*sentry)|\s(?:-u|--user) ["']?[\w.@-]+:([^\s"']+)|\bmysql\w* .{0,200}?-p([^\s"']+)/g
const AUTHORIZATION = /\b(?:Bearer|Basic|Token) +([\w.~+/=-]{16,})/gi
/** `--api-key=…`, `PGPASSWORD=…`, `?token=…`, `X-Api-Key: …` and `--token …` inside a longer text. */
const ASSIGNMENT = /(?<![\w-])(?:([\w-]{1,60})(?:=|"?: ?)|(--[\w-]{1,60}) )["']?([^\s"'&;,=?]{8,}={0,2})/g
const FLAG = /^--[\w-]+$/
const USER_FLAG = /^(?:-u|--user)$/
const MYSQL_PROGRAM = /^(?:\S{0,200}\/)?mysql\w*$/

const PASSWORD_NAME = /(?:password|passwd|passphrase|(?:^|_)(?:pass|pwd))$/
const KEY_NAME = /(?:token|secret|apikey|credentials?|authorization|(?:^|_)(?:key|auth|pat|cookie))$/
/** `TOKEN_PROD` and `apiKey2` are named by what comes before. */
const QUALIFIER = /(?:_(?:prod|production|live|dev|staging|base|value|old|new)|_?\d+)$/
const PUBLIC_NAME = /(?:^|_)(?:public|publishable|anon|site|cache|storage|idempotency|page|next|cursor|hash|sort)_/

const SUBSTITUTION = /\{\{|\{\w[^{}]*\}|\$\(|^\$[A-Za-z_]+$|^\$[A-Z_][A-Z\d_]*$|<.*>|^\[.*\]$|^%\w+%?$/
const FILLER = /x{4}|\*{3}|\.{3}|…|0{8}|12345678|abcdefg/i
const PLACEHOLDER_WORD = /your|example|placeholder|change.?(?:me|this|it)|replace|redacted|dummy|sample|fake/i
const STOCK_PASSWORD = /^(?:my|db|test|dev)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|test|root|admin|guest)\d{0,4}$/i
const LOCAL_HOST = /^(?:localhost|127\.0\.0\.1|0\.0\.0\.0|[\w-]*|(?:.*\.)?example\.(?:com|org|net))$/
/** A path, a URL, or the name of a variable or of a vault entry. */
const REFERENCE = /^(?:[.~]{0,2}\/|[a-z]+:\/\/|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$|arn:|pk_)|\.(?:json|pem|key|txt|ya?ml)$/

/** A credential inside a longer text comes with one of these, which plain words lack. */
const EMBEDDING_CUE = /[:=-]|[\w.~+/]{16}/
/** Every marked credential holds one, and few other strings do. */
const LONG_TOKEN = /[\w+/=-]{20}/
/** A relative path or a CSS selector. */
const NOT_A_PASSWORD = /^[a-z][\w.-]*(?:\/[a-z][\w.-]*){2,}$|^[a-z]*#[a-z_-]+$/

function isPlaceholder(text: string): boolean {
  return SUBSTITUTION.test(text) || FILLER.test(text) || PLACEHOLDER_WORD.test(text) || STOCK_PASSWORD.test(text)
}

/** Generated text keeps changing between digits, capitals and small letters, and words do not. */
function looksGenerated(text: string, shortest = 16): boolean {
  const runs = text.match(/\d+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []
  const length = runs.join("").length
  return length >= shortest && new Set(text).size >= 8 && length / runs.length < (/\d/.test(text) ? 3.5 : 2.8)
}

function looksLikePassword(text: string): boolean {
  return (
    text.length >= SHORTEST_PASSWORD &&
    /[A-Za-z]/.test(text) &&
    /[\d!#$%&*@^]/.test(text) &&
    /^[!-~]+$/.test(text) &&
    !NOT_A_PASSWORD.test(text)
  )
}

/** `matchAll` first makes a copy of the pattern, which takes longer than a search. */
const matchesIn = (text: string, pattern: RegExp): Iterable<RegExpMatchArray> =>
  text.search(pattern) < 0 ? [] : text.matchAll(pattern)

function* marked(text: string): Iterable<Match> {
  for (const [kind, pattern] of MARKED)
    for (const [whole, part = whole] of matchesIn(text, pattern))
      if (/[\dA-Z]/.test(part) && (kind !== "an API key" || looksGenerated(part))) yield { kind, text: part.trim() }
}

function* urlPasswords(text: string): Iterable<Match> {
  for (const [, user, password = "", host = ""] of matchesIn(text, URL_PASSWORD)) {
    if (password === user || password.length < SHORTEST_SECRET || REFERENCE.test(password)) continue
    // A word as the password of a local development server protects nothing.
    if (!LOCAL_HOST.test(host) || looksGenerated(password, 10)) yield { kind: "a password in a URL", text: password }
  }
}

function* named(name: string, text: string): Iterable<Match> {
  if (text.length < SHORTEST_PASSWORD || /\s/.test(text) || REFERENCE.test(text)) return
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replaceAll("-", "_")
    .toLowerCase()
    .replace(QUALIFIER, "")
  if (PUBLIC_NAME.test(words)) return
  if (PASSWORD_NAME.test(words) && (looksLikePassword(text) || looksGenerated(text))) yield { kind: "a password", text }
  // A bare `key` is more often that of a map than a credential.
  else if (KEY_NAME.test(words) && name !== "key" && /^[\w.:~+/=|-]+$/.test(text) && looksGenerated(text))
    yield { kind: "a key or token", text }
}

function* candidates(text: string, name: string | undefined): Iterable<Match> {
  if (text.length >= 16 && EMBEDDING_CUE.test(text)) {
    if (LONG_TOKEN.test(text)) yield* marked(text)
    yield* urlPasswords(text)
    for (const [, ...groups] of matchesIn(text, BARE_CREDENTIAL)) yield* named("password", groups.find(Boolean) ?? "")
    for (const [, token = ""] of matchesIn(text, AUTHORIZATION))
      if (looksGenerated(token) && !REFERENCE.test(token)) yield { kind: "an authorization token", text: token }
    for (const [, key, flag, value = ""] of matchesIn(text, ASSIGNMENT)) yield* named(key ?? flag ?? "", value)
  }
  if (name !== undefined) yield* named(name, text)
}

/** In `["--api-key", "…"]` the flag names the value after it. */
function nameOf(literal: StringLiteral, previous: StringLiteral | undefined): string | undefined {
  const follows = previous?.span.file === literal.span.file && literal.span.start - previous.span.end < 40
  return follows && FLAG.test(previous.text) ? previous.text : literal.name
}

/** The words before an item of an argument array that make it a credential, as they would stand in a command line. */
function leadOf({ text, span }: StringLiteral, previous: StringLiteral | undefined, mysqlFiles: Set<string>): string {
  if (text.startsWith("-p") && mysqlFiles.has(span.file)) return "mysqldump "
  return previous?.span.file === span.file && USER_FLAG.test(previous.text) ? "curl --user " : ""
}

const searched = new WeakMap<readonly StringLiteral[], Secret[]>()

/** The credentials among a project's strings, which must come in the order that they are written in. */
export const findSecrets = (literals: readonly StringLiteral[]): readonly Secret[] =>
  remember(searched, literals, () => secretsIn(literals))

function secretsIn(literals: readonly StringLiteral[]): Secret[] {
  const mysqlFiles = new Set(literals.filter(({ text }) => MYSQL_PROGRAM.test(text)).map(({ span }) => span.file))
  return flatMap(literals, (literal, index) => {
    if (literal.text.length < SHORTEST_SECRET) return []
    const found: Secret[] = []
    const previous = literals[index - 1]
    for (const match of candidates(leadOf(literal, previous, mysqlFiles) + literal.text, nameOf(literal, previous))) {
      const known = found.some(({ text }) => text.includes(match.text) || match.text.includes(text))
      if (!known && !isPlaceholder(match.text)) found.push({ ...match, span: literal.span })
    }
    return found
  })
}
