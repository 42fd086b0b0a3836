import type { z as Zod, ZodType } from "zod"
import type { Capability } from "../../facts/tool.js"
import type { Policy } from "./policy.js"

const CAPABILITIES: Record<Capability, string> = {
  shell: "Starting a process.",
  code: "Evaluating code.",
  "sql-read": "Reading from a database.",
  "sql-write": "Changing a database.",
  "file-read": "Reading files.",
  "file-write": "Writing or deleting files.",
  network: "Making network requests.",
}

/** Takes zod as an argument, so that it loads only when there is a config to check. */
export function policySchema(z: typeof Zod): ZodType<Policy> {
  const limit = z.enum(["allow", "ask", "deny"])
  const name = z.string().min(1)
  const names = (description: string): ZodType<string[] | undefined> => z.array(name).optional().describe(description)
  const capabilities = Object.entries(CAPABILITIES).map(([key, meaning]) => [key, limit.optional().describe(meaning)])
  const limits = {
    capabilities: z
      .strictObject(Object.fromEntries(capabilities) as Record<Capability, ReturnType<typeof limit.optional>>)
      .optional()
      .describe("The loosest verdict that each capability may have, in built-in and custom tools alike."),
    calls: z
      .record(
        name,
        z.union([limit, z.record(name, limit)], 'expected "allow", "ask" or "deny", or a map from patterns to those'),
      )
      .optional()
      .describe("The loosest verdict that a call may have, by tool and input pattern. `allow` makes an exception."),
    allowedPrograms: names("The only programs that custom tools may start. Wildcards work."),
    allowedHosts: names("The only hosts that custom tools may call. Wildcards work."),
  }
  return z
    .strictObject({
      extends: z.enum(["recommended", "strict"]).optional().describe("A preset to start from."),
      ...limits,
      listsCover: z
        .enum(["tools", "everything"])
        .optional()
        .describe(
          "With `everything`, `allowedPrograms` and `allowedHosts` also hold for commands, MCP servers, formatters, providers, plugins and hooks. The default is `tools`.",
        ),
      allowedShadowing: names("The only built-in tools that a custom tool may replace."),
      agents: z
        .record(name, z.strictObject(limits))
        .optional()
        .describe(
          "Limits for some agents, by name or wildcard. Each takes the place of the same entry for all agents.",
        ),
    })
    .describe("The team's security policy, judged on what OpenCode really does.")
}
