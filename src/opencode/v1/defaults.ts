import { tmpdir } from "node:os"
import { join, relative } from "node:path"
import type { Agent, PermissionRule } from "../../facts/permissions.js"
import type { Layout } from "../../facts/project.js"
import { allowing, builtInAgent, byDefault, denying, envFileRules, housekeeping } from "../config/defaults.js"
import { homeOf, worktreeOf } from "../places.js"

const DATA_FOLDER = ".local/share/opencode"

/** Comes after all other rules, unless one of them denies exactly this pattern. */
export const TOOL_OUTPUT = housekeeping("external_directory", `~/${DATA_FOLDER}/tool-output/*`)

const outsideRules = (): PermissionRule[] => [
  byDefault("external_directory", "ask"),
  { ...TOOL_OUTPUT },
  housekeeping("external_directory", join(tmpdir(), "opencode", "*")),
]

/** What every agent starts from. */
export const BASE_RULES: readonly PermissionRule[] = [
  ...allowing("*"),
  byDefault("doom_loop", "ask"),
  ...outsideRules(),
  ...denying("question", "plan_enter", "plan_exit"),
  ...allowing("read"),
  ...envFileRules(),
]

export function builtInAgents(layout: Layout): Agent[] {
  const agent = (name: string, mode: Agent["mode"] | "internal", rules: PermissionRule[]): Agent =>
    builtInAgent(name, mode, [...BASE_RULES, ...rules])
  return [
    agent("build", "primary", allowing("question", "plan_enter")),
    agent("plan", "primary", [
      ...allowing("question", "plan_exit"),
      byDefault("task", "deny", "general"),
      housekeeping("external_directory", `~/${DATA_FOLDER}/plans/*`),
      ...denying("edit"),
      housekeeping("edit", ".opencode/plans/*.md"),
      housekeeping("edit", relative(worktreeOf(layout), join(homeOf(layout), DATA_FOLDER, "plans", "*.md"))),
    ]),
    agent("general", "subagent", denying("todowrite")),
    agent("explore", "subagent", [
      ...denying("*"),
      ...allowing("grep", "glob", "list", "bash", "webfetch", "websearch", "read"),
      ...outsideRules(),
    ]),
    ...["compaction", "title", "summary"].map((name) => agent(name, "internal", denying("*"))),
  ]
}
