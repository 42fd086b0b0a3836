import type { Note, Span } from "../../src/facts/source.js"
import { bundlesOf, groupsOf, unique, type Group } from "../../src/policy/groups.js"
import { findUnknownKeys, isHarmless, type UnknownKey } from "../../src/policy/unknown-keys.js"
import { code, codeList } from "../../src/policy/wording.js"
import type { Report, Rule } from "../rule.js"
import { permission } from "./examples.js"

export const unknownPermission: Rule = {
  id: "unknown-permission",
  family: "permission",
  level: "error",
  summary: "A permission key names no tool, so its rules do nothing.",
  help: {
    why: [
      "OpenCode accepts any key. One that matches no built-in, custom or MCP tool, and no name that a tool asks under, loads without a word and restricts nothing. The usual slips are `write` for `edit`, a capital letter, a file name where the id is `<file>_<export>`, and an MCP server's name without `_*`.",
      "A dead `deny` or `ask` is an error, unless its verdict holds anyway. That one and a dead `allow` are warnings. A key that resembles nothing in the project may belong to a global tool or a packaged plugin, and is a note.",
      "Two kinds of `allow` leave nothing to mend and are not reported: one that repeats the right key beside it, as `write` beside `edit`, and `<server>_*` for an MCP server that the user may have set up globally.",
    ].join("\n\n"),
    fix: "Use the key that the message names; `opencode-lint tools` lists the ids. If the tool is installed outside the project, list it under `externalTools` in the linter's config.",
  },
  examples: {
    bad: permission(`"bash": "ask"`, `"write": "deny"`),
    good: permission(`"bash": "ask"`, `"edit": "deny"`),
  },
  cwe: 1188,
  securitySeverity: 7,
  precision: "high",
  check(project, { externalTools }) {
    const all = findUnknownKeys(project, externalTools)
    const unknown = all.filter((one) => !isHarmless(one))
    const dead = unknown.filter(({ mayBeExternal }) => !mayBeExternal)
    const doubts = unknown.filter(({ mayBeExternal }) => mayBeExternal)
    // An allow for a tool that is not there costs nothing, so those share one note.
    const topicOf = ({ rule, mistake }: UnknownKey): unknown => (rule.action !== "allow" || mistake) && rule.key
    return [
      ...bundlesOf(dead, (one) => isClutter(one) || one).map((bundle) =>
        bundle.length > 1 ? reportClutter(bundle) : reportDead(bundle[0]),
      ),
      ...groupsOf(doubts, topicOf).map(reportDoubt),
      ...all.filter(isHarmless).map((one) => ({ ...reportDead(one), harmless: true })),
    ]
  },
}

/** It allows what is allowed without it. */
const isClutter = ({ rule, isNeedless }: UnknownKey): boolean => isNeedless && rule.action === "allow"

const keySpanOf = ({ rule }: UnknownKey): Span => rule.keySpan ?? rule.span

const keysOf = (unknown: readonly UnknownKey[]): string[] => unique(unknown.map(({ rule }) => rule.writtenKey))

const placeOf = (unknown: UnknownKey): Note => ({
  span: keySpanOf(unknown),
  message: `${code(unknown.rule.writtenKey)} matches nothing here`,
})

function reportDead(unknown: UnknownKey): Report {
  const { rule, mistake, isNeedless } = unknown
  const span = keySpanOf(unknown)
  const to = mistake?.meant
  return {
    span,
    message: `The key ${code(rule.writtenKey)} matches no permission, so its ${code(rule.action)} does nothing${mistake ? `: ${mistake.why}` : ""}.`,
    advice: adviceFor(unknown),
    identity: [rule.agent ?? "", rule.writtenKey],
    ...((rule.action === "allow" || isNeedless) && { level: "warning" }),
    ...(to !== undefined && {
      fix: isNeedless ? { kind: "remove-key", key: span } : { kind: "rename-key", key: span, to },
    }),
  }
}

function adviceFor({ mistake, isNeedless, isTaken }: UnknownKey): string {
  if (mistake?.meant === undefined) return mistake?.advice ?? "Remove it."
  const meant = code(mistake.meant)
  if (isNeedless) return `Remove it: ${meant} already gets that verdict.`
  return isTaken ? `Remove it, and say what it was meant to say under ${meant}.` : `Use ${meant} in its place.`
}

function reportClutter(bundle: Group<UnknownKey>): Report {
  const [first, ...others] = bundle
  return {
    span: keySpanOf(first),
    message: `${bundle.length} rules allow ${codeList(keysOf(bundle))}, which ${keysOf(bundle).length > 1 ? "match" : "matches"} no permission.`,
    advice: "Remove them: what they mean to allow is allowed without them.",
    identity: keysOf(bundle),
    level: "warning",
    related: others.map(placeOf),
  }
}

function reportDoubt(doubts: Group<UnknownKey>): Report {
  const [{ rule, mistake }, ...others] = doubts
  const keys = keysOf(doubts)
  const subject = keys.length > 1 ? `The keys ${codeList(keys)} match` : `The key ${codeList(keys)} matches`
  return {
    span: keySpanOf(doubts[0]),
    message: `${subject} no tool or MCP server of this project, so only a global or packaged tool can be meant${mistake ? `: ${mistake.why}` : ""}.`,
    advice: "If one is, list it under `externalTools` in the linter's config.",
    identity: [rule.writtenKey],
    level: "note",
    related: others.map(placeOf),
  }
}
