import type { Example } from "../rule.js"

const section = (key: string, lines: readonly string[]): string =>
  `  "${key}": {\n${lines.map((line) => `    ${line}`).join(",\n")}\n  }`

/** A project that is only an `opencode.json`, with these lines under `permission`. */
export function permission(...lines: string[]): Example {
  return { "opencode.json": `{\n${section("permission", lines)}\n}\n` }
}

/** The same, with a line for each of some agents too. */
export function permissionWithAgents(lines: readonly string[], agents: Readonly<Record<string, string>>): Example {
  const entries = Object.entries(agents).map(([name, line]) => `"${name}": { "permission": { ${line} } }`)
  return { "opencode.json": `{\n${section("permission", lines)},\n${section("agent", entries)}\n}\n` }
}

/** A top-level rule lifts the deny that hides every custom tool from `explore`, so that is said again. */
export const ASKS_FOR_RUN = permissionWithAgents([`"run": "ask"`], { explore: `"run": "deny"` })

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
