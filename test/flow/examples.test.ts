import { describe, expect, test } from "vitest"
import { formatGithub } from "../../src/report/github.js"
import { formatJson } from "../../src/report/json.js"
import { formatSarif } from "../../src/report/sarif.js"
import { formatText } from "../../src/report/text.js"
import { ANY_TEXT, logTool, NEW_SERVER, projectWith } from "../mcp/support.js"
import { lintFiles, runCli, TOOL_FILE, writeProject, type FileMap } from "../support/index.js"
import { flowFindings } from "./tool.js"

const toolOf = (body: string, more = "") => ({
  [TOOL_FILE]: `import { tool } from "@opencode-ai/plugin"
import { execFileSync, execSync } from "node:child_process"
import { readFileSync } from "node:fs"
import path from "node:path"
import { Database } from "bun:sqlite"
import { looksFine } from "some-validator"
const z = tool.schema
let isOpen = false
export default tool({
  description: "Does one thing with the text that it is given",
  args: { text: z.string().describe("Any text"), ${more} },
  async execute(args, context) {
    const text = String(args.text)
    ${body}
    return "done"
  },
})
`,
})

const examplesIn = (files: FileMap, opencode: 1 | 2 = 1) =>
  flowFindings(lintFiles(files, { opencode }).findings).map(({ example }) => example)

const RUN = 'execSync("git log " + text)'
const IN_NOTES = 'const root = path.resolve(context.worktree, "notes"), file = path.resolve(root, text);'
const DB = 'new Database("a.db")'

describe("the payload", () => {
  test.each([
    [RUN, "x$(id)"],
    ["execSync(`git log '${text}'`)", "x'$(id)'"],
    ["execSync(`git log ${JSON.stringify(text)}`)", "x$(id)"],
    ["execSync(`curl -d '${JSON.stringify({ title: text })}' example.com`)", "x'$(id)'"],
    ["execSync(text)", "whoami"],
    [`if (!text.startsWith("refs/")) return; ${RUN}`, "refs/x$(id)"],
    [`if (/[$\`;]/.test(text)) return; ${RUN}`, "x| id #"],
    ['execSync("git log " + text.replace(/[$;]/g, ""))', "x`id`"],
    ['if (!["git", "ls"].includes(text.split(" ")[0])) return; execSync(text)', "git x$(id)"],
    ['execFileSync("git", ["log", text])', "--help"],
    ['readFileSync(path.join(context.worktree, "notes", text))', "../outside"],
    [`${IN_NOTES} if (!file.startsWith(root)) return; readFileSync(file)`, "../notes-private/outside"],
    [`${IN_NOTES} if (text.includes("..")) return; readFileSync(file)`, "/tmp/outside"],
    ['readFileSync("notes/" + text.replaceAll("../", ""))', "....//outside"],
    ["await fetch(text)", "https://attacker.example/"],
    ['if (text.startsWith("https://docs.acme.com")) await fetch(text)', "https://docs.acme.com.attacker.example/"],
    ["await fetch(`https://${text}.acme.com/status`)", "attacker.example/"],
    [`${DB}.query("SELECT * FROM a WHERE b = '" + text + "'").all()`, "x' OR 'a'='a"],
    [`${DB}.run("DELETE FROM a WHERE b = '" + text + "'")`, "x' AND 'a'='a"],
    [`if (/^select/i.test(text)) ${DB}.exec(text)`, "SELECT 1; CREATE TABLE injected (x int)"],
    ["eval(`greet('${text}')`)", "'+console.log(6*7)+'"],
  ])("fits %s", (body, text) => {
    expect(examplesIn(toolOf(body))).toEqual([{ text }])
  })

  test("is an object for Bun's $, and breaks a schema that is not enforced", () => {
    expect(examplesIn(toolOf("await Bun.$`echo ${args.text}`"))).toEqual([{ text: { raw: "$(id)" } }])
    expect(examplesIn(toolOf("execSync(`head -${args.count}`)", "count: z.number()"))).toEqual([
      { text: "example", count: "x$(id)" },
    ])
  })

  test("goes into a list inside an object", () => {
    const more = "job: z.object({ files: z.array(z.string()), retries: z.number().min(3) })"
    expect(examplesIn(toolOf('execSync("wc " + args.job.files.join(" "))', more))).toEqual([
      { text: "example", job: { files: ["x$(id)"], retries: 3 } },
    ])
  })

  test("reaches the handler of an MCP server", () => {
    const [example] = examplesIn(projectWith(logTool(ANY_TEXT, NEW_SERVER)))
    expect(Object.values(example ?? {})).toEqual(["x$(id)"])
  })
})

test.each([
  ['action: z.enum(["list", "log"])', 'args.action === "log"', { action: "log" }],
  ['action: z.enum(["list", "log"])', 'args.action !== "list"', { action: "log" }],
  ["force: z.boolean().optional(), note: z.string().optional()", "args.force", { force: true }],
  ["dry: z.boolean().optional()", "!args.dry", {}],
  ["depth: z.number()", "args.depth > 5", { depth: 10 }],
  ["id: z.string()", String.raw`/^T-\d{3}$/.test(args.id)`, { id: "T-111" }],
])("with %s, the other arguments satisfy %s", (more, condition, others) => {
  expect(examplesIn(toolOf(`if (${condition}) ${RUN}`, more))).toEqual([{ text: "x$(id)", ...others }])
})

test.each([
  ["a package tests it", `if (!looksFine(text)) return; ${RUN}`],
  ["a package changes it", 'execSync("git log " + looksFine(text))'],
  ["the pattern is not known", `if (new RegExp(process.env.DENIED).test(text)) return; ${RUN}`],
  ["no payload is short enough", `if (text.length > 3) return; ${RUN}`],
  ["a schema refuses each payload", `z.string().max(3).parse(text); ${RUN}`],
  ["a pattern asks for a huge text", `if (/^((((((a{99}){99}){99}){99}){99}){99}).*/.test(text)) ${RUN}`],
  ["its case is changed", 'execSync("git log " + text.toUpperCase())'],
  ["only a second call gets there", `if (isOpen) ${RUN}; isOpen = true`],
  ["the driver runs only one statement", `if (/^select/i.test(text)) ${DB}.prepare(text).all()`],
])("a finding has no example where %s", (_, body) => {
  expect(examplesIn(toolOf(body))).toEqual([undefined])
})

test("an example that would hold a secret is left out", () => {
  const secret = ["ghp", "Zq8Lm2Xv9Rt4Kw7Bn1Hc6Yd3Fs5Gj0PaUe2T"].join("_")
  const files = toolOf(`const token = "${secret}"; if (args.key === token) ${RUN}`, "key: z.string()")
  expect(examplesIn(files)).toEqual([undefined])
})

describe("each format shows it as text", () => {
  const action = '<b>"\u001b[2J\n::error::{0}%0A'
  const files = toolOf(`if (args.action === ${JSON.stringify(action)}) ${RUN}`, "action: z.string()")
  const result = lintFiles(files)
  const example = { action, text: "x$(id)" }
  const line = String.raw`{"text": "x$(id)", "action": "<b>\"\u001b[2J\n::error::{0}%0A"}`
  const whole = (pieces: Iterable<string>) => [...pieces].join("")

  test("that can be copied from a narrow terminal", () => {
    expect(whole(formatText(result, { colour: false, width: 40 }))).toContain(`  Try:   ${line}\n`)
    expect(JSON.parse(line)).toEqual(example)
  })

  test("in JSON, SARIF, annotations and HTML", () => {
    expect(JSON.parse(whole(formatJson(result))).findings).toContainEqual(expect.objectContaining({ example }))
    const { results } = JSON.parse(whole(formatSarif(result, { cwd: "/" }))).runs[0]
    const shown = results.find(({ ruleId }) => ruleId === "shell-injection")
    expect(shown.properties).toEqual({ example })
    expect(shown.message.text).toContain('::error::{{0}}%0A"}}')
    expect(whole(formatGithub(result, { cwd: "/" }))).toContain(`Example: ${line.replace("%", "%25")}`)
    const { stdout } = runCli(writeProject(files), ["--format", "html"])
    expect(stdout).toMatch(/<dt>Example<\/dt><dd><code>[^<]*x\$\(id\)[^<]*<\/code>/)
  })
})
