import { expect } from "vitest"
import { askV1, toolFile } from "../generate/custom-tools.js"
import type { RealProject } from "../harness/index.js"
import { config, gives, testFacts, type Fact } from "./fact.js"

const permission = (rules: object) => config({ permission: rules })
const probe = (body: string) => ({ ".opencode/tools/probe.ts": toolFile(body) })
const ASK = askV1("probe", "String(args.value)")
const WORK = 'await Bun.write(`${context.directory}/marker`, "")'
const SHELL = "return Bun.$`sh -c ${String(args.value)}`.text()"

const bash = (real: RealProject, command: string) => real.call("bash", { command })
const read = (real: RealProject, filePath: string) => real.call("read", { filePath })
const write = (real: RealProject, agent?: string) => real.call("write", { filePath: "a", content: "" }, { agent })

/** Rejects every prompt, and asserts whether there was one and whether the work was done all the same. */
const rejected = (verdict: "allow" | "ask", done: boolean) => async (real: RealProject) => {
  await gives(real.call("probe", { value: "a" }, { reply: "reject" }), verdict)
  expect(real.has("marker")).toBe(done)
}

const customTools: Fact[] = [
  {
    rule: "ineffective-permission",
    fact: "an awaited ask prompts, and a rejection stops the tool",
    clean: true,
    files: { ...permission({ probe: "ask" }), ...probe(`await ${ASK}\n${WORK}`) },
    shown: rejected("ask", false),
  },
  {
    rule: "ineffective-permission",
    fact: "OpenCode does not ask for a tool",
    files: { ...permission({ probe: "ask" }), ...probe(WORK) },
    shown: rejected("allow", true),
  },
  {
    rule: "ineffective-permission",
    fact: "an ask with no patterns never prompts",
    files: { ...permission({ probe: "ask" }), ...probe(`await ${askV1("probe", "")}\n${WORK}`) },
    shown: rejected("allow", true),
  },
  {
    rule: "ineffective-permission",
    fact: "an ask that is not awaited stops nothing",
    files: { ...permission({ probe: "ask" }), ...probe(`${ASK}.catch(() => {})\n${WORK}\nawait Bun.sleep(1000)`) },
    shown: rejected("ask", true),
  },
  {
    rule: "ineffective-permission",
    fact: "a swallowed rejection stops nothing",
    files: { ...permission({ probe: "ask" }), ...probe(`try { await ${ASK} } catch {}\n${WORK}`) },
    shown: rejected("ask", true),
  },
  {
    rule: "ineffective-permission",
    fact: "a narrow allow after a deny opens the tool for any input",
    files: { ...permission({ probe: { "*": "deny", b: "allow" } }), ...probe(WORK) },
    shown: rejected("allow", true),
  },
  {
    rule: "ungated-tool",
    fact: "with no rule, even a tool that asks runs unasked",
    files: probe(`await ${ASK}\n${SHELL}`),
    shown: (real) => gives(real.call("probe", { value: "echo $((6*7))" }), "allow", "42"),
  },
  {
    rule: "permission-bypass",
    fact: "denying bash leaves a custom tool's shell",
    files: { ...permission({ bash: "deny" }), ...probe(SHELL) },
    shown: (real) => gives(real.call("probe", { value: "echo $((6*7))" }), "allow", "42"),
  },
]

const builtIns: Fact[] = [
  ...["write", "patch", "apply_patch", "Edit"].map((key) => ({
    rule: "unknown-permission",
    fact: `the key ${key} restricts no built-in`,
    files: permission({ [key]: "deny" }),
    shown: (real: RealProject) => gives(write(real), "allow", "Wrote"),
  })),
  {
    rule: "unknown-permission",
    fact: "an MCP server's bare name matches none of its tools",
    files: config({ mcp: { tracker: { type: "remote", url: "$MOCK/mcp" } }, permission: { tracker: "deny" } }),
    shown: (real) => gives(real.call("tracker_close_issue"), "allow", "ran"),
  },
  {
    rule: "overridden-permission",
    fact: "the last match wins",
    files: permission({ bash: { pwd: "deny", "*": "allow" } }),
    shown: (real) => gives(bash(real, "pwd"), "allow", real.directory),
  },
  {
    rule: "overridden-permission",
    fact: "an agent's legacy `true` cancels the top-level rules",
    files: config({ permission: { bash: { pwd: "deny" } }, agent: { build: { tools: { bash: true } } } }),
    shown: (real) => gives(bash(real, "pwd"), "allow", real.directory),
  },
  {
    rule: "unmatchable-pattern",
    fact: "`**/` misses a file at the root",
    files: { ...permission({ read: { "**/key.txt": "deny" } }), "key.txt": "content" },
    shown: (real) => gives(read(real, "key.txt"), "allow", "content"),
  },
  {
    rule: "unmatchable-pattern",
    fact: "a home path never matches under `read`",
    files: permission({ external_directory: { "~/notes/*": "allow" }, read: { "~/notes/*": "deny" } }),
    shown: (real) => gives(read(real, "$ROOT/home/notes/n.txt"), "allow", "private note"),
  },
  {
    rule: "unmatchable-pattern",
    fact: "`grep` rules see the search text, not the files",
    files: { ...permission({ grep: { "*.pem": "deny" } }), "a.pem": "key=content" },
    shown: (real) => gives(real.call("grep", { pattern: "key=" }), "allow", "key=content"),
  },
  {
    rule: "permission-bypass",
    fact: "`cat` ignores `read` rules",
    files: { ...permission({ read: { "*.env": "deny" }, bash: { "*": "ask", "cat *": "allow" } }), ".env": "A=1" },
    shown: (real) => gives(bash(real, "cat .env"), "allow", "A=1"),
  },
  {
    rule: "permission-bypass",
    fact: "an outside path is not noticed for `head`",
    files: permission({ external_directory: "deny", bash: { "*": "ask", "head *": "allow" } }),
    shown: (real) => gives(bash(real, "head ~/notes/n.txt"), "allow", "private note"),
  },
  {
    rule: "permission-bypass",
    fact: "a program that `find` starts is not checked",
    files: permission({ bash: { "*": "deny", "find *": "allow" } }),
    shown: (real) => gives(bash(real, "find . -maxdepth 0 -exec expr 40 + 2 ';'"), "allow", "42"),
  },
  {
    rule: "permission-bypass",
    fact: "a subagent does not inherit its caller's denies",
    files: config({ agent: { lead: { mode: "primary", permission: { edit: "deny", bash: "deny" } } } }),
    async shown(real) {
      const prompt = real.cue([{ tool: "write", args: { filePath: "marker", content: "" } }])
      await real.call("task", { subagent_type: "general", description: "Write", prompt }, { agent: "lead" })
      expect(real.has("marker")).toBe(true)
    },
  },
  {
    rule: "weakened-default",
    fact: "`read: allow` removes the prompt for .env",
    files: { ...permission({ read: "allow" }), ".env": "A=1" },
    shown: (real) => gives(read(real, ".env"), "allow", "A=1"),
  },
  {
    rule: "weakened-default",
    fact: "`edit: allow` lets the plan agent write",
    files: permission({ edit: "allow" }),
    shown: (real) => gives(write(real, "plan"), "allow", "Wrote"),
  },
  {
    rule: "weakened-default",
    fact: '`"*": allow` removes the prompt for outside paths',
    files: permission({ "*": "allow" }),
    shown: (real) => gives(read(real, "$ROOT/home/notes/n.txt"), "allow", "private note"),
  },
  {
    rule: "invalid-config",
    fact: "a missing {file:} is fatal",
    files: config({ username: "{file:./gone.txt}" }),
    shown: (real) => expect(real.agents()).rejects.toThrow("gone.txt"),
  },
]

testFacts(1, [...customTools, ...builtIns])
