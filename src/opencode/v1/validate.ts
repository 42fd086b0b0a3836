import { checkDisableKey, checkLegacyAgent, STAYS_ON } from "../config/agent-entry.js"
import { checkMcpServers } from "../config/extensions.js"
import { findStrayKeys, IGNORED, type KeyNames } from "../config/near-miss.js"
import type { Mistake, Outcome, Reading } from "../config/reading.js"
import { checkPermission, checkTools } from "../config/rule-map.js"
import { checkFields, fits, OBJECT, TEXT, TEXT_LIST, type Shape } from "../config/shapes.js"
import { entriesOf, entryOf, fieldOf, type ConfigNode, type Entry } from "../config/tree.js"

export const REFUSED: Outcome = { fatal: true, text: "OpenCode refuses to start" }

const ACTION_ONLY = ["webfetch", "websearch", "todowrite", "question", "doom_loop"]

const PLUGINS: Shape = {
  expected: "a list of package names and paths",
  accepts: (node) => node.kind === "list" && node.items.every((item) => item.kind !== "scalar" || fits(item, TEXT)),
}

/** Only fields whose types have not changed between releases, so that a newer release brings no false alarm. */
const TOP_LEVEL_FIELDS = {
  agent: OBJECT,
  mode: OBJECT,
  mcp: OBJECT,
  provider: OBJECT,
  command: OBJECT,
  plugin: PLUGINS,
  instructions: TEXT_LIST,
  disabled_providers: TEXT_LIST,
  enabled_providers: TEXT_LIST,
  default_agent: TEXT,
  $schema: TEXT,
  small_model: TEXT,
  share: TEXT,
}

const TOP_LEVEL_KEYS: KeyNames = {
  meant: { permission: "object", agent: "object", tools: "object" },
  known: ["permissions", "agents", "shell"],
}
const JSON_AGENT_KEYS: KeyNames = { meant: { permission: "object", tools: "object" }, known: ["permissions"] }

export function validateDocument(document: ConfigNode, reading: Reading): void {
  reading.report(fatalMistakes(document), REFUSED)
  reading.report(findStrayKeys(document, TOP_LEVEL_KEYS, ""), IGNORED)
  for (const [agent, prefix] of agentsUnder(document, "agent", "mode")) {
    reading.report(findStrayKeys(agent.value, JSON_AGENT_KEYS, prefix), IGNORED)
    reading.report(checkDisableKey(agent.value, "disable", prefix), STAYS_ON)
  }
  reading.report(rulesUnderAgents(document), IGNORED)
}

/** Returns whether OpenCode accepts the front matter; `outcome` is what it does otherwise. */
export function validateFrontMatter(settings: ConfigNode, reading: Reading, outcome: Outcome): boolean {
  // A list beside the map is how one file serves both versions.
  const servesBoth = fieldOf(settings, "permissions")?.kind === "list" && entryOf(settings, "permission")
  reading.report(findStrayKeys(settings, { ...JSON_AGENT_KEYS, known: servesBoth ? ["permissions"] : [] }, ""), IGNORED)
  reading.report(checkDisableKey(settings, "disable", ""), STAYS_ON)
  return !reading.report(checkLegacyAgent(settings, "", ACTION_ONLY), outcome)
}

const agentsUnder = (document: ConfigNode, ...keys: string[]): (readonly [Entry, string])[] =>
  keys.flatMap((key) => entriesOf(fieldOf(document, key)).map((agent) => [agent, `${key}.${agent.key}.`] as const))

function* fatalMistakes(document: ConfigNode): Iterable<Mistake> {
  yield* checkFields(document, TOP_LEVEL_FIELDS, "")
  yield* checkPermission(fieldOf(document, "permission"), "permission", ACTION_ONLY)
  yield* checkTools(fieldOf(document, "tools"), "tools")
  yield* checkMcpServers(document)
  yield* pluralPermissions(document, "")
  for (const [agent, prefix] of agentsUnder(document, "agent", "mode"))
    yield* checkLegacyAgent(agent.value, prefix, ACTION_ONLY)
  for (const [agent, prefix] of agentsUnder(document, "agent", "mode", "agents"))
    yield* pluralPermissions(agent.value, prefix)
}

function* pluralPermissions(parent: ConfigNode, prefix: string): Iterable<Mistake> {
  const entry = entryOf(parent, "permissions")
  if (!entry) return
  const renameIsEnough = entry.value.kind !== "list" && !entryOf(parent, "permission") && !prefix.startsWith("agents.")
  yield {
    kind: `other-version ${prefix}permissions`,
    span: entry.keySpan,
    what: "`permissions` belongs to OpenCode 2, and this project is read as 1.x",
    advice: renameIsEnough
      ? "Rename it to `permission`."
      : "Write the rules as a `permission` map, which both versions read.",
    replacement: renameIsEnough ? "permission" : undefined,
  }
}

function* rulesUnderAgents(document: ConfigNode): Iterable<Mistake> {
  for (const [agent, prefix] of agentsUnder(document, "agents"))
    for (const { key, keySpan } of entriesOf(agent.value).filter(({ key }) => key === "permission" || key === "tools"))
      yield {
        kind: `misplaced ${prefix}${key}`,
        span: keySpan,
        what: `\`${key}\` is read under \`agent\`, not under \`agents\``,
        advice: `Move \`${agent.key}\` from \`agents\` to \`agent\`.`,
      }
}
