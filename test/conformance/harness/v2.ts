import { setTimeout as sleep } from "node:timers/promises"
import { until, type Driver } from "./driver.js"

interface Request {
  readonly id: string
  readonly action: string
  readonly resources: string[]
  readonly source?: { id: string }
}

export const v2: Driver = {
  env: (baseURL) => ({
    OPENCODE_DISABLE_FREE_MODELS: "1",
    OPENCODE_DISABLE_FILEWATCHER: "1",
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      model: "mock/scripted",
      share: "disabled",
      update: "disable",
      snapshots: false,
      // Some bundled providers probe well-known local ports at start-up, so all of them are off.
      plugins: ["-opencode.provider.*", "-opencode.websearch.*"],
      providers: {
        mock: {
          package: "@opencode/ai/providers/openai-compatible",
          settings: { baseURL, apiKey: "none" },
          models: { scripted: {} },
        },
      },
    }),
  }),
  apiPrefix: "/api",
  refusal:
    /permission\.rejected(?!","message":"rejected")|Permission denied|Blocked by|outside the Plan directory|cannot run as a subagent/,

  /** Agents and tools are incomplete until the last built-in plugin is active and MCP servers have connected. */
  async load(api) {
    await until("plugins", async () =>
      (await api<{ id: string }[]>("/plugin")).some(({ id }) => id === "opencode.config.policy"),
    )
    await until("MCP servers", async () => !JSON.stringify(await api("/mcp")).includes('"pending"'))
    // Their tools are registered 100 ms later, and no route tells when.
    if (JSON.stringify(await api("/mcp")).includes('"connected"')) await sleep(500)
  },

  async agents(api) {
    type Agent = { id: string; permissions: { action: string; resource: string; effect: string }[] }
    const rulesOf = (agent: Agent) =>
      agent.permissions.map((rule) => ({ key: rule.action, pattern: rule.resource, action: rule.effect }))
    return Object.fromEntries((await api<Agent[]>("/agent")).map((agent) => [agent.id, rulesOf(agent)]))
  },

  async start(api, directory, agent, text) {
    const { id } = await api<{ id: string }>("/session", { title: "conformance", agent, location: { directory } })
    await api(`/session/${id}/prompt`, { text })
    return {
      prompts: async () =>
        (await api<Request[]>(`/session/${id}/permission`)).map((request) => ({
          id: request.id,
          callId: request.source?.id,
          key: request.action,
          subjects: request.resources,
        })),
      // A rejection with a message lets the turn go on.
      reply: (prompt, decision) =>
        api(`/session/${id}/permission/${prompt.id}/reply`, { decision, message: "rejected" }),
      failure: () => undefined,
    }
  },

  async command(api, directory, name, text) {
    const { id } = await api<{ id: string }>("/session", { title: "conformance", location: { directory } })
    return api(`/session/${id}/command`, { name, text })
  },

  unload: () => Promise.resolve(),
}
