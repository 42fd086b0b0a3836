import { isNearMiss } from "../config/near-miss.js"
import { AFTER, BEFORE, sent, sentPath, type Protocol } from "../hooks/protocol.js"

const HOOKS = [
  ...["config", "event", "auth", "provider", "dispose", "chat.message", "chat.params", "chat.headers"],
  ...["command.execute.before", BEFORE, AFTER, "tool.definition", "shell.env"],
  ...[
    "chat.messages.transform",
    "chat.system.transform",
    "provider.small_model",
    "session.compacting",
    "compaction.autocontinue",
    "text.complete",
  ].map((name) => `experimental.${name}`),
]

const EVENT =
  /^(?:session|message|file|lsp|todo|installation|server|tui|pty|vcs|question|mcp|project|worktree)\.[a-z._]+$|^permission\.(?:asked|replied|updated)$|^command\.executed$/

const IDS = "sessionID: host.sessionID, callID: host.callID"

/** The parts of an event that the model writes. */
const EVENT_PROPERTIES = `{
  ...host.properties,
  file: ${sentPath("file")},
  patterns: [${sent("patterns")}],
  info: { ...host.info, title: ${sent("session title")} },
  part: { ...host.part, text: ${sent("message text")} },
}`

const METADATA = `{
  ...host.metadata,
  filepath: ${sentPath("filepath")},
  filediff: { ...host.filediff, file: ${sentPath("filepath")} },
}`

export const isHookName = (name: string): boolean => HOOKS.includes(name)

export const protocol: Protocol = {
  before: {
    key: "args",
    realPlace: "output.args",
    decoyPlace: "its first parameter",
    parameters: ({ tool, real, decoy }) => [`{ ${tool} ${IDS}, ${decoy} }`, `{ ${real} }`],
  },
  after: {
    key: "args",
    realPlace: "input.args",
    decoyPlace: "its second parameter",
    parameters: ({ tool, real, decoy }) => [
      `{ ${tool} ${IDS}, ${real} }`,
      `{ title: ${sent("title")}, output: host.output, metadata: ${METADATA}, ${decoy} }`,
    ],
  },
  // A call of a tool that does not exist arrives as one of `invalid`.
  toolName: "host.tool",
  resultKey: "output",
  sentResult: `output: ${sent("tool output")},`,
  takesNewArguments: false,
  argumentsOf: {
    bash: ["command", "workdir", "timeout"],
    read: ["filePath", "offset", "limit"],
    edit: ["filePath", "oldString", "newString"],
    write: ["filePath", "content"],
    glob: ["pattern", "path"],
    grep: ["pattern", "path", "include"],
    task: ["subagent_type", "prompt", "description"],
    skill: ["name"],
    webfetch: ["url", "format"],
    websearch: ["query"],
  },

  whyDead(name) {
    if (isHookName(name)) return undefined
    if (name === "permission.ask") {
      const advice = `Throw from \`${BEFORE}\` to refuse a call, and leave what is allowed to the permission rules.`
      return { reason: "OpenCode 1.x declares it and no longer uses it", advice }
    }
    const meant = HOOKS.find((hook) => isNearMiss(name, hook) || hook === `experimental.${name}`)
    if (meant) return { reason: `its name is \`${meant}\``, advice: `Rename it to \`${meant}\`.` }
    if (EVENT.test(name)) {
      const advice = `Move the code into the \`event\` hook, under \`if (event.type === ${JSON.stringify(name)})\`.`
      return { reason: "that is the name of an event, and not of a hook", advice }
    }
    // A newer release may have more of these.
    if (name.startsWith("experimental.")) return undefined
    return {
      reason: "OpenCode has no hook of that name",
      advice: `Use a hook that exists, such as \`${BEFORE}\` or \`event\`.`,
    }
  },

  otherCall(name) {
    if (name === "event") return `await hook({ event: { type: host.type, properties: ${EVENT_PROPERTIES} } })`
    const output = name === "experimental.text.complete" ? `{ text: ${sent("message text")} }` : "host.output"
    return `await hook(host.input, ${output})`
  },

  promptCall(name, { key, subject, action }) {
    if (name !== "event" || action !== "ask") return undefined
    const properties = `{ ...host.properties, permission: ${key}, patterns: [${subject}] }`
    return `await hook({ event: { type: "permission.asked", properties: ${properties} } })\nprobe.passed(undefined)`
  },
}
