import { ESLint, type Linter } from "eslint"
import { readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { planFixes } from "../../src/engine/fix.js"
import { Workspace } from "../../src/engine/workspace.js"
import plugin from "../../src/eslint/index.js"
import { FLAWED, SAFE, TOOL, toolReturning } from "../adoption/repository.js"
import { runCli, writeFiles, writeProject, type FileMap } from "../support/index.js"

const INJECTION = "opencode-lint/shell-injection"
const CONFIG = ".opencode-lintrc.json"
const NAMED = { "opencode.json": '{ "permission": { "log": "allow" } }' }
const UNCHECKED = toolReturning("execSync(`git log --author=${args.author}`).toString()", 'enum(["a"]).describe("Who")')

function project(files: FileMap, { fix = false, more = [] as Linter.Config[] } = {}) {
  const cwd = writeProject({ ...NAMED, ...files })
  const eslint = new ESLint({
    cwd,
    fix,
    overrideConfigFile: true,
    overrideConfig: [...plugin.configs.recommended, ...more],
  })
  const messages = async (file: string, text?: string) => {
    const [result] = await (text === undefined ? eslint.lintFiles(file) : eslint.lintText(text, { filePath: file }))
    return result.messages
  }
  const rules = async (file: string, text?: string) => (await messages(file, text)).map(({ ruleId }) => ruleId)
  return { cwd, eslint, messages, rules }
}

describe("the ESLint plugin", () => {
  it("lints the editor's text, and not the saved one", async () => {
    const { rules } = project({ [TOOL]: SAFE })
    expect(await rules(TOOL, FLAWED)).toEqual([INJECTION])
    expect(await rules(TOOL, SAFE)).toEqual([])
    expect(await rules(TOOL)).toEqual([])
  })

  it("suggests nothing that would repeat a secret which lies between two edits", async () => {
    const suggested = async (word: string) => {
      const config = JSON.stringify({ permission: { bash: { [`curl -H ${word} *`]: "deny", "*": "allow" } } })
      const messages = await project({ "opencode.json": config }).messages("opencode.json")
      return messages.flatMap(({ suggestions = [] }) => suggestions.map(({ fix }) => fix.text))
    }
    expect(await suggested("Accept")).toEqual([expect.stringContaining("curl -H Accept")])
    expect(await suggested(["ghp", "q7Lm2Xv9Rt4Kp8Zw3Nc6Hb5Jd1Fs0GyAeUiT"].join("_"))).toEqual([])
  })

  it("lints a file that was never saved", async () => {
    expect(await project({ ".opencode/tools/.gitkeep": "" }).rules(TOOL, FLAWED)).toEqual([INJECTION])
  })

  it("sees a change to a helper, to the linter's config and to the baseline", async () => {
    const helper = (body: string) => ({ ".opencode/lib/clean.ts": `export const clean = (text: string) => ${body}\n` })
    const tool = `import { clean } from "../lib/clean"\n${FLAWED.replace("args.author", "clean($&)")}`
    const { cwd, rules } = project({ [TOOL]: tool, ...helper("Number(text)") })
    expect(await rules(TOOL)).toEqual([])
    writeFiles(cwd, helper("text"))
    expect(await rules(TOOL)).toEqual([INJECTION])
    writeFiles(cwd, { [CONFIG]: '{ "rules": { "shell-injection": "off" } }' })
    expect(await rules(TOOL)).toEqual([])
    rmSync(join(cwd, CONFIG))
    expect(await rules(TOOL)).toEqual([INJECTION])
    runCli(cwd, ["--update-baseline"])
    expect(await rules(TOOL)).toEqual([])
  })

  it("analyses each project once, for all its files and rules", async () => {
    const analyse = vi.spyOn(Workspace.prototype, "analyse")
    onTestFinished(() => analyse.mockRestore())
    const { eslint } = project({
      [TOOL]: FLAWED,
      ".opencode/tools/b.ts": FLAWED,
      "src/a.js": "",
      [`app/${TOOL}`]: SAFE,
    })
    expect(await eslint.lintFiles(".")).toHaveLength(5)
    // This changes the folder that holds the repository, which is no reason to start again.
    writeProject({})
    await eslint.lintFiles(".")
    expect(analyse).toHaveBeenCalledTimes(2)
  })

  it("makes a safe fix as --fix does, keeping a BOM and CRLF", async () => {
    const { cwd, eslint } = project({ [TOOL]: `\uFEFF${UNCHECKED.replaceAll("\n", "\r\n")}` }, { fix: true })
    const [{ after }] = planFixes({ cwd }, false).rewrites
    const results = await eslint.lintFiles(TOOL)
    await ESLint.outputFixes(results)
    expect(readFileSync(join(cwd, TOOL), "utf8")).toBe(`\uFEFF${after}`)
    expect(results[0].messages).toEqual([])
  })

  it("only suggests an unsafe fix", async () => {
    const text = '{ /* ours */ "permission": { "write": "deny" } }'
    const [{ fix, suggestions }] = await project({ "opencode.json": text }).messages("opencode.json")
    const [{ range, text: inserted }] = suggestions.map((suggestion) => suggestion.fix)
    expect(fix).toBeUndefined()
    expect(text.slice(0, range[0]) + inserted + text.slice(range[1])).toBe(text.replace("write", "edit"))
  })

  it("offers no fix that needs a second file", async () => {
    const messages = await project({ [TOOL]: FLAWED, "opencode.json": "{}" }).messages(TOOL)
    const ungated = messages.find(({ ruleId }) => ruleId === "opencode-lint/ungated-tool")
    expect(Object.keys(ungated)).not.toContain("suggestions")
  })

  it("takes levels from the linter's config, unless the ESLint config changes them", async () => {
    const lowered = project({ [TOOL]: FLAWED, [CONFIG]: '{ "rules": { "shell-injection": "warning" } }' })
    expect(await lowered.messages(TOOL)).toMatchObject([{ severity: 1 }])
    const overruled = project({ [TOOL]: FLAWED }, { more: [{ rules: { [INJECTION]: "warn" } }] })
    expect(await overruled.messages(TOOL)).toMatchObject([{ severity: 1 }])
  })

  it("obeys the linter's suppression comments", async () => {
    const suppressed = FLAWED.replace(
      "    return",
      "    // opencode-lint-disable-next-line shell-injection -- meant\n$&",
    )
    expect(await project({ [TOOL]: FLAWED }).rules(TOOL, suppressed)).toEqual([])
  })

  it("reports a mistake in the linter's config on OpenCode's files alone", async () => {
    const { messages } = project({ [TOOL]: SAFE, "src/a.js": "", [CONFIG]: '{ "rulez": {} }' })
    expect(await messages(TOOL)).toMatchObject([{ severity: 2, message: expect.stringContaining("rulez") }])
    expect(await messages("src/a.js")).toEqual([])
  })
})
