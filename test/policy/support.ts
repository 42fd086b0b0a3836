import { expect } from "vitest"
import { findingsOf, lintFiles } from "../support/index.js"

const json = (value) => `${JSON.stringify(value, undefined, 2)}\n`

export const config = (value, file = "opencode.json") => ({ [file]: json(value) })

/** A 1.x project that holds only these rules. */
export const permission = (rules) => config({ permission: rules })

/** A 2.x project. Each rule is `[action, resource, effect]`. */
export const permissions = (...rules) => config({ permissions: ruleList(...rules) })

export const ruleList = (...rules) => rules.map(([action, resource, effect]) => ({ action, resource, effect }))

export const agentFile = (name, ...frontMatter) => ({
  [`.opencode/agents/${name}.md`]: `---\ndescription: Helps with the work\n${frontMatter.join("\n")}\n---\nBe brief.\n`,
})

export const policy = (value) => config({ policy: value }, ".opencode-lintrc.json")

/** A 1.x tool with one argument, which the body reads as `input`. */
export const toolFile = (id, body) => ({
  [`.opencode/tools/${id}.ts`]: `import { execFileSync, execSync } from "node:child_process"
import { readFileSync, writeFileSync } from "node:fs"
import { tool } from "@opencode-ai/plugin"

export default tool({
  description: "Carries out the ${id} step of the release",
  args: { input: tool.schema.string().describe("What to act on") },
  async execute(args, context) {
    const input = String(args.input)
    ${body}
    return "done"
  },
})
`,
})

/** The same as a 2.x plugin. */
export const pluginFile = (id, body) => ({
  [`.opencode/plugins/${id}.js`]: `import { execSync } from "node:child_process"

export default {
  id: "${id}",
  async setup(ctx) {
    await ctx.tool.transform((tools) => tools.add({
      name: "${id}",
      description: "Carries out the ${id} step of the release",
      input: { type: "object", properties: { input: { type: "string", description: "What to act on" } } },
      options: { codemode: false },
      async execute({ input }, { sessionID, agent }) {
        ${body}
        return { content: "done" }
      },
    }))
  },
}
`,
})

export const ask = (key, shown = "input") =>
  `await context.ask({ permission: "${key}", patterns: [${shown}], always: [], metadata: {} });`

export const assert = (key) =>
  `await ctx.permission.assert({ sessionID, agent, action: "${key}", resources: [input] });`

export const SHELL = "execSync(input);"

/**
 * Checks that `flawed` gets a finding of the rule with these words and this level, and that `mended`, which is `flawed`
 * with the finding's advice followed, gets none.
 */
export function expectMended(rule, { flawed, mended, says, level, opencode = 1 }) {
  const findings = findingsOf(rule, flawed, { opencode })
  expect(findings.map(({ message }) => message)).toContainEqual(expect.stringContaining(says))
  if (level) expect(findings.find(({ message }) => message.includes(says)).severity).toBe(level)
  expect(messages(rule, mended, opencode)).toEqual([])
}

export const messages = (rule, files, opencode = 1) =>
  findingsOf(rule, files, { opencode }).map(({ message }) => message)

export const rulesBroken = (files, opencode = 1) => [
  ...new Set(lintFiles(files, { opencode }).findings.map(({ rule }) => rule)),
]
