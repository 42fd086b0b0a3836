import type { BuiltInTool } from "../../src/facts/permissions.js"
import type { Dialect } from "../../src/facts/project.js"
import type { Tool } from "../../src/facts/tool.js"
import { wordList } from "../../src/policy/wording.js"
import type { Rule } from "../rule.js"
import { wordCount, wordCountSource } from "../tool-example.js"

/** What a built-in does around its permission rules, which asking under its name does not bring back. */
const OWN_CHECKS: Partial<Record<BuiltInTool["subject"], string>> = {
  command: "the check of each command in a line",
  path: "the `external_directory` check",
}

export const shadowsBuiltin: Rule<{ allow: readonly string[] }> = {
  id: "shadows-builtin",
  family: "definition",
  level: "warning",
  summary: "A custom tool takes the id of a built-in tool, and the built-in's checks are lost.",
  help: {
    why: "A custom tool named `bash`, `read` or `edit` replaces the built-in. Permission checks live inside the built-ins, so `ask` and pattern rules stop applying, and with them the prompts for `.env` and for paths outside the project. The config still looks as if it protected you.",
    fix: "Give the tool a name of its own. To replace a built-in on purpose, ask under the built-in's permission key before doing anything, and list the id in this rule's `allow` option.",
  },
  examples: { bad: { ".opencode/tools/read.ts": wordCountSource() }, good: wordCount() },
  cwe: 693,
  securitySeverity: 6.5,
  precision: "very-high",
  options: { allow: { default: [], description: "Ids of the built-ins that the project replaces on purpose." } },
  *check({ toolset, opencode }, { options }) {
    for (const tool of toolset.tools) {
      const builtIn = opencode.builtIns.find(({ id }) => id === tool.id)
      if (!builtIn || options.allow.includes(tool.id)) continue
      yield {
        span: tool.idSpan,
        message: `This tool replaces OpenCode's built-in \`${tool.id}\`${lossOf(tool, builtIn, opencode)}`,
        advice: "Give it a name of its own.",
        identity: [],
        tools: [tool.id],
      }
    }
  },
}

/** Continues a sentence that ends in the name of the built-in. */
function lossOf({ behaviour }: Tool, { id, key, subject, neverPrompts }: BuiltInTool, opencode: Dialect): string {
  if (neverPrompts) return ", whose own work is lost, and may be offered only where that would be."
  const ownCheck = OWN_CHECKS[subject]
  if (behaviour.asks.some(({ permission, protects }) => permission === key && protects === "always"))
    return ` and asks under \`${key}\`, so those rules apply to the text that it passes${ownCheck ? `, but ${ownCheck} is lost` : ""}.`
  const lost = [`the \`ask\` and pattern rules under \`${key}\``, id === "read" && "the `.env` prompt", ownCheck]
  const list = wordList(lost.filter((item) => typeof item === "string"))
  const asks = behaviour.asks.some(({ permission }) => permission === key) ? "does not always wait for" : "never calls"
  return ` and ${asks} \`${opencode.askFunction}\` under \`${key}\`, so it loses ${list}.`
}
