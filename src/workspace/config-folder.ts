import { basename, join } from "node:path"
import { readData } from "./data.js"
import type { Files } from "./files.js"
import { dependsOnPluginApi, showsPluginCode } from "./plugin-package.js"

const CODE_FOLDERS = ["tool", "tools", "plugin", "plugins"]
const AGENT_FOLDERS = ["agent", "agents"]
const COMMAND_FOLDERS = ["command", "commands"]

/** A folder with none of these in it is no config folder, whatever else it holds. */
export const CONTENT_FOLDERS = [...CODE_FOLDERS, ...AGENT_FOLDERS, ...COMMAND_FOLDERS]

const APP_FILES = /^(?:src|apps?|packages|cmd|go\.mod|Cargo\.toml|pyproject\.toml|pom\.xml|Gemfile|composer\.json)$/
/** Keys that the agents of other clients lack. */
const AGENT_FRONT_MATTER = /^---\r?\n(?:(?!---).*\r?\n)*?(?:mode: *["']?(?:subagent|primary|all)\b|permissions?:)/
const PLAIN_TOOL = /^(?=[^]*\bexport\b)(?=[^]*\bdescription\s*:)(?=[^]*\bargs\s*[:,])(?=[^]*\bexecute\b)/

/** Whether a script, by its text, is written as an OpenCode tool or plugin. */
export const showsOpenCodeCode = (text: string): boolean => showsPluginCode(text) || PLAIN_TOOL.test(text)

/**
 * Whether a folder is itself a config folder, as a repository is that gets cloned to `~/.config/opencode`. An app may
 * have a `tools/` of its own, or a tool that was put there by mistake, so one sign is not always enough.
 */
export function isConfigFolder(files: Files, folder: string): boolean {
  const names = new Set(files.list(folder).map(({ name }) => name))
  const holds = (subfolders: readonly string[], extension: RegExp, fits: (text: string) => boolean): boolean =>
    subfolders
      .filter((name) => names.has(name))
      .flatMap((name) => files.list(join(folder, name)).map((entry) => join(folder, name, entry.name)))
      .some((file) => {
        const content = extension.test(file) ? files.read(file) : undefined
        return content !== undefined && "text" in content && fits(content.text)
      })
  const own = names.has(".opencode") ? files.list(join(folder, ".opencode")).map(({ name }) => name) : []
  if (own.some((name) => CODE_FOLDERS.includes(name))) return false

  const hasCode = holds(CODE_FOLDERS, /\.[jt]s$/, showsOpenCodeCode)
  const hasAgents = holds(AGENT_FOLDERS, /\.md$/, (text) => AGENT_FRONT_MATTER.test(text))
  const hasConfig = names.has("opencode.json") || names.has("opencode.jsonc")
  const hasCommands = hasConfig && !names.has(".claude-plugin") && holds(COMMAND_FOLDERS, /\.md$/, () => true)
  if (!hasCode && !hasAgents && !hasCommands) return false
  if (basename(folder) === "opencode") return true
  if (hasCode && (hasAgents || hasCommands || dependsOnPluginApi(readData(files, join(folder, "package.json")))))
    return true
  return !own.some((name) => CONTENT_FOLDERS.includes(name)) && !isApp(files, folder, names)
}

function isApp(files: Files, folder: string, names: ReadonlySet<string>): boolean {
  const manifest = readData(files, join(folder, "package.json"))
  return [...names].some((name) => APP_FILES.test(name)) || ["main", "bin", "scripts"].some((key) => manifest?.[key])
}
