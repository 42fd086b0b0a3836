import type { Rule } from "../rule.js"
import { wordCount } from "../tool-example.js"
import { oncePerPlace, reportDefect } from "../tool-reports.js"

export const toolNotLoaded: Rule = {
  id: "tool-not-loaded",
  family: "definition",
  level: "error",
  summary: "Something that is meant as a tool is skipped by OpenCode.",
  help: {
    why: [
      "OpenCode skips what it does not recognise, and says nothing. If the tool was a guard that replaces a built-in, the unguarded built-in runs in its place.",
      "OpenCode 1.x loads an exported object with `description`, `args` and `execute` from a `.ts` or `.js` file directly in `.opencode/tool/` or `.opencode/tools/`. OpenCode 2 never looks there, and each version ignores the other's plugins. A plugin with no tools is reported if it loses a hook that may guard them.",
    ].join("\n\n"),
    fix: "Do what the message says: rename the key, move the file, or port the tool. A file can also stay where it is, if a file in the tools folder re-exports its tool or `plugin` lists its path. If the linter assumed the wrong version of OpenCode, set `--opencode`.",
  },
  examples: {
    bad: wordCount({ args: 'parameters: { text: tool.schema.string().describe("Text to count") }' }),
    good: wordCount(),
  },
  cwe: 561,
  precision: "high",
  check: ({ toolset }) =>
    oncePerPlace(
      toolset.skipped.filter(({ cause }) => cause !== "no-description").map((tool) => reportDefect(tool, tool.id)),
    ),
}
