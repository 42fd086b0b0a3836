import { SPACES } from "../../evaluate/charset.js"
import type { ModelPart, Text } from "../../evaluate/text.js"
import type { FailedGuard, SqlClient } from "../../facts/tool.js"
import { allows, denies, failedGuard, type Attempt } from "../guards.js"
import {
  canHold,
  canHoldUndoubled,
  canHoldUnescaped,
  isModel,
  isWritten,
  LETTERS,
  outline,
  slotsOf,
  type Slot,
} from "../parts.js"
import type { Action, Scan } from "../scan.js"
import { openQuote, SQL_TOKENS } from "./quotes.js"
import { takesBackslashes, unfitEscape, type Dialect } from "./sql-escapes.js"

export interface Database extends SqlClient {
  /** The driver opened the connection so that no statement can write. */
  readonly readOnly?: boolean
  /** The connection is read-only, and a statement can still reach files. */
  readonly reachesFiles?: FailedGuard
  readonly dialect?: Dialect
  /** The text is a clause that the library puts into a statement. */
  readonly clause?: boolean
  /** It runs the first statement of the text and no other. */
  readonly singleStatement?: boolean
}

const STATEMENT_START = /(?:^|;)[\s(]*$/
const QUERY_START = /(?:^\s*explain\b[\w\s]*(?:\([^)]*\))?|\b(?:from|as|copy)\s*\()\s*$/i
const READING_STATEMENT = /^[\s(]*(?:select|with|show|explain|describe|desc|values|pragma|begin|commit|rollback)\b/i
const READ_KEYWORD = /select|with|explain|show/i
const WRITE_KEYWORD = /insert|update(?!\s*$)|delete|drop|alter|create|truncate|attach|grant/i
const WRITING_WORD = new RegExp(String.raw`\b(?:${WRITE_KEYWORD.source})\b`, "i")
const SUSPECT_TEXT = new RegExp(`${WRITE_KEYWORD.source}|update|union|;|--`, "i")
export const READ_ONLY_SETTING = /\bread only\b|(?:transaction_read_only|\bquery_only)\s*(?:=|to\b)\s*(?:on|1|true)\b/i

const KEYWORD_DENY_LIST: Attempt = {
  is: (check, operand) => denies(check) && (check.operand === undefined || SUSPECT_TEXT.test(operand)),
  name: "The deny-list",
  flaw: "misses whatever it does not list, and SQL has many ways to say the same thing",
}

const STATEMENT_ATTEMPTS: readonly Attempt[] = [
  {
    is: (check, operand) =>
      allows(check) && (READ_KEYWORD.test(operand) || check.kind === "part-allow-list" || check.operand === undefined),
    name: "The test for `SELECT`",
    flaw: "does not limit what follows that word: a second statement, `INTO`, or a function that writes",
  },
  KEYWORD_DENY_LIST,
]

const FRAGMENT_ATTEMPTS: readonly Attempt[] = [
  KEYWORD_DENY_LIST,
  {
    is: (check, operand) => (check.kind === "replace" || denies(check)) && /['";]|--/.test(operand),
    name: "The handling of quotes and semicolons",
    flaw: "leaves characters that have a meaning at this place in the statement",
  },
]

export function runSql(scan: Scan, text: Text, database: Database = {}): void {
  const { clause, program, readOnlyOption, singleStatement } = database
  // One statement cannot both undo the setting and write.
  const readOnly = database.readOnly || (singleStatement && scan.memory.readOnlyStatement !== undefined)
  const source = outline(text)
  const reads = readOnly || clause || (READING_STATEMENT.test(source) && !WRITING_WORD.test(source))
  const action = scan.act(reads ? "sql-read" : "sql-write", [text])
  if (READ_ONLY_SETTING.test(source)) scan.memory.readOnlyStatement = scan.call.span
  exposeUnfitEscapes(scan, action, text, database)

  for (const { part, before } of slotsOf(text, "sql")) {
    const quote = openQuote(before, SQL_TOKENS)
    if (quote ? !leavesQuotes(part, quote, database) : !addsSyntax(part)) continue
    const isStatement = !quote && !clause && startsStatement(before)
    if (!isStatement && (quote || !QUERY_START.test(before))) {
      const hazard = { kind: "sql-text", place: quote === "'" ? "string" : "other", program } as const
      scan.expose(action, part, hazard, failedGuard(part, FRAGMENT_ATTEMPTS))
    } else if (!readOnly) {
      const hazard = isStatement ? ({ kind: "statement" } as const) : ({ kind: "sql-text", place: "query" } as const)
      const guard = failedGuard(part, STATEMENT_ATTEMPTS) ?? database.reachesFiles ?? readOnlySetting(scan, database)
      scan.expose(action, part, { ...hazard, program, readOnlyOption }, guard)
    }
  }
}

function exposeUnfitEscapes(scan: Scan, action: Action, text: Text, { dialect, program }: Database): void {
  for (const [index, part] of text.entries()) {
    if (!isModel(part) || !part.limits.safeFor || !isWritten(part) || !canHold(part, "'\"`\\ ")) continue
    const isQuoted = openQuote(outline(text.slice(0, index)), SQL_TOKENS) !== undefined
    const escape = unfitEscape(part, isQuoted, dialect)
    if (escape) scan.expose(action, part, { kind: "sql-text", place: "string", program, escape })
  }
}

const startsStatement = (before: Slot["before"]): boolean =>
  STATEMENT_START.test(before.replace(SQL_TOKENS, (token, quote?: string) => (quote ? token : "")))

function leavesQuotes(part: ModelPart, quote: string, { dialect }: Database): boolean {
  if (!takesBackslashes(dialect) || quote === "`") return canHoldUndoubled(part, quote)
  if (!canHold(part, quote)) return false
  return canHoldUnescaped(part, "\\") || (canHoldUndoubled(part, quote) && canHoldUnescaped(part, quote))
}

/** A name or a list of numbers is harmless; words with something between them are not. */
const addsSyntax = (part: ModelPart): boolean =>
  canHold(part, "'\"`;(") || (canHold(part, LETTERS) && canHold(part, SPACES))

function readOnlySetting({ memory }: Scan, { program }: Database): FailedGuard | undefined {
  if (!memory.readOnlyStatement || program) return undefined
  const flaw = "can be undone by the statement itself, with `COMMIT`, `SET` or `PRAGMA`"
  return { span: memory.readOnlyStatement, name: "The read-only setting", flaw }
}
