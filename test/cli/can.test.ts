import { describe, expect, test } from "vitest"
import { can, type Question } from "../../src/engine/can.js"
import { runCli, writeProject, type FileMap } from "../support/index.js"

const CONFIG = {
  "opencode.json": `{
  "permission": {
    "bash": {
      "*": "ask",
      "git push *": "deny",
      "git *": "allow"
    },
    "edit": { "src/*": "deny" }
  }
}`,
  "src/a.ts": "",
}

const ask = (files: FileMap, question: Question) => can({ cwd: writeProject(files), ...question })

const tool = (body: string) => ({
  "opencode.json": '{ "permission": { "deploy": { "*": "ask", "live": "deny" } } }',
  ".opencode/tools/deploy.ts": `export default { description: "Deploys", args: {}, async execute(args, context) { ${body}; return "" } }`,
})
const ASK = 'context.ask({ permission: "deploy", patterns: [args.stage], always: [], metadata: {} })'

describe("the command", () => {
  const run = (...args: string[]) => runCli(writeProject(CONFIG), ["can", ...args])

  test("names the rule that decided, and those that it overrode", () => {
    expect(run("bash", "git push --force", "--opencode", "1")).toEqual({
      status: 0,
      stderr: "",
      stdout: `allow: this bash call runs unasked for the build agent
  why         \`git push --force\` under \`bash\` is allowed.
  decided by  bash "git *": allow  (opencode.json:6)
  overrode    bash "git push *": deny  (opencode.json:5)
              bash "*": ask  (opencode.json:4)
              * "*": allow  (OpenCode's default)
  assumed     OpenCode 1.x
`,
    })
  })

  test("prints JSON, and exits 0 for a deny too", () => {
    const { status, stdout } = run("write", "src/a.ts", "--agent", "plan", "--format", "json")
    expect(status).toBe(0)
    expect(JSON.parse(stdout)).toMatchObject({ verdict: "deny", decidedBy: { file: "opencode.json", line: 8 } })
  })

  test("keeps control characters out of the terminal", () => {
    expect(run("bash", "echo '\u001b[2J\n::error::x'").stdout).toContain("`echo '\\u{1b}[2J\\n::error::x'`")
  })

  test.each([
    [["bsh"], 'Did you mean "bash"?'],
    [["bash", "ls", "--agent", "pln"], 'Did you mean "plan"?'],
    [["bash", "ls", "--dir", "nowhere"], "nowhere"],
  ])("%j exits 2", (args, message) => {
    expect(run(...args)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(message) as string })
  })
})

test("with no input it gives the general verdict and the exceptions that decide anything", () => {
  expect(ask(CONFIG, { tool: "bash" })).toMatchObject({ verdict: "ask", exceptions: [{ line: 6 }] })
})

test("a path counts from the folder that OpenCode is started in", () => {
  expect(ask(CONFIG, { tool: "edit", input: "a.ts" }).verdict).toBe("allow")
  expect(ask(CONFIG, { tool: "edit", input: "a.ts", dir: "src" }).verdict).toBe("deny")
})

test("a rule that a later file replaced is listed as overridden", () => {
  const files = { ...CONFIG, "opencode.jsonc": '{ "permission": { "edit": "allow" } }' }
  const { overrode } = ask(files, { tool: "edit", input: "src/a.ts" })
  expect(overrode).toContainEqual(expect.objectContaining({ pattern: "src/*", file: "opencode.json", line: 8 }))
})

test("for both versions the verdict is the looser one", () => {
  expect(ask(CONFIG, { tool: "read", input: "/etc/hosts", opencode: "both" })).toMatchObject({
    verdict: "allow",
    versions: [{ verdict: "ask" }, { verdict: "allow" }],
  })
})

test("a custom tool follows the rules only when it waits for its own question", () => {
  const verdicts = (body: string) => ["live", "test"].map((input) => ask(tool(body), { tool: "deploy", input }).verdict)
  expect(verdicts(`await ${ASK}`)).toEqual(["deny", "ask"])
  expect(verdicts(ASK)).toEqual(["allow", "allow"])
  expect(verdicts("")).toEqual(["allow", "allow"])
})

test("a tool file is gone on 2.x", () => {
  expect(ask(tool(""), { tool: "deploy", opencode: 2 })).toMatchObject({ verdict: "deny", hidden: true })
})

test("it warns of dropped rules and of hooks", () => {
  const files = {
    "opencode.json": '{ "permision": { "bash": "deny" } }',
    ".opencode/plugins/guard.ts": 'export const Guard = async () => ({ "tool.execute.before": require("os").guard })',
  }
  const { verdict, cautions } = ask(files, { tool: "bash", input: "ls" })
  expect(verdict).toBe("allow")
  expect(cautions.map(({ file }) => file)).toEqual(Object.keys(files))
})

test("a credential in a rule is masked", () => {
  const token = ["ghp", "Zq8Lm3Xv7Rt2Kp9Wn4Bc6Hd1Fs5Jg0YaEuTi"].join("_")
  const files = { "opencode.json": JSON.stringify({ permission: { bash: { [`login ${token}`]: "deny" } } }) }
  for (const input of ["", `login ${token}`]) {
    const answer = JSON.stringify(ask(files, { tool: "bash", input }))
    expect(answer).toContain("login ****")
    expect(answer).not.toContain(token)
  }
})
