import type { Rule } from "../rule.js"
import { wordCount } from "../tool-example.js"
import { oncePerPlace, reportDefect } from "../tool-reports.js"

export const invalidArgsSchema: Rule = {
  id: "invalid-args-schema",
  family: "definition",
  level: "error",
  summary: "The model is sent a nonsense schema for a tool's arguments.",
  help: {
    why: [
      "The tool loads without an error, but the model sees no arguments, or a library's internals, and has to invent the call.",
      'On OpenCode 1.x, `args` must be a map whose values are all zod 4 or all JSON Schema. A `z.object()`, a whole JSON Schema, zod 3, a mixture and type names such as `"string"` all fail. On OpenCode 2 it is the reverse: `input` must be one schema, not a map.',
    ].join("\n\n"),
    fix: "On 1.x, write `args: { name: tool.schema.string() }`, or pass an object schema's `.shape`. On 2.x, write `input: z.object({ … })`.",
  },
  examples: {
    bad: wordCount({ args: 'args: tool.schema.object({ text: tool.schema.string().describe("Text to count") })' }),
    good: wordCount(),
  },
  cwe: 1286,
  precision: "very-high",
  check: ({ toolset }) =>
    oncePerPlace(toolset.tools.flatMap(({ id, schemaDefect }) => (schemaDefect ? reportDefect(schemaDefect, id) : []))),
}
