import { describe, expect, it } from "vitest"
import { analyseFiles, lintFiles } from "../support/index.js"
import { flowFindings, toolAround } from "./tool.js"

const TOOL = ".opencode/tools/job.ts"
const RUN = {
  ".opencode/lib/run.ts": 'import { execSync } from "child_process"\nexport const run = (line) => execSync(line)',
}

const lintJob = (body: string, prelude = "", files = {}) =>
  flowFindings(lintFiles({ [TOOL]: toolAround(body, prelude), ...files }).findings)

describe("a flow finding", () => {
  it("leaves a comment on the lesser harm of its text valid, and is not hidden by it", () => {
    const call = 'Bun.spawn(["make", text])'
    const body = `\n// opencode-lint-disable-next-line option-injection -- The options are meant\n${call}`
    const rules = lintFiles({ [TOOL]: toolAround(body) }).findings.map(({ rule }) => rule)
    expect(rules).toContain("shell-injection")
    expect(rules).not.toContain("invalid-suppression")
  })

  it("sits on each call in the tool's file, with a trace from the argument to the helper's call", () => {
    const findings = lintJob(
      'run("ls")\nrun(`a ${args.text}`)\nrun(`b ${args.text}`)',
      'import { run } from "../lib/run"',
      RUN,
    )
    expect(findings.map(({ file }) => file)).toEqual([TOOL, TOOL])
    expect(findings[1].line).toBe(findings[0].line + 1)
    expect(findings[0].trace[0]).toMatchObject({ file: TOOL, line: findings[0].line })
    expect(findings[0].trace.at(-1)).toMatchObject({ file: ".opencode/lib/run.ts", line: 2 })
  })

  it("sits in the file of execute when the tool file only re-exports it", () => {
    const definition = toolAround("const go = (line) => run(line)\ngo(text)", 'import { run } from "./run"')
    const files = { ...RUN, ".opencode/lib/job.ts": definition, [TOOL]: 'export { default } from "../lib/job"' }
    expect(flowFindings(lintFiles(files).findings)).toMatchObject([{ file: ".opencode/lib/job.ts", tools: ["job"] }])
  })

  it("is a warning for a read and an error for a write", () => {
    const findings = lintJob("await Bun.file(text).text()\nawait Bun.write(text, other)")
    expect(findings.map(({ severity }) => severity)).toEqual(["warning", "error"])
  })

  it("stands once for an argument and the fields that the code tries to read from it", () => {
    const findings = lintJob("await Bun.write(args.text.path ?? args.text.file ?? args.text, other)")
    expect(findings).toMatchObject([{ message: expect.stringContaining("`text` picks") }])
  })

  it("advises on what remains once the shell is out of the way", () => {
    const [git, psql] = lintJob(
      "run(`git show ${text}`)\nrun(`psql -c '${text}'`)",
      'import { run } from "../lib/run"',
      RUN,
    )
    expect(git.advice).toMatch(/argument array.*--end-of-options/)
    expect(psql.advice).toMatch(/argument array.*; then put `await context.ask/)
  })

  it("says that a plugin's hook may hold a guard", () => {
    const hook = 'export const Guard = async () => ({ "tool.execute.before": require("os").guard })'
    const [finding] = lintJob("eval(text)", "", { ".opencode/plugins/guard.ts": hook })
    expect(finding.related[0].message).toContain("A guard may sit in the `tool.execute.before` hook")
  })
})

describe("the team's own sinks and sanitizers", () => {
  const config = (settings: object) => ({ ".opencode-lintrc.json": JSON.stringify(settings) })

  it("reports the declared argument of a package's export, and no other", () => {
    const files = config({ sinks: [{ module: "@team/jobs", export: "submit", sink: "shell", argument: 1 }] })
    const prelude = 'import { submit } from "@team/jobs"'
    expect(lintJob("submit('nightly', text)", prelude, files)).toMatchObject([{ rule: "shell-injection" }])
    expect(lintJob("submit(text, 'make')", prelude, files)).toEqual([])
  })

  it("refuses a module that is not there", () => {
    const files = config({ sinks: [{ module: "./gone.ts", export: "submit", sink: "shell" }] })
    expect(() => lintJob("", "", files)).toThrow("sinks[0].module: there is no file for gone.ts")
  })

  it.each(["tidy.ts", "tidy.js", "tidy"])("clears only the declared sinks, with the module as %s", (name) => {
    const files = {
      ...RUN,
      ".opencode/lib/tidy.ts": "export const tidy = (text) => globalThis.scrub(text)",
      ...config({ sanitizers: [{ module: `./.opencode/lib/${name}`, export: "tidy", sinks: ["shell"] }] }),
    }
    const prelude = 'import { run } from "../lib/run"; import { tidy } from "../lib/tidy"'
    expect(lintJob("run(`echo ${tidy(text)}`)", prelude, files)).toEqual([])
    expect(lintJob("eval(tidy(text))", prelude, files)).toMatchObject([{ rule: "code-injection" }])
  })
})

describe("effects", () => {
  it("name the programs, hosts and paths that the code fixes, and the arguments that steer them", () => {
    const body = `await Bun.$\`sudo git status | grep -e \${text}\`
      await fetch("https://API.example.com/" + other)
      await Bun.write(require("os").tmpdir() + "/" + Number(args.count), text)`
    const [{ behaviour }] = analyseFiles({ [TOOL]: toolAround(body) }).toolset.tools
    expect(behaviour.effects).toMatchObject([
      { capability: "shell", target: "sudo", steeredBy: [] },
      { capability: "shell", target: "git", steeredBy: [] },
      { capability: "shell", target: "grep", steeredBy: ["text"] },
      { capability: "network", target: "api.example.com", steeredBy: ["other"] },
      { capability: "file-write", path: expect.stringMatching(/^os\.tmpdir\(\)\//) },
    ])
  })
})
