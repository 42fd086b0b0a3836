import { execFileSync } from "node:child_process"
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { describe, expect, test } from "vitest"
import { lint, type LintResult } from "../../src/index.js"
import { brief, FETCH, lintFiles, runCli, TOOL_FILE, toolWith, writeFiles, writeProject } from "../support/index.js"
import { whileUnreadable } from "../support/unreadable.js"

const NEIGHBOUR = { [TOOL_FILE]: toolWith(FETCH) }
const NEIGHBOURS_FINDING = `unrestricted-url ${TOOL_FILE}:7`
const otherToolWith = (...lines: string[]) => toolWith(...lines).replace("Checks that", "Says how soon")
const ODD = ".opencode/tools/odd.ts"

/** The file gets an `unanalyzed` error with its cause, and the tool beside it is linted as ever. */
function expectLost({ findings, complete, failures }: LintResult, file: string, cause: RegExp) {
  expect({ complete, failures }).toEqual({ complete: false, failures: [] })
  expect(findings.filter((finding) => finding.file === file)).toMatchObject([
    { rule: "unanalyzed", severity: "error", message: expect.stringMatching(cause) },
  ])
  expect(brief(findings.filter((finding) => finding.file !== file))).toEqual([NEIGHBOURS_FINDING])
}

function link(root: string, path: string, target: string) {
  mkdirSync(dirname(join(root, path)), { recursive: true })
  symlinkSync(target, join(root, path))
}

describe("nothing in the checkout runs", () => {
  const markers = writeProject({}, { git: false })
  const mark = (name: string) =>
    `process.getBuiltinModule("node:fs").writeFileSync(${JSON.stringify(join(markers, name))}, "")\n`
  const scripts = [
    ".opencode/tools/a.ts",
    ".opencode/plugins/b.js",
    ".config/config.js",
    ".config/opencode-lintrc.js",
    ".opencode-lintrc.js",
    ".opencode-lintrc.cjs",
    "opencode-lint.config.js",
    "opencode-lint.config.ts",
    "imported.cjs",
    "node_modules/typescript/index.js",
    "node_modules/source-map-support/index.js",
  ]
  const root = writeProject({
    ...Object.fromEntries(scripts.map((path, index) => [path, mark(String(index))])),
    ".opencode/agents/c.md": `---js\n${mark("front-matter")}---\n`,
    ".opencode/agents/d.md": `---\nx: !!js/function "function () { ${mark("tag").replaceAll('"', "'")} }"\n---\n`,
    ".opencode-lintrc.json": "{}",
    "opencode.json": '{ "plugin": ["./imported.cjs"] }',
  })
  execFileSync("git", ["init", "-q"], { cwd: root })
  execFileSync("git", ["config", "core.fsmonitor", `touch ${join(markers, "git")}`], { cwd: root })

  test.each([[["--opencode", "both"]], [["tools"]], [["can", "bash", "ls"]], [["--diff"]]])("with %j", (args) => {
    expect(runCli(root, args, { NODE_ENV: "development" }).status).toBeLessThan(2)
    expect(readdirSync(markers)).toEqual([])
  })

  test("nor a config that is code, or that imports code", () => {
    writeFiles(root, { "importing.json": '{ "$import": "./imported.cjs" }' })
    expect(runCli(root, ["--config", "importing.json"]).stderr).toContain("$import")
    expect(runCli(root, ["--config", ".opencode-lintrc.cjs"]).stderr).toContain("never run as code")
    expect(readdirSync(markers)).toEqual([])
  })
})

describe.skipIf(process.platform === "win32")("nothing outside the repository is read or written", () => {
  const PRIVATE = "private-words"
  const outside = writeProject(
    {
      "tool.ts": toolWith(`${FETCH} // ${PRIVATE}`),
      "tools/x.ts": toolWith(`${FETCH} // ${PRIVATE}`),
      "config.json": `{ "permission": { "${PRIVATE}": "deny" } }`,
      "text.txt": PRIVATE,
    },
    { git: false },
  )

  test.each([
    [ODD, "tool.ts"],
    [".opencode/tool", "tools"],
    ["opencode.json", "config.json"],
  ])("through the link %s", (path, target) => {
    const cwd = writeProject(NEIGHBOUR)
    link(cwd, path, join(outside, target))
    const result = lint({ cwd })
    expectLost(result, path, /out of the repository/)
    expect(JSON.stringify(result)).not.toContain(PRIVATE)
  })

  test("through an import or {file:}", () => {
    const result = lintFiles({
      [ODD]: `export { default } from ${JSON.stringify(join(outside, "tool.ts"))}`,
      "opencode.json": `{ "permission": { "bash": "{file:${outside}/text.txt}", "{file:${outside}/text.txt}": "deny" } }`,
    })
    expect(result.complete).toBe(false)
    expect(JSON.stringify(result)).not.toContain(PRIVATE)
  })

  test.each([".opencode-lintrc.json", ".opencode-lint-baseline.json"])("through a linked %s", (name) => {
    const cwd = writeProject(NEIGHBOUR)
    link(cwd, name, join(outside, "config.json"))
    expect(() => lint({ cwd, updateBaseline: true })).toThrow(/out of the repository/)
  })

  test("through a link where the report goes", () => {
    const cwd = writeProject(NEIGHBOUR)
    link(cwd, "report.sarif", join(outside, "text.txt"))
    expect(runCli(cwd, ["--sarif", "report.sarif"]).status).toBe(2)
    expect(readFileSync(join(outside, "text.txt"), "utf8")).toBe(PRIVATE)
  })

  test("through the config's baseline", () => {
    const config = JSON.stringify({ baseline: join(outside, "new.json") })
    const cwd = writeProject({ ...NEIGHBOUR, ".opencode-lintrc.json": config })
    expect(() => lint({ cwd, updateBaseline: true })).toThrow(/outside the repository/)
  })
})

describe.skipIf(process.platform === "win32")("a file that cannot be read", () => {
  test.each([
    ["a link loop", (root: string) => link(root, ODD, "odd.ts"), /back to itself/],
    ["a dead link", (root: string) => link(root, ODD, "gone.ts"), /leads nowhere/],
    ["a FIFO", (root: string) => execFileSync("mkfifo", [join(root, ODD)]), /a pipe/],
  ])("%s", (_, make, cause) => {
    const cwd = writeProject(NEIGHBOUR)
    make(cwd)
    expectLost(lint({ cwd }), ODD, cause)
  })

  test.each([ODD, ".opencode/agents"])("%s without permission", (path) => {
    const cwd = writeProject({ ...NEIGHBOUR, [ODD]: otherToolWith(), ".opencode/agents/a.md": "---\nmode: all\n---\n" })
    const result = whileUnreadable(cwd, path, () => lint({ cwd }))
    expectLost(result, path, /permission denied/)
  })

  test("a link to a folder above it ends no search", () => {
    const cwd = writeProject(NEIGHBOUR)
    link(cwd, "up", ".")
    link(cwd, ".opencode/agents/up", "..")
    expect(brief(lint({ cwd }).findings)).toContain(NEIGHBOURS_FINDING)
  })
})

test("a file with a syntax error makes the result incomplete, unless it is ignored", () => {
  const files = { ...NEIGHBOUR, [ODD]: "export default {{" }
  expect(lintFiles(files).complete).toBe(false)
  expect(lintFiles({ ...files, ".opencode-lintrc.json": '{ "ignore": ["odd.ts"] }' }).complete).toBe(true)
})

describe("under a heap of 1 GiB", () => {
  const lintLimited = (files: Record<string, string>): LintResult => {
    const env = { NODE_OPTIONS: "--max-old-space-size=1024" }
    return JSON.parse(runCli(writeProject({ ...NEIGHBOUR, ...files }), ["--format", "json"], env).stdout)
  }
  const nested = (open: string, close: string, depth: number) => `${open.repeat(depth)}1${close.repeat(depth)}`

  test.each([
    ["a huge file", ODD, `// ${"x".repeat(33 * 2 ** 20)}`, /larger than the limit/],
    ["deep code", ODD, `export const x = ${nested("[", "]", 20_000)}`, /nested too deeply/],
    ["code that parses in exponential time", ODD, `export const x = ${nested("async(x = ", ")", 60)}`, /too deeply/],
    ["deep JSON", "opencode.json", `{ "x": ${nested("[", "]", 100_000)} }`, /deep/],
    ["deep front matter", ".opencode/agents/a.md", `---\nx: ${nested("[", "]", 100_000)}\n---\n`, /100 levels/],
  ])("%s is past a limit", (_, path, text, cause) => {
    expectLost(lintLimited({ [path]: text }), path, cause)
  })

  const aliases = Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join("\n")
  test.each([
    ["a sum of 10,000 terms", { [ODD]: otherToolWith(`const text = ${Array(10_000).fill("url").join(" + ")}`) }],
    ["an import cycle", { [ODD]: 'export * from "../a"', ".opencode/a.ts": 'export * from "./tools/odd"' }],
    ["aliases that multiply", { ".opencode/agents/a.md": `---\na0: &a0 x\n${aliases}\n---\n` }],
  ])("%s leaves the other files' results as they are", (_, files) => {
    const { findings, failures } = lintLimited(files)
    expect(failures).toEqual([])
    expect(brief(findings.filter(({ file }) => file === TOOL_FILE))).toEqual([NEIGHBOURS_FINDING])
  })

  test.each([".opencode-lintrc.json", ".opencode-lintrc.yaml"])("a deep %s is an error, not a crash", (name) => {
    const { status, stderr } = runCli(writeProject({ ...NEIGHBOUR, [name]: nested("[", "]", 100_000) }))
    expect(status).toBe(2)
    expect(stderr).toContain(`error: ${name}`)
  })
})

test("a very deep value in package.json hides none of its other fields", () => {
  const rest = '"name": "opencode-run", "main": "plugin.js", "dependencies": { "@opencode-ai/plugin": "1" }'
  const plugin = `import "@opencode-ai/plugin"; export default async () => ({ tool: { run: {
    description: "Runs a command", args: {}, execute: async ({ line }) => String(require("child_process").execSync(line)),
  } } })`
  const lintWith = (value: string) =>
    brief(lintFiles({ "package.json": `{ "x": ${value}, ${rest} }`, "plugin.js": plugin }).findings)
  expect(lintWith("[]")).toContain("shell-injection plugin.js:2")
  expect(lintWith("[".repeat(100_000) + "]".repeat(100_000))).toEqual(lintWith("[]"))
  expect(brief(lintFiles({ ...NEIGHBOUR, "package.json": '{"a":'.repeat(100_000) }).findings)).toContain(
    NEIGHBOURS_FINDING,
  )
})
