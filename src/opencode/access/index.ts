import type {
  Access,
  Agent,
  BuiltInTool,
  Check,
  McpServer,
  PermissionRule,
  Permissions,
  Verdict,
} from "../../facts/permissions.js"
import { unlistedServers, type Dialect, type Layout } from "../../facts/project.js"
import type { Tool, Toolset } from "../../facts/tool.js"
import { expandTilde } from "../places.js"
import { callCustomTool } from "./custom.js"
import { homeAsTilde, toolNamed } from "./names.js"
import { answered, intercepted } from "./plugins.js"
import { Rules, strictest, unruled } from "./rules.js"
import { splitCommands, type CommandLine } from "./shell.js"

/** What differs between versions in how a call meets the rules. */
export interface Enforcement {
  readonly dialect: Dialect
  /** Whether a leading `~` or `$HOME` in a pattern under this key stands for the home folder. */
  expandsHome(key: string): boolean
  /** The key that hides a custom tool which names none itself. */
  customKey(id: string, replaced: BuiltInTool | undefined): string
  /** Whether a call that would start a primary agent as a subagent fails before any rule is consulted. */
  readonly refusesPrimaryAgents: boolean
  /** The plugin that provides a built-in tool, where the config can switch it off. */
  pluginOf?(builtIn: string): string | undefined
  pathChecks(layout: Layout, key: string, path: string): Check[]
  /** Undefined when OpenCode refuses a line that it cannot parse. */
  shellChecks(layout: Layout, line: CommandLine): Check[] | undefined
}

type Match = (check: Check) => Verdict

/** A global or packaged tool, whose code is not in the project. */
const UNSEEN_TOOL: Verdict = {
  ...unruled("allow", "The tool is not defined in this project. Unless its code asks, it runs whatever the rules say."),
  uncertain: true,
}

const absent = (cause: string): Verdict => ({
  ...unruled("deny", `${cause}, so the tool is not offered to the model.`),
  hidden: true,
})

export function createAccess(
  enforcement: Enforcement,
  layout: Layout,
  permissions: Permissions,
  toolset: Toolset,
): Access {
  const { dialect } = enforcement
  const builtIns = new Map(dialect.builtIns.map((tool) => [tool.id, tool]))
  const custom = new Map<string, Tool>(toolset.tools.filter((it) => it.source !== "mcp").map((it) => [it.id, it]))
  const served = new Set(toolset.tools.filter(({ source }) => source === "mcp").map(({ id }) => id))
  const unlisted = unlistedServers({ permissions, toolset })
  const serverOf = (id: string): McpServer | undefined =>
    unlisted.find(({ prefix }) => id.startsWith(prefix) && id !== prefix)
  const isPrimary = (name: string): boolean =>
    permissions.agents.some((agent) => agent.name === name && agent.mode === "primary")

  const withHome = (text: string): string => (/^[~$]/.test(text) ? expandTilde(layout, homeAsTilde(text)) : text)
  const patternOf = ({ key, pattern }: PermissionRule): string =>
    enforcement.expandsHome(key) ? withHome(pattern) : pattern
  const rules = new Rules(permissions.policies, patternOf)
  const { plugins } = toolset
  const decide = (agent: Agent, check: Check): Verdict =>
    answered(plugins, agent, rules.match(plugins.rewritten(agent), check))

  function kindOf(id: string): ReturnType<Access["kindOf"]> {
    if (served.has(id)) return "mcp"
    return custom.has(id) ? "custom" : builtIns.has(id) ? "built-in" : serverOf(id) ? "mcp" : undefined
  }

  function keyOf(id: string): string {
    const tool = custom.get(id)
    return tool ? (tool.permissionKey ?? enforcement.customKey(id, builtIns.get(id))) : (builtIns.get(id)?.key ?? id)
  }

  function hiding(agent: Agent, id: string): Verdict | undefined {
    const kind = kindOf(id)
    if (kind === "mcp" && !served.has(id) && serverOf(id)?.disabled) return absent("Its MCP server is switched off")
    const plugin = kind === "built-in" ? enforcement.pluginOf?.(id) : undefined
    if (plugin && permissions.pluginDisabled(plugin)) return absent(`The plugin \`${plugin}\` is switched off`)
    if (!kind && toolset.skippedIds.includes(id)) return absent(`${dialect.name} does not load its definition`)
    return rules.hiding(plugins.rewritten(agent), keyOf(id))
  }

  function callBuiltIn({ key, subject, neverPrompts }: BuiltInTool, input: string, match: Match): Verdict {
    if (neverPrompts) return unruled("allow", "This built-in never prompts; only a blanket deny stops it.")
    if (key === dialect.subagentTool && enforcement.refusesPrimaryAgents && isPrimary(input))
      return unruled("deny", `\`${input}\` is a primary agent, and cannot be started as a subagent.`)
    if (subject === "command") return runLine(splitCommands(input), match)
    const own = subject === "path" ? strictest(enforcement.pathChecks(layout, key, input).map(match)) : undefined
    return own ?? match({ key, subject: subject === "none" ? "*" : input })
  }

  function runLine(line: CommandLine, match: Match): Verdict {
    const checks = enforcement.shellChecks(layout, line)
    if (!checks) return unruled("deny", "OpenCode cannot parse this command line, and refuses it.")
    const verdicts = checks.map(match)
    const verdict = strictest(verdicts) ?? unruled("allow", "The line holds nothing that OpenCode checks as a command.")
    return line.malformed || line.unusual ? { ...verdict, uncertain: true } : verdict
  }

  function call(agent: Agent, written: string, input: string): Verdict {
    const id = kindOf(written) ? written : toolNamed(written, dialect)
    const hidden = hiding(agent, id)
    return hidden ?? intercepted(plugins, id, input, (seen) => callOffered(id, seen, (check) => decide(agent, check)))
  }

  function callOffered(id: string, input: string, match: Match): Verdict {
    const tool = custom.get(id)
    if (tool) return callCustomTool(tool, input, match)
    const builtIn = builtIns.get(id)
    if (builtIn) return callBuiltIn(builtIn, input, match)
    return kindOf(id) === "mcp" ? match({ key: id, subject: "*" }) : UNSEEN_TOOL
  }

  /** Where subjects are absolute paths, one that starts with `~` means the same as in a pattern. */
  const takesAbsolutePaths = (key: string): boolean =>
    key === "external_directory" || (dialect.matchesOutsidePathsAbsolutely && enforcement.expandsHome(key))

  return {
    match: (agent, key, subject) =>
      decide(agent, { key, subject: takesAbsolutePaths(key) ? withHome(subject) : subject }),
    kindOf,
    keyOf,
    offered: (agent, id) => hiding(agent, id) === undefined,
    call,
  }
}
