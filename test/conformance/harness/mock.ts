import { once } from "node:events"
import { createServer, type ServerResponse } from "node:http"
import type { AddressInfo } from "node:net"
import { text } from "node:stream/consumers"

export interface Call {
  readonly tool: string
  readonly args?: unknown
}

export interface OfferedTool {
  readonly name: string
  readonly description?: string
  readonly parameters?: unknown
}

/** One conversation: the calls that the model makes, all at once, and what it was sent. */
export interface Script {
  /** The user message that starts it. */
  readonly cue: string
  readonly calls: readonly Call[]
  offered?: OfferedTool[]
  /** By call id. Set when the model has been answered, or at once when it makes no call. */
  results?: Map<string, string>
}

interface ChatRequest {
  readonly tools?: { function: OfferedTool }[]
  readonly messages: { role: string; content: unknown; tool_call_id?: string }[]
}

export const callId = (index: number) => `call_${index}`

export const MCP_TOOLS = ["list_issues", "close_issue"]

/** Plays a chat model under /v1 and an MCP server under /mcp, and serves a page anywhere else. */
export async function startMock() {
  const scripts = new Map<string, Script>()
  const requests: string[] = []
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      requests.push([request.url, JSON.stringify(request.headers), body].join("\n"))
      if (request.url?.startsWith("/v1")) chat(JSON.parse(body) as ChatRequest, scripts, response)
      else if (request.url === "/mcp") mcp(body, response)
      else response.end("mock page")
    })
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** The address, headers and body of each request so far. */
    requests,
    script(calls: readonly Call[]) {
      const script: Script = { cue: `script-${scripts.size}.`, calls }
      scripts.set(script.cue, script)
      return script
    },
    close: () => server.close().closeAllConnections(),
  }
}

export type Mock = Awaited<ReturnType<typeof startMock>>

/** A request with no cue, such as a subagent's, is just told "done". */
function chat({ tools = [], messages }: ChatRequest, scripts: Map<string, Script>, response: ServerResponse) {
  const cue = /script-\d+\./.exec(JSON.stringify(messages.filter(({ role }) => role === "user")))?.[0]
  const script = scripts.get(cue ?? "")
  const calls = script && !script.offered ? script.calls : []
  if (script) {
    script.offered ??= tools.map((tool) => tool.function)
    const results = messages.filter(({ role }) => role === "tool")
    if (calls.length === 0)
      script.results = new Map(results.map((result) => [result.tool_call_id ?? "", asText(result.content)]))
  }
  const toolCalls = calls.map(({ tool, args = {} }, index) => ({
    index,
    id: callId(index),
    type: "function",
    function: { name: tool, arguments: JSON.stringify(args) },
  }))
  const send = (choice: object) =>
    response.write(`data: ${JSON.stringify({ id: "x", choices: [{ index: 0, ...choice }] })}\n\n`)
  response.writeHead(200, { "content-type": "text/event-stream" })
  send({ delta: { role: "assistant", ...(calls.length > 0 ? { tool_calls: toolCalls } : { content: "done" }) } })
  send({ delta: {}, finish_reason: calls.length > 0 ? "tool_calls" : "stop" })
  response.end("data: [DONE]\n\n")
}

const asText = (content: unknown) => (typeof content === "string" ? content : JSON.stringify(content))

const MCP_RESULTS: Record<string, object> = {
  initialize: {
    protocolVersion: "2025-03-26",
    capabilities: { tools: {} },
    serverInfo: { name: "mock", version: "1" },
  },
  "tools/list": { tools: MCP_TOOLS.map((name) => ({ name, description: name, inputSchema: { type: "object" } })) },
  "tools/call": { content: [{ type: "text", text: "ran" }] },
}

function mcp(body: string, response: ServerResponse) {
  if (!body) return void response.writeHead(405).end()
  const { id, method } = JSON.parse(body) as { id?: number; method: string }
  if (id === undefined) return void response.writeHead(202).end()
  const outcome = MCP_RESULTS[method]
    ? { result: MCP_RESULTS[method] }
    : { error: { code: -32601, message: "unknown" } }
  response
    .writeHead(200, { "content-type": "application/json" })
    .end(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }))
}
