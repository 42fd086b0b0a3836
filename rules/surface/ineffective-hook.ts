import type { Example, Rule } from "../rule.js"
import { reportDefect } from "../tool-reports.js"
import { plugin } from "./examples.js"

const guard = (refusal: string): Example =>
  plugin(
    '"tool.execute.before"',
    "input, output",
    'if (input.tool !== "bash") return',
    `if (String(output.args.command).includes("terraform destroy")) ${refusal}`,
  )

export const ineffectiveHook: Rule = {
  id: "ineffective-hook",
  family: "surface",
  level: "error",
  summary: "A plugin's hook is never called, or its refusal, rewrite or redaction has no effect.",
  help: {
    why: [
      "OpenCode says nothing about a hook that cannot work, so the team relies on a guard that stops nothing. The rule reports a hook that:",
      [
        "- has the name of an event, of `permission.ask` or of no hook at all, or is nested or returned where OpenCode does not look;",
        "- returns or only logs its refusal, sets a flag, or throws inside its own `try`, unawaited, after the call or from `event`. Only a throw from the before hook stops a call;",
        "- reads the arguments from the wrong parameter, or waits for a tool or an argument under a name that this version does not use;",
        "- replaces `output.args` on 1.x, returns a new result, deletes from `shell.env`, or redacts `output.output` and not an MCP tool's `content`.",
      ].join("\n"),
      "It is an error where the hook was meant to refuse or hide something, and otherwise a warning.",
    ].join("\n\n"),
    fix: "Make the change that the message names. `opencode-lint can` then shows whether the guard refuses a call.",
  },
  examples: { bad: guard("return { block: true }"), good: guard('throw new Error("Run this by hand")') },
  cwe: 693,
  securitySeverity: 7,
  precision: "high",
  check: ({ toolset }) => toolset.plugins.faults.map((fault) => reportDefect(fault)),
}
