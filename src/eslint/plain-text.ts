import type { Linter } from "eslint"

/** Lets ESLint open a config or an agent file. The linter reads those itself, so the tree can be empty. */
export const plainTextParser: Linter.Parser = {
  meta: { name: "opencode-lint/plain-text", version: "1" },
  parse(text: string) {
    const lines = text.split(/\r\n|[\r\n\u2028\u2029]/)
    const loc = { start: { line: 1, column: 0 }, end: { line: lines.length, column: lines.at(-1)?.length ?? 0 } }
    return { type: "Program", sourceType: "module", body: [], tokens: [], comments: [], range: [0, text.length], loc }
  },
}
