import { join } from "node:path"
import type { Agent, PermissionRule } from "../../facts/permissions.js"
import type { Layout } from "../../facts/project.js"
import type { Files } from "../../workspace/files.js"
import { homeAsTilde } from "../access/names.js"
import { modeOf, NATIVE_FIELDS, readAgentSection, readLegacyAgent, type AgentEntry } from "../config/agent-entry.js"
import { AGENT_SKIPPED, FRONT_MATTER_IGNORED, listAgentFiles, readAgentFile } from "../config/agent-files.js"
import { chooseDefaultAgent } from "../config/defaults.js"
import { CONFIG_NAMES, readDocument, reportUnread } from "../config/documents.js"
import { readMcpServers, readPlugins } from "../config/extensions.js"
import { Reading, type Outcome } from "../config/reading.js"
import { legacyToolKey, mergeRules, readPermission, readTools } from "../config/rule-map.js"
import { rulesOf, withLegacyTools, type RuleMap, type RuleScope } from "../config/rule-map.js"
import { checkFields } from "../config/shapes.js"
import {
  entriesOf,
  entryOf,
  fieldOf,
  flagOf,
  inKeyOrder,
  textOf,
  type ConfigObject,
  type Entry,
} from "../config/tree.js"
import type { Configuration } from "../version.js"
import { BASE_RULES, builtInAgents, TOOL_OUTPUT } from "./defaults.js"
import { dialect } from "./dialect.js"
import { REFUSED, validateDocument, validateFrontMatter } from "./validate.js"

type Definition = AgentEntry<RuleMap>

/** Reads a project's configuration in the order in which OpenCode 1.x merges it. */
export function readPermissions(layout: Layout, files: Files): Configuration {
  const config = new MergedConfig(files)
  const { global, folders } = layout
  if (global) for (const name of ["config.json", ...CONFIG_NAMES]) config.addDocument(join(global.configFolder, name))
  if (layout.isConfigFolder) config.addDocument(join(layout.root, "config.json"))
  for (const folder of folders.toReversed()) config.addDocumentsOf(folder)
  if (global) config.addAgentFiles(global.configFolder)
  if (layout.isConfigFolder) config.addAgentFiles(layout.root)
  for (const folder of new Set([...folders, ...(global ? [global.home] : [])])) {
    config.addDocumentsOf(join(folder, ".opencode"))
    config.addAgentFiles(join(folder, ".opencode"))
  }
  reportUnread(layout, files, config.reading)

  const { documents } = config
  const agents = config.resolveAgents(layout)
  return {
    ...config.reading.finish(agents),
    documents,
    defaultAgent: chooseDefaultAgent(agents, documents),
    policies: [],
    mcpServers: readMcpServers(documents, dialect),
    plugins: documents.flatMap((document) => readPlugins(fieldOf(document, "plugin"))),
    pluginDisabled: () => false,
  }
}

// The parser caches a text before it fails on it, so a second attempt on the same text yields empty front matter.
const onBadYaml = (repaired: boolean): Outcome => (repaired ? AGENT_SKIPPED : FRONT_MATTER_IGNORED)

class MergedConfig {
  readonly reading = new Reading()
  readonly documents: ConfigObject[] = []
  private permission: RuleMap = new Map()
  private tools: RuleMap = new Map()
  private readonly agents = new Map<string, Definition>()
  /** The legacy `mode` key, which is merged over the agents when every file has been read. */
  private readonly modes = new Map<string, Definition>()
  private readonly scope: RuleScope = {
    reading: this.reading,
    rename: (key, origin) => (origin === "legacy-tools" ? legacyToolKey(key) : key),
  }

  constructor(private readonly files: Files) {}

  addDocumentsOf(folder: string): void {
    for (const name of CONFIG_NAMES) this.addDocument(join(folder, name))
  }

  addDocument(file: string): void {
    const { reading, scope } = this
    const document = readDocument(file, this.files, reading, { malformed: REFUSED, missingFile: REFUSED })
    if (!document) return
    validateDocument(document, reading)
    this.documents.push(document)
    this.permission = mergeRules(this.permission, readPermission(entryOf(document, "permission"), scope), reading, true)
    this.tools = mergeRules(this.tools, readTools(entryOf(document, "tools"), scope), reading, true)
    this.merge(this.agents, [...this.readAgents(entryOf(document, "agent")), ...agentsInNewFormat(document)])
    this.merge(this.modes, this.readAgents(entryOf(document, "mode")))
  }

  addAgentFiles(configFolder: string): void {
    const agents = new Map<string, Definition>()
    const modes = new Map<string, Definition>()
    for (const { file, name, isMode } of listAgentFiles(configFolder, this.files)) {
      const loaded = readAgentFile(file, this.files, this.reading, onBadYaml)
      if (!loaded) continue
      const accepted = validateFrontMatter(loaded.settings, this.reading, isMode ? AGENT_SKIPPED : REFUSED)
      if (isMode && !accepted) continue
      const agent = readLegacyAgent(
        textOf(fieldOf(loaded.settings, "name")) ?? name,
        loaded.span,
        loaded.settings,
        this.scope,
      )
      // Inside one config folder, a second file with the same agent name replaces the first whole.
      const sameFolder = isMode ? modes : agents
      const twin = sameFolder.get(agent.name)
      if (twin)
        this.reading.replace(rulesOf(twin.rules), { by: agent.span, byRules: rulesOf(agent.rules), cause: "merge" })
      sameFolder.set(agent.name, isMode ? { ...agent, mode: "primary" } : agent)
    }
    this.merge(this.agents, [...agents.values(), ...modes.values()])
  }

  resolveAgents(layout: Layout): Agent[] {
    this.merge(
      this.agents,
      [...this.modes.values()].map((mode) => ({ ...mode, mode: "primary" })),
    )
    const shared = rulesOf(inKeyOrder(withLegacyTools(this.tools, this.permission, this.reading)))
    const bases = new Map(builtInAgents(layout).map((agent) => [agent.name, agent]))
    for (const name of this.agents.keys())
      if (!bases.has(name)) bases.set(name, { name, builtIn: false, internal: false, mode: "all", rules: BASE_RULES })
    return [...bases.values()].flatMap((base) => {
      const own = this.agents.get(base.name)
      if (own?.disabled) return []
      const rules = [...base.rules, ...shared, ...(own ? rulesOf(inKeyOrder(own.rules)) : [])]
      if (!rules.some(deniesToolOutput)) rules.push(TOOL_OUTPUT)
      return [{ ...base, mode: own?.mode ?? base.mode, span: own?.span, rules }]
    })
  }

  private readAgents(section: Entry | undefined): Definition[] {
    const { reading, scope } = this
    const readOne = ({ key, keySpan, value }: Entry): Definition[] => [readLegacyAgent(key, keySpan, value, scope)]
    return section ? readAgentSection(section, reading, readOne, rulesOf) : []
  }

  private merge(target: Map<string, Definition>, definitions: Definition[]): void {
    for (const later of definitions) {
      const earlier = target.get(later.name)
      target.set(later.name, {
        ...later,
        mode: later.mode ?? earlier?.mode,
        disabled: later.disabled ?? earlier?.disabled,
        rules: earlier ? mergeRules(earlier.rules, later.rules, this.reading, true) : later.rules,
      })
    }
  }
}

/** 1.x takes the well-formed entries of `agents` that `agent` does not define, without any rules. */
function agentsInNewFormat(document: ConfigObject): Definition[] {
  return entriesOf(fieldOf(document, "agents"))
    .filter(({ key, value }) => value.kind === "object" && !entryOf(fieldOf(document, "agent"), key))
    .filter(({ value }) => [...checkFields(value, NATIVE_FIELDS, "")].length === 0)
    .map(({ key, keySpan, value }) => ({
      name: key,
      span: keySpan,
      mode: modeOf(value),
      disabled: flagOf(fieldOf(value, "disabled")),
      rules: new Map(),
    }))
}

const deniesToolOutput = ({ key, pattern, action }: PermissionRule): boolean =>
  action === "deny" && key === TOOL_OUTPUT.key && homeAsTilde(pattern) === TOOL_OUTPUT.pattern
