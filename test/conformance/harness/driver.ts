import { setTimeout as sleep } from "node:timers/promises"

/** A request to the server about one project: a POST when there is a body. It throws on an error status. */
export type Api = <Result>(path: string, body?: object) => Promise<Result>

export interface Prompt {
  readonly id: string
  readonly callId?: string
  readonly key: string
  readonly subjects: readonly string[]
}

export type Reply = "once" | "always" | "reject"

export interface RealRule {
  readonly key: string
  readonly pattern: string
  readonly action: string
}

export interface Session {
  prompts(): Promise<Prompt[]>
  reply(prompt: Prompt, reply: Reply): Promise<unknown>
  /** Why the turn broke off, once it has. */
  failure(): string | undefined
}

/** How to talk to the server of one major version. */
export interface Driver {
  /** Adds the scripted model, and nothing that touches permissions. */
  env(modelUrl: string): Record<string, string>
  readonly apiPrefix: string
  /** How a tool result says that a rule refused the call. */
  readonly refusal: RegExp
  load(api: Api): Promise<void>
  agents(api: Api): Promise<Record<string, RealRule[]>>
  start(api: Api, directory: string, agent: string, message: string): Promise<Session>
  /** Calls a slash command in a new session. */
  command(api: Api, directory: string, name: string, text: string): Promise<unknown>
  unload(api: Api): Promise<unknown>
}

const PATIENCE_MS = 180_000

export async function until(what: string, test: () => unknown) {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(60)) if (await test()) return
  throw new Error(`Timed out waiting for ${what}`)
}
