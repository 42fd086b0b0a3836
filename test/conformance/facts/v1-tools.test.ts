import { expect } from "vitest"
import type { RealProject } from "../harness/index.js"
import { config, gives, schemaOf, testFacts, toolIds, type Fact } from "./fact.js"

const PLUGIN_WITH_HELPER = `export const P = async () => ({ tool: { extra: { description: "More", args: {}, execute: async () => "" } } })
export function log() {}`

const STRING = 'z.string().describe("Any text")'

/** The file of the tool `probe`. */
function probe({ args = `{ value: ${STRING} }`, execute = 'async () => "ran"', before = "", path = "tools/probe.ts" }) {
  const text = `import { tool } from "@opencode-ai/plugin"
const z = tool.schema
${before}
export default tool({ description: "Probes how OpenCode treats a tool", args: ${args}, execute: ${execute} })
`
  return { [`.opencode/${path}`]: text }
}

const bunShell = (command: string, args?: string) => probe({ args, execute: `async (args) => ${command}.text()` })

const everyPromptFails = (real: RealProject) => expect(real.tools()).rejects.toThrow()
const notOffered = async (real: RealProject) => expect(await toolIds(real)).not.toContain("probe")
const sends = (value: object) => async (real: RealProject) =>
  expect(await schemaOf(real, "probe")).toEqual(expect.objectContaining({ properties: { value } }))

const loading: Fact[] = [
  {
    rule: "tool-not-loaded",
    fact: "both folders load, and a named export adds its name to the id",
    clean: true,
    files: {
      ...probe({ path: "tool/probe.js" }),
      ".opencode/tools/a.b.ts": 'export { default as c } from "../tool/probe.js"',
    },
    shown: async (real) => expect(await toolIds(real)).toEqual(expect.arrayContaining(["probe", "a.b_c"])),
  },
  ...["tools/sub/probe.ts", "tools/probe.mjs", "tools/probe.tsx"].map((path) => ({
    rule: "tool-not-loaded",
    fact: `${path} is ignored`,
    files: probe({ path }),
    shown: notOffered,
  })),
  {
    rule: "tool-not-loaded",
    fact: "`parameters` in place of `args` is skipped",
    files: {
      ".opencode/tools/probe.ts": 'export default { description: "Probes", parameters: {}, execute: async () => "" }',
    },
    shown: notOffered,
  },
  {
    rule: "missing-description",
    fact: "a tool with no description is skipped",
    files: { ".opencode/tools/probe.ts": 'export default { args: {}, execute: async () => "" }' },
    shown: notOffered,
  },
  {
    rule: "duplicate-tool-id",
    fact: "a plugin's tool replaces a tool file's",
    files: {
      ...probe({}),
      ".opencode/plugins/p.ts":
        'export const P = async () => ({ tool: { probe: { description: "Other", args: {}, execute: async () => "plugin" } } })',
    },
    shown: (real) => gives(real.call("probe"), "allow", "plugin"),
  },
  {
    rule: "load-failure",
    fact: "a plugin's export that returns nothing makes every prompt fail",
    files: { ...probe({}), ".opencode/plugins/p.ts": PLUGIN_WITH_HELPER },
    shown: everyPromptFails,
  },
  {
    rule: "load-failure",
    fact: "an export that is no function has the plugin skipped before any other is called",
    files: { ...probe({}), ".opencode/plugins/p.ts": `${PLUGIN_WITH_HELPER}\nexport const z = 3` },
    async shown(real) {
      await gives(real.call("probe"), "allow")
      expect(await toolIds(real)).not.toContain("extra")
    },
  },
  ...[
    ["a syntax error", "const = 1"],
    ["a missing import", 'import "./gone.js"'],
    ["a top-level throw", 'throw new Error("no")'],
    ["a test file", 'import { test } from "bun:test"\ntest("a", () => {})'],
  ].map(([what, text]) => ({
    rule: "load-failure",
    fact: `${what} beside a tool makes every prompt fail`,
    files: { ...probe({}), ".opencode/tools/other.test.ts": text! },
    shown: everyPromptFails,
  })),
  {
    rule: "load-failure",
    fact: "a date argument makes every prompt fail",
    files: probe({ args: "{ value: z.date() }" }),
    shown: everyPromptFails,
  },
  {
    rule: "load-time-effect",
    fact: "top-level code runs although the tool is denied",
    files: {
      ...config({ permission: { probe: "deny" } }),
      ...probe({ before: 'await Bun.write(`${import.meta.dirname}/../../marker`, "")' }),
    },
    async shown(real) {
      await notOffered(real)
      expect(real.has("marker")).toBe(true)
    },
  },
  {
    rule: "shadows-builtin",
    fact: "a tool named bash replaces the built-in and its rules",
    files: { ...config({ permission: { bash: { "*": "ask", pwd: "deny" } } }), ...probe({ path: "tools/bash.ts" }) },
    shown: (real) => gives(real.call("bash", { command: "pwd" }), "allow", "ran"),
  },
]

const schemas: Fact[] = [
  {
    rule: "poisoned-description",
    fact: "invisible characters reach the model",
    files: {
      ".opencode/tools/probe.ts":
        'export default { description: "Probes\u202e a tool", args: {}, execute: async () => "" }',
    },
    shown: async (real) =>
      expect(await real.tools()).toContainEqual(expect.objectContaining({ description: "Probes\u202e a tool" })),
  },
  {
    rule: "missing-describe",
    fact: "a description is lost to a later min()",
    files: probe({ args: `{ value: ${STRING}.min(1) }` }),
    shown: sends({ type: "string", minLength: 1 }),
  },
  {
    rule: "missing-describe",
    fact: "a description survives a later optional()",
    clean: true,
    files: probe({ args: `{ value: ${STRING}.optional() }` }),
    shown: sends({ type: "string", description: "Any text" }),
  },
  ...[`z.object({ value: ${STRING} })`, '{ value: "string" }'].map((args) => ({
    rule: "invalid-args-schema",
    fact: `with args: ${args} the model never sees the argument`,
    files: probe({ args }),
    shown: async (real: RealProject) => {
      const schema = await schemaOf(real, "probe")
      expect(schema).toBeDefined()
      expect(schema).not.toHaveProperty("properties.value")
    },
  })),
  ...["async () => 7", 'async () => ({ text: "ran" })', '() => "ran"'].map((execute) => ({
    rule: "invalid-result",
    fact: `${execute} fails the call`,
    files: probe({ execute }),
    shown: async (real: RealProject) =>
      expect((await real.call("probe")).result).toMatch(/undefined is not|is not a function/),
  })),
  {
    rule: "invalid-result",
    fact: "an object with `output` is a result",
    clean: true,
    files: probe({ execute: 'async () => ({ output: "ran" })' }),
    shown: async (real) => expect((await real.call("probe")).result).toBe("ran"),
  },
  {
    rule: "unvalidated-args",
    fact: "an enum is not enforced",
    files: bunShell("Bun.$`sh -c ${`echo ${args.value}`}`", '{ value: z.enum(["a"]).describe("A letter") }'),
    shown: (real) => gives(real.call("probe", { value: "$((6*7))" }), "allow", "42"),
  },
  {
    rule: "unvalidated-args",
    fact: "a default is not filled in",
    files: probe({ args: `{ value: ${STRING}.default("a") }`, execute: "async (args) => `got ${args.value}`" }),
    shown: (real) => gives(real.call("probe"), "allow", "got undefined"),
  },
]

const sinks: Fact[] = [
  {
    rule: "unvalidated-args",
    fact: "Bun's $ parses an object with `raw` as shell",
    files: bunShell("Bun.$`echo ${args.value}`"),
    shown: (real) => gives(real.call("probe", { value: { raw: "a; echo b" } }), "allow", "a\nb"),
  },
  {
    rule: "shell-injection",
    fact: "Bun's $ keeps a string as one word",
    clean: true,
    files: bunShell("Bun.$`echo ${String(args.value)}`"),
    shown: (real) => gives(real.call("probe", { value: "a; echo b" }), "allow", "a; echo b"),
  },
  {
    rule: "shell-injection",
    fact: "`raw` is parsed as shell",
    files: bunShell("Bun.$`echo ${{ raw: args.value }}`"),
    shown: (real) => gives(real.call("probe", { value: "a; echo b" }), "allow", "a\nb"),
  },
  {
    rule: "option-injection",
    fact: "Bun's $ lets a value be an option",
    files: bunShell("Bun.$`git ${'log'} ${String(args.value)} 2>&1`.nothrow()"),
    shown: (real) => gives(real.call("probe", { value: "-h" }), "allow", "usage: git log"),
  },
  {
    rule: "path-traversal",
    fact: "external_directory does not bind a custom tool",
    files: {
      ...config({ permission: { external_directory: "deny" } }),
      ...probe({ execute: "async (args, { directory }) => Bun.file(`${directory}/${args.value}`).text()" }),
    },
    shown: (real) => gives(real.call("probe", { value: "../home/notes/n.txt" }), "allow", "private note"),
  },
  {
    rule: "unrestricted-url",
    fact: "webfetch rules do not bind a custom tool",
    files: {
      ...config({ permission: { webfetch: "deny" } }),
      ...probe({ execute: "async (args) => (await fetch(args.value)).text()" }),
    },
    shown: (real) => gives(real.call("probe", { value: "$MOCK/page" }), "allow", "mock page"),
  },
]

testFacts(1, [...loading, ...schemas, ...sinks])
