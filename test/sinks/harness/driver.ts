// Runs in Bun, as a tool does in OpenCode. It calls the tool once with each argument, and prints the results as JSON.
import { resolve } from "node:path"

const { default: tool } = await import(resolve(".opencode/tools/probe.ts"))
const context = {
  worktree: process.cwd(),
  directory: process.cwd(),
  // The user approves the normal call, which comes first, and refuses the attack.
  ask: async () => {
    if (results.length > 0) throw new Error("Refused")
  },
}
const results = []
for (const text of JSON.parse(process.env.PROBE_INPUTS)) {
  results.push(await tool.execute({ text }, context).then(String, (error) => `threw ${error}`))
}
await Bun.write(Bun.stdout, `\n${JSON.stringify(results)}`)
process.exit()
