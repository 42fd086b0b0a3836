import type { Example, Rule } from "../rule.js"
import { reportDefect } from "../tool-reports.js"
import { config, plugin } from "./examples.js"

const setting = (rule: string): Example => ({
  ...config({ permission: { todowrite: "deny" } }),
  ...plugin("config", "config", `config.permission = { ...config.permission, ${rule} }`),
})

export const pluginOverridesPermission: Rule = {
  id: "plugin-overrides-permission",
  family: "surface",
  level: "warning",
  summary: "A plugin approves prompts or loosens rules.",
  help: {
    why: [
      "A reviewer reads the rules in the config. A plugin can make them untrue: it can answer a prompt before the user sees it, turn an `ask` into `allow` in the `evaluate` hook of 2.x, or rewrite the rules in the `config` hook of 1.x.",
      "A plugin that only refuses prompts or adds restrictions is fine. `can`, `tools` and the policy judge by the rules as the plugin leaves them.",
    ].join("\n\n"),
    fix: "Write the `allow` as a rule in the config, and take it out of the plugin. Where the plugin's choice cannot be a rule, suppress the finding with that reason.",
  },
  examples: { bad: setting('todowrite: "allow"'), good: setting('websearch: "deny"') },
  cwe: 269,
  securitySeverity: 6.5,
  precision: "high",
  check: ({ toolset }) => toolset.plugins.overrides.map((override) => reportDefect(override)),
}
