import { ALL_CHARS, charsOf, WORD_CHARS } from "../../evaluate/charset.js"
import type { ApiCall, CallResult } from "../../evaluate/evaluator.js"
import type { Limits } from "../../evaluate/text.js"
import { type Escape, escapeCheck } from "../sinks/sql-escapes.js"
import { EMBEDDED_DRIVERS, PREPARED_CALLS } from "./databases.js"
import { apiTable } from "./index.js"
import { inPython, PYTHON_SERVICES } from "./python/calls.js"
import { type ApiNames, objectsIn } from "./row.js"

type Sanitizer = (call: ApiCall) => CallResult | undefined

const clean: Sanitizer = () => ({ kind: "clean" })

const limited =
  (limits: Limits): Sanitizer =>
  () => ({ kind: "limited", limits })

const dashedWords = limited({ alphabet: WORD_CHARS | charsOf("-"), first: WORD_CHARS })

const fileName = limited({ alphabet: ALL_CHARS & ~charsOf("/\\"), noParentSegment: true })

const sqlValue =
  (escape: Escape): Sanitizer =>
  ({ span }) => ({ kind: "limited", limits: { safeFor: ["sql"], checks: [escapeCheck(escape, span)] } })

/** Text that is quoted a second time is meant for a second shell. */
const shellWord: Sanitizer = (call) => {
  const parts = call.arguments.flatMap((view) => view.modelParts())
  const twice = parts.length > 0 && parts.every(({ limits }) => limits.shellWord)
  return { kind: "limited", limits: twice ? { safeFor: ["shell"] } : { shellWord: true } }
}

/** The values are escaped, but not the format itself, nor what pg-format puts in for `%s`. */
const sqlFormat =
  (escape: Escape): Sanitizer =>
  (call) => {
    const [format] = call.arguments
    return format?.modelParts().length || /%s/.test(String(format?.constant())) ? undefined : sqlValue(escape)(call)
  }

const slug: Sanitizer = (call) => {
  const strict = objectsIn(call.arguments[1]).some((options) => options.get("strict").constant() === true)
  const kept = strict ? "-" : "-$*+~.()'\"!:@"
  return { kind: "limited", limits: { alphabet: WORD_CHARS | charsOf(kept) } }
}

const sanitizer = (from: string, members: string, sanitize: Sanitizer): ApiNames & { sanitize: Sanitizer } => ({
  from,
  members,
  sanitize,
})

const SERVICE_CLIENTS = `openai @anthropic-ai/sdk @google/genai @google/generative-ai replicate @fal-ai/client ollama
  octokit @octokit/rest @octokit/core googleapis @linear/sdk @notionhq/client @slack/web-api exa-js @tavily/core
  @opencode-ai/sdk @supabase/supabase-js @prisma/client mongodb redis ioredis chromadb @qdrant/js-client-rest
  @lancedb/lancedb playwright playwright-core puppeteer puppeteer-core`

const MYSQL_ESCAPERS = "mysql mysql2 mariadb sqlstring sql-escaper"

const findSanitizer = apiTable(() => [
  sanitizer("bun opencode:input", "$.escape", shellWord),
  sanitizer("shell-quote shlex zx", "quote join", shellWord),
  sanitizer("shell-escape any-shell-escape", ".", shellWord),
  sanitizer("shescape", "*quote *quoteAll *escape *escapeAll", shellWord),
  sanitizer(MYSQL_ESCAPERS, "*.escape", sqlValue("MySQL string")),
  sanitizer(MYSQL_ESCAPERS, "*.escapeId", sqlValue("MySQL name")),
  sanitizer(MYSQL_ESCAPERS, "*.format", sqlFormat("MySQL string")),
  sanitizer("pg pg-format", "*.escapeLiteral literal", sqlValue("Postgres string")),
  sanitizer("pg pg-format", "*.escapeIdentifier ident", sqlValue("Postgres name")),
  sanitizer("pg-format", ". format", sqlFormat("Postgres string")),
  sanitizer("slugify", ".", slug),
  sanitizer("slug @sindresorhus/slugify", ".", dashedWords),
  sanitizer("lodash lodash-es change-case", "kebabCase snakeCase camelCase", dashedWords),
  sanitizer("sanitize-filename filenamify", ".", fileName),
  sanitizer("crypto bun", "*.digest hash hash.* *.hash", clean),
  // A stored row or a service's answer is not model text, whatever was asked for.
  sanitizer(EMBEDDED_DRIVERS, PREPARED_CALLS, clean),
  sanitizer(SERVICE_CLIENTS, "*()*", clean),
  sanitizer("fuse.js minisearch lunr flexsearch", "*.search", clean),
  sanitizer("micromatch multimatch minimatch", ". match", clean),
  sanitizer("drizzle-orm", "*.all *.get", clean),
  sanitizer("dayjs moment", ". utc", clean),
  sanitizer("date-fns", "parse parseISO format formatISO", clean),
  sanitizer("uuid", "v3 v5", clean),
  sanitizer("md5", ".", clean),
  sanitizer(inPython("slugify django"), "slugify utils.text.slugify", dashedWords),
  sanitizer(inPython("werkzeug pathvalidate"), "*.secure_filename sanitize_filename", fileName),
  sanitizer(inPython("pymysql MySQLdb"), "*.escape", sqlValue("MySQL string")),
  sanitizer(PYTHON_SERVICES, "*", clean),
])

/** What a well-known escaping, slug or hash function makes of model text. */
export const sanitize = (call: ApiCall): CallResult | undefined => findSanitizer(call)?.sanitize(call)

const findService = apiTable(() => [{ from: SERVICE_CLIENTS, members: "*()*" }])

/** A service's answer is not model text, but what the service does with the request is not known. */
export const isServiceCall = (call: ApiCall): boolean => findService(call) !== undefined
