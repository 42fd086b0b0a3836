import type { Action, Agent, PermissionRule } from "../../facts/permissions.js"
import { fieldOf, textOf, type ConfigNode } from "./tree.js"

export const byDefault = (key: string, action: Action, pattern = "*"): PermissionRule => ({
  key,
  writtenKey: key,
  pattern,
  action,
  origin: "default",
})

/** Lets OpenCode reach a folder of its own. */
export const housekeeping = (key: string, pattern: string): PermissionRule => ({
  ...byDefault(key, "allow", pattern),
  housekeeping: true,
})

export const allowing = (...keys: string[]): PermissionRule[] => keys.map((key) => byDefault(key, "allow"))
export const denying = (...keys: string[]): PermissionRule[] => keys.map((key) => byDefault(key, "deny"))

export const envFileRules = (): PermissionRule[] => [
  byDefault("read", "ask", "*.env"),
  byDefault("read", "ask", "*.env.*"),
  byDefault("read", "allow", "*.env.example"),
]

export const builtInAgent = (name: string, mode: Agent["mode"] | "internal", rules: PermissionRule[]): Agent => ({
  name,
  builtIn: true,
  internal: mode === "internal",
  mode: mode === "internal" ? "primary" : mode,
  rules,
})

/** The configured agent, else `build`, else the first that a session can start with. */
export function chooseDefaultAgent(agents: readonly Agent[], documents: readonly ConfigNode[]): string {
  const configured = documents.map((document) => textOf(fieldOf(document, "default_agent"))).findLast(Boolean)
  const selectable = agents.filter((agent) => !agent.internal && agent.mode !== "subagent").map((agent) => agent.name)
  return (
    [configured, "build"].find((name) => name !== undefined && selectable.includes(name)) ?? selectable[0] ?? "build"
  )
}
