import type { Driver } from "./driver.js"

interface Request {
  readonly id: string
  readonly permission: string
  readonly patterns: string[]
  readonly tool?: { callID: string }
}

export const v1: Driver = {
  env: (baseURL) => ({
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_DISABLE_SHARE: "1",
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      model: "mock/scripted",
      enabled_providers: ["mock"],
      share: "disabled",
      snapshot: false,
      provider: {
        mock: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL, apiKey: "none" },
          models: { scripted: { tool_call: true } },
        },
      },
    }),
  }),
  apiPrefix: "",
  refusal: /specified a rule which prevents you/,
  load: () => Promise.resolve(),

  async agents(api) {
    type Agent = { name: string; permission: { permission: string; pattern: string; action: string }[] }
    const rulesOf = (agent: Agent) =>
      agent.permission.map(({ permission: key, pattern, action }) => ({ key, pattern, action }))
    return Object.fromEntries((await api<Agent[]>("/agent")).map((agent) => [agent.name, rulesOf(agent)]))
  },

  async start(api, _directory, agent, text) {
    // A title saves the model request that would make one up.
    const { id } = await api<{ id: string }>("/session", { title: "conformance" })
    let failure: string | undefined
    api<{ info?: { error?: unknown } }>(`/session/${id}/message`, { agent, parts: [{ type: "text", text }] }).then(
      ({ info }) => (failure = JSON.stringify(info?.error ?? "The turn ended early")),
      (error: Error) => (failure = error.message),
    )
    return {
      prompts: async () =>
        (await api<Request[]>("/permission")).map((request) => ({
          id: request.id,
          callId: request.tool?.callID,
          key: request.permission,
          subjects: request.patterns,
        })),
      // A rejection with a message lets the turn go on.
      reply: (prompt, reply) => api(`/permission/${prompt.id}/reply`, { reply, message: "rejected" }),
      failure: () => failure,
    }
  },

  async command(api, _directory, command, text) {
    const { id } = await api<{ id: string }>("/session", { title: "conformance" })
    return api(`/session/${id}/command`, { command, arguments: text })
  },

  // A project whose configuration was refused cannot be closed either.
  unload: (api) => api("/instance/dispose", {}).catch(() => undefined),
}
