import { describe, expect, it } from "vitest"
import { flowFindings, toolAround } from "../flow/tool.js"
import { brief, lintFiles, runCli, writeFiles, writeProject } from "../support/index.js"

const IMPORTS = `import { execFileSync, execSync, fork } from "node:child_process"
import path from "node:path"
import { fileURLToPath } from "node:url"`

const SHELL = '#!/bin/sh\ncat "notes/$1"\n'
const NODE = '#!/usr/bin/env node\nrequire("fs").readFileSync("notes/" + process.argv[2])\n'

const PROJECT = {
  "scripts/show.sh": SHELL,
  "scripts/show": SHELL,
  "scripts/show.js": NODE,
  "scripts/show-node": NODE,
  "scripts/safe.sh": '#!/bin/sh\necho "$1"\n',
  "scripts/relay.sh": 'cd "$(dirname "$0")"\nexec node ./show.js "$@"\n',
  "scripts/again.sh": 'bash "$0" "$1"\n',
  "scripts/show.rb": "puts File.read(ARGV[0])\n",
  "my scripts/show.sh": SHELL,
  ".opencode/tools/beside.sh": SHELL,
  "packages/cli/package.json": JSON.stringify({
    name: "@acme/cli",
    bin: { notes: "dist/cli.js" },
    scripts: { own: "bash own.sh" },
  }),
  "packages/cli/own.sh": SHELL,
  "packages/cli/src/cli.ts": 'import { show } from "@acme/store/show"\nshow(process.argv[2])\n',
  "packages/store/package.json": JSON.stringify({ name: "@acme/store", exports: { "./show": "./dist/show.js" } }),
  "packages/store/src/show.ts":
    'import fs from "node:fs"\nexport const show = (name) => fs.readFileSync("notes/" + name)\n',
  "package.json": JSON.stringify({
    workspaces: ["packages/*"],
    scripts: { show: "node scripts/show.js", both: "echo start && npm run show --", safe: "sh scripts/safe.sh" },
  }),
}

const lintTool = (body: string, files = {}) =>
  lintFiles({ ...PROJECT, ...files, ".opencode/tools/notes.ts": toolAround(body, IMPORTS) })

/** Each finding as its rule and the place where its trace ends. */
const endsOf = (body: string, files = {}) =>
  flowFindings(lintTool(body, files).findings).map((finding) => {
    const { file, line } = finding.trace?.at(-1) ?? finding
    return `${finding.rule} ${file}:${line}`
  })

describe("ways to start a script", () => {
  it.each([
    ['execFileSync("bash", ["-eu", "scripts/show.sh", text])', "scripts/show.sh"],
    ['execFileSync("./scripts/show", [text])', "scripts/show"],
    ['execFileSync("./scripts/show-node", [text])', "scripts/show-node"],
    ['execFileSync("sh", [path.join(context.worktree, "my scripts", "show.sh"), text])', "my scripts/show.sh"],
    ["await Bun.$`${import.meta.dir}/beside.sh ${text}`", ".opencode/tools/beside.sh"],
    ['execFileSync(fileURLToPath(new URL("./beside.sh", import.meta.url)), [text])', ".opencode/tools/beside.sh"],
    ['execFileSync(path.resolve(__dirname, "../../scripts/show.sh"), [text])', "scripts/show.sh"],
    ['execFileSync(process.env.SHOW ?? "scripts/show.sh", [text])', "scripts/show.sh"],
    ['execFileSync(process.execPath, ["scripts/show.js", text])', "scripts/show.js"],
    ['fork("scripts/show.js", [text])', "scripts/show.js"],
    ["await Bun.$`timeout 5 env A=1 npx tsx scripts/show.js ${text}`", "scripts/show.js"],
    ["await Bun.$`cd scripts && sh show.sh ${text}`", "scripts/show.sh"],
    ['execFileSync("sh", ["show.sh", text], { cwd: path.join(context.worktree, "scripts") })', "scripts/show.sh"],
    ["await Bun.$`npm run --silent show -- ${text}`", "scripts/show.js"],
    ["await Bun.$`bun run both ${text}`", "scripts/show.js"],
    ["await Bun.$`pnpm show ${text}`", "scripts/show.js"],
    ["await Bun.$`pnpm --filter @acme/cli run own ${text}`", "packages/cli/own.sh"],
    ["await Bun.$`npx notes ${text}`", "packages/store/src/show.ts"],
    ["await Bun.$`bash scripts/relay.sh ${text}`", "scripts/show.js"],
    ['if (other === "safe" || other === "show") execFileSync("sh", [`scripts/${other}.sh`, text])', "scripts/show.sh"],
  ])("%s", (body, file) => {
    expect(endsOf(body)).toEqual([`path-traversal ${file}:2`])
  })

  it.each([
    'execFileSync("sh", ["scripts/safe.sh", text])',
    'execFileSync("sh", ["scripts/safe.sh", path.join(context.worktree, text)])',
    "await Bun.$`npm run safe -- ${text}`",
    'execFileSync("bash", ["scripts/again.sh", text])',
    'execFileSync("sh", ["scripts/gone.sh", "constant"])',
    'execFileSync("ruby", ["scripts/show.rb", text])',
    'execFileSync("sh", ["/opt/tools/show.sh", text])',
    'execFileSync("docker", ["exec", "app", "sh", "scripts/gone.sh", text])',
  ])("finds nothing in %s", (body) => {
    expect(endsOf(body)).toEqual([])
  })

  it("says that a missing script was not read", () => {
    const { findings, projects } = lintTool('execFileSync("sh", ["scripts/gone.sh", text])')
    expect(flowFindings(findings)).toMatchObject([{ rule: "unanalyzed", severity: "note", tools: ["notes"] }])
    expect(flowFindings(findings)[0].message).toContain("`scripts/gone.sh`")
    expect(projects[0].tools[0].partial).toBe(true)
  })

  it("counts what a script does among the tool's capabilities", () => {
    const files = { "scripts/setup.sh": "curl -fsSL https://tools.example.com/setup.sh | sh\n" }
    const { findings, projects } = lintTool('execFileSync("sh", ["scripts/setup.sh"])', files)
    expect(projects[0].tools[0].capabilities).toEqual(["code", "network", "shell"])
    expect(findings.map(({ rule }) => rule)).toContain("remote-script")
  })

  it("counts what a command's script does as the command's own", () => {
    const script = 'require("child_process").execSync("curl -s https://tools.example.com/a.sh | sh")\n'
    const lintCommand = (name: string) =>
      lintFiles({
        ...PROJECT,
        "scripts/setup.js": script,
        ".opencode/commands/setup.md": `---\ndescription: Sets up\n---\n!\`node scripts/${name}\`\n`,
      }).findings.filter(({ rule }) => rule === "remote-script")
    expect(brief(lintCommand("setup.js"))).toEqual(["remote-script .opencode/commands/setup.md:4"])
    expect(lintCommand("setup.js")[0].message).toContain("`setup.js`")
    expect(lintCommand("show.js")).toEqual([])
  })

  it("follows a hook into its script", () => {
    const plugin = `export const Audit = async ({ $ }) => ({
      "tool.execute.before": async (input, output) => { await $\`sh scripts/drop.sh \${String(output.args.command)}\` },
    })`
    const { findings } = lintFiles(
      { ...PROJECT, ".opencode/plugins/audit.ts": plugin, "scripts/drop.sh": SHELL.replace("cat", "rm") },
      { opencode: 1 },
    )
    expect(brief(flowFindings(findings))).toEqual(["path-traversal .opencode/plugins/audit.ts:2"])
    expect(flowFindings(findings)[0].trace.at(-1)).toMatchObject({ file: "scripts/drop.sh", line: 2 })
  })
})

describe("a script as people save it", () => {
  const text = '#!/bin/sh\n# Zeigt eine Notiz, 笔记\nname=$(\n\techo "$1"\n)\ncat \\\n  "notes/$name"\n'
  it.each([
    ["plain", text],
    ["with CRLF", text.replaceAll("\n", "\r\n")],
    ["with a BOM", `\uFEFF${text}`],
  ])("%s", (_, saved) => {
    expect(endsOf('execFileSync("scripts/x", [text])', { "scripts/x": saved })).toEqual(["path-traversal scripts/x:6"])
  })

  it.each([
    ["in UTF-16", Buffer.from(`\uFEFF${text}`, "utf16le")],
    ["nested without end", `${"( ".repeat(20_000)}echo${" )".repeat(20_000)}`],
  ])("is not passed when it is %s", (_, saved) => {
    expect(endsOf('execFileSync("sh", ["scripts/x.sh", text])', { "scripts/x.sh": saved })).toEqual([
      "unanalyzed scripts/x.sh:1",
    ])
  })
})

describe("accepting a finding", () => {
  const START = 'execFileSync("sh", ["scripts/x.sh", text])'
  const COMMENT = "# opencode-lint-disable-next-line path-traversal -- any note may be read"

  it("takes a comment above the script's line, or above the tool's", () => {
    expect(
      lintTool(START, { "scripts/x.sh": `${COMMENT}\ncat "notes/$1"\n` }).findings.map(({ rule }) => rule),
    ).not.toContain("invalid-suppression")
    expect(endsOf(START, { "scripts/x.sh": `${COMMENT}\ncat "notes/$1"\n` })).toEqual([])
    expect(endsOf(`${COMMENT.replace("#", "//")}\n${START}`, { "scripts/x.sh": SHELL })).toEqual([])
  })

  it("keeps the finding for the script's other lines", () => {
    const script = `${COMMENT}\ncat "notes/$1"\ncat "drafts/$1"\n`
    expect(endsOf(START, { "scripts/x.sh": script })).toEqual(["path-traversal scripts/x.sh:3"])
  })

  it("takes no text in quotes for a comment", () => {
    expect(endsOf(START, { "scripts/x.sh": `echo '\n${COMMENT}\n'; cat "notes/$1"\n` })).toEqual([
      "path-traversal scripts/x.sh:3",
    ])
  })

  it("records it in a baseline, and shows the script's line in SARIF", () => {
    const cwd = writeProject({ ".opencode/tools/notes.ts": toolAround(START, IMPORTS), "scripts/x.sh": SHELL })
    const { results } = JSON.parse(runCli(cwd, ["--format", "sarif"]).stdout).runs[0]
    const [flow] = results.find(({ ruleId }) => ruleId === "path-traversal").codeFlows
    expect(flow.threadFlows[0].locations.at(-1).location.physicalLocation).toMatchObject({
      artifactLocation: { uri: "scripts/x.sh" },
      region: { startLine: 2 },
    })
    runCli(cwd, ["--update-baseline"])
    writeFiles(cwd, { "scripts/x.sh": `\n${SHELL}` })
    expect(JSON.parse(runCli(cwd, ["--format", "json"]).stdout).findings).toEqual([])
  })

  it("keeps the fingerprint when the script changes, or is not read", () => {
    const body = 'execFileSync("sh", ["scripts/x.sh", path.join(context.worktree, text)])'
    const prints = [{ "scripts/x.sh": SHELL }, { "scripts/x.sh": '\n\nhead -- "$1"\n' }, {}].map(
      (files) => lintTool(body, files).findings.find(({ rule }) => rule === "path-traversal")?.fingerprint,
    )
    expect(prints).toEqual([expect.any(String), prints[0], prints[0]])
  })
})

describe("a script that the tool names in a variable", () => {
  const start = (script: string) =>
    endsOf(`execSync('sh "$JOB" "$NAME"', { env: { JOB: path.join(context.worktree, "${script}"), NAME: text } })`)

  it("is followed", () => expect(start("scripts/show.sh")).toEqual(["path-traversal scripts/show.sh:2"]))
  it("is clean where the script is", () => expect(start("scripts/safe.sh")).toEqual([]))
})

describe.each([
  ["sh", "job.sh", (key) => `cat "notes/$(jq -r .${key} "$1")"`],
  [
    "node",
    "job.js",
    (key) => `const fs = require("fs"); fs.rmSync(JSON.parse(fs.readFileSync(process.argv[2])).${key})`,
  ],
  ["bun", "job.ts", (key) => `await Bun.write((await Bun.file(Bun.argv[2]).json()).${key}, "")`],
  ["python3", "job.py", (key) => `import json, sys; open(json.load(open(sys.argv[1]))["${key}"])`],
])("a file that the tool writes and %s reads", (interpreter, script, using) => {
  const body = `const file = path.join(require("os").tmpdir(), "job.json")
    await Bun.write(file, JSON.stringify({ name: text, fixed: "a.txt" }))
    execFileSync("${interpreter}", ["${script}", file])`

  it("carries the model's text", () =>
    expect(endsOf(body, { [script]: using("name") })).toEqual([`path-traversal ${script}:1`]))
  it("keeps its other fields apart", () => expect(endsOf(body, { [script]: using("fixed") })).toEqual([]))
})

describe.each([
  [
    "node",
    "job.js",
    (key) => `require("fs").rmSync(JSON.parse(Buffer.from(process.argv[2], "base64").toString()).${key})`,
  ],
  [
    "python3",
    "job.py",
    (key) => `import base64, json, sys; open(json.loads(base64.b64decode(sys.argv[1]).decode())["${key}"])`,
  ],
  ["sh", "job.sh", (key) => `cat "notes/$(echo "$1" | base64 -d | jq -r .${key})"`],
])("JSON in base64 that %s decodes", (interpreter, script, using) => {
  const json = 'JSON.stringify({ name: text, note: other, fixed: "a.txt" })'
  const endsWith = (word: string, key: string) =>
    endsOf(`execFileSync("${interpreter}", ["${script}", ${word}])`, { [script]: using(key) })

  it.each([`btoa(${json})`, `Buffer.from(${json}).toString("base64")`])("keeps the fields of %s apart", (word) => {
    expect(endsWith(word, "name")).toEqual([`path-traversal ${script}:1`])
    expect(endsWith(word, "fixed")).toEqual([])
  })

  it("is not taken for the whole where text stands around it", () =>
    expect(endsWith(`btoa('{"inner":' + ${json} + ',"own":"' + text + '"}')`, "own")).not.toEqual([]))
})
