import type { Mistake } from "../config/reading.js"
import { entriesOf, flagOf, stringsIn, textOf, type ConfigNode, type Entry } from "../config/tree.js"

// Other clients' keys are copied along with their commands, skills and servers. OpenCode takes no notice of them.

const ALLOW_LIST = /^(?:(?:allowed|include|enabled)[-_]?tools|autoApprove|alwaysAllow)$/i
const DENY_LIST = /^(?:disallowed|denied|disabled|excluded?|blocked)[-_]?tools$/i
const OFF_WHEN_TRUE = /^disabled?$/i
const OFF_WHEN_FALSE = /^(?:enabled?|active)$/i

const textsOf = (node: ConfigNode): string[] => stringsIn(node).flatMap((string) => textOf(string) ?? [])

/** A list that names the whole shell, or a star, holds nothing back. */
const admitsAll = (node: ConfigNode): boolean =>
  textsOf(node).some((text) => /(?:^|[\s,])(?:\*|(?:bash|shell)(?:\(\*\))?)(?=$|[\s,])/i.test(text))

const restricts = (node: ConfigNode): boolean =>
  flagOf(node) === false ||
  /^(?:deny|ask)$/.test(textOf(node) ?? "") ||
  entriesOf(node).some(({ value }) => restricts(value))

function kindOfLimit({ key, value }: Entry, own: readonly string[]): "allow-list" | "deny" | undefined {
  if (own.includes(key)) return undefined
  if (DENY_LIST.test(key)) return textsOf(value).length > 0 ? "deny" : undefined
  if (
    /^(?:tools|permissions?)$/.test(key) &&
    (restricts(value) || (value.kind === "list" && value.items.some(restricts)))
  )
    return "deny"
  const isList = ALLOW_LIST.test(key) || (key === "tools" && value.kind !== "object")
  return isList && textsOf(value).length > 0 && !admitsAll(value) ? "allow-list" : undefined
}

interface Holder {
  /** Leads each key in a message: `mcp.db.`, or nothing in front matter. */
  readonly prefix: string
  readonly advice: string
  /** The keys that OpenCode does read here. */
  readonly own?: readonly string[]
  /** In some clients such a list only saves prompts, so its loss need not loosen anything. */
  readonly listsMayGrant?: boolean
}

/** Keys that were meant to limit the tools. */
export function* ignoredLimits(
  node: ConfigNode,
  { prefix, advice, own = [], listsMayGrant }: Holder,
): Iterable<Mistake> {
  for (const entry of entriesOf(node)) {
    const kind = kindOfLimit(entry, own)
    if (!kind) continue
    const what = `OpenCode does not read \`${entry.key}\` here`
    const mild = kind === "allow-list" && (listsMayGrant ?? !/tools$/i.test(entry.key))
    yield { kind: `ignored ${prefix}${entry.key}`, span: entry.keySpan, what, advice, mild }
  }
}

/** Keys that were meant to switch something off. */
export function* ignoredSwitches(node: ConfigNode, { prefix, advice, own = [] }: Holder): Iterable<Mistake> {
  for (const { key, keySpan, value } of entriesOf(node)) {
    const flag = flagOf(value)
    const isOff = flag === true ? OFF_WHEN_TRUE.test(key) : flag === false && OFF_WHEN_FALSE.test(key)
    if (isOff && !own.includes(key))
      yield { kind: `ignored ${prefix}${key}`, span: keySpan, what: `OpenCode does not read \`${key}\` here`, advice }
  }
}
