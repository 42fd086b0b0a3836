import { flowRules } from "../../rules/flow/index.js"
import type { Finding } from "../../src/index.js"

const WATCHED = new Set([...flowRules.map(({ id }) => id), "unanalyzed"])

/** The findings that say what became of the model's text. */
export const flowFindings = (findings: readonly Finding[]) => findings.filter(({ rule }) => WATCHED.has(rule))

export const verdictOf = (findings: readonly Finding[]) =>
  [...new Set(flowFindings(findings).map(({ rule }) => rule))].sort().join(" ") || "clean"

/** A tool file around some statements. `text` and `other` are strings; what is read from `args` is as it was sent. */
export const toolAround = (body: string, prelude = "") => `import { tool } from "@opencode-ai/plugin"
${prelude}
const shape = {
  text: tool.schema.string().describe("Any text"),
  other: tool.schema.string().describe("More text"),
  list: tool.schema.array(tool.schema.string()).describe("Several texts"),
  count: tool.schema.number().describe("A number"),
  flag: tool.schema.boolean().describe("A switch"),
  mode: tool.schema.enum(["fast", "slow"]).describe("A choice"),
  name: tool.schema.string().regex(/^[a-z]+$/).describe("A name"),
  sql: tool.schema.string().describe("A statement"),
  pairs: tool.schema.record(tool.schema.string(), tool.schema.string()).describe("Names and values"),
}
export default tool({
  description: "Does one thing with the text that it is given",
  args: shape,
  async execute(args, context) {
    let text = String(args.text), other = String(args.other);
    ${body}
    return "done"
  },
})
`
