import { expect } from "vitest"
import { askV2, pluginFile, toolFile } from "../generate/custom-tools.js"
import type { RealProject } from "../harness/index.js"
import { config, gives, schemaOf, testFacts, toolIds, type Fact } from "./fact.js"

/** A rule is written `action resource effect`. */
const rules = (...lines: string[]) =>
  lines.map((line) => line.split(" ")).map(([action, resource, effect]) => ({ action, resource, effect }))
const permissions = (...lines: string[]) => config({ permissions: rules(...lines) })

const probe = (body: string, fields = "", id = "probe") => ({
  ".opencode/plugins/probe.js": `import { z } from "zod"\n${pluginFile(id, body, fields)}`,
  ".opencode/package.json": '{ "dependencies": { "zod": "*" } }',
})
const ASK = askV2("probe", "String(args.value)")
const WORK = 'await Bun.write(`${import.meta.dirname}/../../marker`, "")'
const ECHO = "return { content: await Bun.$`sh -c ${`echo ${args.value}`}`.text() }"
const ENUM = 'value: { type: "string", enum: ["a"], description: "A letter" }'

const notOffered = async (real: RealProject) => expect(await toolIds(real)).not.toContain("probe")
const inject = async (real: RealProject) => (await real.call("probe", { value: "$((6*7))" })).result
const shell = (real: RealProject) => real.call("shell", { command: "pwd" })
const shellRuns = (real: RealProject) => gives(shell(real), "allow", real.directory)

const tools: Fact[] = [
  {
    rule: "tool-not-loaded",
    fact: "the tools folder is never read",
    files: { ".opencode/tools/probe.ts": toolFile("") },
    shown: notOffered,
  },
  {
    rule: "tool-not-loaded",
    fact: "a plugin function is rejected",
    files: {
      ".opencode/plugins/p.js":
        'export const P = async () => ({ tool: { probe: { description: "Probes", args: {}, execute: async () => "" } } })',
    },
    shown: notOffered,
  },
  {
    rule: "missing-description",
    fact: "a tool with no description is skipped",
    files: probe("", "description: undefined,"),
    shown: notOffered,
  },
  {
    rule: "load-failure",
    fact: "a broken plugin fails alone",
    files: { ...probe(""), ".opencode/plugins/other.js": "const = 1" },
    shown: (real) => gives(real.call("probe"), "allow", "ran"),
  },
  {
    rule: "missing-describe",
    fact: "with its own zod, a description survives min()",
    clean: true,
    files: probe("", 'input: z.object({ value: z.string().describe("Any text").min(1) }),'),
    shown: async (real) => expect(await schemaOf(real, "probe")).toHaveProperty("properties.value.description"),
  },
  {
    rule: "invalid-args-schema",
    fact: "a bare map of zod fields is no schema",
    files: probe("", 'input: { value: z.string().describe("Any text") },'),
    shown: async (real) => expect((await schemaOf(real, "probe")) ?? {}).not.toHaveProperty("properties.value"),
  },
  {
    rule: "invalid-result",
    fact: "a string fails the call",
    files: probe('return "ran"'),
    shown: (real) => gives(real.call("probe"), "allow", '"error"'),
  },
  ...['z.object({ value: z.enum(["a"]).describe("A letter") })', `{ type: "object", properties: { ${ENUM} } }`].map(
    (input): Fact => ({
      rule: "unvalidated-args",
      fact: `${input} is enforced`,
      clean: true,
      files: probe(ECHO, `input: ${input},`),
      shown: async (real) => expect(await inject(real)).toContain("Invalid arguments"),
    }),
  ),
  {
    rule: "unvalidated-args",
    fact: "a `pattern` anywhere switches a JSON Schema off",
    files: probe(ECHO, `input: { type: "object", properties: { ${ENUM}, other: { type: "string", pattern: "a" } } },`),
    shown: async (real) => expect(await inject(real)).toBe("42\n"),
  },
  {
    rule: "shadows-builtin",
    fact: "a tool named shell replaces the built-in and its rules",
    files: { ...permissions("shell * ask", "shell pwd deny"), ...probe("", "", "shell") },
    shown: (real) => gives(shell(real), "allow", "ran"),
  },
]

const rejected = (verdict: "allow" | "ask", done: boolean) => async (real: RealProject) => {
  await gives(real.call("probe", { value: "a" }, { reply: "reject" }), verdict)
  expect(real.has("marker")).toBe(done)
}

const configs: Fact[] = [
  {
    rule: "ineffective-permission",
    fact: "an awaited assert prompts, and a rejection stops the tool",
    clean: true,
    files: { ...permissions("probe * ask"), ...probe(`await ${ASK}\n${WORK}`) },
    shown: rejected("ask", false),
  },
  {
    rule: "ineffective-permission",
    fact: "OpenCode does not ask for a tool",
    files: { ...permissions("probe * ask"), ...probe(WORK) },
    shown: rejected("allow", true),
  },
  {
    rule: "ineffective-permission",
    fact: "a narrow allow after a deny opens the tool for any input",
    files: { ...permissions("probe * deny", "probe b allow"), ...probe(WORK) },
    shown: rejected("allow", true),
  },
  {
    rule: "unknown-permission",
    fact: "`bash` is inert in the list",
    files: permissions("bash * deny"),
    shown: shellRuns,
  },
  {
    rule: "unknown-permission",
    fact: "`bash` is renamed in the map",
    clean: true,
    files: config({ permission: { bash: "ask" } }),
    shown: (real) => gives(shell(real), "ask"),
  },
  {
    rule: "overridden-permission",
    fact: "the list beats the map, whatever their order",
    files: config({ permissions: rules("shell * allow"), permission: { bash: "deny" } }),
    shown: shellRuns,
  },
  {
    rule: "overridden-permission",
    fact: "one entry of `plugins` drops every rule",
    files: config({ permissions: rules("shell * deny"), plugins: ["-opencode.config.agent"] }),
    shown: shellRuns,
  },
  {
    rule: "unmatchable-pattern",
    fact: "a home path matches an outside file under `read`",
    clean: true,
    files: permissions("read ~/notes/* deny"),
    shown: (real) => gives(real.call("read", { path: "$ROOT/home/notes/n.txt" }), "deny"),
  },
  {
    rule: "unmatchable-pattern",
    fact: "`**/` misses a file at the root",
    files: { ...permissions("read **/key.txt deny"), "key.txt": "content" },
    shown: (real) => gives(real.call("read", { path: "key.txt" }), "allow", "content"),
  },
  {
    rule: "permission-bypass",
    fact: "a subagent does not inherit its caller's denies",
    files: config({ agents: { lead: { mode: "primary", permissions: rules("edit * deny", "shell * deny") } } }),
    async shown(real) {
      const prompt = real.cue([{ tool: "write", args: { path: "marker", content: "" } }])
      await real.call("subagent", { agent: "general", description: "Write", prompt }, { agent: "lead" })
      expect(real.has("marker")).toBe(true)
    },
  },
  ...(["ask", "deny"] as const).map((effect): Fact => ({
    rule: "ineffective-permission",
    fact: `through \`execute\`, a tool under ${effect} ${effect === "ask" ? "runs unasked" : "cannot be called"}`,
    ...(effect === "deny" && { clean: true }),
    files: { ...permissions(`probe * ${effect}`), ...probe(WORK, "options: {},") },
    async shown(real) {
      const { prompts } = await real.call("execute", { code: "return await tools.probe({})" })
      expect([prompts, real.has("marker")]).toEqual([[], effect === "ask"])
    },
  })),
  {
    rule: "weakened-default",
    fact: "allowing `edit` lets the plan agent write",
    files: permissions("edit * allow"),
    async shown(real) {
      await real.call("write", { path: "marker", content: "" }, { agent: "plan" })
      expect(real.has("marker")).toBe(true)
    },
  },
  {
    rule: "invalid-config",
    fact: "with a syntax error, a session runs on the defaults",
    files: { "opencode.json": '{ "permission": { "bash": "deny" }' },
    shown: shellRuns,
  },
]

testFacts(2, [...tools, ...configs])
