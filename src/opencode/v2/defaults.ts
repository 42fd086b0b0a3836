import type { Agent, PermissionRule } from "../../facts/permissions.js"
import { allowing, builtInAgent, byDefault, denying, envFileRules, housekeeping } from "../config/defaults.js"

/** What every agent starts from. Outside paths are open. */
export const BASE_RULES: readonly PermissionRule[] = [...allowing("*"), ...envFileRules()]

/** Added after every configured rule. */
export const FINAL_RULES: readonly PermissionRule[] = [...denying("browser"), byDefault("skill", "deny", "browser")]

const agent = (name: string, mode: Agent["mode"] | "internal", rules: PermissionRule[]): Agent =>
  builtInAgent(name, mode, [...BASE_RULES, ...rules])

/** The built-in agents, by the id of the built-in plugin that defines them. */
export const BUILT_IN_AGENTS: Readonly<Record<string, readonly Agent[]>> = {
  "opencode.agent": [
    agent("build", "primary", allowing("question")),
    agent("general", "subagent", denying("question", "subagent")),
    agent("explore", "subagent", [
      ...denying("*"),
      ...allowing("shell", "grep", "glob", "webfetch", "websearch", "read"),
      ...envFileRules(),
      ...denying("subagent"),
      ...allowing("external_directory"),
    ]),
    agent("compaction", "internal", []),
    agent("title", "internal", denying("*")),
    agent("summary", "internal", denying("*")),
  ],
  "opencode.plan": [
    agent("plan", "primary", [...allowing("question"), ...denying("edit"), housekeeping("edit", "~/.opencode/plan/*")]),
  ],
}
