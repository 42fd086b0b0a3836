import { dirname, isAbsolute, resolve } from "node:path"
import { fileURLToPath } from "node:url"
import type { McpServer, PluginEntry } from "../../facts/permissions.js"
import type { Dialect } from "../../facts/project.js"
import type { Mistake } from "./reading.js"
import { checkValue, fits, FLAG, oneOf, TEXT, TEXT_LIST } from "./shapes.js"
import { entriesOf, fieldOf, flagOf, isSymbolic, itemsOf, textOf, type ConfigNode, type Entry } from "./tree.js"

export interface ServerEntry extends Entry {
  /** It stands under `mcp.servers`, and not directly under `mcp`. Both versions read both. */
  readonly isNested: boolean
}

export function serverEntries(document: ConfigNode): ServerEntry[] {
  return entriesOf(fieldOf(document, "mcp")).flatMap((entry): ServerEntry[] => {
    const isServer = ["type", "enabled"].some((key) => fieldOf(entry.value, key)?.kind === "scalar")
    if (!isServer && entry.key === "servers") return entriesOf(entry.value).map((it) => ({ ...it, isNested: true }))
    return !isServer && entry.key === "timeout" ? [] : [{ ...entry, isNested: false }]
  })
}

/** The keys that switch a server off, the usual one first. 2.x reads one in each place, and 1.x both in either. */
export function offSwitchesOf({ isNested }: ServerEntry, { major }: Dialect): string[] {
  const keys = isNested ? ["disabled", "enabled"] : ["enabled", "disabled"]
  return major === 1 ? keys : keys.slice(0, 1)
}

export const toolPrefixOf = (server: string): string => `${server.replace(/[^\w-]/g, "_")}_`

export function readMcpServers(documents: readonly ConfigNode[], dialect: Dialect): McpServer[] {
  const servers = new Map<string, McpServer>()
  for (const entry of documents.flatMap(serverEntries)) {
    const { key: name, keySpan: span, value } = entry
    const read = (key: string): boolean | undefined =>
      offSwitchesOf(entry, dialect).includes(key) ? flagOf(fieldOf(value, key)) : undefined
    const enabled = read("enabled")
    const disabled = enabled === undefined ? (read("disabled") ?? servers.get(name)?.disabled) : !enabled
    servers.set(name, { name, span, prefix: toolPrefixOf(name), disabled: disabled ?? false })
  }
  return [...servers.values()]
}

const SERVER_TYPE = oneOf(["local", "remote"])

/** An entry with a valid `enabled` is accepted whatever else it holds, as a switch for a server defined elsewhere. */
export function* checkMcpServers(document: ConfigNode): Iterable<Mistake> {
  for (const entry of serverEntries(document).filter(({ isNested }) => !isNested)) {
    const enabled = fieldOf(entry.value, "enabled")
    if (!enabled || !fits(enabled, FLAG)) yield* checkServer(entry)
  }
}

export function* checkServer(entry: Entry): Iterable<Mistake> {
  if (isSymbolic(entry.value)) return
  yield* checkRequired(entry, "type", SERVER_TYPE)
  const type = textOf(fieldOf(entry.value, "type"))
  if (type === "local") yield* checkRequired(entry, "command", TEXT_LIST)
  if (type === "remote") yield* checkRequired(entry, "url", TEXT)
  const texts = type === "local" ? "environment" : "headers"
  for (const { key, value } of entriesOf(fieldOf(entry.value, texts)))
    yield* checkValue(value, TEXT, `mcp.${entry.key}.${texts}.${key}`)
}

function* checkRequired(server: Entry, key: string, shape: typeof TEXT): Iterable<Mistake> {
  const path = `mcp.${server.key}.${key}`
  const value = fieldOf(server.value, key)
  if (value) return void (yield* checkValue(value, shape, path))
  const advice = `Add \`${key}\`, which must be ${shape.expected}.`
  yield {
    kind: `value ${path}`,
    span: server.keySpan,
    what: `The MCP server \`${server.key}\` has no \`${key}\``,
    advice,
  }
}

/** An item is a specifier, a pair of one and its options, or `{ package, options }`. */
export function readPlugins(list: ConfigNode | undefined): PluginEntry[] {
  return itemsOf(list).flatMap((item) => {
    const node = itemsOf(item)[0] ?? fieldOf(item, "package") ?? item
    const specifier = textOf(node)
    if (specifier === undefined) return []
    return [{ specifier, span: node.span, path: isSymbolic(node) ? undefined : localPath(specifier, node.span.file) }]
  })
}

export function localPath(specifier: string, configFile: string): string | undefined {
  if (specifier.startsWith(".") || isAbsolute(specifier)) return resolve(dirname(configFile), specifier)
  if (!specifier.startsWith("file://")) return undefined
  try {
    return fileURLToPath(specifier)
  } catch {
    return undefined // It names a host, so it is no file of this project.
  }
}
