import { describe, expect, it } from "vitest"
import { lintFiles } from "../support/index.js"
import { change, expectDeclined, expectFixed, fixFiles, IMPORT, TOOL } from "./support.js"

const RULE = "ineffective-permission"
const config = { "opencode.json": '{ "permission": { "run": "ask" } }' }
const HEAD = `${IMPORT}\nimport { execSync } from "node:child_process"\n`
const RUN = "execSync(args.line).toString()"
const ask = (callee: string, pattern: string) =>
  `await ${callee}({ permission: "run", patterns: [${pattern}], always: [], metadata: {} })`

const toolWith = (execute: string, schema = "string()") => ({
  [TOOL]: `${HEAD}export default tool({
  description: "Run a command line",
  args: { line: tool.schema.${schema}.describe("What to run") },
${execute.replace(/^(?=.)/gm, "  ")}})\n`,
})

const FIXED: Record<string, string> = {
  "a method with no context": `
    - async execute(args) {
    + async execute(args, context) {
    +   ${ask("context.ask", "String(args.line)")}
        return ${RUN}
      },
  `,
  "a context of another name": `
      async execute({ line: text }, ctx) {
    +   ${ask("ctx.ask", "String(text)")}
        return execSync(text).toString()
      },
  `,
  "a destructured context": `
    - async execute(args, { directory }) {
    + async execute(args, { directory, ask }) {
    +   ${ask("ask", "String(args.line)")}
        return execSync(args.line, { cwd: directory }).toString()
      },
  `,
  "a local called context": `
    - async execute(args) {
    + async execute(args, ctx) {
    +   ${ask("ctx.ask", "String(args.line)")}
        const context = ${RUN}
        return context
      },
  `,
  "a bare arrow that is not async": `
    - execute: args => Promise.resolve(${RUN}),
    + execute: async (args, context) => {
    +   ${ask("context.ask", "String(args.line)")}
    +   return Promise.resolve(${RUN})
    + },
  `,
  "arguments that are parsed first": `
      async execute(input, context) {
        const { line } = tool.schema.object({ line: tool.schema.string() }).parse(input)
    +   ${ask("context.ask", "String(line)")}
        return execSync(line).toString()
      },
  `,
}

describe("adding an ask", () => {
  it.each(Object.entries(FIXED))("fixes %s", (_, diff) => {
    const { before, after } = change(diff)
    expectFixed({ ...config, ...toolWith(before) }, RULE, toolWith(after))
  })

  it("waits for --unsafe-fixes", () => {
    expect(fixFiles({ ...config, ...toolWith(`execute: async (args) => ${RUN},\n`) }, [RULE]).changed).toEqual({})
  })

  it.each([
    ["string()", "args.line"],
    ["string().optional()", "args.line"],
    ["array(tool.schema.string())", 'args.line.join(" ")'],
    ["object({ text: tool.schema.string() })", "args.line.text"],
  ])("approves the flow from a %s", (schema, value) => {
    const files = { ...config, ...toolWith(`execute: async (args) => execSync(${value}).toString(),\n`, schema) }
    const { changed } = fixFiles(files, [RULE], { unsafe: true })
    expect(lintFiles({ ...files, ...changed }).findings).toEqual([])
  })

  it("declines a factory whose tools would all ask under one name", () => {
    const text = `${HEAD}const make = () => tool({ description: "Run it", args: { line: tool.schema.string() }, execute: async (args) => ${RUN} })
      export default make()
      export const again = make()`
    expectDeclined({ ...config, [TOOL]: text }, RULE)
  })
})

describe("adding an ask to a tool that no rule names", () => {
  const files = toolWith(`execute: async (args) => ${RUN},\n`)

  const EXPLORE = { explore: { permission: { run: "deny" } } }
  const WHOLE = { permission: { run: "ask" }, agent: EXPLORE }
  const INLINE = '"agent": { "explore": { "permission": { "run": "deny" } } }'

  it.each([
    [undefined, `${JSON.stringify({ $schema: "https://opencode.ai/config.json", ...WHOLE }, null, 2)}\n`],
    ["{}", JSON.stringify(WHOLE, null, 2)],
    ['{\n\t"model": "a/b" // fast\n}', `{\n\t"model": "a/b", // fast${JSON.stringify(WHOLE, null, "\t").slice(1)}`],
    ['{ "permission": { "edit": "ask" } }', `{ "permission": { "edit": "ask", "run": "ask" }, ${INLINE} }`],
    [
      '{ "agent": { "explore": { "model": "a/b" } } }',
      '{ "agent": { "explore": { "model": "a/b", "permission": { "run": "deny" } } }, "permission": { "run": "ask" } }',
    ],
    [
      `{\r\n  ${INLINE},\r\n  "permission": {\r\n    "edit": "ask",\r\n  },\r\n}`.replace(
        '"run": "deny"',
        '"*": "deny"',
      ),
      `{\r\n  ${INLINE},\r\n  "permission": {\r\n    "edit": "ask",\r\n    "run": "ask",\r\n  },\r\n}`.replace(
        '"run": "deny"',
        '"*": "deny"',
      ),
    ],
  ])("adds the rule to %j", (before, after) => {
    const { changed, left } = fixFiles({ ...files, ...(before && { "opencode.json": before }) }, ["ungated-tool"], {
      unsafe: true,
    })
    expect(changed["opencode.json"]).toBe(after)
    expect(changed[TOOL]).toContain(ask("context.ask", "String(args.line)"))
    expect(left).toEqual([])
  })

  it("adds the rule unless every agent has a catch-all that asks", () => {
    const changedUnder = (config: object) => {
      const project = { ...files, "opencode.json": JSON.stringify(config) }
      const { changed, left } = fixFiles(project, ["ungated-tool"], { unsafe: true })
      expect(left).toEqual([])
      return Object.keys(changed).sort()
    }
    expect(changedUnder({ agent: { plan: { permission: { "*": "ask" } } } })).toEqual([TOOL, "opencode.json"])
    expect(changedUnder({ permission: { "*": "ask" } })).toEqual([TOOL])
  })

  it("declines where the rule would let the plan agent edit", () => {
    expectDeclined({ ".opencode/tools/edit.ts": files[TOOL] }, "ungated-tool")
  })
})

describe("a prompt under a catch-all ask", () => {
  const withRules = (rules: Record<string, string>) => ({
    ...toolWith(`async execute(args) {\n  return ${RUN}\n},\n`),
    "opencode.json": JSON.stringify({ permission: { "*": rules } }),
  })

  it("is not offered where a later wildcard would let commands pass unseen", () =>
    expectDeclined(withRules({ "*": "ask", "*.env": "allow" }), "shell-injection"))

  it("is offered where only one exact command is allowed", () =>
    expect(fixFiles(withRules({ "*": "ask", ls: "allow" }), ["shell-injection"], { unsafe: true }).left).toEqual([]))
})
