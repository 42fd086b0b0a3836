import { isNearMiss } from "../config/near-miss.js"
import { AFTER, BEFORE, sent, type CallShape, type Protocol } from "../hooks/protocol.js"

/** The hooks of the domains that have a say in a call. Those of other domains are not judged. */
const HOOKS = [BEFORE, AFTER, "permission.evaluate", "shell.create.before"]
const JUDGED = /^(?:tool|permission|shell)\.(?!\*$|update$)/

/** A plugin that listens to events does so in a loop of its `setup`, which this name stands for. */
export const SUBSCRIPTION = "event.subscribe"

const IDS = "sessionID: host.sessionID, agent: host.agent, messageID: host.messageID, id: host.id"

const shape = (more: string): CallShape => ({
  key: "input",
  realPlace: "event.input",
  decoyPlace: "its event",
  parameters: ({ tool, real, decoy }) => [`{ ${tool} ${IDS}, ${more} ${real} ${decoy} }`],
})

/** Starts the plugin again, with a stream that holds one event. */
const withEvent = (event: string): string => `await hook.setup({ ...plugin, event: { subscribe: () => [${event}] } })`

export const protocol: Protocol = {
  before: shape(""),
  after: shape("status: host.status, result: host.result, error: host.error,"),
  toolName: sent("tool name"),
  resultKey: "result",
  sentResult: `result: { ...host.result, content: [{ type: "text", text: ${sent("tool output")} }] },`,
  takesNewArguments: true,
  argumentsOf: {
    shell: ["command", "workdir", "timeout"],
    read: ["path", "offset", "limit"],
    edit: ["path", "oldString", "newString"],
    write: ["path", "content"],
    glob: ["pattern", "path"],
    grep: ["pattern", "path", "include"],
    subagent: ["agent", "prompt", "description"],
    skill: ["id"],
    webfetch: ["url", "format"],
    websearch: ["query"],
  },

  whyDead(name) {
    if (HOOKS.includes(name) || !JUDGED.test(name)) return undefined
    const [domain = ""] = name.split(".")
    const own = HOOKS.filter((hook) => hook.startsWith(`${domain}.`))
    const meant = own.filter((hook) => isNearMiss(name, hook) || name.endsWith(hook.slice(hook.lastIndexOf("."))))
    const names = (meant.length > 0 ? meant : own).map((hook) => `\`${hook.slice(domain.length + 1)}\``)
    return {
      reason: `\`ctx.${domain}\` has no hook \`${name.slice(domain.length + 1)}\``,
      advice: `Name ${names.join(" or ")}.`,
    }
  },

  otherCall(name) {
    if (name === SUBSCRIPTION)
      return withEvent(`{ type: host.type, data: { ...host.data, resources: [${sent("resources")}] } }`)
    if (name === "permission.evaluate") return `await hook({ ...host.event, resources: [${sent("resources")}] })`
    return name === "shell.create.before"
      ? `await hook({ ...host.event, command: ${sent("command")} })`
      : "await hook(host.event)"
  },

  promptCall(name, { agent, key, subject, action }) {
    const request = `...host.request, agent: ${agent}, action: ${key}, resources: [${subject}]`
    if (name === "permission.evaluate")
      return `const event = { ${request}, effect: "${action}" }\nawait hook(event)\nprobe.passed(event.effect)`
    if (name !== SUBSCRIPTION || action !== "ask") return undefined
    return `${withEvent(`{ type: "permission.asked", data: { ${request} } }`)}\nprobe.passed(undefined)`
  },
}
