import type { Rule } from "../rule.js"
import { wordCount, wordCountSource } from "../tool-example.js"

const other = wordCountSource({ description: '"Counts the words of a text, leaving out code blocks"' })

export const duplicateToolId: Rule = {
  id: "duplicate-tool-id",
  family: "definition",
  level: "error",
  summary: "Two tools have the same id, and only one of them is loaded.",
  help: {
    why: [
      "OpenCode keeps the tool that it loads last and says nothing, so the code that you reviewed may not be the code that runs. Inside one config folder the order is not even fixed.",
      "Ids collide in ways that are easy to miss: the export `stats` of `cache.ts` and the file `cache_stats.ts`, the same name in `tool/` and `tools/`, or a plugin's tool and a tool file.",
    ].join("\n\n"),
    fix: "Rename or remove one of the two.",
  },
  examples: {
    bad: { ...wordCount(), ".opencode/tool/word_count.ts": other },
    good: { ...wordCount(), ".opencode/tools/prose_count.ts": other },
  },
  cwe: 694,
  precision: "very-high",
  check: ({ toolset }, context) =>
    toolset.duplicates.map(({ id, span, replacedBy }) => ({
      span: replacedBy,
      message: `The tool at ${context.place(span, replacedBy)} has the id \`${id}\` too, and OpenCode silently keeps only one of them.`,
      advice: "Rename one of the two.",
      identity: [],
      tools: [id],
      related: [{ span, message: `the other \`${id}\`` }],
    })),
}
