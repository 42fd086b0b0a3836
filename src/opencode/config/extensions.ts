import { dirname, isAbsolute, resolve } from "node:path"
import { fileURLToPath } from "node:url"
import type { McpServer, PluginEntry } from "../../facts/permissions.js"
import type { Mistake } from "./reading.js"
import { checkValue, fits, FLAG, oneOf, TEXT, TEXT_LIST } from "./shapes.js"
import { entriesOf, fieldOf, flagOf, isSymbolic, itemsOf, textOf, type ConfigNode, type Entry } from "./tree.js"

/** Servers stand directly under `mcp`, or under `mcp.servers`; both versions read both. */
function serverEntries(document: ConfigNode): Entry[] {
  return entriesOf(fieldOf(document, "mcp")).flatMap((entry) => {
    const isServer = ["type", "enabled"].some((key) => fieldOf(entry.value, key)?.kind === "scalar")
    if (isServer) return [entry]
    return entry.key === "servers" ? entriesOf(entry.value) : entry.key === "timeout" ? [] : [entry]
  })
}

export function readMcpServers(documents: readonly ConfigNode[]): McpServer[] {
  const servers = new Map<string, McpServer>()
  for (const { key: name, keySpan: span, value } of documents.flatMap(serverEntries)) {
    const enabled = flagOf(fieldOf(value, "enabled"))
    const disabled =
      enabled === undefined ? (flagOf(fieldOf(value, "disabled")) ?? servers.get(name)?.disabled) : !enabled
    servers.set(name, { name, span, prefix: `${name.replace(/[^\w-]/g, "_")}_`, disabled: disabled ?? false })
  }
  return [...servers.values()]
}

const SERVER_TYPE = oneOf(["local", "remote"])

/** An entry with a valid `enabled` is accepted whatever else it holds, as a switch for a server defined elsewhere. */
export function* checkMcpServers(document: ConfigNode): Iterable<Mistake> {
  const direct = new Set(entriesOf(fieldOf(document, "mcp")))
  for (const entry of serverEntries(document).filter((server) => direct.has(server))) {
    const enabled = fieldOf(entry.value, "enabled")
    if (isSymbolic(entry.value) || (enabled && fits(enabled, FLAG))) continue
    yield* checkRequired(entry, "type", SERVER_TYPE)
    const type = textOf(fieldOf(entry.value, "type"))
    if (type === "local") yield* checkRequired(entry, "command", TEXT_LIST)
    if (type === "remote") yield* checkRequired(entry, "url", TEXT)
    const texts = type === "local" ? "environment" : "headers"
    for (const { key, value } of entriesOf(fieldOf(entry.value, texts)))
      yield* checkValue(value, TEXT, `mcp.${entry.key}.${texts}.${key}`)
  }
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

function localPath(specifier: string, configFile: string): string | undefined {
  if (specifier.startsWith(".") || isAbsolute(specifier)) return resolve(dirname(configFile), specifier)
  if (!specifier.startsWith("file://")) return undefined
  try {
    return fileURLToPath(specifier)
  } catch {
    return undefined // It names a host, so it is no file of this project.
  }
}
