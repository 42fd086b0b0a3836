import type { Example } from "../rule.js"

/** A project that is only an `opencode.json`, with these lines under `permission`. */
export function permission(...lines: string[]): Example {
  return { "opencode.json": `{\n  "permission": {\n${lines.map((line) => `    ${line}`).join(",\n")}\n  }\n}\n` }
}

const ASK = `    await context.ask({ permission: "run", patterns: [command], always: [], metadata: {} })\n`

/** A tool named `run` that gives the model a shell, with or without asking first. */
export function runTool({ asks }: { asks: boolean }): Example {
  return {
    ".opencode/tools/run.ts": `import { execSync } from "node:child_process"
import { tool } from "@opencode-ai/plugin"

export default tool({
  description: "Runs a maintenance command in the project folder",
  args: { command: tool.schema.string().describe("The command line") },
  async execute(args${asks ? ", context" : ""}) {
    const command = String(args.command)
${asks ? ASK : ""}    return execSync(command).toString()
  },
})
`,
  }
}
