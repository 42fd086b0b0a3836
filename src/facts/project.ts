import type { Access, BuiltInTool, McpServer, Permissions } from "./permissions.js"
import type { Gap } from "./source.js"
import type { Surfaces } from "./surfaces.js"
import type { Toolset } from "./tool.js"

/** Where a project's files are. All paths are absolute. */
export interface Layout {
  /** The folder that OpenCode is started in. */
  readonly root: string
  /** The git root; absent outside a repository. */
  readonly gitRoot?: string
  /** `root` and the folders that it inherits from, nearest first. */
  readonly folders: readonly string[]
  /** The entry of the plugin package in `root`, or the tools and plugins that were named on the command line. */
  readonly pluginEntries: readonly string[]
  /** The entries of the MCP servers that were named on the command line, by their package's folder or their file. */
  readonly serverEntries?: readonly string[]
  /** `root` is itself a config folder, with `tool/`, `agent/` or `plugin/` directly in it. */
  readonly isConfigFolder?: boolean
  /** The folders below `root` that hold an `AGENTS.md` or a file like it. */
  readonly instructionFolders?: readonly string[]
  /** Set with `--global`: the user's home and OpenCode's config folder. */
  readonly global?: { readonly home: string; readonly configFolder: string }
  /** The folders near it that may hold more projects and could not be searched. */
  readonly unsearched?: readonly Gap[]
}

/** What rules may know about a version of OpenCode. They ask this, and never test `major`. */
export interface Dialect {
  readonly major: 1 | 2
  /** For messages: `OpenCode 1.x`. */
  readonly name: string
  readonly builtIns: readonly BuiltInTool[]
  /** Keys that belong to no tool (`external_directory`), and those of former built-ins. */
  readonly otherKeys: readonly string[]
  /** Names that restrict no built-in here, each with the key that does. */
  readonly renamedKeys: Readonly<Record<string, string>>
  /** Tool ids of the other major version, each with the id that the tool has here. */
  readonly renamedTools: Readonly<Record<string, string>>
  /** The ids of the built-ins that run commands and start subagents. */
  readonly shellTool: string
  readonly subagentTool: string
  /** Whether absolute and `~` patterns can match a path outside the project under `read` and `edit`. */
  readonly matchesOutsidePathsAbsolutely: boolean
  /** Whether `@path` in a command, or in the prompt for a subagent, attaches the file whatever the `read` rules say. */
  readonly attachesMentionedFiles: boolean
  /** Whether its own format for rules is the `permissions` list. */
  readonly listsRules: boolean
  /** For messages: why a schema is not enforced, as a clause, and a sentence on how to enforce it. */
  readonly unenforcedSchema: { readonly cause: string; readonly advice: string }
  /** For messages: `context.ask`. */
  readonly askFunction: string
  /** For messages: the second parameter of `execute` that `askStatement` needs. */
  readonly askParameter: string
  /** For messages: the statement that makes a tool prompt under `key`, showing the expression `subject`. */
  askStatement(key: string, subject: string): string
  /** For messages: a rule in this version's config syntax. */
  ruleText(key: string, pattern: string, action: string): string
}

/** Everything that is known about one project under one version of OpenCode. */
export interface Project {
  readonly layout: Layout
  /** The names directly in the folder that OpenCode is started in, and in the git root. */
  readonly entries: { readonly root: readonly string[]; readonly gitRoot: readonly string[] }
  readonly opencode: Dialect
  readonly toolset: Toolset
  readonly permissions: Permissions
  readonly surfaces: Surfaces
  readonly access: Access
}

/** The MCP servers whose tools are not all known: those that are packaged, remote, switched off or partly analysed. */
export const unlistedServers = ({ permissions, toolset }: Pick<Project, "permissions" | "toolset">): McpServer[] =>
  permissions.mcpServers.filter(({ name }) => !toolset.listedServers?.includes(name))
