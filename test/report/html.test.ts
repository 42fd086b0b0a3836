import { describe, expect, it } from "vitest"
import { FETCH, runCli, TOOL_FILE, toolWith, writeProject } from "../support/index.js"
import { HOSTILE, TOKEN } from "./hostile-project.js"

const pageOf = (files) => runCli(writeProject(files), ["--format", "html"])

// What a browser makes of the page is tested in test/integration/html.test.ts.
describe("--format html", () => {
  it("lets no text of the project become markup, a log command or a leak", () => {
    const { status, stdout } = pageOf(HOSTILE)
    expect(status).toBe(1)
    expect(stdout.match(/<(?:script|img|h1|!--)/g)).toEqual(["<h1", "<script"])
    expect(stdout).not.toMatch(/\u202e|##\[|^\s*::/m)
    expect(stdout).not.toContain(TOKEN.slice(0, 12))
    expect(stdout).toContain("hardcoded-secret")
  })

  it("names a handoff in the matrix and beside its tool", () => {
    const { stdout } = pageOf({ [TOOL_FILE]: toolWith('await (await import("cloud-sdk")).remove(url)') })
    expect(stdout).toContain("<td><small>probe</small></td></tr>")
    expect(stdout).toContain("code that was not read: <code>cloud-sdk</code>")
  })

  it("lists what was not read, and what the config leaves out, even where no finding says so", () => {
    const { status, stdout } = pageOf({
      [TOOL_FILE]: toolWith(FETCH),
      ".opencode/tools/latin.ts": Buffer.from("\ufeffexport default {}", "utf16le"),
      "opencode.json": '{ "plugin": ["opencode-pty@1.0.0"] }',
      ".opencode-lintrc.json": JSON.stringify({ rules: { unanalyzed: "off" }, ignore: [TOOL_FILE] }),
    })
    expect(status).toBe(0)
    expect(stdout).toContain("Not everything could be analysed")
    expect(stdout).toContain("OpenCode 1.x · 2 parts not read · 1 part run with no prompt")
    expect(stdout).toMatch(/Not read.*latin\.ts.*packaged plugin <code>opencode-pty/)
    expect(stdout).toContain(`hides the findings in <code>${TOOL_FILE}</code>`)
    expect(stdout).toContain("switches off <code>unanalyzed</code>")
  })
})
