import type { Span } from "../../facts/source.js"
import { remember } from "../../util/remember.js"

/** A value of a config file or of front matter, with its place. */
export type ConfigNode = ConfigObject | ConfigList | ConfigScalar

export interface ConfigObject {
  readonly kind: "object"
  readonly span: Span
  /** In the order in which JavaScript would list the keys. */
  readonly entries: ReadonlyMap<string, Entry>
}

export interface ConfigList {
  readonly kind: "list"
  readonly span: Span
  readonly items: readonly ConfigNode[]
}

export interface ConfigScalar {
  readonly kind: "scalar"
  readonly span: Span
  readonly value: unknown
  /** It holds `{env:…}` or `{file:…}`, which `value` keeps as written. */
  readonly symbolic?: boolean
}

export interface Entry {
  readonly key: string
  readonly keySpan: Span
  /** From the key to the end of the value. */
  readonly span: Span
  readonly value: ConfigNode
  /** Earlier entries with the same key in the same object, which this one has replaced. */
  readonly repeats: readonly Entry[]
}

/** The outcome of parsing: a tree, a mistake that OpenCode sees too, or a reason why we cannot tell. */
export type Parsed =
  | { readonly tree: ConfigNode }
  | { readonly error: string; readonly span: Span }
  | { readonly unknown: string; readonly span: Span }

const isArrayIndex = (key: string): boolean => /^(0|[1-9]\d{0,9})$/.test(key) && Number(key) < 2 ** 32 - 1

/** JavaScript lists integer-like keys first, in ascending order, and rules are evaluated in that order. */
export function inKeyOrder<T>(map: ReadonlyMap<string, T>): ReadonlyMap<string, T> {
  const numbered = [...map].filter(([key]) => isArrayIndex(key))
  if (numbered.length === 0) return map
  return new Map([...numbered.sort(([a], [b]) => Number(a) - Number(b)), ...map])
}

/** A repeated key keeps its first position and its last value. `__proto__` never becomes a key. */
export function objectOf(span: Span, pairs: Iterable<{ key: string; keySpan: Span; value: ConfigNode }>): ConfigObject {
  const entries = new Map<string, Entry & { repeats: Entry[] }>()
  for (const { key, keySpan, value } of pairs) {
    if (key === "__proto__") continue
    const earlier = entries.get(key)
    const repeats = earlier?.repeats ?? []
    if (earlier) repeats.push({ ...earlier, repeats: [] })
    entries.set(key, { key, keySpan, value, repeats, span: { ...keySpan, end: Math.max(keySpan.end, value.span.end) } })
  }
  return { kind: "object", span, entries: inKeyOrder(entries) }
}

export const entryOf = (node: ConfigNode | undefined, key: string): Entry | undefined =>
  node?.kind === "object" ? node.entries.get(key) : undefined

export const fieldOf = (node: ConfigNode | undefined, key: string): ConfigNode | undefined => entryOf(node, key)?.value

export const entriesOf = (node: ConfigNode | undefined): Entry[] =>
  node?.kind === "object" ? [...node.entries.values()] : []

export const itemsOf = (node: ConfigNode | undefined): readonly ConfigNode[] =>
  node?.kind === "list" ? node.items : []

export const isSymbolic = (node: ConfigNode | undefined): boolean => node?.kind === "scalar" && node.symbolic === true

export const textOf = (node: ConfigNode | undefined): string | undefined =>
  node?.kind === "scalar" && typeof node.value === "string" ? node.value : undefined

export const flagOf = (node: ConfigNode | undefined): boolean | undefined =>
  node?.kind === "scalar" && typeof node.value === "boolean" ? node.value : undefined

/** Every string at or below a node. `seen` stops at YAML aliases. */
export function stringsIn(node: ConfigNode | undefined, seen = new Set<ConfigNode>()): ConfigScalar[] {
  if (!node || seen.has(node)) return []
  seen.add(node)
  if (node.kind === "scalar") return typeof node.value === "string" ? [node] : []
  return [...itemsOf(node), ...entriesOf(node).map(({ value }) => value)].flatMap((child) => stringsIn(child, seen))
}

/** The entries of several files by key, each key's in the order of merging. */
export function entriesByKey<Each extends Entry>(entries: readonly Each[]): Map<string, Each[]> {
  const byKey = new Map<string, Each[]>()
  for (const entry of entries) remember(byKey, entry.key, () => []).push(entry)
  return byKey
}

/** The value that a field has once those entries are merged. */
export const mergedField = (entries: readonly Entry[], key: string): ConfigNode | undefined =>
  entries.map(({ value }) => fieldOf(value, key)).findLast(Boolean)
