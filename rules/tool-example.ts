import type { Example } from "./rule.js"

interface ToolParts {
  /** Code between the import and the tool. */
  readonly before?: string
  readonly description?: string
  readonly args?: string
  readonly execute?: string
}

/** The source of a small tool that counts words, with some of its parts replaced. */
export function wordCountSource({
  before,
  description = '"Counts the words in a piece of text"',
  args = 'args: { text: tool.schema.string().describe("Text to count") }',
  execute = "execute: async ({ text }) => `${String(text).split(/\\s+/).length} words`",
}: ToolParts = {}): string {
  return `import { tool } from "@opencode-ai/plugin"
${before ? `${before}\n` : ""}
export default tool({
  description: ${description},
  ${args},
  ${execute},
})
`
}

export const wordCount = (parts?: ToolParts): Example => ({ ".opencode/tools/word_count.ts": wordCountSource(parts) })
