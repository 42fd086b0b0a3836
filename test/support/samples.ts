/** A config with one error, `unknown-permission` at 1:19. */
export const DEAD_DENY = '{ "permission": { "write": "deny" } }'

/** A config with one warning, `unknown-permission` at 1:19. */
export const DEAD_ALLOW = '{ "permission": { "Bash": "allow" } }'

export const TOOL_FILE = ".opencode/tools/probe.ts"

/** A tool whose `execute` has the argument `url`, and these lines from line 7 on. */
export const toolWith = (...lines: string[]) => `import { tool } from "@opencode-ai/plugin"

export default tool({
  description: "Checks that a page answers",
  args: { url: tool.schema.string().describe("Address of the page") },
  async execute({ url }) {
${lines.map((line) => `    ${line}\n`).join("")}    return "done"
  },
})
`

/** A line that gets `unrestricted-url`. */
export const FETCH = "await fetch(url)"
