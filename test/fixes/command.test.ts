import { execFileSync, spawnSync } from "node:child_process"
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { dirname, join } from "node:path"
import { describe, expect, it } from "vitest"
import { planFixes } from "../../src/engine/fix.js"
import { save } from "../../src/fixes/save.js"
import { CLI, runCli, writeProject } from "../support/index.js"
import { IMPORT, TOOL } from "./support.js"

const toolWith = (schema: string) => `${IMPORT}

export default tool({
\tdescription: "问候某人 👋",
\targs: { name: tool.schema.string()${schema} }, // kept
\texecute: async () => "hello",
})
`
const BEFORE = toolWith('.describe("名字 👋").min(1)')
const AFTER = toolWith('.min(1).describe("名字 👋")')
const CONFIG = "opencode.json"
const DEAD_KEY = '{ "permission": { "write": "deny" } }'
const LIVE_KEY = '{ "permission": { "edit": "deny", "bash": "ask" } }'

const asWindowsSaves = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`
const read = (root: string, file = TOOL) => readFileSync(join(root, file), "utf8")

/** Replaces a range that is given in lines and columns from 1. */
function edited(text: string, [line, column, endLine, endColumn]: number[], inserted: string) {
  const lines = text.split(/(?<=\n)/)
  const offset = (row: number, unit: number) => lines.slice(0, row - 1).join("").length + unit - 1
  return text.slice(0, offset(line, column)) + inserted + text.slice(offset(endLine, endColumn))
}

describe("--fix", () => {
  it("makes the safe fixes, reports what is left, and then has nothing to do", () => {
    const root = writeProject({ [TOOL]: BEFORE, [CONFIG]: DEAD_KEY })
    const { status, stdout, stderr } = runCli(root, ["--fix", "--format", "json"])
    expect([read(root), read(root, CONFIG)]).toEqual([AFTER, DEAD_KEY])
    expect(JSON.parse(stdout).findings.map(({ rule }) => rule)).toEqual(["unknown-permission"])
    expect([status, stderr]).toEqual([1, "Fixed 1 finding in 1 file.\n"])
    expect(runCli(root, ["--fix"]).stderr).toBe("Nothing to fix.\n")
  })

  it("makes the unsafe ones on request, and keeps a BOM and CRLF", () => {
    const root = writeProject({ [TOOL]: asWindowsSaves(BEFORE), [CONFIG]: asWindowsSaves(DEAD_KEY) })
    expect(runCli(root, ["--fix", "--unsafe-fixes"]).status).toBe(0)
    expect([read(root), read(root, CONFIG)]).toEqual([AFTER, LIVE_KEY].map(asWindowsSaves))
    expect(readdirSync(dirname(join(root, TOOL)))).toEqual(["run.ts"])
  })

  it("refuses --unsafe-fixes alone", () => {
    const root = writeProject({ [CONFIG]: DEAD_KEY })
    expect(runCli(root, ["--unsafe-fixes"])).toMatchObject({ status: 2, stderr: expect.stringContaining("--fix") })
  })

  it("fixes a finding in the baseline", () => {
    const root = writeProject({ [TOOL]: BEFORE })
    runCli(root, ["--update-baseline"])
    runCli(root, ["--fix"])
    expect(read(root)).toBe(AFTER)
  })

  it("changes nothing when the run is refused", () => {
    const root = writeProject({ [TOOL]: BEFORE })
    expect(runCli(root, ["--fix", "--rule", "missing-descrbe=off"]).status).toBe(2)
    expect(read(root)).toBe(BEFORE)
  })

  it.each([
    [
      "suppressed",
      { [TOOL]: BEFORE.replace("\targs", "\t// opencode-lint-disable-next-line missing-describe -- meant\n$&") },
    ],
    ["switched off", { [TOOL]: BEFORE, ".opencode-lintrc.json": '{ "rules": { "missing-describe": "off" } }' }],
    ["ignored", { [TOOL]: BEFORE, ".opencode-lintrc.json": '{ "ignore": ["run.ts"] }' }],
  ])("leaves a finding that is %s", (_, files) => {
    expect(planFixes({ cwd: writeProject(files) }, true).rewrites).toEqual([])
  })

  it("leaves a file that is not valid UTF-8, whose bytes a rewrite would lose", () => {
    const bytes = Buffer.concat([Buffer.from(`${BEFORE}// caf`), Buffer.from([0xe9])])
    const root = writeProject({ [TOOL]: bytes })
    expect(runCli(root, ["--fix"])).toMatchObject({ status: 2, stderr: expect.stringContaining("not valid UTF-8") })
    expect(readFileSync(join(root, TOOL))).toEqual(bytes)
  })

  it("does not overwrite an edit that was saved during the run", () => {
    const root = writeProject({ [TOOL]: BEFORE })
    const [rewrite] = planFixes({ cwd: root }, false).rewrites
    writeFileSync(join(root, TOOL), "// newer")
    expect(save(rewrite)).toBe("it changed during the run")
    expect(read(root)).toBe("// newer")
  })
})

describe.skipIf(process.platform === "win32")("--fix, with links and modes", () => {
  function link(root: string, file: string, target: string) {
    mkdirSync(dirname(join(root, file)), { recursive: true })
    symlinkSync(target, join(root, file))
  }

  it("keeps a link inside the repository, and the mode of its file", () => {
    const root = writeProject({ "shared/run.ts": BEFORE })
    chmodSync(join(root, "shared/run.ts"), 0o750)
    for (const project of ["a", "b"]) link(root, `${project}/${TOOL}`, join(root, "shared/run.ts"))
    expect(runCli(root, ["--fix"]).status).toBe(0)
    expect(read(root, "shared/run.ts")).toBe(AFTER)
    expect(lstatSync(join(root, "a", TOOL)).isSymbolicLink()).toBe(true)
    expect(statSync(join(root, "shared/run.ts")).mode & 0o777).toBe(0o750)
  })

  it.each([TOOL, ".opencode/tools", ".opencode"])("does not follow %s out of the repository", (name) => {
    const [root, outside] = [writeProject({}), writeProject({ [TOOL]: BEFORE })]
    link(root, name, join(outside, name))
    expect(runCli(root, ["--fix", "--unsafe-fixes"]).status).toBe(1)
    expect(read(outside)).toBe(BEFORE)
  })

  it("leaves the file whole, and nothing beside it, when the disk takes only a part", () => {
    const long = `${BEFORE}${"// more\n".repeat(500)}`
    const root = writeProject({ [TOOL]: long })
    const limited = ["-c", 'ulimit -f 1 && exec "$@"', "sh", process.execPath, CLI, "--fix"]
    const { status, stderr } = spawnSync("sh", limited, { cwd: root, encoding: "utf8" })
    expect([status, stderr]).toEqual([2, `error: Cannot fix ${TOOL}: file too large.\n`])
    expect(read(root)).toBe(long)
    expect(readdirSync(dirname(join(root, TOOL)))).toEqual(["run.ts"])
  })

  it("does not follow a link that is made during the run", () => {
    const [root, outside] = [writeProject({ [TOOL]: BEFORE }), writeProject({ [TOOL]: BEFORE })]
    const [rewrite] = planFixes({ cwd: root }, false).rewrites
    execFileSync("ln", ["-sf", join(outside, TOOL), join(root, TOOL)])
    expect(save(rewrite)).toContain("leads out of the repository")
    expect(read(outside)).toBe(BEFORE)
  })
})

describe("--diff", () => {
  it.each([TOOL, ".opencode/tools/my tôol.ts"])("writes nothing, and prints a patch of %s that git applies", (file) => {
    const root = writeProject({ [file]: asWindowsSaves(BEFORE), [CONFIG]: asWindowsSaves(DEAD_KEY) })
    const { status, stdout, stderr } = runCli(root, ["--diff", "--unsafe-fixes"])
    expect([status, stderr]).toEqual([1, "Would fix 2 findings in 2 files.\n"])
    expect(read(root, file)).toBe(asWindowsSaves(BEFORE))
    execFileSync("git", ["apply"], { cwd: root, input: stdout, stdio: "pipe" })
    expect([read(root, file), read(root, CONFIG)]).toEqual([AFTER, LIVE_KEY].map(asWindowsSaves))
  })

  it("shows no secret and no control character", () => {
    const token = ["ghp", "R4nD0mT0k3nV4lu3zQw9Xe2Lr7Tp5Yk1Hs6B"].join("_")
    const root = writeProject({ [TOOL]: toolWith(`.describe("${token}").min(1) /* \u001b[2J */`) })
    const { stdout } = runCli(root, ["--diff"])
    expect(stdout).toContain(".min(1).describe(")
    expect(stdout).not.toContain("\u001b")
    for (const output of [stdout, runCli(root, ["--format", "json"]).stdout]) expect(output).not.toContain(token)
  })
})

describe("the fix in a report", () => {
  const root = () => writeProject({ [TOOL]: BEFORE })

  it("gives the same text from JSON", () => {
    const [{ fix }] = JSON.parse(runCli(root(), ["--format", "json"]).stdout).findings
    expect(fix).toMatchObject({ safe: true, edits: [{ file: TOOL }, { file: TOOL }] })
    const apply = (text, edit) => edited(text, [edit.line, edit.column, edit.endLine, edit.endColumn], edit.text)
    expect(fix.edits.reduceRight(apply, BEFORE)).toBe(AFTER)
  })

  it("gives the same text from SARIF", () => {
    const [{ fixes }] = JSON.parse(runCli(root(), ["--format", "sarif"]).stdout).runs[0].results
    const apply = (text, { deletedRegion: { startLine, startColumn, endLine, endColumn }, insertedContent }) =>
      edited(text, [startLine, startColumn, endLine, endColumn], insertedContent?.text ?? "")
    expect(fixes[0].artifactChanges[0].replacements.reduceRight(apply, BEFORE)).toBe(AFTER)
  })
})
