import { join } from "node:path"
import type { Agent, PermissionRule, PluginEntry } from "../../facts/permissions.js"
import type { Layout } from "../../facts/project.js"
import type { Files } from "../../workspace/files.js"
import { isInside } from "../../workspace/paths.js"
import { keyNamed } from "../access/names.js"
import { AGENT_SKIPPED, listAgentFiles, readAgentFile } from "../config/agent-files.js"
import { chooseDefaultAgent } from "../config/defaults.js"
import { CONFIG_NAMES, readDocument, reportUnread, type DocumentOutcomes } from "../config/documents.js"
import { readMcpServers, readPlugins } from "../config/extensions.js"
import { findStrayKeys, IGNORED, type KeyNames } from "../config/near-miss.js"
import { dropped, Reading } from "../config/reading.js"
import { checkPermission, checkTools, readPermission, readTools, rulesOf, type RuleScope } from "../config/rule-map.js"
import { entryOf, fieldOf, type ConfigNode, type ConfigObject } from "../config/tree.js"
import type { Configuration } from "../version.js"
import { matchesWildcard } from "../wildcard.js"
import { readJsonAgents, readMarkdownAgent, type Definition } from "./agents.js"
import { BASE_RULES, BUILT_IN_AGENTS, FINAL_RULES } from "./defaults.js"
import { dialect } from "./dialect.js"
import { checkItems, checkList, parseItems, POLICY_FIELDS, readRuleList, RULE_FIELDS } from "./rule-list.js"

/** The built-in plugin that applies every configured rule and agent. */
const RULES_PLUGIN = "opencode.config.agent"

const MCP_PLUGIN = "opencode.config.mcp"

const OUTCOMES: DocumentOutcomes = {
  malformed: dropped("OpenCode ignores the whole file and runs without its rules"),
  missingFile: dropped("OpenCode puts empty text in its place"),
}
const RULE_DROPPED = dropped("OpenCode drops it and runs without it")

const TOP_LEVEL_KEYS: KeyNames = {
  meant: {
    permission: "object",
    permissions: "list",
    agent: "object",
    agents: "object",
    tools: "object",
    policies: "list",
  },
  known: ["shell"],
}

/** Reads a project's configuration in the order in which OpenCode 2.x concatenates it. */
export function readPermissions(layout: Layout, files: Files): Configuration {
  const sources = new Sources(files)
  const outermostFirst = layout.folders.toReversed()
  if (layout.global) sources.addConfigFolder(layout.global.configFolder)
  for (const folder of outermostFirst) sources.addDocumentsOf(folder)
  if (layout.isConfigFolder) sources.addAgentFiles(layout.root)
  // The home folder's `.opencode` is read only as one of the folders above the project.
  const home = layout.global && isInside(layout.global.home, layout.root) ? [layout.global.home] : []
  for (const folder of new Set([...home, ...outermostFirst])) sources.addConfigFolder(join(folder, ".opencode"))
  reportUnread(layout, files, sources.reading)

  const { documents, reading } = sources
  const plugins = documents.flatMap((document) =>
    ["plugin", "plugins"].flatMap((key) => readPlugins(fieldOf(document, key))),
  )
  const agents = sources.resolveAgents(plugins)
  // Unlike rules, the policies of an earlier file win.
  const policies = documents
    .toReversed()
    .flatMap((document) => policyLists(document).flatMap(([list]) => parseItems(list, POLICY_FIELDS)))
  return {
    ...reading.finish(agents),
    documents,
    defaultAgent: chooseDefaultAgent(agents, documents),
    policies: policies.filter(({ key }) => key === "tool.use"),
    mcpServers: readMcpServers(documents, dialect).map((server) =>
      findRemoval(plugins, MCP_PLUGIN) || policyDeniesServer(policies, server.name)
        ? { ...server, disabled: true }
        : server,
    ),
    plugins: plugins.filter(({ specifier }) => !/^(-|opencode\.|\*$)/.test(specifier)),
    pluginDisabled: (id) => findRemoval(plugins, id) !== undefined,
  }
}

const policyLists = (document: ConfigNode): [ConfigNode | undefined, string][] => [
  [fieldOf(fieldOf(document, "experimental"), "policies"), "experimental.policies"],
  [fieldOf(document, "policies"), "policies"],
]

const policyDeniesServer = (policies: readonly PermissionRule[], server: string): boolean =>
  policies.findLast(({ key, pattern }) => key === "mcp.use" && matchesWildcard(pattern, server))?.action === "deny"

/** The `-id` entry that leaves a plugin switched off. A later entry without the dash switches it on again. */
function findRemoval(plugins: readonly PluginEntry[], id: string): PluginEntry | undefined {
  const last = plugins.findLast(({ specifier }) => {
    const target = specifier.replace(/^-/, "")
    return target === "*" || (target.endsWith(".*") ? id.startsWith(target.slice(0, -1)) : target === id)
  })
  return last?.specifier.startsWith("-") ? last : undefined
}

class Sources {
  readonly reading = new Reading()
  readonly documents: ConfigObject[] = []
  private shared: readonly PermissionRule[] = []
  private readonly definitions: Definition[] = []
  private readonly scope: RuleScope = {
    reading: this.reading,
    rename: (key) => keyNamed(key, dialect),
  }

  constructor(private readonly files: Files) {}

  addConfigFolder(folder: string): void {
    this.addDocumentsOf(folder)
    this.addAgentFiles(folder)
  }

  addAgentFiles(folder: string): void {
    for (const { file, name, isMode } of listAgentFiles(folder, this.files)) {
      const loaded = readAgentFile(file, this.files, this.reading, () => AGENT_SKIPPED)
      for (const agent of loaded ? readMarkdownAgent(name, loaded.span, loaded.settings, this.scope) : [])
        this.definitions.push(isMode ? { ...agent, mode: "primary" } : agent)
    }
  }

  addDocumentsOf(folder: string): void {
    for (const name of CONFIG_NAMES) {
      const document = readDocument(join(folder, name), this.files, this.reading, OUTCOMES)
      if (document) this.addDocument(document)
    }
  }

  resolveAgents(plugins: readonly PluginEntry[]): Agent[] {
    const builtIns = Object.entries(BUILT_IN_AGENTS).flatMap(([id, agents]) => (findRemoval(plugins, id) ? [] : agents))
    const removal = findRemoval(plugins, RULES_PLUGIN)
    if (removal) {
      const all = [...this.shared, ...this.definitions.flatMap(({ rules }) => rules)]
      this.reading.replace(all, { by: removal.span, byRules: [], cause: "plugin-disabled" })
    }
    const agents = removal ? builtIns : this.configure(builtIns)
    return agents.map((agent) => ({ ...agent, rules: [...agent.rules, ...FINAL_RULES] }))
  }

  /** An agent that is defined again after it was disabled starts afresh, without the limits of a built-in. */
  private configure(builtIns: readonly Agent[]): Agent[] {
    const agents = new Map(builtIns.map((agent) => [agent.name, { ...agent, rules: [...agent.rules, ...this.shared] }]))
    for (const { name, span, mode, disabled, rules } of this.definitions) {
      const base: Agent = agents.get(name) ?? {
        name,
        builtIn: false,
        internal: false,
        mode: "primary",
        rules: [...BASE_RULES, ...this.shared],
      }
      if (disabled) agents.delete(name)
      else agents.set(name, { ...base, span, mode: mode ?? base.mode, rules: [...base.rules, ...rules] })
    }
    return [...agents.values()]
  }

  private addDocument(document: ConfigObject): void {
    this.documents.push(document)
    this.validate(document)
    // This order holds whatever the order of the keys in the file.
    this.shared = [
      ...this.shared,
      ...rulesOf(readTools(entryOf(document, "tools"), this.scope)),
      ...rulesOf(readPermission(entryOf(document, "permission"), this.scope)),
      ...readRuleList(entryOf(document, "permissions"), this.scope),
    ]
    for (const agent of readJsonAgents(document, this.scope)) this.definitions.push(agent)
  }

  private validate(document: ConfigObject): void {
    const { reading } = this
    reading.report(findStrayKeys(document, TOP_LEVEL_KEYS, ""), IGNORED)
    reading.report(checkTools(fieldOf(document, "tools"), "tools"), RULE_DROPPED)
    reading.report(checkPermission(fieldOf(document, "permission"), "permission", []), RULE_DROPPED)
    for (const [list, path] of [[fieldOf(document, "permissions"), "permissions"] as const, ...policyLists(document)]) {
      reading.report(checkList(list, path), dropped("OpenCode drops it and runs without any of its rules"))
      reading.report(checkItems(list, path, path === "permissions" ? RULE_FIELDS : POLICY_FIELDS), RULE_DROPPED)
    }
  }
}
