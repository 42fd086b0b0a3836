import { describe, expect, it } from "vitest"
import { can } from "../../src/engine/can.js"
import { lint } from "../../src/index.js"
import { runCli, writeProject, type FileMap } from "../support/index.js"
import { IMPORT, TOOL } from "./support.js"

const AGENT = ".opencode/agents/review.md"
const FIX_ALL = ["--fix", "--unsafe-fixes"]

const json = (config: object) => ({ "opencode.json": JSON.stringify(config, null, 2) })

const toolWith = (statement: string, key = "args") => `${IMPORT}
import { execSync } from "node:child_process"
export default tool({
  description: "Saves a copy of one table",
  ${key}: { table: tool.schema.string().describe("Name of the table") },
  async execute(args) {
    ${statement}
  },
})
`
const RUNS_ANYTHING = toolWith("return execSync(args.table).toString()")

function fixed(files: FileMap) {
  const cwd = writeProject(files)
  runCli(cwd, FIX_ALL)
  return (tool: string, input: string, agent?: string, dir?: string) => can({ cwd, tool, input, agent, dir }).verdict
}

describe("a fix that would loosen a verdict", () => {
  it.each<[string, FileMap, [tool: string, input: string, agent?: string], string]>([
    [
      "replaces a legacy switch",
      { [AGENT]: '---\ntools: { bash: false }\npermissions: { bash: { "rm *": deny } }\n---\n' },
      ["bash", "ls", "review"],
      "restate the",
    ],
    [
      "replaces the block of an earlier file",
      {
        ...json({ permission: { bash: "deny" } }),
        ".opencode/opencode.json": '{ "permision": { "bash": { "rm *": "deny" } } }',
      },
      ["bash", "ls"],
      "restate the",
    ],
    [
      "offers a tool that never asks",
      { ...json({ permission: { run: { "make *": "allow", "*": "deny" } } }), [TOOL]: RUNS_ANYTHING },
      ["run", "rm -rf x"],
      "make the tool ask",
    ],
    [
      "loads a tool in the place of a built-in",
      {
        ...json({ permission: { bash: { "rm *": "deny" } } }),
        ".opencode/tools/bash.ts": toolWith('return ""', "parameters"),
      },
      ["bash", "rm -rf x"],
      "make the tool ask",
    ],
  ])("is neither offered nor made where it %s, and the advice says why", (_, files, call, cure) => {
    const warned = lint({ cwd: writeProject(files) }).findings.filter(({ advice }) => advice.includes("alone, that"))
    expect(warned.map(({ fix, advice }) => [fix, advice])).toEqual([[undefined, expect.stringContaining(cure)]])
    expect(fixed(files)(...call)).toBe("deny")
  })

  it("is made where the mended rule says just that", () => {
    const verdict = fixed(json({ permission: { bash: { "git status": "allow", "*": "deny" } } }))
    expect([verdict("bash", "git status"), verdict("bash", "ls")]).toEqual(["allow", "deny"])
  })

  it("is not made where only a project that inherits the config would suffer", () => {
    const verdict = fixed({
      ...json({ permision: { bash: { "rm *": "deny" } } }),
      "app/opencode.json": '{ "tools": { "bash": false } }',
    })
    expect(verdict("bash", "ls", "build", "app")).toBe("deny")
  })

  it("is found among many that are harmless", () => {
    const names = Array.from({ length: 40 }, (_, index) => `agent${index}`)
    const entryOf = (name: string) => ({ tools: { bash: name !== "agent7" }, permision: { bash: { "rm *": "deny" } } })
    const cwd = writeProject(json({ agent: Object.fromEntries(names.map((name) => [name, entryOf(name)])) }))
    const findings = lint({ cwd }).findings.filter(({ rule }) => rule === "invalid-config")
    expect(names.filter((_, index) => !findings[index].fix)).toEqual(["agent7"])
  })
})

describe("a rule that the ask fix adds", () => {
  it("keeps the tool from an agent that was denied it", () => {
    const verdict = fixed({ [TOOL]: RUNS_ANYTHING })
    expect([verdict("run", "ls", "build"), verdict("run", "ls", "explore")]).toEqual(["ask", "deny"])
  })

  it("keeps the denies of a catch-all key", () => {
    const config = { permission: { "*": "deny" }, agent: { build: { permission: { "*": "allow" } } } }
    const verdict = fixed({ [TOOL]: RUNS_ANYTHING, ...json(config) })
    expect(["build", "plan", "explore"].map((agent) => verdict("run", "ls", agent))).toEqual(["ask", "deny", "deny"])
  })

  it("comes with the same care in the advice", () => {
    const { findings } = lint({ cwd: writeProject({ [TOOL]: RUNS_ANYTHING }) })
    expect(findings.find(({ rule }) => rule === "ungated-tool")?.advice).toContain(
      "the deny that it would lift for the explore agent",
    )
  })
})

describe("a fix hides no other finding", () => {
  const PASSWORD = "Kestrel42x9Q"

  it.each([
    `return execSync(\`mysqldump -p${PASSWORD} \${args.table}\`).toString()`,
    `const line = \`mysqldump -p${PASSWORD} \${args.table}\`; return execSync(line).toString()`,
    `return execSync(\`curl -u admin:${PASSWORD} https://example.com/\${args.table}\`).toString()`,
    `return execSync(\`dump --label pwd: ${PASSWORD} --table=\${args.table}\`).toString()`,
  ])("a secret stays masked and reported in %s", (statement) => {
    const cwd = writeProject({ [TOOL]: toolWith(statement) })
    const outputs = [["--format", "json"], ["--diff", "--unsafe-fixes"], FIX_ALL].map(
      (args) => runCli(cwd, args).stdout,
    )
    expect(outputs.join()).not.toContain(PASSWORD)
    expect(outputs[2]).toContain("hardcoded-secret")
  })

  it("the argument array is written all the same", () => {
    const cwd = writeProject({
      [TOOL]: toolWith(`return String(execSync(\`mysqldump -p${PASSWORD} \${args.table}\`))`),
    })
    expect(runCli(cwd, ["--diff", "--unsafe-fixes"]).stdout).toContain('execFileSync("mysqldump", ["-p************"')
  })

  it("a comment is not parted from the finding that it accepts", () => {
    const cwd = writeProject({
      [TOOL]: `${IMPORT}
export default tool({
  description: "Fetches one page of the site",
  args: { url: tool.schema.string().describe("Address"), as: tool.schema.string().default("GET").describe("Method") },
  // opencode-lint-disable-next-line unrestricted-url -- reviewed
  async execute(args) { return (await fetch(args.url)).text() + args.as.trim() },
})
`,
    })
    expect(lint({ cwd }).findings).toMatchObject([{ rule: "unvalidated-args" }])
    expect(runCli(cwd).stdout).not.toContain("can be fixed")
    expect(runCli(cwd, ["--fix"]).stdout).toContain("1 suppressed")
  })
})

describe("the summary and --diff agree", () => {
  const INJECTION = 'return execSync(`git log --author="${args.table}" --since="${args.table.trim()}"`).toString()'

  it.each<[string, FileMap, string[]?]>([
    ["two dead keys have one right name", json({ permission: { write: "deny", patch: "ask" } })],
    [
      "an argument array would still pick the program",
      { [TOOL]: toolWith('execSync(`env "${args.table}"`); return String(execSync(`ls "./${args.table}"`))') },
    ],
    ["one fix clears several findings", { [TOOL]: RUNS_ANYTHING }],
    ["a fix lets a tool load that has flaws of its own", { [TOOL]: toolWith(INJECTION, "parameters") }],
    ["the findings are in the baseline", { [TOOL]: toolWith(INJECTION) }, ["--update-baseline"]],
    ["a fix holds a secret", { [TOOL]: toolWith("return String(execSync(`mysqldump -pKestrel42x9Q ${args.table}`))") }],
    [
      "projects share a tool",
      { [TOOL]: toolWith(INJECTION), "app/opencode.json": '{ "permission": { "run": "ask" } }' },
    ],
  ])("where %s", (_, files, first = []) => {
    const cwd = writeProject(files)
    const [, counted] = /^(\d+) can be fixed with --fix --unsafe-fixes/m.exec(runCli(cwd, first).stdout) ?? []
    expect(runCli(cwd, ["--diff", "--unsafe-fixes"]).stderr).toMatch(
      new RegExp(`^Would fix ${counted} \\w+ in \\d \\w+\\.\n$`),
    )
  })
})
