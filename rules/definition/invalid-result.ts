import type { Rule } from "../rule.js"
import { wordCount } from "../tool-example.js"
import { oncePerPlace, reportDefect } from "../tool-reports.js"

export const invalidResult: Rule = {
  id: "invalid-result",
  family: "definition",
  level: "error",
  summary: "`execute` returns something that OpenCode rejects.",
  help: {
    why: [
      "OpenCode looks at the result only after the tool has done its work. The model is told that the call failed, and may well repeat it, side effects included.",
      "OpenCode 1.x takes a string or `{ output: string }`. OpenCode 2 takes `{ content }`, or `{ output }` where the tool declares an `output` schema. Both need a promise.",
    ].join("\n\n"),
    fix: "Declare `execute` as `async`, and return a valid result on every path. `JSON.stringify` turns data into text.",
  },
  examples: {
    bad: wordCount({ execute: "execute: async ({ text }) => ({ words: String(text).split(/\\s+/).length })" }),
    good: wordCount(),
  },
  cwe: 393,
  precision: "high",
  check: ({ toolset }) =>
    oncePerPlace(toolset.tools.flatMap(({ id, resultDefects }) => resultDefects.map((it) => reportDefect(it, id)))),
}
