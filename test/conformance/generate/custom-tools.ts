import type { Major, Texts } from "../harness/index.js"
import type { Random } from "./random.js"

/** Each tool takes `value`. `ask` makes the statement that asks under a key about an expression. */
type Body = (ask: (key: string, subject: string) => string, id: string) => string

const BODIES: readonly Body[] = [
  () => "",
  (ask, id) => `await ${ask(id, "String(args.value)")}`,
  (ask, id) => `await ${ask(id, "String(args.value)")}`,
  (ask, id) => `await ${ask(id, '"*"')}`,
  (ask) => `await ${ask("risky", '"staging"')}`,
  (ask, id) => `await ${ask(id, "`env/${args.value}`")}\nawait ${ask("risky", "String(args.value)")}`,
]

export const toolFile = (body: string) => `import { tool } from "@opencode-ai/plugin"
export default tool({
  description: "A tool for the conformance suite",
  args: { value: tool.schema.string().describe("Any text") },
  async execute(args, context) {
    ${body}
    return "ran"
  },
})
`

/** A 2.x plugin with one tool. `fields` may replace its input or options. */
export const pluginFile = (id: string, body: string, fields = "") => `export default {
  id: "plugin-${id}",
  async setup(ctx) {
    await ctx.tool.transform((tools) => tools.add({
      name: "${id}",
      description: "A tool for the conformance suite",
      input: { type: "object", properties: { value: { type: "string", description: "Any text" } } },
      options: { codemode: false },
      async execute(args, { sessionID, agent, messageID, id }) {
        ${body}
        return { content: "ran" }
      },
      ${fields}
    }))
  },
}
`

export const askV1 = (key: string, subject: string) =>
  `context.ask({ permission: "${key}", patterns: [${subject}], always: [], metadata: {} })`

/** `source` lets the harness tell which of several calls a prompt belongs to. */
export const askV2 = (key: string, subject: string) =>
  `ctx.permission.assert({ sessionID, agent, action: "${key}", resources: [${subject}], source: { type: "tool", messageID, id } })`

/** Tools that never ask, that ask about their input or a constant, and that replace a built-in. */
export function generateTools(major: Major, random: Random): { ids: string[]; files: Texts } {
  const ids = [
    ...random.some(["deploy", "db_query"], 0.6),
    ...random.some([major === 1 ? "bash" : "shell", "write", "read"], 0.07),
  ]
  const files = ids.map((id): [string, string] => {
    const body = random.pick(BODIES)
    if (major === 1) return [`.opencode/${random.pick(["tool", "tools"])}/${id}.ts`, toolFile(body(askV1, id))]
    const labelled = random.chance(0.2) ? 'options: { codemode: false, permission: "edit" },' : ""
    return [`.opencode/plugins/${id}.js`, pluginFile(id, body(askV2, id), labelled)]
  })
  return { ids, files: Object.fromEntries(files) }
}
