import { spawn } from "node:child_process"
import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { afterAll, beforeAll } from "vitest"
import type { Action } from "../../../src/facts/permissions.js"
import { until, type Api, type Driver, type Prompt, type Reply } from "./driver.js"
import { callId, startMock, type Call, type Mock } from "./mock.js"
import { createSandbox, type Texts } from "./sandbox.js"
import { v1 } from "./v1.js"
import { v2 } from "./v2.js"

export type { Call, Texts }
export { DUMMY_TOKEN } from "./sandbox.js"
export type Major = 1 | 2

export const SHORT = process.env.CONFORMANCE_SHORT === "1"

/** What the real OpenCode did with one call. */
export interface Observation {
  /** `deny` when the tool was hidden or a rule refused it, else `ask` when it prompted, else `allow`. */
  readonly verdict: Action
  readonly hidden: boolean
  readonly prompts: readonly Prompt[]
  /** What the model was sent as the result, be it output or an error. */
  readonly result: string
}

export interface TurnOptions {
  readonly agent?: string
  /** The answer to every prompt. With `none`, something else has to give it. */
  readonly reply?: Reply | "none"
}

/**
 * Starts the real server. In files and calls, `$MOCK` is the URL of the mock, `$MOCK_HOST` its host and
 * port, and `$ROOT` the folder above the projects.
 */
export async function startOpenCode(major: Major, homeFiles: Texts = {}) {
  const releases = JSON.parse(process.env.CONFORMANCE_RELEASES ?? "{}") as Record<
    Major,
    { binary: string; modules: string }
  >
  const driver = major === 1 ? v1 : v2
  const sandbox = createSandbox(releases[major].modules, homeFiles)
  const mock = await startMock()
  const password = randomUUID()
  const env = { ...sandbox.env, ...driver.env(`${mock.url}/v1`), OPENCODE_PASSWORD: password }
  const server = spawn(releases[major].binary, ["serve", "--hostname", "127.0.0.1", "--port", "0"], {
    cwd: sandbox.home,
    env,
  })
  const exited = once(server, "exit")
  let log = ""
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (chunk) => (log += String(chunk)))
  const address = () => /http:\/\/127\.0\.0\.1:\d+(?=\s)/.exec(log)?.[0]
  await until("the server", () => address() ?? server.exitCode !== null)
  if (!address()) throw new Error(`OpenCode exited: ${log}`)

  const expand = (text: string) =>
    text
      .replaceAll("$MOCK_HOST", new URL(mock.url).host)
      .replaceAll("$MOCK", mock.url)
      .replaceAll("$ROOT", sandbox.root)
  return {
    home: sandbox.home,
    expand,
    /** Writes a project and starts OpenCode in it, or in its subfolder `cwd`. */
    async open(files: Texts, { cwd = ".", git = true, inHome = false } = {}) {
      const expanded = Object.fromEntries(Object.entries(files).map(([path, text]) => [path, expand(text)]))
      const directory = join(sandbox.addProject(expanded, git, inHome), cwd)
      const api = client(`${address()}${driver.apiPrefix}`, password, directory)
      mock.requests.length = 0
      await driver.load(api)
      return realProject(driver, api, mock, directory, expand)
    },
    async stop() {
      server.kill("SIGKILL")
      await exited
      mock.close()
      sandbox.remove()
    },
  }
}

export type RealOpenCode = Awaited<ReturnType<typeof startOpenCode>>
export type RealProject = ReturnType<typeof realProject>

/** One server for all tests of a file or a `describe`. Returns the function that opens a project on it. */
export function useOpenCode(major: Major, homeFiles?: Texts): RealOpenCode["open"] {
  let opencode: RealOpenCode
  beforeAll(async () => void (opencode = await startOpenCode(major, homeFiles)))
  afterAll(() => opencode.stop())
  return (files, options) => opencode.open(files, options)
}

function client(base: string, password: string, directory: string): Api {
  const headers = {
    authorization: `Basic ${btoa(`opencode:${password}`)}`,
    "content-type": "application/json",
    "x-opencode-directory": encodeURIComponent(directory),
    // A busy server closes an idle connection late, just when it is used again.
    connection: "close",
  }
  return async <Result>(path: string, body?: object) => {
    const response = await fetch(base + path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) })
    const text = await response.text()
    if (!response.ok) throw new Error(`${path}: ${response.status} ${text}`)
    const json = JSON.parse(text || "{}") as { data?: Result }
    return (json.data ?? json) as Result
  }
}

function realProject(driver: Driver, api: Api, mock: Mock, directory: string, expand: (text: string) => string) {
  /** Lets the model make the calls side by side in a new session. Rejects when OpenCode cannot run a turn. */
  async function turn(calls: readonly Call[], { agent = "build", reply = "once" }: TurnOptions = {}) {
    const script = mock.script(JSON.parse(expand(JSON.stringify(calls))) as Call[])
    const session = await driver.start(api, directory, agent, script.cue)
    const prompts: Prompt[] = []
    await until("the model's turn", async () => {
      // Read first, so that one more look after the end catches prompts that were not awaited.
      const [ended, failure] = [script.results, session.failure()]
      for (const prompt of await session.prompts()) {
        prompts.push(prompt)
        // A rejection also settles the session's other prompts, which are then gone.
        if (reply !== "none") await session.reply(prompt, reply).catch(() => undefined)
      }
      if (failure && !ended) throw new Error(failure)
      return ended
    })
    const offered = script.offered ?? []
    const observations = calls.map(({ tool }, index): Observation => {
      const own = prompts.filter((prompt) => calls.length === 1 || prompt.callId === callId(index))
      const result = script.results?.get(callId(index)) ?? ""
      const hidden = !offered.some(({ name }) => name === tool)
      const verdict = hidden || driver.refusal.test(result) ? "deny" : own.length > 0 ? "ask" : "allow"
      return { verdict, hidden, prompts: own, result }
    })
    return { offered, observations }
  }
  return {
    directory,
    turn,
    call: async (tool: string, args: unknown = {}, options?: TurnOptions) =>
      (await turn([{ tool, args }], options)).observations[0]!,
    /** A prompt on which a subagent makes these calls. */
    cue: (calls: readonly Call[]) => mock.script(calls).cue,
    /** The tools that the model is sent, with their schemas. */
    tools: async (agent?: string) => (await turn([], { agent })).offered,
    /** Each agent's resolved rules. Rejects when OpenCode refuses the configuration. */
    agents: () => driver.agents(api),
    /** Calls a slash command, and waits until the model has been sent its text. */
    async command(name: string, text = "") {
      const script = mock.script([])
      await driver.command(api, directory, name, `${text} ${script.cue}`)
      await until("the command's prompt", () => script.offered)
    },
    /** All that the mock has been sent since the project was opened, as the model or as any other host. */
    sent: () => mock.requests.join("\n"),
    has: (path: string) => existsSync(join(directory, path)),
    close: () => driver.unload(api),
  }
}
